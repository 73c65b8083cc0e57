"""The locks that keep a spreadsheet from being edited, whichever kind of file holds them."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable

from ...formats.files.office import sheet_locks
from .lock import BadFile, Lock

STRUCTURE, SAVING = "the workbook's structure", "saving changes"
MOST_LOCKS, MOST_NAMED = 256, 5
NOT_ENCRYPTED = "it is not encrypted, so the search is for the passwords that guard it against editing"
MANY_FIT = "That is a hash of 16 bits, so many passwords fit it: this one does, but may not be the one that was set"


def legacy_lock(number: int) -> Lock:
    """Return the lock of a 16-bit hash."""
    return Lock(sheet_locks.LEGACY, sheet_locks.legacy_line(number), caveat="hashcat has no mode for this lock")


def merged(found: Iterable[tuple[str, Lock]]) -> list[Lock]:
    """Return each distinct lock once, with a remark on all that it guards. Each comes with one such thing."""
    guarded: dict[Lock, dict[str, None]] = {}
    for what, lock in found:
        guarded.setdefault(lock, {})[what] = None
        if len(guarded) > MOST_LOCKS:
            raise BadFile(f"it is past a limit: it has over {MOST_LOCKS} different locks")
    return [_explained(lock, list(things)) for lock, things in guarded.items()]


def _explained(lock: Lock, things: list[str]) -> Lock:
    named = ", ".join(things[:MOST_NAMED]) + f" and {len(things) - MOST_NAMED} more" * (len(things) > MOST_NAMED)
    remark = f"it lifts the lock on {named}" + f". {MANY_FIT}" * (lock.format == sheet_locks.LEGACY)
    return dataclasses.replace(lock, note=NOT_ENCRYPTED, remark=lambda _: remark)
