"""What the lists of breached passwords show of each account, and the reasons where they show nothing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from ..result import LISTED_FORMATS, Breaches, Untested
from .accounts import MergedAccount
from .model import ACCOUNT_STATES
from .wording import number_of


def mark_breached(accounts: Sequence[MergedAccount], breaches: Breaches) -> list[str]:
    """Mark the accounts that are breached or can't be cleared, and return warnings."""
    causes: Counter[str] = Counter()
    for account in accounts:
        account.breached = _is_breached(account, breaches)
        if account.breached is None and account.state in ACCOUNT_STATES:
            causes[_cause(account, breaches)] += 1
    unchecked = (
        f"{number_of(count, 'account was', 'accounts were')} not checked for breaches: {cause}."
        for cause, count in causes.items()
    )
    return [*(f"--breached {fault}." for fault in breaches.faults), *unchecked]


def breach_notes(breaches: Breaches) -> list[str]:
    return [
        f"{name} was searched as a sorted list, and not read whole: every sample of it was in order."
        for name in breaches.sampled
    ]


def _is_breached(account: MergedAccount, breaches: Breaches) -> bool | None:
    """Tell whether a list has the password, or return None if the lists can't show that none has."""
    password = account.crack and account.crack.password
    if password == b"" or account.state == "no_hash":
        return False
    if password in breaches.listed or not breaches.listed.isdisjoint(account.groups):
        return True
    if password and not _may_be_part(account, password):
        return False if password in breaches.absent else None
    is_cleared = _listed_kind(account) is not None and not breaches.absent.isdisjoint(account.groups)
    return False if is_cleared else None


def _may_be_part(account: MergedAccount, password: bytes) -> bool:
    """Tell whether the real password may be longer or in another case, since its hash doesn't show all of it."""
    formats = () if account.cleartext or not account.schemes else account.schemes[0].formats[:1]
    return any(each.parts or (each.truncates is not None and len(password) >= each.truncates) for each in formats)


def _listed_kind(account: MergedAccount) -> str | None:
    """Return the kind of list that would have the account's hash. A bare digest of an open kind has none."""
    kinds = (LISTED_FORMATS.get(scheme.format) for scheme in account.schemes if not scheme.others)
    return next(filter(None, kinds), None)


def _cause(account: MergedAccount, breaches: Breaches) -> str:
    kind = _listed_kind(account)
    if account.untested is Untested.UNREADABLE:
        return "the hash can't be read"
    if kind and not account.crack and kind not in breaches.kinds:
        return f"an uncracked {kind} hash needs the {kind} edition of the list"
    if account.crack and _may_be_part(account, account.crack.password):
        return "the hash shows only the start of the password, or not its case"
    if kind or account.crack:
        return "the list is damaged or incomplete" if breaches.faults else "the password has no hash of the list's kind"
    if any(not LISTED_FORMATS.keys().isdisjoint((each.format, *each.others)) for each in account.schemes):
        return "a bare digest may be of another scheme than the list's. Name the format with -m"
    return "only NT and unsalted SHA-1 hashes can be looked up without their password"
