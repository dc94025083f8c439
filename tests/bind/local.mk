TESTS += tests/bind/cuda.sh tests/bind/fortran.sh tests/bind/python.sh
