# HIP's runtime is CUDA's under other names, so it shares the skeletons in cuda/.
inherits: cuda/host.yaml

spell:
  api: hip
  API: HIP
  runtime_header: hip/hip_runtime
  idle_warnings: |-
    #pragma clang diagnostic ignored "-Wunused"
    #pragma clang diagnostic ignored "-Wtautological-compare"
    #pragma clang diagnostic ignored "-Wpass-failed"
  # A launch has fewer than 2^32 threads.
  most_blocks: UINT32_MAX / threads
