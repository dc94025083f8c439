#!/bin/bash
# Random kernels in OpenCL, whose lowering CUDA and HIP share.
# shellcheck source=tests/random/lib.sh
. "${top_srcdir:?}/tests/random/lib.sh"
"${top_builddir:?}/kgen-run" list devices -t opencl >/dev/null 2>&1 || skip "there is no OpenCL device"

CFLAGS=-O0 hunt -t opencl --seed 2000 --count 32 --batch 16
