"""Arrays are made to fit the loops that use them, and subscripts to fit the arrays."""

from dataclasses import dataclass, field
from math import prod

from .features import need
from .inputs import fill_line, random_text
from .ranges import convert, random_range
from .scope import Axis, constant_axis
from .values import INDEX, Node, Range, Type, Value, commas, literal

MOST_ELEMENTS = 400000


@dataclass
class Dimension:
    """Subscripts run from `lower` to scale * axis + extra, which is excluded. lower <= 0 <= extra."""

    axis: Axis
    lower: int = 0
    extra: int = 0
    scale: int = 1

    def __str__(self):
        if self.lower == 0:
            return self.end()
        return f"{self.lower}..{self.end()}" if self.extra % 2 else f"{self.lower}..={self.end(-1)}"

    def end(self, plus=0):
        return self.axis.plus(self.extra + plus, self.scale)

    @property
    def most(self):
        return self.axis.most * self.scale + self.extra - self.lower

    @property
    def certain(self):
        """The subscripts that exist at every size; perhaps none."""
        return Range(self.lower, (self.axis.most * self.scale if self.axis.is_constant else 0) + self.extra - 1)


@dataclass(eq=False)
class Array:
    name: str
    mode: str  # in, out, inout, var or const
    type: Type
    span: Range
    dimensions: list
    layout: str = ""
    alignment: str = ""
    bench: list = field(default_factory=list)
    stored_as: str = ""  # the element's type in memory, if it is not `type`
    struct: object = None

    def type_text(self):
        extents = f"[{', '.join(map(str, self.dimensions))}]" if self.dimensions else ""
        return f"{self.stored_as or self.type}{extents}{self.layout}"

    def declaration(self):
        return f"{self.mode} {self.name}: {self.type_text()}{self.alignment}"

    def at(self, subscripts, lanes=1):
        pattern = f"{self.name}[{commas(len(subscripts))}]" if subscripts else self.name
        return Value(Type(self.type.scalar, self.type.lanes * lanes), self.span, pattern, *subscripts,
                     is_firm=self.mode in ("in", "const"))


class Table(Array):
    def declaration(self):
        return f"const {self.name}: {self.type_text()} = [{', '.join(self.bench)}];"


def new_table(scope, kind):
    kernel, random = scope.kernel, scope.random
    dimension = Dimension(constant_axis(random.choice([1, 3, 4, 9, 40])), random.choice([0, 0, -2]))
    span = random_range(random, kind)
    texts = [random_text(random, kind, span) for _ in range(dimension.most)]
    kernel.items.append(Table(kernel.new_item_name("TABLE"), "const", kind, span, [dimension], bench=texts))
    return kernel.items[-1]


def new_parameter(scope, mode, kind, span, dimensions):
    kernel, random = scope.kernel, scope.random
    need(prod(dimension.most for dimension in dimensions) <= MOST_ELEMENTS and len(dimensions) <= 5)
    array = Array(kernel.new_name({"in": "a", "out": "o", "inout": "u"}[mode]), mode, kind, span, dimensions)
    if len(dimensions) > 1 and kernel.sometimes("colmajor", 0.4):
        array.layout = " colmajor"
    if len(dimensions) == 2 and kernel.sometimes("stride", 0.4):
        inner = dimensions[0 if array.layout else 1]
        array.layout += f" stride({inner.end(random.choice([0, 1, 5]) - inner.lower)})"
    if dimensions and kernel.sometimes("align", 0.6):
        array.alignment = f" align({random.choice([16, 32, 64, 128])})"
    if dimensions and mode == "in" and kernel.sometimes("texture", 0.3):
        array.alignment += " texture"
    array.bench = [] if mode == "out" else [fill_line(random, array)]
    kernel.arrays.append(array)
    return array


def dimension_for(scope, index):
    """A dimension that holds an index, and perhaps its neighbours."""
    halo = scope.random.randint(1, 4) if scope.kernel.sometimes("halo", 0.4) else 0
    scale = scope.random.randint(2, 4) if scope.kernel.sometimes("strided", 0.2) else 1
    return Dimension(index.axis, min(0, index.first) * scale - scope.random.choice([0, halo]),
                     max(0, -index.slack) * scale + halo, scale)


def new_input(scope, kind, indices=None, span=None):
    random = scope.random
    if indices is None:
        indices = [index for index in scope.indices if random.random() < 0.7][-3:]
        if scope.kernel.sometimes("transposed", 0.3):
            random.shuffle(indices)
    dimensions = [dimension_for(scope, index) for index in indices]
    if scope.kernel.sometimes("channels", 0.25):
        dimensions.insert(random.choice([0, len(dimensions)]), Dimension(constant_axis(random.choice([2, 3, 4, 50]))))
    return new_parameter(scope, "in", kind, span or random_range(random, kind), dimensions)


def offset_text(text, offset):
    return f"{text} {'+-'[offset < 0]} {abs(offset)}" if offset else text


def affine_subscript(scope, dimension, index, width=1):
    """A subscript that differs for each value of the index, and leaves room for `width` elements."""
    scale = dimension.scale
    least, most = dimension.lower - index.first * scale, dimension.extra + index.slack * scale + scale - width
    need(least <= most)
    offset = 0 if least <= 0 <= most and scope.kernel.chance(0.4) else scope.random.randint(least, most)
    text = offset_text(index.name if scale == 1 else f"{scale} * {index.name}", offset)
    if scope.kernel.sometimes("reversed", 0.15):
        return f"{dimension.end(dimension.lower - width)} - ({text})"
    return text


def indices_along(scope, dimension):
    return [index for index in scope.indices if index.axis is dimension.axis]


