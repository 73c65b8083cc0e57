"""The report without names. It is built of numbers and fixed wording only, and its forms see nothing else.

A number about a few accounts, or about accounts that all fell, would tell on each of them. So a part of the accounts
is shown only if it, and what it leaves of the whole, are both large and mixed enough. Groups are left out: they
overlap, and the difference of two may be one account.
"""

from __future__ import annotations

import dataclasses
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from . import advice, findings
from .document import ANONYMOUS_KIND, heading, moment
from .model import Account, Counts, GroupCounts, Report, TrendPoint, judged_states, with_cost
from .names import folded
from .sheet import csv_of
from .wording import number_of

FEWEST = 10  # accounts of which a number is given
FEWEST_SAFE = 3  # among those that are not cracked
OTHERS, PRIVILEGED = "All others", "Privileged"
# Only a small and known set of accounts can have these findings.
ABOUT_FEW = ("shared_with_ordinary", "delegable", "smart_card_password", "default_computer_password")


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
    unchecked: dict[str, int]
    never_checked: list[str]
    privileged: GroupCounts | None
    departments: list[GroupCounts]
    storage: list[GroupCounts]
    changes: dict[str, int] | None
    trend: list[TrendPoint]


def without_names(report: Report) -> AnonymousReport:
    """Return the totals of a report that tell of no single account."""
    judged, run, counts = report.judged, report.audit, _counts_shown(report.summary.judged)
    departments, privilege, storage = _tables(
        judged,
        _departments(report, judged),
        [PRIVILEGED * account.privileged for account in judged],
        [with_cost(account.format, account.cost) for account in judged],
    )
    titles = {
        key: findings.filled(finding.page_title or finding.title or finding.label, run)
        for key, finding in findings.counted(report).items()
        if key in counts.findings and (counts.findings[key] or finding.shows_zero(run))
    }
    return AnonymousReport(
        started=run.started,
        seconds=run.seconds,
        outcome=run.outcome,
        headline=advice.verdict(report),
        limits=_limits(report),
        actions=_actions(dataclasses.replace(report, accounts=judged)),
        counts=counts,
        titles=titles,
        unchecked={key: count for key, count in report.unchecked.items() if key in counts.findings},
        never_checked=findings.never_checked(report),
        privileged=privilege[0] if privilege else None,
        departments=departments,
        storage=storage,
        changes=_changes(judged) if report.changes and len(judged) >= FEWEST else None,
        trend=[dataclasses.replace(point, privileged_cracked=None) for point in report.trend],
    )


def tells_on_all(report: Report) -> bool:
    """Tell whether even the totals say much of each account, to a reader who knows which were audited."""
    judged = report.summary.judged
    return judged.cracked > 0 and not _hides_its_members(judged.accounts, judged.cracked)


def _counts_shown(counts: Counts) -> Counts:
    """Return the counts without those by state, and without the findings that are about few."""
    fields = {each.name: getattr(counts, each.name) for each in dataclasses.fields(Counts)}
    fields["findings"] = {key: count for key, count in counts.findings.items() if key not in ABOUT_FEW}
    return Counts(**fields)


def _limits(report: Report) -> list[str]:
    """Return what the audit doesn't show. Warnings may quote names and files, so they are only counted."""
    untested = report.summary.judged.untested
    return [
        *[f"{number_of(untested, report.audit.subject)}."] * bool(untested),
        *advice.unknowns(report),
        *advice.caveats(report),
        *[f"The full report has {number_of(len(report.warnings), 'warning')}."] * bool(report.warnings),
    ]


def _actions(report: Report) -> list[advice.Action]:
    """Return the advice about the accounts as a whole. That on privileged or machine accounts is about few."""
    whole = set(judged_states(report.summary.active.accounts > 0))

    def is_about_all(view: advice.View) -> bool:
        return not view.privileged and view.finding not in ABOUT_FEW and set(view.states) >= whole

    return [each._replace(view=None) for each in advice.actions(report) if not each.view or is_about_all(each.view)]


def _changes(accounts: Sequence[Account]) -> dict[str, int]:
    """Count the changes so that no sum shows those of who came or left, whom colleagues know."""
    still = sum(account.change == "still_cracked" for account in accounts)
    return {
        "newly_cracked": sum(account.cracked and account.change is not None for account in accounts) - still,
        "still_cracked": still,
        "fixed": sum(account.change == "fixed" for account in accounts),
    }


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


