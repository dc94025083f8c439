"""Constants, and the lines of a bench block that fill an array from its range."""

from .values import FLOATS, NUMBERS, UNSIGNED, WILD, Range, Value, literal, number_text

AWKWARD_FLOATS = ["0.1", "-0.0", "1e-30", "3.0e38", "1.0e-40", "16777217.0", "0.49999997", "2.5", "-1.5", "inf", "-inf",
                  "pi", "0.3333333333333333", "8388607.5", "-4503599627370495.5"]


def random_number(random, kind, span):
    """A number of a range that is not WILD, often one at its edge."""
    if random.random() < 0.5:
        edges = [span.low, span.high, span.high - 1, span.high // 2 + 1, 0, 1, 2, 3, -1, 7, 8]
        return random.choice([edge for edge in edges if span.low <= edge <= span.high])
    scaled = random.randint(span.low << span.grain, span.high << span.grain)
    return scaled / (1 << span.grain) if kind.is_float else scaled


def random_text(random, kind, span):
    return random.choice(AWKWARD_FLOATS) if span == WILD else number_text(kind, random_number(random, kind, span))


def random_constant(random, kind, span):
    if span == WILD:
        return Value(kind, WILD, f"{kind}({random.choice(AWKWARD_FLOATS)})", is_firm=True)
    number = random_number(random, kind, span)
    if number == int(number):
        return literal(kind, int(number))
    return Value(kind, Range(int(number // 1), int(number // 1) + 1, span.grain), f"{kind}({number})", is_firm=True)


NOISE = """fn noise(key: i64) -> u64 {
    let mixed = (u64(key) + 1) * 0x1e3779b97f4a7c15;
    return (mixed ^ (mixed >> 29)) * 0x3f58476d1ce4e5b9;
}
"""


def drawing_function(scalar):
    """One that gives a whole number from low to high, and is at either end or at 0 more often than elsewhere."""
    wide = "u64" if scalar in UNSIGNED else "i64"
    return f"""fn draw_{scalar}(key: i64, low: {wide}, high: {wide}) -> {scalar} {{
    let bits = noise(key);
    let count = u64(high) - u64(low) + 1;
    let usual = {wide}(u64(low) + (count == 0 ? bits : (bits ^ (bits >> 32)) % count));
    return {scalar}(bits >> 59 > 2 ? usual : bits >> 59 == 2 ? low : bits >> 59 == 1 ? high : 0);
}}
"""


def wild_function(scalar):
    return f"""fn wild_{scalar}(key: i64, divisor: {scalar}, rare: {scalar}) -> {scalar} {{
    let bits = noise(key);
    let usual = {scalar}(i64(bits >> 34) - 536870912) / divisor;
    return bits >> 59 > 1 ? usual : bits >> 59 == 1 ? rare : rare - rare;
}}
"""


PRELUDE = {"noise": NOISE, "cbrt": 'extern fn cbrt(x: f64) -> f64 from "math.h";\n'} \
    | {f"draw_{scalar}": drawing_function(scalar) for scalar in NUMBERS} \
    | {f"wild_{scalar}": wild_function(scalar) for scalar in FLOATS}


def element_text(random, kind, span, key):
    if kind.is_bool:
        return f"noise({key}) >> 40 & 1 == 1"
    if span == WILD:
        rare = random.choice(AWKWARD_FLOATS + ["inf", "-inf"] * 5)
        return f"wild_{kind}({key}, {random.choice(['3.0', '1.0e7', '7.0e8'])}, {rare})"
    drawn = f"draw_{kind}({key}, {span.low << span.grain}, {span.high << span.grain})"
    return f"{drawn} / {1 << span.grain}.0" if span.grain else drawn


def fill_line(random, array, make_element=None):
    """`make_element` gives an element's text from that of an i64 which differs from one element to the next."""
    if not array.dimensions:
        return f"{array.name} = {random_text(random, array.type, array.span)};"
    if array.type.is_integer and array.span.magnitude <= 40000:  # quicker to compile, and it reaches the ends too
        return f"{array.name} = random({array.span.low}, {array.span.high + 1});"
    names = [f"at{k}" for k in range(len(array.dimensions))]
    key = " + ".join([f"{name} * {1201**k}" for k, name in enumerate(names)] + [str(random.randrange(1 << 30))])
    element = make_element(key) if make_element else element_text(random, array.type, array.span, key)
    return f"{array.name}[{', '.join(names)}] = {element};"
