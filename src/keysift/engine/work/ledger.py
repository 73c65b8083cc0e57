"""Work as boxes of items x steps x rows, and the record of what is left of it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace


def size_of(numbers: range) -> int:
    """Return a range's length, also past 2**63, where `len` fails."""
    return max(numbers.stop - numbers.start, 0)


@dataclass(frozen=True, eq=False)
class Box:
    """Some items, each with some steps, against some targets."""

    items: range
    steps: range
    rows: range  # of a target set

    @property
    def candidates(self) -> int:
        return size_of(self.items) * size_of(self.steps)

    def bounds(self) -> tuple[int, ...]:
        """Return the start and stop of each axis, as a checkpoint stores them."""
        return tuple(end for axis in (self.items, self.steps, self.rows) for end in (axis.start, axis.stop))

    @staticmethod
    def of_bounds(bounds: tuple[int, ...]) -> Box:
        return Box(*map(range, bounds[::2], bounds[1::2]))

    def cut(self, items: int, steps: int, rows: int) -> tuple[Box, list[Box]]:
        """Return the corner of this size, and the boxes that hold the rest."""
        corner = Box(self.items[:items], self.steps[:steps], self.rows[:rows])
        rest = [
            replace(corner, rows=self.rows[rows:]),
            Box(corner.items, self.steps[steps:], self.rows),
            replace(self, items=self.items[items:]),
        ]
        return corner, [box for box in rest if box.items and box.steps and box.rows]


@dataclass
class Ledger:
    """One format's remaining work. It depends on no device, tuning or window size.

    Every item from `cursor` on is untouched. Of those before it, only what the boxes hold is left to do.
    """

    cursor: int
    waiting: list[Box] = field(default_factory=list)  # restored, and their items not read yet
    ready: list[Box] = field(default_factory=list)
    issued: list[Box] = field(default_factory=list)  # running, or finished but not yet proven

    @property
    def first_item(self) -> int:
        """Return the item from which the attack must be read."""
        return min([self.cursor, *(box.items.start for box in self.waiting)])

    def boxes(self) -> Iterable[Box]:
        """Return every box that isn't done."""
        return [*self.waiting, *self.ready, *self.issued]

    def open(self, stop: int, steps: int, rows: int) -> None:
        """Make the work on the items before `stop` ready, as those have now been read."""
        waiting, self.waiting = self.waiting, []
        for box in waiting:
            count = max(stop - box.items.start, 0)
            for items, place in ((box.items[:count], self.ready), (box.items[count:], self.waiting)):
                if items:
                    place.append(replace(box, items=items))
        if self.cursor < stop:
            self.ready.append(Box(range(self.cursor, stop), range(steps), range(rows)))
            self.cursor = stop

    def earliest(self) -> Box:
        return min(self.ready, key=lambda box: (box.items.start, box.steps.start, box.rows.start))

    def issue(self, box: Box, items: int, steps: int, rows: int) -> Box:
        """Mark a corner of a ready box as under way, and return it."""
        corner, rest = box.cut(items, steps, rows)
        self.ready.remove(box)
        self.ready += rest
        self.issued.append(corner)
        return corner
