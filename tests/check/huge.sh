#!/bin/bash
# An array of more than 2^32 elements is right in C, and in CUDA where there is a GPU.
# shellcheck source=tests/lib.sh
source "${top_srcdir:?}/tests/lib.sh"
[ -n "${KGENC_TEST_HUGE:-}" ] || skip "it needs 4.3 GB of memory; set KGENC_TEST_HUGE=1 to run it"
here=$top_srcdir/tests/check

"$KGENC" "$here/huge.kdl"
cc -O3 -c "$here/huge.c" -o caller.o
cc -O2 -fopenmp huge.c caller.o -o in_c -lm
./in_c
echo "C is right"

nvidia-smi -L >/dev/null 2>&1 || exit 0
"$KGENC" "$here/huge.kdl" -t cuda
nvcc -O2 -arch=native -I. huge.cu "$here/huge_cuda.cu" caller.o -o in_cuda
./in_cuda
echo "CUDA is right"
