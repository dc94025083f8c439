"""Expressions that work lane by lane, on scalars and vectors alike."""

import math

from . import arrays
from .features import expression, leaf, need
from .inputs import random_constant, random_text
from .ranges import arithmetic, around_zero, confine, convert, firm_sign, firm_zero, random_range
from .scope import Variable
from .values import BOOL, FLOATS, INTEGERS, NUMBERS, TRUTH, WILD, Range, Type, Value, literal

# Each function, and the range of eighths at which it is tried.
MATH = {
    "rsqrt": (lambda x: 1 / math.sqrt(x), 1, 40), "exp": (math.exp, -20, 20), "exp2": (lambda x: 2**x, -20, 20),
    "log": (math.log, 1, 40), "log2": (math.log2, 1, 40), "log10": (math.log10, 1, 40), "sin": (math.sin, -40, 40),
    "cos": (math.cos, -40, 40), "tan": (math.tan, -11, 11), "asin": (math.asin, -8, 8), "acos": (math.acos, -8, 8),
    "atan": (math.atan, -40, 40), "sinh": (math.sinh, -20, 20), "cosh": (math.cosh, -20, 20),
    "tanh": (math.tanh, -30, 30), "asinh": (math.asinh, -40, 40), "acosh": (math.acosh, 8, 40),
    "atanh": (math.atanh, -7, 7), "erf": (math.erf, -30, 30), "pow(@, 1.5)": (lambda x: x**1.5, 0, 30),
    "pow(1.5, @)": (lambda x: 1.5**x, -30, 30), "atan2(@, -0.75)": (lambda x: math.atan2(x, -0.75), 1, 30),
    "cbrt": (lambda x: x**(1 / 3), 1, 40),  # an extern fn
}


@leaf(1, is_basic=True)
def constant(scope, kind):
    return random_constant(scope.random, kind, random_range(scope.random, kind))


@leaf(10, is_basic=True)
def variable(scope, kind):
    known = scope.variables[-4:] + scope.variables
    return scope.pick(variable for variable in known if variable.type == kind).value()


@leaf(1.5)
def other_variable(scope, kind):
    found = scope.pick(variable for variable in scope.variables if variable.type.lanes == kind.lanes)
    return convert(scope.random, found.value(), kind)


@leaf(1.5)
def index(scope, kind):
    need(kind.lanes == 1)
    return convert(scope.random, scope.pick(scope.indices).value(), kind)


@leaf(1)
def value_parameter(scope, kind):
    need(kind.lanes == 1)
    kernel, span = scope.kernel, random_range(scope.random, kind)
    name = kernel.new_name("p")
    kernel.values.append(Variable(name, kind, span, True, [f"{name} = {random_text(scope.random, kind, span)};"]))
    return kernel.values[-1].value()


@leaf(10, is_basic=True)
def load(scope, kind, depth=0):
    need(kind.lanes == 1)
    return arrays.element(scope, arrays.readable_array(scope, kind), depth)


@expression(3, is_basic=True)
def computed_load(scope, kind, depth):
    return load(scope, kind, depth + 1)


@expression(2)
def boundary_tested_load(scope, kind, depth):
    need(kind.lanes == 1)
    return arrays.tested_element(scope, arrays.readable_array(scope, kind))


@expression(10, is_basic=True)
def add_subtract_multiply(scope, kind, depth):
    need(not kind.is_bool)
    return arithmetic(scope.kernel, scope.random.choice("+-*"), scope.value(kind, depth), scope.value(kind, depth))


def negatable(scope, kind, depth):
    need(not kind.is_bool)
    return scope.value(kind, depth, within=around_zero(kind, kind.full.high) if kind.is_signed else None)


@expression(1)
def negate(scope, kind, depth):
    a = negatable(scope, kind, depth)
    return Value(kind, kind.settle(-a.span), "(-@)", a, is_firm=a.is_firm)


@expression(1)
def absolute(scope, kind, depth):
    a = negatable(scope, kind, depth)
    return Value(kind, kind.settle(Range(0, a.span.magnitude, a.span.grain)), "abs(@)", a, is_firm=True)


@expression(2)
def min_max(scope, kind, depth):
    need(not kind.is_bool)
    a, b = scope.value(kind, depth), scope.value(kind, depth)
    return Value(kind, kind.settle(a.span.union(b.span)), scope.random.choice(["min(@, @)", "max(@, @)"]), a, b)


