"""Replaces each call of a scalar part by a loop in which a few of the vector's lanes at a time run it, interleaved.

The loop has no varying value, so it is emitted as scalars. Values pass to it and back through the group's arrays.
"""

from __future__ import annotations

import math

from ..control import loop, trace
from ..ir import Function, Node, constant
from ..storage import GroupArray
from ..words import TRACE, Word, cast, lane, uniform
from .interleave import interleave
from .predicate import predicate
from .rewrite import Copier
from .sums import regroup_sums
from .uniformity import Uniformity

COPIES = 4  # lanes that a CPU interleaves where it can't use vectors


def expand_scalar_parts(body: list[Node], threads: int) -> list[Node]:
    """Return a copy of predicated code, for vectors of so many `threads`, without calls of scalar parts."""
    return trace("", lambda: _Expander(body, threads).block(body)).body


def is_scalar_part(node: Node) -> bool:
    return node.op == "call" and node.attr.as_scalars


class _Expander(Copier):
    """A copier that puts the loop in the place of each call, and reads each result from its array."""

    def __init__(self, body: list[Node], threads: int) -> None:
        super().__init__(TRACE.get())
        self._varying, self._threads = Uniformity(body).varying, threads
        self._results: dict[Node, list[GroupArray]] = {}

    def visit(self, node: Node) -> None:
        if is_scalar_part(node):
            self._results[node] = self._expand(node)
        elif node.op == "result" and node.args[0] in self._results:
            self.new[node] = cast(self._results[node.args[0]][node.attr][lane()], node.bits).node
        else:
            self.copy(node)

    def _array(self, bits: int) -> GroupArray:
        return GroupArray(self._threads, max(bits, 32))

    def _expand(self, call: Node) -> list[GroupArray]:
        values, copies = self.args(call), math.gcd(self._threads, COPIES)
        inputs = {number: self._array(arg.bits) for number, arg in enumerate(call.args) if arg in self._varying}
        for number, array in inputs.items():
            array[lane()] = cast(Word(values[number]), array.memory.bits)
        outputs = list(map(self._array, call.attr.results))
        turn = trace("", lambda: _Turn(call.attr, inputs, outputs).block(call.attr.body)).body
        for first in loop(0, self._threads, copies):
            _Inliner((*values, first.node)).block(interleave(predicate(regroup_sums(turn)), copies, 1))
        return outputs


class _Turn(Copier):
    """A copier that makes a part's body use the arrays. A further argument is the number of the turn's first lane."""

    def __init__(self, part: Function, inputs: dict[int, GroupArray], outputs: list[GroupArray]) -> None:
        super().__init__(TRACE.get())
        self._inputs, self._outputs = inputs, outputs
        self._place = self._uniform_argument(32, len(part.arguments)) + lane()

    def _uniform_argument(self, bits: int, number: int) -> Word:
        return uniform(Word(self.builder.pure("argument", bits, attr=number)))

    def visit(self, node: Node) -> None:
        if node.op == "argument" and node.attr in self._inputs:
            self.new[node] = cast(self._inputs[node.attr][self._place], node.bits).node
        elif node.op == "argument":
            self.new[node] = self._uniform_argument(node.bits, node.attr).node
        elif node.op == "return":
            for array, result in zip(self._outputs, self.args(node), strict=True):
                array[self._place] = cast(Word(result), array.memory.bits)
        else:
            self.copy(node)


class _Inliner(Copier):
    """A copier of interleaved code for one thread, which gives it its arguments."""

    def __init__(self, arguments: tuple[Node, ...]) -> None:
        super().__init__(TRACE.get())
        self._arguments = arguments

    def visit(self, node: Node) -> None:
        if node.op == "argument":
            self.new[node] = self._arguments[node.attr]
        elif node.op == "lane":
            self.new[node] = constant(32, 0)
        else:
            self.copy(node)
