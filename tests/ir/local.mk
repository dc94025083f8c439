if HAVE_CMOCKA
check_PROGRAMS += tests/ir/values
TESTS += tests/ir/values
tests_ir_values_SOURCES = tests/ir/values.c
tests_ir_values_LDADD = $(COMPILER_LIBS) $(CMOCKA_LIBS)
endif
