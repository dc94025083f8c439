# What every x86-64 processor has. Entries are written for any register width, so that the later ISAs inherit them.
inherits: c/math.yaml

machine:
  isa: sse2
  vector_bytes: 16
  natural_bytes: 16
  vector_registers: 16
  has_streaming_stores: true

isa:
  architecture: x86_64
  rank: 1
  attribute: __attribute__((target("sse2")))
  test_setup: __builtin_cpu_init();
  prelude: |
    #if !defined(__x86_64__) || !defined(__GNUC__)
    #error "this file is for x86-64 and GNU C; kgenc --isa=scalar writes one for any compiler"
    #endif
    #include <immintrin.h>

names:
  reserved: posix_memalign

spell:
  isa: sse2
  attribute: KGEN_SSE2
  function: static $attribute
  inline: {vector: KGEN_INLINE $attribute}

  # The parts of an intrinsic's name. `$call(add_$kind, a, b)` also casts between our types and Intel's.
  mm: {64B: _mm512, 32B: _mm256, any: _mm}
  width: {64B: "512", 32B: "256", any: "128"}
  kind: {f32: ps, f64: pd, any: epi$bits}
  signed_kind: {unsigned: epu$bits, any: $kind}
  whole_kind: {float: $kind, any: si$width}
  I: __m${width}i
  in: {float: $a, any: ($I)$a}
  out: {float: $a, any: ($T)$a}
  call1: $out(${mm}_$a($in($b)))
  call: $out(${mm}_$a($in($b), $in($c)))
  as_floats: {f32: $a, f64: $a, 32bit: ($T<f32>)$a, 64bit: ($T<f64>)$a}

  # A named load in a hot loop. gcc would load it again for each use, and a stencil is bound by its loads.
  held:
    vector !partial !truth: |
      $unary { __asm__("" : "+v"(a)); return a; }
  broadcast:
    float: ${mm}_set1_${kind}($a)
    int 64bit !64B: |
      $inline $T $self($E a) { return ($T)${mm}_set1_epi64x((long long)a); }
    int: |
      $inline $T $self($E a) { return ($T)${mm}_set1_${kind}(($E<signed>)a); }
  high:
    f32 16B: |
      $unary { return _mm_movehl_ps(a, a); }
    16B, partial: |
      $unary { return ($T)_mm_srli_si128((__m128i)a, $bytes<half>); }
  half_kind: {8B: epi64, 4B: epi32, 2B: epi16}
  concat:
    f32 8B: _mm_movelh_ps($a, $b)
    partial: |
      $binary { return ($T)_mm_unpacklo_${half_kind}((__m128i)a, (__m128i)b); }

  # One bit for each lane, or for each byte of narrow lanes.
  signs:
    32bit, 64bit: (unsigned)${mm}_movemask_${kind<float>}($as_floats($a))
    any: (unsigned)${mm}_movemask_epi8(($I)$a)
  all_signs: {"32bit, 64bit": "(1ull << $lanes) - 1", any: "(1ull << $bytes) - 1"}
  any:
    partial: |
      $inline bool $self($T m) { return ($signs(m) & $all_signs) != 0; }
    any: |
      $inline bool $self($T m) { return $signs(m) != 0; }
  all:
    partial: |
      $inline bool $self($T m) { return ($signs(m) & $all_signs) == $all_signs; }
    any: |
      $inline bool $self($T m) { return $signs(m) == $all_signs; }

  lesser:
    float: ${mm}_min_${kind}($a, $b)
    u8, i16: |
      $binary { return $call(min_$signed_kind, a, b); }
  greater:
    float: ${mm}_max_${kind}($a, $b)
    u8, i16: |
      $binary { return $call(max_$signed_kind, a, b); }
  mul_unsigned_halves: |
    $binary { return $call(mul_epu32, a, b); }
  sum_distances: |
    $packer { return ($R)${mm}_sad_epu8(($I)a, ($I)b); }
  sum_products: |
    $packer { return ($R)${mm}_madd_epi16(($I)a, ($I)b); }
  mul_by_constant: {int 16bit vector: "$times($a, $b)"}
  mul_of_constant: {int 16bit vector: "$times($b, $a)"}
  times: |
    $inline $T $self($T a, $E factor) {
        $T factors = $broadcast(factor);
    #ifndef __clang__ /* gcc would turn this one instruction into many shifts and additions */
        if (factor & (factor - 1)) __asm__("" : "+v"(factors));
    #endif
        return a * factors;
    }
  # The scalar forms spare the test for errno.
  sqrt:
    f32 scalar: _mm_cvtss_f32(_mm_sqrt_ss(_mm_set1_ps($a)))
    f64 scalar: _mm_cvtsd_f64(_mm_sqrt_pd(_mm_set1_pd($a)))
    vector: ${mm}_sqrt_${kind}($a)

  extension: {unsigned: _mm_setzero_si128(), mask: (__m128i)a, signed: "_mm_cmplt_${kind}((__m128i)a, _mm_setzero_si128())"}
  convert:
    f32 vector -> f64: ${mm<result>}_cvtps_pd($a)
    f64 vector -> f32: ${mm}_cvtpd_ps($a)
    i32 vector -> f64: ${mm<result>}_cvtepi32_pd(($I)$a)
    u32 vector -> f64: $convert<i32 -> f64>(($T<i32>)($a ^ 0x80000000u)) + 0x1p31
    f64 vector -> i32: ($R)${mm}_cvttpd_epi32($a)
    f64 vector -> i64, f32 vector -> i64: |
      /* By way of 32 bits, where the least number also stands for one that does not fit. */
      $cast {
          const $T<i32> narrow = $convert<-> i32>(a);
          if ($unlikely($any<m32>($eq<i32 whole>(narrow, $broadcast<i32 whole>(INT32_MIN)))))
              return ($R){$each((int64_t)a[$lane])};
          return $convert<i32 -> i64>(narrow);
      }
    i64 vector -> f32: |
      /* By way of a double, if that is exact. */
      $cast {
          const $T<f64> wide = $convert<-> f64>(a);
          if ($unlikely($any<mask>($ge<f64>($abs<f64>(wide), $broadcast<f64>(0x1p53))))) return ($R){$each((float)a[$lane])};
          return $convert<f64 -> f32>(wide);
      }
    f32 vector -> i32: ($R)${mm}_cvttps_epi32($a)
    "!float vector 8bit -> !float 16bit, !float vector 16bit -> !float 32bit, !float vector 32bit -> !float 64bit": |
      $cast { return ($R)_mm_unpacklo_${kind}((__m128i)a, $extension); }
    "!float vector -> !float wider": $convert<wide -> result>($convert<-> wide>($a))
    "!float 32B -> !float narrower": |
      $cast { return $pack<half -> result>($low<>(a), $high<>(a)); }
    "!float vector !64B -> !float narrower": |
      $cast { return $pack<whole -> result whole>(a, a); }
  # Wide registers pack each 16 bytes apart.
  in_order: $a
  pack_signed: ($R)$in_order(${mm}_packs_${kind}(($I)$a, ($I)$b))
  pack_unsigned: ($R)$in_order(${mm}_packus_${kind}(($I)$a, ($I)$b))
  pack:
    "!float 64bit -> !float": |
      $packer { return ($R)$in_order(($I)${mm}_shuffle_ps(($T<as f32>)a, ($T<as f32>)b, 0x88)); }
    mask: |
      $packer { return $pack_signed(a, b); }
    int 16bit: |
      $packer { return $pack_unsigned(a & 0xff, b & 0xff); }
    int 32bit: |
      $packer { return $pack_signed(($T<i32>)(a << 16) >> 16, ($T<i32>)(b << 16) >> 16); }
  pack_saturate:
    i16 -> i8, i32 -> i16: |
      $packer { return $pack_signed(a, b); }
    i16 -> u8: |
      $packer { return $pack_unsigned(a, b); }
  saturate:
    32B: |
      $cast { return $pack_saturate<half -> result>($low<>(a), $high<>(a)); }
    vector !64B: |
      $cast { return $pack_saturate<whole -> result whole>(a, a); }

  store_streaming: |
    $inline void $self($E *p, $T a) { ${mm}_stream_${whole_kind}((void *)p, $in(a)); }
  store_fence: _mm_sfence()

  # glibc's libmvec, which -lm links; $a names the function, $b its parameters and $c the arguments.
  abi_letter: {16B: b, 32B: d, 64B: e}
  sleef_kind: {f32: f$lanes, f64: d$lanes}
  library_name:
    sleef: Sleef_$a${sleef_kind}_u10
    any: _ZGV${abi_letter}N$lanes${b}_$a$float_suffix
  library_test: {sleef: "1", any: "defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= $a"}
  library_unary: |-
    #if $library_test($b)
    __attribute__((const)) $attribute $T $library_name($a, v)($T);
    $inline $T $c($T a) { return $library_name($a, v)(a); }
    #else
    $inline $T $c($T a) { return ($T){$each($a${float_suffix}(a[$lane]))}; }
    #endif
  library_binary: |-
    #if $library_test($b)
    __attribute__((const)) $attribute $T $library_name($a, vv)($T, $T);
    $inline $T $c($T a, $T b) { return $library_name($a, vv)(a, b); }
    #else
    $inline $T $c($T a, $T b) { return ($T){$each($a${float_suffix}(a[$lane], b[$lane]))}; }
    #endif
  any_sin:
    vector !libm: |
      $library_unary(sin, 222, $self)
  any_cos:
    vector !libm: |
      $library_unary(cos, 222, $self)
  log10, tan, asin, acos, atan, sinh, cosh, asinh, acosh, atanh, erf:
    vector !libm: |
      $library_unary($name, 235, $self)
  pow:
    vector !libm: |
      $library_binary($name, 222, $self)
  atan2:
    vector !libm: |
      $library_binary($name, 235, $self)
