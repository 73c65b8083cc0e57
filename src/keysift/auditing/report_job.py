"""An audit from end to end: whatever could spoil its report is checked first, before any time is spent."""

from __future__ import annotations

import contextlib
import dataclasses
import os
import tempfile
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import InputError, StorageError
from ..events import Event, Notice
from ..job import Settings
from ..store.potfile import Potfile
from . import report
from .audit_job import audit
from .ending import collector_paused
from .plan.inputs import with_resolved_paths
from .report import anonymous, resets, trend, writer
from .report.wording import number_of
from .request import DEFAULT_SECONDS, Reporting, Request
from .result import Audited, Planned, Result
from .state import State


@dataclass(frozen=True)
class Reported:
    """The last event of an audit with a report. The report's files have been written."""

    report: report.Report
    result: Result = dataclasses.field(repr=False)


def audit_and_report(
    request: Request,
    settings: Settings,
    reporting: Reporting,
    seconds: float = DEFAULT_SECONDS,
    *,
    session: Path | bool = True,
    restored: State | None = None,
    no_guess: bool = False,
    **options: Any,
) -> Generator[Event | Planned | Reported, None, None]:
    """Run `audit`, whose options this takes, and write the reports. The last event is `Reported`."""
    if reporting.reveal and reporting.reports and not request.store:
        raise InputError("--reveal would write passwords into the report, and --no-store keeps them off the disk")
    if [*request.targets, *request.words, *request.rules, *reporting.lists, reporting.since].count("-") > 1:
        raise InputError("standard input ('-') can be read only once; name a file")
    here = with_resolved_paths(request, restored.folder) if restored else request
    potfile = Potfile(here.potfile).path if here.use_potfile else None
    if no_guess and potfile and here.potfile and not potfile.is_file():
        raise InputError(f"--potfile-path {potfile}: there is no such file for --no-guess to report from")
    store = request.store and not no_guess
    if potfile and store and potfile.is_file():
        for other in filter(os.path.exists, _inputs(here, reporting, None, False)):
            if potfile.samefile(other) and other not in here.wordlists:
                raise InputError(f"--potfile-path {potfile}: passwords would be added to a file that the audit reads")
    _check_destinations(reporting, list(_inputs(here, reporting, potfile, session)))
    earlier = trend.read_points(path for path in reporting.trend if not _is_yet_to_be_written(path, reporting.written))
    if first_of_series := reporting.since is not None and _is_yet_to_be_written(reporting.since, reporting.reports):
        yield Notice(f"{reporting.since} isn't there yet, so this audit is compared with none.")
    prepared = report.prepare(
        reveal=reporting.reveal,
        min_length=reporting.min_length,
        privileged=reporting.privileged_lists,
        since=None if first_of_series else reporting.since,
        potfile=potfile,
        store=store,
        groups=reporting.groups,
        max_age=reporting.max_age,
    )
    options |= {"session": session, "restored": restored, "no_guess": no_guess}
    events = audit(request, settings, seconds, reporting=reporting, **options)
    with contextlib.closing(events):
        for event in events:
            if isinstance(event, Audited):
                with collector_paused():
                    made = report.assess(event.result, prepared)
                    if reporting.trend:
                        made = dataclasses.replace(made, trend=trend.with_today(earlier, made.audit, made.summary))
                    moved = _write_all(made, reporting)
                yield from moved
                yield from _notices(made, reporting)
                yield Reported(made, event.result)
            else:
                yield event


def _is_yet_to_be_written(path: str, reports: tuple[str, ...]) -> bool:
    """Tell whether the report to compare with is one that this audit writes, and is not there yet.

    A scheduled audit compares with the report that it then replaces, and so has none the first time.
    """
    return not os.path.exists(path) and os.path.realpath(path) in map(os.path.realpath, reports)


def _inputs(request: Request, reporting: Reporting, potfile: Path | None, session: Path | bool) -> Iterator[str | Path]:
    """Yield the files that no report may replace. That of `--since` is not one: a scheduled audit replaces it."""
    yield from (*request.targets, *request.words, *request.wordlists, *request.rules, *reporting.lists)
    yield from filter(None, (request.keyfile, potfile))
    if isinstance(session, Path):
        yield session


def _destinations(reporting: Reporting) -> Iterator[tuple[str, writer.Kind]]:
    """Yield each file to write, with its kind."""
    yield from ((path, writer.REPORT) for path in reporting.reports)
    yield from ((path, writer.ANONYMOUS_REPORT) for path in reporting.anonymous_reports)
    yield from ((path, writer.RESET_LIST) for path in reporting.reset_lists)


def _check_destinations(reporting: Reporting, inputs: list[str | Path]) -> None:
    """Raise unless every file can be written without harm, also to the others."""
    kinds: dict[str, writer.Kind] = {}
    for path, kind in _destinations(reporting):
        if (other := kinds.setdefault(os.path.realpath(path), kind)) is not kind:
            raise InputError(f"{kind.option} {path}: {other.option} writes that file too; name another")
        compared = [reporting.since] if reporting.since and kind is not writer.REPORT else []
        _check_destination(path, kind, [*inputs, *compared])


def _check_destination(path: str, kind: writer.Kind, inputs: list[str | Path]) -> None:
    """Raise unless a file of this kind can be written at this path without harm."""
    report.check_ending(path, kind)
    real = Path(os.path.realpath(path))
    for other in inputs:
        both_exist = real.exists() and os.path.exists(other)
        if real.is_relative_to(os.path.realpath(other)) or (both_exist and real.samefile(other)):
            raise InputError(f"{kind.option} {path}: that would write over {other}, which the audit reads")
    if real.exists() and not real.is_file():
        raise InputError(f"{kind.option} {path}: it is there already, and is not a plain file")
    try:
        tempfile.TemporaryFile(dir=real.parent).close()
    except OSError as error:
        raise StorageError(f"{kind.option} {path}: can't write in {real.parent}: {error.strerror}") from None


def _notices(made: report.Report, reporting: Reporting) -> Iterator[Notice]:
    """Yield what the user should know before handing a file on."""
    if reporting.anonymous_reports and anonymous.tells_on_all(made):
        yield Notice(
            "The accounts are so few, or so nearly all cracked, that even the totals in the report without names"
            " tell on each of them to anyone who knows which were audited."
        )
    for path in (path for path in reporting.reset_lists if Path(path).suffix.lower() == ".txt"):
        if nameless := sum(not account.name for account in resets.to_reset(made.accounts)):
            yield Notice(f"{path} lacks {number_of(nameless, 'account')} without a name; a .csv list has their lines.")


def _write_all(made: report.Report, reporting: Reporting) -> list[Notice]:
    """Write every report, and tell of those that got another name. If one fails, the others are still written."""
    failures, moved = [], []
    for path, kind in _destinations(reporting):
        try:
            if beside := report.write(made, path, kind):
                moved.append(Notice(f"{path} is open elsewhere, or read-only. The new {kind.noun} is {beside}"))
        except StorageError as error:
            failures.append(str(error))
    if failures:
        raise StorageError("; ".join([*failures, *(notice.text for notice in moved)]))
    return moved
