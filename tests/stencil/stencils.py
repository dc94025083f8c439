"""Random time-stepped stencils. Run with FIRST COUNT [AXES] to print a file of them.

Unsigned fields mix their neighbours with odd factors, so a single value from the wrong place or time spreads and
stays. Float fields average theirs, and are exact under --strict-fp.
"""

import random
import sys

TYPES = ["u8", "u16", "u32", "u32", "u64", "f32", "f32", "f64"]
SIZES = {1: [(5, 60), (300, 900)], 2: [(9, 60), (20, 150)], 3: [(6, 22), (6, 22), (6, 40)]}
THREADED_SIZES = {1: [70001], 2: [260, 330], 3: [30, 70, 70]}
SMALL_GRIDS = ["", "", " above 200"]


class Field:
    def __init__(self, stencil, name):
        chance = stencil.random
        self.name, self.type = name, chance.choice(stencil.types)
        self.lower = chance.choice([0, 0, 0, -2]) if stencil.is_staggered else 0
        self.spare = [chance.choice([0, 1]) if stencil.is_staggered else 0 for _ in stencil.axes]
        self.components = chance.choice([0, 0, 0, 0, 2])
        self.is_column_major = chance.random() < 0.1

    def ordered(self, items, component):
        items = [str(component)] * bool(self.components) + list(items)
        return ", ".join(reversed(items) if self.is_column_major else items)

    def declaration(self, axes):
        extents = [f"{self.lower}..n{axis} + {spare}" for axis, spare in zip(axes, self.spare)]
        order = " colmajor" * self.is_column_major
        return f"{self.name}: {self.type}[{self.ordered(extents, self.components)}]{order}"


