"""The layouts that can't be mistaken for another, in the order in which they are tried."""

from __future__ import annotations

import re
from collections.abc import Callable

from ..account import Account, Item
from ..fields import DIGEST_INSIDE
from ..recogniser import HashRecogniser
from . import dovecot, unix, windows

MARKUP = re.compile(rb"[\[{(]\s*+[\"'{(]|\"[^\"]*+\"\s*+:|<[?!/\w]|\(\d++,|(?i:insert\s++into|values\s*+\()")
PLAIN_FIELDS = re.compile(rb"(?::[^:\"'<>}]*+){1,3}+(?::|$)")


def read_markup(line: bytes, _: HashRecogniser) -> Account | None:
    """Refuse a hash inside JSON, XML or SQL. But an account may be called `<b>`, and is audited all the same."""
    if not MARKUP.match(line) or not DIGEST_INSIDE.search(line):
        return None
    colon = line.find(b":")
    if colon >= 0 and PLAIN_FIELDS.match(line, colon) and not DIGEST_INSIDE.search(line, 0, colon):
        return None
    return Account(b"", ["a hash inside JSON, XML or SQL; export the hashes as a list or as CSV"])


# Each returns None for a line that is not in its layout.
LAYOUTS: list[Callable[[bytes, HashRecogniser], Item | None]] = [
    read_markup,
    windows.read_pwdump,
    windows.read_hash_pair,
    windows.read_filler,
    windows.read_without_hash,
    windows.read_net_ntlm,
    unix.read_unix,
    dovecot.read_dovecot,
    dovecot.read_readable,
    windows.read_cached,
]


def read_known(line: bytes, recogniser: HashRecogniser) -> Item | None:
    """Return what the line holds, if it has one of these layouts."""
    for layout in LAYOUTS:
        if (item := layout(line, recogniser)) is not None:
            return item
    return None
