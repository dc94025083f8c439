check_PROGRAMS += tests/emit/vector_cases
tests_emit_vector_cases_SOURCES = tests/emit/vector_cases.c tests/emit/vector_case.c tests/emit/vector_case.h \
    tests/emit/vector_record.h
tests_emit_vector_cases_LDADD = $(COMPILER_LIBS)
emit_tests = tests/emit/arm_dispatch.sh tests/emit/bare_metal.sh \
    tests/emit/c_target.sh tests/emit/command_line.sh tests/emit/larger.sh tests/emit/pragma.sh tests/emit/vectors.sh
TESTS += $(emit_tests)
