# Every file under templates/ becomes part of the compiler. The folders are prerequisites so that a removal counts.
template_paths = $(shell find $(srcdir)/templates)
nodist_libcompiler_a_SOURCES += embedded_templates.c
CLEANFILES += embedded_templates.c

embedded_templates.c: $(template_paths) $(srcdir)/src/emit/embed.sh
	$(AM_V_GEN)$(SHELL) $(srcdir)/src/emit/embed.sh $(srcdir)/templates >$@.tmp && mv $@.tmp $@
