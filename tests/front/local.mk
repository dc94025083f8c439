check_PROGRAMS += tests/front/dump_ir
tests_front_dump_ir_LDADD = $(COMPILER_LIBS)

front_tests = tests/front/layouts.py tests/front/limits.py tests/front/manual.py tests/front/messages.py \
    tests/front/text.sh tests/front/values.py
TESTS += $(front_tests)

if HAVE_CMOCKA
check_PROGRAMS += tests/front/interface
TESTS += tests/front/interface
tests_front_interface_CFLAGS = $(AM_CFLAGS) $(CMOCKA_CFLAGS)
tests_front_interface_LDADD = $(COMPILER_LIBS) $(CMOCKA_LIBS)
endif
