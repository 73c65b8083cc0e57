"""Ready-made candidates: the wordlist attack, and the exact path that any other attack can fall back on."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from ..compiler import Buffer, Bytes, Word
from ..native.packing import REFUSED, Intake, encode, pack_by_length, pack_rows
from ..native.strings import Strings
from .space import Batch, Indices, Item, Window, pieces

MOST_EXPANDED = 1 << 20  # candidates that the host makes at a time


class WordSource(Protocol):
    @property
    def repeatable(self) -> bool: ...

    def chunks(self) -> Iterator[Strings]: ...

    def estimate(self) -> int | None:
        """Roughly how many words there are."""


@dataclass(frozen=True)
class Words:
    capacity: int
    length: int | None = None
    ragged: bool = False  # one bucket, of rows that each begin with their length

    def start(self, item: Item) -> Callable[[Word], Bytes]:
        words = Buffer("words")
        length = item.length if self.length is None else self.length
        first = item.offset + item.index * ((length + 3 >> 2) + self.ragged)
        if self.ragged:
            first, length = first + 1, words[first]
        password = Bytes.view(words, first, length, self.capacity)
        return lambda _: password

    def rehearsal(self, count: int, intake: Intake) -> Batch:
        if self.length is not None:
            lengths = [self.length // (1 + intake.utf16)]
        else:
            lengths = sorted({min(max(length, intake.shortest), intake.longest) for length in (6, 67)})
        words = [sample_text(length, n % 2) for length in lengths for n in range(count)]
        return words_batch(Strings.of(words), intake)


def sample_text(length: int, variant: int) -> bytes:
    return (b"%dKeysift-self-test" % variant * 16)[:length]


def words_batch(words: Strings, intake: Intake) -> Batch:
    encoded = encode(words, intake)
    if intake.by_length:
        packed, buckets, order = pack_by_length(encoded)
        general = Words(intake.capacity)
        special = Words(intake.capacity, int(buckets[0, 0])) if len(buckets) == 1 else general
    else:
        order = np.flatnonzero(encoded.lengths != REFUSED).astype(np.int32)
        packed = pack_rows(taken := encoded[order])
        buckets = np.array([[taken.longest, len(order), 0]], np.int64)
        general = special = Words(intake.capacity, ragged=True)
    return Batch(
        general,
        special,
        buckets,
        {"words": packed},
        lambda items, _: words[order[items]],
        rejected=len(words) - len(order),
        order=order,
    )


def words_that_fit(longest: int, intake: Intake, room: int) -> int:
    return room // (min(longest, intake.longest) * (1 + intake.utf16) + 8)


def expand(
    candidates: Callable[[Indices, Indices], Strings], items: int, steps: int, intake: Intake, room: int
) -> Iterator[Batch]:
    """Make every candidate on the host. Slower than generating them in a kernel, but right for any of them."""
    for part in pieces(range(items * steps), min(words_that_fit(intake.longest, intake, room), MOST_EXPANDED)):
        yield words_batch(candidates(*np.divmod(np.arange(part.start, part.stop), steps)), intake)


@dataclass(frozen=True)
class WordWindow:
    start: int
    words: Strings
    steps: int = 1

    @property
    def stop(self) -> int:
        return self.start + len(self.words)

    def slices(self, items: range, intake: Intake, room: int) -> Iterator[Strings]:
        words = self.words[items.start - self.start : items.stop - self.start]
        for part in pieces(range(len(words)), words_that_fit(words.longest, intake, room)):
            yield words[part.start : part.stop]

    def batches(self, items: range, steps: range, intake: Intake, room: int) -> Iterator[Batch]:
        return (words_batch(words, intake) for words in self.slices(items, intake, room))


class WordAttack:
    """Each word as it is. A subclass adds steps."""

    order = "words"
    steps = 1

    def __init__(self, source: WordSource) -> None:
        self.source = source

    @property
    def repeatable(self) -> bool:
        return self.source.repeatable

    def window(self, words: WordWindow) -> Window:
        return words

    def windows(self, start: int) -> Iterator[Window]:
        position = 0
        for words in self.source.chunks():
            if position + len(words) > start:
                yield self.window(WordWindow(position, words))
            position += len(words)

    def keyspace(self) -> int:
        return sum(map(len, self.source.chunks()))

    def estimate(self, start: int, stop: int | None) -> int | None:
        ends = [end for end in (self.source.estimate(), stop) if end is not None]
        return max(min(ends) - start, 0) * self.steps if ends else None
