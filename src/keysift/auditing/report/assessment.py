"""The counting of an audit's result by account. Secrets end here: they pass into the report only with `reveal`."""

from __future__ import annotations

import dataclasses
import functools
import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence

from ...events import text_of
from ...inputs.accounts.profiles import UNKNOWN
from ..result import Result
from .accounts import MergedAccount, is_lock, mark_risky_sharing, merge_entries
from .ages import mark_ages, undated
from .banned_words import BannedWords
from .breaches import breach_notes, mark_breached
from .breakdown import by_department, by_group
from .changes import Comparison, mark_potfile
from .findings import DIRECTORY, FINDINGS, Finding
from .groups import is_privilege_known, mark_groups
from .history import mark_history
from .model import (
    ACCOUNT_STATES,
    Account,
    Change,
    Counts,
    Profile,
    Report,
    Run,
    State,
    Storage,
    Summary,
    judged_states,
    tally,
)
from .options import Options
from .patterns import pattern
from .schemes import Verdict
from .searches import search_of, unidentified, unread_lines, untested
from .wording import number_of

STATE_ORDER = {state: place for place, state in enumerate((*ACCOUNT_STATES, "history", "no_hash"))}
COUNT_FIELDS = [each.name for each in dataclasses.fields(Counts) if each.name in FINDINGS]


def assess(result: Result, options: Options) -> Report:
    """Return the report of an audit."""
    accounts, repeats = merge_entries(result.entries)
    options = dataclasses.replace(options, banned=BannedWords(result.words), breached=result.breaches is not None)
    notes, warnings = _mark(accounts, result, options)
    since = options.earlier and Comparison(options.earlier, accounts, result, options.potfile_before)
    without_profile = {key: finding for key, finding in FINDINGS.items() if key not in DIRECTORY}
    rows = [
        _row(
            account,
            without_profile if account.profile is UNKNOWN else FINDINGS,
            options,
            since.change(place, account) if since else None,
        )
        for place, account in enumerate(accounts)
    ]
    summary = _summary(tally(rows))
    states = judged_states(summary.active.accounts > 0)
    judged = [account for account in accounts if account.state in states]
    judged_rows = [row for row in rows if row.state in states]
    cracked = [(account.crack.password, account.name) for account in judged if account.crack]
    repeated = [f"{number_of(repeats, 'line')} only repeated another, with the same name and hash."] * bool(repeats)
    tried = tuple(sorted(map(search_of, result.coverage), key=lambda search: -search.hashes))
    return Report(
        audit=_run(result, options, is_privilege_known(accounts, options)),
        summary=summary,
        changes=since.totals(rows) if since else None,
        unidentified=sum(account.unidentified and not account.untested for account in judged),
        storage=_storage(accounts),
        lengths=dict(sorted(Counter(len(text_of(password)) for password, _ in cracked).items())),
        patterns=dict(Counter(pattern(password, name) for password, name in cracked).most_common()),
        tried=tried,
        skipped=unread_lines(result.skipped, options.reveal),
        notes=(*result.notes, *repeated, *notes),
        warnings=(
            *untested(accounts, tried, result.no_guess),
            *unidentified(accounts),
            *result.warnings,
            *warnings,
            *(since.warnings() if since else ()),
        ),
        accounts=_by_urgency(rows),
        departments=by_department(judged_rows),
        groups=by_group(judged_rows),
        unchecked=_unchecked(judged, options),
    )


def _mark(accounts: Sequence[MergedAccount], result: Result, options: Options) -> tuple[list[str], list[str]]:
    """Mark on the accounts all that the findings test besides their hashes. Return notes and warnings."""
    warnings = mark_groups(accounts, options)
    mark_risky_sharing(accounts)
    notes = mark_history(accounts)
    mark_ages(accounts, result.ended)
    if options.max_age is not None:
        warnings += undated(accounts, result.notes)
    if result.breaches:
        warnings += mark_breached(accounts, result.breaches)
        notes += breach_notes(result.breaches)
    return notes, warnings


