"""Walks chains on one device, as a series of short launches with their state in its memory."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine.devices.kernel import Kernel
from ..engine.devices.launcher import Launcher
from ..engine.devices.pacer import Pacer
from .keyspace import Keyspace, Points

CHAIN_BYTES = 16  # on a device, at most


class Stopped(Exception):
    """The job is over."""


@dataclass(frozen=True)
class VariableChains:
    """Chains that each have their own point, first column and number of steps. The longest come first."""

    points: Points
    columns: NDArray[Any]
    counts: NDArray[Any]

    def __len__(self) -> int:
        return len(self.points)

    def chosen(self, places: NDArray[Any]) -> VariableChains:
        return VariableChains(self.points[places], self.columns[places], self.counts[places])

    @property
    def longest(self) -> int:
        return int(self.counts[0])

    def unfinished(self, done: int) -> int:
        """Return how many chains have more than `done` steps."""
        return len(self) - int(np.searchsorted(self.counts[::-1], done, "right"))

    def steps_in(self, done: int, steps: int) -> int:
        """Return the steps that all chains take in a launch of `steps`, after `done`."""
        return int((np.minimum(self.counts[: self.unfinished(done)], done + steps) - done).sum())

    def arguments(self, room: int) -> tuple[dict[str, NDArray[Any]], dict[str, int]]:
        """Return the kernel's buffers, for `room` lanes, and its scalars."""
        padding = 0, room - len(self)
        columns, counts = (np.pad(each.astype(np.uint32), padding) for each in (self.columns, self.counts))
        return {"points": np.pad(self.points, padding), "columns": columns, "counts": counts}, {}


@dataclass(frozen=True)
class UniformChains:
    """Chains of consecutive numbers and one length, from their starts."""

    numbers: range
    column: int
    longest: int
    keyspace_size: int

    def __len__(self) -> int:
        return len(self.numbers)

    def chosen(self, places: NDArray[Any]) -> VariableChains:
        points = (places.astype(np.uint64) + self.numbers.start) % self.keyspace_size
        return VariableChains(points, np.full(len(places), self.column), np.full(len(places), self.longest))

    def unfinished(self, done: int) -> int:
        return len(self)

    def steps_in(self, done: int, steps: int) -> int:
        return len(self) * steps

    def arguments(self, room: int) -> tuple[dict[str, NDArray[Any]], dict[str, int]]:
        return {}, {"first": self.numbers.start, "column": self.column}


Chains = VariableChains | UniformChains


@dataclass(frozen=True)
class Walked:
    """The ends of a batch of chains, and what walking them took."""

    ends: Points
    steps: int
    seconds: float  # in launches


def walk(launcher: Launcher, kernel: Kernel, keyspace: Keyspace, chains: Chains, *, is_test: bool = False) -> Walked:
    """Walk chains to their ends. A test isn't counted, and can't be stopped."""
    room = len(chains) + -len(chains) % kernel.lanes
    arrays, scalars = chains.arguments(room)
    launcher.memory.arrange(arrays | {"symbols": keyspace.symbols}, {"points": 8 * room})
    pacer, target = launcher.pacers.setdefault((kernel, 0, is_test), Pacer(1)), launcher.target
    done, total, seconds = 0, 0, 0.0
    while done < chains.longest:
        if not is_test and not launcher.may_go_on():
            raise Stopped
        active = chains.unfinished(done)
        allowed = pacer.allow((active,), target)
        steps = min(allowed, chains.longest - done)
        groups, work = range(-(-active // kernel.lanes)), chains.steps_in(done, steps)
        spent = launcher.launch(kernel, 0, groups, scalars | {"done": done, "steps": steps, "one": 1}, {})
        pacer.record(steps, (work / steps,), spent, target, whole=steps == allowed)
        launcher.counters.tested += 0 if is_test else work
        done, total, seconds = done + steps, total + work, seconds + spent
    ends = np.frombuffer(launcher.device.read(launcher.memory["points"], 8 * len(chains)), np.uint64)
    return Walked(ends, total, seconds)
