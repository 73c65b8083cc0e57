"""Shows a job's events: results on standard output, and everything else on standard error."""

from __future__ import annotations

import contextlib
import dataclasses
import io
import itertools
import json
import os
import stat
import sys
import time
from collections import Counter
from collections.abc import Callable
from json.encoder import encode_basestring_ascii as quoted
from typing import Any

from ..events import Candidate, Done, Event, Found, Loaded, Notice, Outcome, Skipped, Status, text_of
from ..job import Job, Output
from ..store.potfile import spell
from ..store.results import ResultFormatter
from ..system.files import sync
from . import terminal
from .status import device_line, summary
from .terminal import count, duration, safe, speed

SKIPPED_SHOWN, ACCOUNTS_SHOWN, STATUS_SECONDS = 10, 5, 10
FLUSHED_SINGLY = 1000
ENDINGS = {
    Outcome.CRACKED: "All found",
    Outcome.EXHAUSTED: "Exhausted",
    Outcome.INTERRUPTED: "Interrupted",
    Outcome.TIME_LIMIT: "Time limit reached",
}


@dataclasses.dataclass
class Style:
    """The options that decide how much a display says, and how."""

    quiet: bool = False
    status: bool = False  # print one at intervals, even if quiet, and at the end
    status_seconds: float = STATUS_SECONDS
    status_for_scripts: Callable[[Status], str] | None = None
    hint: str = ""  # beneath the live status


class Display:
    """The display for people: plain lines, and on a terminal a live status beneath them."""

    def __init__(self, job: Job, output: Output, style: Style) -> None:
        self.style, self.output, self.speller = style, output, ResultFormatter(job, output)
        self._path = os.fsencode(job.target) if os.path.exists(job.target) else None
        self._live: Any = None
        self._skipped_shown = 0
        self._skipped: Counter[tuple[str, str]] = Counter()  # the lines not shown, by file and reason
        self._status_due = time.monotonic() + style.status_seconds
        self._status_asked = self._ambiguous = False
        self._noted: set[str] = set()
        self._on_terminal, self._burst = sys.stdout.isatty(), 0
        self._for_people = self._on_terminal and not style.quiet
        self._only_copy = not job.use_potfile and not output.outfile
        self.writes = 0  # of results; it stands still while the reader does

    def flush(self) -> None:
        """Write out the results so far: to the disk, if standard output is a file and nothing else keeps them."""
        sys.stdout.flush()
        with contextlib.suppress(io.UnsupportedOperation):  # it has no descriptor
            if self._only_copy and stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode):
                sync(sys.stdout.fileno())

    def show(self, event: Event) -> None:
        """Pass an event to the method for its kind."""
        if self._burst and not isinstance(event, Found | Skipped):
            self._burst = 0
            sys.stdout.flush()
        match event:
            case Found():
                self.found(event)
                self._annotate(event)
            case Candidate():
                self.candidate(event)
            case Skipped():
                self.skipped(event)
            case Loaded():
                self.report_skipped()
                self.loaded(event)
            case Notice():
                self.report_skipped()
                self.say(event.text)
            case Status():
                self.report_skipped()
                self.status(event)
            case Done():
                self.close()
                self.done(event)

    def say(self, text: str) -> None:
        self.close()
        terminal.say(text)

    def ask_for_status(self) -> None:
        self._status_asked = True

    def found(self, event: Found) -> None:
        if self.output.outfile:
            return
        self.close()
        shown = dataclasses.replace(event, canonical=event.hash) if event.hash == self._path else event
        line = self.speller.result(shown)  # a locked file's own line can be megabytes long
        if self._for_people:  # a script gets the line alone
            notes = [event.format.encode()] * self._ambiguous + event.accounts[:ACCOUNTS_SHOWN]
            notes += [b"..."] * (len(event.accounts) > ACCOUNTS_SHOWN)
            line += b"  (%b)" % b", ".join(notes) if notes else b""
        sys.stdout.buffer.write((safe(line).encode() if self._on_terminal else line) + b"\n")
        self._flush_soon()

    def _flush_soon(self) -> None:
        """Flush at once, except in a flood of results, whose tail waits for the next event of another kind."""
        self._burst += 1
        self.writes += 1
        if self._burst <= FLUSHED_SINGLY:
            sys.stdout.flush()

    def candidate(self, event: Candidate) -> None:
        self.say(
            f"Possibly {safe(spell(event.found.password))}, for {safe(event.found.hash[:200])}; the search goes on."
        )
        self._note(event.why)

    def _note(self, note: str) -> None:
        """Print a note, unless it has been printed before."""
        if note not in self._noted:
            self._noted.add(note)
            self.say(f"Note: {note}.")

    def _annotate(self, event: Found) -> None:
        if self.output.debug_mode and not self.output.debug_file:
            self.say(safe(self.speller.debug(event)))
        for note in event.notes:
            self._note(note)

    def skipped(self, event: Skipped) -> None:
        if self._skipped_shown < SKIPPED_SHOWN:
            self._skipped_shown += 1
            self.say(f"{event.file}, line {event.line}: {event.reason}")
        else:
            self._skipped[event.file, event.reason] += 1

    def report_skipped(self) -> None:
        """Print the counts of the skipped lines that were not shown one by one."""
        reasons = self._skipped.most_common()
        for (file, reason), lines in reasons[:SKIPPED_SHOWN]:
            self.say(f"{file}, {count(lines, 'more line')}: {reason}")
        if rest := sum(lines for _, lines in reasons[SKIPPED_SHOWN:]):
            self.say(f"{count(rest, 'more line')} gave no target for other reasons; --json lists them all")
        self._skipped.clear()
        self._skipped_shown = 0

    def loaded(self, event: Loaded) -> None:
        self._ambiguous = len(event.formats) > 1
        if not self.style.quiet:
            formats = ", ".join(f"{number:,} as {name}" for name, number in event.formats.items())
            known = f" {event.known_count:,} already in the potfile; --show prints them." * bool(event.known_count)
            self.say(f"{event.file}: {count(event.targets, 'hash', 'hashes')} ({formats}).{known}")

    def status(self, event: Status) -> None:
        """Print the status if it is due or asked for, and redraw the live one."""
        style, live = self.style, sys.stderr.isatty() and not self.style.quiet
        if event.outcome is not None:
            due = style.status or (style.status_for_scripts is not None and not style.quiet)
        elif due := time.monotonic() >= self._status_due:
            self._status_due = time.monotonic() + style.status_seconds
            due = style.status or not (live or style.quiet)
        if due or self._status_asked:
            self._status_asked = False
            if style.status_for_scripts is None:
                self.say("; ".join([summary(event), *map(device_line, event.devices)]))
            else:
                self.close()
                print(style.status_for_scripts(event), flush=True)
        if live and event.seconds and event.outcome is None:  # a short job never pays for importing rich
            self._draw(event)

    def _draw(self, event: Status) -> None:
        from rich.console import Console, Group
        from rich.live import Live
        from rich.progress_bar import ProgressBar
        from rich.text import Text

        if self._live is None:
            keep: dict[str, Any] = {"redirect_stdout": False, "redirect_stderr": False}
            self._live = Live(console=Console(stderr=True), auto_refresh=False, transient=True, **keep)
            self._live.start()
        small_print = [*map(device_line, event.devices), *filter(None, [self.style.hint])]
        bar: list[Any] = [] if event.fraction is None else [ProgressBar(1, event.fraction, 60), Text()]
        self._live.update(Group(*bar, Text(summary(event)), *(Text(safe(s), "dim") for s in small_print)), refresh=True)

    def done(self, event: Done) -> None:
        self.report_skipped()
        if not self.style.quiet:
            counts = f"{event.found:,} of {event.targets:,} found, {event.tested:,} tested"
            self.say(f"{ENDINGS[event.outcome]}: {counts}{time_and_speed(event)}.")
            for device in (device for device in event.devices if device.launches):
                self.say(device_line(device))
        if event.rejected:
            causes = "too long or short, or in the wrong encoding"
            self.say(f"Not tested: {count(event.rejected, 'candidate')} that a format can't take ({causes}).")

    def close(self) -> None:
        """Take the live status away. The next one is drawn below whatever is printed meanwhile."""
        if self._live is not None:
            self._live.stop()
            self._live = None


