"""Cuts a program at its long loops, so that no launch has to run one to its end.

A format is written as straight-line code around `for i in long_loop(n)`. `split` makes a program of each long
loop, and of the code before, between and after them. What a later stage needs goes through the buffer `state`.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from .control import hot, loop, trace, when
from .ir import LEAVES, WRITES, Memory, Node, Program, walk
from .passes.rewrite import Copier
from .passes.schedule import live_nodes
from .passes.uniformity import Uniformity
from .storage import Buffer, Storage
from .words import TRACE, Value, Word, cast, from_halves, group, halves, lane, maximum, minimum, param, uniform, word

# The stage before a long loop reports its steps in this buffer; for a `parallel_loop` also a phase's steps and parts.
# Each of the three has two words: the largest value, and the complement of the smallest.
STEP_COUNTS = "step_counts"
SPREAD = "spread"  # a scalar: how many groups share the work of one in a `parallel_loop`
UNROLLED_COPY = 32
_INLINE = ContextVar("inline", default=True)


@contextmanager
def inlining_long_loops(inline: bool) -> Iterator[None]:
    """Say whether the long loops that are traced in the body inline the functions that they call."""
    token = _INLINE.set(inline)
    try:
        yield
    finally:
        _INLINE.reset(token)


def long_loop(count: Value) -> Iterator[Word]:
    """Loop as `loop(count)` does, but let the engine pause after any iteration. It can't stand in a branch or loop."""
    with long_stage(count) as (first, end):
        yield from loop(first, end)


@contextmanager
def long_stage(count: Value, weight: Value = 1) -> Iterator[tuple[Word, Word]]:
    """Open a long loop that the caller writes: the body runs once in each launch, and must do steps `first` to `end`.

    Those may be none. If a step's cost depends on a hash's settings, `weight` says how, so that launches are paced
    by work. The product of `count` and `weight` must be below 2**31.
    """
    builder = TRACE.get()
    if builder.block is not builder.body:
        raise TypeError("a long loop must be at the top level")
    _report(0, word(count) * weight)
    builder.cut()
    with hot(_INLINE.get()):
        yield param("step_first") // weight, minimum(count, param("step_end") // weight)
    builder.cut()


def parallel_loop(phases: Word, parts: Word, length: Word) -> Iterator[tuple[Word, Word, Word, Word]]:
    """Run a long loop over `phases`, each of which has `parts` of `length` steps that don't depend on each other.

    Yield a phase, a part, and the first and the end of the steps to do there. Where a device has groups to spare, the
    engine deals the parts out to several, and ends a launch with each phase. So the body may write only to buffers, and
    must not ask for its `group`.
    """
    _report(1, parts * length)
    _report(2, parts)
    with long_stage(phases * length, parts) as (first, end):
        for phase, start, stop in stretches(first, end, length):
            for part in loop(group() % param(SPREAD), parts, param(SPREAD)):
                yield phase, part, start, stop


def _report(number: int, count: Word) -> None:
    counts = Buffer(STEP_COUNTS)
    for slot, value in enumerate((count, ~count), 2 * number):
        with when(counts[slot] < value):
            counts.atomic_max(slot, value)


def overlap(first: Word, end: Word, begin: Word, length: Word) -> tuple[Word, Word]:
    """Return those of the `length` steps from `begin` that lie between `first` and `end`, counted from `begin`."""
    start, stop = (minimum(maximum(step, begin), begin + length) - begin for step in (first, end))
    return start, stop


