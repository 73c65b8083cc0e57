"""Compares two audits. A report holds no hashes, so "fixed" needs other proof that the old password is gone."""

from __future__ import annotations

import functools
import hashlib
import os
import platform
import typing
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path, PureWindowsPath

from ..result import Result, Untested
from .earlier import Earlier, Former
from .holders import Holder
from .model import ACCOUNT_STATES, Account, Change, Changes, PotfileMark, Removed, judged_states
from .names import folded
from .privileged import NAMES_QUOTED
from .schemes import judge
from .searches import finished_steps
from .wording import number_of, series

TRUNCATING = ("lm", "descrypt")  # a guess that opened one of these need not be the whole password
NAME_STEPS = "name"  # how the keys of the steps that guess from accounts' names begin
WORDLIST_STEPS = "wordlist"
CLOSED_STATES = ("disabled", "locked", "no_hash")


def mark_potfile(path: Path | None, written: bool) -> PotfileMark | None:
    if path is None or not path.is_file():
        return None
    try:
        with path.open("rb") as file:
            place = platform.node(), os.path.realpath(path), os.fstat(file.fileno()).st_ino
            lines = sum(block.count(b"\n") for block in iter(lambda: file.read(1 << 20), b""))
    except OSError:  # the audit itself reports that
        return None
    return PotfileMark(hashlib.blake2s(ascii(place).encode(), digest_size=4).hexdigest(), lines, written)


class Comparison:
    def __init__(
        self, earlier: Earlier, holders: Sequence[Holder], result: Result, potfile: PotfileMark | None
    ) -> None:
        """`potfile` is as it was when this audit began."""
        self._earlier, old = earlier, earlier.potfile
        self._finished = functools.cache(functools.partial(finished_steps, result.coverage))
        self._words_missed = bool(result.warnings)
        self._same_potfile = bool(old and potfile and old.id == potfile.id and old.lines <= potfile.lines)
        self._formers, self._gone = _paired(earlier.accounts, holders)
        self._maybe_unread = _maybe_unread(earlier.accounts, self._gone, holders)

    def change(self, place: int, holder: Holder) -> Change | None:
        former = self._formers.get(place)
        if former and former.cracked and former.state not in CLOSED_STATES and holder.state in CLOSED_STATES:
            return "closed"
        if not holder.name or holder.state not in ACCOUNT_STATES:
            return None
        if former is None:
            return "added"
        if holder.crack:
            return "still_cracked" if former.cracked else "newly_cracked"
        if not former.cracked:
            return "unchanged"
        if holder.untested:
            return "unconfirmed"
        proven = not former.format or self._hash_changed(former, holder) or self._guess_repeated(former, holder)
        return "fixed" if proven else "unconfirmed"

    def _hash_changed(self, former: Former, holder: Holder) -> bool:
        """The potfile would have known the old hash. But in another format or cost, it may be the same password."""
        stored = former.known or bool(self._earlier.potfile and self._earlier.potfile.written)
        scheme = holder.schemes[0]
        alike = former.format in (scheme.format, *scheme.others) and former.cost == judge(scheme).cost
        return self._same_potfile and stored and alike

    def _guess_repeated(self, former: Former, holder: Holder) -> bool:
        """The step that cracked it ran in full again, with the same guesses."""
        scheme = holder.schemes[0]
        fitting: tuple[str, ...] = (scheme.format, *scheme.others)
        if former.format in fitting:
            fitting = (former.format,)
        elif former.format in TRUNCATING or (self._words_missed and former.found_by.startswith(WORDLIST_STEPS)):
            return False  # the guess may not be the whole password, or be one that the new format rejects
        if former.lm and not holder.lm:
            return False
        if former.found_by.startswith(NAME_STEPS) and self._gone and not (scheme.salted or former.same_as_name):
            return False  # without salts, the guess may have come from the name of an account that is gone
        recipes = self._earlier.recipes.get((former.format, former.found_by))
        needed = {(former.found_by, recipe) for recipe in recipes or [""]}
        return all(needed <= self._finished(scheme, format_) for format_ in fitting + ("lm",) * former.lm)

    def totals(self, accounts: Sequence[Account]) -> Changes:
        counts = Counter(account.change for account in accounts)
        formers = self._earlier.accounts
        states = judged_states(any(former.state == "active" for former in formers))
        judged = [former for former in formers if former.state in states]
        missing = (each for each in self._gone if each.state in ACCOUNT_STATES and each not in self._maybe_unread)
        gone = [Removed(each.name, each.file, each.cracked) for each in missing]
        return Changes(
            **{change: counts[change] for change in typing.get_args(Change)},
            added_cracked=sum(account.cracked for account in accounts if account.change == "added"),
            removed=len(gone),
            not_compared=sum(not account.name for account in accounts),
            removed_accounts=tuple(sorted(gone, key=lambda each: not each.cracked)),
            earlier_started=self._earlier.started,
            earlier_seconds=self._earlier.seconds,
            earlier_accounts=len(judged),
            earlier_cracked=sum(former.cracked for former in judged),
            earlier_untested=sum(not former.searched and not former.cracked for former in judged),
        )

    def warnings(self) -> list[str]:
        if self._maybe_unread:
            names = sorted(each.name[:80] for each in self._maybe_unread)
            subject = number_of(len(names), "account of it is", "accounts of it are")
            return [
                f"{self._earlier.file}: {subject} missing, but may be on a line that can't be read,"
                f" and so not counted as removed: {series(names[:NAMES_QUOTED], len(names))}."
            ]
        if self._formers or not self._gone:
            return []
        return [f"{self._earlier.file}: none of its accounts is in this audit. Is it the right report?"]


