"""The registers of things that a kernel may hold. Each is one function that raises Unfit where it does not apply."""

from dataclasses import dataclass
from typing import Callable


class Unfit(Exception):
    pass


def need(condition):
    if not condition:
        raise Unfit


@dataclass(frozen=True)
class Feature:
    make: Callable
    weight: float
    is_basic: bool  # every kernel may use it; the others are switched on at random


LEAVES, EXPRESSIONS, STATEMENTS, SHAPES = [], [], [], []


def register(features):
    def with_weight(weight, is_basic=False):
        def add(make):
            features.append(Feature(make, weight, is_basic))
            return make

        return add

    return with_weight


leaf = register(LEAVES)  # (scope, type) -> Value
expression = register(EXPRESSIONS)  # (scope, type, depth left for operands) -> Value
statement = register(STATEMENTS)  # (scope) -> list of Node
shape = register(SHAPES)  # (scope) -> list of Node: a whole loop nest of a kind that the scheduler looks for


def draw(features, scope, *arguments):
    """What the first fitting feature makes, in a weighted random order."""
    kernel = scope.kernel
    allowed = [feature for feature in features if feature.is_basic or kernel.allows(feature.make.__name__)]
    for feature in sorted(allowed, key=lambda feature: kernel.random.expovariate(feature.weight)):
        before = scope.copy()
        try:
            return feature.make(scope, *arguments)
        except Unfit:
            vars(scope).update(vars(before))
    raise Unfit
