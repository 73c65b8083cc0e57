"""The targets of one format that are still to be found, and their tables."""

from __future__ import annotations

import threading
import time
from collections import OrderedDict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...formats.targets import TargetSet
from ...kernels.table import Table, bytes_per_row

SECONDS_PER_ROW = 2e-6  # how long a large list goes without a new look, so that looking stays a small share
TABLES_KEPT = 4
MOST_SALTS = 1 << 18  # in a tile: a larger table would only take more of the host's memory while it is made


@dataclass(frozen=True, eq=False)
class Rows:
    """Some live rows, in order, with what a kernel's shape depends on."""

    numbers: NDArray[np.intp]
    identity: tuple[int, int, int]
    salts: int
    cost: float  # of the dearest
    salt_length: int | None  # if all are alike


class RemainingTargets:
    """One format's live rows: those whose targets are neither found nor left out."""

    def __init__(self, targets: TargetSet, found: NDArray[np.bool_]) -> None:
        self.targets, self._found = targets, found
        self.all_salts = len(targets.salts)
        self.row_bytes = bytes_per_row(targets)
        self._costs = np.array([targets.format.cost(numbers) for numbers in targets.numbers])
        self._tables: OrderedDict[object, tuple[threading.Lock, list[Table]]] = OrderedDict()
        self._lock = threading.Lock()  # guards `_tables`; the lock of the source of work guards the live rows
        self._possible: NDArray[np.bool_] | bool = True
        self._seen, self._due = -1, 0.0
        self.refresh(0)

    def refresh(self, found_count: int, *, now: bool = False) -> None:
        """Drop the rows that have been found. Unless `now`, a large list does so only at intervals."""
        if found_count == self._seen or (time.monotonic() < self._due and not now):
            return
        if self._possible is True and not self._found.any():
            self._live, salt_of = np.arange(len(self.targets)), self.targets.salt_of
        else:
            self._live = np.flatnonzero(~self._found[self.targets.ids] & self._possible)
            salt_of = self.targets.salt_of[self._live]
        is_head = np.ones(len(salt_of), bool)
        np.not_equal(salt_of[1:], salt_of[:-1], out=is_head[1:])
        self._heads = np.flatnonzero(is_head)  # where each salt starts in `_live`
        self._salt_costs = self._costs[self.targets.numbers_of[salt_of[self._heads]]]
        self._cost_sums = np.append(0, np.cumsum(self._salt_costs))
        self._seen, self._due = found_count, time.monotonic() + SECONDS_PER_ROW * len(self._live)

    def leave_out(self, most_memory: int) -> list[tuple[NDArray[np.int32], int]]:
        """Drop the targets that need more memory, and return them, grouped by how much."""
        targets = self.targets
        if targets.format.memory is None:
            return []
        needs = np.array([targets.format.memory(each) for each in targets.numbers])[targets.numbers_of[targets.salt_of]]
        self._possible, seen, self._seen = needs <= most_memory, self._seen, -1
        self.refresh(seen, now=True)
        beyond = (needs > most_memory) & ~self._found[targets.ids]
        return [(targets.ids[beyond & (needs == need)], need) for need in np.unique(needs[beyond]).tolist()]

    @property
    def work_in_all(self) -> float:
        """Return the MD5 blocks that one candidate costs against all live salts."""
        return float(self._cost_sums[-1])

    def __bool__(self) -> bool:
        return len(self._live) > 0

    def _places(self, rows: range) -> tuple[int, int, int, int]:
        """Return where `rows` begin and end among the live rows, and then among the live salts."""
        first, end = np.searchsorted(self._live, [rows.start, rows.stop]).tolist()
        first_salt, end_salt = np.searchsorted(self._heads, [first + 1, end]).tolist()
        return first, end, first_salt - 1, end_salt

    def salts(self, rows: range) -> int:
        """Return how many live salts these rows have."""
        first, end, first_salt, end_salt = self._places(rows)
        return end_salt - first_salt if first < end else 0

    def work(self, rows: range) -> float:
        """Return the MD5 blocks that one candidate costs against these rows."""
        first, end, first_salt, end_salt = self._places(rows)
        return float(self._cost_sums[end_salt] - self._cost_sums[first_salt]) if first < end else 0.0

    def take(self, rows: range, work: float, room: int) -> tuple[int, Rows | None]:
        """Return how many of `rows` make about `work` a candidate and fit in `room` bytes, and the live ones among
        them.
        """
        first, end, first_salt, end_salt = self._places(rows)
        if first == end:
            return len(rows), None
        cheapest = self._salt_costs[first_salt]
        alike = int(np.searchsorted(self._salt_costs, 2 * cheapest))  # unlike costs would leave lanes idle
        stop_salt = min(end_salt, alike, first_salt + min(max(int(work / cheapest), 1), MOST_SALTS))
        stop = min(
            end if stop_salt == end_salt else int(self._heads[stop_salt]), first + max(room // self.row_bytes, 1)
        )
        stop_salt = int(np.searchsorted(self._heads, stop))
        salts = self.targets.salt_of[self._live[[first, stop - 1]]]
        lengths = self.targets.salts.lengths[salts[0] : salts[1] + 1]
        length = int(lengths[0]) if lengths.min() == lengths.max() else None
        cost = float(self._salt_costs[stop_salt - 1])
        taken = Rows(self._live[first:stop], (self._seen, first, stop), stop_salt - first_salt, cost, length)
        return len(rows) if stop == end else int(self._live[stop]) - rows.start, taken

    def table(self, rows: Rows, key: int) -> Table:
        """Return the table of these rows for a kernel's key.

        Threads that want the same one wait for the first to make it.
        """
        name = rows.identity, key
        with self._lock:
            making, made = self._tables.setdefault(name, (threading.Lock(), []))
            self._tables.move_to_end(name)
            if len(self._tables) > TABLES_KEPT:
                self._tables.popitem(last=False)
        with making:
            if not made:
                made.append(Table.of(self.targets, rows.numbers, key))
        return made[0]
