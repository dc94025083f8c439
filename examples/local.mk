EXTRA_DIST += $(wildcard $(srcdir)/examples/*.kdl)
