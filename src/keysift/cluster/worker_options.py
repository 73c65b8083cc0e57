"""What a worker's own machine puts at its clients' disposal."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from typing import Any

from ..engine.devices.selection import ALL, Share
from ..errors import DeviceError
from ..job import Settings

PLACE = "keysift"  # among the extensions of Dask's worker


@dataclass(frozen=True)
class WorkerOptions:
    """The settings that a worker was started with, and its share of the machine."""

    settings: Settings
    share: Share = ALL

    def attach(self, worker: Any) -> None:
        """Keep these options on Dask's worker, where `of` finds them."""
        worker.extensions[PLACE] = self

    @staticmethod
    def of(worker: Any) -> WorkerOptions:
        """Return the options of Dask's worker. One that keysift didn't start gives as many cores as it has threads."""
        options: WorkerOptions = worker.extensions.get(PLACE) or WorkerOptions(Settings(threads=worker.state.nthreads))
        return options

    def combine(self, wanted: Settings) -> Settings:
        """Return the settings of a job on this worker.

        The worker's options go before the client's, but limits that either sets are kept.
        """
        own = self.settings
        if own.backend and wanted.backend not in (None, own.backend):
            raise DeviceError(f"it joined with --backend {own.backend}, and the job has --backend {wanted.backend}")
        values = {name: value for name, value in vars(own).items() if value != getattr(Settings, name)}
        values["ignored_backends"] = own.ignored_backends + wanted.ignored_backends
        for name in ("device_memory", "threads", "launch_ms", "pause_temperature", "stop_temperature"):
            if limits := [limit for limit in (getattr(own, name), getattr(wanted, name)) if limit]:
                values[name] = min(limits)
        return dataclasses.replace(wanted, **values)
