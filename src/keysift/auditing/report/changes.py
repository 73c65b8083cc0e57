"""The comparison of two audits. A report holds no hashes, so "fixed" needs other proof that the password is gone."""

from __future__ import annotations

import functools
import hashlib
import os
import platform
import typing
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path, PureWindowsPath

from ...formats.installed import installed
from ...store.potfile import removal_mark_path
from ..plan.names import NAME_STEPS
from ..result import Result, Untested
from . import lm
from .accounts import MergedAccount
from .earlier import EarlierAccount, EarlierReport
from .model import ACCOUNT_STATES, Account, Change, Changes, PotfileMark, Removed, judged_states
from .names import folded
from .privileged import NAMES_QUOTED
from .schemes import judge
from .searches import finished_steps
from .wording import number_of, series

LONG_PASSWORD = 32  # bytes; a format that reads this many is taken to have read all of a guessed password
WORDLIST_STEPS = "wordlist"
CLOSED_STATES = ("disabled", "locked", "no_hash")


def mark_potfile(path: Path | None, written: bool) -> PotfileMark | None:
    """Return what lets a later audit recognise this potfile, or None if it can't be read."""
    if path is None or not path.is_file():
        return None
    try:
        with path.open("rb") as file:
            removal = [removal_mark_path().read_bytes()] if removal_mark_path().exists() else []
            place = platform.node(), os.path.realpath(path), os.fstat(file.fileno()).st_ino, *removal
            lines = sum(block.count(b"\n") for block in iter(lambda: file.read(1 << 20), b""))
    except OSError:  # the audit itself reports that
        return None
    return PotfileMark(hashlib.blake2s(ascii(place).encode(), digest_size=4).hexdigest(), lines, written)


class Comparison:
    """This audit's accounts, paired with those of an earlier report."""

    def __init__(
        self, earlier: EarlierReport, accounts: Sequence[MergedAccount], result: Result, potfile: PotfileMark | None
    ) -> None:
        """Pair the accounts. `potfile` is as it was when this audit began."""
        self._earlier, mark = earlier, earlier.potfile
        self._finished = functools.cache(functools.partial(finished_steps, result.coverage))
        self._words_missed = bool(result.warnings)
        self._same_potfile = bool(mark and potfile and mark.id == potfile.id and mark.lines <= potfile.lines)
        self._old_accounts, self._gone = _paired(earlier.accounts, accounts)
        self._maybe_unread = _maybe_unread(earlier.accounts, self._gone, accounts)

    def change(self, place: int, account: MergedAccount) -> Change | None:
        """Return how the account at this place has changed, or None if it can't be compared."""
        old = self._old_accounts.get(place)
        if old and old.cracked and old.state not in CLOSED_STATES and account.state in CLOSED_STATES:
            return "closed"
        if not account.name or account.state not in ACCOUNT_STATES:
            return None
        if old is None:
            return "added"
        if account.crack:
            return "still_cracked" if old.cracked else "newly_cracked"
        if not old.cracked:
            return "unchanged"
        if account.untested:
            return "unconfirmed"
        proven = not old.format or self._hash_changed(old, account) or self._guess_repeated(old, account)
        return "fixed" if proven else "unconfirmed"

    def _hash_changed(self, old: EarlierAccount, account: MergedAccount) -> bool:
        """Tell whether the potfile shows that the hash is new: it would have known the old one.

        In another format or cost, a new hash may be of the same password, and so proves nothing.
        """
        stored = old.known or bool(self._earlier.potfile and self._earlier.potfile.written)
        scheme = account.schemes[0]
        alike = old.format in (scheme.format, *scheme.others) and old.cost == judge(scheme).cost
        return self._same_potfile and stored and alike

    def _guess_repeated(self, old: EarlierAccount, account: MergedAccount) -> bool:
        """Tell whether the step that cracked the account ran in full again, with the same guesses."""
        scheme = account.schemes[0]
        fitting: tuple[str, ...] = (scheme.format, *scheme.others)
        may_be_rejected = self._words_missed and old.found_by.startswith(WORDLIST_STEPS)
        if old.format in fitting:
            fitting = (old.format,)
        elif _loses_part_of_password(old.format) or may_be_rejected:
            return False  # the guess may not be the whole password, or be one that the new format rejects
        if old.lm and not account.lm:
            return False
        from_any_name = old.found_by.startswith(NAME_STEPS) and not (scheme.salted or old.same_as_name)
        if from_any_name and self._gone:
            return False  # without salts, the guess may have come from the name of an account that is gone
        recipes = self._earlier.recipes.get((old.format, old.found_by))
        needed = {(old.found_by, recipe) for recipe in recipes or [""]}
        return all(needed <= self._finished(scheme, format_) for format_ in fitting + (lm.SCHEME.format,) * old.lm)

    def totals(self, rows: Sequence[Account]) -> Changes:
        """Count the changes, and list the accounts that were removed."""
        counts = Counter(row.change for row in rows)
        old_accounts = self._earlier.accounts
        states = judged_states(any(old.state == "active" for old in old_accounts))
        judged = [old for old in old_accounts if old.state in states]
        missing = (each for each in self._gone if each.state in ACCOUNT_STATES and each not in self._maybe_unread)
        gone = [Removed(each.name, each.file, each.cracked) for each in missing]
        return Changes(
            **{change: counts[change] for change in typing.get_args(Change)},
            added_cracked=sum(row.cracked for row in rows if row.change == "added"),
            removed=len(gone),
            not_compared=sum(not row.name for row in rows),
            removed_accounts=tuple(sorted(gone, key=lambda each: not each.cracked)),
            earlier_started=self._earlier.started,
            earlier_seconds=self._earlier.seconds,
            earlier_accounts=len(judged),
            earlier_cracked=sum(old.cracked for old in judged),
            earlier_untested=sum(not old.searched and not old.cracked for old in judged),
        )

    def warnings(self) -> list[str]:
        """Return the doubts about the comparison as a whole."""
        if self._maybe_unread:
            names = sorted(each.name[:80] for each in self._maybe_unread)
            subject = number_of(len(names), "account of it is", "accounts of it are")
            return [
                f"{self._earlier.file}: {subject} missing, but may be on a line that can't be read,"
                f" and so not counted as removed: {series(names[:NAMES_QUOTED], len(names))}."
            ]
        if self._old_accounts or not self._gone:
            return []
        return [f"{self._earlier.file}: none of its accounts is in this audit. Is it the right report?"]