def divisor(scope, kind, depth):
    if scope.kernel.chance(0.5):
        choices = [1, 2, 3, 7, 8, 10, 64, 100, kind.full.high, kind.full.high // 2 + 1]
        return literal(kind, scope.random.choice(choices + [-1, -4, -7, kind.full.low] * kind.is_signed))
    return Value(kind, kind.full, "(@ | 1)", scope.value(kind, depth))


def quotient(scope, a, b):
    kind = a.type
    pattern = scope.random.choice(["(@ / @)", "(@ % @)", "mod(@, @)"])
    reach = min((b if pattern.startswith("mod") else a).span.magnitude, kind.full.high)
    return Value(kind, around_zero(kind, reach), pattern, a, b)


@expression(2)
def divide_integers(scope, kind, depth):
    need(kind.is_integer)
    return quotient(scope, negatable(scope, kind, depth), divisor(scope, kind, depth))


@expression(1.5)
def guarded_division(scope, kind, depth):
    """The side not taken would divide by zero."""
    need(kind.lanes == 1 and (kind.is_integer or kind.is_bool))
    whole = Type(scope.random.choice(INTEGERS)) if kind.is_bool else kind
    b = load(scope, whole)
    result = quotient(scope, negatable(scope, whole, depth), b)
    if kind.is_bool:
        return Value(kind, TRUTH, scope.random.choice([f"({b} != 0 && @ > 1)", f"({b} == 0 || @ < 2)"]), result)
    other = scope.value(kind, 0)
    return Value(kind, result.span.union(other.span), f"({b} != 0 ? @ : @)", result, other)


@expression(2)
def divide_floats(scope, kind, depth):
    need(kind.is_float)
    pattern = scope.random.choice(["(@ / @)"] * 4 + ["(@ % @)", "mod(@, @)"])
    return Value(kind, WILD, pattern, scope.value(kind, depth), firm_zero(scope.value(kind, depth)))


@expression(2)
def bitwise(scope, kind, depth):
    need(kind.is_integer)
    a, b = scope.value(kind, depth), scope.value(kind, depth)
    both = a.span.union(b.span)
    top = 1 << both.magnitude.bit_length()
    span = kind.settle(Range(-top if both.low < 0 else 0, top - 1))
    return Value(kind, span, f"(@ {scope.random.choice('&|^')} @)", a, b)


@expression(0.7)
def invert(scope, kind, depth):
    need(kind.is_integer)
    a = scope.value(kind, depth)
    return Value(kind, kind.settle(-a.span - Range(1, 1)), "(~@)", a)


@expression(2)
def shift(scope, kind, depth):
    need(kind.is_integer)
    is_left = scope.kernel.chance(0.5)
    most = scope.random.randint(1, kind.bits - 3) if is_left and kind.is_signed else kind.bits - 1
    count = scope.value(kind, depth, within=Range(0, most))
    if scope.kernel.chance(0.5):
        count = literal(kind, scope.random.randint(0, most))
    a = scope.value(kind, depth)
    if not is_left:
        return Value(kind, a.span.union(Range(0, 0)), "(@ >> @)", a, count)
    if kind.is_signed:
        a = confine(scope.random, a, around_zero(kind, kind.full.high >> most))
    return Value(kind, kind.settle(a.span * Range(1, 1 << count.span.high)), "(@ << @)", a, count)


@expression(0.7)
def count_bits(scope, kind, depth):
    need(kind.is_integer)
    return Value(kind, Range(0, kind.bits), scope.random.choice(["popcount(@)", "clz(@)"]), scope.value(kind, depth))


@expression(3, is_basic=True)
def conversion(scope, kind, depth):
    source = kind.of(scope.random.choice(NUMBERS + ("bool",) if scope.kernel.allows("mixed") else scope.kernel.scalars))
    need(source != kind and not kind.is_bool)
    return convert(scope.random, scope.value(source, depth), kind)


@expression(1)
def saturation(scope, kind, depth):
    need(kind.is_integer)
    wider = kind.of(scope.pick(scalar for scalar in INTEGERS if Type(scalar).bits > kind.bits))
    low = max(kind.full.low, wider.full.low)
    return Value(kind, kind.full, f"{kind}(clamp(@, {low}, {kind.full.high}))", scope.value(wider, depth))


@expression(0.7)
def bitcast(scope, kind, depth):
    need(not kind.is_bool)
    source = kind.of(scope.pick(scalar for scalar in NUMBERS if Type(scalar).bits == kind.bits))
    need(source != kind)
    a = scope.value(source, depth)
    if kind.is_float:  # without the top bit of the exponent it is no signalling NaN, which min and max treat apart
        a = Value(source, source.full, f"(@ & ~{literal(source, 1 << kind.bits - 2)})", a)
    return Value(kind, kind.full, f"bitcast({kind}, @)", firm_sign(a) if source.is_float else a)


@expression(1)
def fused_multiply_add(scope, kind, depth):
    need(kind.is_float)
    a, b, c = (scope.value(kind, depth) for _ in range(3))
    return Value(kind, kind.settle(a.span * b.span + c.span), "fma(@, @, @)", a, b, c)


@expression(1)
def square_root(scope, kind, depth):
    need(kind.is_float)
    return Value(kind, WILD, scope.random.choice(["sqrt(@)", "sqrt(abs(@))"]), scope.value(kind, depth))


@expression(1)
def rounding(scope, kind, depth):
    need(kind.is_float)
    a = scope.value(kind, depth)
    function = scope.random.choice(["floor", "ceil", "trunc", "round"])
    return Value(kind, kind.settle(Range(a.span.low, a.span.high)), f"{function}(@)", a, is_firm=a.is_firm)


@expression(0.7)
def copy_sign(scope, kind, depth):
    need(kind.is_float)
    a = scope.value(kind, depth)
    return Value(kind, a.span.union(-a.span), "copysign(@, @)", a, firm_sign(scope.value(kind, depth)), is_firm=True)


@expression(1.5)
def transcendental(scope, kind, depth):
    """Rounded to a whole number, at arguments where no error within the promised ULPs can change that number."""
    need(kind.is_float)
    name = scope.random.choice(list(MATH))
    need(name != "cbrt" or kind == Type("f64"))
    function, low, high = MATH[name]
    scale = scope.random.choice([17, 23, 37, 50])
    results = [function(eighths / 8) * scale for eighths in range(low, high + 1)]
    need(all(abs(result % 1 - 0.5) > 0.004 for result in results))
    eighths = scope.value(kind, depth, within=Range(low, high))
    call = name if "@" in name else f"{name}(@)"
    span = Range(math.floor(min(results)), math.ceil(max(results)))
    return Value(kind, span, f"round({call.replace('@', '@ * 0.125')} * {scale}.0)", eighths)


@expression(10, is_basic=True)
def comparison(scope, kind, depth):
    need(kind.is_bool)
    compared = scope.kernel.number_type(kind.lanes)
    symbol = scope.random.choice(["<", "<=", ">", ">=", "<", ">", "==", "!="])
    return Value(kind, TRUTH, f"(@ {symbol} @)", scope.value(compared, depth), scope.value(compared, depth))


@expression(3)
def index_test(scope, kind, depth):
    need(kind == BOOL)
    index, random = scope.pick(scope.indices), scope.random
    return Value(kind, TRUTH, random.choice([
        f"({index.name} > {random.randint(0, 9)})", f"({index.name} < {index.axis.plus(-random.randint(1, 5))})",
        f"({index.name} == 0 || {index.name} == {index.axis.plus(-1)})",
        f"({index.name} % {random.randint(2, 5)} == 1)",
        f"({index.name} <= {random.choice(scope.indices).name})"]))


@expression(1)
def is_nan(scope, kind, depth):
    need(kind.is_bool)
    return Value(kind, TRUTH, "isnan(@)", scope.value(kind.of(scope.random.choice(FLOATS)), depth))


@expression(4)
def logic(scope, kind, depth):
    need(kind.is_bool)
    symbol = scope.random.choice(["&", "|", "!"] + ["&&", "||", "&&", "||", "^", "==", "!="] * (kind.lanes == 1))
    if symbol == "!":
        return Value(kind, TRUTH, "(!@)", scope.value(kind, depth + 1))
    return Value(kind, TRUTH, f"(@ {symbol} @)", scope.value(kind, max(depth, 1)), scope.value(kind, depth))


@expression(2.5)
def choice(scope, kind, depth):
    a, b = scope.value(kind, depth), scope.value(kind, depth)
    span = kind.settle(a.span.union(b.span))
    if scope.kernel.chance(0.75 if kind.lanes == 1 else 0.2):
        return Value(kind, span, "(@ ? @ : @)", scope.value(BOOL, max(depth, 1)), a, b)
    return Value(kind, span, "select(@, @, @)", scope.value(kind.of("bool"), max(depth, 1)), a, b)
