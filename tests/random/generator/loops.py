"""for, forall, while and repeat."""

from . import arrays
from .features import Unfit, need, statement
from .scope import Index, Variable, constant_axis
from .statements import assign, declare_array, publish
from .values import BOOL, INDEX, Essential, Node, Range, Type


def new_index(scope, axis, is_parallel, is_plain=False):
    first = slack = 0
    if not is_plain and scope.kernel.sometimes("margins", 0.4):
        first, slack = scope.random.choice([-2, 0, 1, 1, 2, 5]), scope.random.choice([-1, 0, 1, 1, 3])
    return Index(scope.kernel.new_name("i"), axis, first, slack, is_parallel)


def range_text(scope, index):
    """Bounds that keep within the index's own. `scope` is outside the loop."""
    kernel, random = scope.kernel, scope.random
    start, end, last = str(index.first), index.axis.plus(-index.slack), index.axis.plus(-index.slack - 1)
    if scope.indices and kernel.sometimes("triangular", 0.25):
        other = random.choice(scope.indices).name
        return Node(random.choice([f"max({other}, {start})..{end}", f"{start}..min({other} + 1, {end})"]))
    if kernel.sometimes("data_bounds", 0.25):
        return Node(f"{start} + @..{end} - @", *(scope.value(INDEX, 0, within=Range(0, 5)) for _ in range(2)))
    if kernel.sometimes("steps", 0.35):
        step = random.choice([1, 2, 3, 8])
        return Node(random.choice([f"{start}..{end} by {step}", f"{last}..={start} by -{step}",
                                   f"{last}..{index.first - 1} by -{step}"]))
    return Node(f"{start}..={last}" if kernel.chance(0.15) else f"{start}..{end}")


def plain_range(scope, index):
    """The whole axis, or a triangle as in a symmetric product or a factorisation."""
    end = index.axis.name
    outer = [other.name for other in scope.indices if other.first >= 0]
    if not outer or not scope.kernel.sometimes("plain_triangle", 0.25):
        return Node(f"0..{end}")
    other = scope.random.choice(outer)
    return Node(scope.random.choice([f"{other}..{end}", f"{other} + 1..{end}", f"0..min({other} + 1, {end})"]))


def open_loops(scope, word, axes, is_plain=False):
    """The head of a loop over some axes, and the scope of its body."""
    body = scope.parallel() if word == "forall" else scope.inner(jumps=("break", "continue") * (len(axes) == 1))
    heads = []
    for axis in axes:
        index = new_index(body, axis(body) if callable(axis) else axis, word == "forall", is_plain)
        bounds = plain_range(body, index) if is_plain else range_text(body, index)
        heads.append(Node(f"{index.name} in @", bounds))
        body.enter(index)
    return Node(f"{word} {', '.join('@' * len(heads))}", *heads), body


def some_axis(scope):
    known = [dimension.axis for array in scope.arrays for dimension in array.dimensions]
    return scope.random.choice(known) if known and scope.kernel.chance(0.6) else scope.new_axis()


def some_axes(scope, counts):
    count = scope.random.choice(counts)
    most = {1: 1100, 2: 150, 3: 37}[count]
    return [some_axis if scope.arrays else lambda inner: inner.new_axis(most)] * count


def finished_block(body):
    """Statements that end by writing out the variables which they declared."""
    known = len(body.variables)
    block = body.statements()
    for variable in [variable for variable in body.variables[known:] if not variable.is_element][-2:]:
        try:
            block += publish(body, variable)
        except Unfit:
            pass
    return block


@statement(2, is_basic=True)
def forall(scope):
    scope.need_room()
    head, body = open_loops(scope, "forall", some_axes(scope, [1, 1, 2, 2, 3]))
    return [Node("@ @", head, finished_block(body))]


