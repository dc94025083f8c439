"""Functions. Each is a block made where it is called, which takes what it uses as parameters of the same names."""

from . import arrays
from .features import expression, need, statement
from .kernel import used_by
from .loops import finished_block
from .ranges import random_range
from .scope import Variable
from .values import Node, Value, render_block


class ArrayParameter:
    def __init__(self, array, is_written):
        self.name = array.name
        mode = "in" if not is_written else "out" if array.mode == "out" else "inout"
        self.text = f"{mode} {array.name}: {array.type_text()}"

    def declaration(self):
        return self.text


class Function:
    """Its text is the call."""

    def __init__(self, scope, body, result, first_new_array):
        kernel = scope.kernel
        self.name, self.body, self.result = kernel.new_item_name("f"), body, result
        written = scope.owned + [reduction.array for reduction in scope.reductions]
        written += [array for array in kernel.arrays[first_new_array:] if array.mode != "in"]
        visible = dict.fromkeys(kernel.arrays + scope.arrays + written)
        self.candidates = kernel.sizes + kernel.values + scope.indices + scope.variables
        self.candidates += [ArrayParameter(array, array in written) for array in visible]
        kernel.items.append(self)

    def parameters(self):
        return used_by(render_block(self.body), self.candidates)

    def declaration(self):
        signature = ", ".join(parameter.declaration() for parameter in self.parameters())
        return f"fn {self.name}({signature}){f' -> {self.result}' if self.result else ''} {render_block(self.body)}"

    def __str__(self):
        return f"{self.name}({', '.join(parameter.name for parameter in self.parameters())})"


def callable_scope(scope, **changes):
    scope.need_room()
    named = [variable for variable in scope.variables if not variable.is_element and variable.type.lanes >= 1]
    return scope.inner(variables=named, assignable=[], jumps=(), returns=None, **changes)


@expression(1.5)
def function_call(scope, kind, depth):
    need(kind.lanes >= 1)
    outside = callable_scope(scope, owned=[], reductions=[], is_pure=True)
    first_new_array = len(scope.kernel.arrays)
    result = Variable("", kind, random_range(scope.random, kind))
    inside = outside.inner(returns=result)
    body = inside.statements()
    body.append(Node("return @;", inside.value(kind, within=result.span)))
    return Value(kind, result.span, "@", Function(outside, body, kind, first_new_array))


@statement(1)
def procedure_call(scope):
    outside = callable_scope(scope)
    first_new_array = len(scope.kernel.arrays)
    body = finished_block(outside.inner())
    return [Node("@;", Function(outside, body, None, first_new_array))]


class Text:
    def __init__(self, name, text):
        self.name, self.text = name, text

    def declaration(self):
        return self.text


@expression(0.7)
def row_argument(scope, kind, depth):
    need(kind.lanes == 1 and not kind.is_bool)
    array = arrays.readable_array(scope, kind)
    need(len(array.dimensions) == 2 and not (array.layout or array.stored_as) and array.dimensions[1].lower == 0)
    row = arrays.subscript(scope, array.dimensions[0])
    need(scope.trips * array.dimensions[1].most <= scope.kernel.work_limit)
    name = scope.kernel.new_item_name("largest")
    scope.kernel.items.append(Text(name, f"fn {name}(n: i64, in row: {kind}[n]) -> {kind} " + render_block([
        f"var most: {kind} = 0;", f"{scope.random.choice(['for', 'forall'])} i in 0..n {{ most = max(most, row[i]); }}",
        "return most;"])))
    return Value(kind, array.span, f"{name}({array.dimensions[1].end()}, {array.name}[@])", row)
