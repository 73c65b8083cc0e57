"""The results by group and by department."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from .model import Account, GroupCounts
from .resets import reasons


def by_group(accounts: Sequence[Account]) -> tuple[GroupCounts, ...]:
    """Count the accounts of each group, with those that are in it through other groups."""
    return _count(accounts, lambda account: account.groups)


def by_department(accounts: Sequence[Account]) -> tuple[GroupCounts, ...]:
    """Count the accounts of each department. Those without one are left out."""
    return _count(accounts, lambda account: (account.department,) if account.department else ())


def _count(accounts: Sequence[Account], names_of: Callable[[Account], tuple[str, ...]]) -> tuple[GroupCounts, ...]:
    """Return the counts for each name, those with the most cracked accounts first."""
    alike = Counter(
        (names, account.cracked, not account.searched, bool(reasons(account)))
        for account in accounts
        if (names := names_of(account))
    )
    totals: dict[str, list[int]] = defaultdict(lambda: [0, 0, 0, 0])
    for (names, *flags), number in alike.items():
        places = [place for place, holds in enumerate([True, *flags]) if holds]
        for name in names:
            for place in places:
                totals[name][place] += number
    rows = (GroupCounts(name, *numbers) for name, numbers in totals.items())
    return tuple(sorted(rows, key=lambda row: (-row.cracked, -row.untested, -row.accounts, row.name)))
