#!/bin/bash
# The hunt finds a fault that is planted in an ISA's table, and saves a kernel that shows it.
# shellcheck source=tests/random/lib.sh
. "${top_srcdir:?}/tests/random/lib.sh"
grep -qw sse4_2 /proc/cpuinfo || skip "this processor has no SSE4.2"

mkdir -p planted/isa
# shellcheck disable=SC2016 # the dollars are the table's
sed 's/(($I)b, ($I)a, ($I)m)/(($I)a, ($I)b, ($I)m)/' "$top_srcdir/templates/isa/sse4.yaml" >planted/isa/sse4.yaml
export CFLAGS=-O0
expect_status 1 hunt --isa sse4 --count 40 --keep found --shrink 1 -- --template-dir "$PWD/planted"
expect_text stdout 'mismatch on c:sse4'
set -- found/*.kdl
expect_status 1 "$KGENC" check "$1" --isa sse4 --strict-fp --template-dir planted
expect_status 0 "$KGENC" check "$1" --isa sse4 --strict-fp
