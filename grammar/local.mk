# The generated files go into tarballs, so that building one needs neither flex nor bison.
# Each has a rule of its own, which keeps parallel builds simple.
GRAMMAR_OUTPUTS = grammar/kdl.lex.c grammar/kdl.tab.c grammar/kdl.tab.h
# configure adds -y to YACC, which would switch off what the grammar needs of bison.
BISON_COMMAND = $(MKDIR_P) grammar && $(firstword $(YACC)) -Wall -Wno-precedence $(YFLAGS) $(srcdir)/grammar/kdl.y

libcompiler_a_SOURCES += $(GRAMMAR_OUTPUTS)
BUILT_SOURCES += grammar/kdl.tab.h
EXTRA_DIST += grammar/kdl.l grammar/kdl.y
MAINTAINERCLEANFILES = $(GRAMMAR_OUTPUTS)

grammar/kdl.lex.c: grammar/kdl.l
	$(AM_V_GEN)$(MKDIR_P) grammar && $(LEX) $(LFLAGS) -o $@ $(srcdir)/grammar/kdl.l

grammar/kdl.tab.c: grammar/kdl.y
	$(AM_V_GEN)$(BISON_COMMAND) -o $@

grammar/kdl.tab.h: grammar/kdl.y
	$(AM_V_GEN)$(BISON_COMMAND) --defines=$@ -o /dev/null

# For `make kgenc` and the like, which BUILT_SOURCES does not cover.
grammar/kdl.lex.$(OBJEXT) src/front/syntax.$(OBJEXT): grammar/kdl.tab.h