def _row(account: MergedAccount, findings: dict[str, Finding], options: Options, change: Change | None) -> Account:
    """Test an account for these findings, and return its row."""
    entry, crack, reveal, verdicts = account.entry, account.crack, options.reveal, account.verdicts
    profile = account.profile
    found = tuple([key for key, finding in findings.items() if finding.test(account, options)])
    return Account(
        name=account.name,
        file=entry.file,
        line=entry.line,
        state=account.state,
        privileged=account.privileged,
        format=verdicts[0].format if verdicts else "",
        cost=verdicts[0].cost if verdicts else "",
        cracked="cracked" in found,
        partial="partial" in found,
        empty="empty" in found,
        same_as_name="same_as_name" in found,
        shared_with=account.shared_with,
        share_group=account.share_group,
        lm="lm" in found,
        weak_scheme="weak_scheme" in found,
        too_short="too_short" in found,
        searched="untested" not in found,
        known=crack is not None and crack.known,
        seconds=round(crack.seconds, 3) if crack and not crack.known else None,
        found_by=crack.step or None if crack else None,
        change=change,
        password=crack.password if crack and reveal else None,
        lm_halves=(account.lm.halves[0], account.lm.halves[1])
        if reveal and account.lm and "partial" in found
        else None,
        hash=text_of(entry.hash) if reveal and entry.scheme and not is_lock(entry) else None,
        findings=found,
        groups=account.group_names,
        department=profile.department or "",
        full_name=profile.full_name or "",
        email=profile.email or "",
        manager=profile.manager or "",
        password_set=profile.password_set.date().isoformat() if profile.password_set else None,
    )


def _unchecked(accounts: Sequence[MergedAccount], options: Options) -> dict[str, int]:
    """Count for each finding the accounts that might have it unseen, so that a count of 0 doesn't pass for clean."""
    each = itertools.repeat(options)
    checks = {key: finding.checkable for key, finding in FINDINGS.items() if finding.checkable}
    counts = {key: len(accounts) - sum(map(check, accounts, each)) for key, check in checks.items()}
    return {key: count for key, count in counts.items() if count}


def _by_urgency(rows: Sequence[Account]) -> list[Account]:
    """Sort the rows: the privileged first, then by state, then by the findings that have a rank."""
    ranked = sorted((finding.rank, key) for key, finding in FINDINGS.items() if finding.rank)

    @functools.cache
    def urgency(state: State, privileged: bool, findings: tuple[str, ...]) -> tuple[int, ...]:
        return not privileged, STATE_ORDER[state], *(key not in findings for _, key in ranked)

    return sorted(rows, key=lambda row: urgency(row.state, row.privileged, row.findings))


def _counts(profiles: Counter[Profile], states: Sequence[str], privileged_only: bool = False) -> Counts:
    chosen = {each: number for each, number in profiles.items() if each.is_among(states, privileged_only)}
    findings = {key: sum(number for each, number in chosen.items() if key in each.findings) for key in FINDINGS}
    return Counts(sum(chosen.values()), **{name: findings[name] for name in COUNT_FIELDS}, findings=findings)


def _summary(profiles: Counter[Profile]) -> Summary:
    return Summary(
        **vars(_counts(profiles, ACCOUNT_STATES)),
        active=_counts(profiles, ["active"]),
        machine=_counts(profiles, ["machine"]),
        disabled=_counts(profiles, ["disabled"]),
        locked=_counts(profiles, ["locked"]),
        privileged=_counts(profiles, ACCOUNT_STATES, privileged_only=True),
        history=_counts(profiles, ["history"]),
        no_hash=_counts(profiles, ["no_hash"]).accounts,
    )


def _storage(accounts: Sequence[MergedAccount]) -> tuple[Storage, ...]:
    """Count the accounts by how they are stored: the weak ways first, and then the commonest."""
    stored: dict[Verdict, list[MergedAccount]] = defaultdict(list)
    for account in accounts:
        if account.state in ACCOUNT_STATES:
            for verdict in account.verdicts:
                stored[verdict].append(account)
    rows = (
        Storage(*verdict, len(some), sum(bool(each.crack) for each in some), sum(bool(each.untested) for each in some))
        for verdict, some in stored.items()
    )
    return tuple(sorted(rows, key=lambda row: (row.rating != "weak", -row.accounts)))


def _run(result: Result, options: Options, privilege_known: bool) -> Run:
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
        privilege_known=privilege_known,
        max_age=options.max_age,
        no_guess=result.no_guess,
        breached=result.breaches.lists if result.breaches else (),
    )
