"""How old each account's password and last sign-in are."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta

from ...inputs.accounts.profiles import DATES
from .accounts import MergedAccount
from .model import ACCOUNT_STATES
from .wording import number_of

DAY = timedelta(days=1)


def mark_ages(accounts: Sequence[MergedAccount], now: datetime) -> None:
    """Set the ages, where the dates are known.

    Sign-ins are measured against the latest in their file, or else everyone in an old export would seem to have left.
    """
    latest: dict[str, datetime] = {}
    for account in accounts:
        if (logon := account.profile.last_logon) and logon <= now:
            latest[account.entry.file] = max(logon, latest.get(account.entry.file, logon))
    for account in accounts:
        if account.profile.password_set and account.state in ACCOUNT_STATES:
            account.password_days = (now - account.profile.password_set) / DAY
        if account.profile.password_expires and account.state in ACCOUNT_STATES:
            account.days_left = (account.profile.password_expires - now) / DAY
        if account.profile.last_logon:
            account.idle_days = (latest.get(account.entry.file, now) - account.profile.last_logon) / DAY


def undated(accounts: Sequence[MergedAccount], notes: Sequence[str]) -> list[str]:
    """Return warnings about the accounts that `--max-age` can't judge, with those `notes` that name the cause."""
    causes = [f"{note}." for note in notes if f"dates of {DATES['password_set']}" in note]
    counted = [account for account in accounts if account.state in ACCOUNT_STATES]
    if all(account.password_days is None for account in counted):
        return ["--max-age has no effect: no input has a usable date on which a password was set.", *causes]
    lacking = (each for each in counted if each.password_days is None and not each.profile.must_change)
    return causes + [
        f"{file}: --max-age can't judge {number_of(count, 'account')} without a usable date for the password."
        for file, count in Counter(account.entry.file for account in lacking).items()
    ]
