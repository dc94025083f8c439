"""Structs and 16-bit floats."""

from dataclasses import dataclass

from . import arrays
from .features import expression, leaf, need, statement
from .inputs import element_text, fill_line
from .ranges import random_range
from .scope import Variable
from .values import WILD, Node, Range, Type, Value, commas

HALVES = ("f16", "bf16")
F32 = Type("f32")


@dataclass(eq=False)
class Struct:
    name: str
    fields: list  # of Variable

    def declaration(self):
        return f"struct {self.name} {{ {', '.join(field.declaration() for field in self.fields)} }}"


def new_struct(scope, kind):
    """One with a field of the given type."""
    kernel, random = scope.kernel, scope.random
    kinds = [kind] + [kind if kernel.chance(0.4) else kernel.any_type() for _ in range(random.randint(0, 3))]
    random.shuffle(kinds)
    fields = [Variable(kernel.new_name("m"), kind, random_range(random, kind)) for kind in kinds]
    kernel.items.append(Struct(kernel.new_item_name("S"), fields))
    return kernel.items[-1]


def hold_structs(scope, array, struct):
    """Turns a new array into one of structs."""
    def constructor(key):
        texts = [element_text(scope.random, field.type, field.span, f"{key} + {77 * k}")
                 for k, field in enumerate(struct.fields)]
        return f"{struct.name}({', '.join(texts)})"

    array.stored_as, array.struct, array.type = struct.name, struct, Type("struct")
    array.layout = array.layout.partition(" stride")[0]
    array.bench = [] if array.mode == "out" else [fill_line(scope.random, array, constructor)]


@leaf(2)
def struct_field(scope, kind):
    need(kind.lanes == 1 and scope.indices)
    known = [array for array in scope.kernel.arrays if array.mode == "in" and array.struct
             and any(field.type == kind for field in array.struct.fields)]
    if not known:
        known.append(arrays.new_input(scope, F32, scope.indices[-2:]))
        hold_structs(scope, known[0], new_struct(scope, kind))
    array = scope.random.choice(known)
    field = scope.pick(field for field in array.struct.fields if field.type == kind)
    return Value(kind, field.span, f"{arrays.element(scope, array, 1)}.{field.name}", is_firm=True)


@statement(1.5)
def struct_store(scope):
    """A whole struct, perhaps by way of a variable, and then one of its fields."""
    need(scope.parallel_indices)
    kernel, struct = scope.kernel, new_struct(scope, scope.kernel.any_type())
    values = [scope.value(field.type, 1, within=field.span) for field in struct.fields]
    field = scope.random.choice(struct.fields)
    last = scope.value(field.type, 1, within=field.span)
    target = arrays.new_output(scope, scope.random.choice(["out", "inout"]), F32, WILD)
    hold_structs(scope, kernel.arrays[-1], struct)
    place = kernel.new_name("r") if kernel.chance(0.5) else str(target)
    block = [Node(f"{'var ' * place.isidentifier()}{place} = {struct.name}({commas(len(values))});", *values),
             Node(f"{place}.{field.name} = @;", last)]
    return block + [Node(f"{target} = {place};")] * place.isidentifier()


@leaf(2)
def half_load(scope, kind):
    need(kind == F32 and scope.indices)
    array = arrays.new_input(scope, kind, scope.indices[-2:], scope.random.choice([WILD, Range(-7, 7, 3)]))
    array.stored_as = scope.random.choice(HALVES)
    return arrays.element(scope, array)


@expression(1)
def half_rounding(scope, kind, depth):
    need(kind == F32)
    return Value(kind, WILD, f"f32({scope.random.choice(HALVES)}(@))", scope.value(kind, depth))


@statement(1)
def half_store(scope):
    need("f32" in scope.kernel.scalars)
    value = scope.value(F32)
    target = arrays.new_output(scope, "out", F32, WILD)
    scope.kernel.arrays[-1].stored_as = scope.random.choice(HALVES)
    return [Node(f"{target} = @;", value)]
