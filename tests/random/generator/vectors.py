"""Explicit vectors."""

from . import arrays
from .features import expression, leaf, need, statement
from .ranges import around_zero, convert, random_range
from .scope import Variable, constant_axis
from .statements import declare, declare_array, declare_mutable, element_assignment
from .values import BOOL, INDEX, NATURAL, TRUTH, Node, Range, Type, Value, commas


def some_lanes(scope):
    need(scope.kernel.allows("vectors"))
    known = [variable.type.lanes for variable in scope.variables if variable.type.lanes > 1]
    return scope.random.choice(known * 6 + [2, 2, 4, 4, 4, 8, 8, 8, 16, 16, 32, 64])


def vector_with(scope, scalar, depth):
    return scope.value(Type(scalar, some_lanes(scope)), depth)


def union(values):
    span = values[0].span
    for value in values:
        span = span.union(value.span)
    return values[0].type.settle(span)


@leaf(2, is_basic=True)
def broadcast(scope, kind):
    need(kind.lanes != 1)
    a = scope.value(kind.element, 0)
    return Value(kind, a.span, f"{kind}(@)", a)


@leaf(1, is_basic=True)
def iota(scope, kind):
    need(kind.lanes > 1)
    return convert(scope.random, Value(Type("i64", kind.lanes), Range(0, kind.lanes - 1),
                                       f"i64x{kind.lanes}(iota({kind.lanes}))"), kind)


@leaf(1, is_basic=True)
def from_lanes(scope, kind):
    need(1 < kind.lanes <= 8)
    lanes = [scope.value(kind.element, 0) for _ in range(kind.lanes)]
    return Value(kind, union(lanes), f"{kind}({commas(kind.lanes)})", *lanes)


@leaf(8, is_basic=True)
def slice_load(scope, kind):
    """Along any dimension of a new array."""
    need(kind.lanes > 1)
    indices = scope.indices[-2:]
    dimensions = [arrays.dimension_for(scope, index) for index in indices]
    subscripts = [arrays.affine_subscript(scope, dimension, index) for dimension, index in zip(dimensions, indices)]
    if not indices or scope.kernel.chance(0.3):
        dimensions.append(arrays.Dimension(constant_axis(1)))
        subscripts.append("0")
    k = scope.random.choice([-1, -1, 0])
    dimensions[k].extra += kind.lanes - 1
    subscripts[k] = f"{subscripts[k]}..{subscripts[k]} + {kind.lanes}"
    array = arrays.new_parameter(scope, "in", kind.element, random_range(scope.random, kind), dimensions)
    return array.at(subscripts, kind.lanes)


@leaf(3, is_basic=True)
def masked_load(scope, kind):
    """The lanes that are switched off lie outside the array."""
    need(kind.lanes > 1)
    index = scope.pick(scope.indices)
    array = arrays.new_parameter(scope, "in", kind.element, random_range(scope.random, kind),
                                 [arrays.Dimension(index.axis)])
    start = arrays.offset_text(index.name, scope.random.choice([0, 0, -1, -3]))
    at = f"{start} + iota({kind.lanes})"
    return Value(kind, array.span, f"load({array.name}[{start}..{start} + {kind.lanes}], "
                                   f"({at} >= 0) & ({at} < {index.axis.name}))")


@leaf(4, is_basic=True)
def vector_element(scope, kind):
    need(kind.lanes > 1)
    return arrays.element(scope, scope.pick(array for array in scope.arrays if array.type == kind))


@expression(2, is_basic=True)
def shuffle(scope, kind, depth):
    need(kind.lanes > 1)
    source = Type(kind.scalar, scope.random.choice([kind.lanes, kind.lanes, some_lanes(scope)]))
    both = [scope.value(source, depth) for _ in range(2)]
    picks = [scope.random.randrange(2 * source.lanes) for _ in range(kind.lanes)]
    return Value(kind, union(both), f"shuffle(@, @, {picks})", *both)


def lane_number(scope, lanes):
    return scope.value(INDEX, 0, within=Range(0, lanes - 1)) if scope.kernel.chance(0.3) \
        else scope.random.randrange(lanes)


