#!/bin/bash
# What `explain` prints for a GPU can be pasted back, and a schedule that cannot work gets an error that says why.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

for kernel in "$top_srcdir"/{examples,bench/extra}/*.kdl; do
    mkdir -p default pasted
    cp "$kernel" default/k.kdl
    (cat "$kernel" && "$KGENC" explain "$kernel" -t cuda) >pasted/k.kdl
    for folder in default pasted; do (cd $folder && "$KGENC" k.kdl -t cuda -o - >k.cu); done
    cmp default/k.cu pasted/k.cu || fail "the pasted schedule of $kernel gives other code"
done

# refuses EXAMPLE DIRECTIVES MESSAGE
refuses() {
    (cat "$top_srcdir/examples/$1.kdl" && echo "schedule $1 for gpu { $2 }") >bad.kdl
    expect_status 1 "$KGENC" bad.kdl -t opencl
    expect_text stderr "$3"
    [ ! -e bad.cl ] || fail "'$2' left an output behind"
}
refuses saxpy "threads i by 32;" "'blocks' must come first"
refuses saxpy "blocks i; threads i by 48;" "48 is not a power of two"
refuses saxpy "blocks i; split i by 4 into a, b;" "must come before the directives that map loops"
refuses saxpy "blocks i; threads i by 32; stage y at i;" "'y' cannot be staged"
refuses saxpy "blocks i; privatize y at i;" "is not a dense array that these iterations only reduce into"
refuses transpose "blocks i, j; threads i by 64; threads j by 32;" "at most 1024 threads"
refuses transpose "blocks i, j; threads i by 32; threads j by 32; work i by 16; stage a at j;" "does not fit in shared"
refuses mandelbrot "blocks y, x; work y by 32; work x by 32;" "at most 256 iterations"
refuses spmv "blocks r; threads r by 16; team k by 32;" "which has too few"
refuses smallmm "blocks k;" "is not a forall nested directly"
refuses jacobi "timetile t by 20 threads 8 work 4;" "so many steps leave nothing of a tile"
refuses jacobi "timetile t by 2 threads 8, 8;" "take one number each"
refuses heat3d "timetile t by 2 threads 1000000, 1000000;" "at most 1024 threads"
refuses gemm "timetile i by 2;" "cannot be tiled in time"
