"""Runs a source of chains on this machine's devices, under the engine's supervisor."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field

from ..backends.machine import Machine
from ..engine.devices.pool import DevicePool, PoolJob
from ..engine.devices.session import DeviceSession
from ..engine.supervisor import Supervisor
from ..engine.work.found_targets import FoundTargets
from ..errors import DeviceError
from ..events import Controls, Done, Notice, Status
from ..job import Settings
from .chain_launcher import Stopped
from .chain_source import ChainSource
from .checker import Checker
from .events import TableEvent
from .walker import Walker


@dataclass(frozen=True)
class RunContext:
    """Where a job runs, and how it speaks with its user. Any thread may call `emit`."""

    settings: Settings
    emit: Callable[[TableEvent], None]
    controls: Controls = field(default_factory=Controls)
    machine: Machine = field(default_factory=Machine)

    def notify(self, text: str) -> None:
        self.emit(Notice(text))


def run_chains(source: ChainSource, context: RunContext, found_targets: FoundTargets | None = None) -> Done:
    """Walk a source's chains to the end, or until all of `found_targets` are found."""

    def emit(status: Status) -> None:
        if source.opened or status.outcome is not None:  # the forecast comes first
            context.emit(status)

    def start() -> None:
        paused = context.controls.paused
        runner.begin(
            PoolJob(context.settings, context.notify, paused, supervisor.wake, supervisor.all_found, runner.feed)
        )
        if source.left and not supervisor.all_found():
            runner.start_devices(runner.selector.first(source.progress().work_left))

    with contextlib.closing(_ChainRunner(source, context)) as runner:
        supervisor = Supervisor(source, runner, found_targets, emit, context.controls, context.settings.runtime)
        return supervisor.run(start)


class _ChainRunner(DevicePool):
    """This machine's devices as a `Runner` of chains. It opens the source once every device has been timed."""

    def __init__(self, source: ChainSource, context: RunContext) -> None:
        super().__init__(context.machine)
        self._source, self._checker = source, Checker(source.plan.keyspace, context.notify)
        self._walkers: dict[DeviceSession, Walker] = {}

    def poll(self) -> bool:
        if not super().poll():
            return False
        walkers = [self._walkers.get(session) for session in self.at_work]
        if not self._source.opened and all(walker and walker.measured for walker in walkers):
            self._source.announce(sum(walker.rate for walker in walkers if walker))
            if self._source.outcome() is None:
                self._source.open()
        return True

    def feed(self, session: DeviceSession) -> None:
        """Walk pieces on a device until the job ends or the device is abandoned. Each of its threads runs this."""
        source = self._source
        with session.feeder_limit.taken():
            new = Walker(session, source.plan.keyspace, self._checker, source.steps_left, source.ragged)
            self._walk_pieces(session, self._walkers.setdefault(session, new))

    def _walk_pieces(self, session: DeviceSession, walker: Walker) -> None:
        while not session.process.abandoned:
            piece, kernel_set, done = None, session.process.kernel_set, False
            try:
                walker.measure()
                if (
                    piece := self._source.take(self._source.piece_size(walker.tile_size(self._source.plan.length)))
                ) is None:
                    return
                if (
                    kernel_set := session.process.kernel_set
                ) is None:  # a fault must be laid on the process that had it
                    with session.using() as kernel_set:
                        pass
                self._source.walk(piece, walker)
                done = True
            except DeviceError as error:
                session.recovery.recover(error, kernel_set)
            except Stopped:
                return
            finally:
                if piece is not None:
                    self._source.settle(piece, done=done)

    def close(self) -> None:
        with contextlib.closing(self._checker):
            super().close()
