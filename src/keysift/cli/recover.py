"""The `recover` command and its options."""

from __future__ import annotations

import argparse
import contextlib
import dataclasses
import itertools
import sys
from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING

from ..auditing.plan.languages.catalogue import CODES, parse_languages
from ..auditing.request import Request
from ..errors import InputError
from ..events import Outcome
from ..job import Settings
from . import arguments, keys, options, signals
from .audit import length_of_time
from .parser import OFF, Parser
from .values import encoding, number

if TYPE_CHECKING:
    from ..recovery.outlook import Outlook
    from .recover_display import RecoverDisplay

USAGE = """keysift recover FILE [--hint TEXT]... [--time 1h] [--unlock OUT]
       keysift recover --restore [--time 1h]
       keysift recover --stdout [--limit N] --hint TEXT..."""
DESCRIPTION = """Looks for the password of a file of your own, starting from what you remember of it.
On a terminal it asks for hints, which keeps them out of the shell's history. Run again with more hints, it repeats
no guess."""
EXIT = "Exit status: 0 found; 1 nothing is left to try; 2 interrupted; 4 the time is up; 255 error."
WITH_STDOUT = ("stdout", "limit", "hints", "hint_files", "quiet")
OVERRIDES = (  # the first of each pair would leave the second without effect
    ("use_potfile", "potfile"),
    ("restore", "restore_disable"),
    ("restore", "store"),
    ("launch_ms", "workload_profile"),
    ("watch_temperature", "pause_temperature"),
    ("watch_temperature", "stop_temperature"),
    *(("dry_run", field) for field in ("hints", "hint_files", "languages", "time", "unlock", "status", "status_timer")),
)
LINES_AT_ONCE = 4096


def parser() -> Parser:
    parser = Parser("keysift recover", USAGE, DESCRIPTION, EXIT)
    add = parser.section("what you remember")
    add("--hint", "hints", "the password as you remember it, or a word in it; may be repeated", "TEXT", action="append")
    add("--hint-file --hints", "hint_files", "hints, one a line; - for standard input", "FILE", action="append")
    add("--language", "languages", f"try its words too: {', '.join(CODES)}; may be repeated", "CODE", action="append")
    add("--keyfile", None, "a KeePass database's key file", "FILE")
    add("--encoding-to", None, "a code page that an old program may have kept the password in", "NAME", type=encoding)
    add = parser.section("what to do")
    add("--time", None, "how long to search, such as 10m, 8h or 2d; default 1h", "T", type=length_of_time)
    add("--unlock", None, "write an opened copy, or print the command that does", "OUT")
    add("--restore", None, "go on with the latest recovery, or that of FILE, and ask nothing")
    add("--dry-run", None, "give the outlook, but search nothing")
    add("--stdout", None, "print the guesses from the hints, in order; takes no FILE")
    add("--limit", None, "with --stdout, print only the first N", "N", type=number(int, 1))
    options.message_options(parser.section("output"))
    add = parser.section("stored files")
    add("--restore-disable", None, "neither read nor keep hints and progress")
    add("--no-store", "store", "the same, and don't save the password either", **OFF)
    options.potfile_options(add)
    options.device_options(parser)
    return parser


def main(words: Sequence[str]) -> int:
    """Run a recovery, and return its exit status."""
    given = parser().read(words)
    _refuse_conflicts(given)
    given.languages = given.languages and parse_languages(given.languages)

    from ..recovery.hints import checked, read_hints

    hints = checked([*(given.hints or ()), *(hint for path in given.hint_files or () for hint in read_hints(path))])
    if given.stdout:
        return _print_guesses(hints, given.limit)

    from ..recovery.unlock import check_destination
    from .display import Style
    from .recover_display import JsonRecoverDisplay, RecoverDisplay

    if given.unlock is not None:
        check_destination(given.unlock)
    request, settings = _request(given)
    style = Style(bool(given.quiet), bool(given.status), given.status_timer or Style.status_seconds)
    display = (JsonRecoverDisplay if given.json else RecoverDisplay)(request, style)
    outlook = _look(request, settings, display)
    if given.dry_run:
        return 0
    is_scripted = given.restore or given.json or given.quiet or not (keys.available() and sys.stderr.isatty())
    if not (hints or outlook.known or is_scripted):
        from .recover_questions import ask_for_hints

        hints = ask_for_hints()
    return _search(given, request, settings, outlook, hints, display)


