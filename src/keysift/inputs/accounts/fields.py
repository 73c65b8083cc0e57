"""Reads what one field holds, whatever the layout around it."""

from __future__ import annotations

import base64
import binascii
import re

from .account import Absence, Cleartext
from .recogniser import BLANKS, SHORTEST_HASH

LONG_TOKEN = re.compile(rb"[./+0-9A-Za-z]{%d}" % SHORTEST_HASH)
DIGEST_INSIDE = re.compile(rb"(?<![0-9A-Za-z])[0-9A-Fa-f]{32,}+(?![0-9A-Za-z])|\$\w{1,8}\$[!-~]{16}")
LOCKED_WITHOUT_HASH = re.compile(rb"[!*]++|!?\*(?:LK|NP|LOCKED)\*[!*]*+|NP|!locked|![0-9A-Za-z]{40}")
HEX_AFTER_LOCK = re.compile(rb"![0-9A-Fa-f]++")  # a locked SHA-1 digest, and not Django's mark of an unusable password
CHECKED_ELSEWHERE = re.compile(rb"\{(?:SASL|KERBEROS|K5KEY|UNIX|RADIUS)\}.*", re.IGNORECASE)
READABLE = re.compile(
    rb"\{(?:PLAIN(?:-TRUNC)?|CLEAR(?:TEXT)?|noop)(?:\.(B64|BASE64|HEX))?\}(.*)", re.IGNORECASE | re.DOTALL
)


def unquoted(field: bytes) -> bytes:
    """Return the field without blanks and quotes, also those by which a spreadsheet marks text: `="..."` or `'...`."""
    field = field.strip(BLANKS)
    if field.startswith((b"'", b"`")) or (field.startswith((b'"', b'="')) and field.endswith(b'"')):
        field = field.removeprefix(b"=")
        return field[1:].removesuffix(field[:1]).strip(BLANKS)
    return field


def absence(field: bytes) -> Absence | None:
    """Return why a password's field holds no hash, if that is on purpose."""
    if field == b"x":
        return Absence.IN_SHADOW
    if not field:
        return Absence.NO_PASSWORD
    if LOCKED_WITHOUT_HASH.fullmatch(field) and not HEX_AFTER_LOCK.fullmatch(field):
        return Absence.LOCKED
    return Absence.ELSEWHERE if CHECKED_ELSEWHERE.fullmatch(field) else None


def cleartext(field: bytes) -> Cleartext | str | None:
    """Return the password behind a tag such as `{PLAIN}` or `{noop}`, or why it is damaged. None if there is no tag."""
    if (match := READABLE.match(field)) is None:
        return None
    encoding, text = match.groups()
    if encoding is None:
        return Cleartext(text)
    try:
        text = text.strip(BLANKS)
        return Cleartext(
            binascii.unhexlify(text) if encoding.upper() == b"HEX" else base64.b64decode(text, validate=True)
        )
    except binascii.Error:
        return "a password that is stored readable, but whose encoding is damaged"
