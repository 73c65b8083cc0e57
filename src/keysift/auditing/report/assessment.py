"""Counts an audit's result by account. Secrets end here: they pass into the report only with `reveal`."""

from __future__ import annotations

import dataclasses
import operator
import os
import typing
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...formats.hashes.lm.lm import HALF_BYTES
from ..result import Result, Scheme
from .changes import Comparison, mark_potfile
from .earlier import Earlier, read_earlier
from .holders import Holder, holders_of, is_lock
from .model import (
    ACCOUNT_STATES,
    Account,
    Change,
    Counts,
    PotfileMark,
    Report,
    Run,
    State,
    Storage,
    Summary,
    judged_states,
)
from .patterns import as_text, is_name, pattern
from .privileged import Privileged, find_privileged
from .schemes import Verdict, judge
from .searches import search_of, unidentified, unread_lines, untested
from .wording import number_of

LM = judge(Scheme("lm"))
STATE_ORDER = {state: place for place, state in enumerate((*ACCOUNT_STATES, "history", "no_hash"))}
AnyPath = str | os.PathLike[str]


@dataclass(frozen=True)
class Options:
    reveal: bool = False
    min_length: int | None = None
    privileged: tuple[Privileged, ...] = ()
    earlier: Earlier | None = None
    potfile: Path | None = None
    store: bool = True
    potfile_before: PotfileMark | None = None


def prepare(
    *,
    reveal: bool = False,
    min_length: int | None = None,
    privileged: AnyPath | Sequence[AnyPath] = (),
    since: AnyPath | None = None,
    potfile: AnyPath | None = None,
    store: bool = True,
) -> Options:
    """Call it before the audit: it reads the files, so that a bad one fails at once.

    `potfile` is the one that the audit reads, and `store` whether it writes to it.
    """
    path = None if potfile is None else Path(potfile)
    lists = [privileged] if isinstance(privileged, str | os.PathLike) else privileged
    return Options(
        reveal,
        min_length,
        tuple(map(Privileged.read, dict.fromkeys(os.fspath(each) for each in lists))),
        None if since is None else read_earlier(os.fspath(since)),
        path,
        store,
        None if since is None else mark_potfile(path, store),
    )


def assess(result: Result, options: Options) -> Report:
    holders, repeats = holders_of(result.entries)
    names = ["" if holder.state == "history" else holder.name for holder in holders]
    privileged, warnings = find_privileged(options.privileged, names)
    since = options.earlier and Comparison(options.earlier, holders, result, options.potfile_before)
    accounts = [
        _account(holder, options, place in privileged, since.change(place, holder) if since else None)
        for place, holder in enumerate(holders)
    ]
    summary = _summary(accounts)
    states = judged_states(summary.active.accounts > 0)
    cracked = [(each.crack.password, each.name) for each in holders if each.crack and each.state in states]
    repeated = [f"{number_of(repeats, 'line')} only repeated another, with the same name and hash."] * bool(repeats)
    tried = tuple(sorted(map(search_of, result.coverage), key=lambda search: -search.hashes))
    return Report(
        audit=_run(result, options),
        summary=summary,
        changes=since.totals(accounts) if since else None,
        unidentified=sum(each.unidentified and not each.untested and each.state in states for each in holders),
        storage=_storage(holders),
        lengths=dict(sorted(Counter(len(as_text(password)) for password, _ in cracked).items())),
        patterns=dict(Counter(pattern(password, name) for password, name in cracked).most_common()),
        tried=tried,
        skipped=unread_lines(result.skipped, options.reveal),
        notes=(*result.notes, *repeated),
        warnings=(
            *untested(holders, tried),
            *unidentified(holders),
            *result.warnings,
            *warnings,
            *(since.warnings() if since else ()),
        ),
        accounts=sorted(accounts, key=_urgency),
    )


