random_tests = tests/random/c.sh tests/random/fortran.sh tests/random/opencl.sh tests/random/planted.sh
TESTS += $(random_tests)
EXTRA_DIST += $(random_tests) tests/random/lib.sh tests/random/hunt.py $(wildcard $(srcdir)/tests/random/generator/*.py)
