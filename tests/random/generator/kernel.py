"""One kernel as it is being made, and the text of a file of them."""

import random
import re

from .inputs import PRELUDE
from .names import AWKWARD
from .values import FLOATS, INTEGERS, NUMBERS, Node, Type, render_block

WIDEST_MARGINS = 8


def words(text):
    return set(re.findall(r"\w+", text))


def used_by(text, candidates):
    """Those of the candidates that the text names, or that the declarations of such candidates name."""
    named = words(text)
    for candidate in reversed(candidates):
        if candidate.name in named:
            named |= words(candidate.declaration())
    return [candidate for candidate in candidates if candidate.name in named]


class Kernel:
    def __init__(self, seed, is_strict):
        self.seed, self.is_strict = seed, is_strict
        self.name = f"k{seed}"
        self.random = chance = random.Random(seed)
        # Kernels that use few types and features reach the passes that give up on a mixture of everything.
        self.variety = chance.choice([0.15, 0.3, 0.5, 0.9])
        self.scalars = chance.choice([[chance.choice(FLOATS)], [chance.choice(INTEGERS)], chance.sample(NUMBERS, 2),
                                      [chance.choice(FLOATS), chance.choice(INTEGERS)], list(NUMBERS)])
        self.awkwardness = chance.choice([0, 0, 0, 0.7])
        self.work_limit = chance.choice([2000, 10000, 10000, 150000])  # runs of any one statement
        self.statements_left = chance.choice([3, 6, 10, 16])
        self.switches, self.names = {}, set()
        self.sizes, self.values, self.arrays, self.items = [], [], [], []
        self.body, self.result_type = [], None
        self.nests = []  # for each loop, the names of the indices that lead to it, its own last
        self.schedules = {"cpu": [], "gpu": []}

    def allows(self, feature):
        if feature not in self.switches:
            self.switches[feature] = self.random.random() < self.variety
        return self.switches[feature]

    def chance(self, probability):
        return self.random.random() < probability

    def sometimes(self, feature, probability):
        return self.allows(feature) and self.chance(probability)

    def number_type(self, lanes=1):
        return Type(self.random.choice(self.scalars), lanes)

    def any_type(self, lanes=1):
        return Type("bool", lanes) if self.sometimes("bool", 0.12) else self.number_type(lanes)

    def new_name(self, stem):
        name = self.random.choice(AWKWARD) if self.chance(self.awkwardness) else None
        while name is None or name in self.names:
            name = f"{stem}{len(self.names)}x"
        self.names.add(name)
        return name

    def new_item_name(self, stem):
        """Functions and constants share the file with those of other kernels."""
        name = f"{stem}{self.seed}_{len(self.names)}"
        self.names.add(name)
        return name

    def __str__(self):
        body = render_block(self.body)
        parameters = used_by(body, self.sizes + self.values + self.arrays)
        # Margins can leave a short loop empty. Its subscripts then fit only the sizes at which it stays so.
        promises = [Node(f"assume {size.name} <= {size.most};") for size in self.sizes
                    if size in parameters and size.most <= WIDEST_MARGINS]
        body = render_block(promises + self.body)
        result = f" -> {self.result_type}" if self.result_type else ""
        signature = ",\n        ".join(parameter.declaration() for parameter in parameters)
        inputs = [line for parameter in parameters for line in parameter.bench] + [Node("tolerance 0;")]
        schedules = [f"schedule {self.name} for {selector} {render_block(directives)}"
                     for selector, directives in self.schedules.items() if directives]
        return "\n".join([item.declaration() for item in used_by(signature + body, self.items)]
                         + [f"kernel {self.name}({signature}){result} {body}"] + schedules
                         + [f"bench {self.name} {render_block(inputs)}", ""])


def render_file(kernels):
    text = "\n".join(map(str, kernels))
    named = words(text) | {"noise"}
    return "\n".join([function for name, function in PRELUDE.items() if name in named] + [text])
