#!/bin/bash
# Every example compiles with no warning, with and without OpenMP, and keeps to the line length.
# shellcheck source=tests/fortran/lib.sh
. "${top_srcdir:?}/tests/fortran/lib.sh"

longest_line() {
    awk '{ if (length($0) > most) most = length($0) } END { print most }' "$1"
}

for source in "$top_srcdir"/examples/*.kdl "$here"/*.kdl; do
    "$KGENC" "$source" -o wide.f90
    [ "$(longest_line wide.f90)" -le 132 ] || fail "$source has a line of more than 132 columns"
    compile -fsyntax-only wide.f90
    "$KGENC" "$source" -o narrow.f90 --line-length 60
    [ "$(longest_line narrow.f90)" -le 60 ] || fail "$source has a line of more than 60 columns"
    compile -fsyntax-only -fopenmp narrow.f90
done
