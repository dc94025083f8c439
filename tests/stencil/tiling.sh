#!/usr/bin/env bash
# Random stencils, tiled by default or by a random directive, give the interpreter's bits: at ragged sizes, on grids
# smaller than a tile, and on threads. For a longer hunt, run it with FIRST and COUNT set.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

# expect_exact FIRST COUNT OPTION...
expect_exact() {
    "$PYTHON" "$top_srcdir/tests/stencil/stencils.py" "$1" "$2" >stencils.kdl
    expect_status 0 "$KGENC" check stencils.kdl --strict-fp "${@:3}"
    [ "$(grep -c ' ok at ' stdout)" -ge "$2" ] || fail "too few were checked: $(cat stdout)"
}

export CFLAGS=${CFLAGS:--Og} FCFLAGS=${FCFLAGS:--Og} OMP_WAIT_POLICY=passive
first=${FIRST:-0} count=${COUNT:-10}
expect_exact "$first" "$count" --isa native
expect_exact $((first + count)) $((count / 3)) --isa scalar
if command -v gfortran >/dev/null; then
    expect_exact $((first + 2 * count)) $((count / 3)) -t fortran
fi
