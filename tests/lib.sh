# shellcheck shell=bash
# Sourced by every shell test: stops at the first failure and works in a folder that is removed afterwards.
set -euo pipefail
: "${KGENC:?run the tests with make check}" "${top_srcdir:?}"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "FAIL: $*" >&2
    exit 1
}

skip() {
    echo "SKIP: $*" >&2
    exit 77
}

# expect_status STATUS COMMAND...: runs the command, leaving its output in the files stdout and stderr.
expect_status() {
    local expected=$1 status=0
    shift
    "$@" >stdout 2>stderr || status=$?
    [ "$status" = "$expected" ] || fail "'$*' exited with $status, not $expected: $(cat stdout stderr)"
}

# expect_text FILE TEXT
expect_text() {
    grep -qF -- "$2" "$1" || fail "no '$2' in $1: $(cat "$1")"
}
