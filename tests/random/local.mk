random_tests = tests/random/c.sh tests/random/fortran.sh tests/random/opencl.sh tests/random/planted.sh tests/random/found.sh
TESTS += $(random_tests)
