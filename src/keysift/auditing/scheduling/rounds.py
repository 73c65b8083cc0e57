"""The task of a step that learns, whose attack is replaced from round to round."""

from __future__ import annotations

import dataclasses
import threading
from dataclasses import dataclass

from ...attacks.space import Attack
from ...attacks.words import PlainPass
from ...engine.work.ledger import Ledger, size_of
from ...engine.work.tiles import Part, Tile, settle_tile
from ...store.checkpoint import RemainingWork
from ..plan.learnt.steps import LearntStep
from ..result import StepCoverage
from ..state import Round
from .tasks import Pace, Task
from .yields import Yield

FIRST_BANDS = 1 << 21  # candidates. A grammar's first bands are tiny, and their tiles say nothing of its speed


@dataclass(eq=False)
class LearningTask(Task):
    """A task that has no work until it is given an attack. After a restore, that is the one of the stored round."""

    step: LearntStep
    round: Round | None = None

    def __post_init__(self) -> None:
        self.has_attack = False
        self.changing = threading.RLock()  # held to change rounds, and to read one together with its ledger
        self._catching_up = 0.0, 0.0  # how far the round before got, and its last chance for each guess
        self._warm = Pace()  # its pace when this round was past the first bands
        super().__post_init__()

    @property
    def has_begun(self) -> bool:
        return self.round is not None

    @property
    def finished(self) -> bool:
        return super().finished if self.has_attack else self.complete or self.round is None

    @property
    def is_open(self) -> bool:
        return self.has_attack and super().is_open

    @property
    def candidates(self) -> float:
        return self.round.tried_before + self.round.candidates if self.round else 0

    def _kernel(self) -> type:
        return PlainPass if self.hash_group.format.slow and self.step.maker != "masks" else super()._kernel()

    def measure(self) -> None:
        if self.has_attack:
            super().measure()

    def speed(self, usual: float) -> float:
        return Pace(self.pace.pairs - self._warm.pairs, self.pace.seconds - self._warm.seconds).speed(usual)

    def credit(self, tile: Tile, *, done: bool = True) -> None:
        super().credit(tile, done=done)
        if self.dealt < FIRST_BANDS and self.step.source is None:
            self._warm = dataclasses.replace(self.pace)

    def hope(self, count: float, usual: float, now: float) -> float:
        """Return the chance of its next candidates.

        A new round repeats much of the one before, and pays less until it is past that. So it is judged by what lies
        beyond.
        """
        depth, chance = self._catching_up
        return max(super().hope(count, usual, now), chance * count if self.dealt < depth else 0)

    def begin(self, attack: Attack, round_: Round, usual: float) -> None:
        """Take up the stored round if this is that one, or else end it and begin this. `usual` is its group's luck."""
        with self.changing:
            old = self.stored()
            if self.has_attack or old is None or old.order != round_.order:
                self._catching_up = self.dealt, self.hope(1, usual, 0) * self.is_open
                self.round = dataclasses.replace(round_, tried_before=old.tried_before + old.tried if old else 0)
                self.ledger, self.complete = Ledger(0), False
                self.yield_ = Yield(counted=self.cracked)
            self.step, self.has_attack = dataclasses.replace(self.step, attack=attack), True
            self.prepare(Part(self.hash_group.remaining, self.ledger, self.pace.seconds, self.part.rejected))

    def settle(self, tile: Tile, *, done: bool, rejected: int) -> None:
        if tile.part is self.part:
            super().settle(tile, done=done, rejected=rejected)
            return
        settle_tile(tile, done=done, rejected=rejected)
        with self.changing:
            if done and self.round:
                tried = tile.box.candidates * size_of(tile.box.rows) / len(self.hash_group.targets)
                self.round = dataclasses.replace(self.round, tried_before=self.round.tried_before + tried)

    def stored(self) -> Round | None:
        """Return its round, with how much of that is done."""
        if self.round is None or not self.has_attack:
            return self.round
        return dataclasses.replace(self.round, tried=super().share() * self.size)

    def share(self) -> float:
        """Return the share of its present round that is done."""
        if self.has_attack or self.round is None:
            return super().share()
        return 1.0 if self.complete else self.round.tried / max(self.round.candidates, 1)

    def tried(self, share: float) -> StepCoverage:
        """Return its line of the report, in which the guesses of earlier rounds count too."""
        if self.round is not None and share < 1:
            share = (self.round.tried_before + share * self.round.candidates) / self.candidates
        return super().tried(share)

    def left(self, rows: str) -> RemainingWork:
        return dataclasses.replace(super().left(rows), order=self.round.order if self.round else "")
