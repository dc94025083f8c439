# Advanced SIMD, which every AArch64 processor has.
inherits: c/math.yaml
applies_to: "!32B !64B -> !32B !64B"

machine:
  isa: neon
  vector_bytes: 16
  natural_bytes: 16
  vector_registers: 32
  has_fma: true
  l2_bytes: 524288

isa:
  architecture: aarch64
  rank: 1
  prelude: |
    #if !defined(__aarch64__) || !defined(__GNUC__)
    #error "this file is for AArch64 and GNU C; kgenc --isa=scalar writes one for any compiler"
    #endif
    #include <arm_neon.h>

names:
  reserved: "float[136]*_t bfloat16*_t poly[0-9]*_t"

spell:
  isa: neon

  # The parts of an intrinsic's name, and Arm's name for a type.
  kind: {float: f$bits, unsigned: u$bits, any: s$bits}
  N: {float: "float${bits}x${lanes<whole>}_t", unsigned: "uint${bits}x${lanes<whole>}_t", any: "int${bits}x${lanes<whole>}_t"}
  call1: ($T)${a}_${kind}(($N)$b)
  call: ($T)${a}_${kind}(($N)$b, ($N)$c)

  any:
    16B: |
      $inline bool $self($T m) { return vmaxvq_u32((uint32x4_t)m) != 0; }
  all:
    16B: |
      $inline bool $self($T m) { return vminvq_u8((uint8x16_t)m) != 0; }
  select:
    vector: |
      $inline $T $self($M m, $T a, $T b) { return ($T)vbslq_${kind}(($N<unsigned>)m, ($N)a, ($N)b); }
  lesser:
    int !64bit: |
      $binary { return $call(vminq, a, b); }
  greater:
    int !64bit: |
      $binary { return $call(vmaxq, a, b); }
  abs:
    vector !unsigned: |
      $unary { return $call1(vabsq, a); }
  sum_distances: |
    $packer { return ($R)vpaddlq_u32(vpaddlq_u16(vpaddlq_u8(vabdq_u8((uint8x16_t)a, (uint8x16_t)b)))); }
  sum_products: |
    $packer { return ($R)vmlal_high_s16(vmull_s16(vget_low_s16(($N)a), vget_low_s16(($N)b)), ($N)a, ($N)b); }
  clz:
    vector !64bit: |
      $unary { return $call1(vclzq, a); }
  sqrt:
    vector: |
      $unary { return $call1(vsqrtq, a); }
  floor:
    vector: |
      $unary { return $call1(vrndmq, a); }
  ceil:
    vector: |
      $unary { return $call1(vrndpq, a); }
  trunc:
    vector: |
      $unary { return $call1(vrndq, a); }
  round:
    vector: |
      $unary { return $call1(vrndaq, a); }
  fma:
    vector: |
      $inline $T $self($T a, $T b, $T c) { return ($T)vfmaq_${kind}(($N)c, ($N)a, ($N)b); }
  sin: {vector: $fused_sin($a)}
  cos: {vector: $fused_cos($a)}
  madd: {vector: "$fma($a, $b, $c)"}

  # Every AArch64 processor converts half precision.
  from_f16:
    vector: |
      $cast { return ($R)vcvt_f32_f16((float16x4_t)vmovn_u32((uint32x4_t)a)); }
  to_f16:
    vector: |
      $cast { return ($R)vmovl_u16((uint16x4_t)vcvt_f16_f32((float32x4_t)a)); }

  convert:
    f32 vector -> f64: |
      $cast { return ($R)vcvt_f64_f32(vget_low_f32(($N)a)); }
    i32 vector -> f64, u32 vector -> f64: $convert<wide -> f64>($convert<-> wide>($a))
    i64 vector -> f64, u64 vector -> f64: __builtin_convertvector($a, $R)
    "!float vector 8bit -> !float 16bit, !float vector 16bit -> !float 32bit, !float vector 32bit -> !float 64bit": |
      $cast { return ($R)vmovl_${kind}(vget_low_${kind}(($N)a)); }
    "!float vector -> !float wider": $convert<wide -> result>($convert<-> wide>($a))
    "!float vector -> !float narrower, f64 vector -> f32": |
      $cast { return $pack<whole -> result whole>(a, a); }
  pack:
    "!float -> !float": |
      $packer { return ($R)vuzp1q_${kind<result>}(($N<result>)a, ($N<result>)b); }
    f64 -> f32: |
      $packer { return ($R)vcvt_high_f32_f64(vcvt_f32_f64(($N)a), ($N)b); }
  pack_saturate:
    signed -> unsigned: |
      $packer { return ($R)vqmovun_high_${kind}(vqmovun_${kind}(($N)a), ($N)b); }
    signed -> signed, unsigned -> unsigned: |
      $packer { return ($R)vqmovn_high_${kind}(vqmovn_${kind}(($N)a), ($N)b); }
  saturate:
    vector: |
      $cast { return $pack_saturate<whole -> result whole>(a, a); }
