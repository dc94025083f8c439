#!/usr/bin/env bash
# On any grid of ranks, a stencil gives the interpreter's bits.
# shellcheck source=tests/stencil/mpi_lib.sh
. "${top_srcdir:?}/tests/stencil/mpi_lib.sh"

# expect_exact FILE GRID [OPTION]...
expect_exact() {
    expect_status 0 "$KGENC" check "$1" --strict-fp --isa scalar --ranks "${@:2}"
    grep -q ': exact' stdout || fail "$1 on $2 compared nothing: $(cat stdout)"
    ! grep -q ' ULP' stdout || fail "$1 on $2 is not exact: $(cat stdout)"
}

export CFLAGS=-O0
for grid in 1 1x2 3 2x2 2x3; do
    expect_exact "$top_srcdir/examples/jacobi.kdl" "$grid" --set nj=150 --set ni=211 --set steps=13
done
expect_exact "$top_srcdir/examples/heat3d.kdl" 2x2x2 --set nk=21 --set nj=18 --set ni=25 --set steps=5
expect_exact "$top_srcdir/tests/stencil/divided.kdl" 3x2
"$PYTHON" "$top_srcdir/tests/stencil/stencils.py" 100 3 1 >rows.kdl
expect_exact rows.kdl 4
"$PYTHON" "$top_srcdir/tests/stencil/stencils.py" 200 3 2 >planes.kdl
expect_exact planes.kdl 2x2

expect_status 0 "$KGENC" run "$top_srcdir/examples/jacobi.kdl" --isa scalar --set nj=40 --set ni=50 --repeat 1 \
    --strict-fp --ranks 2x2 --json -o saved --label divided
expect_text stdout 'mpirun -n 4'
expect_status 0 "$KGENC" run "$top_srcdir/examples/jacobi.kdl" --isa scalar --set nj=40 --set ni=50 --repeat 1 \
    --strict-fp -o saved --label alone
cmp saved/divided.a.npy saved/alone.a.npy

MPIRUN=false expect_status 1 "$KGENC" check "$top_srcdir/examples/jacobi.kdl" --isa scalar --strict-fp --ranks 2x2
expect_text stderr 'the MPI ranks ended before they had answered'
MPIRUN=no-such-program expect_status 1 "$KGENC" run "$top_srcdir/examples/jacobi.kdl" --ranks 2
expect_text stderr "'no-such-program' is not installed; MPIRUN names another"
expect_status 1 "$KGENC" run "$top_srcdir/examples/jacobi.kdl" --ranks 2x1x2
expect_text stderr "--ranks divides 3 axes, and the grid of 'jacobi' has 2"
for grid in 0 2x x2 2x2x2x2 -1 2,2 99999999999; do
    expect_status 2 "$KGENC" run "$top_srcdir/examples/jacobi.kdl" --ranks "$grid"
    expect_text stderr '--ranks takes a grid'
done