def _maybe_unread(formers: Sequence[Former], gone: Sequence[Former], holders: Sequence[Holder]) -> set[Former]:
    """Return the accounts that seem gone from a file in which some line gave neither a hash nor a name."""
    damaged = {each.entry.file for each in holders if each.untested is Untested.UNREADABLE and not each.name}
    if not damaged:
        return set()
    if damaged - {former.file for former in formers}:  # a new file may be any that is gone, renamed
        damaged |= {former.file for former in gone} - {holder.entry.file for holder in holders}
    return {former for former in gone if former.file in damaged and former.state in ACCOUNT_STATES}


def _paired(formers: Sequence[Former], holders: Sequence[Holder]) -> tuple[dict[int, Former], list[Former]]:
    """Each holder's former self, by its place; and those that are left over.

    Dumps are often named by their date, so a file that is gone may have become any file that is new.
    """
    gone = [former for former in formers if former.name and former.state != "history"]
    new = {place: holder for place, holder in enumerate(holders) if holder.name and holder.state != "history"}
    kept = {former.file for former in gone} & {holder.entry.file for holder in new.values()}
    base = functools.cache(lambda file: PureWindowsPath(file).name)
    scopes: tuple[Callable[[str, str], Hashable], ...] = (
        lambda file, format_: (file, format_),
        lambda file, _: file,
        lambda file, _: file if file in kept else (base(file),),
        lambda file, format_: file if file in kept else (format_,),
        lambda file, _: file if file in kept else (),
    )
    pairs: dict[int, Former] = {}
    for scope in scopes:
        waiting: dict[Hashable, deque[Former]] = defaultdict(deque)
        for former in gone:
            waiting[folded(former.name), scope(former.file, former.format)].append(former)
        for place, holder in list(new.items()):
            format_ = holder.schemes[0].format if holder.schemes else ""
            if queue := waiting.get((folded(holder.name), scope(holder.entry.file, format_))):
                pairs[place] = queue.popleft()
                del new[place]
        gone = [former for queue in waiting.values() for former in queue]
    return pairs, gone
