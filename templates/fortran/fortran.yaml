# Fortran 2018. A type is spelled as its kind, so $T is f32 or i8. Unsigned values are held, bit for bit, in the signed
# kind of the same width. No form relies on signed overflow, or on int() of a value that does not fit.

machine:
  target: fortran
  vector_bytes: 32
  natural_bytes: 32
  vector_registers: 16
  has_fma: true
  l1_bytes: 32768
  l2_bytes: 524288

names:
  ignores_case: true
  longest: 63
  # Fortran reserves nothing, but a variable would hide the intrinsic or kind of its name.
  reserved: >
    _* i8 i16 i32 i64 f32 f64 c_bool c_float c_double c_int8_t c_int16_t c_int32_t c_int64_t c_intptr_t c_loc
    iso_c_binding abs acos acosh aint anint asin asinh atan atan2 atanh bge bgt ble blt cos cosh erf exp iand
    ibset ieor int integer ior leadz log log10 logical max merge merge_bits min mod modulo not popcnt real reshape selected_int_kind shifta
    shiftl shiftr sign sin sinh sqrt storage_size tan tanh transfer

extern:
  template: fortran/extern.f90

# Each kind, and its name in iso_c_binding.
kinds:
  c_bool: c_bool
  i8: c_int8_t
  i16: c_int16_t
  i32: c_int32_t
  i64: c_int64_t
  f32: c_float
  f64: c_double

operators:
  infix: {"**": 90, "*": 80, "/": 80, "+": 70, "-": 70, "<": 50, "<=": 50, ">": 50, ">=": 50, "==": 50, "/=": 50,
          ".and.": 30, ".or.": 20, ".eqv.": 10, ".neqv.": 10}
  prefix: {"-": 70, ".not.": 40}
  unclear: {".or.": 40, ".eqv.": 60, ".neqv.": 60}
  unchained: "**"

