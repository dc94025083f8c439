# Bench blocks are printed as scalar C, inside the functions of descriptor.c.
inherits: isa/scalar.yaml

names:
  reserved: arguments values total ARRAY SCALAR KGEN_* Kgen* kgen_*
