"""Families that recombine fragments: the beginning of one password with the end of another.

`marlin77` and `xxtigerxx` give `marlinxx` and `xxtiger77`. No fragment need be a word, so this finds habits that a
grammar of words and digits has no slot for.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...native.strings import Strings
from .families import Family
from .levels import PER_BIT, Ranked, levels_of
from .model import Weights
from .terminals import Numbers

# A fragment weighs 1, and this much more for each sighting that shows it to be free: with another neighbour than its
# usual one, or at a seam. So `passwor` weighs little, however often it was seen.
FREE = 6
LONGEST_MIDDLE = 4
THREE_PARTS_LEVEL = 2 * PER_BIT

_BYTES = np.arange(256)
_SMALL = (ord("a") <= _BYTES) & (ord("z") >= _BYTES) | (_BYTES >= 0x80)
_CAPITAL, _DIGIT = (ord("A") <= _BYTES) & (ord("Z") >= _BYTES), (ord("0") <= _BYTES) & (ord("9") >= _BYTES)
_KINDS = np.select([_SMALL | _CAPITAL, _DIGIT], [0, 1], 2)


def _ranked(strings: Strings, weights: Numbers) -> Ranked:
    return Ranked.sorted(strings, levels_of(weights, int(weights.sum())))


def _sums(numbers: NDArray[Any], counts: Numbers) -> Numbers:
    """Add up the counts of each number. They are small enough for floating point to be exact."""
    return np.bincount(numbers, counts).astype(np.int64)


def _by_count(strings: Strings, counts: Numbers) -> Ranked:
    """Rank the different strings by how often each comes. A single sighting counts for less than the next ones."""
    numbers, firsts = strings.distinct()
    return _ranked(strings[firsts], 3 * _sums(numbers, counts) - 2)


def _by_freedom(strings: Strings, counts: Numbers, neighbours: NDArray[np.uint8], at_seam: NDArray[np.bool_]) -> Ranked:
    """Rank the different strings by how freely they combine, given the byte beside each sighting."""
    numbers, firsts = strings.distinct()
    pairs, places = np.unique((numbers.astype(np.int64) << 8 | neighbours)[~at_seam], return_inverse=True)
    usual = np.zeros(len(firsts), np.int64)
    np.maximum.at(usual, pairs >> 8, _sums(places, counts[~at_seam]))
    return _ranked(strings[firsts], 1 + FREE * (_sums(numbers, counts) - usual))


def fragment_families(passwords: Weights) -> Iterator[Family]:
    """Yield the families that join fragments of these passwords. None may be empty, and each has a small weight."""
    whole = Strings.of(map(str.encode, passwords))
    text, owners = whole.text, np.repeat(np.arange(len(whole)), whole.lengths)
    cuts = np.flatnonzero(text[1 : len(owners) + 1] >> 6 != 2) + 1  # after each character
    starts = whole.starts[owners[cuts - 1]]
    ends = starts + whole.lengths[owners[cuts - 1]]
    counts = np.fromiter(passwords.values(), np.int64, len(passwords))[owners[cuts - 1]]
    before, after, last = text[cuts - 1], text[cuts], cuts == ends
    seams = last | (_KINDS[before] != _KINDS[after]) | (_SMALL[before] & _CAPITAL[after])
    heads = _by_freedom(Strings(text, starts, (cuts - starts).astype(np.int32)), counts, after, seams)
    begins = np.where(last, starts, cuts)  # in place of an empty tail comes the whole password
    tails = _by_freedom(Strings(text, begins, (ends - begins).astype(np.int32)), counts, before, seams)
    yield Family(0, (heads, tails))

    spans = [np.flatnonzero(cuts[length:] <= ends[:-length]) for length in range(1, LONGEST_MIDDLE + 1)]
    firsts, weights = (each[np.concatenate(spans)] for each in (cuts, counts))
    stops = np.concatenate([cuts[span + length] for length, span in enumerate(spans, 1)])
    middles = _by_count(Strings(text, firsts, (stops - firsts).astype(np.int32)), weights)
    yield Family(THREE_PARTS_LEVEL, (heads, middles, tails))
