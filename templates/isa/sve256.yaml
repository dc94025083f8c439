# SVE with 256-bit registers, as on Neoverse V1. GNU vectors fill them only under -march=armv8-a+sve
# -msve-vector-bits=256, and no attribute can say that, so this ISA is generated only where it is named.
inherits: isa/sve.yaml

machine:
  isa: sve256
  vector_bytes: 32
  natural_bytes: 32
  has_gather: true

isa:
  rank: 3
  is_optional: true
  is_always_tested: true
  test: sve_bytes == 32

spell:
  isa: sve256
  attribute: KGEN_SVE256

  any:
    32B, 64B: |
      $inline bool $self($T m) { return svptest_any($own_lanes, $predicate(m)); }
  select:
    32B, 64B: |
      $inline $T $self($M m, $T a, $T b) { return $from_sve(svsel($predicate(m), $to_sve(a), $to_sve(b))); }
  lesser:
    int 32B, int 64B: |
      $binary { return $lanewise(svmin, a, b); }
  greater:
    int 32B, int 64B: |
      $binary { return $lanewise(svmax, a, b); }
  sqrt:
    32B, 64B: |
      $unary { return $lanewise1(svsqrt, a); }
  floor:
    32B, 64B: |
      $unary { return $lanewise1(svrintm, a); }
  ceil:
    32B, 64B: |
      $unary { return $lanewise1(svrintp, a); }
  trunc:
    32B, 64B: |
      $unary { return $lanewise1(svrintz, a); }
  round:
    32B, 64B: |
      $unary { return $lanewise1(svrinta, a); }
  fma:
    32B, 64B: |
      $inline $T $self($T a, $T b, $T c) { return $from_sve(svmla_x($own_lanes, $to_sve(c), $to_sve(a), $to_sve(b))); }
  madd: $fma($a, $b, $c)

  convert:
    "32B -> !alike, 64B -> !alike, 16B -> wider": __builtin_convertvector($a, $R)
