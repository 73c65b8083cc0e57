"""The comparison of each account's password with its earlier ones."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence

from ...events import text_of
from .accounts import MergedAccount
from .names import folded

NUMBER = re.compile(r"[0-9]{1,30}")
SHORTEST_REST, SMALL_STEP = 3, 10  # with less than so much around its numbers, only a small step is counting
REPEATING_SHARE = 0.9

History = tuple[MergedAccount, list[MergedAccount]]  # an account and its earlier passwords, the latest first


def mark_history(accounts: Sequence[MergedAccount]) -> list[str]:
    """Mark the accounts that took an earlier password again or counted it up, and return notes.

    Some tools list the current password first in its history. That shows in nearly every history of the file.
    """
    notes = []
    for file, histories in _histories(accounts).items():
        repeats = sum(_repeats_current(account, earlier[0]) for account, earlier in histories)
        if with_current := repeats >= REPEATING_SHARE * len(histories):
            notes.append(f"{file}: its histories begin with the current password, which is not counted as reuse.")
        for account, earlier in histories:
            _mark(account, earlier[1:] if with_current and _repeats_current(account, earlier[0]) else earlier)
    return notes


def _mark(account: MergedAccount, earlier: Sequence[MergedAccount]) -> None:
    """Compare one account with its earlier passwords. What an uncracked one may hide stays unknown."""
    all_known = all(each.crack for each in (account, *earlier))
    all_unsalted = all(each.schemes and not each.schemes[0].salted for each in (account, *earlier))
    if (reuses := any(_is_same(account, each) for each in earlier)) or all_known or all_unsalted:
        account.reuses_history = reuses
    if (increments := any(_counts_up(account, each) for each in earlier)) or all_known:
        account.increments = increments


def _histories(accounts: Sequence[MergedAccount]) -> dict[str, list[History]]:
    """Return for each file the accounts that have a history."""
    earlier: dict[tuple[str, str], list[tuple[int, MergedAccount]]] = defaultdict(list)
    for account in accounts:
        if whose := account.entry.earlier:
            earlier[account.entry.file, whose.account].append((whose.order, account))
    by_file: dict[str, list[History]] = defaultdict(list)
    for account in accounts if earlier else ():
        if own := earlier.get((account.entry.file, account.entry.name)):
            by_file[account.entry.file].append((account, [each for _, each in sorted(own, key=lambda pair: pair[0])]))
    return by_file


def _repeats_current(account: MergedAccount, first: MergedAccount) -> bool:
    """Tell whether a history's first entry may be the current password. One that counts from 1 has left that out."""
    return first.entry.earlier is not None and first.entry.earlier.order == 0 and _is_same(account, first)


def _is_same(account: MergedAccount, earlier: MergedAccount) -> bool:
    if account.crack and earlier.crack:
        return account.crack.password == earlier.crack.password
    return not set(account.groups).isdisjoint(earlier.groups)


def _counts_up(account: MergedAccount, earlier: MergedAccount) -> bool:
    """Tell whether two passwords differ only in their numbers, and the later one's are higher or new."""
    if not account.crack or not earlier.crack or not earlier.crack.password:
        return False
    new, old = (folded(text_of(crack.password)) for crack in (account.crack, earlier.crack))
    if (rest := NUMBER.sub("", new)) != NUMBER.sub("", old):
        return False
    now, before = ([int(number) for number in NUMBER.findall(text)] for text in (new, old))
    if len(rest) < SHORTEST_REST:
        return 0 < sum(now) - sum(before) <= SMALL_STEP
    return now > before or now[::-1] > before[::-1]  # after December, the year goes up and the month down