def _account(holder: Holder, options: Options, privileged: bool, change: Change | None) -> Account:
    entry, crack, reveal = holder.entry, holder.crack, options.reveal
    verdicts = _verdicts(holder)
    halves = holder.lm.halves if holder.lm and not crack and any(holder.lm.halves) else None
    longest = _longest(holder)
    return Account(
        name=holder.name,
        file=entry.file,
        line=entry.line,
        state=holder.state,
        privileged=privileged,
        format=verdicts[0].format if verdicts else "",
        cost=verdicts[0].cost if verdicts else "",
        cracked=crack is not None,
        partial=halves is not None,
        empty=crack is not None and not crack.password,
        same_as_name=crack is not None and is_name(crack.password, holder.name),
        shared_with=holder.shared_with,
        share_group=holder.share_group,
        lm=_stores_lm(holder),
        weak_scheme=any(verdict.rating == "weak" for verdict in verdicts),
        too_short=longest is not None and longest < (options.min_length or 0),
        searched=holder.untested is None,
        known=crack is not None and crack.known,
        seconds=round(crack.seconds, 3) if crack and not crack.known else None,
        found_by=crack.step or None if crack else None,
        change=change,
        password=crack.password if crack and reveal else None,
        lm_halves=halves if reveal else None,
        hash=as_text(entry.hash) if reveal and entry.scheme and not is_lock(entry) else None,
    )


def _stores_lm(holder: Holder) -> bool:
    """A blank LM field is not an LM hash, even in a list of nothing else."""
    blank = holder.crack is not None and not holder.crack.password
    return holder.lm is not None or (
        not blank and any(each.format == "lm" and not each.others for each in holder.schemes)
    )


def _verdicts(holder: Holder) -> list[Verdict]:
    verdicts = list(map(judge, holder.schemes))
    return [*verdicts, LM] if holder.lm and LM not in verdicts else verdicts


def _longest(holder: Holder) -> int | None:
    """The most characters that its password can have. An LM hash bounds that, cracked or not."""
    if holder.crack:
        return len(as_text(holder.crack.password))
    if holder.lm is None:
        return None
    second = holder.lm.halves[1]
    return HALF_BYTES + (HALF_BYTES if second is None else len(second))


def _urgency(account: Account) -> tuple[int, ...]:
    return (
        not account.privileged,
        STATE_ORDER[account.state],
        not account.cracked,
        not account.empty,
        not account.same_as_name,
        not account.partial,
        account.searched,
        not account.shared_with,
        not account.lm,
    )


def _counts(accounts: Sequence[Account]) -> Counts:
    flags = [each.name for each in dataclasses.fields(Counts) if each.name not in ("accounts", "untested")]
    searched, *counts = (sum(map(operator.attrgetter(flag), accounts)) for flag in ("searched", *flags))
    return Counts(len(accounts), *counts, untested=len(accounts) - searched)


def _summary(accounts: Sequence[Account]) -> Summary:
    groups: dict[State, list[Account]] = {state: [] for state in typing.get_args(State)}
    for account in accounts:
        groups[account.state].append(account)
    real = [account for state in ACCOUNT_STATES for account in groups[state]]
    return Summary(
        **vars(_counts(real)),
        active=_counts(groups["active"]),
        machine=_counts(groups["machine"]),
        disabled=_counts(groups["disabled"]),
        locked=_counts(groups["locked"]),
        privileged=_counts([account for account in real if account.privileged]),
        history=_counts(groups["history"]),
        no_hash=len(groups["no_hash"]),
    )


def _storage(holders: Sequence[Holder]) -> tuple[Storage, ...]:
    """The weak ones first, and then the commonest."""
    stored: dict[Verdict, list[Holder]] = defaultdict(list)
    for holder in holders:
        if holder.state in ACCOUNT_STATES:
            for verdict in _verdicts(holder):
                stored[verdict].append(holder)
    rows = (
        Storage(*verdict, len(some), sum(bool(each.crack) for each in some), sum(bool(each.untested) for each in some))
        for verdict, some in stored.items()
    )
    return tuple(sorted(rows, key=lambda row: (row.rating != "weak", -row.accounts)))


def _run(result: Result, options: Options) -> Run:
    return Run(
        files=tuple(dict.fromkeys(result.files)),
        subject="file" if result.entries and all(map(is_lock, result.entries)) else "account",
        started=result.started,
        ended=result.ended,
        seconds=round(result.seconds, 3),
        allowed=result.allowed,
        runs=result.runs,
        outcome=result.outcome.name.lower(),
        devices=result.devices,
        min_length=options.min_length,
        revealed=options.reveal,
        potfile=mark_potfile(options.potfile, options.store),
    )
