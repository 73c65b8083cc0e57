"""The table of findings: what a report can say of an account, and what to do about it.

A new finding is one entry in a module here. The rows and their order, the counts, the terminal's summary, the page,
the CSV and the JSON all follow from it. Its key is stored in reports, so it never changes.
"""

from __future__ import annotations

from collections.abc import Sequence

from ..model import Report, Run
from ..wording import number_of
from .cracking import CRACKING
from .definition import Advice, Finding
from .directory import DIRECTORY
from .exposure import EXPOSURE
from .habits import HABITS

__all__ = [
    "DIRECTORY",
    "FINDINGS",
    "Advice",
    "Finding",
    "counted",
    "filled",
    "filter_labels",
    "filters_of",
    "never_checked",
    "tags_of",
]

FINDINGS = CRACKING | EXPOSURE | HABITS | DIRECTORY  # in the order of the counts


def filled(title: str, run: Run, accounts: str = "") -> str:
    """Return a title with its blanks filled in: `{}`, `{min_length}`, and any field of the run as `{run.NAME}`."""
    return title.format(accounts, run=run, min_length=number_of(run.min_length or 0, "character"))


def counted(report: Report) -> dict[str, Finding]:
    """Return the findings that have a row among this report's counts. A 0 has none if no account could be checked."""
    summary = report.summary
    return {
        key: finding
        for key, finding in FINDINGS.items()
        if summary.findings[key]
        or summary.history.findings[key]
        or (finding.shows_zero(report.audit) and report.unchecked.get(key) != summary.judged.accounts)
    }


def never_checked(report: Report) -> list[str]:
    """Return the titles of the findings that have no row, and for which no account could be checked."""
    shown, accounts = counted(report), report.summary.judged.accounts
    keys = (key for key, count in report.unchecked.items() if count == accounts and key not in shown)
    return [FINDINGS[key].title or FINDINGS[key].label for key in keys]


def filter_labels() -> dict[str, str]:
    """Return the label of every finding and subset, by its key."""
    labels: dict[str, str] = {}
    for key, finding in FINDINGS.items():
        labels |= {key: finding.label} | {name: subset.label for name, subset in finding.subsets.items()}
    return labels


def filters_of(keys: Sequence[str]) -> list[str]:
    """Return the keys of an account's findings, and of the subsets that it is in."""
    subsets = (each for key in keys for each in FINDINGS[key].subsets.items())
    return [*keys, *(name for name, subset in subsets if subset.without not in keys)]


def tags_of(keys: Sequence[str]) -> list[str]:
    """Return the tags of an account with these findings."""
    findings = (FINDINGS[key] for key in keys)
    tags = [(each.tag_rank, each.label) for each in findings if each.tag_rank and each.tag_unless not in keys]
    return [label for _, label in sorted(tags)]
