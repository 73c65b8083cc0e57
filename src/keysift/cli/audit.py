"""The `audit` command and its options."""

from __future__ import annotations

import argparse
import contextlib
import dataclasses
import itertools
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..auditing.plan.languages.catalogue import CODES, parse_languages
from ..auditing.request import DEFAULT_SECONDS, MOST_DAYS, GroupFile, Reporting, Request, parse_time
from ..errors import InputError
from . import arguments, options, signals
from .parser import OFF, Parser
from .values import encoding, number

if TYPE_CHECKING:
    from ..auditing.state import State

USAGE = """keysift audit TARGET... [--time 10m] [--report FILE]...
       keysift audit --restore [--time 10m]"""
DESCRIPTION = """Tries the likeliest passwords against hashes or files that you are authorised to test, for a set time,
and reports by account. TARGET is a hash list, a shadow, passwd, htpasswd or pwdump file, a locked file, - for
standard input, or one hash."""
EXIT = """Exit status: 0 finished; 2 interrupted; 255 error. Only --fail-over makes it depend on what was found:
3 over the limit; 5 not over it, but an active account is untested."""
LANGUAGE_HELP = f"{', '.join(CODES)}; may be repeated. Default: what names and finds suggest"
NOT_IN_A_DRY_RUN = (
    "reports",
    "anonymous_reports",
    "reset_lists",
    "trend",
    "privileged_lists",
    "groups",
    "breached",
    "max_age",
    "no_guess",
    "min_length",
    "since",
    "fail_over",
    "cluster",
    "status",
    "status_timer",
)
NEED_GUESSES = ("wordlists", "rules", "languages", "encoding_from", "cluster", "status", "status_timer")
OVERRIDES = (  # the first of each pair would leave the second without effect
    ("restore_file_path", "session"),
    ("use_potfile", "potfile"),
    ("launch_ms", "workload_profile"),
    ("watch_temperature", "pause_temperature"),
    ("watch_temperature", "stop_temperature"),
)
LEAST_RESUMED = 1.0  # seconds; with less left of an interrupted run's time, a restore takes that time afresh


def parser() -> Parser:
    parser = Parser("keysift audit", USAGE, DESCRIPTION, EXIT)
    add = parser.section("plan")
    add("--time", None, "from start to exit, such as 45s, 10m or 1h30m; default 10m", "T", type=length_of_time)
    add("--words", "phrases", "the organisation's words: a file, or with commas between", "WORDS", action="append")
    add("--language", "languages", LANGUAGE_HELP, "CODE", action="append")
    add("--wordlist", "wordlists", "a wordlist or folder of your own, to try as well", "FILE", action="append")
    add("-r --rules --rules-file", "rules", "rules of your own; repeat it to stack them", "FILE", action="append")
    add("--encoding-from", None, "the encoding of your wordlists; default UTF-8", "NAME", type=encoding)
    add("--encoding-to", None, "the encoding to hash words in; default UTF-8", "NAME", type=encoding)
    add("--dry-run", None, "measure the speeds and show the plan, but attack nothing")
    add("--no-guess", None, "attack nothing; report what the input, the potfile and --breached show")
    add = parser.section("findings")
    add("--breached", None, "Pwned Passwords, as downloaded; may be repeated", "FILE|DIR", action="append")
    add("--group", "groups", "the accounts of a group; may be repeated", "NAME=FILE", action="append", type=_group)
    add("--max-age", None, "count passwords that were set longer ago", "DAYS", type=number(int, 1, MOST_DAYS))
    add = parser.section("report")
    add("--report", "reports", "write a .html, .json or .csv file; may be repeated", "FILE", action="append")
    add("--anonymous-report", "anonymous_reports", "write one that tells of no single account", "FILE", action="append")
    add("--reset-list", "reset_lists", "write the accounts to reset: .csv, or .txt for names", "FILE", action="append")
    add("--privileged", "privileged_lists", "put the accounts in FILE on top; may be repeated", "FILE", action="append")
    add("--min-length", None, "count cracked passwords with fewer characters", "N", type=number(int, 1, 256))
    add("--since", None, "show what has changed since an earlier JSON report", "FILE")
    add("--trend", None, "show totals over earlier JSON reports; may be repeated", "FILE|DIR", action="append")
    add("--fail-over", None, "exit with 3 if a larger share fell, or 5 if any is untested", "PERCENT", type=_percent)
    add("--reveal", None, "show passwords and hashes, in the report and in the terminal")
    options.message_options(parser.section("output"))
    options.target_options(parser)
    add = parser.section("stored files")
    add("--restore", None, "go on with the latest audit, that of TARGET, or that of --session")
    add("--session", None, "a name for the audit's state", "NAME")
    add("--restore-file-path", None, "the file for that state", "FILE")
    add("--restore-disable", None, "keep no state")
    add("--no-store", "store", "write no password to the disk; the potfile is only read", **OFF)
    options.potfile_options(add)
    options.device_options(parser)
    options.cluster_option(parser)
    return parser


