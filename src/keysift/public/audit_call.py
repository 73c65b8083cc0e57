"""The function `keysift.audit`, and its result."""

from __future__ import annotations

import functools
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from ..auditing import state
from ..auditing.plan.languages.catalogue import parse_languages
from ..auditing.report.advice import caveats
from ..auditing.report.model import Account, Counts, GroupCounts, Summary, TrendPoint
from ..auditing.report.resets import to_reset
from ..auditing.report_job import Reported, audit_and_report
from ..auditing.request import DEFAULT_SECONDS, MOST_DAYS, GroupFile, Reporting, Request
from ..errors import InputError
from ..events import Outcome, Skipped
from ..inputs.text.memory_file import MemoryFile
from . import arguments
from .arguments import Cluster, File, Input
from .event_relay import relay_events
from .restoring import as_restored, checkpoint_path
from .results import Event

__all__ = ["Account", "AuditResult", "Counts", "GroupCounts", "Summary", "TrendPoint", "audit"]


@dataclass(frozen=True)
class AuditResult:
    """What an audit's report says. Without `reveal`, it holds no password and no hash."""

    outcome: Outcome  # TIME_LIMIT is the usual end
    seconds: float
    summary: Summary
    warnings: tuple[str, ...]  # what limits the meaning of the counts
    accounts: tuple[Account, ...] = field(repr=False)  # the privileged ones first, and then the most urgent
    skipped: tuple[Skipped, ...] = field(repr=False)  # without the lines of accounts that have no hash
    to_reset: tuple[Account, ...] = field(default=(), repr=False)  # those of `accounts` that need a new password
    departments: tuple[GroupCounts, ...] = field(default=(), repr=False)
    groups: tuple[GroupCounts, ...] = field(default=(), repr=False)
    trend: tuple[TrendPoint, ...] = field(default=(), repr=False)  # the oldest first, and this audit last
    unchecked: dict[str, int] = field(default_factory=dict, repr=False, compare=False)  # accounts, by finding