@functools.cache
def _loses_part_of_password(format_name: str) -> bool:
    """Tell whether a guess may match a hash of this format without being the whole password."""
    formats = [each for each in installed().formats if each.shown_name == format_name]
    return any(each.parts or (each.truncates or LONG_PASSWORD) < LONG_PASSWORD for each in formats)


def _maybe_unread(
    old_accounts: Sequence[EarlierAccount], gone: Sequence[EarlierAccount], accounts: Sequence[MergedAccount]
) -> set[EarlierAccount]:
    """Return the accounts that seem gone from a file in which some line gave neither a hash nor a name."""
    damaged = {each.entry.file for each in accounts if each.untested is Untested.UNREADABLE and not each.name}
    if not damaged:
        return set()
    if damaged - {old.file for old in old_accounts}:  # a new file may be any that is gone, renamed
        damaged |= {old.file for old in gone} - {account.entry.file for account in accounts}
    return {old for old in gone if old.file in damaged and old.state in ACCOUNT_STATES}


def _paired(
    old_accounts: Sequence[EarlierAccount], accounts: Sequence[MergedAccount]
) -> tuple[dict[int, EarlierAccount], list[EarlierAccount]]:
    """Return the earlier account for each of today's, by its place, and the earlier ones that are left over.

    Dumps are often named by their date, so a file that is gone may have become any file that is new.
    """
    gone = [old for old in old_accounts if old.name and old.state != "history"]
    new = {place: account for place, account in enumerate(accounts) if account.name and account.state != "history"}
    kept = {old.file for old in gone} & {account.entry.file for account in new.values()}
    base = functools.cache(lambda file: PureWindowsPath(file).name)
    scopes: tuple[Callable[[str, str], Hashable], ...] = (
        lambda file, format_: (file, format_),
        lambda file, _: file,
        lambda file, _: file if file in kept else (base(file),),
        lambda file, format_: file if file in kept else (format_,),
        lambda file, _: file if file in kept else (),
    )
    pairs: dict[int, EarlierAccount] = {}
    for scope in scopes:
        waiting: dict[Hashable, deque[EarlierAccount]] = defaultdict(deque)
        for old in gone:
            waiting[folded(old.name), scope(old.file, old.format)].append(old)
        for place, account in list(new.items()):
            format_ = account.schemes[0].format if account.schemes else ""
            if queue := waiting.get((folded(account.name), scope(account.entry.file, format_))):
                pairs[place] = queue.popleft()
                del new[place]
        gone = [old for queue in waiting.values() for old in queue]
    return pairs, gone
