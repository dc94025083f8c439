#!/bin/bash
# --bind fortran for the target c.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"
command -v gfortran >/dev/null || skip "there is no gfortran"

"$KGENC" "$top_srcdir/tests/bind/kernels.kdl" --bind fortran --isa scalar --line-length 60
[ "$(wc -L <kernels_c.f90)" -le 60 ] || fail "a line is too long"
cc -c kernels.c
gfortran -std=f2018 -Wall -Wextra -Werror kernels_c.f90 "$top_srcdir/tests/bind/calls.f90" kernels.o
./a.out
