#!/bin/bash
# Both bindings for the target cuda.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"
here=$top_srcdir/tests/bind
command -v nvcc >/dev/null || skip "there is no nvcc"

"$KGENC" "$here/kernels.kdl" -t cuda --bind python,fortran -k axpy,sum,number,promised,scale,heat
nvcc -shared -Xcompiler -fPIC,-Wall,-Wextra,-Werror kernels.cu -o libkernels_cuda.so
PYTHONPATH=$PWD "$PYTHON" "$here/cuda_calls.py"

command -v gfortran >/dev/null || skip "there is no gfortran"
cat >main.f90 <<'END'
program main
  use, intrinsic :: iso_c_binding
  use kernels_cuda_kernels
  if (axpy_cuda(0_c_int64_t, 1.0, c_null_ptr, c_null_ptr, c_null_ptr) /= 0) error stop "an empty launch failed"
  if (promised_cuda(7_c_int64_t, c_null_ptr, c_null_ptr) /= 1) error stop "that is not cudaErrorInvalidValue"
end program
END
gfortran -std=f2018 -Wall -Wextra -Werror kernels_cuda.f90 main.f90 ./libkernels_cuda.so
expect_status 0 ./a.out
expect_text stderr "promised: n % 4 == 0 does not hold"
