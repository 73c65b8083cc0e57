"""This machine's devices as the executor of a search."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from .devices.feeder import Feeder
from .devices.memory import Budget, largest_hash
from .devices.pool import DevicePool, PoolJob
from .devices.session import DeviceSession
from .devices.stand_in import StandIn, UrgentSource
from .executor import SearchContext


class LocalExecutor(DevicePool):
    """The `Executor` that runs `Feeder` threads on this machine's devices."""

    most_memory = 0  # that one hash may need on any of its devices

    def start(self, context: SearchContext) -> None:
        settings, all_found = context.settings, context.found_targets.all_found.is_set

        def work(session: DeviceSession) -> None:
            Feeder(session, context.source, context.found_targets).run()

        self.begin(PoolJob(settings, context.notify, context.paused, context.wake, all_found, work))
        if all_found():
            return
        with self._cpu_standing_in(context):
            devices = self.selector.first(context.source.progress().work_left)
            self.most_memory = min(largest_hash(Budget.of(info, settings.device_memory)) for info in devices)
            context.leave_out_beyond(self.most_memory)
            self.start_devices(devices)

    @contextlib.contextmanager
    def _cpu_standing_in(self, context: SearchContext) -> Iterator[None]:
        """Set the CPU to work on an urgent source, unless the user chose the devices. The body starts the job's own."""
        if not isinstance(source := context.source, UrgentSource) or (cpu := self.selector.stand_in()) is None:
            yield
            return
        stand_in = StandIn(source, lambda: self.at_work)
        self.start_stand_in(cpu, lambda session: stand_in.run(session, context.found_targets))
        try:
            yield
        finally:
            stand_in.note_choice()
