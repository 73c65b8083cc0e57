"""The trend: the totals of several earlier reports, and of this audit."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ...errors import InputError
from .earlier import NotAReport, field, read_report, started_of
from .model import Run, Summary, TrendPoint, judged_states


def read_points(paths: Iterable[str]) -> tuple[TrendPoint, ...]:
    """Read the totals of these reports, and of those in these folders."""
    return tuple(point for path in paths for point in _points_at(path))


def _points_at(path: str) -> Iterator[TrendPoint]:
    if not os.path.isdir(path):
        yield read_report(path, "--trend", _point)
        return
    try:
        files = sorted(each for each in Path(path).iterdir() if each.suffix.lower() == ".json" and each.is_file())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    for file in files:
        try:
            yield read_report(str(file), "--trend", _point)
        except NotAReport:  # the folder may hold exports too
            continue


def _point(_: str, document: dict[str, Any]) -> TrendPoint:
    audit, summary = field(document, "audit", dict), field(document, "summary", dict)
    any_active = field(field(summary, "active", dict, {}), "accounts", int, 0) > 0
    counts = summary["active"] if any_active else summary
    accounts, cracked, shared, weak = (
        field(counts, key, int) for key in ("accounts", "cracked", "shared", "weak_scheme")
    )
    untested = field(counts, "untested", int) if "untested" in counts else _untested_rows(document, any_active)
    if min(cracked, untested, shared, weak) < 0 or max(cracked + untested, shared, weak) > accounts:
        raise ValueError("its counts don't add up")
    privileged = field(summary, "privileged", dict, {})
    privileged_cracked = field(privileged, "cracked", int) if privileged.get("accounts") else None
    seconds = field(audit, "seconds", float)
    return TrendPoint(started_of(audit), seconds, accounts, cracked, untested, shared, weak, privileged_cracked)


def _untested_rows(document: dict[str, Any], any_active: bool) -> int:
    """Count the untested accounts of a report whose summary lacks that number, as the first release's does."""
    states = judged_states(any_active)
    rows = (row for row in field(document, "accounts", list) if field(row, "state", str) in states)
    return sum(not field(row, "searched", bool, True) and not field(row, "cracked", bool) for row in rows)


def with_today(earlier: Sequence[TrendPoint], run: Run, summary: Summary) -> tuple[TrendPoint, ...]:
    """Return one point for each audit in the order of time, and this audit's last.

    An audit may have several reports: with and without names, or from before a restore. Its longest run counts.
    """
    counts, privileged = summary.judged, summary.privileged
    numbers = counts.accounts, counts.cracked, counts.untested, counts.shared, counts.weak_scheme
    today = TrendPoint(run.started, run.seconds, *numbers, privileged.cracked if privileged.accounts else None)
    fullest_last = sorted(earlier, key=lambda point: (point.seconds, point.privileged_cracked is not None))
    audits = {(point.started, point.accounts): point for point in fullest_last}
    if run.runs > 1:
        audits.pop((today.started, today.accounts), None)
    return (*sorted(audits.values(), key=lambda point: point.started.timestamp()), today)
