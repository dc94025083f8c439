! The loops of ../plain.c as a careful Fortran programmer writes them, under the same C names and prototypes.
module plain
  use, intrinsic :: iso_c_binding, only: i8 => c_int8_t, i32 => c_int32_t, i64 => c_int64_t, f32 => c_float, &
                                         f64 => c_double
  implicit none
  private :: unsigned, normal_cdf ! so that they are inlined in a shared library too

  integer, parameter :: m5 = 5

contains

  subroutine saxpy(n, a, x, y) bind(C)
    integer(i64), value :: n
    real(f32), value :: a
    real(f32), intent(in) :: x(n)
    real(f32), intent(inout) :: y(n)
    y = y + a * x
  end subroutine

  real(f32) function dot(n, x, y) bind(C)
    integer(i64), value :: n
    real(f32), intent(in) :: x(n), y(n)
    dot = dot_product(x, y)
  end function

  real(f32) function dot_simd(n, x, y) bind(C)
    integer(i64), value :: n
    real(f32), intent(in) :: x(n), y(n)
    dot_simd = dot_product(x, y)
  end function

  subroutine jacobi(nj, ni, steps, w, a) bind(C)
    integer(i64), value :: nj, ni, steps
    real(f32), intent(in) :: w(5)
    real(f32), intent(inout) :: a(ni, nj)
    real(f32), allocatable, save :: b(:, :) ! outlives the call, so that no timed run pays for page faults
    integer(i64) :: step
    b = a
    do step = 1, steps
      if (mod(step, 2_i64) == 1) call sweep(a, b)
      if (mod(step, 2_i64) == 0) call sweep(b, a)
    end do
    if (mod(steps, 2_i64) == 1) a = b
  contains
    subroutine sweep(p, q)
      real(f32), intent(in) :: p(ni, nj)
      real(f32), intent(inout) :: q(ni, nj)
      integer(i64) :: i, j
      do j = 2, nj - 1
        do i = 2, ni - 1
          q(i, j) = w(1) * p(i - 1, j) + w(2) * p(i, j) + w(3) * p(i + 1, j) + w(4) * p(i, j - 1) + w(5) * p(i, j + 1)
        end do
      end do
    end subroutine
  end subroutine

  subroutine heat3d(nk, nj, ni, steps, c, u) bind(C)
    integer(i64), value :: nk, nj, ni, steps
    real(f64), value :: c
    real(f64), intent(inout) :: u(ni, nj, nk)
    real(f64), allocatable, save :: v(:, :, :)
    integer(i64) :: step
    v = u
    do step = 1, steps
      if (mod(step, 2_i64) == 1) call sweep(u, v)
      if (mod(step, 2_i64) == 0) call sweep(v, u)
    end do
    if (mod(steps, 2_i64) == 1) u = v
  contains
    subroutine sweep(p, q)
      real(f64), intent(in) :: p(ni, nj, nk)
      real(f64), intent(inout) :: q(ni, nj, nk)
      integer(i64) :: i, j, k
      do k = 2, nk - 1
        do j = 2, nj - 1
          do i = 2, ni - 1
            q(i, j, k) = (1 - 6 * c) * p(i, j, k) + c * (p(i - 1, j, k) + p(i + 1, j, k) + p(i, j - 1, k) &
                                                         + p(i, j + 1, k) + p(i, j, k - 1) + p(i, j, k + 1))
          end do
        end do
      end do
    end subroutine
  end subroutine

  subroutine magicfilter(n, ndat, taps, x, y) bind(C)
    integer(i64), value :: n, ndat
    real(f64), intent(in) :: taps(-8:7), x(0:n - 1, ndat)
    real(f64), intent(out) :: y(ndat, 0:n - 1)
    real(f64) :: line(-8:n + 6), total ! wrapped once, so the inner loop has no modulo
    integer(i64) :: i, j, l
    if (n == 0) return
    do j = 1, ndat
      line(0:n - 1) = x(:, j)
      do i = 1, 8
        line(-i) = x(modulo(-i, n), j)
      end do
      do i = 0, 6
        line(n + i) = x(modulo(i, n), j)
      end do
      do i = 0, n - 1
        total = 0
        do l = -8, 7
          total = total + line(i + l) * taps(l)
        end do
        y(j, i) = total
      end do
    end do
  end subroutine

  elemental integer function unsigned(byte)
    integer(i8), value :: byte
    unsigned = iand(int(byte), 255)
  end function

  subroutine laplace(h, w, src, dst) bind(C)
    integer(i64), value :: h, w
    integer(i8), intent(in) :: src(3 * w, h)
    integer(i8), intent(inout) :: dst(3 * w, h)
    integer(i64) :: i, y
    integer :: total
    do y = 2, h - 1
      do i = 4, 3 * w - 3
        total = 9 * unsigned(src(i, y)) - unsigned(src(i - 3, y)) - unsigned(src(i + 3, y)) &
                - unsigned(src(i - 3, y - 1)) - unsigned(src(i, y - 1)) - unsigned(src(i + 3, y - 1)) &
                - unsigned(src(i - 3, y + 1)) - unsigned(src(i, y + 1)) - unsigned(src(i + 3, y + 1))
        dst(i, y) = int(min(max(total, 0), 255), i8)
      end do
    end do
  end subroutine

  subroutine gemm(m, n, p, a, b, c) bind(C)
    integer(i64), value :: m, n, p
    real(f32), intent(in) :: a(p, m), b(n, p)
    real(f32), intent(inout) :: c(n, m)
    integer(i64) :: i, j, k
    do i = 1, m
      do k = 1, p
        do j = 1, n
          c(j, i) = c(j, i) + a(k, i) * b(j, k)
        end do
      end do
    end do
  end subroutine

  subroutine smallmm(count, a, b, c) bind(C)
    integer(i64), value :: count
    real(f64), intent(in) :: a(m5, m5, count), b(m5, m5, count)
    real(f64), intent(out) :: c(m5, m5, count)
    real(f64) :: total
    integer(i64) :: e, i, j, k
    do e = 1, count
      do i = 1, m5
        do j = 1, m5
          total = 0
          do k = 1, m5
            total = total + a(k, i, e) * b(j, k, e)
          end do
          c(j, i, e) = total
        end do
      end do
    end do
  end subroutine

  subroutine element(elements, points, node, d, weight, u, force) bind(C)
    integer(i64), value :: elements, points
    integer(i32), intent(in) :: node(m5, m5, m5, elements)
    real(f32), intent(in) :: d(m5, m5), weight(m5, m5, m5, elements), u(0:points - 1)
    real(f32), intent(inout) :: force(0:points - 1)
    real(f32) :: own(m5, m5, m5), flux(m5, m5, m5, 3), gx, gy, gz, total
    integer(i64) :: e, i, j, k, l
    do e = 1, elements
      do k = 1, m5; do j = 1, m5; do i = 1, m5
        own(i, j, k) = u(node(i, j, k, e))
      end do; end do; end do
      do k = 1, m5; do j = 1, m5; do i = 1, m5
        gx = 0; gy = 0; gz = 0
        do l = 1, m5
          gx = gx + d(l, i) * own(l, j, k)
          gy = gy + d(l, j) * own(i, l, k)
          gz = gz + d(l, k) * own(i, j, l)
        end do
        flux(i, j, k, 1) = weight(i, j, k, e) * gx
        flux(i, j, k, 2) = weight(i, j, k, e) * gy
        flux(i, j, k, 3) = weight(i, j, k, e) * gz
      end do; end do; end do
      do k = 1, m5; do j = 1, m5; do i = 1, m5
        total = 0
        do l = 1, m5
          total = total + (d(i, l) * flux(l, j, k, 1) + d(j, l) * flux(i, l, k, 2) + d(k, l) * flux(i, j, l, 3))
        end do
        force(node(i, j, k, e)) = force(node(i, j, k, e)) - total
      end do; end do; end do
    end do
  end subroutine

  ! Written with no branch, which would keep gfortran from vectorising the caller.
  elemental real(f32) function normal_cdf(x)
    real(f32), value :: x
    real(f32) :: k, poly
    k = 1 / (1 + 0.2316419 * abs(x))
    poly = k * (0.31938153 + k * (-0.35656378 + k * (1.7814779 + k * (-1.8212560 + k * 1.3302744))))
    normal_cdf = 0.5 + sign(0.5 - 0.39894228 * exp(-0.5 * x * x) * poly, x)
  end function

  subroutine blackscholes(n, rate, vol, spot, strike, years, price) bind(C)
    integer(i64), value :: n
    real(f32), value :: rate, vol
    real(f32), intent(in) :: spot(n), strike(n), years(n)
    real(f32), intent(out) :: price(n)
    real(f32) :: width, d1
    integer(i64) :: i
    do i = 1, n
      width = vol * sqrt(years(i))
      d1 = (log(spot(i) / strike(i)) + (rate + 0.5 * vol * vol) * years(i)) / width
      price(i) = spot(i) * normal_cdf(d1) - strike(i) * exp(-rate * years(i)) * normal_cdf(d1 - width)
    end do
  end subroutine

  subroutine mandelbrot(h, w, limit, count) bind(C)
    integer(i64), value :: h, w
    integer(i32), value :: limit
    integer(i32), intent(out) :: count(0:w - 1, 0:h - 1)
    real(f32) :: cr, ci, zr, zi, t
    integer(i64) :: x, y
    integer(i32) :: n
    do y = 0, h - 1
      do x = 0, w - 1
        cr = -2 + 3 * real(x, f32) / real(w, f32)
        ci = -1 + 2 * real(y, f32) / real(h, f32)
        zr = cr; zi = ci; n = 0
        do while (n < limit .and. zr * zr + zi * zi <= 4)
          t = zr * zr - zi * zi + cr
          zi = 2 * zr * zi + ci
          zr = t
          n = n + 1
        end do
        count(x, y) = n
      end do
    end do
  end subroutine

  subroutine nbody(n, soft, pos, mass, acc) bind(C)
    integer(i64), value :: n
    real(f32), value :: soft
    real(f32), intent(in) :: pos(n, 3), mass(n)
    real(f32), intent(out) :: acc(n, 3)
    real(f32) :: ax, ay, az, dx, dy, dz, inv, s
    integer(i64) :: i, j
    do i = 1, n
      ax = 0; ay = 0; az = 0
      do j = 1, n
        dx = pos(j, 1) - pos(i, 1); dy = pos(j, 2) - pos(i, 2); dz = pos(j, 3) - pos(i, 3)
        inv = 1 / sqrt(dx * dx + dy * dy + dz * dz + soft)
        s = mass(j) * inv * inv * inv
        ax = ax + s * dx; ay = ay + s * dy; az = az + s * dz
      end do
      acc(i, 1) = ax; acc(i, 2) = ay; acc(i, 3) = az
    end do
  end subroutine

  subroutine spmv(rows, cols, nnz, start, col, entries, x, y) bind(C)
    integer(i64), value :: rows, cols, nnz
    integer(i32), intent(in) :: start(rows + 1), col(0:nnz - 1)
    real(f32), intent(in) :: entries(0:nnz - 1), x(0:cols - 1)
    real(f32), intent(out) :: y(rows)
    real(f32) :: total
    integer(i64) :: r, k
    do r = 1, rows
      total = 0
      do k = start(r), start(r + 1) - 1
        total = total + entries(k) * x(col(k))
      end do
      y(r) = total
    end do
  end subroutine

  subroutine histogram(n, bytes, bins) bind(C)
    integer(i64), value :: n
    integer(i8), intent(in) :: bytes(n)
    integer(i32), intent(inout) :: bins(0:255)
    integer(i64) :: i
    do i = 1, n
      bins(unsigned(bytes(i))) = bins(unsigned(bytes(i))) + 1
    end do
  end subroutine

  subroutine transposed(rows, cols, a, b) bind(C, name="transpose")
    integer(i64), value :: rows, cols
    real(f32), intent(in) :: a(cols, rows)
    real(f32), intent(out) :: b(rows, cols)
    b = transpose(a)
  end subroutine
end module plain
