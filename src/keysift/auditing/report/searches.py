"""What was tried and what could not be read, so that "not cracked" has a meaning."""

from __future__ import annotations

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from ...events import Skipped
from ..plan.languages.catalogue import languages_of
from ..result import Coverage, Scheme, Untested
from .accounts import MergedAccount
from .model import ACCOUNT_STATES, Search, Step, Unread
from .schemes import judge
from .wording import number_of, series

LINES_LISTED = 5
CAUSES = {
    Untested.UNREADABLE: "the hash is damaged, or of a scheme that keysift can't read.",
    Untested.NO_MEMORY: "one guess ({formats}) needs more memory than any device here has.",
    Untested.NO_GUESS: "the audit ended before a guess at the hash ({formats}) was finished. Give it more time.",
    Untested.UNPROVEN: "a password was found, but can't be confirmed here or was not stored. Treat it as weak.",
}
NOT_GUESSED = "the potfile has no password for the hash ({formats}), and --no-guess tries none."
# The reasons that can quote a few characters of their line.
MALFORMED = re.compile(r"([\w-]+): ")
UNKNOWN_SCHEME = re.compile(r"the scheme .* is not supported")


def search_of(coverage: Coverage) -> Search:
    """Return the report's account of what was tried against one format and cost."""
    steps = tuple(
        Step(each.step, each.title, each.recipe, each.candidates, each.share, round(each.seconds, 3), each.cracked)
        for each in coverage.steps
    )
    none_tested = 0 < coverage.left == coverage.untested
    guesses = 0 if none_tested else sum(round(step.candidates * step.share) for step in steps)
    counts = coverage.hashes, coverage.left, coverage.untested
    languages = languages_of(step.step for step in coverage.steps if step.share > 0 and not none_tested)
    cost = judge(coverage.scheme).cost
    return Search(coverage.scheme.format, cost, *counts, guesses, coverage.speed, steps, languages)


def untested(accounts: Iterable[MergedAccount], searches: Iterable[Search], no_guess: bool) -> list[str]:
    """Return a warning for each cause, since a scheduled audit must not pass in silence over untested accounts."""
    by_cause: dict[Untested, list[MergedAccount]] = defaultdict(list)
    for account in accounts:
        if account.untested and account.state in ACCOUNT_STATES:
            by_cause[account.untested].append(account)
    warnings, causes = [], CAUSES | ({Untested.NO_GUESS: NOT_GUESSED} if no_guess else {})
    for cause, some in by_cause.items():
        subject = number_of(len(some), "account was", "accounts were")
        warnings.append(f"{subject} not tested: {causes[cause].format(formats=series(_formats(some)))}")
    named = _formats(account for some in by_cause.values() for account in some)
    idle = (search.format for search in searches if search.left and search.left == search.untested)
    if others := [format_ for format_ in dict.fromkeys(idle) if format_ not in named and not no_guess]:
        warnings.append(f"Hashes stored as {series(others)} were not tested: no guess at them was finished.")
    return warnings


def unidentified(accounts: Iterable[MergedAccount]) -> list[str]:
    """Return a warning for each file with bare digests that may have been guessed at in the wrong way."""
    by_file: dict[str, list[MergedAccount]] = defaultdict(list)
    for account in accounts:
        if account.unidentified and not account.untested:
            by_file[account.entry.file].append(account)
    return [
        f"{file}: nothing was cracked among {number_of(len(some), 'bare digest')}, taken for {series(_formats(some))}"
        " by length alone. The real scheme may be another, or salted, and then no guess could have matched."
        " Check with an account whose password you know, or name the format with -m."
        for file, some in by_file.items()
    ]


def _formats(accounts: Iterable[MergedAccount]) -> list[str]:
    schemes = dict.fromkeys(scheme for account in accounts for scheme in account.schemes)
    return list(dict.fromkeys(name for scheme in schemes for name in (scheme.format, *scheme.others)))


def finished_steps(coverage: Sequence[Coverage], scheme: Scheme, format_: str) -> set[tuple[str, str]]:
    """Return the steps, with their recipes, that were tried in full against a hash of this format and cost."""
    own = sorted((each for each in coverage if each.scheme.format == format_), key=lambda each: each.scheme.work)
    chosen = next((each for each in own if each.scheme.work >= scheme.work), own[-1] if own else None)
    return {(step.step, step.recipe) for step in chosen.steps if step.share >= 1 and step.recipe} if chosen else set()


def unread_lines(skipped: Iterable[Skipped], reveal: bool) -> tuple[Unread, ...]:
    """Group the skipped lines by file and reason. Without `reveal`, no reason quotes its line."""
    counts: Counter[tuple[str, str]] = Counter()
    lines: dict[tuple[str, str], list[int]] = defaultdict(list)
    for each in skipped:
        key = each.file, each.reason if reveal else _without_quotes(each.reason)
        counts[key] += 1
        if counts[key] <= LINES_LISTED:
            lines[key].append(each.line)
    return tuple(Unread(*key, count, tuple(lines[key])) for key, count in counts.most_common())


@functools.lru_cache(maxsize=256)
def _without_quotes(reason: str) -> str:
    if malformed := MALFORMED.match(reason):
        return f"{malformed[1]}: the hash is damaged, or past a limit"
    return "a scheme that is not supported" if UNKNOWN_SCHEME.match(reason) else reason
