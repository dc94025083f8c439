stencil_tests = tests/stencil/tiling.sh tests/stencil/refusals.py tests/stencil/mpi.sh tests/stencil/ranks.sh
TESTS += $(stencil_tests)
