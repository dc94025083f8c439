check_PROGRAMS += tests/front/dump_ir
tests_front_dump_ir_LDADD = $(COMPILER_LIBS)
