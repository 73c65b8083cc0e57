"""Keyboard walks that mix letters with digits or symbols, such as 1qaz2wsx. A walk of letters alone is a word."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator

# The rows from the digits down, without Shift and with it.
QWERTY = "1234567890 qwertyuiop asdfghjkl; zxcvbnm,./", "!@#$%^&*() QWERTYUIOP ASDFGHJKL: ZXCVBNM<>?"
QWERTZ = "1234567890 qwertzuiop asdfghjklö yxcvbnm,.-", '!"§$%&/()= QWERTZUIOP ASDFGHJKLÖ YXCVBNM;:_'
AZERTY = "1234567890 azertyuiop qsdfghjklm wxcvbn,;:!", "1234567890 AZERTYUIOP QSDFGHJKLM WXCVBN?./§"
LAYOUTS = ((QWERTY, 1), (QWERTZ, 8), (AZERTY, 8))  # with how much rarer each is
SHORTEST = 4
COMMONEST_WEIGHT = 1 << 24


def _walks(plain: str, shifted: str) -> Iterator[tuple[str, int]]:
    """Yield the walks through neighbouring columns of one layout, each with how rare it is."""
    columns, capitals = (["".join(keys) for keys in zip(*rows.split(), strict=True)] for rows in (plain, shifted))
    for first, count, depth, way in itertools.product(range(10), range(1, 7), (4, 2, 3), (1, -1)):
        low, high = ([keys[:depth][::way] for keys in each[first : first + count]] for each in (columns, capitals))
        if len(low) < count or count * depth < SHORTEST:
            continue
        rarity = (1 + 4 * first) * (3 if depth == 3 else 1) * (1 if 6 <= count * depth <= 12 else 4) * (2 - way)
        walk = "".join(low)
        yield walk, rarity
        yield walk + "".join(high), 3 * rarity
        yield "".join([*low[:-1], high[-1]]), 3 * rarity
        yield "".join([high[0], *low[1:]]), 5 * rarity
        yield "".join(high), 8 * rarity
        yield walk + walk, 12 * rarity
        yield walk.upper(), 12 * rarity
        yield walk[0].upper() + walk[1:] if way < 0 else walk[0] + walk[1].upper() + walk[2:], 6 * rarity
        yield "".join(keys[::turn] for keys, turn in zip(low, itertools.cycle((1, -1)))), 6 * rarity


@functools.cache
def walks() -> dict[str, int]:
    """Return every walk, with a weight."""
    weights: dict[str, int] = {}
    for layout, rarer in LAYOUTS:
        for walk, rarity in _walks(*layout):
            weights[walk] = max(weights.get(walk, 0), COMMONEST_WEIGHT // (rarity * rarer))
    return weights


@functools.cache
def _beginnings() -> frozenset[str]:
    return frozenset(walk[:SHORTEST] for walk in walks())


def find_walk(password: str) -> tuple[int, int] | None:
    """Return the start and the end of the password's first walk, taken as long as it goes."""
    beginnings, known = _beginnings(), walks()
    for start in range(len(password) - SHORTEST + 1):
        if password[start : start + SHORTEST] in beginnings:
            for end in range(len(password), start + SHORTEST - 1, -1):
                if password[start:end] in known:
                    return start, end
    return None
