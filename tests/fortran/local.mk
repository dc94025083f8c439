fortran_tests = tests/fortran/calls.sh tests/fortran/clean.sh tests/fortran/long.sh tests/fortran/numbers.sh
TESTS += $(fortran_tests)
