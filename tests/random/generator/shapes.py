"""Whole loop nests of the kinds that the scheduler transforms most, and the kernel that holds them."""

from . import arrays, features
from .features import Unfit, need, shape
from .kernel import Kernel
from .loops import finished_block, forall, open_loops, open_repeat, some_axes
from .ranges import arithmetic, confine, convert, random_range
from .reductions import accumulate, new_reduction, update
from .schedules import propose_schedules
from .scope import Index, Scope, Variable, constant_axis
from .statements import store
from .values import BOOL, Node, Range, literal


def sized_axes(scope, count):
    """Axes that use up the kernel's budget of work."""
    most = max(3, int((scope.kernel.work_limit // scope.trips) ** (1 / count)))
    return [lambda inner: inner.new_axis(most + most // 3)] * count


def plain_input(scope, kind, indices):
    """An element of a new array whose subscripts are just the indices."""
    source = scope.kernel.number_type() if scope.kernel.chance(0.2) else kind
    dimensions = [arrays.Dimension(index.axis, min(0, index.first), max(0, -index.slack)) for index in indices]
    small = Range(0 if source.is_unsigned else -7, 7)
    array = arrays.new_parameter(scope, "in", source, small, dimensions)
    return convert(scope.random, array.at([index.name for index in indices]), kind)


def shuffled(scope, indices):
    return scope.random.sample(indices, len(indices)) if scope.kernel.chance(0.4) else indices


@shape(6, is_basic=True)
def anything(scope):
    return forall(scope)


@shape(2, is_basic=True)
def sequence(scope):
    """Statements outside any forall, around an array that they may all read and write."""
    kind = scope.kernel.number_type()
    axes = [scope.new_axis(70) for _ in range(scope.random.randint(1, 2))]
    array = arrays.new_parameter(scope, "inout", kind, random_range(scope.random, kind),
                                 [arrays.Dimension(axis, extra=scope.random.randint(0, 1)) for axis in axes])
    scope.arrays.append(array)
    scope.owned.append(array)
    return scope.statements(4)


@shape(1.5, is_basic=True)
def whole_reduction(scope):
    def updates(body, reduction):
        return [update(body, reduction, reduction.array.name)]

    return accumulate(scope, scope.kernel.number_type(), "forall", sized_axes(scope, scope.random.randint(1, 2)),
                      updates)


def contraction_term(body, kind, free, summed):
    """Makes the product, or another pairing, of two operands that share the summed indices."""
    batch = free[:-2]
    left = plain_input(body, kind, batch + shuffled(body, free[-2:-1] + summed))
    right = plain_input(body, kind, batch * body.kernel.chance(0.7) + shuffled(body, summed + free[-1:]))
    term = arithmetic(body.kernel, body.random.choice("****+-"), left, right)
    return lambda within: confine(body.random, term, within)


@shape(2.5, is_basic=True)
def contraction(scope):
    kind, random = scope.kernel.number_type(), scope.random
    free_count, summed_count = random.choice([1, 2, 2, 2, 3]), random.choice([1, 1, 1, 2])
    axes = sized_axes(scope, free_count + summed_count)
    if scope.kernel.chance(0.2):
        axes[1:] = [constant_axis(random.randint(2, 9)) for _ in axes[1:]]
    if scope.kernel.chance(0.5):
        head, body = open_loops(scope, "forall", axes, is_plain=True)
        indices = shuffled(scope, body.indices)
        free, summed = indices[:free_count], indices[free_count:]
        reduction = new_reduction(body, kind, [arrays.Dimension(index.axis) for index in free])
        target = reduction.array.at([index.name for index in free])
        return [Node("@ @", head, [update(body, reduction, target, contraction_term(body, kind, free, summed))])]

    def updates(inner, reduction):
        term = contraction_term(inner, kind, inner.indices[:free_count], inner.indices[free_count:])
        return [update(inner, reduction, reduction.array.name, term)]

    head, body = open_loops(scope, "forall", axes[:free_count], is_plain=True)
    word = random.choice(["for", "forall"])
    return [Node("@ @", head, accumulate(body, kind, word, axes[free_count:], updates, is_plain=True))]


@shape(1.2, is_basic=True)
def transpose(scope):
    kind = scope.kernel.any_type()
    head, body = open_loops(scope, "forall", sized_axes(scope, scope.random.choice([2, 2, 3])), is_plain=True)
    order = body.indices[::-1] if scope.kernel.chance(0.6) else shuffled(scope, body.indices)
    array = arrays.new_parameter(body, "in", kind, random_range(scope.random, kind),
                                 [arrays.Dimension(index.axis) for index in order])
    value = array.at([index.name for index in order])
    if not kind.is_bool and scope.kernel.chance(0.4):
        value = arithmetic(scope.kernel, scope.random.choice("+*"), value, body.value(kind, 0))
    return [Node("@ @", head, store(body, value))]


def open_interior(scope, axes, radius):
    body = scope.parallel()
    for axis in axes:
        body.enter(Index(scope.kernel.new_name("i"), axis, radius, radius, True))
    bounds = [f"{index.name} in {radius}..{index.axis.plus(-radius)}" for index in body.indices[len(scope.indices):]]
    return Node(f"forall {', '.join(bounds)}"), body


def stencil_point(body, array, indices, edges):
    """A neighbour. `edges` says how it stays inside: by the loops' bounds, by wrapping, or by a test."""
    if edges == "tested" and body.kernel.chance(0.7):
        return arrays.tested_element(body, array)
    subscripts = []
    for index in indices:
        reach = index.first if edges == "interior" else 2 * (edges == "wrapped")
        at = arrays.offset_text(index.name, body.random.choice([0, body.random.randint(-reach, reach)]))
        subscripts.append(f"mod({at}, {index.axis.name})" if edges == "wrapped" and at != index.name else at)
    return array.at(subscripts)


def weighted_sum(body, points):
    total = None
    for point in points:
        if body.kernel.chance(0.4):
            point = arithmetic(body.kernel, "*", literal(point.type, body.random.randint(2, 5)), point)
        total = arithmetic(body.kernel, body.random.choice("++-"), total, point) if total else point
    return total


def stencil_sweep(scope, target, fields):
    edges = scope.random.choice(["interior"] * 4 + ["wrapped", "tested"])
    axes = [dimension.axis for dimension in target.dimensions]
    head, body = open_interior(scope, axes, scope.random.choice([1, 1, 1, 2]) * (edges == "interior"))
    indices = body.indices[len(scope.indices):]
    is_next = len(fields) == 1 or scope.kernel.chance(0.5)
    sources = [field for field in fields if is_next or field is not target]
    points = [stencil_point(body, scope.random.choice(sources), indices, edges)
              for _ in range(scope.random.randint(2, 6))]
    if scope.kernel.chance(0.3):
        points.append(plain_input(body, target.type, indices))
    value = confine(scope.random, weighted_sum(body, points), target.span)
    write = Node(f"{'next ' * is_next}{target.at([index.name for index in indices])} = @;", value)
    if scope.kernel.chance(0.1):
        write = Node("if @ @", body.value(BOOL, 1), [write])
    return Node("@ @", head, [write])


@shape(2.5, is_basic=True)
def time_steps(scope):
    kind, rank = scope.kernel.number_type(), scope.random.choice([1, 2, 2, 2, 3])
    head, steps = open_repeat(scope, scope.random.choice([1, 2, 3, 4, 5, 9, 14]))
    sizing, axes = steps.inner(), []
    for make_axis in sized_axes(steps, rank):
        axes.append(make_axis(sizing))
        sizing.repeated(axes[-1].most)
    is_free = kind.is_unsigned or kind.is_float and scope.kernel.is_strict
    span = kind.full if is_free and kind.is_unsigned else random_range(scope.random, kind)
    fields = [arrays.new_parameter(scope, "inout", kind, span, [arrays.Dimension(axis) for axis in axes])
              for _ in range(scope.random.choice([1, 1, 1, 2]))]
    for field in fields:
        field.span = kind.full if is_free else span
    return [Node("@ @", head, [stencil_sweep(steps, field, fields) for field in fields])]


@shape(1.5, is_basic=True)
def image_filter(scope):
    """Narrow pixels with interleaved channels, summed in a wider type."""
    kernel, random = scope.kernel, scope.random
    pixel, wide = kernel.number_type(), kernel.number_type()
    if kernel.chance(0.6):
        pixel, wide = pixel.of(random.choice(["u8", "u8", "i8", "u16", "i16"])), wide.of("i32")
    head, body = open_interior(scope, [scope.new_axis(12), scope.new_axis(150)][random.randint(0, 1):], 1)
    indices = list(body.indices)
    channel = Index(kernel.new_name("c"), constant_axis(random.randint(2, 4)), is_parallel=True)
    body.enter(channel)
    image = arrays.new_parameter(scope, "in", pixel, pixel.full if pixel.bits <= 16 else random_range(random, pixel),
                                 [arrays.Dimension(index.axis) for index in body.indices])
    points = [image.at([arrays.offset_text(index.name, random.randint(-1, 1)) for index in indices]
                       + [channel.name if kernel.chance(0.9) else "0"]) for _ in range(random.randint(1, 6))]
    total = weighted_sum(body, [convert(random, point, wide) for point in points])
    if pixel.is_integer and wide.is_integer:
        total = confine(random, total, pixel.full)
    return [Node(f"@, {channel.name} in 0..{channel.axis.name} @", head, store(body, convert(random, total, pixel)))]


@shape(1.5, is_basic=True)
def convolution(scope):
    kind, random = scope.kernel.number_type(), scope.random
    head, body = open_loops(scope, "forall", some_axes(scope, [1, 2]), is_plain=True)
    along = random.choice(body.indices)

    def updates(inner, reduction):
        tap = inner.indices[-1]
        reach = tap.value().span
        padded = arrays.Dimension(along.axis, min(0, reach.low), max(0, reach.high))
        at = random.choice([f"{along.name} + {tap.name}", f"mod({along.name} + {tap.name}, {padded.end()})",
                            f"clamp({along.name} - {tap.name}, 0, {padded.end(-1)})"])
        signal = arrays.new_parameter(inner, "in", kind, Range(0, 7), [
            padded if index is along else arrays.Dimension(index.axis) for index in body.indices])
        sample = signal.at([at if index is along else index.name for index in body.indices])
        term = arithmetic(scope.kernel, "*", sample, plain_input(inner, kind, [tap]))
        return [update(inner, reduction, reduction.array.name, lambda within: confine(random, term, within))]

    taps = constant_axis(random.choice([3, 5, 8, 16]))
    return [Node("@ @", head, accumulate(body, kind, random.choice(["for", "for", "forall"]), [taps], updates))]


@shape(1.5, is_basic=True)
def elements(scope):
    """An outer forall with local arrays and inner foralls."""
    scope.kernel.switches["shared_array"] = True
    scope.kernel.statements_left += 4
    head, body = open_loops(scope, "forall", [scope.new_axis(37)])
    return [Node("@ @", head, finished_block(body))]


def make_body(kernel):
    scope = Scope(kernel)
    if kernel.chance(0.2):
        kind = kernel.any_type()
        scope.returns, kernel.result_type = Variable("", kind, kind.full), kind
    body = features.draw(features.SHAPES, scope)
    if kernel.chance(0.2):
        body += features.draw(features.SHAPES, scope)
    if kernel.result_type:
        body.append(Node("return @;", scope.value(kernel.result_type)))
    need(kernel.result_type or any(array.mode != "in" for array in kernel.arrays))
    return body


def random_kernel(seed, is_strict):
    """The same kernel for the same arguments. If `is_strict`, its results are exact only under --strict-fp."""
    kernel = Kernel(seed, is_strict)
    while True:
        try:
            kernel.body = make_body(kernel)
            break
        except Unfit:
            kernel.result_type = None
            kernel.statements_left = max(kernel.statements_left, 3)
    if kernel.chance(0.35):
        propose_schedules(kernel)
    return kernel
