"""A task is one step of the plan for one hash group: what is left of it, how fast it goes, and what it may yet find."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ...attacks.words import PlainPass, WordAttack
from ...engine.work.ledger import Box, Ledger, size_of
from ...engine.work.pairs import AssociatedTargets
from ...engine.work.scheduler import Scheduler
from ...engine.work.tiles import Part, Tile, TileSize
from ...errors import InputError
from ...store.checkpoint import RemainingWork
from ..hash_groups import HashGroup
from ..plan.step import Step
from ..plan.word_sources import DoublingChunks, PerTargetNameWords, PerTargetWords
from ..result import StepCoverage
from .yields import Yield

DOUBT = 0.02  # seconds


@dataclass
class Pace:
    """Pairs of a candidate and a salt, and the seconds that they took."""

    pairs: float = 0
    seconds: float = 0

    def speed(self, expected: float) -> float:
        """Return the pairs a second.

        The first scraps of work say little, so they move it only a little from what was expected.
        """
        return (self.pairs + expected * DOUBT) / (self.seconds + DOUBT)


@dataclass(eq=False)
class Task:
    """One step of the plan for one hash group. The `AuditScheduler`'s lock guards it."""

    step: Step
    hash_group: HashGroup
    ledger: Ledger = field(default_factory=lambda: Ledger(0))
    complete: bool = False  # as a restore found it
    seconds_before: float = 0  # in earlier runs
    cracked: int = 0

    def __post_init__(self) -> None:
        self.pace = Pace()  # of this run
        self.yield_ = Yield(counted=self.cracked)
        self.prepare(Part(self.hash_group.remaining, self.ledger))

    def prepare(self, part: Part) -> None:
        """Get ready to deal out the step's attack. `part` has the task's ledger."""
        self.part = part
        self.scheduler: Scheduler | None = None
        self.under_way: dict[Tile, int] = {}  # with their pairs
        self.unjudged: dict[Tile, float] = {}  # with the finds that are expected of them
        self._drained = self.complete
        self._personal = self.step.source if isinstance(self.step.source, PerTargetWords | PerTargetNameWords) else None
        self._each = self.step.attack.passes[0].steps if isinstance(self.step.attack, WordAttack) else 1
        self.kernel = self._kernel()
        self._owners = 1
        self.size = self.dealt = 0.0  # candidates for each hash
        self.measure()

    @property
    def key(self) -> str:
        return f"{self.hash_group.key} {self.step.key}"

    @property
    def has_begun(self) -> bool:
        return self.ledger.cursor > 0

    @property
    def candidates(self) -> float:
        """Return the candidates for each hash, as the report counts them."""
        return self.size

    def _kernel(self) -> type:
        """Return the kind of kernel that it needs.

        Tasks of a hash group that agree in this mostly share a kernel. The host makes the candidates of the rest.
        """
        attack = self.step.attack
        if not isinstance(attack, WordAttack):
            return type(attack)
        return PlainPass if self._personal or self.hash_group.format.slow else type(attack.passes[0])

    @property
    def salts(self) -> int:
        """Return the pairs that it takes to try one more candidate on each of its hashes."""
        return self._owners if self._personal else self.hash_group.salts

    def measure(self) -> None:
        """Update `size` and `dealt` from the attack and the ledger."""
        self._owners = max(len(self._personal.served), 1) if self._personal else 1
        self.size = (self.step.attack.estimate(0, None) or 0) / self._owners
        self.dealt = self._covered([*self.ledger.waiting, *self.ledger.ready])

    def _covered(self, but: list[Box]) -> float:
        opened = self.step.attack.estimate(0, self.ledger.cursor) or 0
        rows = len(self.hash_group.targets)
        return (opened - sum(box.candidates * size_of(box.rows) / rows for box in but)) / self._owners

    @property
    def _has_grown(self) -> bool:
        source = self.step.source
        return self.step.basis is None and source is not None and self.ledger.cursor < (source.estimate() or 0)

    @property
    def finished(self) -> bool:
        dealt_out = (self._drained or not self.size) and not self._has_grown and self.failure is None
        return dealt_out and not any(self.ledger.boxes())

    @property
    def failure(self) -> InputError | None:
        """Return the error of a damaged wordlist, if it has met one."""
        return self.scheduler.failure if self.scheduler else None

    @property
    def is_open(self) -> bool:
        """Return whether it may have a tile to give now."""
        if self.ledger.ready or (self.size and not self._drained):
            return True
        return self._has_grown and not self.ledger.issued

    def share(self) -> float:
        """Return the share of its work that is done. It is 1 only when the task is finished."""
        if self.finished:
            return 1.0
        return min(max(self._covered(list(self.ledger.boxes())) / (self.size or 1), 0), 0.9999)

    def chance(self, first: float, count: float) -> float:
        """Return the chance that a given hash's password is among so many candidates, from this one on."""
        head, size = self.step.head * self._each, max(self.size, 1)
        share = count / size if math.isinf(head) else math.log1p(count / (first + head)) / math.log1p(size / head)
        return self.step.chance * share

    def speed(self, usual: float) -> float:
        """Return its pairs a second, given those of its hash group."""
        return self.pace.speed(usual)

    def hope(self, count: float, usual: float, now: float) -> float:
        """Return the `chance` of its next candidates, corrected by what it has found. See `Yield.luck`."""
        return self.chance(self.dealt, count) * self.yield_.luck(usual, now)

    def judge(self, tile: Tile, now: float) -> None:
        """Count a tile towards the yield, once. Its hits must have been recorded."""
        if (expected := self.unjudged.pop(tile, None)) is not None:
            self.yield_.add(self.cracked, expected, now)

    def settle(self, tile: Tile, *, done: bool, rejected: int) -> None:
        assert self.scheduler is not None
        if not done:
            self.unjudged.pop(tile, None)
        self.scheduler.settle(tile, done=done, rejected=rejected)

    def take(self, tile_size: TileSize, found_count: Callable[[], int]) -> Tile | None:
        """Return its next tile, or None if it has none now."""
        if self.scheduler is None or (self._drained and self._has_grown and not any(self.ledger.boxes())):
            self.scheduler = self._schedule(tile_size, found_count)
        tile = self.scheduler.take(lambda _: tile_size, wait=False)
        self._drained = tile is None or self._is_dealt_out(self.scheduler, tile_size)
        if tile is not None:
            self.under_way[tile] = tile.box.candidates * tile.rows.salts
        self.measure()
        return tile

    def _is_dealt_out(self, scheduler: Scheduler, tile_size: TileSize) -> bool:
        """Return whether no candidate is left. A wordlist's size is an estimate, so only reading on can tell."""
        if self.ledger.ready or self.ledger.waiting or self.step.attack.estimate(self.ledger.cursor, None):
            return False
        if (more := scheduler.take(lambda _: tile_size, wait=False)) is not None:
            scheduler.settle(more, done=False)
        return more is None

    def _schedule(self, tile_size: TileSize, found_count: Callable[[], int]) -> Scheduler:
        attack, hash_group = self.step.attack, self.hash_group
        if self._personal is not None:
            owners = np.array(self._personal.owners, np.intp)
            self.part.remaining = AssociatedTargets(
                hash_group.targets, hash_group.found, np.arange(len(owners)), owners
            )
            self.part.remaining.leave_out(hash_group.most_memory)
        elif isinstance(attack, WordAttack):
            pairs = max(tile_size.fill, tile_size.work / hash_group.scheme.work)
            attack = attack.over(DoublingChunks(attack.source, max(int(pairs / (hash_group.salts * self._each)), 1)))
        return Scheduler([self.part], attack, 0, None, found_count)

    def observe(self) -> None:
        """Credit the oldest tile if time has been added.

        The engine adds a tile's time when it has run it, which is well before it settles it.
        """
        if self.part.seconds > self.pace.seconds:
            self.pace.seconds = self.part.seconds
            if self.under_way:
                self.credit(next(iter(self.under_way)))

    def credit(self, tile: Tile, *, done: bool = True) -> None:
        """Count a tile's pairs towards the speed, once."""
        self.pace.pairs += self.under_way.pop(tile, 0) * done

    def forget_speed(self) -> None:
        """Begin to measure the speed anew. The time so far still counts in the report."""
        self.seconds_before += self.part.seconds
        self.pace, self.part.seconds = Pace(), 0

    def pretend(self, seconds: float, speed: float) -> float:
        """Simulate at most so many seconds of work, for a dry run. Return the seconds that it would take."""
        salts = self.salts
        needed = max(self.size - self.dealt, 0) * salts / speed
        seconds, self._drained = min(seconds, needed), needed <= seconds
        if self._drained and self._has_grown:
            self.ledger.cursor = self.step.attack.keyspace()
        self.dealt += seconds * speed / salts
        self.pace = Pace(self.pace.pairs + seconds * speed, self.pace.seconds + seconds)
        return seconds

    def tried(self, share: float) -> StepCoverage:
        """Return its line of the report."""
        step, seconds = self.step, self.seconds_before + self.pace.seconds
        recipe = "" if step.basis is None else step.order
        return StepCoverage(step.key, step.title, math.ceil(self.candidates), share, seconds, self.cracked, recipe)

    def left(self, rows: str) -> RemainingWork:
        """Return the work that is left, for a restore."""
        if self.scheduler is None:
            cursor, boxes = self.ledger.cursor, list(self.ledger.boxes())
        else:
            ((cursor, boxes),) = self.scheduler.snapshot().values()
        return RemainingWork(self.step.order, rows, cursor, tuple(box.bounds() for box in boxes))
