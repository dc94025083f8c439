EXTRA_DIST += $(wildcard $(srcdir)/examples/*.kdl)
EXTRA_DIST += examples/large
EXTRA_DIST += examples/stencil-mpi/Makefile examples/stencil-mpi/main.c
