# OpenCL C 1.2. KGEN_PTX, which program.cl sets, marks NVIDIA's compiler, whose hardware has more than the language.
inherits: gpu/device.yaml

machine:
  target: opencl
  is_gpu: true
  vector_bytes: 0
  natural_bytes: 16
  has_fma: true

names:
  reserved: >
    kernel global local constant private generic read_only write_only read_write uniform pipe half quad uchar ushort
    uint ulong ulonglong bool[0-9]* char[0-9]* uchar[0-9]* short[0-9]* ushort[0-9]* int[0-9]* uint[0-9]* long[0-9]*
    ulong[0-9]* float[0-9]* double[0-9]* half[0-9]* quad[0-9]* image[123]d* sampler_t event_t queue_t ndrange_t
    clk_event_t reserve_id_t vec_step CL_* CLK_* cl_* cl[A-Z]* FLT_* DBL_* HALF_* CHAR_* SCHAR_* UCHAR_* SHRT_* USHRT_*
    LONG_* ULONG_* get_* atomic_* atom_* vload* vstore* as_* convert_* native_* half_* work_group_* sub_group_* async_*
    read_image* write_image* memory_* barrier mem_fence read_mem_fence write_mem_fence wait_group_events prefetch printf
    main abs abs_diff acospi add_sat all any asinpi atan2pi atanpi bitselect cbrt clamp clz cospi cross ctz degrees
    distance dot erfc exp10 expm1 fast_distance fast_length fast_normalize fdim fmax fmin fract frexp hadd hypot ilogb
    isequal isfinite isgreater isgreaterequal isinf isless islessequal islessgreater isnan isnormal isnotequal isordered
    isunordered ldexp length lgamma lgamma_r log1p logb mad mad24 mad_hi mad_sat max maxmag min minmag mix modf mul24
    mul_hi nan nextafter normalize popcount pown powr radians remainder remquo rhadd rint rootn rotate rsqrt select
    shuffle shuffle2 sign signbit sincos sinpi smoothstep step sub_sat tanpi tgamma upsample

extern:
  template: opencl/extern.cl
  needs_source: true
  built_in: >
    acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 expm1 fabs fdim floor fma
    fmax fmin fmod hypot ilogb ldexp lgamma log log10 log1p log2 logb nextafter pow remainder rint round sin sinh sqrt tan
    tanh tgamma trunc

spell:
  # If a helper that takes a pointer to local memory is left a function, PoCL lets all work-groups share that memory.
  inline: static inline __attribute__((always_inline))
  # A bool may be neither an argument nor in memory.
  type: {bool: uchar, i8: char, i16: short, i32: int, i64: long, u8: uchar, u16: ushort, u32: uint, u64: ulong}
  pointer: __global $T *$a
  const_pointer: __global const $T *$a
  restrict_pointer: __global $T *restrict $a
  const_restrict_pointer: __global const $T *restrict $a
  table: __constant
  shared: __local
  launch_bounds, resident_bounds: __attribute__((reqd_work_group_size($a, 1, 1)))
  literal: {u64: "${a}ul"}
  lowest: {i8: CHAR_MIN, i16: SHRT_MIN, i32: INT_MIN, i64: LONG_MIN}
  float_suffix: ""
  popcount, clz: $name(($T)$a)

  for_index: $inline index_t
  on_index: ""
  thread_id: (index_t)get_local_id(0)
  block_id: (index_t)get_group_id(0)
  block_count: (index_t)get_num_groups(0)
  assume_aligned: ${promise<void>}(sizeof(index_t) != 4 || (size_t)$a % $b == 0)
  # Some compilers that have the built-in cannot generate code for it.
  promise: |
    #if defined(KGEN_PTX) && defined(__has_builtin)
    #if __has_builtin(__builtin_assume)
    #define $self __builtin_assume
    #endif
    #endif
    #ifndef $self
    #define $self (void)
    #endif
  barrier: barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
  load_wide: vstore${c}(*(__global const $T$c *)&$b, 0, &$a)
  store_wide: "*(__global $T$c *)&$a = vload${c}(0, &$b)"

  helper_name: {shared: kg_local_$a}
  atomic_add, atomic_and, atomic_or, atomic_xor, atomic_min, atomic_max:
    i32, u32: $name(&$a, $b)
  atomic_sub: {"i32, u32": "atomic_sub(&$a, $b)", float: "$atomically_add(&$a, -$b)"}
  atomically_add:
    float !shared: |
      #ifdef KGEN_PTX
      $inline void $self(__global $T *place, $T value) {
          __asm__ volatile("red.global.add.$t [%0], %1;" : : "l"(place), "$register"(value) : "memory");
      }
      #else
      $exchanging($sum(other, value))
      #endif
    int 64bit: |
      $inline void $self($space$T *place, $T value) { atom_add(place, value); }
  register: {f32: f, f64: d}
  space: {shared: "__local ", any: "__global "}
  word: {64bit: ulong, any: uint}
  peek: $compare_exchange($a, 0, 0)
  compare_exchange: {64bit: "atom_cmpxchg($a, (ulong)$b, (ulong)$c)", any: "atomic_cmpxchg($a, (uint)$b, (uint)$c)"}

  shuffle_word: |
    #ifdef KGEN_PTX
    $inline uint $self(uint word, int distance) {
        const uint warp = get_local_size(0) < 32 ? (1u << get_local_size(0)) - 1 : ~0u;
        __asm__ volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, %2;" : "+r"(word) : "r"(distance), "r"(warp));
        return word;
    }
    #endif
  shuffle_xor:
    64bit: as_${T}((uint2)($shuffle_word<void>(as_uint2($a).x, $b), $shuffle_word<void>(as_uint2($a).y, $b)))
    32bit: as_${T}($shuffle_word<void>(as_uint($a), $b))
    any: ($T)$shuffle_word<void>($a, $b)
  team_total: |-
    /* Gives each lane of a team the total of all. Its lanes are `stride` threads apart. */
    $inline $T $self($T value, int lanes, int stride, __local $T *scratch) {
        const int span = lanes * stride, thread = (int)get_local_id(0);
        int step = stride; /* between the lanes whose values still differ */
    #ifdef KGEN_PTX
        #pragma unroll
        for (int distance = 16; distance > 0; distance /= 2) {
            if (distance >= span || distance < stride) continue;
            const $T other = $shuffle_xor(value, distance);
            value = $a;
        }
        if (span <= 32) return value;
        if (step < 32) step = 32;
    #endif
        barrier(CLK_LOCAL_MEM_FENCE);
        scratch[thread] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        const int first = (thread & -span) + (thread & (stride - 1));
        if (span > 16 * step && (thread & (span - 1)) < 16 * step) {
            /* The first 16 lanes gather the rest. */
            for (int distance = 16 * step; distance < span; distance += 16 * step) {
                const $T other = scratch[thread + distance];
                value = $a;
            }
            scratch[thread] = value;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        value = scratch[first];
        for (int distance = step; distance < span && distance < 16 * step; distance += step) {
            const $T other = scratch[first + distance];
            value = $a;
        }
        return value;
    }
