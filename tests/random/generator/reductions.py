"""Reductions into variables, rows and scattered elements. Sums are kept exact, so their order cannot show."""

from dataclasses import dataclass

from . import arrays
from .features import need, statement
from .loops import open_loops, some_axes
from .ranges import around_zero, random_range
from .scope import Variable, constant_axis
from .statements import publish
from .values import BOOL, SIGNIFICAND_BITS, Node, Range, Type, Value, literal


@dataclass
class Reduction:
    """Updates of one kind to a variable or to any element of an array. `span` holds whatever they have reached."""

    array: arrays.Array
    operation: str
    span: Range
    trips: int  # of the scope that declared it


def choose_operation(scope, kind):
    if kind.is_bool:
        return scope.random.choice("&|^")
    return scope.random.choice(["+"] * 5 + ["min", "max", "*"] + list("&|^") * kind.is_integer)


def starting_range(scope, kind, operation):
    if operation in "+*" and not kind.is_unsigned:
        return around_zero(kind, 3, 2)
    return kind.full if operation in "&|^" else random_range(scope.random, kind)


def summand_range(scope, reduction):
    """What one more statement may add each time that it runs; this takes half of the room that is left."""
    kind, span = reduction.array.type, reduction.span
    if kind.is_unsigned or kind.is_float and scope.kernel.is_strict:
        reduction.span = kind.full
        return kind.full
    capacity = 1 << SIGNIFICAND_BITS[kind.scalar] - span.grain if kind.is_float else kind.full.high
    runs = scope.trips // reduction.trips
    each = (capacity - span.magnitude) // (2 * runs)
    need(each >= 1)
    reduction.span = around_zero(kind, span.magnitude + each * runs, span.grain)
    return around_zero(kind, each, span.grain)


def update(scope, reduction, target, make_term=None):
    kind, operation = reduction.array.type, reduction.operation
    make_term = make_term or (lambda within: scope.value(kind, within=within))
    if operation in ("min", "max"):
        return Node(f"{target} = {operation}({target}, @);", make_term(reduction.span))
    if operation == "+":
        return Node(f"{target} {scope.random.choice('++-')}= @;", make_term(summand_range(scope, reduction)))
    if operation != "*":
        return Node(f"{target} {operation}= @;", make_term(kind.full))
    if kind.is_unsigned:
        reduction.span = kind.full
        return Node(f"{target} *= @ | 1;", make_term(kind.full))
    sign = Value(kind, Range(-1, 1), "(@ ? @ : @)", scope.value(BOOL, 1), literal(kind, 1), literal(kind, -1))
    return Node(f"{target} *= @;", sign)


@statement(8, is_basic=True)
def update_known(scope):
    reduction = scope.pick(scope.reductions)
    return [update(scope, reduction, arrays.element(scope, reduction.array, 1))]


def new_reduction(scope, kind, dimensions):
    """One into a new parameter."""
    need(not scope.is_pure)
    operation = choose_operation(scope, kind)
    span = starting_range(scope, kind, operation)
    return Reduction(arrays.new_parameter(scope, "inout", kind, span, dimensions), operation, span, 1)


@statement(2)
def reduce_to_parameter(scope):
    """Into a scalar, or along some of the indices."""
    need(scope.parallel_indices)
    indices = [index for index in scope.indices if scope.kernel.chance(0.5)]
    reduction = new_reduction(scope, scope.kernel.any_type(), [arrays.dimension_for(scope, i) for i in indices])
    scope.reductions.append(reduction)
    return [update(scope, reduction, arrays.element(scope, reduction.array))]


@statement(1.5)
def scatter(scope):
    need(scope.parallel_indices)
    bins = arrays.Dimension(constant_axis(scope.random.choice([2, 5, 256, 3000])))
    if scope.kernel.chance(0.4):
        bins = arrays.Dimension(scope.new_axis(), extra=1)
    reduction = new_reduction(scope, scope.kernel.any_type(), [bins])
    return [update(scope, reduction, reduction.array.at([arrays.computed_subscript(scope, bins, 1)]))]


def accumulate(scope, kind, word, axes, make_updates, is_plain=False):
    """A variable, a loop that reduces into it, and its value written out."""
    operation = choose_operation(scope, kind)
    span = starting_range(scope, kind, operation)
    array = arrays.Array(scope.kernel.new_name("s"), "var", kind, span, [])
    reduction = Reduction(array, operation, span, scope.trips)
    start = scope.value(kind, 0, within=span) if scope.kernel.chance(0.4) else literal(kind, int(operation == "*"))
    head, body = open_loops(scope, word, axes, is_plain)
    body.reductions.append(reduction)
    block = [Node(f"var {array.name}: {kind} = @;", start), Node("@ @", head, make_updates(body, reduction))]
    result = Variable(array.name, kind, reduction.span)
    if not scope.is_pure:
        block += publish(scope, result)
    scope.variables.append(result)
    return block


@statement(3)
def reduce_to_variable(scope):
    scope.need_room()

    def updates(body, reduction):
        before = body.statements() if scope.kernel.chance(0.5) else []
        return before + [update(body, reduction, reduction.array.name)]

    kind = Type("bool") if scope.kernel.chance(0.05) else scope.kernel.number_type()
    return accumulate(scope, kind, scope.random.choice(["for", "forall"]), some_axes(scope, [1, 1, 2]), updates)
