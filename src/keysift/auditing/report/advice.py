"""The verdict and what to do about it, in plain words. The page and the terminal both show these."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from ...inputs.accounts.layouts.windows import DUMP_FILLER
from .findings import FINDINGS, filled, filters_of
from .model import Changes, Profile, Report, judged_states, tally
from .wording import day, number_of, percent, series, span

FEW_GUESSES = 10_000


class View(NamedTuple):
    """A selection of rows in the page's table of accounts."""

    finding: str  # the key of a finding, or of a subset of one
    states: tuple[str, ...]
    privileged: bool


class Action(NamedTuple):
    """One line of "What to do first", as it is shown."""

    title: str
    why: str
    view: View | None = None
    urgent: bool = False


def verdict(report: Report) -> str:
    """Say how many fell. No untested account is among those that it calls not cracked, or in its percentage."""
    if not report.summary.incomplete:
        return _all_tested(report)
    return _without_guesses(report) if report.audit.no_guess and report.audit.runs == 1 else _with_untested(report)


def headline(report: Report) -> str:
    """Return the verdict, with the doubts about the accounts that it doesn't speak of."""
    said = verdict(report)
    if others := report.summary.untested - report.summary.judged.untested:
        said += f" {number_of(others, 'other account')} {_were(others)} not tested."
    if digests := report.unidentified:
        said += f" {number_of(digests, 'uncracked bare digest')} may be of another scheme altogether."
    return said


def _noun(report: Report) -> str:
    if report.audit.subject == "file":
        return "password of a locked file"
    return "active account" if report.summary.accounts > report.summary.judged.accounts else "account"


def _without_guesses(report: Report) -> str:
    """Speak of all the accounts, since only the cracked ones count as tested."""
    counts = report.summary.judged
    if not counts.cracked or report.audit.subject == "file":
        return _with_untested(report)
    some = f"At least {counts.cracked:,} of {number_of(counts.accounts, _noun(report))}"
    known = f"{some} ({percent(counts.cracked, counts.accounts)}) {'has' if counts.cracked == 1 else 'have'}"
    return f"{known} a known password. {counts.untested:,} {_were(counts.untested)} not tested."


def _with_untested(report: Report) -> str:
    counts, noun = report.summary.judged, _noun(report)
    whole = number_of(counts.accounts, noun, "passwords of locked files" * (report.audit.subject == "file"))
    if not (tested := counts.accounts - counts.untested):
        return f"The one {noun} was not tested." if counts.accounts == 1 else f"None of the {whole} was tested."
    said = f"{counts.untested:,} of {whole} {_were(counts.untested)} not tested."
    if tested == 1:
        return f"{said} The other was {'' if counts.cracked else 'not '}cracked."
    if not counts.cracked:
        return f"{said} None of the other {tested:,} was cracked."
    share = percent(counts.cracked, tested)
    return f"{said} {counts.cracked:,} of the other {tested:,} ({share}) {_were(counts.cracked)} cracked."


def _all_tested(report: Report) -> str:
    counts, noun = report.summary.judged, _noun(report)
    if report.audit.subject == "file":
        if counts.accounts == 1:
            return f"The file's password was {'' if counts.cracked else 'not '}found."
        return f"{counts.cracked:,} of {counts.accounts:,} passwords of locked files {_were(counts.cracked)} found."
    if counts.accounts == 1:
        return f"The one {noun} was {'' if counts.cracked else 'not '}cracked."
    if not counts.cracked:
        return f"None of the {number_of(counts.accounts, noun)} was cracked."
    share = percent(counts.cracked, counts.accounts)
    return f"{counts.cracked:,} of {number_of(counts.accounts, noun)} ({share}) {_were(counts.cracked)} cracked."


def _were(count: int) -> str:
    return "was" if count == 1 else "were"


def crack_times(report: Report) -> list[float]:
    """Return when each password fell, in order. Those that the potfile or the export gave away have no such time."""
    guessed = (account for account in report.judged if account.cracked and "cleartext" not in account.findings)
    return sorted(account.seconds for account in guessed if account.seconds is not None)


