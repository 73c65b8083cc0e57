"""The summary of an audit, as plain text: nothing in a name can steer the terminal, or pass for markup."""

from __future__ import annotations

import shutil
import textwrap
from collections.abc import Iterator, Sequence
from typing import TextIO

from ..auditing.report import advice, findings, resets
from ..auditing.report.model import ACCOUNT_STATES, Account, Changes, GroupCounts, Report, Search
from ..auditing.report.wording import cracked_share, number_of, roughly, series, span, visible

NAMES_SHOWN, LONGEST_NAME, WIDEST = 8, 60, 100
GROUPS_SHOWN, ACTIONS_SHOWN = 3, 10


def show(report: Report, stream: TextIO) -> None:
    """Print the summary, wrapped to the terminal's width."""
    width = min(max(shutil.get_terminal_size((WIDEST, 0)).columns, 40), WIDEST)
    blocks = (part(report) for part in (_verdict, _counts, _groups, _changes, _trend, _tried, _actions, _notes))
    text = "\n\n".join(filter(None, ("\n".join(_fitted(line, width) for line in block) for block in blocks)))
    encoding = stream.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


def _fitted(line: str, width: int) -> str:
    """Escape and wrap a line. A table's rows, which have gaps in them, stay whole."""
    line = visible(line)
    if "  " in line.lstrip():
        return line
    indent = " " * (len(line) - len(line.lstrip()) + 2)
    return textwrap.fill(line, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)


def _names(accounts: Sequence[Account]) -> str:
    return series([account.label[:LONGEST_NAME] for account in accounts[:NAMES_SHOWN]], len(accounts))


def _verdict(report: Report) -> Iterator[str]:
    yield advice.headline(report)
    yield advice.pace(report)
    if (privileged := report.summary.privileged).accounts:
        cracked = [each for each in report.accounts if each.privileged and each.cracked]
        counted = f"Privileged accounts cracked: {privileged.cracked:,} of {privileged.accounts:,}"
        yield f"{counted} ({_names(cracked)})." if cracked else f"{counted}."
        if privileged.untested:
            untested = [each for each in report.accounts if each.privileged and not each.searched]
            yield f"Privileged accounts not tested: {privileged.untested:,} ({_names(untested)})."


def _counts(report: Report) -> Iterator[str]:
    if report.audit.subject == "file":
        return
    summary = report.summary
    groups = {state.capitalize(): group for state in ACCOUNT_STATES if (group := getattr(summary, state)).accounts}
    if len(groups) != 1:
        groups["All"] = summary
    if summary.history.accounts:
        groups["History"] = summary.history
    rows = {"Accounts": [group.accounts for group in groups.values()]}
    for key, finding in findings.counted(report).items():
        rows[finding.title or finding.label] = [group.findings[key] for group in groups.values()]
    width = max(map(len, rows))
    yield " " * (2 + width) + "".join(f"{title:>10}" for title in groups)
    for title, numbers in rows.items():
        yield f"  {title:{width}}" + "".join(f"{number:>10,}" for number in numbers)


def _groups(report: Report) -> Iterator[str]:
    for title, groups in (("Departments", report.departments), ("Groups", report.groups)):
        if worst := [_group(group) for group in groups[:GROUPS_SHOWN] if group.cracked]:
            yield f"{title} with the most cracked: {series(worst)}."


def _group(group: GroupCounts) -> str:
    return f"{group.name[:LONGEST_NAME]} ({group.cracked:,} of {group.accounts:,})"


def _trend(report: Report) -> Iterator[str]:
    if not report.trend:
        return
    yield f"  {'Trend':10}{'Accounts':>10}{'Cracked':>10}{'Share':>7}{'Not tested':>12}  Time spent"
    for point in report.trend:
        _, share = cracked_share(point.accounts, point.cracked, point.untested)
        numbers = f"{point.accounts:>10,}{point.cracked:>10,}{share:>7}{point.untested:>12,}"
        yield f"  {point.started:%Y-%m-%d}{numbers}  {span(point.seconds)}"


def _changes(report: Report) -> Iterator[str]:
    if (changes := report.changes) is None:
        return
    yield f"{advice.trend(changes)} Since then:"
    newly = [account for account in report.accounts if account.change == "newly_cracked"]
    yield f"  {changes.newly_cracked:,} newly cracked" + f" ({_names(newly)})" * bool(newly)
    yield from _other_changes(changes)


def _other_changes(changes: Changes) -> Iterator[str]:
    yield f"  {changes.still_cracked:,} still cracked, {changes.fixed:,} fixed, {changes.closed:,} disabled or locked"
    if changes.unconfirmed:
        yield f"  {changes.unconfirmed:,} not confirmed as fixed: this audit may have missed the old password"
    added = f"{changes.added:,} added" + f" ({changes.added_cracked:,} cracked)" * bool(changes.added)
    removed = [each.name[:LONGEST_NAME] for each in changes.removed_accounts[:NAMES_SHOWN]]
    yield f"  {added}, {changes.removed:,} removed" + f" ({series(removed, changes.removed)})" * bool(removed)
    if changes.not_compared:
        yield f"  {changes.not_compared:,} without a name, and so not compared"


def _tried(report: Report) -> Iterator[str]:
    if left := [search for search in report.tried if search.left]:
        yield "What was tried on the rest:"
        yield from map(_search, left)


def _search(search: Search) -> str:
    if search.untested == search.left:
        return f"  {search.scheme}: {number_of(search.left, 'hash', 'hashes')}, not tested"
    guesses = f"{roughly(search.guesses)} {'guess' if search.guesses == 1 else 'guesses'} each"
    if search.untested:
        guesses = f"of which {search.untested:,} not tested"
    steps = f"{sum(step.share >= 1 for step in search.steps)} of {number_of(len(search.steps), 'step')} finished"
    if search.languages:
        steps += f"; with words in {series(['English', *search.language_names])}"
    return f"  {search.scheme}: {number_of(search.left, 'hash', 'hashes')}, {guesses}; {steps}"


def _actions(report: Report) -> Iterator[str]:
    if actions := advice.actions(report):
        yield "What to do first:"
        yield from (f"  {number}. {action.title}." for number, action in enumerate(actions[:ACTIONS_SHOWN], 1))
    if len(actions) > ACTIONS_SHOWN:
        yield f"  The HTML report has {len(actions) - ACTIONS_SHOWN} more."
    if report.audit.subject == "account" and (count := len(resets.to_reset(report.accounts))):
        yield f"{number_of(count, 'account needs', 'accounts need')} a new password; --reset-list lists them."


def _notes(report: Report) -> Iterator[str]:
    yield from (f"Note: {note}" for note in (*advice.caveats(report), *advice.unknowns(report)))
    yield from (f"Warning: {warning}" for warning in report.warnings)
