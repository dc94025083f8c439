#!/usr/bin/env bash
# The benchmark's kernels of many shapes, which reach every rule of the default scheduler, give the interpreter's results.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

cat "$top_srcdir"/bench/{extra,features,further}/*.kdl >all.kdl
expect_status 0 "$KGENC" check all.kdl -t c --isa native
