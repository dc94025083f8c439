#!/bin/bash
# Results match the reference with every run-time check on, and under the optimiser that likes to fuse.
# shellcheck source=tests/fortran/lib.sh
. "${top_srcdir:?}/tests/fortran/lib.sh"

export FC=gfortran FCFLAGS="-O0 -ftrapv -fcheck=bounds,do,bits"
"$KGENC" check "$here/names.kdl" -t fortran
"$KGENC" check "$here/numbers.kdl" -t fortran --strict-fp
for type in u8 u16 u32; do
    "$KGENC" check "$here/numbers.kdl" -t fortran -k unsigned -D U=$type
done
FCFLAGS="-O3 -march=native" "$KGENC" check "$here/numbers.kdl" -t fortran --strict-fp
