# shellcheck shell=bash
# Sourced by the Fortran tests.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"
command -v gfortran >/dev/null || skip "there is no gfortran"
here=$top_srcdir/tests/fortran
export here

# Any warning is a failure.
compile() {
    gfortran -std=f2018 -Wall -Wextra -Werror "$@"
}
