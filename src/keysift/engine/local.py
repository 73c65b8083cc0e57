"""This machine's devices as the executor of a search."""

from __future__ import annotations

from .devices.feeder import Feeder
from .devices.memory import Budget, largest_hash
from .devices.pool import DevicePool, Duty
from .devices.session import DeviceSession
from .executor import Assignment


class LocalExecutor(DevicePool):
    most_memory = 0  # that one hash may need on any of its devices

    def start(self, assignment: Assignment) -> None:
        settings, all_found = assignment.settings, assignment.found_targets.all_found.is_set

        def work(device_session: DeviceSession) -> None:
            Feeder(device_session, assignment.scheduler, assignment.found_targets).run()

        self.begin(Duty(settings, assignment.notify, assignment.paused, assignment.wake, all_found, work))
        if all_found():
            return
        devices = self.selector.first(assignment.scheduler.progress().work_left)
        self.most_memory = min(largest_hash(Budget.of(info, settings.device_memory)) for info in devices)
        assignment.leave_out_beyond(self.most_memory)
        self.employ(devices)
