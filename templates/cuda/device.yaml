# CUDA C++ on the device.
inherits: gpu/device.yaml

machine:
  target: cuda
  is_gpu: true
  vector_bytes: 0
  natural_bytes: 16
  has_fma: true

names:
  reserved: >
    threadIdx blockIdx blockDim gridDim warpSize dim3 cuda[A-Z_]* CUDA* CU_* CUDART* atomic[A-Z]* make_* rsqrt rsqrtf
    fmin fminf fmax fmaxf memcpy uint ulong ushort uint[234] int[234] char[1234] uchar[1234] short[1234] ushort[1234]
    long[1234] ulong[1234] longlong[1234] ulonglong[1234] float[1234] double[1234] CLOCK_* CLOCKS_PER_SEC CLK_TCK TIME_UTC
    TIMER_ABSTIME CHAR_* SCHAR_* UCHAR_* SHRT_* USHRT_* LONG_* ULONG_* LLONG_* ULLONG_* *_MAX *_WIDTH ADJ_* MOD_* STA_*
    PIPE_BUF NZERO MAX_CANON MAX_INPUT WORD_BIT PTHREAD_* NV_* std
  external: min max umin umax llmin llmax ullmin ullmax norm normf rnorm saturate

extern:
  template: cuda/extern.cu

spell:
  inline: static __device__ inline
  restrict_pointer: $T *__restrict__ $a
  const_restrict_pointer: const $T *__restrict__ $a
  table: {uniform: static __constant__ const, any: static __device__ const}
  shared: __shared__
  launch_bounds: __launch_bounds__($a)
  resident_bounds: __launch_bounds__($a, $b)
  aligned: __align__($a)

  for_index: template <typename index_t> $inline index_t
  on_index: <index_t>
  thread_id: (index_t)threadIdx.x
  block_id: (index_t)blockIdx.x
  block_count: (index_t)gridDim.x
  texture: {"!bool": __ldg(&$a)}
  assume_aligned: if (sizeof(index_t) == 4) $a = ($T *)__builtin_assume_aligned($a, $b)
  streamed: {"!bool": __ldcs(&$a)}
  barrier: __syncthreads()
  load_wide: ${load_run<void>}<$c>(&$a, &$b)
  store_wide: ${store_run<void>}<$c>(&$a, &$b)
  bits_of_run: |
    template <int bytes> struct $self;
    template <> struct ${self}<2> { typedef uint16_t type; };
    template <> struct ${self}<4> { typedef uint32_t type; };
    template <> struct ${self}<8> { typedef uint2 type; };
    template <> struct ${self}<16> { typedef uint4 type; };
  load_run: |
    /* Reads `count` aligned elements with one instruction. */
    template <int count, typename T> $inline void $self(T *to, const T *from) {
        typedef typename ${bits_of_run}<count * sizeof(T)>::type Bits;
        const Bits run = *(const Bits *)from;
        memcpy(to, &run, sizeof run);
    }
  store_run: |
    /* Writes `count` aligned elements with one instruction. */
    template <int count, typename T> $inline void $self(T *to, const T *from) {
        typedef typename ${bits_of_run}<count * sizeof(T)>::type Bits;
        Bits run;
        memcpy(&run, from, sizeof run);
        *(Bits *)to = run;
    }

  mul: {f32 strict: "__fmul_rn($a, $b)", f64 strict: "__dmul_rn($a, $b)"}
  update_mul: {float strict: "$a = $mul($a, $b)"}
  div: {f32 fast: "__fdividef($a, $b)"}
  from_f16: |
    $inline float $self(uint32_t a) {
        float value;
        asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"((uint16_t)a));
        return value;
    }
  to_f16: |
    /* The hardware's NaN has other bits than the other targets'. */
    $inline uint32_t $self(float a) {
        uint16_t half;
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(a));
        return a == a ? half : 0x7e00u | (__float_as_uint(a) >> 16 & 0x8000u);
    }
  popcount: {64bit: ($T)__popcll($a), any: ($T)__popc(($T<unsigned>)$a)}
  clz: {64bit: ($T)__clzll($a), 32bit: ($T)__clz($a), any: ($T)(__clz(($T<unsigned>)$a) - (32 - $bits))}

  long_long: {signed: long long, any: unsigned long long}
  atomic_add:
    i32, u32, float: atomicAdd(&$a, $b)
    64bit: atomicAdd((unsigned long long *)&$a, $b)
  atomic_sub:
    i32, u32: atomicSub(&$a, $b)
    float: atomicAdd(&$a, -$b)
    64bit: atomicAdd((unsigned long long *)&$a, 0 - (unsigned long long)$b)
  atomic_and: {int 32bit: "atomicAnd(&$a, $b)", int 64bit: "atomicAnd((unsigned long long *)&$a, $b)"}
  atomic_or: {int 32bit: "atomicOr(&$a, $b)", int 64bit: "atomicOr((unsigned long long *)&$a, $b)"}
  atomic_xor: {int 32bit: "atomicXor(&$a, $b)", int 64bit: "atomicXor((unsigned long long *)&$a, $b)"}
  atomic_min: {int 32bit: "atomicMin(&$a, $b)", int 64bit: "atomicMin(($long_long *)&$a, $b)"}
  atomic_max: {int 32bit: "atomicMax(&$a, $b)", int 64bit: "atomicMax(($long_long *)&$a, $b)"}
  exchanging:
    8bit !shared, 16bit !shared, bool !shared: |-
      /* No instruction is this narrow, and the word around an element may reach outside its array. So threads take turns. */
      $inline void $self($T *place, $T value) {
          unsigned *const lock = ${lock_for<void>}((size_t)place / sizeof value);
          while (atomicCAS(lock, 0, 1) != 0) {}
          __threadfence();
          const $T other = *(volatile $T *)place;
          *(volatile $T *)place = $a;
          __threadfence();
          atomicExch(lock, 0);
      }
  lock_for: |
    $inline unsigned *$self(size_t element) {
        static unsigned locks[16384];
        return &locks[element % 16384];
    }
  helper_name: {shared: kg_shared_$a}
  space: ""
  word: {64bit: unsigned long long, any: unsigned}
  peek: "*(volatile $word *)$a"
  compare_exchange: atomicCAS($a, $b, $c)

  warp_size: "32"
  shuffle_xor: ($T)__shfl_xor_sync(${whole_warp<void>}(), $a, $b)
  whole_warp: |
    $inline unsigned $self() { return blockDim.x < 32 ? (1u << blockDim.x) - 1 : ~0u; }
  team_total: |-
    /* Gives each lane of a team the total of all. Its lanes are `stride` threads apart. */
    $inline $T $self($T value, int lanes, int stride, $T *scratch) {
        const int span = lanes * stride, thread = (int)threadIdx.x, warp = $warp_size;
        #pragma unroll
        for (int distance = warp / 2; distance > 0; distance /= 2) {
            if (distance >= span || distance < stride) continue;
            const $T other = $shuffle_xor(value, distance);
            value = $a;
        }
        if (span <= warp) return value;
        __syncthreads();
        scratch[thread] = value;
        __syncthreads();
        const int first = (thread & -span) + (thread & (stride - 1)), step = stride < warp ? warp : stride;
        value = scratch[first];
        for (int distance = step; distance < span; distance += step) {
            const $T other = scratch[first + distance];
            value = $a;
        }
        return value;
    }
