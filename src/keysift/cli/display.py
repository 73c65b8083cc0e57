"""Shows a job's events: results on standard output, and everything else on standard error."""

from __future__ import annotations

import dataclasses
import json
import sys
import time
from collections import Counter
from typing import Any

from ..events import DeviceReport, Done, Event, Found, Loaded, Notice, Outcome, Skipped, Status
from ..store.potfile import spell
from . import terminal
from .terminal import count, duration, safe, speed

SKIPPED_SHOWN = 10
PLAIN_STATUS_SECONDS = 10
ENDINGS = {
    Outcome.CRACKED: "All found",
    Outcome.EXHAUSTED: "Exhausted",
    Outcome.INTERRUPTED: "Interrupted",
    Outcome.TIME_LIMIT: "Time limit reached",
}


def device_line(device: DeviceReport) -> str:
    facts = [f"vector width {device.vector_width}"] if device.vector_width else ["starting"]
    facts += [f"work-group {device.work_group}"] * (device.backend != "cpu" and device.work_group > 0)
    facts += ["tuned"] * device.tuned + [f"{device.temperature} °C"] * (device.temperature is not None)
    return f"{device.name} ({device.backend}): {', '.join(facts)}"


def status_line(status: Status) -> str:
    parts = [] if status.fraction is None else [f"{status.fraction:.1%}"]
    parts += [speed(status.speed), f"{status.found:,} of {status.targets:,} found", f"{duration(status.seconds)} gone"]
    return ", ".join(parts + ([] if status.seconds_left is None else [f"{duration(status.seconds_left)} left"]))


class Display:
    """Plain lines, and on a terminal a live status beneath them."""

    def __init__(self, *, quiet: bool) -> None:
        self.quiet = quiet
        self._live: Any = None
        self._skipped: list[Skipped] = []
        self._status_due = time.monotonic() + PLAIN_STATUS_SECONDS
        self._ambiguous = False

    def show(self, event: Event) -> None:
        match event:
            case Found():
                self.found(event)
            case Skipped():
                self._skipped.append(event)
            case Loaded():
                self.report_skipped()
                self.loaded(event)
            case Notice():
                self.say(event.text)
            case Status() if not self.quiet:
                self.status(event)
            case Done():
                self.close()
                self.done(event)

    def say(self, text: str) -> None:
        self._clear()
        terminal.say(text)

    def found(self, event: Found) -> None:
        self._clear()
        line = event.canonical + b":" + spell(event.password)
        if sys.stdout.isatty() and not self.quiet:  # for people; a script gets the potfile's line alone
            notes = (
                [event.format.encode()] * self._ambiguous + event.accounts[:5] + [b"..."] * (len(event.accounts) > 5)
            )
            line += b"  (%b)" % b", ".join(notes) if notes else b""
        terminal.write_result(line)
        sys.stdout.flush()

    def report_skipped(self) -> None:
        for skipped in self._skipped[:SKIPPED_SHOWN]:
            self.say(f"{skipped.file}, line {skipped.line}: {skipped.reason}")
        reasons = Counter(skipped.reason for skipped in self._skipped[SKIPPED_SHOWN:])
        for reason, lines in reasons.most_common(SKIPPED_SHOWN):
            self.say(f"{self._skipped[0].file}, {count(lines, 'more line')}: {reason}")
        if rest := sum(lines for _, lines in reasons.most_common()[SKIPPED_SHOWN:]):
            self.say(f"{self._skipped[0].file}, {count(rest, 'more line')} for other reasons; --json lists them all")
        self._skipped.clear()

    def loaded(self, event: Loaded) -> None:
        self._ambiguous = len(event.formats) > 1
        if not self.quiet:
            formats = ", ".join(f"{number:,} as {name}" for name, number in event.formats.items())
            known = f" {event.known_count:,} already in the potfile; --show prints them." * bool(event.known_count)
            self.say(f"{event.file}: {count(event.targets, 'hash', 'hashes')} ({formats}).{known}")

    def status(self, event: Status) -> None:
        if not sys.stderr.isatty():
            if time.monotonic() >= self._status_due:
                self._status_due += PLAIN_STATUS_SECONDS
                self.say("; ".join([status_line(event), *map(device_line, event.devices)]))
        elif event.seconds:  # a short job never pays for importing rich
            from rich.console import Console, Group
            from rich.live import Live
            from rich.progress_bar import ProgressBar
            from rich.text import Text

            if self._live is None:
                keep: dict[str, Any] = {"redirect_stdout": False, "redirect_stderr": False}
                self._live = Live(console=Console(stderr=True), auto_refresh=False, transient=True, **keep)
            lines = [Text(status_line(event)), *(Text(safe(device_line(each)), "dim") for each in event.devices)]
            bar: list[Any] = [] if event.fraction is None else [ProgressBar(1, event.fraction, 60), Text()]
            self._live.start()
            self._live.update(Group(*bar, *lines), refresh=True)

    def done(self, event: Done) -> None:
        if not self.quiet:
            rate = f" in {duration(event.seconds)} ({speed(event.tested / event.seconds)})" if event.seconds else ""
            self.say(
                f"{ENDINGS[event.outcome]}: {event.found:,} of {event.targets:,} found, {event.tested:,} tested{rate}."
            )
            for device in (device for device in event.devices if device.launches):
                self.say(device_line(device))
        if event.rejected:
            self.say(
                f"Not tested: {count(event.rejected, 'candidate')} that a format can't take (too long, or not UTF-8)."
            )

    def _clear(self) -> None:
        """The next status draws it again, below whatever was printed."""
        if self._live is not None:
            self._live.stop()
            self._live = None

    def close(self) -> None:
        self._clear()


def text_of(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def write_json(event: str, flush: bool = True, /, **fields: object) -> None:
    sys.stdout.write(json.dumps({"event": event, **fields}) + "\n")
    if flush:
        sys.stdout.flush()


class JsonDisplay(Display):
    """The events of docs/scripting.md on standard output. Messages still go to standard error."""

    def show(self, event: Event) -> None:
        if isinstance(event, Skipped):
            write_json("skipped", file=event.file, line=event.line, reason=event.reason)
        super().show(event)

    def found(self, event: Found) -> None:
        self._clear()
        fields = {"format": event.format, "hash": text_of(event.hash), "accounts": list(map(text_of, event.accounts))}
        write_json("found", not event.known, **fields, password_hex=event.password.hex(), known=event.known)

    def loaded(self, event: Loaded) -> None:
        super().loaded(event)
        for found in event.known():
            self.found(found)
        sys.stdout.flush()

    def done(self, event: Done) -> None:
        super().done(event)
        fields = dataclasses.asdict(event)
        write_json("done", status=int(fields.pop("outcome")), **fields)
