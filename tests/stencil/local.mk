stencil_tests = tests/stencil/tiling.sh tests/stencil/refusals.py tests/stencil/mpi.sh tests/stencil/ranks.sh
TESTS += $(stencil_tests)
EXTRA_DIST += $(stencil_tests) tests/stencil/stencils.py tests/stencil/divided.kdl tests/stencil/mpi_caller.c \
    tests/stencil/mpi_lib.sh
