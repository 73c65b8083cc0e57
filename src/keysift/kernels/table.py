"""Targets as a kernel reads them: a row for each salt, its digests in order, and a filter in front."""

from __future__ import annotations

import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..formats.targets import TargetSet
from ..native.packing import pack_rows
from ..native.sorting import sorted_by
from .filter import BYTES_PER_KEY, add_to_filter, make_filter


def bytes_per_row(targets: TargetSet) -> int:
    salt = 4 + (targets.salts.longest + 3) // 4 * 4 if len(targets.salts) > 1 else 0
    return 4 * targets.format.digest_words + BYTES_PER_KEY + salt


@dataclass(frozen=True)
class Table:
    """The salts and digests of some targets, laid out as a kernel reads them."""

    rows: NDArray[Any]  # of the target set, in the order of `digests`
    runs: NDArray[np.int64]  # salts that can share a group: rows of (first salt, count, length, numbers...)
    buffers: dict[str, NDArray[Any]]
    scalars: dict[str, int]

    @staticmethod
    def of(targets: TargetSet, rows: NDArray[Any], key: int, salt_of: NDArray[Any] | None = None) -> Table:
        """Make the table of these rows.

        `rows` are in the set's order. `key` is the word to sort by. `salt_of` may split a salt into several.
        """
        labels = targets.salt_of[rows] if salt_of is None else salt_of
        heads = np.flatnonzero(np.append(True, labels[1:] != labels[:-1]))
        if len(heads) == 1 < len(rows):
            rows = sorted_by(targets.digests[:, key][rows], rows)
        elif len(heads) < len(rows):
            rows = rows[np.argsort(labels.astype(np.int64) << 32 | targets.digests[rows, key])]
        salt_ids = targets.salt_of[rows[heads]]
        salts = pack_rows(targets.salts[np.append(salt_ids, salt_ids[-1])], np.append(heads, len(rows)))
        digests = np.take(targets.digests, rows, axis=0)

        lengths, numbers_of = targets.salts.lengths[salt_ids], targets.numbers_of[salt_ids]
        firsts = np.flatnonzero(np.append(True, (lengths[1:] != lengths[:-1]) | (numbers_of[1:] != numbers_of[:-1])))
        numbers = np.array([targets.numbers[n] for n in numbers_of[firsts]], np.int64).reshape(len(firsts), -1)
        runs = np.column_stack([firsts, np.diff(firsts, append=len(heads)), lengths[firsts], numbers])

        sieve, shift = make_filter(digests, key)
        buffers = {"salts": salts, "digests": digests, "filter": sieve}
        return Table(rows, runs, buffers, {"salt_stride": salts.shape[1], "filter_shift": shift})

    @property
    def salt_count(self) -> int:
        return len(self.buffers["salts"]) - 1

    @property
    def bytes(self) -> int:
        return sum(array.nbytes for array in self.buffers.values())

    def first_row(self, salt: int) -> int:
        return int(self.buffers["salts"][salt, 0])

    def with_more(self, salts: Sequence[int], digests: NDArray[np.uint32], key: int) -> tuple[Table, list[int]]:
        """Return a copy in which each of these salts has one more digest, and the places of those digests.

        They belong to no target, so their `rows` are -1.
        """
        old, bounds = self.buffers["digests"], self.buffers["salts"].copy()
        order = sorted(range(len(salts)), key=lambda n: (salts[n], digests[n, key]))
        before = [
            bisect.bisect(old[:, key], digests[n, key], self.first_row(salts[n]), self.first_row(salts[n] + 1))
            for n in order
        ]
        for salt in salts:
            bounds[salt + 1 :, 0] += 1
        first, *pieces = np.split(old, before)
        mixed = [part for n, piece in zip(order, pieces, strict=True) for part in (digests[n : n + 1], piece)]
        sieve = add_to_filter(self.buffers["filter"], self.scalars["filter_shift"], digests, key)
        buffers = {"salts": bounds, "digests": np.concatenate([first, *mixed]), "filter": sieve}
        places = [before[order.index(n)] + order.index(n) for n in range(len(salts))]
        return Table(np.insert(self.rows, before, -1), self.runs, buffers, self.scalars), places

    def with_only(self, salt: int, digest: NDArray[np.uint32], key: int) -> Table:
        """Return a table of the same salts with one row each, in which this salt has this digest."""
        bounds = self.buffers["salts"].copy()
        digests = self.buffers["digests"][bounds[:-1, 0]]
        digests[salt], bounds[:, 0] = digest, np.arange(len(bounds))
        sieve, shift = make_filter(digests[salt : salt + 1], key)
        buffers = {"salts": bounds, "digests": digests, "filter": sieve}
        return Table(np.full(len(digests), -1), self.runs, buffers, self.scalars | {"filter_shift": shift})
