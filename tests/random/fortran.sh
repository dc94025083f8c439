#!/bin/bash
# Random kernels in Fortran, with its checks of bounds.
# shellcheck source=tests/random/lib.sh
. "${top_srcdir:?}/tests/random/lib.sh"
command -v gfortran >/dev/null || skip "there is no gfortran"

CFLAGS=-O0 FCFLAGS='-O1 -fcheck=bounds' hunt -t fortran --seed 1000 --count 64 --batch 32
