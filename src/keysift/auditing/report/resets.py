"""The reset list: the accounts that need a new password, why, and whom to tell. It never holds a password or a hash."""

from __future__ import annotations

import functools
from collections.abc import Iterable

from .findings import FINDINGS
from .model import ACCOUNT_STATES, Account, Report
from .sheet import csv_of
from .wording import visible

COLUMNS = ("name", "reasons", "tell", "state", "privileged", "full_name", "email", "department", "manager")
PLACE_COLUMNS = ("file", "line")
UNCONFIRMED = "Cracked before, and not shown to have changed"


def reasons(account: Account) -> tuple[str, ...]:
    """Return why the account needs a new password, or nothing if it needs none."""
    return _reasons(account.state, account.findings, account.change == "unconfirmed")


@functools.cache
def _reasons(state: str, findings: tuple[str, ...], unconfirmed: bool) -> tuple[str, ...]:
    if state not in ACCOUNT_STATES:
        return ()
    labels = [FINDINGS[key].label for key in findings if FINDINGS[key].resets]
    return (*labels, UNCONFIRMED) if unconfirmed else tuple(labels)


def to_reset(accounts: Iterable[Account]) -> list[Account]:
    """Return the accounts that need a new password, in their order."""
    return list(filter(reasons, accounts))


def whom_to_tell(account: Account) -> str:
    """Return an active account's user, and otherwise its manager, as far as the export names them."""
    user = account.email or account.full_name
    return (user or account.manager) if account.state == "active" else (account.manager or user)


def to_csv(report: Report) -> bytes:
    """Return the list for a spreadsheet, with a row for each account."""
    return csv_of([*COLUMNS, *PLACE_COLUMNS], map(_row, to_reset(report.accounts)))


def _row(account: Account) -> list[object]:
    derived = {"reasons": ", ".join(reasons(account)), "tell": whom_to_tell(account)}
    return [derived[key] if key in derived else getattr(account, key) for key in (*COLUMNS, *PLACE_COLUMNS)]


def to_names(report: Report) -> bytes:
    """Return the list for a script, with each name once on a line. A hash without a name is left out."""
    names = dict.fromkeys(account.name for account in to_reset(report.accounts) if account.name)
    return "".join(f"{visible(name)}\n" for name in names).encode()
