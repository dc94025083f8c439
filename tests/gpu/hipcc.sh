#!/bin/bash
# hipcc compiles the HIP without a warning, for wavefronts of 64 lanes and of 32. Nothing is run.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

expect_status 2 "$KGENC" run "$top_srcdir/examples/dot.kdl" -t hip
expect_text stderr "cannot build or run it"
command -v hipcc >/dev/null || skip "hipcc is not installed"

compile() {
    HIP_PLATFORM=amd hipcc --offload-arch="$2" -O1 -Wall -Wextra -Werror -c "$1.hip"
}
"$KGENC" "$top_srcdir/tests/gpu/language.kdl" -t hip --strict-fp
compile language gfx90a
"$KGENC" "$top_srcdir/tests/gpu/schedules.kdl" -o schedules.hip
compile schedules gfx1030
nm schedules.o >symbols
expect_text symbols " T product_hip"
expect_text schedules_hip.h "hipError_t product_hip("
expect_text schedules.hip "warp = warpSize"
