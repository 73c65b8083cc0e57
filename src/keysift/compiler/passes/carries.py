"""Sums of 64 bits without a carry flag, which a card's multiply pipe lacks.

The low and the high halves are added apart. Beside them goes the sum of the low halves' top bytes. It exceeds the top
byte of their sum by 256 for each carry, less the few that came up from the lower bytes.
"""

from __future__ import annotations

from dataclasses import dataclass

from ..builder import Builder
from ..ir import Node, constant

MOST_TERMS = 16
ZERO, MOST_FROM_BELOW = constant(32, 0), constant(32, MOST_TERMS - 1)
TOP_BYTE, MINUS_TOP_BYTE, SECOND_BYTE = (constant(32, weights) for weights in (0x01000000, 0xFF000000, 0x00000100))


@dataclass(frozen=True)
class SplitSum:
    """A sum of up to `MOST_TERMS` words, whose carries have not yet reached its high half."""

    low: Node = ZERO
    high: Node = ZERO
    tops: Node = MOST_FROM_BELOW  # with this start, its second byte ends as the number of carries
    count: int = 0

    def plus(self, builder: Builder, term: Node, one: Node) -> SplitSum:
        """Return the sum with another term. As with 32 bits, every other addition is a multiply-add."""

        def added(total: Node, half: Node) -> Node:
            if total.op in ("const", "mad") or not self.count:
                return builder.pure("add", 32, (total, half))
            return builder.pure("mad", 32, (half, one, total))

        low, high = builder.pure("cast", 32, (term,)), builder.pure("high", 32, (term,))
        tops = builder.pure("dot", 32, (low, TOP_BYTE, self.tops))
        return SplitSum(added(self.low, low), added(self.high, high), tops, self.count + 1)

    def whole(self, builder: Builder) -> Node:
        """Return the sum as a word."""
        carries = builder.pure("dot", 32, (self.low, MINUS_TOP_BYTE, self.tops))
        return builder.pure("join", 64, (builder.pure("dot", 32, (carries, SECOND_BYTE, self.high)), self.low))
