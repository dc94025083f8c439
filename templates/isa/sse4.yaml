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

  mul_signed_halves: |
    $binary { return $call(mul_epi32, a, b); }
  popcount:
    u8 vector: |
      /* Each half of a byte is looked up in a table. */
      $unary {
          const $T counts = ($T)($T<as u64>){$each<as u64>($lane % 2 ? 0x0403030203020201 : 0x0302020102010100)};
          return $call(shuffle_epi8, counts, a & 15) + $call(shuffle_epi8, counts, ($T)(($T<as u16>)a >> 4) & 15);
      }
    u16 vector: |
      $unary { return $call(maddubs_epi16, $popcount<as u8>(($T<as u8>)a), $broadcast<as u8>(1)); }
    u32 vector: |
      $unary { return $call(madd_epi16, $popcount<as u16>(($T<as u16>)a), $broadcast<as u16>(1)); }
    u64 vector: |
      $unary { return $call(sad_epu8, $popcount<as u8>(($T<as u8>)a), $zero); }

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
