#!/bin/bash
# An array of more than 2^32 elements is right in C.
# shellcheck source=tests/lib.sh
source "$top_srcdir/tests/lib.sh"
[ -n "${KGENC_TEST_HUGE:-}" ] || skip "it needs 4.3 GB of memory; set KGENC_TEST_HUGE=1 to run it"

"$KGENC" "$top_srcdir/tests/check/huge.kdl"
mv huge.c kernels.c
cc -O2 -fopenmp -I. kernels.c "$top_srcdir/tests/check/huge.c" -o huge -lm
./huge
