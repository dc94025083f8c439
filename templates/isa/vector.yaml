# Plain GNU vectors, which gcc and clang map to whatever the processor has: POWER, RISC-V, WebAssembly and others.
inherits: c/math.yaml

machine:
  isa: vector
  vector_bytes: 16
  natural_bytes: 16
  vector_registers: 32

isa:
  rank: 1
  prelude: |
    #ifndef __GNUC__
    #error "this file needs GNU C's vectors; kgenc --isa=scalar writes one for any compiler"
    #endif
    #pragma GCC diagnostic ignored "-Wpsabi" /* no vector is passed to another file */

spell:
  isa: vector
