"""Lists of strings in the order of their probability.

A *level* is a negative logarithm of a probability, in eighths of a bit. Levels are whole numbers that come from whole
numbers, and every sort is stable, so each machine finds the same order.
"""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...native.strings import Strings, concatenate, stacked
from .model import UNSEEN, Weights

Levels = NDArray[np.int16]

PER_BIT = 8
RAREST = 48 * PER_BIT  # no string of a list has a higher level
# 2 ** (16 - (n + 1/2) / 8): where level n ends.
_EDGES = (62757, 57549, 52773, 48393, 44376, 40693, 37316, 34219)


def levels_of(weights: NDArray[np.int64], total: int) -> Levels:
    """Return the level of each weight as a share of `total`."""
    edges = [total * _EDGES[level % PER_BIT] >> 16 + level // PER_BIT for level in reversed(range(RAREST))]
    return (RAREST - np.searchsorted(np.array(edges, np.int64), weights)).astype(np.int16)


def level_of(weight: int, total: int) -> int:
    """Return the level of one weight. Both numbers may be of any size."""
    excess = max(total.bit_length() - 62, 0)
    return int(levels_of(np.array([weight >> excess]), total >> excess)[0])


def in_bits(level: Any) -> Any:
    """Round a level, or an array of them, to whole bits."""
    return (level + PER_BIT // 2) // PER_BIT


@dataclass(frozen=True, eq=False)
class Ranked:
    """Strings in UTF-8 and their levels, likeliest first."""

    strings: Strings
    levels: Levels

    @staticmethod
    def sorted(strings: Strings, levels: Levels, most: int | None = None) -> Ranked:
        order = np.argsort(levels, kind="stable")[:most]
        return Ranked(strings[order], levels[order])

    @staticmethod
    def of(weights: Weights) -> Ranked:
        """Rank the listed strings. What is unseen counts only in the total."""
        listed = {text: weight for text, weight in weights.items() if text != UNSEEN}
        levels = levels_of(np.fromiter(listed.values(), np.int64, len(listed)), sum(weights.values()))
        return Ranked.sorted(Strings.of(map(str.encode, listed)), levels)

    def __len__(self) -> int:
        return len(self.levels)

    def __getitem__(self, index: NDArray[Any] | slice) -> Ranked:
        return Ranked(self.strings[index], self.levels[index])

    def rarer(self, by: int) -> Ranked:
        return Ranked(self.strings, self.levels + np.int16(by))

    def compact(self) -> Ranked:
        """Return the same list, without the rest of the text that it lies in."""
        return Ranked(concatenate([self.strings]), self.levels)

    @functools.cached_property
    def histogram(self) -> NDArray[np.int64]:
        """The number of strings at each level."""
        return np.bincount(self.levels, minlength=RAREST + 1)[: RAREST + 1].astype(np.int64)


def only_empty() -> Ranked:
    """Return the list that holds the empty string, with certainty."""
    return Ranked(Strings.of([b""]), np.zeros(1, np.int16))


def union(lists: Sequence[Ranked], most: int | None = None) -> Ranked:
    """Return the likeliest strings of several lists, each once and at its lowest level."""
    if not lists:
        return only_empty()[:0]
    merged = Ranked.sorted(stacked([each.strings for each in lists]), np.concatenate([e.levels for e in lists]), most)
    return merged[merged.strings.distinct()[1]]


def expansions(patterns: Weights, slots: Mapping[str, Ranked], most: int) -> Ranked:
    """Return about the `most` likeliest strings that fill these patterns, each a run of slots with a weight."""
    total = sum(patterns.values())
    usable = [
        (level_of(weight, total), [slots[slot] for slot in pattern] or [only_empty()])
        for pattern, weight in patterns.items()
        if all(len(slots[slot]) for slot in pattern)
    ]
    histogram = np.zeros(RAREST + 1, np.int64)
    for level, lists in usable:
        counts = lists[0].histogram
        for each in lists[1:]:
            counts = np.minimum(np.convolve(counts, each.histogram)[: RAREST + 1], most)
        histogram[level:] += counts[: RAREST + 1 - level]
    last = min(int(np.searchsorted(np.cumsum(histogram), most)), RAREST)
    made, room = [], 2 * most  # a great many strings may have the last level
    for level, lists in usable:
        made.append(_joined(lists, last - level, min(room, most)).rarer(level))
        room -= len(made[-1])
    return union(made, most)


def _joined(lists: Sequence[Ranked], last: int, most: int) -> Ranked:
    """Return up to `most` strings that are one of each list, and have at most the level `last`. They aren't sorted."""
    parts: list[Strings] = []
    levels = np.zeros(1, np.int16)
    for place, each in enumerate(lists):
        to_come = sum(int(later.levels[0]) for later in lists[place + 1 :])
        ends = np.minimum(np.cumsum(np.searchsorted(each.levels, last - to_come - levels, "right")), most)
        counts = np.diff(ends, prepend=0)
        old = np.repeat(np.arange(len(counts)), counts)
        new = np.arange(len(old)) - (ends - counts)[old]
        parts, levels = [*(part[old] for part in parts), each.strings[new]], levels[old] + each.levels[new]
    return Ranked(concatenate(parts), levels)
