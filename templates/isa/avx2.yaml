# AVX2 with FMA: Haswell, Zen and later.
inherits: isa/sse4.yaml

machine:
  isa: avx2
  vector_bytes: 32
  natural_bytes: 32
  has_fma: true
  has_gather: true
  l2_bytes: 524288

isa:
  rank: 3
  attribute: __attribute__((target("avx2,f16c,fma,bmi,bmi2")))
  test: |-
    __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
    __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2")
  cpuinfo: avx2 fma bmi1 bmi2

spell:
  isa: avx2
  attribute: KGEN_AVX2

  low:
    32B: |
      $inline $T<half> $self($T a) { return $out<half>(_mm256_cast${whole_kind}${wide_suffix}_${narrow_kind}($in(a))); }
  wide_suffix: {float: $width, any: ""}
  narrow_kind: {float: "${kind}$width<half>", any: si$width<half>}
  high:
    32B: |
      $inline $T<half> $self($T a) { return $out<half>(_mm256_extractf128_${whole_kind}($in(a), 1)); }
  concat:
    float 16B: |
      $inline $T<double> $self($T a, $T b) { return _mm256_insertf128_${kind}(_mm256_cast${kind}128_${kind}256(a), b, 1); }
    16B: |
      $inline $T<double> $self($T a, $T b) {
          return ($T<double>)_mm256_inserti128_si256(_mm256_castsi128_si256((__m128i)a), (__m128i)b, 1);
      }
  in_order: {32B: "_mm256_permute4x64_epi64($a, 0xd8)"}

  # Every processor with AVX2 has F16C.
  from_f16:
    32B: |
      $cast { return _mm256_cvtph_ps(_mm_packus_epi32((__m128i)$low(a), (__m128i)$high(a))); }
    vector: |
      $cast { return _mm_cvtph_ps(_mm_packus_epi32((__m128i)a, (__m128i)a)); }
  to_f16:
    32B: |
      $cast { return ($R)_mm256_cvtepu16_epi32(_mm256_cvtps_ph(a, _MM_FROUND_TO_NEAREST_INT)); }
    vector: |
      $cast { return ($R)_mm_cvtepu16_epi32(_mm_cvtps_ph(a, _MM_FROUND_TO_NEAREST_INT)); }

  fma, madd: {vector: "${mm}_fmadd_${kind}($a, $b, $c)"}
  sin: {vector: $fused_sin($a)}
  cos: {vector: $fused_cos($a)}
  rsqrt:
    f32 vector: |
      /* One step of Newton's, which always falls short and so aims a little above 1. */
      $unary {
          const $T guess = ${mm}_rsqrt_ps(a), root = a * guess;
          if ($unlikely($any<mask>(($M)${mm}_cmp_ps(root, $broadcast(INFINITY), _CMP_NLT_UQ)))) return 1 / $sqrt(a);
          const $T half = ($T)(($T<unsigned>)guess - 0x800000); /* leaves the multipliers free */
          return $fma(half, ${mm}_fnmadd_ps(root, guess, $broadcast(1.0000001f)), guess);
      }
    f64 vector: |
      /* From the estimate in single precision, by the series of (1 - error)^(-1/2). */
      $unary {
          const $T guess = $convert<f32 -> f64>(_mm_rsqrt_ps($convert<-> f32>(a)));
          const $T error = ${mm}_fnmadd_pd(a * guess, guess, $broadcast(1));
          if ($unlikely(!$all<mask>($lt($abs(error), $broadcast(0.001))))) return 1 / $sqrt(a);
          const $T p = $two_terms($madd_constant($broadcast(0.2734375), error, 0.3125), error, 0.375, 0.5);
          return $fma(guess * error, p, guess);
      }

  # The spare lanes of a partial mask must be switched off.
  live: {partial: "($I)($a & ($M){$each(-1)})", any: ($I)$a}
  load_masked:
    32bit, 64bit: |
      $inline $T $self(const $E *p, $M m) { return $out(${mm}_maskload_${kind}((const void *)p, $live(m))); }
  store_masked:
    32bit, 64bit: |
      $inline void $self($E *p, $T a, $M m) { ${mm}_maskstore_${kind}((void *)p, $live(m), $in(a)); }
  # Unmasked gathers stay as separate loads, which are faster on Zen and on Intel's processors with updated microcode.
  mm_larger: {any -> wider: $mm<result>, any: $mm}
  load_indexed_masked:
    32bit, 64bit: |
      $inline $T $self(const $E *p, $R i, $M m) {
          return $out(${mm_larger}_mask_i${bits<result>}gather_${kind}(
              $in($zero), (const void *)p, ($I<result>)i, $in(($T)$live(m)), sizeof *p));
      }