def is_inhabited(scope, dimension):
    """Whether the dimension has a subscript that is not negative, whenever this scope runs."""
    return dimension.certain.high >= 0 or any(index.first >= 0 <= index.slack
                                              for index in indices_along(scope, dimension))


def neighbour(scope, index):
    """An index moved by a constant or by another index, as in a convolution."""
    others = [other for other in scope.indices if other is not index and other.trips < 20]
    if others and scope.kernel.chance(0.6):
        return f"{index.name} {scope.random.choice('+-')} {scope.random.choice(others).name}"
    return offset_text(index.name, scope.random.choice([-9, -2, -1, -1, 1, 1, 2, 3, 20]))


def wrapped_subscript(scope, dimension, position):
    need(is_inhabited(scope, dimension))
    if scope.kernel.chance(0.6):
        return Node(f"mod(@, {dimension.end()})", position)
    return Node(f"clamp(@, {dimension.lower}, {dimension.end(-1)})", position)


def computed_subscript(scope, dimension, depth):
    """One that depends on data."""
    kind = scope.kernel.number_type()
    kind = kind if kind.is_integer and kind.scalar != "u64" else Type("i32")
    certain = dimension.certain
    if dimension.axis.is_constant:
        return scope.value(kind, depth, within=certain)
    return wrapped_subscript(scope, dimension, convert(scope.random, scope.value(kind, depth), INDEX))


def sliding_subscript(scope, dimension, index):
    """The sum of two indices, where the dimension has room for it."""
    room = Range(dimension.lower - index.first, dimension.extra + index.slack)
    other = scope.pick(other for other in scope.indices if other is not index and room.holds(other.value().span))
    return f"{index.name} + {other.name}"


def subscript(scope, dimension, depth=0):
    """Any subscript within a dimension."""
    kernel, indices = scope.kernel, indices_along(scope, dimension)
    if depth > 0 and kernel.sometimes("gather", 0.35):
        return computed_subscript(scope, dimension, depth - 1)
    if indices:
        index = scope.random.choice(indices)
        if kernel.sometimes("wrapped", 0.25):
            return wrapped_subscript(scope, dimension, neighbour(scope, index))
        if dimension.scale == 1 and dimension.extra > 0 and kernel.chance(0.3):
            return sliding_subscript(scope, dimension, index)
        return affine_subscript(scope, dimension, index)
    certain = dimension.certain
    need(certain.low <= certain.high)
    fitting = [index.name for index in scope.indices if certain.holds(index.value().span)]
    return scope.random.choice(fitting * 3 + [str(scope.random.randint(certain.low, certain.high))])


def element(scope, array, depth=0):
    return array.at([subscript(scope, dimension, depth) for dimension in array.dimensions])


def readable_array(scope, kind):
    known = [array for array in scope.arrays * 3 + [array for array in scope.kernel.arrays if array.mode == "in"]
             if array.type == kind]
    if known and scope.kernel.chance(0.7):
        return scope.random.choice(known)
    return new_table(scope, kind) if scope.kernel.sometimes("table", 0.15) else new_input(scope, kind)


def tested_element(scope, array):
    """An element at a neighbour that may not exist, behind a test of the boundary."""
    subscripts = [subscript(scope, dimension) for dimension in array.dimensions]
    tests = []
    for k, dimension in enumerate(array.dimensions):
        if indices_along(scope, dimension) and (not tests or scope.kernel.chance(0.5)):
            subscripts[k] = at = neighbour(scope, scope.random.choice(indices_along(scope, dimension)))
            tests.append(f"{at} >= {dimension.lower} && {at} < {dimension.end()}")
    need(tests)
    return Value(array.type, array.span, f"({' && '.join(tests)} ? @ : @)", array.at(subscripts),
                 literal(array.type, 0))


def distinct_subscript(scope, dimension, index):
    if index.first >= 0 <= index.slack and scope.kernel.sometimes("rotated", 0.15):
        return f"mod({offset_text(index.name, scope.random.randint(-5, 5))}, {dimension.end()})"
    return affine_subscript(scope, dimension, index)


def distinct_element(scope, array, indices):
    """An element of an array that no two values of the indices share."""
    subscripts = [None] * len(array.dimensions)
    for index in indices:
        k = scope.pick(k for k, dimension in enumerate(array.dimensions)
                       if dimension.axis is index.axis and subscripts[k] is None)
        subscripts[k] = distinct_subscript(scope, array.dimensions[k], index)
    return array.at([at or str(subscript(scope, dimension)) for at, dimension in zip(subscripts, array.dimensions)])


def output_indices(scope):
    """Every forall index, so that iterations do not meet, and some of the others."""
    need(not scope.is_pure)
    indices = [index for index in scope.indices if index.is_parallel or scope.kernel.chance(0.7)]
    if scope.kernel.sometimes("transposed", 0.3):
        scope.random.shuffle(indices)
    return indices


def new_output(scope, mode, kind, span):
    """A new parameter, and an element of it that belongs to this iteration."""
    indices = output_indices(scope)
    dimensions = [dimension_for(scope, index) for index in indices]
    subscripts = [distinct_subscript(scope, dimension, index) for dimension, index in zip(dimensions, indices)]
    if len(indices) == 2 and all(index.first >= 0 <= index.slack for index in indices) and indices[1].axis.is_constant \
            and scope.kernel.chance(0.4):
        dimensions = [Dimension(indices[0].axis, scale=indices[1].axis.most)]
        subscripts = [f"{indices[1].axis.most} * {indices[0].name} + {indices[1].name}"]
    return new_parameter(scope, mode, kind, span, dimensions).at(subscripts)
