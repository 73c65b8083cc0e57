"""What the engine needs of an attack.

A candidate is an *item* (a word, or the tail of a mask) changed by a *step* (a rule, or an affix). Items are the
units of `--keyspace`, `--skip` and `--limit`, and fill the lanes; a fast kernel loops over the steps.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ..compiler import Bytes, Word
from ..events import Origin
from ..native.packing import Intake
from ..native.strings import Strings

Indices = NDArray[np.integer[Any]]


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

    def rehearsal(self, count: int, intake: Intake) -> Batch:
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


class Window(Protocol):
    """A run of items that is at hand, each with the same number of steps."""

    @property
    def start(self) -> int: ...

    @property
    def stop(self) -> int: ...

    @property
    def steps(self) -> int: ...

    def batches(self, items: range, steps: range, intake: Intake, room: int) -> Iterator[Batch]:
        """These candidates, in batches of at most `room` bytes."""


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
