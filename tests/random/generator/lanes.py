"""Loops whose lanes part ways: they leave an inner loop at different times, scatter, or keep arrays of their own."""

from . import arrays
from .features import shape
from .loops import open_loops
from .ranges import arithmetic, confine
from .reductions import new_reduction, update
from .scope import Variable, constant_axis
from .shapes import plain_input, sized_axes
from .statements import declare_array, publish, store
from .values import Essential, Node, Range, Type, literal


def open_lanes(scope, inner_trips):
    """A forall that leaves room for a loop inside it."""
    sizing = scope.inner()
    sizing.repeated(inner_trips)
    return open_loops(scope, "forall", sized_axes(sizing, scope.random.choice([1, 1, 2])), is_plain=True)


def declare_state(body, kind):
    state = Variable(body.kernel.new_name("v"), kind, Range(0 if kind.is_unsigned else -100, 100))
    start = confine(body.random, plain_input(body, kind, body.indices), state.span)
    body.variables.append(state)
    body.assignable.append(state)
    return state, Node(f"var {state.declaration()} = @;", start)


def advance(body, state, others):
    term = body.random.choice(others).value() if body.kernel.chance(0.6) else literal(state.type, 3)
    value = arithmetic(body.kernel, body.random.choice("++-*"), state.value(), term)
    return Node(f"{state.name} = @;", confine(body.random, value, state.span))


def state_test(body, states):
    state = body.random.choice(states)
    return Node(f"{state.name} {body.random.choice(['<', '<', '>', '!='])} @",
                literal(state.type, body.random.choice([1, 4, 20, 60])))


def wandering_steps(body, states):
    """Updates of the states, among jumps that depend on them."""
    kernel, random = body.kernel, body.random
    block = [advance(body, state, states) for state in states] + (body.statements(1) if kernel.chance(0.3) else [])
    for _ in range(random.choice([0, 0, 1, 1, 2])):
        jump = [advance(body, states[0], states)] * kernel.chance(0.3) + [Node(f"{random.choice(body.jumps)};")]
        if kernel.chance(0.3):
            jump = [Node("if @ @", state_test(body, states), jump), advance(body, states[-1], states)]
        block.insert(random.randint(0, len(block)), Node("if !(@) @", state_test(body, states), jump))
    return block


@shape(2, is_basic=True)
def escape_time(scope):
    kernel, random = scope.kernel, scope.random
    most, kind = random.randint(2, 12), kernel.number_type()
    head, body = open_lanes(scope, most)
    states, block = map(list, zip(*[declare_state(body, kind) for _ in range(random.randint(1, 3))]))
    counter = Variable(kernel.new_name("w"), Type(random.choice(["i32", "i32", "i64", "u8"])), Range(0, most + 1))
    limit = body.value(counter.type, 0, within=Range(0, most)) if kernel.chance(0.4) else literal(counter.type, most)
    block.append(Node(f"var {counter.declaration()} = {random.choice([0, 0, 1])};"))
    body.variables.append(counter)
    inner = body.inner(jumps=("break", "break", "continue"))
    inner.repeated(most)
    steps = wandering_steps(inner, states)
    may_skip = "continue" in "".join(map(str, steps))
    steps.insert(0 if may_skip else random.randint(0, len(steps)), Essential(f"{counter.name} += 1;"))
    tests = [Node(f"{counter.name} < @", limit), state_test(body, states)]
    random.shuffle(tests)
    loop = Node("while @ && @", *tests) if kernel.chance(0.7) else Node(f"for {kernel.new_name('i')} in 0..{most}")
    block.append(Node("@ @", loop, steps))
    for variable in [counter] + [state for state in states if kernel.chance(0.6)]:
        block += publish(body, variable)
    return [Node("@ @", head, block)]


@shape(1, is_basic=True)
def histogram(scope):
    kernel, random = scope.kernel, scope.random
    head, body = open_lanes(scope, 1)
    bins = arrays.Dimension(constant_axis(random.choice([2, 8, 8, 13, 256])))
    reduction = new_reduction(body, kernel.number_type(), [bins])
    key = Type(random.choice(["u8", "i32"]))
    keys = arrays.new_input(body, key, body.indices, bins.certain)
    target = reduction.array.at([arrays.element(body, keys)])
    kind = reduction.array.type
    weight = plain_input(body, kind, body.indices) if kernel.chance(0.5) else literal(kind, 1)
    return [Node("@ @", head, [update(body, reduction, target, lambda within: confine(random, weight, within))])]


@shape(1, is_basic=True)
def private_array(scope):
    kernel, random = scope.kernel, scope.random
    axis, kind = constant_axis(random.choice([3, 6, 20])), kernel.number_type()
    head, body = open_lanes(scope, axis.most)
    block = declare_array(body, kind, [arrays.Dimension(axis)])
    array = body.owned[-1]
    loop, inner = open_loops(body, "for", [axis], is_plain=True)
    value = confine(random, plain_input(inner, kind, inner.indices), array.span)
    block.append(Node("@ @", loop, [Node("@ = @;", array.at([inner.indices[-1].name]), value)] + inner.statements(1)))
    place = arrays.computed_subscript(body, array.dimensions[0], 1)
    return [Node("@ @", head, block + store(body, array.at([place])))]


@shape(2, is_basic=True)
def scan(scope):
    """A loop in order along each row or column, whose statements hand values to each other and to the next turn."""
    kernel, random, kind = scope.kernel, scope.random, scope.kernel.number_type()
    across, along = sized_axes(scope, 2)
    head, body = open_loops(scope, "forall", [across], is_plain=True)
    states, block = map(list, zip(*[declare_state(body, kind) for _ in range(random.randint(1, 3))]))
    loop, inner = open_loops(body, "for", [along], is_plain=True)
    sample = Variable(kernel.new_name("t"), kind, states[0].span)
    order = inner.indices[::random.choice([1, -1, -1])]
    steps = [advance(inner, state, states + [sample] * 2) for state in states]
    if kernel.chance(0.6):
        record = [Node(f"{states[0].name} = {sample.name};")] + steps[1:]
        steps = [Node(f"if {sample.name} {random.choice(['<', '>', '>='])} {states[0].name} @", record)]
    if kernel.chance(0.4):
        place = random.randint(0, len(steps))
        steps[place:place] = publish(inner, random.choice(states))
    value = confine(random, plain_input(inner, kind, order), sample.span)
    steps.insert(0, Essential(f"let {sample.name} = @;", value))
    block.append(Node("@ @", loop, steps))
    return [Node("@ @", head, block + [line for state in states for line in publish(body, state)])]
