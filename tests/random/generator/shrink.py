"""Makes a failing kernel small. Each edit keeps every value within its range, so results stay exact."""

from .values import WILD, Essential, Node, Value, literal


def nodes_in(node):
    """The nodes directly within a node, with those of the function that it calls."""
    for part in node.parts:
        for child in part if isinstance(part, list) else getattr(part, "body", [part]):
            if isinstance(child, Node):
                yield child


def descendants(node):
    for child in nodes_in(node):
        yield child
        yield from descendants(child)


def blocks_in(node):
    return [getattr(part, "body", part) for part in node.parts if isinstance(getattr(part, "body", part), list)]


def removals(block):
    """Later statements first, because they use the earlier ones."""
    for statement in reversed(list(block)):
        if statement in block and not isinstance(statement, Essential):
            k = block.index(statement)
            yield block, block[:k] + block[k + 1:]
        if statement in block and statement.parts[0] == "if " and blocks_in(statement):
            k = block.index(statement)
            yield block, block[:k] + blocks_in(statement)[0] + block[k + 1:]


def simpler_values(value):
    inner = [other for other in descendants(value) if isinstance(other, Value) and other.type == value.type
             and value.span.holds(other.span) and other.is_firm >= value.is_firm]
    number = 1 if value.span == WILD else min(max(1, value.span.low), value.span.high)
    return [literal(value.type, number)] + sorted(inner, key=lambda other: len(str(other)))[:2] + inner[:1]


def edits(node):
    """Pairs of a list in the tree and what it could hold instead, from the root down. The tree may change meanwhile."""
    for block in blocks_in(node):
        yield from removals(block)
    if isinstance(node, Value) and any(nodes_in(node)):
        for simpler in simpler_values(node):
            if len(str(simpler)) < len(str(node)):
                yield node.parts, list(simpler.parts)
    for child in list(nodes_in(node)):
        yield from edits(child)


def shrink(kernel, still_fails):
    """Edits the kernel in place for as long as `still_fails()` holds."""
    root = Node("@ @ @", *kernel.schedules.values(), kernel.body)
    has_shrunk = True
    while has_shrunk:
        has_shrunk = False
        for place, replacement in edits(root):
            original = list(place)
            place[:] = replacement
            if still_fails():
                has_shrunk = True
            else:
                place[:] = original
