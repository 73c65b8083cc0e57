"""A Markov model of words or of numbers, for those that were never seen. Each character depends on the two before it.

There are too many such strings to list. So a long one is a *head* of four characters and a *tail*, which knows only
the head's last character. Then any head goes with any tail of that character, and a kernel can join them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from ...native.strings import Strings, padded
from .levels import RAREST, Levels, Ranked, levels_of, only_empty, union

Codes = NDArray[np.uint8]  # a row for each string, of places in the alphabet; 0 is the edge of a string

EDGE = "\0"
HEAD, LONGEST_TAIL = 4, 8
LARGEST_ALPHABET = 72
CERTAIN = 1 << 24
BACK_OFF = 8  # sightings that a context takes from the next shorter one


class Markov:
    """The probabilities of each character after one and after two others."""

    def __init__(self, examples: Iterable[str], alphabet: str, *, whole: bool = True) -> None:
        """Learn from strings, each counted once. Their commonest characters join the alphabet.

        Unless they are `whole`, their ends say nothing of where a string ends.
        """
        text = "\0\0" + "\0\0".join(examples) + "\0"
        points = np.frombuffer(text.encode("utf-32-le"), "<u4")
        seen = np.bincount(points)
        others = Counter({chr(point): int(seen[point]) for point in np.flatnonzero(seen).tolist()})
        letters = dict.fromkeys(["\0", *alphabet, *(letter for letter, _ in others.most_common())])
        self.alphabet = "".join(letters)[: LARGEST_ALPHABET + 1]
        size = len(self.alphabet)
        places = np.full(max(len(seen), ord(max(self.alphabet)) + 1), size)
        places[list(map(ord, self.alphabet))] = range(size)
        codes = places[points]
        triples = (codes[:-2] * (size + 1) + codes[1:-1]) * (size + 1) + codes[2:]
        counts = np.bincount(triples, minlength=(size + 1) ** 3).reshape((size + 1,) * 3)[:size, :size, :size]
        counts[:, 0, 0] = counts[1:, 0, :] = 0  # these only lie between two strings
        counts[:, :, 0] *= whole
        chances, levels = np.full(size, CERTAIN // size, np.int64), []
        for each in (counts.sum((0, 1)), counts.sum(0), counts):
            chances = (each * CERTAIN + BACK_OFF * chances) // (each.sum(-1, keepdims=True) + BACK_OFF)
            levels.append(levels_of(np.maximum(chances, 1), CERTAIN))
        self._alone, self._after_one, self._after_two = levels

    def short(self, most: int) -> Ranked:
        """Return the likeliest whole strings that are no longer than a head."""
        return union(list(self._ended(self._beginnings(most))), most)

    def heads(self, most: int, case: Callable[[str], str] = str) -> dict[str, Ranked]:
        """Return the likeliest heads, by their last character. `case` changes their first."""
        *_, (codes, levels) = self._beginnings(most)
        return self._by_letter(self._spelled(codes[:, 2:], case), levels, codes[:, -1])

    def tails(self, most: int) -> dict[str, Ranked]:
        """Return the likeliest tails, by the character before them. A common character gets more of them."""
        codes, levels = np.arange(1, len(self.alphabet), dtype=np.uint8)[:, None], self._alone[1:]
        grown = []
        for length in range(LONGEST_TAIL):
            following = self._after_two[codes[:, -2], codes[:, -1]] if length else self._after_one[codes[:, 0]]
            codes, levels = _extended(codes, levels, following, most // 4)
            grown.append((codes, levels + self._after_two[codes[:, -2], codes[:, -1], 0]))
        last = _last_level(np.concatenate([ended for _, ended in grown]), most)
        parts: dict[str, list[Ranked]] = {}
        for codes, levels in ((codes[ended <= last], ended[ended <= last]) for codes, ended in grown):
            own = levels - self._alone[codes[:, 0]]
            for letter, ranked in self._by_letter(self._spelled(codes[:, 1:]), own, codes[:, 0]).items():
                parts.setdefault(letter, []).append(ranked)
        return {letter: union([each.compact() for each in lists]) for letter, lists in parts.items()}

    def following(self, first: str, length: int, most: int) -> dict[str, Ranked]:
        """Return the likeliest strings of a length that follow a first character, by their last character."""
        *_, (codes, levels) = self._beginnings(most, length, first)
        return self._by_letter(self._spelled(codes[:, 2:]), levels, codes[:, -1])

    def endings(self, first: str, longest: int, most: int) -> Ranked:
        """Return the likeliest strings that follow a first character and then end. One of them is empty."""
        empty = only_empty().rarer(int(self._after_two[0, self.alphabet.index(first), 0]))
        return union([empty, *self._ended(self._beginnings(most // 2, longest, first))], most).compact()

    def _ended(self, beginnings: Iterable[tuple[Codes, Levels]]) -> Iterator[Ranked]:
        for codes, levels in beginnings:
            yield Ranked(self._spelled(codes[:, 2:]), levels + self._after_two[codes[:, -2], codes[:, -1], 0])

    def _beginnings(self, most: int, longest: int = HEAD, first: str = EDGE) -> Iterator[tuple[Codes, Levels]]:
        """Yield the likeliest beginnings of each length, each after an edge and `first`."""
        codes, levels = np.array([[0, self.alphabet.index(first)]], np.uint8), np.zeros(1, np.int16)
        for _ in range(longest):
            codes, levels = _extended(codes, levels, self._after_two[codes[:, -2], codes[:, -1]], most)
            yield codes, levels

    def _spelled(self, codes: Codes, case: Callable[[str], str] = str) -> Strings:
        first = "".join(cased if len(cased := case(letter)) == 1 else letter for letter in self.alphabet)
        points = np.array(list(map(ord, self.alphabet)), "<u4")[codes]
        points[:, 0] = np.array(list(map(ord, first)))[codes[:, 0]]
        text = points.tobytes().decode("utf-32-le").encode()
        lengths = np.full(len(codes), codes.shape[1], np.int32)
        for edge in (0x80, 0x800, 0x10000) if len(text) > points.size else ():
            lengths += (points >= edge).sum(1, dtype=np.int32)
        return Strings(padded(text), np.cumsum(lengths, dtype=np.int64) - lengths, lengths)

    def _by_letter(self, strings: Strings, levels: Levels, codes: Codes) -> dict[str, Ranked]:
        rows = {letter: np.flatnonzero(codes == code) for code, letter in enumerate(self.alphabet)}
        return {letter: Ranked.sorted(strings[own], levels[own]) for letter, own in rows.items() if len(own)}


def _last_level(levels: Levels, most: int) -> int:
    """Return the level by which there are `most` strings."""
    return min(int(np.searchsorted(np.cumsum(np.bincount(levels)), most)), RAREST)


def _extended(codes: Codes, levels: Levels, following: Levels, most: int) -> tuple[Codes, Levels]:
    """Add a character to each string in every way, and keep about the `most` likeliest results."""
    longer = (levels[:, None] + following[:, 1:]).reshape(-1)
    kept = np.flatnonzero(longer <= _last_level(longer, most))
    if len(kept) > 2 * most:  # a great many have the last level
        kept = kept[np.argsort(longer[kept], kind="stable")[:most]]
    rows, letters = np.divmod(kept, following.shape[1] - 1)
    return np.column_stack([codes[rows], (letters + 1).astype(np.uint8)]), longer[kept]
