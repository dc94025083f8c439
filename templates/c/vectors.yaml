# Every operation on vectors of any width, in GNU C. An ISA inherits these and replaces those that it does better.
# A `partial` vector, of under 16 bytes, lies in the low lanes of a `whole` one whose other lanes hold anything. Only
# the entries that move lanes, change their width, divide integers or touch memory are asked about partial vectors.
inherits: isa/scalar.yaml

isa:
  stack_buffer_bytes: 32768

names:
  reserved: "[ium]8x[1-8]* [ium]16x[1-8]* [fium]32x[1-8]* [fium]64x[1-8]*"

spell:
  inline: {vector: KGEN_INLINE}
  helper_name: {vector: "${isa}_$a"}
  aligned: __attribute__((aligned($a)))
  prefetch: __builtin_prefetch(&$a)
  type:
    mask scalar: int${bits}_t
    partial: $T<whole>
    vector: |
      typedef $T<scalar> $self __attribute__((vector_size($bytes)));
  E: $T<scalar>
  M: $T<mask>
  unlikely: __builtin_expect($a, 0)

  # Making vectors.
  broadcast:
    mask: |
      $inline $T $self(bool a) { return $broadcast<signed>(a ? -1 : 0); }
    any: |
      $inline $T $self($E a) { return ($T){$each(a)}; }
  zero: ($T){0}
  # In brackets, as an intrinsic may be a macro, whose arguments the commas would part.
  vector: (($T){$a})
  iota: (($T){$each($lane)})
  count_from: |
    $inline $T $self($E first) { return $iota + first; }
  ramp: |
    $inline $T $self($E first, $E step) { return $iota * step + first; }
  float_ramp: |
    /* Converting from 32 bits is much faster, and indices seldom need more. */
    $inline $T $self(int64_t first, int64_t step) {
        if ($unlikely(first <= -(1 << 30) || first >= 1 << 30 || step <= -(1 << 24) || step >= 1 << 24))
            return ($T){$each(($E)(first + $lane * step))};
        return $convert<i32 -> result>($ramp<i32 whole>((int32_t)first, (int32_t)step));
    }
  lanes_left: |
    $inline int $self(int64_t base, int64_t end, unsigned lanes) {
        const uint64_t left = end > base ? (uint64_t)end - (uint64_t)base : 0;
        return (int)(left < lanes ? left : lanes);
    }
  lanes_below: |
    $inline $T $self(int64_t base, int64_t end) {
        return $lt<signed>($iota<signed>, $broadcast<signed>(($E)$lanes_left<void>(base, end, $lanes)));
    }

  # Moving lanes.
  extract: {mask: "$a[$b] != 0", any: "$a[$b]"}
  insert: |
    $inline $T $self($T a, int lane, $E value) {
        a[lane] = value;
        return a;
    }
  shuffle: KGEN_SHUFFLE($T, $a, $b, $c)
  low:
    16B, partial: $a
    any: |
      $inline $T<half> $self($T a) { return ($T<half>){$each<half>(a[$lane])}; }
  high: |
    $inline $T<half> $self($T a) { return ($T<half>){$each<half>(a[$lanes<half> + $lane])}; }
  concat: |
    $inline $T<double> $self($T a, $T b) { return ($T<double>){$each(a[$lane]), $each(b[$lane])}; }

  # Masks are integers that are all ones or zero.
  not: {mask: ~$a}
  isnan:
    vector: |
      $inline $M $self($T a) { return $ne(a, a); }
  select:
    vector: |
      $inline $T $self($M m, $T a, $T b) { return ($T)((m & ($M)a) | (~m & ($M)b)); }
  # The casts matter where one side has the type of an intrinsic or of a comparison.
  choose: {vector: "$a ? ($T)$b : ($T)$c"}
  keep: |
    $inline $T $self($M m, $T a) { return ($T)(m & ($M)a); }
  clear: |
    $inline $T $self($M m, $T a) { return ($T)(~m & ($M)a); }
  any:
    x2: |
      $inline bool $self($T m) { return (m[0] | m[1]) != 0; }
    any: |
      $inline bool $self($T m) { return $any<half>($low(m) | $high(m)); }
  all: |
    $inline bool $self($T m) { return !$any(~m); }

  # GNU C repeats a scalar beside a vector, provided that C has not widened it.
  add_by_constant, add_of_constant: {vector: $a + $b}
  add_by_scalar, add_of_scalar: {"float, 32bit, i64": $a + $b}
  sub_by_constant, sub_of_constant: {vector: $a - $b}
  sub_by_scalar, sub_of_scalar: {"float, 32bit, i64": $a - $b}
  mul_by_constant, mul_of_constant: {vector: $a * $b}
  mul_by_scalar, mul_of_scalar: {"float, 32bit, i64": $a * $b}
  and_by_constant: {int vector: $a & $b}
  or_by_constant: {int vector: $a | $b}
  xor_by_constant: {int vector: $a ^ $b}
  div_by_scalar: {float fast: $a * (1 / $b), float: $a / $b}
  div_of_scalar: {float: $a / $b}
  lt_by_scalar: {"float !mask_registers, i32 !mask_registers": $a < $b}
  le_by_scalar: {"float !mask_registers, i32 !mask_registers": $a <= $b}
  gt_by_scalar: {"float !mask_registers, i32 !mask_registers": $a > $b}
  ge_by_scalar: {"float !mask_registers, i32 !mask_registers": $a >= $b}
  shl_by_scalar: $a << $b
  shr_by_scalar: $a >> $b

  div_by_constant: {int vector: $a / $b}
  rem_by_constant: {int vector: $a % $b}
  mod_by_constant:
    unsigned vector: $a % $b
    signed vector: |
      $inline $T $self($T a, $E b) {
          const $T r = a % b;
          return r + $keep(b > 0 ? $lt(r, $zero) : $gt(r, $zero), $broadcast(b));
      }
  div:
    int vector: |
      $binary { return ($T){$each(($E)(a[$lane] / b[$lane]))}; }
  # A periodic index is seldom more than one period out, and then needs no division.
  rem:
    signed vector !partial: |
      $binary {
          const $T r = ($T)(($T<unsigned>)a - ($T<unsigned>)$clear($lt(a, b), b));
          if ($unlikely(!$all<mask>($ge(r, $zero) & $lt(r, b))))
              return ($T){$each(($E)$same<scalar>(a[$lane], b[$lane]))};
          return r;
      }
  mod:
    signed vector !partial: |
      $binary {
          const $T<unsigned> raised = ($T<unsigned>)a + ($T<unsigned>)$keep($lt(a, $zero), b);
          const $T r = ($T)(raised - ($T<unsigned>)$clear($lt(a, b), b));
          if ($unlikely(!$all<mask>($ge(r, $zero) & $lt(r, b)))) return ($T){$each(($E)$same<scalar>(a[$lane], b[$lane]))};
          return r;
      }
  rem, mod:
    vector: |
      $binary { return ($T){$each(($E)$same<scalar>(a[$lane], b[$lane]))}; }

  sign_bit: ($T<unsigned>)-$zero
  abs:
    float vector: |
      $unary { return ($T)(($T<unsigned>)a & ~$sign_bit); }
    signed vector: |
      $unary { return $select($lt(a, $zero), ($T)-($T<unsigned>)a, a); }
  copysign:
    vector: |
      $binary { return ($T)(($T<unsigned>)$abs(a) | (($T<unsigned>)b & $sign_bit)); }
  # `lesser` and `greater` give b if either is NaN, which is what one instruction does on x86.
  lesser: |
    $binary { return $select($lt(a, b), a, b); }
  greater: |
    $binary { return $select($gt(a, b), a, b); }
  min_by_constant: {float vector: "$lesser($a, $broadcast($b))"}
  max_by_constant: {float vector: "$greater($a, $broadcast($b))"}
  min:
    int vector: $lesser($a, $b)
    vector: |
      $binary { return $select($isnan(a), b, $lesser(b, a)); }
  max:
    int vector: $greater($a, $b)
    vector: |
      $binary { return $select($isnan(a), b, $greater(b, a)); }

  mul_unsigned_halves, mul_signed_halves: $a * $b
  sum_distances: |
    $packer {
        const $T<as u8> x = ($T<as u8>)a, y = ($T<as u8>)b;
        const $T<as u16> pairs = ($T<as u16>)($max<as u8>(x, y) - $min<as u8>(x, y));
        $T<as u64> sums = ($T<as u64>)((pairs & 0xff) + (pairs >> 8));
        sums += sums >> 32;
        return ($R)((sums + (sums >> 16)) & 0xffff);
    }
  sum_products: |
    $packer {
        const $T<as i32> x = ($T<as i32>)a, y = ($T<as i32>)b;
        const $T<as u32> high = ($T<as u32>)((x >> 16) * (y >> 16));
        return ($R)(high + ($T<as u32>)(((x << 16) >> 16) * ((y << 16) >> 16)));
    }
  popcount:
    scalar: ($T)__builtin_popcountll(($T<unsigned>)$a)
    signed: ($T)$popcount<unsigned>(($T<unsigned>)$a)
    any: |
      $unary {
          a -= (a >> 1) & ($E)0x5555555555555555u;
          a = (a & ($E)0x3333333333333333u) + ((a >> 2) & ($E)0x3333333333333333u);
          a = (a + (a >> 4)) & ($E)0x0f0f0f0f0f0f0f0fu;
          return (a * ($E)0x0101010101010101u) >> ($bits - 8);
      }
  clz:
    scalar: |
      $unary { return ($T)(a ? __builtin_clzll(($T<unsigned>)a) - (64 - $bits) : $bits); }
    signed: ($T)$clz<unsigned>(($T<unsigned>)$a)
    any: |
      $unary {
          #pragma GCC unroll 6
          for (int shift = 1; shift < $bits; shift *= 2) a |= a >> shift;
          return $popcount(~a);
      }

  sqrt:
    vector: |
      $unary { return ($T){$each($same<scalar>(a[$lane]))}; }
  fma:
    vector: |
      $inline $T $self($T a, $T b, $T c) { return ($T){$each($same<scalar>(a[$lane], b[$lane], c[$lane]))}; }
  fraction_bits: {f32: "23", f64: "52"}
  least_without_fraction: $literal(0x1p$fraction_bits)
  just_under_half: {f32: 0.49999997f, f64: "0.49999999999999994"}
  floor:
    vector: |
      $unary {
          const $T size = $abs(a), big = $broadcast($least_without_fraction);
          const $T nearest = $copysign($select($lt(size, big), size + big - big, size), a);
          return nearest - $keep($gt(nearest, a), $broadcast(1));
      }
  ceil: {vector: -$floor(-$a)}
  trunc:
    vector: |
      $unary { return $copysign($floor($abs(a)), a); }
  round:
    vector: |
      $unary { return $trunc(a + $copysign($broadcast($just_under_half), a)); }

  # Across the lanes: the upper half onto the lower, until one lane is left.
  hsum:
    x2: |
      $inline $E $self($T a) { return ($E)(a[0] + a[1]); }
    any: |
      $inline $E $self($T a) { return $hsum<half>($low(a) + $high(a)); }
  hmin:
    x2: |
      $inline $E $self($T a) { return $min<scalar>(a[0], a[1]); }
    any: |
      $inline $E $self($T a) { return $hmin<half>($min<half whole>($low(a), $high(a))); }
  hmax:
    x2: |
      $inline $E $self($T a) { return $max<scalar>(a[0], a[1]); }
    any: |
      $inline $E $self($T a) { return $hmax<half>($max<half whole>($low(a), $high(a))); }

  # Conversions narrow by one step at a time, and go to and from floats through at least 32 bits.
  cast: $inline $R $self($T a)
  packer: $inline $R $self($T a, $T b)
  bitcast: {vector: ($R)$a}
  convert:
    vector !float -> !float alike: ($R)$a
    i64 vector -> f64, u64 vector -> f64: |
      /* Each half is put in the fraction of a double. */
      $cast {
          const $T<u64> bits = ($T<u64>)a;
          const $R low = ($R)((bits & 0xffffffffu) | 0x4330000000000000u);
          return ($R)((bits >> 32) ^ $high_half_bias) - ($R)$broadcast<u64>($high_half_bias + 0x100000u) + low;
      }
    vector -> alike: __builtin_convertvector($a, $R)
    vector: |
      $cast { return ($R){$each(($E<result>)a[$lane])}; }
  high_half_bias: {i64: 0x4530000080000000u, u64: 0x4530000000000000u}
  # Brings each lane within the range of the result's type.
  confine:
    unsigned: $min<whole>($a, $broadcast<whole>($highest<result>))
    signed: $min<whole>($max<whole>($a, $broadcast<whole>($least<result>)), $broadcast<whole>($highest<result>))
  saturate: {vector: $convert($confine($a))}
  pack: $concat<result half>($convert<-> result half>($a), $convert<-> result half>($b))
  pack_saturate: $pack($confine($a), $confine($b))

  # Memory. A lane whose mask is false touches none.
  vector_address: {bool: (uint8_t *)&$a, any: "&$a"}
  chunk: {8B: $T<u64 x1>, 4B: $T<u32 x1>, 2B: $T<u16 x1>}
  chunks: {8B: $T<u64 16B>, 4B: $T<u32 16B>, 2B: $T<u16 16B>}
  load:
    partial: |
      $inline $T $self(const $E *p) {
          $chunk bits;
          __builtin_memcpy(&bits, p, sizeof bits);
          return ($T)($chunks){bits};
      }
    any: |
      $inline $T $self(const $E *p) {
          typedef $T unaligned __attribute__((aligned(1)));
          return *(const unaligned *)p;
      }
  store:
    partial: |
      $inline void $self($E *p, $T a) {
          const $chunk bits = (($chunks)a)[0];
          __builtin_memcpy(p, &bits, sizeof bits);
      }
    any: |
      $inline void $self($E *p, $T a) {
          typedef $T unaligned __attribute__((aligned(1)));
          *(unaligned *)p = a;
      }
  load_aligned: |
    $inline $T $self(const $E *p) { return *(const $T *)p; }
  store_aligned, store_streaming: |
    $inline void $self($E *p, $T a) { *($T *)p = a; }
  load_strided: |
    $inline $T $self(const $E *p, int64_t stride) { return ($T){$each(p[$lane * stride])}; }
  load_indexed: |
    $inline $T $self(const $E *p, $R i) { return ($T){$each(p[i[$lane]])}; }
  load_scaled: |
    $inline $T $self(const $E *p, $R i, int64_t stride) { return ($T){$each(p[i[$lane] * stride])}; }
  store_strided: |
    $inline void $self($E *p, int64_t stride, $T a) { $each(p[$lane * stride] = a[$lane]); }
  store_indexed: |
    $inline void $self($E *p, $R i, $T a) { $each(p[i[$lane]] = a[$lane]); }
  store_scaled: |
    $inline void $self($E *p, $R i, int64_t stride, $T a) { $each(p[i[$lane] * stride] = a[$lane]); }

  # $a is the place of lane k.
  load_live_lanes: |-
    $E lanes[$lanes] = {0};
        for (int k = 0; k < $lanes; k++)
            if ($extract<mask>(m, k)) lanes[k] = $a;
        return $load<>(lanes);
  store_live_lanes: |-
    for (int k = 0; k < $lanes; k++)
            if ($extract<mask>(m, k)) $a = a[k];
  load_masked: |
    $inline $T $self(const $E *p, $M m) {
        if ($all<mask>(m)) return $load(p);
        if (!$any<mask>(m)) return $zero;
        $load_live_lanes(p[k])
    }
  store_masked: |
    $inline void $self($E *p, $T a, $M m) {
        if ($all<mask>(m)) {
            $store(p, a);
            return;
        }
        if (!$any<mask>(m)) return;
        $store_live_lanes(p[k])
    }
  load_strided_masked: |
    $inline $T $self(const $E *p, int64_t stride, $M m) {
        if ($all<mask>(m)) return $load_strided(p, stride);
        $load_live_lanes(p[k * stride])
    }
  load_indexed_masked: |
    $inline $T $self(const $E *p, $R i, $M m) {
        if ($all<mask>(m)) return $load_indexed(p, i);
        $load_live_lanes(p[i[k]])
    }
  load_scaled_masked: |
    $inline $T $self(const $E *p, $R i, int64_t stride, $M m) {
        if ($all<mask>(m)) return $load_scaled(p, i, stride);
        $load_live_lanes(p[i[k] * stride])
    }
  store_strided_masked: |
    $inline void $self($E *p, int64_t stride, $T a, $M m) {
        $store_live_lanes(p[k * stride])
    }
  store_indexed_masked: |
    $inline void $self($E *p, $R i, $T a, $M m) {
        $store_live_lanes(p[i[k]])
    }
  store_scaled_masked: |
    $inline void $self($E *p, $R i, int64_t stride, $T a, $M m) {
        $store_live_lanes(p[i[k] * stride])
    }
