program calls
  use, intrinsic :: iso_c_binding
  use kernels_c_kernels
  implicit none
  integer, parameter :: i8 = c_int8_t, i64 = c_int64_t
  real(c_float) :: x(4) = [1, 2, 3, 4], y(4) = 1
  real(c_double) :: a(3, 2) = reshape([1, 2, 3, 4, 5, 6], [3, 2]), b(2, 3)
  integer(c_int32_t) :: whole(6, 5) = -1
  integer(i8) :: bytes(3)
  type(Particle) :: p(2)
  type(Complex_) :: total

  call axpy(4_i64, 2.0, x, y)
  if (any(nint(y) /= [3, 5, 7, 9])) error stop "axpy"
  call axpy(2_i64, 1.0, x(1::2), y(2::2))
  if (any(nint(y) /= [3, 6, 7, 12])) error stop "sections"
  if (nint(sum(6, a)) /= 21) error stop "sum"
  call transpose(2_i64, 3_i64, a, b)
  if (any(nint(b(2, :)) /= [4, 5, 6])) error stop "transpose"
  call number(2_i64, 3_i64, 6_i64, whole(2, 3))
  if (whole(3, 5) /= 12 .or. count(whole == -1) /= 24) error stop "number"
  call halves(5_i8, -7_i8, bytes)
  if (any(bytes /= -7) .or. advance() /= 42) error stop "halves"

  p = Particle(.true., 1, 0, 0, 0_c_int16_t, Complex_(0, 3))
  p(2)%speed(1, 2) = 8
  call heat(2_i64, p, total)
  if (any(nint(p%x) /= [1, 9]) .or. nint(total%im) /= 6) error stop "heat"
end program