def stretches(first: Word, end: Word, length: Word) -> Iterator[tuple[Word, Word, Word]]:
    """Loop over the stretches of `length` steps that `first` to `end` touches. Yield each one's number and overlap."""
    for number in loop(first // length, (end + length - 1) // length):
        yield number, *overlap(first, end, number * length, length)


@dataclass(frozen=True)
class Stages:
    """The programs that one program was cut into, and the state that passes between them."""

    programs: list[Program]  # those at odd positions are the long loops
    state_words: int  # for each lane

    @property
    def state_bytes(self) -> int:
        """Return the size of one group's state."""
        return 4 * self.state_words * self.programs[0].lanes


def split(program: Program) -> Stages:
    """Cut a program into an odd number of stages. Each takes `state_first`, the first group with room in `state`."""
    live, lanes = live_nodes(program.body), Uniformity(program.body)
    parts: list[list[Node]] = [[]]
    for node in program.body:
        if node.op == "cut":
            parts.append([])
        elif node in live:
            parts[-1].append(node)
    if len(parts) == 1:
        return Stages([program], 0)

    needs = [_needs(part, live) for part in parts]
    places: dict[Node | Memory, int] = {}
    size = 0
    for item in (item for need in needs for item in need):
        if item not in places and not (isinstance(item, Node) and item.op in LEAVES):
            places[item] = size
            size += (item.size if isinstance(item, Memory) else 1) * (2 if item.bits == 64 else 1)

    def stage(number: int) -> None:
        shared = any(node.op == "param" and node.attr == SPREAD for node in walk(parts[number]))
        owner = group() // param(SPREAD) if shared else group()
        state, copier = _State(owner, size, program.lanes), _LiveCopier(live)
        for item in needs[number]:
            if isinstance(item, Memory):
                TRACE.get().effect("declare", attr=item)
                for i in _each(item):
                    Storage(item)[i] = state.get(places[item], i, item.value_bits, item in lanes.varying)
            elif item.op in LEAVES:
                copier.copy(item)
            else:
                copier.new[item] = state.get(places[item], 0, item.bits, item in lanes.varying).node
        copier.block(parts[number])
        if number == len(parts) - 1:  # it leaves the state alone, so it can be run again
            return
        written = {node.attr for node in walk(parts[number]) if node.op in WRITES}
        if shared and written & places.keys():
            raise TypeError("a parallel loop writes to an array from outside it")
        for item, place in places.items():
            if item in written and isinstance(item, Memory):
                for i in _each(item):
                    state.put(place, i, Storage(item)[i])
            elif item in parts[number] and isinstance(item, Node):
                state.put(place, 0, Word(copier.new[item]))

    names = [f"{program.name}_{number}" for number in range(len(parts))]
    return Stages([trace(name, lambda n=n: stage(n), program.lanes) for n, name in enumerate(names)], size)  # type: ignore[misc]


def _needs(part: list[Node], live: set[Node]) -> list[Node | Memory]:
    """Return the values and arrays that `part` uses but doesn't make."""
    nodes = [node for node in walk(part) if node in live]
    own: set[Node | Memory] = {*nodes, *(node.attr for node in nodes if node.op == "declare")}
    used: dict[Node | Memory, None] = {}
    for node in nodes:
        used |= dict.fromkeys(arg for arg in node.args if arg.op != "const")
        if isinstance(node.attr, Memory) and node.attr.space not in ("buffer", "table"):
            used[node.attr] = None
    needs = [item for item in used if item not in own]
    if any(isinstance(item, Memory) and not item.per_lane for item in needs):
        raise TypeError("a group's array is used outside the stage that made it")
    return needs


def _each(memory: Memory) -> Iterator[Value]:
    """Loop over an array's indices, unrolled if they are few."""
    return iter(range(memory.size)) if memory.size <= UNROLLED_COPY else loop(memory.size)


class _LiveCopier(Copier):
    """A copier that leaves out dead code."""

    def __init__(self, live: set[Node]) -> None:
        super().__init__(TRACE.get())
        self.live = live

    def visit(self, node: Node) -> None:
        if node in self.live:
            self.copy(node)


class _State:
    """The buffer between stages, as [group][word][lane], so that neighbouring lanes touch neighbouring words."""

    def __init__(self, owner: Word, size: int, lanes: int) -> None:
        self.buffer, self.lanes = Buffer("state"), lanes
        self.start = cast(owner - param("state_first"), 64) * (size * lanes) + cast(lane(), 64)

    def _index(self, place: Value) -> Word:
        return self.start + cast(place * self.lanes, 64)

    def get(self, place: int, index: Value, bits: int, varying: bool) -> Word:
        if bits == 64:
            value = from_halves(*(self.buffer[self._index(place + 2 * index + half)] for half in (0, 1)))
        else:
            value = cast(self.buffer[self._index(place + index)], bits)
        return value if varying else uniform(value)

    def put(self, place: int, index: Value, value: Word) -> None:
        if value.bits == 64:
            for half, part in enumerate(halves(value)):
                self.buffer[self._index(place + 2 * index + half)] = part
        else:
            self.buffer[self._index(place + index)] = cast(value, 32)
