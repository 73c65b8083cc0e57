"""What the engine needs of an attack.

A candidate is an *item* (a word, or the tail of a mask) changed by a *step* (a rule, or an affix). Items are the
units of `--keyspace`, `--skip` and `--limit`, and fill the lanes; a fast kernel loops over the steps.
"""

from __future__ import annotations

import hashlib
import itertools
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ..compiler import Bytes, Word
from ..events import Origin
from ..native.packing import PasswordRules
from ..native.strings import Strings

Indices = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

MOST_SPELLED = 1 << 16  # candidates in one piece of `Window.candidates`


@dataclass(frozen=True)
class Item:
    """A lane's item, in a kernel: its place in its bucket, and that bucket's length and offset."""

    index: Word
    length: Word
    offset: Word


class Generator(Hashable, Protocol):
    """The shape of a batch, which a kernel is compiled for: a frozen dataclass that holds no user's data."""

    def start(self, item: Item) -> Callable[[Word], Bytes]:
        """Trace the work for one item. The result traces the candidate for one step."""

    def self_test_batch(self, count: int, password_rules: PasswordRules) -> Batch:
        """A batch of this shape for the self-test: `count` items a bucket, but only a few different candidates."""


@dataclass(frozen=True)
class Batch:
    """Candidates, ready for a device."""

    general: Generator
    special: Generator  # with as many lengths fixed as this batch allows
    buckets: NDArray[np.int64]  # rows of (length, count, offset); items are numbered through them in turn
    buffers: dict[str, NDArray[Any]]
    recall: Callable[[Indices, Indices], Strings]  # the candidates for items and steps, as the user would write them
    steps: int = 1
    growth: int = 0  # the most bytes that a step adds
    rejected: int = 0  # candidates that were left out, because the format can't take them
    order: Indices | None = None  # of ready-made words: which one each item is
    explain: Callable[[Indices, Indices], list[Origin]] | None = None  # for items and steps, as `recall`

    @property
    def items(self) -> int:
        return int(self.buckets[:, 1].sum())

    def only(self, chosen: Indices) -> Batch:
        """The items of these buckets, numbered anew. It has the same buffers, and nothing rejected."""
        ends, own_ends = np.cumsum(self.buckets[:, 1])[chosen], np.cumsum(self.buckets[chosen, 1])

        def before(items: Indices) -> Indices:
            shifts: Indices = (ends - own_ends)[np.searchsorted(own_ends, items, "right")]
            return items + shifts

        explain = self.explain
        return replace(
            self,
            buckets=self.buckets[chosen],
            recall=lambda items, steps: self.recall(before(items), steps),
            rejected=0,
            order=None,
            explain=explain and (lambda items, steps: explain(before(items), steps)),
        )


@dataclass(frozen=True)
class Axis:
    """Numbers of items or of steps: a run of them, or those at some offsets. `first` may be past 2**64."""

    first: int
    count: int
    chosen: Indices | None = None

    @staticmethod
    def of(run: range) -> Axis:
        return Axis(run.start, run.stop - run.start)

    @staticmethod
    def at(first: int, offsets: Indices) -> Axis:
        return Axis(first, len(offsets), offsets)

    @property
    def offsets(self) -> Indices:
        return np.arange(self.count) if self.chosen is None else self.chosen

    def take(self, places: Indices) -> Axis:
        return Axis.at(self.first, places if self.chosen is None else self.chosen[places])

    def where(self, flags: Flags) -> Axis:
        return self.take(np.flatnonzero(flags))

    def pick(self, strings: Strings, start: int) -> Strings:
        """Ours, of strings that are numbered from `start`."""
        rest = strings[self.first - start :]
        return rest[: self.count] if self.chosen is None else rest[self.chosen]

    def numbers(self) -> list[int]:
        return [self.first + offset for offset in self.offsets.tolist()]


@dataclass(frozen=True)
class Fit:
    """What a batch must suit."""

    password_rules: PasswordRules
    room: int  # bytes
    slow: bool  # the hash costs far more than making its candidates on the host
    most_items: int


class Window(ABC):
    """A run of items that is at hand, each with the same number of steps."""

    def __init__(self, start: int, stop: int, steps: int) -> None:
        self.start, self.stop, self.steps = start, stop, steps

    @abstractmethod
    def spell(self, items: Axis, steps: Axis) -> Strings:
        """The candidate of each item with the step beside it. The steps lie in one of the `cuts`.

        A length over LONGEST_PASSWORD stands for a candidate that is too long or was dropped, and has no text.
        """

    @abstractmethod
    def arrange(self, items: range, steps: range, fit: Fit) -> Iterator[Batch]:
        """See `batches`."""

    def beyond(self, password_rules: PasswordRules) -> bool:
        """Whether the format surely takes none of the candidates, which may be too many to refuse tile by tile."""
        return False

    def cuts(self, steps: range, size: int) -> Iterator[range]:
        """Runs of steps that can be at hand together."""
        return pieces(steps, size)

    def origins(self, items: Axis, steps: Axis) -> list[Origin]:
        return [Origin(item * self.steps + step) for item, step in zip(items.numbers(), steps.numbers(), strict=True)]

    def batches(
        self,
        items: range,
        steps: range,
        password_rules: PasswordRules,
        room: int,
        *,
        slow: bool = False,
        most_items: int = 1 << 20,
    ) -> Iterator[Batch]:
        """These candidates, in batches of at most `room` bytes. None has more items than `items` or `most_items`."""
        return self.arrange(items, steps, Fit(password_rules, room, slow, most_items))

    def candidates(self, items: range, steps: range) -> Iterator[Strings]:
        """All of them, spelled on the host. Steps vary fastest."""
        one_cut = len(list(itertools.islice(self.cuts(steps, MOST_SPELLED), 2))) == 1
        for some in pieces(items, MOST_SPELLED // len(steps) if one_cut else 1):
            for cut in self.cuts(steps, MOST_SPELLED):
                yield self.spell(
                    Axis.at(some.start, np.repeat(np.arange(len(some)), len(cut))),
                    Axis.at(cut.start, np.tile(np.arange(len(cut)), len(some))),
                )

    def explained(self, batch: Batch, items: Axis, steps: Axis, *, across: bool = False) -> Batch:
        """The batch is these items times these steps. If `across`, its items are our steps, and its steps our items."""

        def explain(lanes: Indices, turns: Indices) -> list[Origin]:
            lanes = lanes if batch.order is None else batch.order[lanes]
            item, step = (turns, lanes) if across else (lanes, turns)
            return self.origins(items.take(item), steps.take(step))

        return replace(batch, explain=explain)


class Attack(Protocol):
    # Changes whenever the numbering of items or steps does, so that old checkpoints aren't misread.
    @property
    def order(self) -> str: ...

    @property
    def repeatable(self) -> bool:
        """Whether `windows` can be called again."""

    def windows(self, start: int) -> Iterator[Window]:
        """From item `start` on. The first may begin earlier."""

    def keyspace(self) -> int:
        """The exact number of items."""

    def estimate(self, start: int, stop: int | None) -> int | None:
        """Roughly how many candidates these items have, without reading them."""


def pieces(whole: range, size: int) -> Iterator[range]:
    size = max(size, 1)
    return (range(first, min(first + size, whole.stop)) for first in range(whole.start, whole.stop, size))


def overlap(start: int, stop: int, other_start: int, other_stop: int) -> int:
    return max(min(stop, other_stop) - max(start, other_start), 0)


def fingerprint(data: bytes) -> str:
    """For an `order`."""
    return hashlib.sha256(data).hexdigest()[:16]