def _refuse_conflicts(given: argparse.Namespace) -> None:
    """Refuse each option that would have no effect."""
    flags = parser().flags
    pairs = [*OVERRIDES, *(("stdout", field) for field in flags if field not in WITH_STDOUT)]
    for field, other in pairs:
        if getattr(given, field) is not None and getattr(given, other) is not None:
            raise InputError(f"{flags[other]} has no effect with {flags[field]}; leave one of them out")
    has_hints = any(given.hints or ()) or given.hint_files
    for wrong, message in (
        (given.limit and not given.stdout, "--limit goes with --stdout; a search is limited by --time"),
        (given.stdout and given.words, "--stdout takes no file. Each hint needs its own --hint"),
        (given.stdout and not has_hints, "--stdout needs a --hint or a --hint-file"),
        (given.words[1:], "name one file. Each hint needs its own --hint, and quotes if it has spaces"),
        (given.words == ["-"], "recover reads a file, not standard input"),
        (not (given.words or given.restore or given.stdout), "name the locked file (keysift recover --help says more)"),
    ):
        if wrong:
            raise InputError(message)


def _print_guesses(hints: Sequence[str], limit: int | None) -> int:
    from ..recovery.guesses.order import MOST_GUESSES, guesses

    texts = itertools.islice(guesses(hints, date.today().year), min(limit or MOST_GUESSES, MOST_GUESSES))
    while block := list(itertools.islice(texts, LINES_AT_ONCE)):
        sys.stdout.buffer.write("\n".join([*block, ""]).encode())
    return 0


def _request(given: argparse.Namespace) -> tuple[Request, Settings]:
    """Return what to search and with what: as the options say, on top of what a restored recovery had."""
    from ..recovery.session import unfinished

    asked = arguments.given(given, Request)
    files = asked.pop("words")
    restored = unfinished(files[0] if files else None) if given.restore else None
    request = dataclasses.replace(restored.request if restored else Request(), **asked)
    settings = arguments.settings_of(given, restored.settings if restored else None)
    return dataclasses.replace(request, targets=files or request.targets), settings


def _look(request: Request, settings: Settings, display: RecoverDisplay) -> Outlook:
    from ..events import Controls
    from ..recovery.outlook import Outlook, look

    with contextlib.closing(look(request, settings, Controls())) as events:
        for event in events:
            display.show(event)
    assert isinstance(event, Outlook)
    return event


def _search(
    given: argparse.Namespace,
    request: Request,
    settings: Settings,
    outlook: Outlook,
    hints: Sequence[str],
    display: RecoverDisplay,
) -> int:
    from ..recovery.ending import Ending
    from ..recovery.recovery_job import DEFAULT_SECONDS, recover
    from ..recovery.unlock import unlock

    seconds, keep = given.time or DEFAULT_SECONDS, request.store and not given.restore_disable
    if not outlook.known:
        display.starting(seconds, keep)
    with signals.interactive_controls(display, reads_input="-" in (given.hint_files or ())) as controls:
        with contextlib.closing(recover(request, settings, outlook, hints, seconds, controls, keep=keep)) as events:
            for event in events:
                display.show(event)
    assert isinstance(event, Ending)
    ending = event
    if given.unlock is not None and (passwords := ending.passwords or ending.candidates):
        controls.cancelled.set()  # from here on, Ctrl-C ends it at once
        display.unlocked(unlock(outlook.kind, outlook.file, given.unlock, passwords))
    elif ending.outcome == Outcome.CRACKED and outlook.kind.opener:
        display.remark("For a copy without a password, run this again with --unlock and a name for the copy.")
    display.finish(ending)
    return int(ending.outcome)