spell:
  type:
    truth: c_bool
    f32: f32
    f64: f64
    8bit: i8
    16bit: i16
    32bit: i32
    64bit: i64
  declared:
    truth: logical($T)
    float: real($T)
    int: integer($T)
  helper_name: $a
  literal: ${a}_$T
  "true": .true.
  "false": .false.
  lowest: ibset(0_$T, $bits - 1)
  from_bits:
    f32: transfer($a, 0.0_f32)
    f64: transfer($a, 0.0_f64)
  as_stored: logical($a, c_bool)

  # Integers that wrap are worked out in a kind twice as wide, and cut down by extending the sign.
  wide_kind:
    8bit, 16bit: i32
    32bit: i64
    64bit: max(selected_int_kind(38), i64)
  wrapping_add: |
    elemental integer($T) function $self(a, b) result(r)
      integer($T), value :: a, b
      integer, parameter :: wide = $wide_kind, spare = storage_size(0_wide) - $bits
      r = int(shifta(shiftl(int(a, wide) + b, spare), spare), $T)
    end function
  wrapping_sub: |
    elemental integer($T) function $self(a, b) result(r)
      integer($T), value :: a, b
      integer, parameter :: wide = $wide_kind, spare = storage_size(0_wide) - $bits
      r = int(shifta(shiftl(int(a, wide) - b, spare), spare), $T)
    end function
  wrapping_mul: |
    elemental integer($T) function $self(a, b) result(r)
      integer($T), value :: a, b
      integer, parameter :: wide = $wide_kind, spare = storage_size(0_wide) - $bits
      r = int(shifta(shiftl(int(a, wide) * b, spare), spare), $T)
    end function
  rounded: |
    ! Keeps a product from being fused with a sum. Parentheses should, but gfortran drops them when it vectorises.
    elemental real($T) function $self(a) result(r)
      real($T), value :: a
      r = merge(a, -a, a <= a)
    end function

  neg:
    unsigned: $wrapping_sub(0_$T, $a)
    any: -$a
  add:
    unsigned: $wrapping_add($a, $b)
    float strict: ($a + $b)
    any: $a + $b
  sub:
    unsigned: $wrapping_sub($a, $b)
    float strict: ($a - $b)
    any: $a - $b
  mul:
    unsigned: $wrapping_mul($a, $b)
    float strict: $rounded($a * $b)
    any: $a * $b
  div:
    u64: |
      elemental integer(i64) function $self(a, b) result(r)
        integer(i64), value :: a, b
        r = 0
        if (b > 0) r = shiftl(shiftr(a, 1) / b, 1)
        if (bge($sub(a, $mul(r, b)), b)) r = r + 1
      end function
    unsigned: |
      elemental integer($T) function $self(a, b) result(r)
        integer($T), value :: a, b
        integer, parameter :: wide = $wide_kind, spare = storage_size(0_wide) - $bits
        r = int(shifta(shiftl(iand(int(a, wide), ${ones}_wide) / iand(int(b, wide), ${ones}_wide), spare), spare), $T)
      end function
    float strict: $rounded($a / $b)
    any: $a / $b
  ones: {8bit: "255", 16bit: "65535", 32bit: "4294967295"}
  rem:
    unsigned: |
      elemental integer($T) function $self(a, b) result(r)
        integer($T), value :: a, b
        r = $sub(a, $mul($div(a, b), b))
      end function
    any: mod($a, $b)
  mod:
    unsigned: $rem($a, $b)
    signed: modulo($a, $b)
    float: |
      elemental real($T) function $self(a, b) result(r)
        real($T), value :: a, b
        r = mod(a, b)
        if (abs(r) > 0 .and. (r < 0 .neqv. b < 0)) r = r + b
      end function
  abs:
    unsigned: $a
    any: abs($a)
  min:
    signed: min($a, $b)
    unsigned: |
      elemental integer($T) function $self(a, b) result(r)
        integer($T), value :: a, b
        r = merge(a, b, blt(a, b))
      end function
    float: |
      elemental real($T) function $self(a, b) result(r)
        real($T), value :: a, b
        r = merge(b, a, b < a .or. .not. a <= a)
      end function
  max:
    signed: max($a, $b)
    unsigned: |
      elemental integer($T) function $self(a, b) result(r)
        integer($T), value :: a, b
        r = merge(a, b, bgt(a, b))
      end function
    float: |
      elemental real($T) function $self(a, b) result(r)
        real($T), value :: a, b
        r = merge(b, a, b > a .or. .not. a <= a)
      end function

  invert: not($a)
  shl: shiftl($a, $b)
  shr:
    signed: shifta($a, $b)
    unsigned: shiftr($a, $b)
  popcount: int(popcnt($a), $T)
  clz: int(leadz($a), $T)
  and:
    truth: $a .and. $b
    int: iand($a, $b)
  or:
    truth: $a .or. $b
    int: ior($a, $b)
  xor:
    truth: $a .neqv. $b
    int: ieor($a, $b)
  not: .not. $a
  # These three evaluate every operand. Where that could do harm, they have become `if` statements by now.
  and_then: $a .and. $b
  or_else: $a .or. $b
  choose: $select($a, $b, $c)
  select:
    truth: merge($as_stored($b), $as_stored($c), $a)
    any: merge($b, $c, $a)
  # $a is a mask of bits.
  blend:
    int: merge_bits($b, $c, $a)
    float: |
      elemental real($T) function $self(mask, a, b) result(r)
        integer(${T<signed>}), value :: mask
        real($T), value :: a, b
        r = transfer(merge_bits(transfer(a, mask), transfer(b, mask), mask), r)
      end function

  lt:
    truth: .not. $a .and. $b
    unsigned: blt($a, $b)
    any: $a < $b
  le:
    truth: (.not. $a) .or. $b
    unsigned: ble($a, $b)
    any: $a <= $b
  gt:
    truth: $lt($b, $a)
    unsigned: bgt($a, $b)
    any: $a > $b
  ge:
    truth: $le($b, $a)
    unsigned: bge($a, $b)
    any: $a >= $b
  eq:
    truth: $a .eqv. $b
    int: $a == $b
    float: |
      ! Compilers warn of == between reals.
      elemental logical function $self(a, b) result(r)
        real($T), value :: a, b
        r = a <= b .and. a >= b
      end function
  ne:
    truth: $a .neqv. $b
    int: $a /= $b
    float: .not. $eq($a, $b)
  isnan:
    int: .false.
    float: |
      elemental logical function $self(a) result(r)
        real($T), value :: a
        r = .not. a <= a
      end function

  libm_suffix: {f32: f, f64: ""}
  fma:
    f32: |
      ! The product is exact in double precision. The sum is rounded to odd, so that rounding it again does no harm.
      elemental real(f32) function $self(a, b, c) result(r)
        real(f32), value :: a, b, c
        real(f64) :: p, s, t, lost
        p = real(a, f64) * b
        s = p + c
        t = s - p
        lost = ((p - (s - t)) + (c - t)) * s
        r = real(transfer(ior(transfer(s, 0_i64) - merge(1_i64, 0_i64, lost < 0), merge(1_i64, 0_i64, abs(lost) > 0)), s), f32)
      end function
    any: |
      elemental real($T) function $self(a, b, c) result(r)
        real($T), value :: a, b, c
        interface
          pure real($T) function libm(a, b, c) bind(C, name="fma$libm_suffix")
            import :: $T
            real($T), value :: a, b, c
          end function
        end interface
        r = libm(a, b, c)
      end function
  sqrt: sqrt($a)
  floor: |
    elemental real($T) function $self(a) result(r)
      real($T), value :: a
      r = merge(aint(a) - 1, aint(a), aint(a) > a)
    end function
  ceil: |
    elemental real($T) function $self(a) result(r)
      real($T), value :: a
      r = merge(aint(a) + 1, aint(a), aint(a) < a)
    end function
  trunc: aint($a)
  round: anint($a)
  copysign: sign($a, $b)

  rsqrt: 1 / sqrt($a)
  exp: exp($a)
  exp2: |
    elemental real($T) function $self(a) result(r)
      real($T), value :: a
      interface
        pure real($T) function libm(a) bind(C, name="exp2$libm_suffix")
          import :: $T
          real($T), value :: a
        end function
      end interface
      r = libm(a)
    end function
  log: log($a)
  log2: |
    elemental real($T) function $self(a) result(r)
      real($T), value :: a
      interface
        pure real($T) function libm(a) bind(C, name="log2$libm_suffix")
          import :: $T
          real($T), value :: a
        end function
      end interface
      r = libm(a)
    end function
  log10: log10($a)
  pow: $a ** $b
  sin: sin($a)
  cos: cos($a)
  tan: tan($a)
  asin: asin($a)
  acos: acos($a)
  atan: atan($a)
  atan2: atan2($a, $b)
  sinh: sinh($a)
  cosh: cosh($a)
  tanh: tanh($a)
  asinh: asinh($a)
  acosh: acosh($a)
  atanh: atanh($a)
  erf: erf($a)

  # Between integers of different widths, the back end asks for `widen` or `narrow`.
  widen:
    signed -> any: int($a, $R)
    unsigned -> any: iand(int($a, $R), ${ones}_$R)
  narrow: |
    elemental integer($R) function $self(a) result(r)
      integer($T), value :: a
      integer, parameter :: spare = $bits - storage_size(r)
      r = int(shifta(shiftl(a, spare), spare), $R)
    end function
  convert:
    truth -> truth: $a
    truth -> int: merge(1_$R, 0_$R, $a)
    truth -> float: merge(1.0_$R, 0.0_$R, $a)
    int -> truth: $a /= 0
    float -> truth: .not. abs($a) <= 0
    int -> int: $a
    u64 -> float: |
      elemental real($R) function $self(a) result(r)
        integer(i64), value :: a
        r = merge(real(a, $R), 2 * real(ior(shiftr(a, 1), iand(a, 1_i64)), $R), a >= 0)
      end function
    u32 -> float: real(iand(int($a, i64), ${ones}_i64), $R)
    unsigned -> float: real(iand(int($a, i32), ${ones}_i32), $R)
    any -> float: real($a, $R)
    float -> signed: int($a, $R)
    float -> u64: |
      elemental integer(i64) function $self(a) result(r)
        real($T), value :: a
        real($T), parameter :: top = 2.0_$T**63
        r = int(merge(a, a - top, a < top), i64)
        if (a >= top) r = ibset(r, 63)
      end function
    float -> u32: $narrow<i64 -> u32>(int($a, i64))
    float -> u16: $narrow<i32 -> u16>(int($a, i32))
    float -> u8: $narrow<i32 -> u8>(int($a, i32))
  bitcast:
    int -> int: $a
    any -> int: transfer($a, 0_$R)
    any -> float: transfer($a, 0.0_$R)
  # Adding a float of the right size scales or rounds a subnormal.
  from_f16: |
    elemental real(f32) function $self(a) result(r)
      integer(i32), value :: a
      integer(i32) :: bits
      bits = shiftl(iand(a, 32767), 13)
      if (bits < int(z"00800000")) then
        bits = transfer(transfer(bits + int(z"38800000"), r) - 6.103515625e-5_f32, bits)
      else if (bits < int(z"0f800000")) then
        bits = bits + int(z"38000000")
      else
        bits = ior(bits, int(z"7f800000"))
      end if
      r = transfer(ior(bits, shiftl(iand(a, 32768), 16)), r)
    end function
  to_f16: |
    elemental integer(i32) function $self(a) result(r)
      real(f32), value :: a
      r = iand(transfer(a, r), int(z"7fffffff"))
      if (r < int(z"38800000")) then
        r = transfer(transfer(r, a) + 0.5_f32, r) - int(z"3f000000")
      else if (r < int(z"47800000")) then
        r = shiftr(r - int(z"37fff001") + iand(shiftr(r, 13), 1), 13)
      else
        r = merge(int(z"7e00"), int(z"7c00"), r > int(z"7f800000"))
      end if
      r = ior(r, iand(shiftr(transfer(a, r), 16), 32768))
    end function
  from_bf16: transfer(shiftl($a, 16), 0.0_f32)
  to_bf16: |
    elemental integer(i32) function $self(a) result(r)
      real(f32), value :: a
      r = iand(transfer(a, r), int(z"7fffffff"))
      if (r > int(z"7f800000")) then
        r = ior(shiftr(r, 16), 64)
      else
        r = shiftr(r + 32767 + iand(shiftr(r, 16), 1), 16)
      end if
      r = ior(r, iand(shiftr(transfer(a, r), 16), 32768))
    end function

  thread_count: $max_threads()
  max_threads: |
    integer(i64) function $self() result(r)
      !$$ use omp_lib
      r = 1
      !$$ r = omp_get_max_threads()
    end function
  address: |
    pure integer(i64) function $self(array) result(r)
      use, intrinsic :: iso_c_binding, only: c_intptr_t, c_loc
      type(*), intent(in), target :: array(..)
      r = transfer(c_loc(array), 0_c_intptr_t)
    end function
  is_misaligned: modulo($address($a), $b) /= 0
  overlap: |
    pure logical function $self(a, a_bytes, b, b_bytes) result(r)
      type(*), intent(in) :: a(..), b(..)
      integer(i64), value :: a_bytes, b_bytes
      r = a_bytes > 0 .and. b_bytes > 0 .and. $address(a) - $address(b) < b_bytes .and. $address(b) - $address(a) < a_bytes
    end function
