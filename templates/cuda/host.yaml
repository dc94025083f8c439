# The launchers of CUDA kernels. What they call is in source.cu.
inherits: gpu/host.yaml
exports_structs: true

spell:
  # What the skeletons, which HIP shares, say differently for each.
  api: cuda
  API: CUDA
  runtime_header: cuda_runtime
  idle_warnings: "#pragma nv_diag_suppress 177, 186, 514, 550"
  most_blocks: INT32_MAX

  launcher_head: ${api}Error_t ${a}(${b}${api}Stream_t stream)
  steps_head: static ${api}Error_t ${a}(${b}${api}Stream_t stream, void **work)
  steps_call: ${a}(${b}stream, work)

  launch: KGEN_TRY(kgen_launch(KGEN_FUNCTION($a), $b, $c, $d, stream$e))
  fits: kgen_fits({$a})
  allocate: KGEN_TRY(kgen_allocate(&work[$a], $b, sizeof($T), stream))
  work_buffer: ($T *)work[$a]
  fetch: KGEN_TRY(kgen_fetch(&$a, $b, sizeof $a, stream))
  swap: ${exchange<void>}($a, $b)
  exchange: |
    template <typename T> $inline void $self(T *&a, T *&b) {
        T *const old = a;
        a = b;
        b = old;
    }

  is_misaligned: (uintptr_t)$a % $b != 0
  overlap: |
    $inline bool $self(const void *a, size_t a_bytes, const void *b, size_t b_bytes) {
        const uintptr_t distance = (uintptr_t)b - (uintptr_t)a;
        return (distance < a_bytes && b_bytes != 0) || (0 - distance < b_bytes && a_bytes != 0);
    }
