"""Writes an opened copy of a locked file, or says how to get one. It never changes or replaces a file."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import InputError, StorageError
from ..system.files import open_private, sync
from .kinds import Kind
from .openers import Opener


@dataclass(frozen=True)
class Unlocked:
    """The opened copy, or else what its owner must do for one."""

    path: str | None  # of the copy, if it is written
    command: str = ""  # for a shell; it asks for the password
    advice: str = ""


def check_destination(out: str) -> None:
    """Refuse a name that the copy can't get, so that no search is in vain."""
    if os.path.lexists(out):
        raise InputError(f"{out} exists already, and keysift overwrites nothing. Choose another name for the copy")
    folder = os.path.dirname(out) or "."
    if not os.path.basename(out) or not os.path.isdir(folder):
        raise InputError(f"{out or '--unlock'}: the copy needs a file's name, in a folder that exists")
    if not os.access(folder, os.W_OK | os.X_OK):
        raise InputError(f"{out}: its folder can't be written to")


def unlock(kind: Kind, file: str, out: str, passwords: Sequence[bytes]) -> Unlocked:
    """Write the copy if a library can. It raises StorageError if the disk refuses."""
    if kind.opener is not None and _write(kind.opener, file, out, passwords):
        return Unlocked(out)
    why = "keysift could not open all of this file" if kind.opener else "keysift doesn't open this kind of file itself"
    if not kind.command:
        return Unlocked(None, advice=f"{why}, so there is no copy. {kind.by_hand}")
    sentences = [f"{why}.", kind.before, "This command opens it, once you type the password:"]
    return Unlocked(None, kind.command_for(file, out), " ".join(filter(None, sentences)))


def _write(opener: Opener, file: str, out: str, passwords: Sequence[bytes]) -> bool:
    """Return whether the whole copy is written. If not, no part of it is left."""
    made = whole = False
    try:
        with (
            open(file, "rb") as locked,
            open(out, "xb", opener=open_private) as copy,
        ):
            made = True
            opener(locked, copy, passwords)
            copy.flush()
            sync(copy.fileno())
        whole = True
    except Exception as error:  # each library has errors of its own for a file that it can't read
        if isinstance(error, OSError) and error.errno:
            raise StorageError(f"{error.filename or out}: no opened copy is written: {error.strerror}") from None
    finally:
        if made and not whole:
            os.unlink(out)
    return whole
