#!/bin/bash
# nvcc compiles the CUDA without a warning, two files link into one library, and C can include the headers.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"
command -v nvcc >/dev/null || skip "nvcc is not installed"

# PTX alone, since assembling it takes most of the time and finds nothing more.
nvcc=(nvcc -gencode "arch=compute_75,code=compute_75" -Werror all-warnings -Xcompiler "-Wall,-Wextra,-Werror,-fPIC")
"$KGENC" "$top_srcdir/tests/gpu/language.kdl" -t cuda --strict-fp
"$KGENC" "$top_srcdir/tests/gpu/schedules.kdl" -t cuda
"${nvcc[@]}" -shared -o kernels.so language.cu schedules.cu
nm -D kernels.so >symbols
expect_text symbols " T normalize_cuda"
expect_text symbols " T product_cuda"
printf '#include "%s_cuda.h"\n' language schedules >caller.c
nvcc -Xcompiler -Wall,-Wextra,-Werror -c caller.c

# What makes these fast reaches the PTX: 16-byte accesses, shuffles, and shared memory.
expect_ptx() {
    "$KGENC" "$top_srcdir/$1.kdl" -t cuda -o - >one.cu
    "${nvcc[@]}" -ptx one.cu
    grep -qE "$2" one.ptx || fail "$1 has no $2"
}
expect_ptx examples/dot 'ld\.global(\.nc)?\.v4'
expect_text one.ptx shfl.sync.bfly
expect_ptx examples/jacobi 'st\.global\.v4'
expect_text one.ptx ld.shared
