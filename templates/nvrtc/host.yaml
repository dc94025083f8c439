# Launchers in C for what NVRTC has compiled. What they call is in launchers.c.
inherits: cuda/host.yaml
exports_structs: false

spell:
  launcher_head: int ${a}(${b}void *stream)
  steps_head: static int ${a}(${b}void *stream, void **work)

  launch: KGEN_TRY(KGEN_LAUNCH($a, $b, $c, $d$e))
  # An int64_t begins with the bytes of the int32_t that has its value, on every host that CUDA has.
  argument, index_argument: (void *)&$a
  fits: KGEN_FITS($a)
  swap: KGEN_SWAP($a, $b)
