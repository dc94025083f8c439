program main
  use, intrinsic :: iso_c_binding
  use amplify_c_kernels
  implicit none
  real :: x(3) = [1, 2, 3]
  call amplify(size(x, kind=c_int64_t), x)
  print '(i0)', nint(sum(x))
end program
