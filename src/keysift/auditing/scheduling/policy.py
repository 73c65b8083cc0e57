"""Decides which task gets the next tile.

Half of the time is shared evenly among the hash groups, so that slow formats get theirs. The rest goes to the task that
promises the most passwords a second: by the plan's estimate at first, and then more and more by what it has found.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...engine.work.tiles import Tile
from ..hash_groups import HashGroup
from ..result import Coverage
from .tasks import Pace, Task

EVEN_SHARE = 0.5
LEAST_RELEVANCE, RELEVANCE_DOUBT = 0.02, 20  # a share, and finds
USUAL_RATE = 1e8  # MD5 blocks a second, until a hash group's own speed is known
STRETCH = 0.35  # seconds of work by which tasks are compared
WAITING_SHARE = 0.1
TILE_SECONDS, BUILDING_SECONDS = 0.002, 0.4  # what any tile takes, and one that needs a new kernel


@dataclass(eq=False)
class TaskGroup:
    """A hash group with its tasks."""

    hash_group: HashGroup
    tasks: list[Task]
    expected: float = 0  # finds in this run, by the plan's guesses

    def __post_init__(self) -> None:
        self.usual_speed = USUAL_RATE / self.hash_group.scheme.work
        self.left = self._left_at_first = self.hash_group.tally()[1]
        self._cracked_before = sum(task.cracked for task in self.tasks)
        self.latest: tuple[Task, float] | None = None  # with the pairs of its tile

    @property
    def pace(self) -> Pace:
        return Pace(sum(task.pace.pairs for task in self.tasks), sum(task.pace.seconds for task in self.tasks))

    @property
    def found(self) -> int:
        """Count what its own tasks have found in this run."""
        return sum(task.cracked for task in self.tasks) - self._cracked_before

    @property
    def luck(self) -> float:
        """Return how many times the plan's estimate it has found."""
        return (self._left_at_first - self.left + 1) / (self.expected + 1) * self.relevance

    @property
    def relevance(self) -> float:
        """Return the share of its fallen hashes that it cracked itself.

        A bare digest is in a group for each format that it fits, and soon shows which of those is the right one.
        """
        if self.hash_group.format.parts:
            return 1
        share = (self.found + RELEVANCE_DOUBT) / (self._left_at_first - self.left + RELEVANCE_DOUBT)
        return min(max(share, LEAST_RELEVANCE), 1)

    def propose(self) -> Proposal | None:
        """Return the group's most promising task, or None if it has no work now."""
        if not self.hash_group.remaining or not (tasks := [task for task in self.tasks if task.is_open]):
            return None
        pace, salts, slow = self.pace, self.hash_group.salts, self.hash_group.format.slow
        usual, luck = pace.speed(self.usual_speed), self.luck
        built = {task.kernel for task in self.tasks if task.scheduler or task.pace.seconds}

        def speed(task: Task) -> float:
            """Return a task's pairs a second. Beside a slow hash, the making of candidates doesn't count."""
            return usual if slow else task.speed(usual)

        def promise(task: Task) -> float:
            """Return the chance a second of cracking a given hash, over the task's next stretch of work."""
            count = min(max(task.size - task.dealt, 1), STRETCH * speed(task) / salts)
            overhead = TILE_SECONDS if task.kernel in built else BUILDING_SECONDS
            if task.step.basis is None and task.size - task.dealt <= count:  # a list that grows waits for more words
                overhead += WAITING_SHARE * task.pace.seconds
            return task.hope(count, luck, pace.seconds) / (count * salts / speed(task) + overhead)

        task = max([task for task in tasks if task.step.urgent] or tasks, key=promise)
        spent = pace.seconds + sum(sum(each.under_way.values()) / speed(each) for each in self.tasks)
        tile_seconds = self.latest[1] / speed(self.latest[0]) if self.latest else BUILDING_SECONDS + 1 / usual
        return Proposal(self, task, speed(task), promise(task) * self.left, spent, tile_seconds)

    def note(self, task: Task, first: float, tile: Tile) -> None:
        """Note that a tile has been dealt, from this candidate on."""
        count = max(task.dealt - first, 0)
        self.latest, chance = (task, task.under_way[tile]), task.chance(max(first, 0), count)
        # Other steps have mostly tried a step's first guesses, so a tile is held only to the chance at its end.
        task.unjudged[tile] = task.chance(max(task.dealt, 0), 1) * count * self.left
        self.expected = min(self.expected + chance * self.left, self._left_at_first)

    def coverage(self, share: Callable[[Task], float], met: NDArray[np.bool_] | None = None) -> Coverage:
        """Return how far each step got.

        Steps with no candidates for this hash group are left out. `met` says which targets have met a guess.
        """
        pace, tasks = self.pace, sorted(self.tasks, key=lambda task: -task.chance(0, 1))
        steps = [task.tried(share(task)) for task in tasks if task.candidates]
        speed = pace.pairs / pace.seconds if pace.pairs and pace.seconds else None
        untested = 0 if met is None else int(np.count_nonzero(self.hash_group.members & ~self.hash_group.found & ~met))
        return Coverage(self.hash_group.scheme, *self.hash_group.tally(), speed, tuple(steps), untested)


@dataclass(frozen=True)
class Proposal:
    """The task that a hash group would run next, with what `choose` judges it by."""

    group: TaskGroup
    task: Task
    speed: float  # pairs a second
    promise: float  # passwords a second
    spent: float  # seconds that the hash group has had
    tile_seconds: float


def choose(groups: Sequence[TaskGroup], seconds: float, seconds_left: float) -> Proposal | None:
    """Return the proposal to run next.

    A hash group whose tiles are long waits until the others have had time, but no longer than a quarter of `seconds`.
    """
    if not (proposals := list(filter(None, (group.propose() for group in groups)))):
        return None
    spent = sum(proposal.spent for proposal in proposals)
    relevance = {proposal.group: proposal.group.relevance for proposal in proposals}
    due = EVEN_SHARE * spent / len(proposals)
    longest_wait = EVEN_SHARE * seconds / len(proposals) / 4
    proposals = [proposal for proposal in proposals if proposal.tile_seconds <= seconds_left] or [
        min(proposals, key=lambda proposal: proposal.tile_seconds)
    ]
    waiting = [proposal for proposal in proposals if not proposal.spent and not proposal.group.latest]
    running_late = seconds_left < seconds / 2 and spent > seconds / 50  # compiling has taken most of the time so far
    if waiting and running_late:
        return max(waiting, key=lambda proposal: proposal.promise)

    def spent_after_next_tile(proposal: Proposal) -> float:
        return (proposal.spent + min(proposal.tile_seconds, longest_wait)) / relevance[proposal.group]

    neediest = min(proposals, key=spent_after_next_tile)
    if spent_after_next_tile(neediest) < due:
        return neediest
    return max(proposals, key=lambda proposal: proposal.promise)
