"""A model of passwords: how often each structure, and each string that fills one, was seen.

A *structure* has a letter for each slot of a password, so that of `Summer2024!` is `CDS`:

    l  a word in small letters     K  a keyboard walk     S  symbols
    C  a capitalised word          D  digits              P  a whole password, as it was seen
    U  a word in capitals
"""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields

Weights = Mapping[str, int]

UNSEEN = ""  # the key whose weight stands for all the strings that aren't listed
WORD_SLOTS, OTHER_SLOTS, WHOLE = "lCUK", "DS", "P"
MOST_SLOTS = 12
MOST_ENTRIES = 1 << 20  # in each field of a model
MOST_WEIGHT = 1 << 60  # of a field's entries together
SCALE = 1 << 44  # what a mixture's weights add up to


@dataclass(frozen=True)
class Model:
    """Whole, positive weights. Each counts only in proportion to the others of its field."""

    structures: Weights
    words: Weights  # in small letters, perhaps with look-alikes: p@ssw0rd
    walks: Weights
    digits: Weights
    symbols: Weights
    passwords: Weights
    lengths: Weights  # in characters, as decimal numbers

    def by_name(self) -> dict[str, Weights]:
        return {field.name: getattr(self, field.name) for field in fields(self)}


def commonest(weights: Weights, most: int = MOST_ENTRIES) -> dict[str, int]:
    """Return the heaviest entries, in their order. Of equal ones, the first stay."""
    if len(weights) <= most:
        return dict(weights)
    kept = set(heapq.nlargest(most, weights, key=weights.__getitem__))
    return {text: weight for text, weight in weights.items() if text in kept}


def mixture(parts: Iterable[tuple[int, Weights]]) -> dict[str, int]:
    """Add up several sets of weights, each scaled to its share. Empty sets take no share."""
    shared = [(share, weights) for share, weights in parts if weights and share]
    whole = sum(share for share, _ in shared)
    mixed: Counter[str] = Counter()
    for share, weights in shared:
        scale, total = SCALE * share // whole, sum(weights.values())
        mixed.update({text: max(weight * scale // total, 1) for text, weight in weights.items()})
    return commonest(mixed)
