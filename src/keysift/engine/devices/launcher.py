"""Runs one batch against one table on one device, as a series of short launches."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ...attacks.space import Batch, pieces
from ...backends.device import Device, DeviceInfo
from ...errors import WrongResults
from ...kernels.compare import HIT_WORDS
from ...kernels.grid import Grid
from ...kernels.table import Table
from .counters import Counters
from .kernel import Kernel
from .long_loop import COUNT_WORDS, LongLoop
from .memory import Budget, DeviceMemory
from .pacer import Pacer

CHUNK_WORK = 4096  # MD5 blocks for one lane in one group: enough to bury the set-up, and short on any device
STATE_FILLS, STATE_BYTES = 8, 4 << 20  # a slow kernel works on so many fills of the device at a time, or so many bytes
STATE_BYTES_PER_UNIT = 16 << 20  # on a card; with less, the launches of a hash as cheap as md5crypt would be short
SPARE_BYTES = 1 << 28  # left beside the largest state, for other buffers to grow
CPU_SCRATCH = 16 << 20  # a CPU thread takes several memory-hard hashes at a time only while they fit in this


@dataclass
class Result:
    """The hits and timings of one batch against one table."""

    hits: list[NDArray[np.uint32]] = field(default_factory=list)  # rows of item, step and table row
    seconds: float = 0
    last_stage_seconds: float = 0
    held: float = 0  # for how long the device was taken, with its transfers
    complete: bool = False
    fill: int = 0  # the pairs that the device can run at once, as far as its memory and the padding go
    # How it was run, so that a part can be repeated just so.
    chunk: int = 1
    parts: list[range] = field(default_factory=list)  # the groups that ran together: a launch's, or those with a state
    sizes: dict[str, int] = field(default_factory=dict)  # of the buffers that kernels write
    scratch_bytes: int = 0

    def all_hits(self) -> NDArray[np.uint32]:
        return np.concatenate([np.empty((0, HIT_WORDS), np.uint32), *self.hits])


@dataclass
class Planted:
    """A table that has known answers among the real targets, and what a run reported of those."""

    table: Table
    places: list[int]  # of the answers' digests
    found: set[tuple[int, ...]] = field(default_factory=set)  # of item, step and number of the answer
    crowded: bool = False  # there were too many hits, so the run went on without the answers

    def sift(self, hits: NDArray[np.uint32]) -> NDArray[np.uint32]:
        """Take the answers' hits out, and return the others with their places in the real table."""
        for number, place in enumerate(self.places):
            self.found.update((item, step, number) for item, step, _ in hits[hits[:, 2] == place].tolist())
        real = hits[self.table.rows[hits[:, 2]] >= 0]
        real[:, 2] -= np.searchsorted(sorted(self.places), real[:, 2]).astype(np.uint32)
        return real


class _Stopped(Exception):
    """The job is over."""


@dataclass(eq=False)
class Launcher:
    """Launches kernels in one device process. Its caller holds the device's lock."""

    device: Device
    info: DeviceInfo
    budget: Budget
    counters: Counters
    target: float  # seconds for one launch
    may_go_on: Callable[[], bool] = lambda: True  # asked before each launch of real work; it may wait

    def __post_init__(self) -> None:
        self.memory = DeviceMemory(self.device, self.budget)
        self.pacers: dict[tuple[Kernel, int, object], Pacer] = {}

    def run(
        self,
        kernel: Kernel,
        batch: Batch,
        table: Table,
        *,
        paired: bool = False,
        is_test: bool = False,
        planted: Planted | None = None,
    ) -> Result:
        """Run a batch against a table. A test isn't counted, and has its own buffers so as to displace no table."""
        start, run = time.monotonic(), _BatchRun(self, kernel, batch, table, paired, is_test, planted)
        try:
            run.run()
            run.result.complete = True
        except _Stopped:
            pass
        run.result.held = time.monotonic() - start
        return run.result

    def repeat(
        self,
        kernel: Kernel,
        batch: Batch,
        table: Table,
        like: Result,
        hit: tuple[int, int, int],
        *,
        paired: bool,
        whole: bool,
    ) -> bool | None:
        """Run a part of a run again, against a table with one row for each of the same salts.

        The part is the group that should give `hit`, or if `whole`, a launch of the real size that ends with it.
        Return whether it gave that hit, or None if there were too many to tell.
        """
        return _Repeat(self, kernel, batch, table, paired, like).finds(hit, whole)

    def launch(
        self,
        kernel: Kernel,
        stage: int,
        groups: range,
        scalars: Mapping[str, int],
        names: Mapping[str, str],
        is_test: bool = False,
    ) -> float:
        """Launch once, count it, and return its seconds.

        `names` has the buffers that `memory` holds under another name.
        """
        counters, entry = self.counters, kernel.module.entries[stage]
        buffers = [self.memory[names.get(name, name)] for name in entry.buffers]
        values = [scalars[name] for name, _ in entry.scalars]
        counters.began = counters.began or time.monotonic()
        if counters.proven and counters.steady is None:
            counters.steady = time.monotonic(), counters.tested
        work_group = kernel.work_group_for(stage, len(groups), self.info.units, is_test)
        seconds = self.device.launch(kernel.stages[stage].handle, groups, work_group, buffers, values)
        counters.launches, counters.longest, counters.ended = (
            counters.launches + 1,
            max(counters.longest, seconds),
            time.monotonic(),
        )
        return seconds


