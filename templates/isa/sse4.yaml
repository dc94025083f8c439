# SSE4.2 and all before it: blends, rounding, widening, and min and max of most integers.
inherits: isa/sse2.yaml

machine:
  isa: sse4

isa:
  rank: 2
  attribute: __attribute__((target("sse4.2,popcnt")))
  test: __builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("popcnt")
  cpuinfo: sse4_2 popcnt

spell:
  isa: sse4
  attribute: KGEN_SSE4

  select:
    float vector: |
      $inline $T $self($M m, $T a, $T b) { return ${mm}_blendv_${kind}(b, a, ($T)m); }
    vector: |
      $inline $T $self($M m, $T a, $T b) { return ($T)${mm}_blendv_epi8(($I)b, ($I)a, ($I)m); }
  lesser:
    int !64bit: |
      $binary { return $call(min_$signed_kind, a, b); }
  greater:
    int !64bit: |
      $binary { return $call(max_$signed_kind, a, b); }
  abs:
    signed vector !64bit: |
      $unary { return $call1(abs_$kind, a); }

  round_towards: ${mm}_round_${kind}($a, _MM_FROUND_TO_$b | _MM_FROUND_NO_EXC)
  floor:
    vector: |
      $unary { return $round_towards(a, NEG_INF); }
  ceil:
    vector: |
      $unary { return $round_towards(a, POS_INF); }
  trunc:
    vector: |
      $unary { return $round_towards(a, ZERO); }

  convert:
    "!float vector -> !float wider": |
      $cast { return ($R)${mm<result>}_cvt${signed_kind}_${kind<result>}(($I)a); }
  pack:
    int 32bit: |
      $packer { return $pack_unsigned(a & 0xffff, b & 0xffff); }
  pack_saturate:
    i32 -> u16: |
      $packer { return $pack_unsigned(a, b); }