def audit(
    *targets: Input,
    seconds: float = DEFAULT_SECONDS,
    words: Input | None = None,
    wordlist: Input | None = None,
    rules: Input | None = None,
    report: File | Iterable[File] | None = None,
    reveal: bool = False,
    min_length: int | None = None,
    privileged: Input | None = None,
    since: File | None = None,
    store: bool = True,
    format: str | int | None = None,
    recipe: str | None = None,
    username: bool = False,
    hex_salt: bool = False,
    separator: str = ":",
    keyfile: File | None = None,
    table: str | None = None,
    account_column: str | int | None = None,
    password_column: str | int | None = None,
    salt_column: str | int | None = None,
    potfile: File | bool = True,
    backend: Literal["cpu", "cuda", "opencl"] | None = None,
    devices: Iterable[int] = (),
    threads: int | None = None,
    device_memory: int | None = None,
    cluster: Cluster | None = None,
    on_event: Callable[[Event], object] | None = None,
    cancel: threading.Event | None = None,
    encoding_from: str | None = None,
    encoding_to: str | None = None,
    anonymous_report: File | Iterable[File] | None = None,
    reset_list: File | Iterable[File] | None = None,
    trend: File | Iterable[File] | None = None,
    breached: Input | None = None,
    groups: Mapping[str, Input] | None = None,
    max_age: int | None = None,
    no_guess: bool = False,
    languages: str | Iterable[str] | None = None,
    checkpoint: File | None = None,
    restore: bool = False,
) -> AuditResult:
    """Spend `seconds` where passwords are likeliest, and count by account what was cracked.

    Each of `targets` is a file's name, a list of lines, or one hash. `words` are the organisation's own. `report` is
    written as HTML, JSON or CSV, by its ending. Only with `reveal` do it and the result hold passwords.
    Look at `summary.incomplete` before you trust that too few fell for `summary.exceeds`.

    `checkpoint` is a file that keeps the progress. The same call with `restore=True` goes on for `seconds` more.

    `on_event` is called on this thread. Once `cancel` is set, the call reports on what it has. It raises
    a kind of `KeysiftError`. docs/python.md describes every option.
    """
    began, seconds = time.monotonic(), arguments.duration(seconds)
    if not targets:
        raise InputError("audit needs a target: a file of accounts, a locked file, or a list of lines")
    if no_guess and any(each is not None for each in (wordlist, rules, languages, cluster)):
        raise InputError("wordlist, rules, languages and cluster have no effect with no_guess; leave them out")
    session = checkpoint_path(checkpoint, restore)
    if no_guess and session and not restore:
        raise InputError("no_guess writes no checkpoint; leave it out, or add restore=True to report from it")
    settings = arguments.settings(backend, devices, threads, device_memory)
    names = ["target"] if len(targets) == 1 else [f"target {number}" for number in range(1, len(targets) + 1)]
    request = Request(
        tuple(path for name, target in zip(names, targets, strict=True) for path in arguments.inputs(name, target)),
        words=_unless_empty(arguments.inputs("words", words)),
        wordlists=arguments.inputs("wordlist", wordlist, words=True),
        rules=arguments.inputs("rules", rules),
        languages=_languages(languages),
        store=bool(store),
        encoding_from=_encoding("encoding_from", encoding_from),
        encoding_to=_encoding("encoding_to", encoding_to),
        **arguments.reading(format, username, hex_salt, separator, keyfile, recipe),
        **arguments.columns(table, account_column, password_column, salt_column),
        **arguments.storing(potfile),
    )
    reporting = Reporting(
        _paths("report", report),
        anonymous_reports=_paths("anonymous_report", anonymous_report),
        reset_lists=_paths("reset_list", reset_list),
        trend=_paths("trend", trend),
        breached=arguments.inputs("breached", breached),
        groups=tuple(_group_files({} if groups is None else groups)),
        max_age=None if max_age is None else arguments.whole("max_age", max_age, 1, MOST_DAYS),
        reveal=bool(reveal),
        min_length=None if min_length is None else arguments.whole("min_length", min_length, 1),
        since=None if since is None else arguments.path("since", since),
    ).with_privileged(arguments.inputs("privileged", privileged))
    restored = _restored(session, request) if session and restore else None
    request = restored.request if restored else request
    run = functools.partial(
        audit_and_report,
        request,
        settings,
        reporting,
        seconds,
        session=session or False,
        restored=restored,
        began=began,
    )
    last = relay_events(
        lambda controls: run(controls=controls, cluster=cluster, no_guess=bool(no_guess)),
        Reported,
        on_event,
        cancel,
    )
    made, result = last.report, last.result
    doubts = (*caveats(made), *made.warnings)
    return AuditResult(
        result.outcome,
        result.seconds,
        made.summary,
        doubts,
        tuple(made.accounts),
        tuple(result.skipped),
        to_reset=tuple(to_reset(made.accounts)),
        departments=made.departments,
        groups=made.groups,
        trend=made.trend,
        unchecked=made.unchecked,
    )


def _restored(path: Path, request: Request) -> state.State:
    """Return this audit's state. One that began without storing passwords stays so."""
    restored = state.read(path)
    request = replace(request, store=request.store and restored.request.store)
    return replace(restored, request=as_restored(path, restored.request, request))


def _paths(option: str, given: File | Iterable[File] | None) -> tuple[str, ...]:
    """Return the names of one file or several, which need not exist yet."""
    paths = () if given is None else [given] if isinstance(given, str | os.PathLike) else given
    return tuple(arguments.new_path(option, path) for path in paths)


def _group_files(groups: Mapping[str, Input]) -> Iterator[GroupFile]:
    if not isinstance(groups, Mapping) or not all(isinstance(name, str) for name in groups):
        raise TypeError("groups must be a dict from each group's name to a file or a list of accounts")
    for name, accounts in groups.items():
        if not name.strip():
            raise InputError("groups: a group's name is empty")
        yield from (GroupFile(name.strip(), path) for path in arguments.inputs(f"group {name}", accounts))


def _languages(given: str | Iterable[str] | None) -> tuple[str, ...]:
    codes = (
        [] if given is None else list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    )
    if not all(isinstance(code, str) for code in codes):
        raise TypeError("languages must be a code such as 'de', or a list of codes")
    return parse_languages(codes)


def _encoding(option: str, name: str | None) -> str | None:
    if not isinstance(name, str | None):
        raise TypeError(f"{option} must be a str, not {type(name).__name__}")
    if name == "":
        raise InputError(f"{option} is empty; it must be the name of an encoding, such as iso-8859-1")
    return name


def _unless_empty(given: tuple[str, ...]) -> tuple[str, ...]:
    """Leave out empty lists of lines, which are as good as none."""
    return tuple(each for each in given if not isinstance(each, MemoryFile) or each.data)