@expression(1.5, is_basic=True)
def lane(scope, kind, depth):
    need(kind.lanes == 1)
    a = vector_with(scope, kind.scalar, depth)
    return Value(kind, a.span, "@[@]", a, lane_number(scope, a.type.lanes))


@expression(2, is_basic=True)
def across(scope, kind, depth):
    need(kind.lanes == 1)
    vector = Type(kind.scalar, some_lanes(scope))
    if kind == BOOL:
        return Value(kind, TRUTH, scope.random.choice(["any(@)", "all(@)"]), scope.value(vector, depth + 1))
    if scope.kernel.chance(0.5):
        a = scope.value(vector, depth)
        return Value(kind, a.span, scope.random.choice(["hmin(@)", "hmax(@)"]), a)
    a = scope.value(vector, depth, within=around_zero(kind, kind.full.high // vector.lanes) if kind.is_signed else None)
    return Value(kind, kind.settle(a.span * Range(1, vector.lanes)), "hsum(@)", a)


@statement(3, is_basic=True)
def vector_variable(scope):
    kind = scope.kernel.any_type(some_lanes(scope))
    return declare(scope, scope.value(kind)) if scope.kernel.chance(0.5) else declare_mutable(scope, kind)


@statement(0.7, is_basic=True)
def array_of_vectors(scope):
    kind = scope.kernel.number_type(some_lanes(scope))
    dimension = arrays.Dimension(constant_axis(scope.random.randint(1, 4)))
    return declare_array(scope, kind, [dimension]) + element_assignment(scope)


@statement(2, is_basic=True)
def lane_assignment(scope):
    variable = scope.pick(variable for variable in scope.assignable if variable.type.lanes > 1)
    return [Node(f"{variable.name}[@] = @;", lane_number(scope, variable.type.lanes),
                 scope.value(variable.type.element, within=variable.span))]


@statement(4, is_basic=True)
def slice_store(scope):
    kind = scope.kernel.any_type(some_lanes(scope))
    indices = arrays.output_indices(scope)
    value = scope.value(kind)
    dimensions = [arrays.dimension_for(scope, index) for index in indices]
    subscripts = [arrays.affine_subscript(scope, dimension, index) for dimension, index in zip(dimensions, indices)]
    k = scope.random.choice([len(indices), len(indices), 0])
    dimensions.insert(k, arrays.Dimension(constant_axis(kind.lanes)))
    subscripts.insert(k, f"0..{kind.lanes}")
    array = arrays.new_parameter(scope, "inout", kind.element, value.span.union(TRUTH), dimensions)
    if scope.kernel.chance(0.4):
        return [Node(f"store({array.at(subscripts)}, @, @);", value, scope.value(kind.of("bool"), 1))]
    return [Node(f"{array.at(subscripts)} = @;", value)]


@statement(1)
def strip_loop(scope):
    """A loop in steps of a vector, with a masked tail. With NATURAL lanes, no result depends on how many they are."""
    need(not scope.parallel_indices and not scope.is_pure)
    kernel, axis = scope.kernel, scope.new_axis()
    lanes = scope.random.choice([NATURAL, NATURAL, 2, 4, 8, 16, 64])
    width = lanes or "lanes(f32)"
    index, live = kernel.new_name("i"), kernel.new_name("live")
    part = f"[{index}..{index} + {width}]"
    body = scope.parallel()
    body.repeated(axis.most)
    block = [Node(f"let {live} = {index} + iota({width}) < {axis.name};")]
    for _ in range(2):
        kind = kernel.number_type(lanes)
        array = arrays.new_parameter(scope, "in", kind.element, random_range(scope.random, kind),
                                     [arrays.Dimension(axis)])
        body.variables += [Variable(kernel.new_name("t"), kind, array.span)]
        block.append(Node(f"let {body.variables[-1].name} = load({array.name}{part}, {live});"))
    value = body.value(kind)
    array = arrays.new_parameter(scope, "out", kind.element, value.span, [arrays.Dimension(axis)])
    block.append(Node(f"store({array.name}{part}, @, {live});", value))
    return [Node(f"{scope.random.choice(['for', 'forall'])} {index} in 0..{axis.name} by {width} @", block)]
