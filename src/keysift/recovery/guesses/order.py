"""Interleaves the guesses that hints suggest.

Each way of being wrong is a stream of guesses, whose likelihood falls as Zipf's law has it. So a stream gets guesses in
proportion to its weight until it ends, and that gives the bounds in docs/recover.md.
"""

from __future__ import annotations

import heapq
import itertools
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...native.packing import LONGEST_PASSWORD
from . import typing_slips
from .phrases import all_styles, parts_of, phrases, usual_styles
from .slips import USUAL, rare, slipped

VERSION = 1  # raise it when the same hints give other guesses: a finished search then tries those that are new
MOST_GUESSES = 1_000_000
MOST_WORDS = 8  # in one phrase
TURN_SHARE = 64  # in one turn, a stream gives this fraction of what it has given, which makes the merging cheap


class Stream(NamedTuple):
    """The guesses for one way of being wrong, the likeliest first."""

    weight: float
    head: int  # so many guesses at its start are about as likely as the first
    texts: Iterator[str]

    def rarity(self, given: int) -> float:
        """Return the reciprocal of the likelihood of its next guess."""
        return (given + self.head) / self.weight


def guesses(hints: Sequence[str], this_year: int) -> Iterator[str]:
    """Yield the hints, and then what they suggest: the likeliest first, each once, and at most `MOST_GUESSES`."""
    seen = {"", *hints}

    def fresh(texts: Iterable[str]) -> Iterator[str]:
        """Yield the texts that are new. Give up on a stream that has only others, as phrases of long hints are."""
        misses = 0
        for text in texts:
            if text not in seen and (len(text) <= LONGEST_PASSWORD // 4 or len(text.encode()) <= LONGEST_PASSWORD):
                seen.add(text)
                misses = 0
                yield text
            elif (misses := misses + 1) > MOST_GUESSES:
                return

    composed = list(dict.fromkeys(unicodedata.normalize("NFC", hint) for hint in hints))
    streams = [*_slips(composed, this_year), *_phrases(composed, this_year)]
    merged = _interleaved([stream._replace(texts=fresh(stream.texts)) for stream in streams])
    return itertools.islice(itertools.chain(dict.fromkeys(hints), fresh(composed), merged), MOST_GUESSES)


def _slips(hints: Sequence[str], this_year: int) -> Iterator[Stream]:
    rarer = rare(this_year)
    for hint in hints:
        for weight, head, texts in (
            (24, 1, slipped(hint, USUAL)),
            (12, 50, slipped(hint, rarer)),
            (2, 8, slipped(hint, USUAL, USUAL)),
            (0.15, 5, typing_slips.any_key_wrong(hint)),
            (0.15, 5, slipped(hint, USUAL, rarer)),
            (0.03, 5, slipped(hint, USUAL, USUAL, USUAL)),
        ):
            yield Stream(weight / len(hints), head, texts)


def _phrases(hints: Sequence[str], this_year: int) -> Iterator[Stream]:
    """Yield the streams that take each hint for a word, and those that take the hints apart."""
    words, parts = list(dict.fromkeys(hint.strip() or hint for hint in hints)), parts_of(hints)
    usual, every = usual_styles(this_year), all_styles(this_year, [*words, *parts])
    yield Stream(0.5, 1, phrases(list(dict.fromkeys([*words, *parts])), [1], every))
    yield Stream(24, 10, phrases(words, [2, 3], usual))
    yield Stream(2, 10, phrases(words, [2, 3], every))
    yield Stream(1, 10, phrases(words, range(4, MOST_WORDS + 1), every))
    if parts != words:
        yield Stream(0.5 if len(hints) == 1 else 1, 3, phrases(parts, range(2, MOST_WORDS + 1), every))


def _interleaved(streams: Sequence[Stream]) -> Iterator[str]:
    turns = [(stream.rarity(0), number, 0) for number, stream in enumerate(streams)]
    heapq.heapify(turns)
    while turns:
        _, number, given = heapq.heappop(turns)
        if some := list(itertools.islice(streams[number].texts, 1 + given // TURN_SHARE)):
            given += len(some)
            heapq.heappush(turns, (streams[number].rarity(given), number, given))
            yield from some
