# shellcheck shell=bash
# Sourced by the tests in this folder.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

hunt() {
    "${PYTHON:?}" "$top_srcdir/tests/random/hunt.py" --cache "${XDG_CACHE_HOME:?}" --shrink 0 "$@"
}
