# AVX-512 F, BW, CD, DQ and VL: Skylake-SP, Zen 4 and later. A mask is one bit for each lane, whatever their width;
# the bits above its lanes hold anything.
inherits: isa/avx2.yaml
flags: mask_registers

machine:
  isa: avx512
  vector_bytes: 64
  natural_bytes: 64
  vector_registers: 32
  has_mask_registers: true
  l2_bytes: 1048576

isa:
  rank: 4
  attribute: __attribute__((target("avx512f,avx512bw,avx512cd,avx512dq,avx512vl,f16c,fma,bmi,bmi2")))
  test: |-
    __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
    __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")
  cpuinfo: avx512f avx512bw avx512cd avx512dq avx512vl

spell:
  isa: avx512
  attribute: KGEN_AVX512

  type:
    mask x2, mask x4: __mmask8
    mask vector: __mmask$lanes
  live: {x2: $a & 0x3, x4: $a & 0xf, partial: ($M)$a, any: $a}
  broadcast: {mask: ($T)-(int)$a}
  lanes_below: |
    $inline $T $self(int64_t base, int64_t end) {
        return ($T)_bzhi_u64(UINT64_MAX, (unsigned)$lanes_left<void>(base, end, $lanes));
    }
  # With operators, gcc keeps masks in general registers. `&` stays one, because it may merge into a comparison.
  mask_kind: {"x2, x4": mask8, any: mask$lanes}
  not: {mask: "_knot_${mask_kind}($a)"}
  or, xor: {mask: "_k${name}_${mask_kind}($a, $b)"}
  update_or: {mask: "$a = $or($a, $b)"}
  extract: {mask: "(($a >> $b) & 1) != 0"}
  any:
    x2, x4: |
      $inline bool $self($T m) { return $live(m) != 0; }
    any: |
      $inline bool $self($T m) { return !_kortestz_${mask_kind}_u8(m, m); }
  all:
    x2, x4: |
      $inline bool $self($T m) { return $live(m) == $live(($T)-1); }
    any: |
      $inline bool $self($T m) { return _kortestc_${mask_kind}_u8(m, m); }
  bitcast: {mask: "($R)${mm}_movm_${kind}($a)"}

  compare_floats: ${mm}_cmp_${kind}_mask($a, $b, _CMP_$c)
  lt: {float vector: "$compare_floats($a, $b, LT_OQ)"}
  le: {float vector: "$compare_floats($a, $b, LE_OQ)"}
  gt: {float vector: "$compare_floats($a, $b, GT_OQ)"}
  ge: {float vector: "$compare_floats($a, $b, GE_OQ)"}
  eq: {float vector: "$compare_floats($a, $b, EQ_OQ)"}
  ne:
    float vector: $compare_floats($a, $b, NEQ_UQ)
    vector: |
      $inline $M $self($T a, $T b) { return ${mm}_cmpneq_${signed_kind}_mask(($I)a, ($I)b); }
  lt, le, gt, ge, eq:
    int vector: |
      $inline $M $self($T a, $T b) { return ${mm}_cmp${name}_${signed_kind}_mask(($I)a, ($I)b); }

  select:
    mask: |
      $inline $T $self($T m, $T a, $T b) { return ($T)((m & a) | (~m & b)); }
    vector: |
      $inline $T $self($M m, $T a, $T b) { return $out(${mm}_mask_mov_${kind}($in(b), m, $in(a))); }
  keep:
    mask: $a & $b
    any: |
      $inline $T $self($M m, $T a) { return $out(${mm}_maskz_mov_${kind}(m, $in(a))); }
  clear: $keep($not<mask>($a), $b)

  low:
    mask: ($T<half>)$a
    64B: |
      $inline $T<half> $self($T a) { return ($T<half>)_mm512_castsi512_si256((__m512i)a); }
  high:
    mask: ($T<half>)($a >> $lanes<half>)
    64B: |
      $inline $T<half> $self($T a) { return ($T<half>)_mm512_extracti64x4_epi64((__m512i)a, 1); }
  concat:
    mask x8: _mm512_kunpackb($b, $a)
    mask x16: _mm512_kunpackw($b, $a)
    mask x32: _mm512_kunpackd($b, $a)
    mask: |
      $binary { return ($T)($live(a) | (b << $lanes)); }
    32B: |
      $inline $T<double> $self($T a, $T b) {
          return ($T<double>)_mm512_inserti64x4(_mm512_castsi256_si512((__m256i)a), (__m256i)b, 1);
      }

  lesser:
    int: |
      $binary { return $call(min_$signed_kind, a, b); }
  greater:
    int: |
      $binary { return $call(max_$signed_kind, a, b); }
  abs:
    signed vector: |
      $unary { return $call1(abs_$kind, a); }
  clz:
    32bit vector, 64bit vector: |
      $unary { return $call1(lzcnt_$kind, a); }
  round_towards: ${mm}_roundscale_${kind}($a, _MM_FROUND_TO_$b | _MM_FROUND_NO_EXC)
  # The estimate handles subnormals. For zeros and infinities it is exact, and the error is NaN.
  rsqrt:
    f32 vector: |
      $unary {
          const $T guess = ${mm}_rsqrt14_ps(a), error = ${mm}_fnmadd_ps(a * guess, guess, $broadcast(1));
          return ${mm}_mask3_fmadd_ps(guess * 0.5f, error, guess, $eq(error, error));
      }
    f64 vector: |
      $unary {
          const $T guess = ${mm}_rsqrt14_pd(a), error = ${mm}_fnmadd_pd(a * guess, guess, $broadcast(1));
          const $T p = $two_terms($broadcast(0.3125), error, 0.375, 0.5);
          return ${mm}_mask3_fmadd_pd(guess * error, p, guess, $eq(error, error));
      }

  from_f16:
    64B: |
      $cast { return _mm512_cvtph_ps(_mm512_cvtepi32_epi16((__m512i)a)); }
  to_f16:
    64B: |
      $cast { return ($R)_mm512_cvtepu16_epi32(_mm512_cvtps_ph(a, _MM_FROUND_TO_NEAREST_INT)); }
  convert:
    mask: $a
    int vector -> float: ${mm_larger}_cvt${signed_kind}_${kind<result>}(($I)$a)
    float vector -> int: ($R)${mm_larger}_cvtt${kind}_${signed_kind<result>}($a)
    int 64B -> int narrower: |
      $cast { return ($R)_mm512_cvt${kind}_${kind<result>}((__m512i)a); }
  in_order: {64B: "_mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), $a)"}
  pack: {mask: "$concat<>($a, $b)"}

  load_masked: |
    $inline $T $self(const $E *p, $M m) { return $out(${mm}_maskz_loadu_${kind}($live(m), p)); }
  store_masked: |
    $inline void $self($E *p, $T a, $M m) { ${mm}_mask_storeu_${kind}(p, $live(m), $in(a)); }
  masked_gather: {"64B, any -> 64B": _mm512_mask, any: "${mm_larger}_mmask"}
  load_indexed_masked:
    32bit, 64bit: |
      $inline $T $self(const $E *p, $R i, $M m) {
          return $out(${masked_gather}_i${bits<result>}gather_${kind}($in($zero), $live(m), ($I<result>)i, p, sizeof *p));
      }
  load_indexed:
    32bit, 64bit: |
      $inline $T $self(const $E *p, $R i) {
          $M all = ($M)-1;
          __asm__("" : "+k"(all)); /* or gcc makes the gather wait for the last value of its register */
          return $load_indexed_masked(p, i, all);
      }
  store_indexed_masked:
    32bit, 64bit: |
      $inline void $self($E *p, $R i, $T a, $M m) {
          ${mm_larger}_mask_i${bits<result>}scatter_${kind}(p, $live(m), ($I<result>)i, $in(a), sizeof *p);
      }
  store_indexed:
    32bit, 64bit: $store_indexed_masked($a, $b, $c, ($M)-1)
