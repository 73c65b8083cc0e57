"""Shows what is particular to tables: their description, the forecasts, and the end of a job."""

from __future__ import annotations

import dataclasses
import math
import threading

from ..events import Done, Outcome
from ..job import Job, Output
from ..rainbow.events import Description, Forecast, LookupForecast, Sorting, TableDone, TableEvent
from .display import ENDINGS, Display, JsonDisplay, Style, time_and_speed, write_json
from .status import device_line
from .terminal import count, duration, size

INSTANT = 1.0  # seconds: not worth a remark, nor a table


def percent(share: float) -> str:
    """Return a share as a percentage, rounded down so that 100% means all."""
    return f"{math.floor(share * 10_000 + 1e-6) / 100:g}%"


def described(table: Description) -> str:
    """Return a table's description in one line."""
    chains = f"{count(table.chains, 'chain')} of {count(table.chain_length, 'step')} in {count(table.tables, 'table')}"
    keyspace = f"{percent(table.coverage)} of {count(table.keyspace, 'password')}"
    return f"{table.file}: {table.format}, {table.mask}; covers {keyspace}; {chains}; {size(table.bytes)}."


def _time(seconds: float) -> str:
    return (
        duration(seconds) if seconds >= 0.1 else f"{max(round(seconds * 1000, 1 if seconds < 0.01 else 0), 0.1):g} ms"
    )


def _comparison(forecast: Forecast) -> str:
    """Return a sentence on when a plain mask attack is quicker than the table."""
    mask = f"A plain mask attack takes about {_time(forecast.mask_seconds)} for any number of hashes, and misses none"
    if forecast.mask_seconds < INSTANT or forecast.lookup_seconds >= forecast.mask_seconds:
        return f"{mask}, so it would be quicker than this table."
    searches = math.ceil(forecast.build_seconds / forecast.mask_seconds)
    hashes = math.ceil(forecast.mask_seconds / forecast.lookup_seconds)
    return (
        f"{mask}. It is quicker for up to {count(searches, 'search', 'searches')}, or from {hashes:,} hashes at once."
    )


class TableDisplay(Display):
    """The display of a table's build or lookup for people."""

    def __init__(self, job: Job, output: Output, style: Style) -> None:
        super().__init__(job, output, style)
        self.exit_status: int | None = None
        self._lock = threading.Lock()

    def show(self, event: TableEvent) -> None:
        """Show an event. Any thread may call this."""
        with self._lock:
            match event:
                case Description():
                    self.description(event)
                case Forecast():
                    self.forecast(event)
                case Sorting():
                    if event.seconds > INSTANT:
                        self._remark(f"Sorting the chains, which takes about {_time(event.seconds)}.")
                case LookupForecast():
                    self._lookup_forecast(event)
                case _:
                    super().show(event)

    def _remark(self, text: str) -> None:
        if not self.style.quiet:
            self.say(text)

    def description(self, event: Description) -> None:
        self._remark(described(event))

    def forecast(self, event: Forecast) -> None:
        self._remark(f"Predicted for {described(event.table)}")
        if event.restored:
            self._remark(f"Restoring: {percent(event.restored)} of the chains are done.")
        self._remark(
            f"Predicted build time: {_time(event.build_seconds)}, with up to {size(event.disk_bytes)} of disk. "
            f"Predicted lookup time: {_time(event.lookup_seconds)} for each hash."
        )
        self._remark(_comparison(event))

    def _lookup_forecast(self, event: LookupForecast) -> None:
        if event.seconds > INSTANT:
            mask = f" A plain mask attack would be quicker, at about {_time(event.mask_seconds)}, and misses none."
            self._remark(f"This takes up to {_time(event.seconds)}." + mask * (2 * event.mask_seconds < event.seconds))

    def done(self, event: Done) -> None:
        assert isinstance(event, TableDone)
        self.exit_status = int(event.outcome)
        self.report_skipped()
        missed = event.targets - event.found if event.outcome == Outcome.EXHAUSTED else 0
        usual = "Searched" if missed else ENDINGS[event.outcome]
        ending = "Built" if event.outcome == Outcome.CRACKED and not event.targets else usual
        found = f"{event.found:,} of {event.targets:,} found, " * bool(event.targets)
        if event.tested or event.targets:
            self._remark(f"{ending}: {found}{count(event.tested, 'chain step')}{time_and_speed(event)}.")
            for device in (device for device in event.devices if device.launches):
                self._remark(device_line(device))
        if missed:
            doubt = ", so a password of the mask can be missed; only a mask attack rules one out" * (event.coverage < 1)
            coverage = f"Its coverage is {percent(event.coverage)} of its mask{doubt}."
            self.say(f"Not in this table: {count(missed, 'hash', 'hashes')}. {coverage}")


class JsonTableDisplay(JsonDisplay, TableDisplay):
    """The display of a table's build or lookup with `--json`."""

    def description(self, event: Description) -> None:
        write_json("table", **dataclasses.asdict(event))
        super().description(event)

    def forecast(self, event: Forecast) -> None:
        fields = dataclasses.asdict(event)
        write_json("forecast", **fields.pop("table"), **fields)
        super().forecast(event)
