"""`keysift.stored` and `remove_stored`: what keysift keeps on this machine."""

from __future__ import annotations

import os

from ..auditing.request import Request
from ..auditing.stored import removal
from ..auditing.stored.inventory import StoredItem, inventory
from ..auditing.stored.removal import Removal
from ..errors import InputError
from . import arguments
from .arguments import File, Input

__all__ = ["Removal", "StoredItem", "remove_stored", "stored"]


def stored() -> list[StoredItem]:
    """Return what keysift keeps on this machine: potfiles, sessions, the reports of stored audits, and the cache."""
    return inventory()


def remove_stored(
    *audits: Input,
    everything: bool = False,
    keep_passwords: bool = False,
    dry_run: bool = False,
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
    potfile: File | None = None,
) -> Removal:
    """Take the passwords of these audits out of the potfile, and delete their states.

    Each of `audits` is a session's name, or a target as `audit` took it. `everything` empties the default potfile and
    deletes every session instead. Exports and reports stay. It raises a kind of `KeysiftError`.
    """
    reading = Request(
        potfile=None if potfile is None else arguments.path("potfile", potfile),
        **arguments.reading(format, username, hex_salt, separator, keyfile, recipe),
        **arguments.columns(table, account_column, password_column, salt_column),
    )
    if bool(audits) == bool(everything):
        raise InputError("remove_stored takes either some audits, or everything=True")
    if everything and reading != Request():
        raise InputError("everything=True reads no target, and empties only the default potfile")
    if everything:
        return removal.remove_all(keep_passwords=bool(keep_passwords), dry_run=bool(dry_run))
    given = (os.fsdecode(each) if isinstance(each, os.PathLike) else each for each in audits)  # a target may be gone
    names = [name for each in given for name in arguments.inputs("audits", each)]
    return removal.remove(names, reading, keep_passwords=bool(keep_passwords), dry_run=bool(dry_run))
