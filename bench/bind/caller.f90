! Prints the least time of a call, in nanoseconds.
program caller
  use, intrinsic :: iso_c_binding
  use axpy_c_kernels
  implicit none
  integer, parameter :: rounds = 50, calls = 1000000
  real(c_float), save :: x(16) = 0, y(16) = 0
  integer(c_int64_t) :: start, finish, rate
  integer :: round, k
  real(c_double) :: least = huge(least)
  do round = 1, rounds
    call system_clock(start, rate)
    do k = 1, calls
      call axpy(16_c_int64_t, 0.5, x, y)
    end do
    call system_clock(finish)
    least = min(least, 1d9 * (finish - start) / rate / calls)
  end do
  print *, least
end program
