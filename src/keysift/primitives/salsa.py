"""The Salsa20 core, after Bernstein's specification, for a team of one, two or four lanes."""

from __future__ import annotations

from collections.abc import Sequence

from ..compiler import Team, Word, rotl

# The first word of each of a round's four quarter-rounds, then the second of each, and so on.
COLUMNS = [5 * i % 16 for i in range(16)]
ROWS = [i % 4 * 4 + i // 4 for i in COLUMNS]


def salsa(team: Team, block: Sequence[Word], rounds: int) -> list[Word]:
    """Apply the core to a block. `block` and the result are rows in the order of COLUMNS."""
    x, share = list(block), 4 // team.size
    for have, want in [(COLUMNS, ROWS), (ROWS, COLUMNS)] * (rounds // 2):
        for step, by in enumerate((7, 9, 13, 18), 1):
            for i in range(step * share, (step + 1) * share):
                x[i % len(x)] ^= rotl(x[i - share] + x[i - 2 * share], by)
        x = team.move(x, have, want)
    return [new + old for new, old in zip(x, block, strict=True)]
