#!/bin/bash
# A Fortran program uses a module, from several threads, and is stopped when it breaks a promise.
# shellcheck source=tests/fortran/lib.sh
. "${top_srcdir:?}/tests/fortran/lib.sh"

"$KGENC" "$here/calls.kdl" -o calls.f90
compile -O2 -c calls.f90
if nm calls.o | grep -i ' [bd] '; then fail "the module has static variables"; fi
nm calls.o | grep -q 'T transpose_fortran$' || fail "there is no C name"
gfortran -fopenmp -fno-backtrace "$here/calls.f90" calls.o -o calls
./calls

stops() {
    expect_status 1 ./calls "$1"
    expect_text stderr "$2"
}
stops odd "scale: n % 2 == 0"
stops negative "negative"
stops misaligned "scale: x is not aligned to 64 bytes"
stops overlap "scale: x and y overlap"
stops memory "reverse: no memory"

"$KGENC" "$here/calls.kdl" -o unchecked.f90 --no-checks -k scale
if grep 'error stop' unchecked.f90; then fail "--no-checks left a check"; fi

echo 'kernel f(out x: i32) { x = 1; } kernel F(out x: i32) { x = 2; }' >twins.kdl
expect_status 1 "$KGENC" twins.kdl -t fortran
expect_text stderr "twins.kdl:1:"
expect_text stderr "clashes"
