"""The end of every kernel: finds a result among its salt's digests, and records the hit."""

from __future__ import annotations

from collections.abc import Sequence

from ..compiler import Array, Buffer, Bytes, Var, Word, any_bits, loop, loop_while, param, select, when
from ..compiler.undo import earliest, early_test
from ..formats.definition import Format
from .filter import past_filter
from .grid import Place

HIT_WORDS = 3  # item, step, row of the table
SMALL_DIGEST = 4  # words


def _first_row(salt: Word) -> Word:
    return Buffer("salts")[salt * param("salt_stride")]


class Comparison:
    """The comparison of a result with its salt's digests. It is made before the loop over steps, and applied in it."""

    def __init__(self, format_: Format, place: Place, lone: bool) -> None:
        self.format, self.place = format_, place
        self.digests = Buffer("digests")
        self.key: int | None = None  # the word that the table must be sorted by, if it matters
        self.wanted = self._digest(self._bound(0)) if lone else None
        self.rows = self._bound(0), self._bound(1)
        # Most salts have one target. If it is small, it stays in registers, and has a copy of the comparison to itself.
        is_small = format_.matches and format_.longest_salt and format_.digest_words <= SMALL_DIGEST
        self.first_target = self._digest(self.rows[0]) if is_small and not format_.slow else None

    def _bound(self, which: int) -> Word:
        """Return the first of this salt's rows, or the end of them."""
        return _first_row(self.place.salt + which)

    def _digest(self, row: Word) -> list[Word]:
        return self.digests.read(self.format.digest_words, row * self.format.digest_words)

    def apply(self, result: Bytes, step: Word) -> None:
        words = result.words()
        if self.format.matches is not None:
            self._match_each(result, step)
        elif self.wanted is not None:
            with when(early_test(words, self.wanted, step), rare=True):
                self._check(words, step, self._bound(0))
        else:
            self.key = earliest(words) if self.key is None else self.key
            with past_filter(words[self.key]):
                self._search(words, self.key, step)

    def _match_each(self, result: Bytes, step: Word) -> None:
        """Give each of the salt's targets to the format's own comparison.

        Without salts, a group's lanes have the same targets, except in self-tests and association. So they all go
        through the group's rows, and a target's words are read once, where a CPU would gather them for each lane.
        """
        format_, (first, last) = self.format, self.place.group_salts

        def fits(row: Word) -> Word:
            assert format_.matches is not None
            return format_.matches(result, lambda i: self.digests[row * format_.digest_words + i])

        if format_.longest_salt:
            start, end = self.rows
            if self.first_target:
                assert format_.matches is not None
                self._record(format_.matches(result, Array.of(self.first_target).__getitem__), step, start)
                start += 1
            for row in loop(start, end):
                self._record(fits(row), step, row)
            return
        for row in loop(_first_row(first), _first_row(last + 1)):
            with when(fits(row), rare=True):
                self._record((self._bound(0) <= row) & (row < self._bound(1)), step, row)

    def _search(self, words: Sequence[Word], key: int, step: Word) -> None:
        def key_of(row: Word) -> Word:
            return self.digests[row * self.format.digest_words + key]

        end = self._bound(1)
        low, high = Var(self._bound(0)), Var(end - 1)
        with loop_while(lambda: low.value < high.value):
            middle = low.value + high.value >> 1
            below = key_of(middle) < words[key]
            low.value, high.value = select(below, middle + 1, low.value), select(below, high.value, middle)
        with loop_while(lambda: (inside := low.value < end) & (key_of(select(inside, low.value, 0)) == words[key])):
            self._check(words, step, low.value)
            low.value += 1

    def _check(self, words: Sequence[Word], step: Word, row: Word) -> None:
        differences = (ours ^ theirs for ours, theirs in zip(words, self._digest(row), strict=True))
        self._record(any_bits(differences) == 0, step, row)

    def _record(self, condition: Word, step: Word, row: Word) -> None:
        """Record a hit. The count goes on when the buffer is full, so the host knows to split the launch."""
        with when(condition & self.place.real, rare=True):
            slot = Buffer("hit_count").atomic_add(0, 1)
            with when(slot < param("hit_room")):
                Buffer("hits").write([self.place.item_number, step, row], slot * HIT_WORDS)