def fill(scope, array, is_next=False):
    """A forall in which each iteration writes its own element of an array that this scope owns."""
    axes = [dimension.axis for dimension in array.dimensions if scope.kernel.chance(0.9)]
    need(axes)
    outside = scope.inner(arrays=[other for other in scope.arrays if is_next or other is not array])
    head, body = open_loops(outside, "forall", axes)
    target = arrays.distinct_element(body, array, body.indices[len(scope.indices):])
    if is_next:
        body.arrays += [array] * 3
    else:
        body.variables.append(Variable(str(target), array.type, array.span, is_element=True))
    block = body.statements(1) if scope.kernel.chance(0.3) else []
    if is_next:
        write = [Node(f"next {target} = @;", body.value(array.type, 2, within=array.span))]
    else:
        write = assign(body, target, array.span)
    if scope.kernel.chance(0.2):
        write = [Node("if @ @", body.value(BOOL, 1), write)]
    return [Node("@ @", head, block + write)]


@statement(4, is_basic=True)
def fill_owned(scope):
    scope.need_room()
    return fill(scope, scope.pick(scope.owned), scope.kernel.sometimes("next", 0.5))


@statement(2)
def shared_array(scope):
    """A local array that one forall writes and the next reads."""
    scope.need_room()
    axes = [scope.new_axis(scope.random.choice([5, 9, 70])) for _ in range(scope.random.randint(1, 2))]
    block = declare_array(scope, scope.kernel.number_type(), [arrays.Dimension(axis) for axis in axes])
    block += fill(scope, scope.owned[-1])
    head, body = open_loops(scope, "forall", axes)
    block.append(Node("@ @", head, finished_block(body)))
    return block


@statement(3)
def for_loop(scope):
    scope.need_room()
    unroll = ""
    axes = some_axes(scope, [1, 1, 1, 2])
    if scope.kernel.chance(0.5):
        axes = [constant_axis(scope.random.randint(1, 5)) for _ in axes]
    head, body = open_loops(scope, "for", axes)
    if scope.kernel.sometimes("unroll", 0.5):
        unroll = f" unroll({scope.random.randint(2, 4)})"
    return [Node(f"@{unroll} @", head, finished_block(body))]


@statement(1)
def unrolled_loop(scope):
    scope.need_room()
    first, count = scope.random.randint(-2, 1), scope.random.randint(1, 4)
    index = Index(scope.kernel.new_name("i"), constant_axis(count), first)
    body = scope.inner(jumps=("break", "continue"))
    body.enter(index)
    bounds = scope.random.choice([f"{first}..{count}", f"{count - 1}..={first} by -1", f"{first}..{count} by 2"])
    return [Node(f"for {index.name} in {bounds} unroll @", body.statements())]


@statement(2)
def while_loop(scope):
    scope.need_room()
    most = scope.random.randint(2, 9)
    counter = Variable(scope.kernel.new_name("w"), Type(scope.random.choice(["i32", "i64", "u8"])), Range(0, most))
    body = scope.inner(jumps=("break", "continue"))
    body.repeated(most)
    body.variables.append(counter)
    limit = scope.value(counter.type, 1, within=counter.span)
    condition = Node(f"{counter.name} < @ && @", limit, scope.value(BOOL, 1)) if scope.kernel.chance(0.6) \
        else Node(f"{counter.name} < @", limit)
    block = [Essential(f"{counter.name} += 1;")] + body.statements()
    scope.variables.append(counter)
    return [Node(f"var {counter.declaration()} = 0;"), Node("while @ @", condition, block)]


def open_repeat(scope, most):
    body = scope.inner(jumps=())
    body.repeated(most)
    if scope.kernel.chance(0.3):
        return Node(f"repeat {most}"), body
    name = scope.kernel.new_name("steps")
    scope.kernel.values.append(Variable(name, INDEX, Range(0, most), bench=[f"{name} = {most};"]))
    return Node(f"repeat {name}"), body


@statement(0.7)
def repeat(scope):
    scope.need_room()
    head, body = open_repeat(scope, scope.random.randint(1, 4))
    return [Node("@ @", head, body.statements())]
