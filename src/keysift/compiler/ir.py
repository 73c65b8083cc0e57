"""The intermediate representation: one node type, and what each pure operation means.

A program describes one *lane*. Lanes run in *groups* of `Program.lanes`; a launch runs many groups.

Pure operations (they may be merged, moved or dropped):
    const, param, group, lane, argument    leaves; `attr` is the value, name or position
    those in ARITHMETIC, and select        total functions: none can trap
    call, result                           a `Function` in `attr`; one of its results
    uniform                                a promise that all lanes of the group hold the same value
    transpose, aes_round                   for a CPU's vectors only: see `instructions`

Effects (they keep their order):
    declare, load, store                   on the `Memory` in `attr`; a store may have a third argument, a mask
    atomic_add, atomic_max                 on a buffer; the same optional mask; `atomic_add` gives the old value
    shuffle, any                           across the group: another lane's value; whether any lane's bit is set
    barrier                                the group's earlier loads and stores are done before its later ones
    align                                  a hint that a card's warps should wait here for each other
    prefetch                               a hint that an element of the buffer in `attr` will be loaded soon
    if, loop, exit_unless                  structured control; `exit_unless` stands directly in a loop's body
    cut, return                            the end of a stage; a function's results
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(eq=False, slots=True)
class Node:
    """One operation. Only a branch or a loop has a `body`."""

    op: str
    bits: int  # 1, 32 or 64; 0 if it gives no value
    args: tuple[Node, ...] = ()
    attr: Any = None
    body: list[Node] | None = None
    serial: int = 0  # the order of tracing

    def __repr__(self) -> str:
        return f"<{self.op}:{self.bits} #{self.serial}>"


@dataclass(eq=False)
class Memory:
    """An array, table or buffer. `private` and `shared` arrays are per lane, and differ only in where a GPU keeps them.

    A `group` array is one for all the lanes of a group.
    """

    space: Literal["private", "shared", "group", "buffer", "table"]
    bits: int
    size: int = 0
    name: str = ""  # of a buffer
    values: tuple[int, ...] = ()  # of a table
    counter: bool = False  # read only inside the loop that it counts, so its stores need no mask

    @property
    def per_lane(self) -> bool:
        return self.space in ("private", "shared")

    @property
    def value_bits(self) -> int:
        """The width of a loaded value: bytes and half-words are loaded as words."""
        return 32 if self.bits in (8, 16) else self.bits


@dataclass(eq=False)
class Function:
    """Code that is compiled once and called. It has no effect but its results."""

    name: str
    arguments: tuple[int, ...]
    results: tuple[int, ...]
    body: list[Node]
    as_scalars: bool = False  # it is a part of one program, which a pass puts back: see `scalars`


@dataclass(eq=False)
class Program:
    """The code of one kernel, and the number of lanes in each of its groups."""

    name: str
    lanes: int
    body: list[Node] = field(repr=False)


def ones(bits: int) -> int:
    return (1 << bits) - 1


def _funnel(bits: int, high: int, low: int, by: int) -> int:
    return (high << bits | low) << by % bits >> bits


def _dot(a: int, weights: int) -> int:
    """Return the sum of a word's four bytes, each times the signed byte in the same place of `weights`."""
    return sum((a >> at & 255) * (((weights >> at & 255) ^ 128) - 128) for at in range(0, 32, 8))


# Each takes the width of its first argument, then the arguments. Results are cut to the node's width.
ARITHMETIC: dict[str, Callable[..., int]] = {
    "add": lambda n, a, b: a + b,
    "sub": lambda n, a, b: a - b,
    "mul": lambda n, a, b: a * b,
    "mul_wide": lambda n, a, b: a * b,
    "mad": lambda n, a, b, c: a * b + c,
    "pick": lambda n, plain, a, places: plain,  # see `words.picked_bytes`
    "dot": lambda n, a, weights, c: _dot(a, weights) + c,
    "gate": lambda n, plain, a, b, c, table: plain,  # see `words.gate`
    "div": lambda n, a, b: a // max(b, 1),
    "mod": lambda n, a, b: a % max(b, 1),
    "and": lambda n, a, b: a & b,
    "or": lambda n, a, b: a | b,
    "xor": lambda n, a, b: a ^ b,
    "shl": lambda n, a, b: a << b % n,
    "shr": lambda n, a, b: a >> b % n,
    "rotl": lambda n, a, b: _funnel(n, a, a, b),
    "funnel": _funnel,
    "bswap": lambda n, a: int.from_bytes(a.to_bytes(n // 8, "little"), "big"),
    "ctz": lambda n, a: (a & -a).bit_length() - 1 if a else n,
    "eq": lambda n, a, b: a == b,
    "ne": lambda n, a, b: a != b,
    "lt": lambda n, a, b: a < b,
    "le": lambda n, a, b: a <= b,
    "cast": lambda n, a: a,
    "high": lambda n, a: a >> 32,
    "join": lambda n, high, low: high << 32 | low,
}
GATE_COLUMNS = (0xF0, 0xCC, 0xAA)  # each of a gate's three inputs, as a column of its truth table
LEAVES = frozenset({"const", "param", "group", "lane", "argument"})
PURE = LEAVES | ARITHMETIC.keys() | {"select", "call", "result", "uniform", "transpose", "aes_round"}
WRITES = frozenset({"store", "atomic_add", "atomic_max"})
COLLECTIVE = frozenset({"shuffle", "barrier"})  # every lane of the group must get to these together


@functools.cache
def constant(bits: int, value: int) -> Node:
    """Return the node of a constant. Constants belong to no block, and equal ones are the same node."""
    return Node("const", bits, attr=value)


def walk(body: list[Node]) -> Iterator[Node]:
    """Yield every node in order, with those inside branches and loops."""
    for node in body:
        yield node
        if node.body is not None:
            yield from walk(node.body)


def functions_of(body: list[Node]) -> list[Function]:
    """Return every function that `body` needs, callees first."""
    found: dict[Function, None] = {}
    for node in walk(body):
        if node.op == "call" and node.attr not in found:
            found |= dict.fromkeys([*functions_of(node.attr.body), node.attr])
    return list(found)


def interface(program: Program) -> tuple[dict[str, int], dict[str, int]]:
    """Return the buffers and the scalars that a program takes, each as name -> bits, in the order of the call."""
    nodes = list(walk(program.body))
    buffers = {n.attr.name: n.attr.bits for n in nodes if isinstance(n.attr, Memory) and n.attr.space == "buffer"}
    scalars = {n.attr: n.bits for n in nodes if n.op == "param"}
    return dict(sorted(buffers.items())), dict(sorted(scalars.items()))
