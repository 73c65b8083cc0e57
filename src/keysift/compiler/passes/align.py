"""Keeps a card's warps together in loops that outgrow its instruction cache, so that one fetch serves them all."""

from __future__ import annotations

from ..ir import Node
from .uniformity import Uniformity

WARP = 32  # threads. A smaller group shares its warp with others, which may loop more or less often
CACHED = 3000  # operations on 32 bits: about as many as stay in the cache, once the card's compiler has merged some


def align_warps(body: list[Node]) -> None:
    """Put an `align` at the start of each such loop, if no lanes of a group can disagree about running it."""
    varying = Uniformity(body).varying

    def visit(block: list[Node]) -> None:
        for node in block:
            if node.body is not None and node not in varying and not node.attr:
                if node.op == "loop" and _size(node.body) > CACHED:
                    node.body.insert(0, Node("align", 0))
                visit(node.body)

    visit(body)


def _size(block: list[Node]) -> int:
    """Count the operations that a block runs itself, outside its branches and loops."""
    return sum(2 if node.bits == 64 else 1 for node in block)