def time_and_speed(event: Done) -> str:
    """Return the end of a job's last line, such as " in 2.0 s (5 MH/s)". A job too short to measure gets none."""
    pairs = event.tested + sum(device.under_way for device in event.devices)
    return f" in {duration(event.seconds)} ({speed(pairs / event.seconds)})" if event.seconds > 0.1 else ""


def write_json(event: str, flush: bool = True, /, **fields: object) -> None:
    """Write one event as a line of JSON."""
    sys.stdout.write(json.dumps({"event": event, **fields}) + "\n")
    if flush:
        sys.stdout.flush()


def found_json(event: Found, kind: str = "found") -> str:
    """Return the line that `write_json` would write for a result, several times faster."""
    accounts = ", ".join([quoted(text_of(name)) for name in event.accounts]) if event.accounts else ""
    return (
        f'{{"event": "{kind}", "format": "{event.format}", "hash": {quoted(text_of(event.hash))}, '
        f'"accounts": [{accounts}], "password_hex": "{event.password.hex()}", '
        f'"known": {"true" if event.known else "false"}}}\n'
    )


class JsonDisplay(Display):
    """The display that writes the events of docs/scripting.md to standard output, and messages to standard error."""

    def skipped(self, event: Skipped) -> None:
        file, reason = quoted(event.file), quoted(event.reason)
        sys.stdout.write(f'{{"event": "skipped", "file": {file}, "line": {event.line}, "reason": {reason}}}\n')
        self._flush_soon()
        super().skipped(event)

    def candidate(self, event: Candidate) -> None:
        self.found(event.found, "candidate")
        self._note(event.why)

    def found(self, event: Found, kind: str = "found") -> None:
        self.close()
        sys.stdout.write(found_json(event, kind))
        self._flush_soon()

    def loaded(self, event: Loaded) -> None:
        super().loaded(event)
        lines = map(found_json, event.known())
        while block := "".join(itertools.islice(lines, FLUSHED_SINGLY)):
            sys.stdout.write(block)
            self.writes += 1
        sys.stdout.flush()

    def done(self, event: Done) -> None:
        super().done(event)
        fields = dataclasses.asdict(event)
        write_json("done", status=int(fields.pop("outcome")), **fields)