def length_of_time(text: str) -> float:
    """Return the seconds of a value of `--time`."""
    try:
        return parse_time(text)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _group(text: str) -> GroupFile:
    name, _, path = text.partition("=")
    if not name.strip() or not path:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=FILE, such as Finance=finance.txt")
    return GroupFile(name.strip(), path if path == "-" else os.path.expanduser(path))  # no shell expands this ~


def _percent(text: str) -> float:
    return float(number(float, 0, 100)(text.removesuffix("%")))


def main(words: Sequence[str]) -> int:
    """Run an audit, and return its exit status."""
    began, given = time.monotonic(), parser().read(words)
    given.targets, given.words = given.words or None, given.phrases
    given.languages = given.languages and parse_languages(given.languages)
    if not given.targets and not given.restore:
        raise InputError("name a file of hashes, or a locked file (keysift audit --help lists the options)")
    _refuse_conflicts(given)

    from ..auditing.report_job import audit_and_report
    from .audit_display import AuditDisplay, JsonAuditDisplay
    from .display import Style

    asked = arguments.given(given, Request)
    path, restored = _session(given, Request(**asked))
    request = _as_restored(restored, asked) if restored else Request(**asked)
    reporting = _reporting(given, restored)
    style = Style(bool(given.quiet), bool(given.status), given.status_timer or Style.status_seconds)
    display = (JsonAuditDisplay if given.json else AuditDisplay)(request, reporting, style)
    inputs = (*request.targets, *request.words, *request.rules, *reporting.lists, reporting.since)
    with signals.interactive_controls(display, reads_input="-" in inputs) as controls:
        events = audit_and_report(
            request,
            arguments.settings_of(given, restored.settings if restored else None),
            reporting,
            given.time or _usual_seconds(restored),
            session=False if given.restore_disable else path or True,
            restored=restored,
            dry_run=bool(given.dry_run),
            no_guess=bool(given.no_guess),
            controls=controls,
            cluster=given.cluster,
            began=began,
        )
        with contextlib.closing(events):
            for event in events:
                display.show(event)
    return display.exit_status


def _option(field: str) -> str:
    """Return the option that sets this field."""
    return parser().flags.get("phrases" if field == "words" else field, "TARGET")


def _refuse_conflicts(given: argparse.Namespace) -> None:
    """Refuse each option that another would leave without effect."""
    pairs = [*OVERRIDES, *(("dry_run", field) for field in NOT_IN_A_DRY_RUN)]
    pairs += (("no_guess", field) for field in NEED_GUESSES)
    if not given.restore:  # or else they name the state to read
        pairs += itertools.product(("dry_run", "no_guess", "restore_disable"), ("session", "restore_file_path"))
    for field, other in pairs:
        if getattr(given, field) is not None and getattr(given, other) is not None:
            raise InputError(f"{_option(other)} has no effect with {_option(field)}; leave one of them out")


def _session(given: argparse.Namespace, request: Request) -> tuple[Path | None, State | None]:
    """Return the file for the audit's state if one is chosen, and with `--restore` the state in it."""
    from ..auditing import state

    path = Path(given.restore_file_path) if given.restore_file_path else None
    path = path or (None if given.session is None else state.path_of(given.session))
    if not given.restore:
        return path, None
    path = path or (state.unnamed_path(request, os.getcwd()) if request.targets else state.latest())
    return path, state.read(path)


def _as_restored(restored: State, asked: dict[str, object]) -> Request:
    """Return a restored audit's request. The first command line may be repeated, and `--no-store` added."""
    changed = [name for name, value in asked.items() if name != "store" and value != getattr(restored.request, name)]
    if changed:
        raise InputError(f"--restore goes on with the audit as it began, so its {_option(changed[0])} can't change")
    return dataclasses.replace(restored.request, store=restored.request.store and "store" not in asked)


def _reporting(given: argparse.Namespace, restored: State | None) -> Reporting:
    saved = restored.reporting if restored else Reporting()
    reporting = dataclasses.replace(saved, **arguments.given(given, Reporting))
    return reporting.with_privileged(given.privileged_lists or reporting.privileged_lists)


def _usual_seconds(restored: State | None) -> float:
    """Return how long an audit runs without `--time`."""
    if restored is None:
        return DEFAULT_SECONDS
    return restored.unused if restored.unused > LEAST_RESUMED else restored.last_allowed or DEFAULT_SECONDS
