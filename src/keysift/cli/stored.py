"""`keysift stored`: shows what keysift keeps on this machine, and removes an audit's passwords and state."""

from __future__ import annotations

import argparse
import dataclasses
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ..auditing.request import Request
from ..errors import InputError
from ..paths import cache_folder, data_folder
from . import arguments, options
from .parser import Parser
from .terminal import count, safe, size

if TYPE_CHECKING:
    from ..auditing.stored.inventory import StoredItem
    from ..auditing.stored.removal import Removal

USAGE = """keysift stored
       keysift stored --remove AUDIT... [--dry-run]
       keysift stored --remove-all [--dry-run]"""
DESCRIPTION = """Shows what keysift keeps on this machine, and removes it on request. AUDIT is a session's name, or the
files that were audited or recovered. Remove an audit before its files: they tell which passwords are its."""
HEADINGS = {
    "potfile": "Cracked passwords, in plain text, with their hashes:",
    "audit": "States of audits. They hold options and progress, but no password or hash:",
    "recovery": "Unfinished recoveries. They hold your hints in plain text, and digests of the guesses from them:",
    "checkpoint": "Checkpoints of other jobs. They hold the command line, and so any hash or mask on it:",
    "report": "Reports and reset lists of those audits. They are yours to keep or delete:",
    "cache": "Compiled kernels and tuning, which are safe to delete:",
}


def parser() -> Parser:
    parser = Parser("keysift stored", USAGE, DESCRIPTION)
    add = parser.section("what to remove", exclusive=True)
    add("--remove", None, "take the passwords of each AUDIT out of the potfile, and delete its state")
    add("--remove-all", None, "empty the default potfile, and delete every session")
    add = parser.section("how")
    add("--keep-passwords", None, "delete only the state")
    add("--dry-run", None, "say what would be removed, and remove nothing")
    add("--potfile-path", "potfile", "the potfile that has the passwords of the files named", "FILE")
    add("--json", None, "print JSON events")
    options.target_options(parser)
    return parser


def main(words: Sequence[str]) -> int:
    """Show or remove what is stored, and return the exit status."""
    given = parser().read(words)
    reading = arguments.given(given, Request)
    del reading["words"]  # here they are the operands
    _refuse_conflicts(given, list(reading))

    from ..auditing.stored import removal
    from ..auditing.stored.inventory import inventory
    from .display import write_json

    if not (given.remove or given.remove_all):
        items = inventory()
        for item in items if given.json else ():
            write_json("stored", **dataclasses.asdict(item) | {"changed": item.changed.isoformat()})
        lines = _listing(items)
    else:
        how = {"keep_passwords": bool(given.keep_passwords), "dry_run": bool(given.dry_run)}
        done = removal.remove(given.words, Request(**reading), **how) if given.remove else removal.remove_all(**how)
        if given.json:
            write_json("removed", **dataclasses.asdict(done), dry_run=how["dry_run"])
        lines = _outcome(done, how["dry_run"])
    for line in () if given.json else lines:
        print(safe(line))
    return 0


def _refuse_conflicts(given: argparse.Namespace, reading: list[str]) -> None:
    """Refuse whatever would have no effect, as it may have been meant to narrow a removal."""
    if given.remove and not given.words:
        raise InputError("--remove needs a session's name, or the files that were audited (keysift stored lists them)")
    if given.words and not given.remove:
        raise InputError(f"{given.words[0]}: only --remove takes an audit")
    needless = [] if given.remove else reading
    if not (given.remove or given.remove_all):
        needless += [field for field in ("keep_passwords", "dry_run") if getattr(given, field)]
    if needless:
        raise InputError(f"{parser().flags[needless[0]]} has no effect without --remove")
    if given.keep_passwords and reading:
        raise InputError(f"{parser().flags[reading[0]]} has no effect with --keep-passwords")


def _listing(items: Sequence[StoredItem]) -> Iterator[str]:
    yield f"Data folder:  {data_folder()}"
    yield f"Cache folder: {cache_folder()}"
    for kind, heading in HEADINGS.items():
        if some := [item for item in items if item.kind == kind]:
            yield from ("", heading)
        for item in some:
            yield f"  {item.changed:%Y-%m-%d %H:%M}  {item.name or item.path}  ({_amount(item)})"
            yield from (f"{'':22}{target}" for target in item.targets)
    yield ""
    if any(item.kind in ("audit", "recovery", "checkpoint") or item.passwords for item in items):
        yield "To remove one audit: keysift stored --remove NAME. For all passwords and sessions: --remove-all."
    else:
        yield "No password and no session is stored here."
    yield "Not listed: other files that you named, as with -o, and the reports of audits that have no state here."


def _amount(item: StoredItem) -> str:
    if item.kind == "audit":
        return "it can't be read" if item.passwords is None else f"{count(item.passwords, 'hash', 'hashes')} cracked"
    if item.kind == "potfile" and item.passwords is not None:
        return count(item.passwords, "password")
    return size(item.size) if item.size >= 1 << 20 else count(item.size, "byte")


def _outcome(done: Removal, dry_run: bool) -> Iterator[str]:
    names = f" ({', '.join(done.sessions)})" * bool(done.sessions)
    removed = f"{count(done.passwords, 'password')} and {count(len(done.sessions), 'session')}{names}"
    yield f"{'Would remove' if dry_run else 'Removed'} {removed}."
    if done.passwords_left:
        yield f"Still stored: {count(done.passwords_left, 'other password')}."
    if done.files_left:
        yield "These files stay, and may hold hashes, passwords or the names of weak accounts:"
        yield from (f"  {path}" for path in done.files_left)
