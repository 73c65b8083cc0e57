"""Sorts the targets into hash groups: hashes of one format and of about one cost, which are searched together."""

from __future__ import annotations

import bisect
import sys
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..engine.work.remaining import RemainingTargets
from ..formats.definition import Format
from ..formats.record import Numbers
from ..formats.targets import TargetSet
from ..jobs.targets import Targets
from .result import Scheme


@dataclass(eq=False)
class HashGroup:
    """Hashes of one format and of about one cost, which an audit searches together."""

    key: str
    remaining: RemainingTargets
    members: NDArray[np.bool_]  # for each target; of a format with parts, the whole hashes
    found: NDArray[np.bool_]
    most_memory: int = sys.maxsize  # that a device can give to one guess

    @property
    def targets(self) -> TargetSet:
        return self.remaining.targets

    @property
    def format(self) -> Format:
        return self.targets.format

    @property
    def scheme(self) -> Scheme:
        return scheme_of(self.format, self.targets.numbers[-1])

    @property
    def salts(self) -> int:
        """Count the salts that have a hash left."""
        return self.remaining.salts(range(len(self.targets)))

    def tally(self) -> tuple[int, int]:
        """Return how many hashes it has, and how many of them are left."""
        return int(np.count_nonzero(self.members)), int(np.count_nonzero(self.members & ~self.found))


def scheme_of(format_: Format, numbers: Numbers) -> Scheme:
    """Return how a hash of this format, with these numbers, is stored."""
    return Scheme(format_.shown_name, numbers, format_.cost(numbers), format_.salted, formats=(format_,))


def hash_groups_of(loaded: Targets) -> list[HashGroup]:
    """Return the hash groups of all that was loaded, in the order of its sets."""
    hash_groups, found = [], loaded.found_targets.found
    for whole in loaded.sets:
        for level, targets in enumerate(_by_cost(whole)):
            members = np.zeros(len(found), bool)
            members[loaded.in_parts.targets if loaded.in_parts and whole.format.parts else targets.ids] = True
            hash_groups.append(
                HashGroup(f"{whole.format.name} {level}", RemainingTargets(targets, found), members, found)
            )
    return hash_groups


def _by_cost(targets: TargetSet) -> Iterator[TargetSet]:
    """Split a set so that each part's dearest hash costs less than twice its cheapest.

    Rows and salts are in the order of cost already.
    """
    costs, first = [targets.format.cost(numbers) for numbers in targets.numbers], 0
    while first < len(costs):
        end = max(bisect.bisect_left(costs, 2 * costs[first]), first + 1)
        low, high = np.searchsorted(targets.numbers_of, [first, end]).tolist()
        rows = slice(*np.searchsorted(targets.salt_of, [low, high]).tolist())
        yield TargetSet(
            targets.format,
            targets.ids[rows],
            targets.digests[rows],
            targets.salt_of[rows] - np.int32(low),
            targets.salts[low:high],
            targets.numbers_of[low:high] - np.int32(first),
            targets.numbers[first:end],
        )
        first = end
