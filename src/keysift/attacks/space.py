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

MOST_CANDIDATES = 1 << 16  # candidates in one piece of `Window.candidates`


@dataclass(frozen=True)
class Item:
    """A lane's item, in a kernel: its place in its bucket, and that bucket's length and offset."""

    index: Word
    length: Word
    offset: Word


class Generator(Hashable, Protocol):
    """The shape of a batch, which a kernel is compiled for: a frozen dataclass that holds no user's data."""

    def start(self, item: Item) -> Callable[[Word], Bytes]:
        """Trace the work for one item, and return the function that traces the candidate for one step."""

    def self_test_batch(self, count: int, password_rules: PasswordRules) -> Batch:
        """Return a batch of this shape with `count` items a bucket, but only a few different candidates."""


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
        """Return the items of these buckets, numbered anew. The result has the same buffers, and nothing rejected."""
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
        """Return the numbers at these places."""
        return Axis.at(self.first, places if self.chosen is None else self.chosen[places])

    def where(self, flags: Flags) -> Axis:
        """Return the numbers that are flagged."""
        return self if flags.all() else self.take(np.flatnonzero(flags))

    def pick(self, strings: Strings, start: int) -> Strings:
        """Return the strings that have these numbers, where the first string has the number `start`."""
        rest = strings[self.first - start :]
        return rest[: self.count] if self.chosen is None else rest[self.chosen]

    def numbers(self) -> list[int]:
        return [self.first + offset for offset in self.offsets.tolist()]


@dataclass(frozen=True)
class BatchLimits:
    """The limits that a batch must keep to."""

    password_rules: PasswordRules
    room: int  # bytes
    slow: bool  # the hash costs far more than making its candidates on the host
    most_items: int
    few_steps: float = 0  # with no more than these, the device is done with an item before the host has the next


class Window(ABC):
    """A run of items that is in memory, each with the same number of steps."""

    def __init__(self, start: int, stop: int, steps: int) -> None:
        self.start, self.stop, self.steps = start, stop, steps
        self.alike_until = stop  # roughly where the windows that follow stop having batches of the same shape

    @property
    def size(self) -> int:
        """The number of its candidates."""
        return (self.stop - self.start) * self.steps

    @abstractmethod
    def candidates_at(self, items: Axis, steps: Axis) -> Strings:
        """Return the candidate of each item with the step beside it. The steps lie in one of the `cuts`.

        A length over LONGEST_PASSWORD stands for a candidate that is too long or was dropped, and has no text.
        """

    @abstractmethod
    def make_batches(self, items: range, steps: range, limits: BatchLimits) -> Iterator[Batch]:
        """Yield these candidates in batches that keep to the limits. This does the work of `batches`."""

    def all_rejected(self, password_rules: PasswordRules) -> bool:
        """Return whether the format surely takes none of the candidates. They may be too many to refuse by tiles."""
        return False

    def cuts(self, steps: range, size: int) -> Iterator[range]:
        """Split the steps into runs of at most `size` that can be in memory together."""
        return pieces(steps, size)

    def origins(self, items: Axis, steps: Axis) -> list[Origin]:
        """Return how each item and the step beside it came to a candidate."""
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
        few_steps: float = 0,
    ) -> Iterator[Batch]:
        """Yield these candidates in batches of at most `room` bytes, and no more items than `items` or `most_items`."""
        return self.make_batches(items, steps, BatchLimits(password_rules, room, slow, most_items, few_steps))

    def candidates(self, items: range, steps: range) -> Iterator[Strings]:
        """Yield every candidate, made on the host. Steps vary fastest."""
        one_cut = len(list(itertools.islice(self.cuts(steps, MOST_CANDIDATES), 2))) == 1
        for some in pieces(items, MOST_CANDIDATES // len(steps) if one_cut else 1):
            for cut in self.cuts(steps, MOST_CANDIDATES):
                yield self.candidates_at(
                    Axis.at(some.start, np.repeat(np.arange(len(some)), len(cut))),
                    Axis.at(cut.start, np.tile(np.arange(len(cut)), len(some))),
                )

    def with_origins(self, batch: Batch, items: Axis, steps: Axis, *, transposed: bool = False) -> Batch:
        """Return the batch of these items times these steps, able to tell each candidate's origin.

        If it is `transposed`, its items are the window's steps, and its steps the window's items.
        """

        def explain(lanes: Indices, turns: Indices) -> list[Origin]:
            lanes = lanes if batch.order is None else batch.order[lanes]
            item, step = (turns, lanes) if transposed else (lanes, turns)
            return self.origins(items.take(item), steps.take(step))

        return replace(batch, explain=explain)


class Attack(Protocol):
    """A numbered space of candidates."""

    @property
    def order(self) -> str:
        """Return a fingerprint that changes with the numbering of items or steps, so that no checkpoint is misread."""

    @property
    def repeatable(self) -> bool:
        """Return whether `windows` can be called again."""

    def windows(self, start: int) -> Iterator[Window]:
        """Yield the windows from item `start` on. The first may begin earlier."""

    def keyspace(self) -> int:
        """Return the exact number of items."""

    def estimate(self, start: int, stop: int | None) -> int | None:
        """Return roughly how many candidates these items have, without reading them."""


def pieces(whole: range, size: int) -> Iterator[range]:
    """Split a range into runs of at most `size`, and at least one."""
    size = max(size, 1)
    return (range(first, min(first + size, whole.stop)) for first in range(whole.start, whole.stop, size))


def overlap(start: int, stop: int, other_start: int, other_stop: int) -> int:
    """Return how many numbers two ranges share."""
    return max(min(stop, other_stop) - max(start, other_start), 0)


def fingerprint(data: bytes) -> str:
    """Return a short digest, for use in an `order`."""
    return hashlib.sha256(data).hexdigest()[:16]
