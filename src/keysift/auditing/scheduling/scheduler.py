"""Makes a whole plan look like one search to the engine, so that devices and kernels stay warm from step to step."""

from __future__ import annotations

import dataclasses
import threading
from collections.abc import Callable, Iterable, Sequence

from ...attacks.space import Window
from ...engine.work.found_targets import FoundTargets
from ...engine.work.remaining import RemainingTargets
from ...engine.work.source import LeftOut, Progress
from ...engine.work.tiles import Tile, TileSize, rejected_candidates
from ...events import Outcome
from ...formats.definition import Format
from ..plan.cracked_passwords import CrackedPasswords
from ..searched import Searched
from .clock import Clock
from .learner import Learner
from .policy import Proposal, TaskGroup, choose
from .precompiler import Precompiler
from .tasks import Task

SHORTEST_TILE, LONGEST_TILE, LAST_TILE = 0.03, 0.5, 0.2  # seconds; none is dealt in the last
GROWTH = 1.5  # a tile takes at most so many times as long as all of its step so far
CAUTION = 16  # a step may be this much slower than the one before it
NAP = 0.05
HEAD_START = 1  # seconds of the CPU for each hash group. More would only slow the compilers, as a card soon catches up


class AuditScheduler:
    """The `TileSource` of an audit.

    Each task has an ordinary scheduler, and this picks which of them gives the next tile.
    """

    def __init__(
        self,
        groups: Sequence[TaskGroup],
        cracked_passwords: CrackedPasswords,
        searched: Searched,
        found_targets: FoundTargets,
        clock: Clock,
        precompiler: Precompiler,
        learner: Learner,
        more_tasks: Callable[[], Iterable[Task]] = tuple,
    ) -> None:
        """`more_tasks` is called after new finds, and gives the tasks that these add to the plan."""
        self.groups, self._cracked_passwords = groups, cracked_passwords
        self._found_targets, self._clock = found_targets, clock
        self.tasks = {task.part: task for group in groups for task in group.tasks}  # also by the parts of past rounds
        self._group_of = {group.hash_group: group for group in groups}
        self._exhausted = False
        self._out: set[Tile] = set()
        self._thread = threading.local()
        self._dealing = threading.Lock()  # guards the tasks, the groups and `_out`; taken before a task's scheduler's
        self._stopped, self._settled = threading.Event(), threading.Event()
        self._counted = found_targets.count
        self._searched, self._precompiler, self._more_tasks = searched, precompiler, more_tasks
        self._learner = learner

    @property
    def at_work(self) -> Task | None:
        """Return the task whose hits the calling thread is recording."""
        return getattr(self._thread, "task", None)

    def recording(self, tile: Tile) -> None:
        self._thread.task = self.tasks[tile.part]

    def take(self, tile_size: Callable[[Format], TileSize], *, wait: bool) -> Tile | None:
        while not self._stopped.is_set():
            with self._dealing:
                self._settled.clear()
                ready = [group for group in self.groups if self._precompiler.is_ready(group.hash_group)]
                idle = not self._out and len(ready) == len(self.groups)
                if (tile := self._deal(ready, tile_size)) is not None:
                    self._out.add(tile)
                    self._thread.tile = tile
                    return tile
                if idle and not self._learner.is_busy:
                    self._exhausted = self._clock.left > LAST_TILE
                    self._stopped.set()
            if not wait:
                break
            self._settled.wait(NAP)
        return None

    def _deal(self, groups: Sequence[TaskGroup], tile_size: Callable[[Format], TileSize]) -> Tile | None:
        while (left := self._clock.left) > LAST_TILE:
            self._refresh()
            if (proposal := choose(groups, self._clock.allowed, left)) is None:
                break
            first, portion = proposal.task.dealt, _portion(tile_size(proposal.group.hash_group.format), proposal, left)
            if (tile := proposal.task.take(portion, lambda: self._counted)) is not None:
                proposal.group.note(proposal.task, first, tile)
                return tile
        return None

    def _refresh(self) -> None:
        """Bring the tasks and groups up to date with what has been found, and with the time spent."""
        changed, self._counted = self._counted != self._found_targets.count, self._found_targets.count
        if self._cracked_passwords.catch_up():
            for task in self._more_tasks():
                self.tasks[task.part] = task
                self._group_of[task.hash_group].tasks.append(task)
            for task in (task for task in self.tasks.values() if task.step.basis is None):
                task.measure()
        for group in self.groups:
            group.hash_group.remaining.refresh(self._counted)
            if changed:
                group.left = group.hash_group.tally()[1]
        for task in self.tasks.values():
            task.observe()
        # A device's thread comes back when it has recorded a tile's hits, which is well before it settles the tile.
        if (tile := getattr(self._thread, "tile", None)) in self._out and tile not in self.tasks[tile.part].under_way:
            self._judge(tile)
        self.tasks.update((task.part, task) for task in self._learner.catch_up())

    def _judge(self, tile: Tile) -> None:
        task = self.tasks[tile.part]
        task.judge(tile, self._group_of[task.hash_group].pace.seconds)

    def settle(self, tile: Tile, *, done: bool, rejected: int = 0) -> None:
        task = self.tasks[tile.part]
        with self._dealing:
            if done:
                self._searched.add(task, tile, rejected)
            task.settle(tile, done=done, rejected=rejected)
            task.observe()
            task.credit(tile, done=done)
            self._judge(tile)
            self._out.discard(tile)
        self._settled.set()

    def take_early(self, tile_size: Callable[[Format], TileSize], wanted: Callable[[Format], bool]) -> Tile | None:
        """Return a tile for the CPU while the cards get ready. See `UrgentSource`."""
        with self._dealing:
            self._refresh()
            groups = [each for each in self.groups if wanted(each.hash_group.format) and each.pace.seconds < HEAD_START]
            tile = None if self._stopped.is_set() else self._deal(groups, tile_size)
            self._out.update([tile] if tile else [])
            return tile

    def forget_speeds(self) -> None:
        with self._dealing:
            for task in (task for group in self.groups if group.hash_group.remaining for task in group.tasks):
                task.forget_speed()

    def end_of(self, window: Window) -> int:
        return window.stop

    @property
    def remaining(self) -> list[RemainingTargets]:
        return [group.hash_group.remaining for group in self.groups]

    def leave_out(self, most_memory: int, notify: Callable[[str], None]) -> list[LeftOut]:
        with self._dealing:
            for group in self.groups:
                group.hash_group.most_memory = most_memory
            return [(each.targets.format, *some) for each in self.remaining for some in each.leave_out(most_memory)]

    def outcome(self) -> Outcome | None:
        if not self._stopped.is_set() and self._clock.left > 0:
            return None
        return Outcome.EXHAUSTED if self._exhausted else Outcome.TIME_LIMIT

    def progress(self) -> Progress:
        """Return only the rejected candidates. The plan outlasts any time, so the clock says how far an audit is."""
        counts = ((group.hash_group.format, sum(task.part.rejected for task in group.tasks)) for group in self.groups)
        return Progress(rejected=rejected_candidates(counts))

    def close(self) -> None:
        self._precompiler.close()
        self._learner.close()
        self._stopped.set()
        self._settled.set()


def _portion(tile_size: TileSize, proposal: Proposal, seconds_left: float) -> TileSize:
    """Shrink the tile that a device asks for.

    The device sizes it by the format's last tile, which may have been of a much quicker kind of step. And a tile that
    fills it with very slow hashes might not end in time. A step's first tiles are short, as they show its yield.
    """
    work, hash_group = tile_size.work * min(seconds_left, 1), proposal.group.hash_group
    if not hash_group.format.slow:
        pace = proposal.task.pace
        seconds = min(max(GROWTH * pace.seconds, SHORTEST_TILE), LONGEST_TILE)
        work = min(work, proposal.speed * seconds * hash_group.scheme.work if pace.pairs else work / CAUTION)
    fill = int(min(tile_size.fill, max(tile_size.fill / CAUTION, proposal.speed * seconds_left / 4, 1)))
    return dataclasses.replace(tile_size, work=work, fill=fill)
