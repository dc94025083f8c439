"""Types, ranges, and the tree of text that a kernel is made of."""

from dataclasses import dataclass, replace

SIGNED = ("i8", "i16", "i32", "i64")
UNSIGNED = ("u8", "u16", "u32", "u64")
INTEGERS = SIGNED + UNSIGNED
FLOATS = ("f32", "f64")
NUMBERS = INTEGERS + FLOATS
SIGNIFICAND_BITS = {"f32": 24, "f64": 53}
NATURAL = 0  # as a lane count: whatever lanes(f32) is on the target


@dataclass(frozen=True)
class Range:
    """Multiples of 2^-grain from low to high. Integers and bools have grain 0; WILD is any float at all."""

    low: int
    high: int
    grain: int = 0

    @property
    def magnitude(self):
        return max(abs(self.low), abs(self.high))

    def holds(self, other):
        return self.low <= other.low and other.high <= self.high and other.grain <= self.grain

    def union(self, other):
        return Range(min(self.low, other.low), max(self.high, other.high), max(self.grain, other.grain))

    def __add__(self, other):
        return Range(self.low + other.low, self.high + other.high, max(self.grain, other.grain))

    def __neg__(self):
        return Range(-self.high, -self.low, self.grain)

    def __sub__(self, other):
        return self + -other

    def __mul__(self, other):
        corners = [a * b for a in (self.low, self.high) for b in (other.low, other.high)]
        return Range(min(corners), max(corners), self.grain + other.grain)


WILD = Range(-(1 << 1100), 1 << 1100, 1100)
TRUTH = Range(0, 1)


@dataclass(frozen=True)
class Type:
    scalar: str
    lanes: int = 1

    def __str__(self):
        if self.lanes == 1:
            return self.scalar
        if self.lanes == NATURAL:
            return f"vec({self.scalar}, lanes(f32))"
        return f"vec(bool, {self.lanes})" if self.is_bool else f"{self.scalar}x{self.lanes}"

    is_bool = property(lambda self: self.scalar == "bool")
    is_float = property(lambda self: self.scalar in FLOATS)
    is_signed = property(lambda self: self.scalar in SIGNED)
    is_unsigned = property(lambda self: self.scalar in UNSIGNED)
    is_integer = property(lambda self: self.scalar in INTEGERS)
    bits = property(lambda self: int(self.scalar[1:]))
    element = property(lambda self: Type(self.scalar))

    def of(self, scalar):
        return replace(self, scalar=scalar)

    @property
    def full(self):
        """Every value of the type."""
        if self.is_bool:
            return TRUTH
        if self.is_float:
            return WILD
        return Range(-(1 << self.bits - 1), (1 << self.bits - 1) - 1) if self.is_signed else Range(0, 2**self.bits - 1)

    def is_exact(self, span):
        """Whether the type holds every value of a range, with no rounding or wrapping."""
        if self.is_float:
            return span.magnitude << span.grain <= 1 << SIGNIFICAND_BITS[self.scalar] and span.grain < 100
        return self.full.holds(span)

    def settle(self, span):
        """The range of a result whose exact value lies in `span`."""
        return span if self.is_exact(span) else self.full


BOOL = Type("bool")
INDEX = Type("i64")


class Node:
    """Text in parts: strings, nodes, and blocks (lists of nodes). The shrinker edits the parts in place."""

    def __init__(self, pattern, *operands):
        pieces = pattern.split("@")
        self.parts = [part for pair in zip(pieces, operands + ("",), strict=True) for part in pair if part != ""]

    def __str__(self):
        return "".join(render_block(part) if isinstance(part, list) else str(part) for part in self.parts)


class Value(Node):
    """An expression. If it `is_firm`, the language also fixes the sign of a zero."""

    def __init__(self, kind, span, pattern, *operands, is_firm=False):
        super().__init__(pattern, *operands)
        self.type, self.span, self.is_firm = kind, span, is_firm


class Essential(Node):
    """A statement that the shrinker leaves alone, because a loop would never end without it."""


def render_block(block):
    lines = "\n".join(map(str, block)).splitlines()
    return "{\n" + "".join(f"    {line}\n" for line in lines) + "}"


def commas(count):
    return ", ".join("@" * count)


def number_text(kind, number):
    if kind.is_bool:
        return "true" if number else "false"
    text = repr(float(number)) if kind.is_float else str(number)
    return f"({text})" if text.startswith("-") else text


def literal(kind, number):
    """A typed constant from a whole number."""
    text = number_text(kind, number)
    return Value(kind, Range(number, number), text if kind == BOOL else f"{kind}({text})", is_firm=True)
