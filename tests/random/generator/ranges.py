"""Arithmetic that tracks ranges, and ways to bring any value into a range."""

import operator

from .values import WILD, Range, Value, literal, number_text

OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul}


def around_zero(kind, magnitude, grain=0):
    return Range(0 if kind.is_unsigned else -magnitude, magnitude, grain if kind.is_float else 0)


def random_range(random, kind):
    """A range for an input or a variable. It holds 0 and 1."""
    if kind.is_bool or random.random() < (0.15 if kind.is_float else 0.3):
        return kind.full
    if kind.is_float:
        return around_zero(kind, random.choice([2, 7, 30, 200]), random.choice([0, 0, 1, 3]))
    high = min(random.choice([3, 10, 100, 255, 1000, 40000, 1 << 33]), kind.full.high)
    return Range(0, high) if random.random() < 0.4 else around_zero(kind, high)


def clamp(value, span):
    kind = value.type
    low, high = number_text(kind, span.low), number_text(kind, span.high)
    return Value(kind, Range(span.low, span.high, value.span.grain), f"clamp(@, {low}, {high})", value)


def confine_float(random, value, span):
    if value.span.low < span.low or value.span.high > span.high:
        value = clamp(value, span)
    if value.span.grain <= span.grain:
        return value
    rounding = random.choice(["floor", "ceil", "trunc", "round"])
    scale = 1 << span.grain
    pattern = f"({rounding}(@ * {scale}.0) * {1 / scale})" if span.grain else f"{rounding}(@)"
    return Value(value.type, Range(value.span.low, value.span.high, span.grain), pattern, value)


def confine_integer(random, value, span):
    kind = value.type
    span = Range(max(span.low, kind.full.low), min(span.high, kind.full.high))
    reach = min(span.high, kind.full.high - 1)
    way = random.choice(["clamp", "mod", "and", "remainder", "shift"])
    if way == "clamp" or span.low > 0 or reach < 1:
        return clamp(value, span)
    if way == "and":
        mask = (1 << (reach + 1).bit_length() - 1) - 1
        return Value(kind, Range(0, mask), f"(@ & {mask})", value)
    if way == "remainder" and (span.low <= -reach or value.span.low >= 0):
        return Value(kind, Range(-reach if value.span.low < 0 else 0, reach), f"(@ % {reach + 1})", value)
    if way == "shift":
        for count in range(1, kind.bits):
            shifted = Range(value.span.low >> count, value.span.high >> count)
            if span.holds(shifted):
                return Value(kind, shifted, f"(@ >> {count})", value)
    return Value(kind, Range(0, reach), f"mod(@, {reach + 1})", value)


def confine(random, value, span):
    """Something like `value` that lies in `span`."""
    if span.holds(value.span):
        return value
    return (confine_float if value.type.is_float else confine_integer)(random, value, span)


def combine(symbol, a, b):
    span = a.type.settle(OPERATORS[symbol](a.span, b.span))
    return Value(a.type, span, f"(@ {symbol} @)", a, b, is_firm=a.is_firm and b.is_firm)


def arithmetic(kernel, symbol, a, b):
    """a + b, a - b or a * b, with the operands cut down if it could overflow, or round where it may be fused."""
    kind = a.type
    may_round = kind.is_float and (symbol != "*" or kernel.is_strict)
    if not (kind.is_unsigned or may_round or kind.is_exact(OPERATORS[symbol](a.span, b.span))):
        if kind.is_float:
            room = around_zero(kind, 250 if kind.bits == 32 else 1 << 20, 3)
        else:
            room = around_zero(kind, (1 << kind.bits // 2 - 1) - 1 if symbol == "*" else kind.full.high // 2)
        a, b = confine(kernel.random, a, room), confine(kernel.random, b, room)
    return combine(symbol, a, b)


def convert(random, value, kind):
    """A written conversion to a type with as many lanes."""
    if value.type == kind:
        return value
    span = value.span
    if kind.is_bool:
        return Value(kind, kind.full, "(@ != @)", value, literal(value.type, 0))
    if value.type.is_float and kind.is_integer:
        limit = 1 << kind.bits - kind.is_signed
        inside = Range(kind.full.low, limit - max(1, limit >> 20), WILD.grain)
        value = value if inside.holds(span) else clamp(value, inside)
        span = Range(value.span.low, value.span.high)
    return Value(kind, kind.settle(span), f"{kind}(@)", value, is_firm=value.is_firm or not value.type.is_float)


def firm_zero(value):
    """The value, with a zero whose sign does not depend on the target."""
    return value if value.is_firm else Value(value.type, value.span, "(@ + 0.0)", value, is_firm=True)


def firm_sign(value):
    """The same, and with no NaN, whose sign and payload may differ between targets."""
    if value.span == WILD:
        value = Value(value.type, WILD, "max(@, -inf)", value)
    return firm_zero(value)
