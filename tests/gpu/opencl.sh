#!/bin/bash
# Every path through the GPU lowering gives the interpreter's results on an OpenCL device.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"
"$(dirname "$KGENC")/kgen-run" list devices -t opencl >/dev/null 2>&1 || skip "there is no OpenCL device"

for name in language schedules stencils; do
    "$KGENC" check "$top_srcdir/tests/gpu/$name.kdl" -t opencl | tee results
    [ "$(grep -c ' ok at ' results)" = "$(grep -c '^bench ' "$top_srcdir/tests/gpu/$name.kdl")" ] ||
        fail "some kernel of $name.kdl was not checked"
done

# Random stencils in narrow time tiles give the same bits, at ragged sizes and on grids smaller than a tile.
"$PYTHON" "$top_srcdir/tests/stencil/stencils.py" 10 4 >stencils.kdl
"$KGENC" explain stencils.kdl -t opencl -D time_threads=16 >schedules 2>warnings
expect_text schedules "threads 16 work"
expect_status 0 "$KGENC" check stencils.kdl -t opencl --strict-fp -D time_threads=16