def _hides_its_members(accounts: int, cracked: int) -> bool:
    return accounts >= FEWEST and accounts - cracked >= FEWEST_SAFE


def _tables(accounts: Sequence[Account], *namings: Sequence[str]) -> Iterator[list[GroupCounts]]:
    """Yield the counts for each way of naming the accounts' parts, or none if they tell too much beside the earlier."""
    shown: list[list[str]] = []
    for names in namings:
        parts = _with_small_parts_joined(accounts, names)
        if set(parts) <= {OTHERS} or any(_differ_by_few(parts, each) or _differ_by_few(each, parts) for each in shown):
            yield []
        else:
            shown.append(parts)
            rows = _count(accounts, parts).values()
            yield sorted(rows, key=lambda row: (row.name == OTHERS, -row.accounts, row.name))


def _count(accounts: Sequence[Account], names: Sequence[str]) -> dict[str, GroupCounts]:
    """Count the accounts of each name. The number to reset is left at 0, as it may be that of them all."""
    cracked = Counter(name for name, account in zip(names, accounts, strict=True) if account.cracked)
    untested = Counter(name for name, account in zip(names, accounts, strict=True) if not account.searched)
    return {name: GroupCounts(name, size, cracked[name], untested[name], 0) for name, size in Counter(names).items()}


def _with_small_parts_joined(accounts: Sequence[Account], names: Sequence[str]) -> list[str]:
    """Return each account's name, or `OTHERS` if it has none or its part would tell on its members."""
    parts = _count(accounts, names).values()
    kept = [part for part in parts if part.name not in ("", OTHERS) and _hides_its_members(part.accounts, part.cracked)]
    rest = len(accounts) - sum(part.accounts for part in kept)
    rest_cracked = sum(part.cracked for part in parts) - sum(part.cracked for part in kept)
    if kept and rest and not _hides_its_members(rest, rest_cracked):  # or a subtraction would give them away
        kept.remove(min(kept, key=lambda part: (part.accounts, part.name)))
    kept_names = {part.name for part in kept}
    return [name if name in kept_names else OTHERS for name in names]


def _differ_by_few(parts: Sequence[str], others: Sequence[str]) -> bool:
    """Tell whether some part is a sum of the others but for a few accounts, on which the difference would tell."""
    sizes, differences = Counter(others), Counter[str]()
    for (part, other), common in Counter(zip(parts, others, strict=True)).items():
        differences[part] += min(common, sizes[other] - common)
    return any(0 < difference < FEWEST for difference in differences.values())


def _numbers(part: GroupCounts) -> dict[str, object]:
    """Return what is shown of a part."""
    return {"name": part.name, "accounts": part.accounts, "cracked": part.cracked, "untested": part.untested}


def to_json(report: AnonymousReport) -> bytes:
    """Return the report as JSON, which `--trend` reads too."""
    document = heading(ANONYMOUS_KIND) | {
        "audit": {"started": report.started, "seconds": report.seconds, "outcome": report.outcome},
        "verdict": report.headline,
        "limits": report.limits,
        "actions": [action.title for action in report.actions],
        "summary": dataclasses.asdict(report.counts),
        "unchecked": report.unchecked,
        "privileged": report.privileged and _numbers(report.privileged),
        "departments": list(map(_numbers, report.departments)),
        "storage": list(map(_numbers, report.storage)),
        "changes": report.changes,
        "trend": list(map(dataclasses.asdict, report.trend)),
    }
    return f"{json.dumps(document, indent=2, ensure_ascii=False, default=moment)}\n".encode(errors="backslashreplace")


def to_csv(report: AnonymousReport) -> bytes:
    """Return the report as CSV, with a row for each finding, part of the accounts, change and audit of the trend."""
    counts = report.counts
    privileged = [report.privileged] if report.privileged else []
    parts = {"privileged": privileged, "department": report.departments, "storage": report.storage}
    rows: list[Sequence[object]] = [
        ["total", "", counts.accounts, counts.cracked, counts.untested],
        *(["finding", key, counts.findings[key], None, report.unchecked.get(key, 0)] for key in report.titles),
        *([kind, *_numbers(part).values()] for kind, some in parts.items() for part in some),
        *(["change", change, number, None, None] for change, number in (report.changes or {}).items()),
        *(["trend", moment(each.started), each.accounts, each.cracked, each.untested] for each in report.trend),
    ]
    return csv_of(["kind", "name", "accounts", "cracked", "untested"], rows)
