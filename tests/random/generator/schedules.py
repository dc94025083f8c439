"""Random schedules. Their directives are only proposed: the caller drops those that kgenc refuses, so that any which it
wrongly accepts gives a wrong result."""

import re
from dataclasses import dataclass

from .features import Unfit, need
from .kernel import words
from .values import Node, render_block

SIZES = [2, 2, 3, 4, 4, 5, 8, 8, 16, 32, 100]
DIRECTIVES = {"cpu": [], "gpu": []}


def directive(**chances):
    """How likely it is for each selector. Directives stand in a schedule in the order of this file."""
    def add(make):
        for selector, chance in chances.items():
            DIRECTIVES[selector].append((make, chance))
        return make

    return add


@dataclass
class Nest:
    """The labels of some nested loops, from the outside in, as the directives so far have left them."""

    kernel: object
    loops: list
    text: str
    inner_loops: list = None  # on a GPU, all of them, while `loops` are those across blocks

    def pick(self, choices):
        return self.kernel.random.choice(choices)

    def loop(self, liking=None):
        return self.loops[liking] if liking is not None and self.kernel.chance(0.6) else self.pick(self.loops)

    def neighbours(self, count):
        need(len(self.loops) >= count)
        first = self.kernel.random.randint(0, len(self.loops) - count)
        return slice(first, first + count)

    def array(self, *modes):
        names = [array.name for array in self.kernel.arrays
                 if array.mode in modes and array.dimensions and array.name in words(self.text)]
        need(names)
        return self.pick(names)

    def label(self):
        return self.kernel.new_item_name("loop")

    def maybe(self, clause):
        return f" {clause}" * self.kernel.chance(0.5)


@directive(cpu=0.8)
def timetile(nest):
    need(re.search(r"\brepeat\b", nest.text))
    tile = ", ".join(str(nest.pick([4, 8, 16, 40])) for _ in range(nest.pick([len(nest.loops)] * 3 + [1, 2])))
    return f"timetile t by {nest.pick([2, 3, 4, 8])}{nest.maybe(f'tile {tile}')}" \
           + nest.maybe(f"jam {nest.pick([1, 2, 3, 4])}")


@directive(gpu=0.8)
def timetile_blocks(nest):
    need(re.search(r"\brepeat\b", nest.text))
    threads, work = (", ".join([str(nest.pick(sizes))] * max(1, len(nest.loops) - 1)) for sizes in ([4, 8], [2, 4]))
    return f"timetile t by {nest.pick([2, 3])} threads {threads} work {work}"


@directive(cpu=0.2)
def distribute(nest):
    return f"distribute {nest.loop()}"


@directive(cpu=0.3)
def peel(nest):
    return f"peel {nest.loop(-1)}"


@directive(cpu=0.2, gpu=0.15)
def fuse_nested(nest):
    place, label = nest.neighbours(2), nest.label()
    text = f"fuse {', '.join(nest.loops[place])} into {label}"
    nest.loops[place] = [label]
    return text


@directive(cpu=0.3, gpu=0.15)
def fuse_neighbours(nest):
    depth = nest.kernel.random.randrange(len(nest.loops))
    later = [loops[depth] for loops in nest.kernel.nests if len(loops) == depth + 1 and loops[-1] not in nest.loops
             and loops[:depth] == nest.loops[:depth] and loops[-1] in words(nest.text)]
    need(later)
    return f"fuse {nest.loops[depth]}, {nest.pick(later)}"


@directive(cpu=0.25, gpu=0.1)
def tile(nest):
    place = nest.neighbours(2)
    labels = [nest.label(), nest.label()]
    text = f"tile {', '.join(nest.loops[place])} by {nest.pick(SIZES)}, {nest.pick(SIZES)} into {', '.join(labels)}"
    nest.loops[place] = labels + nest.loops[place]
    return text


@directive(cpu=0.45, gpu=0.2)
def split(nest):
    place, labels = nest.neighbours(1), [nest.label(), nest.label()]
    text = f"split {nest.loops[place][0]} by {nest.pick(SIZES)} into {', '.join(labels)}"
    nest.loops[place] = labels
    return text


