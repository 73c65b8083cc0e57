"""Parts of a program that a CPU runs as scalars, a few lanes at a time, while the rest stays in vectors.

A cipher that looks its own state up, as RC4 does, is far faster so than with gathers and scatters. A GPU needs no such
thing, and traces the part as if it weren't marked. `passes/scalars.py` puts the part back into its program.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from .builder import Builder
from .instructions import has_vectors, offering
from .ir import COLLECTIVE, WRITES, Function, Memory, Node
from .words import TRACE, Word


def as_scalars(code: Callable[[], Sequence[Word]]) -> list[Word]:
    """Return the words that `code` gives, and have a CPU compute them without its vectors.

    `code` may use the words around it, tables, buffers and arrays of its own. It can't write to a buffer. It runs in
    lanes that a branch has switched off too, so its indices must be in range whatever the words are.
    """
    if not has_vectors():
        return list(code())
    outer = TRACE.get()
    token = TRACE.set(part := _Part(outer))
    try:
        with offering(aes=False):
            results = part.effect("return", 0, tuple(result.node for result in code())).args
    finally:
        TRACE.reset(token)
    arguments, widths = tuple(part.arguments), tuple(result.bits for result in results)
    function = Function("scalars", tuple(each.bits for each in arguments), widths, part.body, as_scalars=True)
    call = outer.pure("call", 0, arguments, function)
    return [Word(outer.pure("result", bits, (call,), number)) for number, bits in enumerate(widths)]


class _Part(Builder):
    """The builder of such a part. Each value that it takes from the program around it becomes an argument."""

    def __init__(self, outer: Builder) -> None:
        super().__init__()
        self.hot, self._outer = True, outer  # a function that it called would take vectors
        self.arguments: dict[Node, Node] = {}
        self._arrays: set[Memory] = set()

    def effect(self, op: str, bits: int = 0, args: tuple[Node, ...] = (), attr: Any = None) -> Node:
        if op == "lane":
            return self._own(self._outer.pure(op, bits))
        if op == "declare" and attr.per_lane:
            self._arrays.add(attr)
        elif op in COLLECTIVE or (isinstance(attr, Memory) and not self._may_use(attr, op)):
            raise TypeError("a scalar part can only read buffers and tables, and use arrays of its own")
        return super().effect(op, bits, tuple(map(self._own, args)), attr)

    def _may_use(self, memory: Memory, op: str) -> bool:
        return memory in self._arrays or (memory.space in ("buffer", "table") and op not in WRITES)

    def _own(self, node: Node) -> Node:
        if node in self._outer._visible and node not in self.arguments:
            self.arguments[node] = argument = Node("argument", node.bits, attr=len(self.arguments))
            self.body.insert(0, argument)
            self._visible.add(argument)
        return self.arguments.get(node, node)
