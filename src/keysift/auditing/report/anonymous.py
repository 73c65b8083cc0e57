"""The report without names. It is built of numbers and fixed wording only, and its forms see nothing else.

A number about a few accounts, or about accounts that all fell, would tell on each of them. So a part of the accounts
is shown only if it, and what it leaves of the whole, are both large and mixed enough.
"""

from __future__ import annotations

import dataclasses
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from . import advice, findings
from .document import ANONYMOUS_KIND, heading, moment
from .model import Account, Counts, GroupCounts, Report, TrendPoint, judged_states, with_cost
from .names import folded
from .resets import to_reset
from .sheet import csv_of
from .wording import number_of

FEWEST = 10  # accounts of which a number is given
FEWEST_SAFE = 3  # among those that are not cracked
OTHERS = "All others"
CHANGES_SHOWN = ("newly_cracked", "still_cracked", "fixed", "unconfirmed")  # who came or left is known to colleagues


@dataclass(frozen=True)
class AnonymousReport:
    """All that a report without names shows. Its numbers are of the accounts that the headline speaks of."""

    started: datetime
    seconds: float
    outcome: str
    headline: str
    limits: list[str]
    actions: list[advice.Action]
    counts: Counts
    titles: dict[str, str]  # of the findings that are counted, by key
    privileged: GroupCounts | None
    departments: list[GroupCounts]
    storage: list[GroupCounts]
    changes: dict[str, int] | None
    trend: list[TrendPoint]


def without_names(report: Report) -> AnonymousReport:
    """Return the totals of a report that tell of no single account."""
    judged, run = report.judged, report.audit
    privileged = _privileged(judged)
    counted = findings.counted(report).items()
    changes = None
    if report.changes and len(judged) >= FEWEST:
        changed = Counter[str | None](account.change for account in judged)
        changes = {change: changed[change] for change in CHANGES_SHOWN}
    return AnonymousReport(
        started=run.started,
        seconds=run.seconds,
        outcome=run.outcome,
        headline=advice.verdict(report),
        limits=_limits(report),
        actions=_actions(report),
        counts=_plain(report.summary.judged),
        titles={key: findings.filled(each.page_title or each.title or each.label, run) for key, each in counted},
        privileged=privileged,
        departments=_parts(judged, _departments(report, judged)),
        storage=_parts(judged, [with_cost(account.format, account.cost) for account in judged]),
        changes=changes,
        trend=[dataclasses.replace(point, privileged_cracked=None) for point in report.trend],
    )


def _limits(report: Report) -> list[str]:
    """Return what the audit doesn't show. Warnings may quote names and files, so they are only counted."""
    warnings = [f"The full report has {number_of(len(report.warnings), 'warning')}."] * bool(report.warnings)
    return [*advice.unknowns(report), *advice.caveats(report), *warnings]


def _actions(report: Report) -> list[advice.Action]:
    """Return the advice about the accounts as a whole. That on privileged or machine accounts is about few."""
    whole = judged_states(report.summary.active.accounts > 0)
    return [
        action._replace(view=None)
        for action in advice.actions(report)
        if action.view is None or (not action.view.privileged and set(action.view.states) == set(whole))
    ]


def _counts(name: str, accounts: Sequence[Account]) -> GroupCounts:
    cracked, untested = sum(each.cracked for each in accounts), sum(not each.searched for each in accounts)
    return GroupCounts(name, len(accounts), cracked, untested, len(to_reset(accounts)))


def _hides_its_members(part: GroupCounts) -> bool:
    not_cracked = part.accounts - part.cracked - part.untested
    return part.accounts >= FEWEST and not_cracked >= FEWEST_SAFE


def _privileged(accounts: Sequence[Account]) -> GroupCounts | None:
    privileged = _counts("Privileged", [each for each in accounts if each.privileged])
    others = _counts(OTHERS, [each for each in accounts if not each.privileged])
    return privileged if _hides_its_members(privileged) and _hides_its_members(others) else None


def _departments(report: Report, accounts: Sequence[Account]) -> list[str]:
    """Return each account's department. One that is called after a person or an account counts as none."""
    if not report.departments:
        return [""] * len(accounts)
    people = {
        folded(name) for each in report.accounts for name in (each.name, each.full_name, each.email, each.manager)
    }
    personal = {each.name for each in report.departments if not people.isdisjoint(_runs_of_words(folded(each.name)))}
    return ["" if account.department in personal else account.department for account in accounts]


def _runs_of_words(text: str) -> list[str]:
    """Return the text, and each two or three words that follow one another in it."""
    words = text.split()
    return [text, *(" ".join(words[at : at + length]) for length in (2, 3) for at in range(len(words) - length + 1))]


def _parts(accounts: Sequence[Account], names: Sequence[str]) -> list[GroupCounts]:
    """Count the accounts by these names. Parts that would tell on their members are added up as the last row."""
    members: dict[str, list[Account]] = {}
    for name, account in zip(names, accounts, strict=True):
        members.setdefault(name, []).append(account)
    parts = (_counts(name, some) for name, some in members.items() if name)
    shown = sorted(filter(_hides_its_members, parts), key=lambda part: (-part.accounts, part.name))
    kept = {part.name for part in shown}
    others = [account for name, some in members.items() if name not in kept for account in some]
    if shown and others and not _hides_its_members(_counts(OTHERS, others)):  # or a subtraction would give them away
        others += members[shown.pop().name]
    return [*shown, _counts(OTHERS, others)] if shown and others else shown


def _numbers(part: GroupCounts) -> dict[str, object]:
    """Return what is shown of a part. The number to reset is not, as it may be that of all its accounts."""
    return {"name": part.name, "accounts": part.accounts, "cracked": part.cracked, "untested": part.untested}


def to_json(report: AnonymousReport) -> bytes:
    """Return the report as JSON, which `--trend` reads too."""
    document = heading(ANONYMOUS_KIND) | {
        "audit": {"started": report.started, "seconds": report.seconds, "outcome": report.outcome},
        "verdict": report.headline,
        "limits": report.limits,
        "actions": [action.title for action in report.actions],
        "summary": dataclasses.asdict(report.counts),
        "privileged": report.privileged and _numbers(report.privileged),
        "departments": list(map(_numbers, report.departments)),
        "storage": list(map(_numbers, report.storage)),
        "changes": report.changes,
        "trend": list(map(dataclasses.asdict, report.trend)),
    }
    return f"{json.dumps(document, indent=2, ensure_ascii=False, default=moment)}\n".encode(errors="backslashreplace")


def _plain(counts: Counts) -> Counts:
    """Return the counts of a `Summary` without those by state."""
    return Counts(**{each.name: getattr(counts, each.name) for each in dataclasses.fields(Counts)})


def to_csv(report: AnonymousReport) -> bytes:
    """Return the report as CSV, with a row for each finding, part of the accounts, change and audit of the trend."""
    counts = report.counts
    parts = {"privileged": [report.privileged], "department": report.departments, "storage": report.storage}
    rows = [
        ["total", "", counts.accounts, counts.cracked, counts.untested],
        *(["finding", key, counts.findings[key], None, None] for key in report.titles),
        *([kind, *_numbers(part).values()] for kind, some in parts.items() for part in some if part),
        *(["change", change, number, None, None] for change, number in (report.changes or {}).items()),
        *(["trend", moment(each.started), each.accounts, each.cracked, each.untested] for each in report.trend),
    ]
    return csv_of(["kind", "name", "accounts", "cracked", "untested"], rows)
