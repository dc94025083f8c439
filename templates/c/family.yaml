# What C, CUDA and OpenCL have in common: operators, literals, and every operation on scalars.
inherits: c/names.yaml
wraps_helpers: true

extern:
  template: c/extern.c

operators:
  infix: {"?": 3, ":": 3, "||": 4, "&&": 5, "|": 6, "^": 7, "&": 8, "==": 10, "!=": 10, "<": 10, "<=": 10, ">": 10,
          ">=": 10, "<<": 11, ">>": 11, "+": 12, "-": 12, "*": 13, "/": 13, "%": 13}
  # `!` counts as a comparison, because compilers warn of `!a == b` and `!a & b`.
  prefix: {"-": 90, "~": 90, "*": 90, "&": 90, "!": 10}
  # These do not group from the left.
  unchained: "? : == != < <= > >= << >>"
  # Beside these, a different operator is bracketed unless its precedence is at least the number.
  unclear: {"||": 6, "|": 90, "^": 90, "&": 90, "<<": 90, ">>": 90}

spell:
  inline: static inline
  unary: $inline $T $self($T a)
  binary: $inline $T $self($T a, $T b)

  type:
    void: void
    bool: bool
    f32: float
    f64: double
    signed scalar: int${bits}_t
    unsigned scalar: uint${bits}_t
  pointer: $T *$a
  const_pointer: const $T *$a
  restrict_pointer: $T *restrict $a
  const_restrict_pointer: const $T *restrict $a
  element: $a[$b]
  pointee: "*$a"
  table: static const
  aligned: __attribute__((aligned($a)))

  "true": "true"
  "false": "false"
  literal: {f32: "${a}f", u32: "${a}u", u64: "${a}ull", any: $a}
  negative: -$a
  # A literal where nothing beside it has its type.
  typed: {i64: ($T)$a}
  lowest: INT${bits}_MIN
  infinity: {f32: INFINITY, f64: (double)INFINITY}
  nan: {f32: NAN, f64: (double)NAN}

  # C computes 8- and 16-bit values as int, so a result that may not fit is cut back.
  cut: {"8bit scalar, 16bit scalar": ($T)$a, any: $a}
  neg: $cut(-$a)
  add: $cut($a + $b)
  sub: $cut($a - $b)
  mul:
    u16 scalar: $cut(($T<u32>)$a * $b)
    any: $cut($a * $b)
  div: $a / $b
  rem:
    float scalar: fmod${float_suffix}($a, $b)
    any: $a % $b
  mod:
    unsigned: $rem($a, $b)
    scalar: |
      $binary {
          const $T r = $rem(a, b);
          return r != 0 && (r < 0) != (b < 0) ? $add(r, b) : r;
      }
  abs:
    unsigned: $a
    float scalar: fabs${float_suffix}($a)
    scalar: |
      $unary { return a < 0 ? $neg(a) : a; }
  min:
    float scalar: |
      $binary { return b < a || a != a ? b : a; }
    scalar: |
      $binary { return b < a ? b : a; }
  max:
    float scalar: |
      $binary { return b > a || a != a ? b : a; }
    scalar: |
      $binary { return b > a ? b : a; }

  invert: $cut(~$a)
  shl:
    signed scalar: ($T)(($T<unsigned>)$a << $b)
    any: $cut($a << $b)
  shr: $a >> $b
  popcount:
    scalar: |
      $unary {
          $T<u64> x = ($T<unsigned>)a;
          x -= (x >> 1) & 0x5555555555555555u;
          x = (x & 0x3333333333333333u) + ((x >> 2) & 0x3333333333333333u);
          return ($T)((((x + (x >> 4)) & 0x0f0f0f0f0f0f0f0fu) * 0x0101010101010101u) >> 56);
      }
  clz:
    scalar: |
      $unary {
          $T<u64> x = ($T<unsigned>)a;
          for (int shift = 1; shift < $bits; shift *= 2) x |= x >> shift;
          return ($T)($bits - $popcount<u64>(x));
      }

  # Compilers take `&` between truths for a slip unless one is cast.
  and: {bool: (int)$a & $b, any: $a & $b}
  or: {bool: (int)$a | $b, any: $a | $b}
  xor: {bool: $a != $b, any: $a ^ $b}
  not: "!$a"
  and_then: $a && $b
  or_else: $a || $b
  lt: $a < $b
  le: $a <= $b
  gt: $a > $b
  ge: $a >= $b
  eq: $a == $b
  ne: $a != $b
  isnan:
    scalar: |
      $inline bool $self($T a) { return a != a; }
  select, choose: "$a ? $b : $c"

  float_suffix: {f32: f, any: ""}
  sqrt, floor, ceil, trunc, round, exp, exp2, log, log2, log10, sin, cos, tan, asin, acos, atan:
    scalar: $name${float_suffix}($a)
  sinh, cosh, tanh, asinh, acosh, atanh, erf:
    scalar: $name${float_suffix}($a)
  copysign, pow, atan2:
    scalar: $name${float_suffix}($a, $b)
  fma:
    scalar: fma${float_suffix}($a, $b, $c)
  rsqrt:
    scalar: $literal(1.0) / $sqrt($a)

  convert:
    any -> bool: $a != 0
    scalar: ($R)$a
  saturate:
    unsigned scalar: ($R)$min<>($a, $highest<result>)
    scalar: ($R)$min<>($max<>($a, $least<result>), $highest<result>)
  least: {unsigned: "0", i8: "-128", i16: "-32768", i32: $lowest}
  highest: {i8: "127", u8: "255", i16: "32767", u16: "65535", i32: "2147483647", u32: "4294967295u"}
  bitcast:
    int scalar -> int: ($R)$a
    scalar: |
      $inline $R $self($T a) {
          union { $T from; $R to; } bits = {a};
          return bits.to;
      }

  # The 16-bit floats, with no branch, so that one text serves scalars and vectors. Adding a float of the right size
  # scales or rounds a subnormal.
  every_lane: {scalar: $a, any: $broadcast($a)}
  is_below: $lt<signed>($bitcast<unsigned -> signed>($a), $every_lane<signed>($b))
  from_f16: |
    $inline $R $self($T a) {
        const $T size = (a & 0x7fffu) << 13;
        const $T small = $bitcast<f32 -> u32>($bitcast<u32 -> f32>(size + 0x38800000u) - 6.103515625e-5f);
        const $T large = $select<u32>($is_below(size, 0x0f800000), size + 0x38000000u, size | 0x7f800000u);
        return $bitcast<u32 -> f32>($select<u32>($is_below(size, 0x00800000), small, large) | ((a & 0x8000u) << 16));
    }
  to_f16: |
    $inline $R $self($T a) {
        const $R bits = $bitcast<f32 -> u32>(a), size = bits & 0x7fffffffu;
        const $R small = $bitcast<f32 -> u32>($bitcast<u32 -> f32>(size) + 0.5f) - 0x3f000000u;
        const $R normal = (size - 0x37fff001u + ((size >> 13) & 1u)) >> 13;
        const $R finite = $select<u32>($is_below(size, 0x38800000), small, normal);
        const $R other = $select<u32>($is_below(size, 0x7f800001), $every_lane<u32>(0x7c00u), $every_lane<u32>(0x7e00u));
        return $select<u32>($is_below(size, 0x47800000), finite, other) | ((bits >> 16) & 0x8000u);
    }
  from_bf16: $bitcast($a << 16)
  to_bf16: |
    $inline $R $self($T a) {
        const $R bits = $bitcast<f32 -> u32>(a), nearest = bits + 0x7fffu + ((bits >> 16) & 1u);
        return $select<u32>($is_below(bits & 0x7fffffffu, 0x7f800001), nearest, bits | 0x400000u) >> 16;
    }

  update_add: {"!8bit !16bit, vector": $a += $b}
  update_sub: {"!8bit !16bit, vector": $a -= $b}
  update_mul: {"!8bit !16bit, vector": $a *= $b}
  update_and: {"!bool": $a &= $b}
  update_or: {"!bool": $a |= $b}
  update_xor: {"!bool": $a ^= $b}
  wrapping_add: {signed: "$a = ($T)(($T<unsigned>)$a + ($T<unsigned>)$b)"}
  wrapping_sub: {signed: "$a = ($T)(($T<unsigned>)$a - ($T<unsigned>)$b)"}
  wrapping_mul: {signed !8bit !16bit: "$a = ($T)(($T<unsigned>)$a * ($T<unsigned>)$b)",
                 signed vector: "$a = ($T)(($T<unsigned>)$a * ($T<unsigned>)$b)"}
