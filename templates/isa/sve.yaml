# SVE at any vector length. Arithmetic is NEON's, in the first 16 bytes of each register; SVE adds what NEON lacks.
# Entries are written for any width, so that the tables for one vector length inherit them.
inherits: isa/neon.yaml

machine:
  isa: sve

isa:
  rank: 2
  attribute: KGEN_TARGET_SVE
  test_setup: |-
    int sve_bytes = 0;
    #ifdef __linux__ /* AT_HWCAP has HWCAP_SVE, and then PR_SVE_GET_VL tells the length */
    extern unsigned long getauxval(unsigned long);
    extern int prctl(int, ...);
    if (getauxval(16) >> 22 & 1) sve_bytes = prctl(51, 0ul, 0ul, 0ul, 0ul) & 0xffff;
    #endif
  test: sve_bytes >= 16
  cpuinfo: sve
  prelude: |
    #if !defined(__aarch64__) || !defined(__GNUC__)
    #error "this file is for AArch64 and GNU C; kgenc --isa=scalar writes one for any compiler"
    #endif
    #include <arm_neon.h>
    #if !__has_include(<arm_sve.h>)
    #error "this compiler is too old for SVE; kgenc --isa=neon writes a file without it"
    #elif defined(__clang__) && __clang_major__ < 16 && !defined(__ARM_FEATURE_SVE)
    #define __ARM_FEATURE_SVE 1 /* its header does not know that one function may have SVE */
    #endif
    #include <arm_sve.h>
    #pragma GCC diagnostic ignored "-Wpsabi" /* no vector is passed to another file */
    #ifdef __clang__
    #define KGEN_TARGET_SVE __attribute__((target("sve")))
    #else
    #define KGEN_TARGET_SVE __attribute__((target("+sve")))
    #endif

names:
  reserved: "sv[a-z]*_t sv*_[fsub][0-9]* sv*_[xzm] svld1* svst1* svcmpne* SV_* sve_bytes"

spell:
  isa: sve
  attribute: KGEN_SVE
  function: static $attribute
  inline: {vector: KGEN_INLINE $attribute}

  # SVE's types have no size, so no cast leads to them. Compilers drop the memory where the sizes are known to agree.
  Z: {float: "svfloat${bits}_t", unsigned: "svuint${bits}_t", any: "svint${bits}_t"}
  own_lanes: svwhilelt_b${bits}_s32(0, $lanes)
  to_sve: |
    $inline $Z $self($T a) { return svld1($own_lanes, (const $E *)&a); }
  from_sve: |
    $inline $T $self($Z z) {
        $T a = {0};
        svst1($own_lanes, ($E *)&a, z);
        return a;
    }
  predicate: svcmpne($own_lanes, $to_sve<signed>($a), 0)
  lanewise1: $from_sve(${a}_x($own_lanes, $to_sve($b)))
  lanewise: $from_sve(${a}_x($own_lanes, $to_sve($b), $to_sve($c)))

  div:
    int vector 32bit, int vector 64bit: |
      $binary { return $lanewise(svdiv, a, b); }

  load_masked: |
    $inline $T $self(const $E *p, $M m) { return $from_sve(svld1($predicate(m), p)); }
  store_masked: |
    $inline void $self($E *p, $T a, $M m) { svst1($predicate(m), p, $to_sve(a)); }
  load_indexed_masked:
    32bit -> 32bit, 64bit -> 64bit: |
      $inline $T $self(const $E *p, $R i, $M m) {
          return $from_sve(svld1_gather_index($predicate(m), p, $to_sve<result>(i)));
      }
  store_indexed_masked:
    32bit -> 32bit, 64bit -> 64bit: |
      $inline void $self($E *p, $R i, $T a, $M m) {
          svst1_scatter_index($predicate(m), p, $to_sve<result>(i), $to_sve(a));
      }
  load_strided_masked:
    64bit: |
      $inline $T $self(const $E *p, int64_t stride, $M m) {
          return $from_sve(svld1_gather_index($predicate(m), p, svindex_s64(0, stride)));
      }
  store_strided_masked:
    64bit: |
      $inline void $self($E *p, int64_t stride, $T a, $M m) {
          svst1_scatter_index($predicate(m), p, svindex_s64(0, stride), $to_sve(a));
      }
