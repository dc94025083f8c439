EXTRA_DIST += $(wildcard $(srcdir)/examples/*.kdl)
EXTRA_DIST += examples/large
