TESTS += tests/analysis/prove.py

if HAVE_CMOCKA
check_PROGRAMS += tests/analysis/questions
TESTS += tests/analysis/questions
tests_analysis_questions_CFLAGS = $(AM_CFLAGS) $(CMOCKA_CFLAGS)
tests_analysis_questions_LDADD = $(COMPILER_LIBS) $(CMOCKA_LIBS)
endif
