"""What a statement may read and write at the place where it stands."""

from copy import copy
from dataclasses import dataclass, field

from . import features
from .ranges import confine
from .values import INDEX, Range, Type, Value


@dataclass(eq=False)
class Axis:
    """A size: a parameter that `kgenc check` may lower as far as 0, or a constant."""

    name: str
    most: int
    is_constant: bool = False

    def declaration(self):
        return f"{self.name}: i64"

    @property
    def bench(self):
        return [f"{self.name} = {self.most};"]

    def plus(self, number, scale=1):
        if self.is_constant:
            return str(self.most * scale + number)
        scaled = self.name if scale == 1 else f"{scale} * {self.name}"
        return f"{scaled} {'+-'[number < 0]} {abs(number)}" if number else scaled


def constant_axis(extent):
    return Axis(str(extent), extent, True)


@dataclass(eq=False)
class Variable:
    """A name, or an array element, whose value always lies in `span`."""

    name: str
    type: Type
    span: Range
    is_firm: bool = False
    bench: list = field(default_factory=list)
    is_element: bool = False

    def declaration(self):
        return f"{self.name}: {self.type}"

    def value(self):
        return Value(self.type, self.span, self.name, is_firm=self.is_firm)


@dataclass(eq=False)
class Index:
    """A loop index, with first <= index < axis - slack."""

    name: str
    axis: Axis
    first: int = 0
    slack: int = 0
    is_parallel: bool = False

    def declaration(self):
        return f"{self.name}: i64"

    def value(self):
        return Value(INDEX, Range(self.first, max(self.first, self.axis.most - self.slack - 1)), self.name)

    @property
    def trips(self):
        return max(1, self.axis.most - self.slack - self.first)


class Scope:
    def __init__(self, kernel):
        self.kernel, self.random = kernel, kernel.random
        self.indices = []
        self.variables = []  # may be read
        self.assignable = []  # may be assigned, and so may be read
        self.arrays = []  # may be read anywhere, as may the kernel's inputs
        self.owned = []  # may be written anywhere
        self.reductions = []  # may be updated, and not read
        self.trips = 1  # the most times that a statement here runs
        self.nesting = 0
        self.jumps = ()  # those of break and continue that may stand here
        self.returns = None  # a Variable that describes what `return` takes, if it may stand here
        self.is_pure = False  # in a function that is called from an expression, and writes only its own variables

    def copy(self, **changes):
        scope = copy(self)
        vars(scope).update({key: list(value) for key, value in vars(self).items() if isinstance(value, list)},
                           **changes)
        return scope

    def inner(self, **changes):
        return self.copy(nesting=self.nesting + 1, **changes)

    def parallel(self):
        """The scope of a forall's body: what was writable becomes shared."""
        return self.inner(assignable=[], owned=[], jumps=(), returns=None)

    def repeated(self, times):
        features.need(self.trips * times <= self.kernel.work_limit)
        self.trips *= times

    def enter(self, index):
        self.repeated(index.trips)
        self.indices.append(index)
        self.kernel.nests.append([index.name for index in self.indices])

    @property
    def parallel_indices(self):
        return [index for index in self.indices if index.is_parallel]

    def pick(self, candidates):
        candidates = list(candidates)
        features.need(candidates)
        return self.random.choice(candidates)

    def value(self, kind, depth=None, within=None):
        depth = self.random.choice([1, 1, 2, 2, 3]) if depth is None else depth
        if depth <= 0 or self.kernel.chance(0.1):
            value = features.draw(features.LEAVES, self, kind)
        else:
            value = features.draw(features.EXPRESSIONS, self, kind, depth - 1)
        return confine(self.random, value, within) if within else value

    def statements(self, count=None):
        block = []
        for _ in range(count or self.random.choice([1, 1, 2, 2, 3, 4])):
            if block and self.kernel.statements_left <= 0:
                break
            self.kernel.statements_left -= 1
            block += features.draw(features.STATEMENTS, self)
        return block

    def need_room(self):
        """For a statement that holds others."""
        features.need(self.kernel.statements_left > 0 and self.nesting < 6)

    def new_axis(self, most=1100):
        """A size, small enough for one more loop here."""
        kernel = self.kernel
        room = min(most, kernel.work_limit // self.trips)
        features.need(room >= 2)
        known = [axis for axis in kernel.sizes if axis.most <= room]
        if known and kernel.chance(0.2 * len(kernel.sizes)):
            return self.random.choice(known)
        if kernel.chance(0.2):
            return constant_axis(min(room, self.random.choice([1, 2, 3, 3, 4, 5, 7, 8, 16, 19, 33, 64])))
        size = self.random.choice([7, 18, 37, 64, 67, 75, 131, 150, 259, 1031, most])
        kernel.sizes.append(Axis(kernel.new_name("n"), size if size <= room else self.random.randint(room // 2, room)))
        return kernel.sizes[-1]
