"""Trusts no device with chains: known answers before a kernel's first use, and a sample of every batch after it."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable

import numpy as np

from ..attacks.space import pieces
from ..backends.machine import Machine
from ..engine.devices.kernel import Kernel
from ..engine.devices.launcher import Launcher
from ..engine.devices.session import DeviceSession
from ..engine.work.found_targets import FREE_SECONDS, SHARE
from ..errors import WrongResults
from ..job import Settings
from .chain_launcher import Chains, UniformChains, VariableChains, walk
from .keyspace import Keyspace, Points

TEST_CHAINS, TEST_STEPS, TEST_COLUMN = 32, 4, 0xFFFE
ONE_IN, LARGEST_SAMPLE = 4096, 16  # beside the first and the last chain
STEPS_AT_ONCE = 16
SLOWEST_STEP = 1e-4  # seconds, for the independent library, until it has been timed


class Checker:
    """Checks a device's chains on the host.

    The CPU's scalar kernel walks a sample again. That shares its source with every other kernel, so an independent
    library gives the known answers, and walks one chain of a sample as often as time allows.
    """

    def __init__(self, keyspace: Keyspace, notify: Callable[[str], None]) -> None:
        self._keyspace, machine = keyspace, Machine()
        self._session = DeviceSession(
            machine, machine.devices(["cpu"])[0], Settings(vector_width=1, tune="never"), notify
        )
        self._session.builder.self_test = self.self_test
        self._random = np.random.default_rng()
        self._lock = threading.Lock()  # guards `_random` and `_spent`; no other lock is taken under it
        self._start, self._spent, self._step_seconds = time.monotonic(), 0.0, SLOWEST_STEP

    def self_test(self, launcher: Launcher, kernel: Kernel) -> None:
        """Raise `WrongResults` unless a kernel gives known answers in every lane, over more than one launch."""
        keyspace, size, count = self._keyspace, self._keyspace.size, max(kernel.lanes, TEST_CHAINS) + 1
        places = np.arange(count)
        chains: Chains = UniformChains(range(size - 1, size - 1 + count), TEST_COLUMN, TEST_STEPS, size)
        if kernel.spec == keyspace.spec(ragged=True):
            points = np.array([(size - 1) * place // (count - 1) for place in range(count)], np.uint64)
            chains = VariableChains(points, TEST_COLUMN + places, TEST_STEPS - places * TEST_STEPS // count)
        ends = walk(launcher, kernel, keyspace, chains, is_test=True).ends
        if wrong := np.count_nonzero(ends != self._independently(chains.chosen(places))):
            raise WrongResults(f"it missed {wrong} of {count} known answers")

    def prepare(self) -> None:
        """Compile the host's kernel.

        Compiling in the middle of a job would hold up the threads that feed its devices.
        """
        with self._session.using() as kernel_set:
            kernel_set.general(self._keyspace.spec(ragged=True))

    def check(self, chains: Chains, ends: Points) -> None:
        """Walk a sample again, and raise `WrongResults` if it ends elsewhere.

        The first chain is the longest, so it has been in every launch.
        """
        if int(ends.max()) >= self._keyspace.size:
            raise WrongResults("a chain ended outside the keyspace")
        with self._lock:
            others = self._random.integers(len(chains), size=min(len(chains) // ONE_IN + 1, LARGEST_SAMPLE))
        places = np.unique([0, *others, len(chains) - 1])
        sample, ends, lone = chains.chosen(places), ends[places], np.searchsorted(places, others[:1])
        with self._session.using() as kernel_set:
            kernel = kernel_set.general(self._keyspace.spec(ragged=True))
            expected = walk(kernel_set.launcher, kernel, self._keyspace, sample, is_test=True).ends
        if wrong := np.count_nonzero(ends != expected):
            raise WrongResults(f"{wrong} of {len(sample)} chains that the host walked again ended elsewhere")
        self._check_if_time_allows(sample.chosen(lone), ends[lone])

    def _check_if_time_allows(self, chain: VariableChains, end: Points) -> None:
        start = time.monotonic()
        with self._lock:
            seconds = chain.longest * self._step_seconds
            if not seconds or self._spent + seconds > FREE_SECONDS + SHARE * (start - self._start):
                return
            self._spent += seconds
        if self._independently(chain) != end:
            raise WrongResults("a chain that an independent library walked again ended elsewhere")
        self._step_seconds = (time.monotonic() - start) / chain.longest

    def _independently(self, chains: VariableChains) -> Points:
        each = zip(chains.points.tolist(), chains.columns.tolist(), chains.counts.tolist(), strict=True)
        return np.array([self._end_of(point, range(at, at + count)) for point, at, count in each], np.uint64)

    def _end_of(self, point: int, columns: range) -> int:
        for some in pieces(columns, STEPS_AT_ONCE):
            point = self._keyspace.walk(point, some)
            time.sleep(0)  # a thread that waits for the GIL would leave its device idle
        return point

    def close(self) -> None:
        self._session.close()
