"""Constants, and the lines of a bench block that fill an array from its range."""

from .values import WILD, Range, Value, literal, number_text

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


def element_text(random, kind, span, noise):
    """An expression of the u64 `noise` that covers a range, with its edges now and then."""
    if kind.is_bool:
        return f"{noise} >> 40 & 1 == 1"
    if span == WILD:
        usual = f"{kind}(i64({noise} >> 34) - 536870912) / {random.choice(['3.0', '1.0e7', '7.0e8'])}"
        edges = [f"{kind}({text})" for text in random.sample(AWKWARD_FLOATS, 2)] + [f"{kind}(inf) - {kind}(inf)"]
    else:
        count = ((span.high - span.low) << span.grain) + 1
        drawn = f"({noise} >> 7) % {count}" if count < 1 << 57 else f"{noise} >> {65 - count.bit_length()}"
        if kind.is_float:
            usual = f"{kind}(i64({drawn}) + {span.low << span.grain}) / {1 << span.grain}.0"
        else:
            usual = f"{kind}(({drawn}) - {-span.low})" if span.low else f"{kind}({drawn})"
        edges = [str(literal(kind, number)) for number in (span.low, span.high, 0)]
    return "".join(f"{noise} >> 59 == {k} ? {edge} : " for k, edge in enumerate(edges)) + usual


def fill_line(random, array):
    if not array.dimensions:
        return f"{array.name} = {random_text(random, array.type, array.span)};"
    names = [f"at{k}" for k in range(len(array.dimensions))]
    key = " + ".join(f"{name} * {1201**k}" for k, name in enumerate(reversed(names)))
    noise = f"noise({key} + {random.randrange(1 << 30)})"
    return f"{array.name}[{', '.join(names)}] = {element_text(random, array.type, array.span, noise)};"
