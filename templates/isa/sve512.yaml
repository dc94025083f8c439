# SVE with 512-bit registers, as on A64FX. Compile with -march=armv8-a+sve -msve-vector-bits=512.
inherits: isa/sve256.yaml

machine:
  isa: sve512
  vector_bytes: 64
  natural_bytes: 64

isa:
  rank: 4
  test: sve_bytes == 64

spell:
  isa: sve512
  attribute: KGEN_SVE512
