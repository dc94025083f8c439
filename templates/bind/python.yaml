# --bind python
names:
  # The module's own names start with an underscore.
  reserved: >
    _* False None True and as assert async await break class continue def del elif else except finally for from global
    if import in is lambda nonlocal not or pass raise return try while with yield
  # The other names that the module has or uses, which a function of that name would hide.
  external: >
    aligned_zeros AttributeError Exception ImportError MemoryError OSError RuntimeError TypeError ValueError bool bytes float getattr
    hasattr int isinstance len list object range set str tuple type

# The keys that a parameter, result or field of each type gives the skeletons. `take` checks a scalar and makes it what
# ctypes passes, and `give` undoes that for a result.
bool: {c: bool, ctype: c_bool, numpy: bool_, python: bool, take: _truth, limits: "", give: ""}
i8: {c: int8_t, ctype: c_int8, numpy: int8, python: int, take: _integer, limits: "-2**7, 2**7", give: ""}
i16: {c: int16_t, ctype: c_int16, numpy: int16, python: int, take: _integer, limits: "-2**15, 2**15", give: ""}
i32: {c: int32_t, ctype: c_int32, numpy: int32, python: int, take: _integer, limits: "-2**31, 2**31", give: ""}
i64: {c: int64_t, ctype: c_int64, numpy: int64, python: int, take: _integer, limits: "-2**63, 2**63", give: ""}
u8: {c: uint8_t, ctype: c_uint8, numpy: uint8, python: int, take: _integer, limits: "0, 2**8", give: ""}
u16: {c: uint16_t, ctype: c_uint16, numpy: uint16, python: int, take: _integer, limits: "0, 2**16", give: ""}
u32: {c: uint32_t, ctype: c_uint32, numpy: uint32, python: int, take: _integer, limits: "0, 2**32", give: ""}
u64: {c: uint64_t, ctype: c_uint64, numpy: uint64, python: int, take: _integer, limits: "0, 2**64", give: ""}
f16: {c: uint16_t, ctype: c_uint16, numpy: float16, python: float, take: _to_f16, limits: "", give: _from_f16}
bf16: {c: uint16_t, ctype: c_uint16, numpy: uint16, python: float, take: _to_bf16, limits: "", give: _from_bf16}
f32: {c: float, ctype: c_float, numpy: float32, python: float, take: _real, limits: "", give: ""}
f64: {c: double, ctype: c_double, numpy: float64, python: float, take: _real, limits: "", give: ""}

operators:
  infix: {"if": 3, "else": 3, "or": 4, "and": 5, "==": 10, "!=": 10, "<": 10, "<=": 10, ">": 10, ">=": 10, "|": 11,
          "^": 12, "&": 13, "<<": 14, ">>": 14, "+": 15, "-": 15, "*": 16, "/": 16, "//": 16, "%": 16}
  prefix: {"-": 90, "~": 90, "not ": 6}
  unchained: "if else == != < <= > >="

# Extents, as KDL works them out. Python's integers never wrap, and its division rounds down.
spell:
  extent: _$a.shape[$b]
  leading: _leading(_$a)

  literal: $a
  negative: -$a
  "true": "True"
  "false": "False"
  lowest: -2**($bits - 1)
  cut: {unsigned: $a % 2**$bits, any: $a}
  rounded: {f32: _ctypes.c_float($a).value, any: $cut($a)}
  neg: $cut(-$a)
  add: $rounded($a + $b)
  sub: $rounded($a - $b)
  mul: $rounded($a * $b)
  div: {float: $rounded($a / $b), any: "_quotient($a, $b)"}
  rem: {int: "$a - _quotient($a, $b) * $b"}
  mod: $a % $b
  abs: _builtins.abs($a)
  min, max: _builtins.${name}($a, $b)
  invert: $cut(~$a)
  shl: {signed: $wrap($a << $b), any: $cut($a << $b)}
  shr: $a >> $b
  popcount: _builtins.bin($a % 2**$bits).count("1")
  clz: $bits - ($a % 2**$bits).bit_length()
  and: $a & $b
  or: $a | $b
  xor: $a ^ $b
  not: not $a
  and_then: $a and $b
  or_else: $a or $b
  lt: $a < $b
  le: $a <= $b
  gt: $a > $b
  ge: $a >= $b
  eq: $a == $b
  ne: $a != $b
  select, choose: $b if $a else $c
  sqrt: $rounded(_math.sqrt($a))
  floor, ceil, trunc: _math.${name}($a)
  wrap: _ctypes.c_${sign}int${bits}($a).value
  sign: {unsigned: u, any: ""}
  convert:
    any -> bool: $a != 0
    float -> int: _math.trunc($a)
    any -> float: $rounded<result>($a * 1.0)
    bool: $a * 1
    signed -> signed wider, unsigned -> wider: $a
    any: $wrap<result>($a)
