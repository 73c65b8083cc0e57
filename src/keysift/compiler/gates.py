"""Covers bitwise logic with gates of three inputs, each of which is one instruction of AVX-512.

LLVM merges only pairs of operations, and only where nothing else uses the first. So it takes three instructions
for a majority, and misses a parity whose part another round shares.
"""

from __future__ import annotations

import itertools
from collections import Counter
from typing import NamedTuple

from .ir import ARITHMETIC, GATE_COLUMNS, Node, ones, walk


class Gate(NamedTuple):
    """A bitwise function of three inputs, given by its truth table."""

    inputs: tuple[Node, ...]  # three
    table: int


def find_gates(body: list[Node]) -> dict[Node, Gate]:
    """Return a gate for each node that is best computed from inputs further back.

    The operations in between become dead code if nothing else needs them.
    """
    uses = Counter(arg for node in walk(body) for arg in node.args)
    gates: dict[Node, Gate] = {}
    for block in (body, *(node.body for node in walk(body) if node.body is not None)):
        gates |= _cover(block, uses)
    return gates


def _is_logic(node: Node) -> bool:
    """Return whether a gate may cover the node.

    Masks and the halves of a rotation are left to LLVM, which does better with them.
    """
    if node.op not in ("and", "or", "xor") or node.bits == 1:
        return False
    if (last := node.args[1]).op == "const":
        return node.op == "xor" and last.attr == ones(node.bits)
    return {arg.op for arg in node.args} != {"shl", "shr"}


def _cover(block: list[Node], uses: Counter[Node]) -> dict[Node, Gate]:
    """Choose the gates for one block, each from its node's cheapest cut.

    A cut is a set of values that decide the node. A value's cost is shared among its users.
    """
    cuts: dict[Node, list[tuple[Node, ...]]] = {}
    share: dict[Node, float] = {}
    gates = {}
    for node in filter(_is_logic, block):
        ways = [[(arg,), *cuts.get(arg, ())] for arg in node.args if arg.op != "const"]
        merged = (sorted(set().union(*parts), key=lambda leaf: leaf.serial) for parts in itertools.product(*ways))
        cuts[node] = list(dict.fromkeys(tuple(cut) for cut in merged if len(cut) <= 3))
        cost, best = min(((sum(share.get(leaf, 0) for leaf in cut), cut) for cut in cuts[node]), key=lambda c: c[0])
        share[node] = (1 + cost) / max(uses[node], 1)
        if best != cuts[node][0]:
            gates[node] = Gate((best * 3)[:3], _table(node, dict(zip(best, GATE_COLUMNS, strict=False))))
    return gates


def _table(node: Node, columns: dict[Node, int]) -> int:
    """Return the node's truth table, given those of the inputs."""
    if node in columns:
        return columns[node]
    if node.op == "const":
        return 0xFF
    return ARITHMETIC[node.op](8, *(_table(arg, columns) for arg in node.args))