class Stencil:
    """With `divided_axes`, one that MPI can divide along so many axes."""

    def __init__(self, seed, divided_axes=0):
        self.random = chance = random.Random(seed)
        self.name = f"s{seed}"
        self.axes = "kji"[-max(chance.choice([1, 2, 2, 2, 3, 3]), divided_axes):]
        self.types = chance.sample(TYPES, chance.choice([1, 1, 2]))
        self.is_staggered = chance.random() < 0.3
        self.fields = [Field(self, name) for name in "abc"[:chance.choice([1, 1, 2, 3])]]
        self.coefficient = Field(self, "coefficient")
        self.radius = chance.choice([1, 1, 1, 2, 3])
        self.is_lone = chance.random() < 0.15
        self.is_threaded = chance.random() < 0.25
        self.has_reduction = self.is_lone and chance.random() < 0.5 and not divided_axes
        self.reach = None
        self.swept = []  # by the first sweep; one that is only written along an edge would be no grid

    def element(self, field, offsets, component=None):
        for axis, offset in enumerate(offsets):
            self.reach[axis] = [max(self.reach[axis][0], -offset), max(self.reach[axis][1], offset)]
        component = self.random.randrange(field.components or 1) if component is None else component
        subscripts = [f"{axis} + {offset}" if offset else axis for axis, offset in zip(self.axes, offsets)]
        return f"{field.name}[{field.ordered(subscripts, component)}]"

    def offsets(self):
        chance = self.random
        offsets = [chance.randint(-self.radius, self.radius) for _ in self.axes]
        only = chance.randrange(len(offsets)) if chance.random() < 0.6 else None
        return [offset if only in (None, axis) else 0 for axis, offset in enumerate(offsets)]

    def term(self, target, in_place):
        chance, zero = self.random, [0] * len(self.axes)
        if chance.random() < 0.1:
            return f"{target.type}(u8({chance.choice(['pulse', self.axes[0], self.axes[-1]])}))"
        field = chance.choice(self.fields + self.fields + [self.coefficient])
        value = self.element(field, zero if field in in_place else self.offsets())
        return value if field.type == target.type else f"{target.type}(u8(min({value}, 255)))" \
            if field.type[0] == "f" else f"{target.type}(u8({value}))"

    def value(self, target, in_place):
        terms = [self.term(target, in_place) for _ in range(self.random.randint(1, 5))]
        if target.type[0] == "f":
            return f"{0.9 / len(terms):.3f} * ({' + '.join(terms)})"
        return " + ".join(f"{2 * number + 3} * {term}" for number, term in enumerate(terms))

    def assignment(self, target, in_place):
        chance = self.random
        place = self.element(target, [0] * len(self.axes))
        operator = "+=" if target in in_place and target.type[0] == "u" and chance.random() < 0.5 else "="
        prefix = f"{'' if target in in_place else 'next '}{place} {operator}"
        statement, kind = f"{prefix} {self.value(target, in_place)};", chance.random()
        if kind < 0.15:
            centre = self.element(self.coefficient, [0] * len(self.axes))
            condition = f"{centre} > {self.term(self.coefficient, in_place)}"
            otherwise = f" else {{ {prefix} {self.value(target, in_place)}; }}" if kind < 0.07 else ""
            return f"if {condition} {{ {statement} }}{otherwise}"
        return statement

    def bounds(self, axis, may_be_edge):
        chance = self.random
        below, above = self.reach[self.axes.index(axis)]
        start, end = f"{below + chance.choice([0, 0, 0, 1, 3])}", f"n{axis} - {above + chance.choice([0, 0, 0, 1, 2])}"
        if may_be_edge and chance.random() < 0.4:
            start = chance.choice([f"{below}", f"n{axis} - {above + 1}"])
            return f"max({start}, {below})..min({start} + 1, n{axis} - {above})" if chance.random() < 0.5 \
                else f"{start}..{start} + 1"
        if not self.is_lone and chance.random() < 0.04:
            return f"{start} + pulse % 5..{end}"
        return f"{start}..{end}"

    def sweep(self, is_first):
        chance = self.random
        self.reach = [[0, 0] for _ in self.axes]
        targets = chance.sample(self.fields, chance.randint(1, min(2, len(self.fields))))
        is_alone = len(self.fields) == 1 or self.is_lone
        in_place = [field for field in targets if not (is_first and is_alone) and chance.random() < 0.5]
        body = [self.assignment(target, in_place) for target in targets]
        if self.has_reduction:
            body.append(f"total += u32(u8(min({self.element(targets[0], self.offsets())}, 255)));")
        may_be_edge = all(target in self.swept for target in targets)
        self.swept = self.swept or targets
        loops = [f"{axis} in {self.bounds(axis, may_be_edge)}" for axis in self.axes]
        if chance.random() < 0.1:
            chance.shuffle(loops)
        head = f"{'time: ' * self.is_lone}forall {', '.join(loops)} {{"
        return "\n            ".join([head, *body]) + "\n        }"

    def schedule(self):
        chance = self.random
        sizes = [chance.choice([8, 40, 100])] if len(self.axes) == 1 else \
            [chance.choice([1, 3, 4, 8]), chance.choice([1, 5, 16, 40])]
        depth = 1 if self.is_lone else chance.choice([1, 2, 3, 4, 7])
        return (f"schedule {self.name} for cpu {{ timetile time by {depth} tile {', '.join(map(str, sizes))}"
                f" jam {chance.choice([1, 1, 2, 3, 4])}{chance.choice(SMALL_GRIDS)}; }}")

    def bench(self):
        rank = len(self.axes)
        sizes = THREADED_SIZES[rank] if self.is_threaded else \
            [self.random.randint(*ends) for ends in SIZES[rank][-rank:]]
        extents = " ".join(f"n{axis} = {size + 2 * self.radius};" for axis, size in zip(self.axes, sizes))
        steps = self.random.choice([1, 2, 5, 9] if self.is_threaded or self.is_lone else [1, 2, 3, 8, 13, 29])
        return f"bench {self.name} {{ {extents} steps = {steps}; tolerance 0; }}"

    def __str__(self):
        count = 1 if self.is_lone else self.random.choice([1, 1, 2, 3, 4])
        sweeps = [self.sweep(not number) for number in range(count)]
        if not self.is_lone and count < 3 and self.random.random() < 0.2:
            sweeps = ["for stage in 0..2 {", *(sweep.replace("pulse", "(pulse + stage)") for sweep in sweeps), "}"]
        parameters = [f"n{axis}: i64" for axis in self.axes] + ["steps: i64"] \
            + [f"in {self.coefficient.declaration(self.axes)}"] \
            + [f"inout {field.declaration(self.axes)}" for field in self.fields]
        is_scheduled = not self.has_reduction and self.random.random() < 0.7
        lines = [f"kernel {self.name}({', '.join(parameters)}){' -> u32' * self.has_reduction} {{"]
        lines += ["    var total: u32 = 0;"] * self.has_reduction
        lines += [f"    {'time: ' * (not self.is_lone)}for t in 2..steps + 2 {{", "        let pulse = 3 * t + 1;"]
        lines += [f"        {sweep}" for sweep in sweeps] + ["    }"]
        lines += ["    return total;"] * self.has_reduction + ["}"]
        return "\n".join(lines + [self.schedule()] * is_scheduled + [self.bench(), ""])


if __name__ == "__main__":
    first, count, *axes = map(int, sys.argv[1:])
    for seed in range(first, first + count):
        print(Stencil(seed, *axes))
