# --bind fortran
names:
  ignores_case: true
  longest: 63
  reserved: _* c_bool c_double c_float c_int c_int8_t c_int16_t c_int32_t c_int64_t c_ptr iso_c_binding
  # No derived type may have the name of an intrinsic one.
  external: character complex doublecomplex doubleprecision integer logical real

# The keys that a parameter, result or field of each type gives the skeleton.
bool: {type: logical(c_bool)}
i8: {type: integer(c_int8_t)}
i16: {type: integer(c_int16_t)}
i32: {type: integer(c_int32_t)}
i64: {type: integer(c_int64_t)}
u8: {type: integer(c_int8_t)}
u16: {type: integer(c_int16_t)}
u32: {type: integer(c_int32_t)}
u64: {type: integer(c_int64_t)}
f16: {type: integer(c_int16_t)}
bf16: {type: integer(c_int16_t)}
f32: {type: real(c_float)}
f64: {type: real(c_double)}
