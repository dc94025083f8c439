#!/usr/bin/env bash
# Users' schedules and the default ones give the interpreter's results.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

for file in directives shapes edges; do
    expect_status 0 "$KGENC" check "$top_srcdir/tests/schedule/$file.kdl" --isa native
done
expect_status 0 "$KGENC" check "$top_srcdir/tests/schedule/directives.kdl" --isa scalar -D MR=2
expect_status 0 "$KGENC" check "$top_srcdir/tests/schedule/edges.kdl" -t c --isa scalar
