! Calls the kernels of calls.kdl, rightly or in the wrong way that the argument names.
program calls
  use, intrinsic :: iso_c_binding
  use calls_kernels
  implicit none
  real(c_float), target :: storage(64)
  real(c_float) :: y(4)
  character(16) :: way
  integer :: first

  storage = 1
  first = 1 + int(modulo(-transfer(c_loc(storage), 0_c_intptr_t), 64_c_intptr_t)) / 4
  call get_command_argument(1, way)
  select case (way)
  case ("odd"); print *, scale(3_8, storage(first:), y)
  case ("negative"); print *, scale(-2_8, storage(first:), y)
  case ("misaligned"); print *, scale(4_8, storage(first + 1:), y)
  case ("overlap"); print *, scale(4_8, storage(first:), storage(first + 3:))
  case ("memory"); print *, reverse(2_8**59, 0_8)
  case default; call call_rightly
  end select

contains

  subroutine call_rightly
    real(c_double) :: a(4, 3), b(3, 2)
    integer(c_int64_t) :: k, totals(8)

    if (.not. scale(4_8, storage(first:), storage(first + 4:))) error stop "scale returned false"
    if (any(storage(first + 3:first + 8) /= [1, 2, 2, 2, 2, 1])) error stop "scale is wrong"

    a = reshape([(k, k = 1, 12)], [4, 3])
    call transpose(2_8, 3_8, 4_8, a, b)
    if (any(b /= reshape([1, 5, 9, 2, 6, 10], [3, 2]))) error stop "transpose is wrong"

    !$omp parallel do num_threads(4)
    do k = 1, 8
      totals(k) = reverse(2000000_8, k)
    end do
    if (any(totals /= [(4000000 * k, k = 1, 8)])) error stop "threads disturb one another"
  end subroutine
end program
