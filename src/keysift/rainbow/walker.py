"""One device's part in a job: its kernel, its speed, and how many chains it takes at a time."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..attacks.space import pieces
from ..engine.devices.session import DeviceSession
from ..errors import WrongResults
from .chain_launcher import CHAIN_BYTES, Chains, UniformChains, VariableChains, walk
from .checker import Checker
from .keyspace import Keyspace, Points

MOST_CHAINS = 1 << 21  # in a batch
FEWEST_STEPS = 16  # a launch of this many must fit the time target
TRIAL_FILLS, TRIAL_SECONDS, LONGEST_TRIAL = 4, 0.03, 1 << 20


class Walker:
    """Walks chains on one device, and has them checked. The device's threads share it."""

    def __init__(
        self,
        session: DeviceSession,
        keyspace: Keyspace,
        checker: Checker,
        steps_left: Callable[[], float],
        ragged: bool,
    ) -> None:
        self.session, self._keyspace, self._checker, self._steps_left = session, keyspace, checker, steps_left
        self._spec, self._cost = keyspace.spec(ragged=ragged), keyspace.format.cost(())
        self.measured = False
        session.builder.self_test = checker.self_test

    @property
    def rate(self) -> float:
        """Return the device's steps a second."""
        return self.session.speeds.rates.get(self._keyspace.format, 0) / self._cost

    @property
    def _room(self) -> int:
        return max(min(self.session.budget.batch_room // CHAIN_BYTES, MOST_CHAINS), 1)

    def measure(self) -> None:
        """Time the device once, with ever longer chains, for a small part of the job's time."""
        if self.measured:
            return
        self._checker.prepare()
        with self.session.using() as kernel_set:
            kernel, length = kernel_set.general(self._spec), FEWEST_STEPS
            kernel_set.current, fill = kernel, kernel.fill * kernel.lanes
            count = min(TRIAL_FILLS * fill, self._room)
            while not self.measured:
                uniform = UniformChains(range(count), 0, length := 4 * length, self._keyspace.size)
                chains = uniform.chosen(np.arange(count)) if self._spec.ragged else uniform
                trial = walk(kernel_set.launcher, kernel, self._keyspace, chains, is_test=True)
                self.session.speeds.learn(kernel, fill, trial.steps * self._cost, trial.seconds)
                self.session.counters.began = None  # the job's clock starts after this
                enough = trial.seconds > TRIAL_SECONDS or length >= LONGEST_TRIAL
                self.measured = enough or 8 * trial.steps > self._steps_left()

    def tile_size(self, length: int) -> int:
        """Return how many chains of this length make a batch."""
        tile_size = self.session.speeds.tile_size(self._keyspace.format)
        wanted = min(
            tile_size.work / self._cost / length, self.rate * self.session.speeds.launch_seconds / FEWEST_STEPS
        )
        fills = max(int(min(wanted, self._room)) // tile_size.fill, 1)
        return min(fills * tile_size.fill, self._room)

    def walk(self, chains: Chains) -> Points:
        """Return the ends of one batch, checked."""
        session, ahead = self.session, self._steps_left() / self.rate
        with session.using() as kernel_set:
            kernel_set.current = kernel = kernel_set.choose(
                self._spec, self._spec, min(ahead, session.builder.settings.runtime or ahead)
            )
            walked = walk(kernel_set.launcher, kernel, self._keyspace, chains)
            if len(chains) >= (fill := kernel.fill * kernel.lanes) or len(chains) == self._room:
                kernel_set.record(kernel, self._spec, walked.steps, walked.seconds)
                session.speeds.learn(kernel, fill, walked.steps * self._cost, walked.seconds)
        try:
            self._checker.check(chains, walked.ends)
        except WrongResults:
            kernel_set.current = kernel  # it gets the blame, even if a rival has had a turn since
            raise
        session.recovery.note_good_work()
        return walked.ends

    def advance(self, chains: VariableChains) -> Points:
        """Return the ends of any number of chains, which may be in any order."""
        ends, order = chains.points.copy(), np.argsort(-chains.counts, kind="stable")
        for part in pieces(range(np.count_nonzero(chains.counts)), self.tile_size(1)):
            places = order[part.start : part.stop]
            ends[places] = self.walk(chains.chosen(places))
        return ends
