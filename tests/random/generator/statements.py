"""Declarations, assignments and branches."""

from . import arrays
from .features import need, statement
from .ranges import OPERATORS, around_zero, random_range
from .scope import Variable, constant_axis
from .values import BOOL, INTEGERS, Node, Range, Type


def declare(scope, value):
    name = scope.kernel.new_name("t")
    scope.variables.append(Variable(name, value.type, value.span, value.is_firm))
    return [Node(f"let {name} = @;", value)]


def declare_mutable(scope, kind):
    variable = Variable(scope.kernel.new_name("v"), kind, random_range(scope.random, kind))
    if scope.kernel.chance(0.15):
        line = Node(f"var {variable.declaration()};")
    else:
        line = Node(f"var {variable.declaration()} = @;", scope.value(kind, within=variable.span))
    scope.variables.append(variable)
    scope.assignable.append(variable)
    return [line]


def store(scope, value):
    """Writes a scalar where the check will see it."""
    mode = scope.random.choice(["out", "inout"])
    target = arrays.new_output(scope, mode, value.type, value.span.union(Range(0, 1)))
    if scope.kernel.sometimes("reuse_element", 0.5):
        place = Variable(str(target), target.type, target.span, is_element=True)
        scope.variables.append(place)
        scope.assignable.append(place)
    return [Node("@ = @;", str(target), value)]


def publish(scope, variable):
    """Writes a variable out, so that the work on it is not dead."""
    value = variable.value()
    if value.type.lanes > 1:
        value.parts.append(f"[{scope.random.randrange(value.type.lanes)}]")
        value.type = value.type.element
    return store(scope, value)


def assign(scope, target, span):
    """`=`, or an update that cannot leave the range."""
    kind, random = target.type, scope.random
    symbol = random.choice(["", "", "+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"])
    is_free = span == kind.full and not kind.is_signed and not kind.is_bool
    if symbol in OPERATORS and is_free and (kind.is_unsigned or symbol != "*" or scope.kernel.is_strict):
        value = scope.value(kind)
    elif symbol in ("&", "|", "^") and span == kind.full and not kind.is_float:
        value = scope.value(kind)
    elif symbol in ("/", "%", ">>") and kind.is_integer or symbol == "<<" and is_free and kind.is_unsigned:
        value = scope.value(kind, 1, within=Range(1, 7))
    else:
        symbol, value = "", scope.value(kind, within=span)
    return [Node(f"{target} {symbol}= @;", value)]


@statement(3, is_basic=True)
def let(scope):
    return declare(scope, scope.value(scope.kernel.any_type()))


@statement(3, is_basic=True)
def var(scope):
    return declare_mutable(scope, scope.kernel.any_type())


@statement(6, is_basic=True)
def assignment(scope):
    variable = scope.pick(scope.assignable)
    return assign(scope, variable.value(), variable.span)


@statement(4, is_basic=True)
def output(scope):
    need(not scope.is_pure)
    return store(scope, scope.value(scope.kernel.any_type()))


@statement(2, is_basic=True)
def update_in_place(scope):
    kind = scope.kernel.any_type()
    target = arrays.new_output(scope, "inout", kind, random_range(scope.random, kind))
    place = Variable(str(target), kind, target.span, is_element=True)
    scope.variables.append(place)
    scope.assignable.append(place)
    return assign(scope, target, target.span)


def declare_array(scope, kind, dimensions):
    kernel = scope.kernel
    array = arrays.Array(kernel.new_name("l"), "var", kind, random_range(scope.random, kind), dimensions)
    size = 1
    for dimension in dimensions:
        size *= dimension.most
    need(size * scope.trips <= 4 * kernel.work_limit)
    if len(dimensions) > 1 and kernel.sometimes("colmajor", 0.3):
        array.layout = " colmajor"
    scope.arrays.append(array)
    scope.owned.append(array)
    return [Node(f"var {array.name}: {array.type_text()};")]


@statement(1.5)
def local_array(scope):
    scope.need_room()
    random = scope.random
    dimensions = [arrays.Dimension(constant_axis(random.randint(1, 6)), random.choice([0, 0, -1]))
                  for _ in range(random.randint(1, 2))]
    if scope.kernel.chance(0.3):
        dimensions[0] = arrays.Dimension(scope.new_axis(), extra=1)
    return declare_array(scope, scope.kernel.any_type(), dimensions) + element_assignment(scope)


@statement(5, is_basic=True)
def element_assignment(scope):
    array = scope.pick(scope.owned)
    return assign(scope, arrays.element(scope, array, 1), array.span)


@statement(3)
def branch(scope):
    scope.need_room()
    pattern, operands = "if @ @", [scope.value(BOOL, 2), scope.inner().statements()]
    if scope.kernel.chance(0.2):
        pattern += " else if @ @"
        operands += [scope.value(BOOL, 1), scope.inner().statements()]
    if scope.kernel.chance(0.5):
        pattern += " else @"
        operands.append(scope.inner().statements())
    return [Node(pattern, *operands)]


@statement(1)
def match(scope):
    scope.need_room()
    random = scope.random
    kind = Type(random.choice(INTEGERS))
    span = around_zero(kind, 4)
    labels = random.sample(range(span.low, span.high + 1), 4)
    cases = [f"{labels[0]}", f"{labels[1]}, {labels[2]}", f"{labels[3]}"][:random.randint(1, 3)]
    cases += ["else"] * scope.kernel.chance(0.6)
    arms = [Node(f"{case} => @", scope.inner().statements(1)) for case in cases]
    return [Node("match @ @", scope.value(kind, 1, within=span), arms)]


@statement(4)
def jump(scope):
    word = scope.pick(scope.jumps)
    before = scope.inner().statements(1) if scope.kernel.chance(0.3) else []
    return [Node("if @ @", scope.value(BOOL, 1), before + [Node(f"{word};")])]


@statement(2)
def early_return(scope):
    need(scope.returns)
    value = scope.value(scope.returns.type, within=scope.returns.span)
    return [Node("if @ @", scope.value(BOOL, 1), [Node("return @;", value)])]
