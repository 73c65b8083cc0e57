"""Sees through XORs and rotations of which a loop changes only one input, as in SHA-1's schedule under a mask."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass

from ..builder import Builder
from ..ir import Node, constant

MOST_ROTATIONS = 4  # so many are quicker to XOR than a word of the schedule is to compute
FEWEST_INPUTS = 4  # with fewer, most terms of the schedule are zero, and it is short in any case


@dataclass(frozen=True)
class Rotations:
    """A word of 32 bits as the XOR of `fixed`, which a loop doesn't change, and some rotations of `base`."""

    inputs: frozenset[Node]  # all that it was made from, apart from constants
    fixed: Node
    base: Node | None = None
    counts: frozenset[int] = frozenset()

    @staticmethod
    def of_changing(value: Node) -> Rotations:
        return Rotations(frozenset({value}), constant(32, 0), value, frozenset({0}))

    @staticmethod
    def of_fixed(value: Node) -> Rotations:
        """Return the form of a word that the loop doesn't change."""
        seen, pending = set(), [value]
        while pending:
            if (node := pending.pop()) not in seen:
                seen.add(node)
                pending += node.args if node.op in ("xor", "rotl") else ()
        return Rotations(frozenset(node for node in seen if node.op not in ("xor", "rotl", "const")), value)

    @staticmethod
    def xor(builder: Builder, terms: Sequence[Rotations]) -> Rotations:
        """Return the XOR of these words, of which the first has a base, and the others that one or none."""
        inputs = frozenset[Node]().union(*(term.inputs for term in terms))
        counts = functools.reduce(frozenset.symmetric_difference, (term.counts for term in terms))
        return Rotations(inputs, _xor(builder, [term.fixed for term in terms]), terms[0].base, counts)

    def rotated(self, builder: Builder, by: int) -> Rotations:
        counts = frozenset((count + by) % 32 for count in self.counts)
        return Rotations(self.inputs, _rotl(builder, self.fixed, by), self.base, counts)

    @property
    def is_quick(self) -> bool:
        """Return whether `word` costs less than the operations that this came from."""
        return len(self.inputs) >= FEWEST_INPUTS and len(self.counts) <= MOST_ROTATIONS

    def word(self, builder: Builder) -> Node:
        """Build the word from this form."""
        assert self.base is not None
        return _xor(builder, [*(_rotl(builder, self.base, count) for count in sorted(self.counts)), self.fixed])


def _rotl(builder: Builder, value: Node, by: int) -> Node:
    return builder.pure("rotl", 32, (value, constant(32, by)))


def _xor(builder: Builder, terms: Sequence[Node]) -> Node:
    return functools.reduce(lambda a, b: builder.pure("xor", 32, (a, b)), terms)
