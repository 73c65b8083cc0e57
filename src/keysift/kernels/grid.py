"""Maps a box of items x steps x salts onto groups of lanes: the host's half, and the kernel's.

A *segment* is a bucket of items, all of one length, times a run of salts, all of one length and cost. Its
(item, salt) pairs are dealt out to groups, items fastest, and each group is repeated for every *chunk* of steps.
So any axis can fill the lanes, and what steers a kernel is the same throughout a group.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..attacks.space import Item
from ..compiler import Buffer, Var, Word, cast, group, lane, loop_while, minimum, param, select, when

FIELDS = ("first_group", "groups", "pairs", "first_item", "items", "length", "offset", "first_salt", "salt_length")
MOST_PAIRS = 1 << 30  # in one grid, so that 32 bits can count them


class Grid:
    """The division of a batch's pairs of item and salt into groups of lanes."""

    def __init__(
        self, buckets: NDArray[np.int64], runs: NDArray[np.int64], lanes: int, steps: int, chunk: int, paired: bool
    ) -> None:
        """Lay the pairs out. If `paired`, there is one run, and item i meets only its salt i."""
        first_items = np.cumsum(buckets[:, 1]) - buckets[:, 1]
        # Each column has a row for each bucket and a place in that for each run, or else is broadcast to them.
        length, items, offset = buckets.T[:, :, None]
        first_salt, salts, salt_length, *numbers = runs.T
        pairs = items if paired else items * salts
        groups = -(-pairs // lanes)
        totals = groups * -(-steps // chunk)
        firsts = np.cumsum(totals).reshape(totals.shape) - totals
        columns = firsts, groups, pairs, first_items[:, None], items, length, offset, first_salt, salt_length, *numbers
        segments = np.empty((len(buckets), len(runs), len(columns)), np.uint32)
        for number, column in enumerate(columns):
            segments[:, :, number] = column

        self._firsts, self._groups, self._pairs = firsts.ravel(), groups.ravel(), pairs.ravel()
        self._lengths = (length + salt_length).ravel()
        self._lanes, self._steps, self._chunk = lanes, steps, chunk
        self._first_items, self._items, self._first_salts, self._paired = first_items, buckets[:, 1], first_salt, paired
        self.size = int(totals.sum())
        self.buffers = {"segments": segments.reshape(-1, len(columns))}
        self.scalars = {"segment_count": totals.size, "steps": steps, "chunk": chunk, "paired": int(paired)}

    def _segment(self, group_number: int) -> int:
        return int(np.searchsorted(self._firsts, group_number, "right")) - 1

    def group_of(self, item: int, step: int, salt: int) -> int:
        """Return the number of the group that tests this candidate with this salt."""
        bucket = int(np.searchsorted(self._first_items, item, "right")) - 1
        run = int(np.searchsorted(self._first_salts, salt, "right")) - 1
        salts_before = 0 if self._paired else salt - self._first_salts[run]
        pair = salts_before * self._items[bucket] + item - self._first_items[bucket]
        segment = bucket * len(self._first_salts) + run
        return int(self._firsts[segment] + step // self._chunk * self._groups[segment] + pair // self._lanes)

    def longest(self, groups: range) -> int:
        """Return the greatest length of an item and a salt together in these groups."""
        return int(self._lengths[self._segment(groups.start) : self._segment(groups.stop - 1) + 1].max())

    def tested_before(self, group_number: int) -> int:
        """Count the (candidate, salt) pairs of all earlier groups, without the padding."""
        segment = self._segment(group_number)
        chunks, groups = divmod(group_number - int(self._firsts[segment]), int(self._groups[segment]))
        steps = min(chunks * self._chunk, self._steps)
        whole = int(self._pairs[:segment].sum()) * self._steps + int(self._pairs[segment]) * steps
        return whole + groups * self._lanes * min(self._chunk, self._steps - steps)


@dataclass(frozen=True)
class Place:
    """A lane's work. A padding lane repeats the segment's first pair, and is not `real`."""

    real: Word
    item: Item
    item_number: Word
    first_step: Word
    end_step: Word
    salt: Word
    salt_length: Word
    numbers: list[Word]
    group_salts: tuple[Word, Word]  # the first and the last salt of the group's real lanes


def locate(lanes: int, number_count: int, position: Word | None = None) -> Place:
    """Find a lane's item, salt and steps.

    `lanes` is the pairs in a group, and `position` is which of them this is: by default, the lane's number.
    """
    segments, stride = Buffer("segments"), len(FIELDS) + number_count
    low, high = Var(0), Var(param("segment_count"))
    with loop_while(lambda: high.value - low.value > 1):
        middle = low.value + high.value >> 1
        reached = segments[middle * stride] <= group()
        for bound, condition in ((low, reached), (high, ~reached)):
            with when(condition):
                bound.value = middle
    values = segments.read(stride, low.value * stride)
    field = dict(zip(FIELDS, values, strict=False))

    within, items = group() - field["first_group"], field["items"]
    first_pair, position = within % field["groups"] * lanes, lane() if position is None else position
    # Only the group's first pair needs a real division. For the others, the quotient is small.
    ahead = first_pair % items + position
    wraps = select(items >= lanes, cast(ahead >= items, 32), ahead * ((1 << 21) // items + 1) >> 21)
    if lanes > 1024:  # past that, the reciprocal isn't exact
        wraps = ahead // items
    real = first_pair + position < field["pairs"]
    index = select(real, ahead - wraps * items, 0)
    item_number = field["first_item"] + index
    salt = field["first_salt"] + select(real, first_pair // items + wraps, 0) + param("paired") * item_number
    ends = first_pair, minimum(first_pair + lanes, field["pairs"]) - 1
    first, last = (field["first_salt"] + end // items + param("paired") * (field["first_item"] + end) for end in ends)
    first_step = within // field["groups"] * param("chunk")
    end_step = minimum(first_step + param("chunk"), param("steps"))
    item = Item(index, field["length"], field["offset"])
    numbers = values[len(FIELDS) :]
    return Place(real, item, item_number, first_step, end_step, salt, field["salt_length"], numbers, (first, last))
