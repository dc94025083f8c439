#!/bin/bash
# The OpenCL launchers as an application meets them; see launchers.c.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"
"$(dirname "$KGENC")/kgen-run" list devices -t opencl >listed 2>&1 || skip "there is no OpenCL device"

"$KGENC" "$top_srcdir/tests/gpu/launchers.kdl" -t opencl
cc -std=c99 -O1 -Wall -Wextra -Werror -I. -o program "$top_srcdir/tests/gpu/launchers.c" launchers_cl.c -lOpenCL -lm -pthread
expect_status 0 ./program
expect_text stderr "fold: x and y overlap"
expect_text stderr "fold: the buffer for x is too small"

if grep -q 'Portable Computing Language' listed; then
    POCL_MAX_WORK_GROUP_SIZE=64 expect_status 0 ./program small
    expect_text stderr "needs work-groups of 256 with 0 bytes of local memory; the device allows 64"
fi