@directive(cpu=0.3)
def square(nest):
    outer, inner = nest.loops[nest.neighbours(2)]
    return f"square {inner} in {outer}"


@directive(cpu=0.45, gpu=0.2)
def order(nest):
    place = nest.neighbours(nest.pick([2, 2, 3, 4]))
    nest.loops[place] = nest.kernel.random.sample(nest.loops[place], len(nest.loops[place]))
    return f"order {', '.join(nest.loops[place])}"


@directive(cpu=0.6)
def parallel(nest):
    return f"parallel {nest.loop(0)}{nest.maybe('dynamic')}"


@directive(cpu=0.75)
def vectorize(nest):
    return f"vectorize {nest.loop(-1)}{nest.maybe(f'by {nest.pick([2, 4, 8, 16, 32, 64])}')}"


@directive(cpu=0.4, gpu=0.2)
def unroll(nest):
    return f"unroll {nest.loop()} by {nest.pick([2, 2, 3, 4])}"


@directive(cpu=0.5)
def stage(nest):
    return f"stage {nest.array('in', 'inout', 'out')} at {nest.loop()}"


@directive(cpu=0.3)
def sift(nest):
    return f"sift {nest.loop()} by {nest.pick([2, 8, 32])}"


@directive(cpu=0.3)
def spread(nest):
    return f"spread {nest.array('inout')} at {nest.loop()} by {nest.pick([2, 4])}"


@directive(cpu=0.15)
def prefetch(nest):
    return f"prefetch {nest.array('in', 'inout')} at {nest.loop()} by {nest.pick(SIZES)}"


@directive(cpu=0.3)
def stream(nest):
    return f"stream {nest.array('out', 'inout')}{nest.maybe('above 64')}"


@directive(gpu=0.1)
def serial(nest):
    return f"serial {nest.loop(-1)}"


@directive(gpu=0.15)
def specialize(nest):
    return f"specialize {nest.loop()} from {nest.pick(SIZES)}"


@directive(gpu=1)
def blocks(nest):
    nest.loops, nest.inner_loops = nest.loops[:nest.pick([1, 2, 2, 3])], nest.loops
    return f"blocks {', '.join(nest.loops)}"


@directive(gpu=0.85)
def threads(nest):
    return f"threads {', '.join(nest.loops[nest.pick([0, -1]):])} by {nest.pick([8, 32, 64, 128])}"


@directive(gpu=0.35)
def work(nest):
    return f"work {nest.loop()} by {nest.pick([2, 4])}{nest.maybe('times 2')}"


@directive(gpu=0.35)
def vectorize_threads(nest):
    return f"vectorize {nest.loops[-1]} by {nest.pick([2, 4])}{nest.maybe('times 2')}"


@directive(gpu=0.4)
def team(nest):
    return f"team {nest.inner_loops[-1]}{nest.maybe(f'by {nest.pick([4, 8, 32])}')}" \
           + nest.maybe("times 2") + nest.maybe("strided")


@directive(gpu=0.4)
def stage_shared(nest):
    return f"stage {nest.array('in')} at {nest.pick(nest.inner_loops)}{nest.maybe('by 8')}{nest.maybe('buffers 2')}" \
           + nest.maybe("pad 1") + nest.maybe("transposed")


@directive(gpu=0.4)
def privatize(nest):
    return f"privatize {nest.array('inout')} at {nest.loop(0)}{nest.maybe('size 64')}{nest.maybe('copies 4')}"


@directive(gpu=0.3)
def launch(nest):
    return f"launch {nest.loops[0]} most {nest.pick([1, 3, 64])}{nest.maybe('resident 2')}"


def propose_schedules(kernel):
    text = render_block(kernel.body)
    nests = [loops for loops in kernel.nests if set(loops) <= words(text)]
    if not nests:
        return
    for selector, directives in DIRECTIVES.items():
        nest = Nest(kernel, list(max(kernel.random.choices(nests, k=3), key=len)), text)
        for make, chance in directives:
            try:
                need(kernel.chance(chance))
                kernel.schedules[selector].append(Node(f"{make(nest)};"))
            except Unfit:
                pass