class _BatchRun:
    """The launches of one batch against one table."""

    def __init__(
        self,
        launcher: Launcher,
        kernel: Kernel,
        batch: Batch,
        table: Table,
        paired: bool,
        is_test: bool,
        planted: Planted | None = None,
    ) -> None:
        self.launcher, self.kernel, self.batch, self.table, self.is_test = launcher, kernel, batch, table, is_test
        self.hit_room = max(launcher.budget.hit_room // (4 * HIT_WORDS), kernel.lanes)
        self.cost = kernel.spec.format.cost(tuple(table.runs[-1, 3:].tolist()))  # of the dearest
        self.chunk = self._chunk()
        self.grid = Grid(batch.buckets, table.runs, kernel.lanes, batch.steps, self.chunk, paired)
        self.result, self.planted = Result(fill=self._pairs_in(kernel.fill), chunk=self.chunk), planted
        self._name_arrays(planted.table if planted else table)
        self.scalars = table.scalars | self.grid.scalars | {"one": 1}
        self.sizes = {"hit_count": 4, "step_counts": 4 * COUNT_WORDS, "hits": self.hit_room * 4 * HIT_WORDS}

    def _name_arrays(self, table: Table) -> None:
        arrays, self.row_count = self.batch.buffers | table.buffers | self.grid.buffers, len(table.rows)
        used = {name for entry in self.kernel.module.entries for name in entry.buffers}
        self.names = {name: "test " * self._is_apart(name) + name for name in arrays if name in used}
        self.arrays = {place: arrays[name] for name, place in self.names.items()}

    def _is_apart(self, name: str) -> bool:
        """Say whether this array must leave the real work's buffer as it is."""
        return self.is_test

    def _chunk(self) -> int:
        kernel, steps = self.kernel, self.batch.steps
        if kernel.spec.format.slow:
            return 1
        groups = -(-self.batch.items * int(self.table.runs[:, 1].sum()) // kernel.lanes)
        cost = self.cost * (32 if kernel.spec.format.kernel_hints.bitsliced else 1)  # a lane holds that many candidates
        most = max(min(int(CHUNK_WORK / cost), self.hit_room // kernel.lanes, steps * groups // (8 * kernel.fill)), 1)
        return -(-steps // -(-steps // most))  # chunks of even size

    def _pairs_in(self, groups: int) -> int:
        """Each segment may pad out a group. A few groups past a full wave would have the whole card to themselves."""
        padded = min(self.grid.scalars["segment_count"] - 1, groups // 16) if self.kernel.lanes > 1 else 0
        return (groups - padded) * self.kernel.lanes

    def _plan_memory(self) -> int:
        """Size the buffers that each group needs a part of, and return how many groups have room in them."""
        kernel, budget = self.kernel, self.launcher.budget
        if not (state := kernel.module.facts["state_bytes"]):
            return self.grid.size
        each, wanted = {"state": state}, max(STATE_FILLS * kernel.fill, STATE_BYTES // state)
        if (memory := kernel.spec.format.memory) is not None:
            each["scratch"] = self.scalars["scratch_bytes"] = max(
                memory(tuple(numbers)) for numbers in self.table.runs[:, 3:].tolist()
            )
            if self.launcher.info.kind == "cpu":
                wanted = kernel.fill * max(CPU_SCRATCH // each["scratch"], 1)
        elif self.launcher.info.kind == "gpu":
            fills = STATE_BYTES_PER_UNIT * self.launcher.info.units // (state * kernel.fill)
            wanted = max(fills, STATE_FILLS) * kernel.fill
        spare = budget.total - sum(array.nbytes for array in self.arrays.values()) - sum(self.sizes.values())
        room = max(
            int(min(spare - min(spare // 16, SPARE_BYTES), budget.largest) * budget.share) // sum(each.values()), 1
        )
        fill = min(kernel.fill, room)
        at_once = min(self.grid.size, wanted, room - room % fill)
        self.result.fill = self._pairs_in(fill)
        self.sizes |= {name: at_once * size for name, size in each.items()}
        return at_once

    def run(self) -> None:
        at_once, result = self._plan_memory(), self.result
        self.launcher.memory.arrange(self.arrays, self.sizes)
        self._clear("hit_count")
        for groups in pieces(range(self.grid.size), at_once):
            self.scalars["state_first"] = groups.start
            launches = self._run_stage(self._run_long_loops(groups), groups, self._collect)
            result.parts += launches if len(self.kernel.stages) == 1 else [groups]
        result.sizes, result.scratch_bytes = self.sizes, self.scalars.get("scratch_bytes", 0)

    def _run_long_loops(self, groups: range) -> int:
        """Run all stages but the last, and return its number."""
        last = len(self.kernel.stages) - 1
        for stage in range(0, last, 2):
            self._clear("step_counts")
            self._run_stage(stage, groups, self._launch)
            self._iterate(stage + 1, groups)
        return last

    def _pairs(self, groups: range) -> int:
        return self.grid.tested_before(groups.stop) - self.grid.tested_before(groups.start)

    def _clear(self, name: str) -> None:
        self.launcher.device.write(self.launcher.memory[name], np.zeros(self.sizes[name], np.uint8))

    def _read(self, name: str, count: int) -> NDArray[np.uint32]:
        return np.frombuffer(self.launcher.device.read(self.launcher.memory[name], 4 * count), np.uint32)

    def _pacer(self, stage: int, first: int) -> Pacer:
        return self.launcher.pacers.setdefault((self.kernel, stage, self.is_test), Pacer(first))

    def _weight(self, groups: range) -> float:
        return 1 + (self.grid.longest(groups) + self.batch.growth) / 24

    def _run_stage(self, stage: int, groups: range, launch: Callable[[int, range], float]) -> list[range]:
        """Run a stage over the groups, so many at a time, and return the groups of each launch."""
        parts = []
        fill, target = self.kernel.fill_of(stage), self.launcher.target
        pacer = self._pacer(stage, self.launcher.info.units)
        # Setting up a memory-hard hash takes longer the dearer it is.
        load = self.chunk, self.cost if self.kernel.spec.format.memory else 1
        while groups:
            count = pacer.allow((*load, self._weight(groups[:1])), target)
            count = min(count, pacer.allow((*load, self._weight(groups[:count])), target))
            count -= count % fill if count > fill else 0
            part, groups = groups[:count], groups[count:]
            pacer.record(len(part), (*load, self._weight(part)), launch(stage, part), target, whole=len(part) == count)
            parts.append(part)
        return parts

    def _iterate(self, stage: int, groups: range) -> None:
        """Run a long loop in all the groups, so many iterations at a time."""
        steps = LongLoop.reported(self._read("step_counts", COUNT_WORDS), self.kernel.fill_of(stage) // len(groups))
        launched = range(groups.start * steps.spread, groups.stop * steps.spread)
        pacer, target = self._pacer(stage, 1), self.launcher.target
        load, done = (len(groups), self._weight(groups), steps.share), 0
        pairs, (share_before, share) = self._pairs(groups), self._shares(stage // 2)
        while done < steps.most:
            count = pacer.allow(load, target)
            end = steps.end_of_launch(done, count)
            self.scalars |= {"step_first": done, "step_end": end, "spread": steps.spread}
            seconds = self._launch(stage, launched)
            if end <= steps.fewest or seconds > target:  # later, some groups have nothing to do
                pacer.record(end - done, load, seconds, target, whole=end - done == count)
            done = end
            if not self.is_test:
                self.launcher.counters.under_way = pairs * (share_before + share * done / steps.most)

    def _shares(self, number: int) -> tuple[float, float]:
        """Return the shares of a hash's work that lie before a long loop, and in it."""
        shares = self.kernel.shares(tuple(self.table.runs[-1, 3:].tolist()))
        return sum(shares[:number]), shares[number]

    def _collect(self, stage: int, groups: range) -> float:
        """Launch the last stage. If the hits don't fit, launch it again in halves."""
        self.scalars["hit_room"] = self.hit_room
        seconds = self._launch(stage, groups)
        self.result.last_stage_seconds += seconds
        if count := int(self._read("hit_count", 1)[0]):
            self._clear("hit_count")
        if count > self.hit_room and self.planted:  # many candidates may fit one answer, if a format cuts them short
            self.planted.crowded, self.planted = True, None
            self._name_arrays(self.table)
            self.launcher.memory.arrange(self.arrays, self.sizes)  # none is larger, so the state stays
            return self._collect(stage, groups)
        if count > self.hit_room:
            if len(groups) == 1:
                self._enlarge(count)
            for half in pieces(groups, (len(groups) + 1) // 2):
                self._collect(stage, half)
            return seconds
        if count:
            hits = self._hits(count)
            self.result.hits.append(self.planted.sift(hits) if self.planted else hits)
        if not self.is_test:
            counters, pairs = self.launcher.counters, self._pairs(groups)
            counted = pairs * sum(self._shares(stage // 2 - 1)) if stage else 0
            counters.tested, counters.under_way = counters.tested + pairs, max(counters.under_way - counted, 0)
        return seconds

    def _hits(self, count: int) -> NDArray[np.uint32]:
        hits = self._read("hits", count * HIT_WORDS).reshape(count, HIT_WORDS)
        if (hits.max(axis=0) >= (self.batch.items, self.batch.steps, self.row_count)).any():
            raise WrongResults("it reported a hit that is out of range")
        return hits

    def _enlarge(self, count: int) -> None:
        """Even one group overflows if a candidate fits several targets."""
        if count > self.kernel.lanes * self.chunk * len(self.table.rows):
            raise WrongResults("it reported more hits than there can be")
        self.hit_room, self.sizes["hits"] = count, count * 4 * HIT_WORDS
        self.launcher.memory.enlarge("hits", self.sizes["hits"])

    def _launch(self, stage: int, groups: range) -> float:
        if not self.is_test and not self.launcher.may_go_on():
            raise _Stopped
        seconds = self.launcher.launch(self.kernel, stage, groups, self.scalars, self.names, self.is_test)
        self.result.seconds += seconds
        return seconds


class _Repeat(_BatchRun):
    """A part of an earlier run, with its batch, its numbering of groups and its use of memory, but another table."""

    def __init__(
        self, launcher: Launcher, kernel: Kernel, batch: Batch, table: Table, paired: bool, like: Result
    ) -> None:
        self.like = like
        super().__init__(launcher, kernel, batch, table, paired, is_test=True)
        self.sizes = like.sizes
        self.scalars |= {"scratch_bytes": like.scratch_bytes, "hit_room": like.sizes["hits"] // (4 * HIT_WORDS)}

    def _chunk(self) -> int:
        return self.like.chunk

    def _is_apart(self, name: str) -> bool:
        return name not in self.batch.buffers

    def _pacer(self, stage: int, first: int) -> Pacer:
        return self.launcher.pacers.setdefault((self.kernel, stage, "repeat"), Pacer(first))

    def finds(self, hit: tuple[int, int, int], whole: bool) -> bool | None:
        group, parts = self.grid.group_of(*hit), self.like.parts
        number = next(number for number, part in enumerate(parts) if group in part)
        size = max(map(len, parts[max(number - 1, 0) : number + 1]))  # the last part is often a scrap
        self.scalars["state_first"] = first = max(group + 1 - size, 0)
        groups = range(first, first + size) if whole else range(group, group + 1)
        self.launcher.memory.arrange(self.arrays, self.sizes)
        self._clear("hit_count")
        last = self._run_long_loops(groups)
        if last:
            self._run_stage(last, groups, self._launch)
        else:
            self._launch(last, groups)
        if (count := int(self._read("hit_count", 1)[0])) > self.scalars["hit_room"]:
            return None
        return count > 0 and bool((self._hits(count) == hit).all(axis=1).any())
