"""Decides when a learning step gets a new round, and has its attack made beside the search."""

from __future__ import annotations

import time
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass

from ... import background_threads
from ...attacks.space import Attack
from ..plan.cracked_passwords import CrackedPasswords
from ..plan.learnt.steps import MakeAttack, make_attack
from ..state import Round
from .clock import Clock
from .learning_process import LearningProcess
from .policy import TaskGroup
from .rounds import LearningTask

WAIT = 0.7  # seconds of searching before the first round; the lists come first, and teach it
SHARE = 0.12  # of the time, for making rounds on a CPU that also searches
ADVANCE, ADVANCE_RATE = 0.04, 0.3  # of all the time, so much more may be spent early, and at this rate
BESIDE_A_CARD = 3  # times as much
PAYBACK = 4  # a round is made only if so many times its cost is left
GROWTH, SLOW_GROWTH = 1.06, 2  # of the finds, for a new round. With few guesses, repeating them costs more
SMALL, LARGE, LARGE_REACH = 1 << 17, 1 << 19, 5e10  # sizes of a round, and the guesses from which the larger pays
FEW_GUESSES = 1e8
MOST_LANGUAGES = 4


@dataclass(frozen=True)
class _Wish:
    """A round that a task is ready for."""

    group: TaskGroup
    task: LearningTask
    finds: int
    size: int
    languages: tuple[str, ...]
    worth: float  # against other wishes

    @property
    def attack_key(self) -> Hashable:
        return self.task.step.key, self.finds, self.size, self.languages

    def learn(self, make: MakeAttack = make_attack) -> tuple[Attack, str]:
        return self.task.step.learn(self.finds, self.size, self.languages, make)


class Learner:
    """Gives the learning tasks their rounds, one at a time. The `AuditScheduler`'s lock guards it."""

    def __init__(
        self, groups: Sequence[TaskGroup], cracked_passwords: CrackedPasswords, clock: Clock, on_cpu: Callable[[], bool]
    ) -> None:
        """`on_cpu` tells whether the search runs on this machine's CPU, and so loses the time of learning."""
        self._tasks = [(group, task) for group in groups for task in group.tasks if isinstance(task, LearningTask)]
        self._cracked_passwords, self._clock = cracked_passwords, clock
        self._on_cpu, self._spent = on_cpu, 0.0
        self._wishes: list[_Wish] = []
        self._making: Future[tuple[Attack, str, float]] | None = None
        self._process = LearningProcess()

    def close(self) -> None:
        """End the learning that goes on beside a card. It needs no lock."""
        self._process.close()

    @property
    def is_busy(self) -> bool:
        return self._making is not None

    def catch_up(self) -> list[LearningTask]:
        """Return the tasks that have just been given an attack, and start on the next one if it is time."""
        changed = []
        if self._making is not None and self._making.done():
            if isinstance(self._making.exception(), CancelledError):  # the audit is over
                return []
            attack, order, seconds = self._making.result()
            self._making, self._spent = None, self._spent + seconds
            changed = [self._grant(wish, attack, order) for wish in self._wishes]
        if self._making is None and self._spent <= self._allowance():
            self._start([wish for group, task in self._tasks if (wish := self._wish(group, task))])
        return changed

    def foresee(self) -> None:
        """Make at once the rounds that an audit would begin with, for a dry run."""
        made: dict[Hashable, tuple[Attack, str]] = {}
        for group, task in self._tasks:
            if wish := self._first_wish(group, task):
                if wish.attack_key not in made:
                    made[wish.attack_key] = wish.learn()
                self._grant(wish, *made[wish.attack_key])

    def _allowance(self) -> float:
        """Return the seconds that learning may have taken by now."""
        gone, plenty = self._clock.this_run, 1 if self._on_cpu() else BESIDE_A_CARD
        return plenty * (SHARE * gone + min(ADVANCE_RATE * gone, ADVANCE * self._clock.allowed))

    def _grant(self, wish: _Wish, attack: Attack, order: str) -> LearningTask:
        candidates = attack.estimate(0, None) or 0
        round_ = Round(wish.finds, wish.size, wish.languages, self._clock.seconds, order, candidates)
        wish.task.begin(attack, round_, wish.group.luck)
        return wish.task

    def _reach(self, group: TaskGroup) -> float:
        """Return how many guesses each of a group's hashes could meet in the whole audit."""
        seconds = self._clock.seconds + self._clock.left
        return group.pace.speed(group.usual_speed) * seconds / max(group.hash_group.salts, 1)

    def _wish(self, group: TaskGroup, task: LearningTask) -> _Wish | None:
        if group.pace.seconds < WAIT and self._clock.this_run < self._clock.allowed / 4:
            return None
        if task.round is None or not group.hash_group.remaining or not self._has_time_for(task):
            return self._first_wish(group, task)
        wish, old = self._new_round(group, task), task.round
        is_new = wish.finds >= max(old.finds * (SLOW_GROWTH if self._reach(group) < FEW_GUESSES else GROWTH), 1)
        age = self._clock.seconds - old.began
        # A new round starts from the top again, so it needs the time to get well past the old one.
        is_timely = wish.finds >= 2 * old.finds or (age >= old.began / 2 and self._clock.left >= 1.5 * age)
        if is_new and is_timely and wish.finds >= old.finds + task.step.least_finds:
            return wish
        return self._first_wish(group, task)

    def _has_time_for(self, task: LearningTask) -> bool:
        return self._clock.left > PAYBACK * task.step.seconds

    def _first_wish(self, group: TaskGroup, task: LearningTask) -> _Wish | None:
        """Return the round that a task without an attack should get: the stored one, or its first."""
        step, old = task.step, task.round
        if task.has_attack or task.complete or not group.hash_group.remaining or not self._has_time_for(task):
            return None
        if old is not None:
            return _Wish(group, task, old.finds, old.size, old.languages, step.chance / step.seconds)
        wish = self._new_round(group, task)
        return wish if self._reach(group) >= step.least_reach and (wish.finds or not step.needs_finds) else None

    def _new_round(self, group: TaskGroup, task: LearningTask) -> _Wish:
        step, finds = task.step, len(self._cracked_passwords.order)
        finds *= finds >= step.least_finds
        news = 1 - task.round.finds / max(finds, 1) if task.round else 1
        size = LARGE if self._reach(group) >= LARGE_REACH else SMALL
        worth = group.relevance * news * step.chance / step.seconds
        return _Wish(group, task, finds, size, step.sources.languages.chosen[:MOST_LANGUAGES], worth)

    def _start(self, wishes: Sequence[_Wish]) -> None:
        """Start on the attack that is worth most. All the tasks that wish for the same one will get it."""
        if not wishes:
            return
        best = max(wishes, key=lambda wish: wish.worth)
        self._wishes = [wish for wish in wishes if wish.attack_key == best.attack_key]
        # On a CPU, the search loses the thread's own time. A card loses none, so there the wait is what counts.
        how, timer = (make_attack, time.thread_time) if self._on_cpu() else (self._process.make_attack, time.monotonic)

        def make() -> tuple[Attack, str, float]:
            start = timer()
            return *best.learn(how), timer() - start

        self._making = background_threads.start(make)
