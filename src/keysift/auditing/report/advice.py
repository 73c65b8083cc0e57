"""The verdict and what to do about it, in plain words. The page and the terminal both show these."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...inputs.accounts.layouts.windows import DUMP_FILLER
from .model import ACCOUNT_STATES, Account, Changes, Report, judged_states
from .wording import day, number_of, percent, series, span

FEW_GUESSES = 10_000
UNTESTED = "This audit says nothing of these passwords, which may be the weakest of all. The warnings tell why."
FINDINGS: dict[str, tuple[str, Callable[[Account], bool]]] = {  # what the table of accounts can be narrowed to
    "cracked": ("Cracked", lambda account: account.cracked),
    "uncracked": (
        "Not cracked",
        lambda account: account.searched and not account.cracked and account.state != "no_hash",
    ),
    "empty": ("Empty password", lambda account: account.empty),
    "same_as_name": ("Name as password", lambda account: account.same_as_name),
    "shared": ("Shared password", lambda account: account.shared),
    "shared_uncracked": ("Shared, not cracked", lambda account: account.shared and not account.cracked),
    "lm": ("LM hash", lambda account: account.lm),
    "partial": ("Partly cracked", lambda account: account.partial),
    "weak_scheme": ("Weak storage", lambda account: account.weak_scheme),
    "weak_other": ("Weak storage, not LM", lambda account: account.weak_scheme and not account.lm),
    "too_short": ("Too short", lambda account: account.too_short),
    "unsearched": ("Not tested", lambda account: not account.searched),
}


class View(NamedTuple):
    """Some rows of the table of accounts."""

    finding: str = ""
    states: tuple[str, ...] = ACCOUNT_STATES
    privileged: bool = False


class Action(NamedTuple):
    title: str
    why: str
    view: View | None = None
    urgent: bool = False


def headline(report: Report) -> str:
    """Return the verdict. No untested account is among those that it calls not cracked, or in its percentage."""
    said = _with_untested(report) if report.summary.incomplete else _all_tested(report)
    if others := report.summary.untested - report.summary.judged.untested:
        said += f" {number_of(others, 'other account')} {_were(others)} not tested."
    if digests := report.unidentified:
        said += f" {number_of(digests, 'uncracked bare digest')} may be of another scheme altogether."
    return said


def _noun(report: Report) -> str:
    if report.audit.subject == "file":
        return "password of a locked file"
    return "active account" if report.summary.accounts > report.summary.judged.accounts else "account"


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


def pace(report: Report) -> str:
    """How fast they fell."""
    cracked = [account for account in report.judged if account.cracked]
    times = sorted(account.seconds for account in cracked if account.seconds is not None)
    sentences = [f"The audit took {span(report.audit.seconds)}."]
    if known := len(cracked) - len(times):
        sentences.append(f"{number_of(known, 'password')} {_were(known)} known from an earlier run.")
    if times:
        middle = span(times[math.ceil(len(times) / 2) - 1])
        middle = "the first second" if middle == span(0) else middle
        half = ("Half of the others" if known else "Half of those cracked") if len(times) > 1 else ""
        sentences.append(f"{half or ('The other' if known else 'It')} fell within {middle}.")
    if cracked and report.audit.subject == "file" and not report.audit.revealed:
        sentences.append("Add --reveal to see what was found.")
    return " ".join(sentences)


def caveats(report: Report) -> list[str]:
    """Why the result may be too kind."""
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
    tested = changes.earlier_accounts - changes.earlier_untested
    counted = f"{changes.earlier_cracked:,} of {tested:,} ({percent(changes.earlier_cracked, tested)})"
    rest = f", and left {changes.earlier_untested:,} untested" * bool(changes.earlier_untested)
    return f"The audit of {day(changes.earlier_started)} cracked {counted} in {span(changes.earlier_seconds)}{rest}."


def _count(report: Report, view: View) -> int:
    fits = FINDINGS[view.finding][1]
    return sum(
        1 for each in filter(fits, report.accounts) if each.state in view.states and each.privileged >= view.privileged
    )


def actions(report: Report) -> list[Action]:
    """The most urgent first."""
    found = []
    for view, urgent, title, why in (_for_files if report.audit.subject == "file" else _for_accounts)(report):
        if count := _count(report, view):
            found.append(Action(title(count), why, view, urgent))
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


Rule = tuple[View, bool, Callable[[int], str], str]


def _of(phrase: str, noun: str) -> Callable[[int], str]:
    return lambda count: phrase.format(number_of(count, noun))


def _for_accounts(report: Report) -> Iterator[Rule]:
    judged = judged_states(report.summary.active.accounts > 0)
    yield (
        View("cracked", privileged=True),
        True,
        _of("Reset {} today", "cracked privileged account"),
        "Whoever guesses one of these passwords gains its wide access. Check their recent sign-ins too.",
    )
    yield (
        View("empty", ("active",)),
        True,
        _of("Set a password for {} without one", "account"),
        "There is nothing to guess. Disable any that nobody needs.",
    )
    yield (
        View("cracked", ("active",)),
        True,
        _of("Force a password change for {}", "cracked active account"),
        "Anyone with a copy of the hashes can guess them just as fast. A long phrase of unrelated words resists that.",
    )
    yield (
        View("shared_uncracked", judged, privileged=True),
        True,
        _of("End password sharing for {}", "privileged account"),
        "Equal hashes show that another account has the same password. Whoever learns it there gains this access too.",
    )
    yield (
        View("cracked", ("machine",)),
        True,
        _of("Reset {}", "cracked machine account"),
        "Windows gives machines long random passwords, so these were set by hand, or never changed from the default.",
    )
    yield View("unsearched", judged), True, _of("Test {}", "untested account"), UNTESTED
    yield (
        View("shared_uncracked", judged),
        False,
        _of("Replace the shared password of {}", "uncracked account"),
        "Equal hashes show that other accounts have the same password, so one leak opens them all.",
    )
    yield (
        View("lm", judged),
        False,
        _of("Remove the LM hash from {}", "account"),
        "No password withstands this obsolete Windows format. Turn it off, then change these passwords.",
    )
    yield (
        View("weak_other", judged),
        False,
        _of("Move {} to stronger password storage", "account"),
        "Their scheme or its cost makes guessing cheap. Use yescrypt, Argon2id or bcrypt, then set the passwords anew.",
    )
    yield (
        View("too_short", ("active",)),
        False,
        lambda count: f"Enforce the minimum of {number_of(report.audit.min_length or 0, 'character')}",
        "Some passwords in use are shorter. A new rule usually applies only when a password is next changed.",
    )
    yield (
        View("cracked", ("disabled", "locked")),
        False,
        _of("Reset or delete {}", "cracked disabled or locked account"),
        "Nobody can sign in with these passwords now, but they would work again if the account were enabled.",
    )


def _for_files(_: Report) -> Iterator[Rule]:
    why = "Anyone with a copy of the file can find it just as fast. Use a long phrase of unrelated words."
    yield View("cracked"), True, _of("Replace {}", "guessed password"), why
    yield View("unsearched"), True, _of("Test {}", "untested password"), UNTESTED
