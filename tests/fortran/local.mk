fortran_tests = tests/fortran/calls.sh tests/fortran/clean.sh tests/fortran/long.sh tests/fortran/numbers.sh
TESTS += $(fortran_tests)
EXTRA_DIST += $(fortran_tests) tests/fortran/calls.f90 tests/fortran/calls.kdl tests/fortran/lib.sh \
    tests/fortran/names.kdl tests/fortran/numbers.kdl
