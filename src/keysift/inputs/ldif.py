"""Reads the passwords of an LDAP directory that was exported as LDIF (RFC 2849)."""

from __future__ import annotations

import base64
import binascii
import re
from collections.abc import Iterable, Iterator

from .entries import Miss, Reading
from .layouts import absence, entry_or_miss, hashless
from .spellings import BLANK_LM, NO_HASH, Spellings

NAME_LINE = re.compile(rb"dn:(: *[A-Za-z0-9+/=]+$| *[\w.-]+=)", re.IGNORECASE)
ACCOUNTS = (b"uid", b"samaccountname", b"cn", b"dn")  # the best first
PASSWORDS = {b"userpassword": None, b"sambantpassword": "ntlm", b"sambalmpassword": "lm"}

Attribute = tuple[int, bytes, list[bytes]]  # its first line, its name, and the pieces of its value


def is_ldif(first_lines: Iterable[bytes]) -> bool:
    return any(map(NAME_LINE.match, first_lines))


def read_ldif(lines: Iterable[bytes], spellings: Spellings) -> Iterator[tuple[int, Reading]]:
    """A reading for each password, at the line where it begins. Other attributes are passed over."""
    for record in _records(lines):
        names = {name: pieces for _, name, pieces in reversed(record)}
        account = next((_value(names[name]) or b"" for name in ACCOUNTS if name in names), b"")
        for line, name, pieces in record:
            if name not in PASSWORDS:
                continue
            if (value := _value(pieces)) is None:
                yield line, [Miss("the password's base 64 is damaged")]
            elif why := absence(re.sub(rb"(?i)^\{crypt\}", b"", value)):
                yield line, [hashless(account, why)]
            elif value.lower() != BLANK_LM:
                found = spellings.read(value, name=PASSWORDS[name])
                why_not = "a password that is stored in the clear, or as a hash of no known format"
                yield line, [entry_or_miss(account, why_not if found == NO_HASH else found)]


def _records(lines: Iterable[bytes]) -> Iterator[list[Attribute]]:
    record: list[Attribute] = []
    for number, line in enumerate(lines):
        if line.startswith(b" ") and record and line.strip():
            record[-1][2].append(line[1:])
            continue
        name, _, value = line.partition(b":")
        name = name.partition(b";")[0].strip().lower()
        if name == b"dn":
            yield record
            record = []
        record.append((number, name, [value]))
    yield record


def _value(pieces: list[bytes]) -> bytes | None:
    value = b"".join(piece.rstrip() for piece in pieces)
    try:
        return base64.b64decode(value[1:].strip(), validate=True).strip() if value.startswith(b":") else value.strip()
    except binascii.Error:
        return None