def pace(report: Report) -> str:
    """Say how long the audit took, and how fast the passwords were cracked."""
    cracked = [account for account in report.judged if account.cracked]
    times = crack_times(report)
    sentences = [f"The audit took {span(report.audit.seconds)}."]
    if known := sum(account.known for account in cracked):
        sentences.append(f"{number_of(known, 'password')} {_were(known)} known from an earlier run.")
    if times and not report.audit.no_guess:
        middle = span(times[math.ceil(len(times) / 2) - 1])
        middle = "the first second" if middle == span(0) else middle
        one, half = ("The other", "Half of the others") if known else ("It", "Half of those cracked")
        if known + len(times) < len(cracked):
            one, half = "The one that was guessed", "Half of those guessed"
        sentences.append(f"{half if len(times) > 1 else one} fell within {middle}.")
    if cracked and report.audit.subject == "file" and not report.audit.revealed:
        sentences.append("Add --reveal to see what was found.")
    return " ".join(sentences)


def unknowns(report: Report) -> list[str]:
    """Return the questions that the audit was not given the means to answer."""
    run = report.audit
    if run.subject == "file":
        return []
    privilege_known = run.privilege_known or report.summary.privileged.accounts
    said = [] if privilege_known else ["Which accounts are privileged is unknown (--privileged)."]
    if not run.breached:
        said.append("Breached passwords were not looked for (--breached).")
    elif unknown := report.summary.judged.findings["breach_unknown"]:
        said.append(f"{number_of(unknown, _noun(report))} could not be checked for breaches.")
    return said


def caveats(report: Report) -> list[str]:
    """Return the reasons why the result may look better than it is."""
    said = ["The audit was stopped early, so more may be weak."] * (report.audit.outcome == "interrupted")
    if thin := [search for search in report.tried if search.left and 0 < search.guesses < FEW_GUESSES]:
        formats = series(list(dict.fromkeys(search.format for search in thin)))
        said.append(
            f"Hashes stored as {formats} got fewer than {FEW_GUESSES:,} guesses each. More time may crack more."
        )
    if unread := sum(each.count for each in report.skipped if each.reason not in DUMP_FILLER):
        said.append(f"{number_of(unread, 'line')} gave no hash, and {_were(unread)} not audited.")
    return said


def trend(changes: Changes) -> str:
    """Say what the earlier audit found."""
    tested = changes.earlier_accounts - changes.earlier_untested
    counted = f"{changes.earlier_cracked:,} of {tested:,} ({percent(changes.earlier_cracked, tested)})"
    rest = f", and left {changes.earlier_untested:,} untested" * bool(changes.earlier_untested)
    return f"The audit of {day(changes.earlier_started)} cracked {counted} in {span(changes.earlier_seconds)}{rest}."


def actions(report: Report) -> list[Action]:
    """Return what to do, the most urgent first."""
    found = _repeats_later(sorted(_actions_on_findings(report)))
    if report.unidentified:
        why = (
            "Nothing was cracked, so the guesses may have been hashed in the wrong way. Add a known password to check."
        )
        found.append(Action(f"Confirm the scheme of {number_of(report.unidentified, 'bare digest')}", why))
    judged = report.summary.judged
    if judged.cracked and report.audit.subject == "account":
        why = "Screen new passwords against common ones and the organisation's own words, and ask for a second factor."
        found.append(Action("Stop weak passwords from being chosen again", why))
    elif judged.cracked + judged.untested < judged.accounts and report.audit.outcome != "exhausted":
        why = "Not cracked means only that the guesses tried so far failed. A real attacker can spend days."
        found.append(Action("Give the audit more time", why))
    return found


def _repeats_later(ranked: list[tuple[int, Action, set[Profile]]]) -> list[Action]:
    """Return the actions in order, but an urgent one about no further account after the other urgent ones."""
    first: list[Action] = []
    later: list[Action] = []
    covered: set[Profile] = set()
    for _, action, profiles in ranked:
        (first if action.urgent and not profiles <= covered else later).append(action)
        covered |= profiles
    return first + later


def _actions_on_findings(report: Report) -> Iterator[tuple[int, Action, set[Profile]]]:
    """Yield each piece of advice that applies to some account, with its rank and those accounts' profiles."""
    profiles, judged = tally(report.accounts), judged_states(report.summary.active.accounts > 0)
    filters = {profile: filters_of(profile.findings) for profile in profiles}
    for key, finding in FINDINGS.items():
        for advice in (each for each in finding.advice if each.subject == report.audit.subject):
            view = View(advice.subset or key, advice.states or judged, advice.privileged)
            meant = {
                each
                for each in profiles
                if view.finding in filters[each] and each.is_among(view.states, view.privileged)
            }
            if count := sum(profiles[each] for each in meant):
                title = filled(advice.title, report.audit, number_of(count, advice.noun))
                yield advice.rank, Action(title, advice.why, view, advice.urgent), meant
