"""Reads the passwords of an LDAP directory that was exported as LDIF (RFC 2849)."""

from __future__ import annotations

import base64
import binascii
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from . import states
from .entries import Absence, Entry, Miss, Reading
from .layouts import absence, entry_or_miss, hashless
from .recogniser import BLANK_LM, NO_HASH, HashRecogniser

NAME_LINE = re.compile(rb"dn:(: *[A-Za-z0-9+/=]+$| *[\w.-]+=)", re.IGNORECASE)
ACCOUNTS = (b"uid", b"samaccountname", b"cn", b"dn")  # the best first
MARKS_OF_AN_ACCOUNT = (b"uid", b"useraccountcontrol")
PASSWORDS = {b"userpassword": None, b"sambantpassword": "ntlm", b"sambalmpassword": "lm"}
BINARY_NT_HASHES = (b"unicodepwd", b"ipanthash")
OTHER_PASSWORDS = (b"authpassword", b"krbprincipalkey", b"krb5key", b"orclpassword", b"nspmpassword")
NT_HASH_BYTES = 16


class Attribute(NamedTuple):
    line: int  # its first
    name: bytes  # in lower case
    value: bytes | None  # None if its base 64 is damaged


def is_ldif(first_lines: Iterable[bytes]) -> bool:
    return any(map(NAME_LINE.match, first_lines))


def read_ldif(lines: Iterable[bytes], recogniser: HashRecogniser) -> Iterator[tuple[int, Reading]]:
    """A reading for each password, at the line where it begins. Other attributes are passed over."""
    for record in _records(lines):
        values = {name: value for _, name, value in reversed(record)}
        account = next(((values[name] or b"").strip() for name in ACCOUNTS if name in values), b"")
        status = states.ACTIVE
        for _, name, value in record:
            status |= states.by_attribute(name, value or b"")
        items = [(each, item) for each in record if (item := _password(each, account, status, recogniser))]
        readable = {each.name for each, item in items if isinstance(item, Entry)}
        for each, item in items:
            is_copy = isinstance(item, Miss) and readable and each.name not in readable  # in another scheme
            yield each.line, [Miss(str(item[0])) if is_copy else item]
        if not items and any(name in values for name in MARKS_OF_AN_ACCOUNT):
            yield record[0].line, [hashless(account, Absence.NOT_STORED, status)]


def _password(attribute: Attribute, account: bytes, status: int, recogniser: HashRecogniser) -> Entry | Miss | None:
    _, name, value = attribute
    if name in OTHER_PASSWORDS:
        return Miss(f"the attribute {name.decode()} is not supported", account, status)
    if name not in PASSWORDS and name not in BINARY_NT_HASHES:
        return None
    if value is None:
        return Miss("the password's base 64 is damaged", account, status)
    if name in BINARY_NT_HASHES:
        if len(value) != NT_HASH_BYTES:
            return Miss(f"the attribute {name.decode()} is not an NT hash", account, status)
        return entry_or_miss(account, recogniser.read(value.hex().encode(), name="ntlm"), status)
    if why := absence(re.sub(rb"(?i)^\{crypt\}", b"", value := value.strip())):
        return hashless(account, why, status)
    if value.lower() == BLANK_LM:
        return None
    found = recogniser.read(value, name=PASSWORDS[name])
    why_not = "a password that is stored in the clear, or as a hash of no known format"
    return entry_or_miss(account, why_not if found == NO_HASH else found, status)


def _records(lines: Iterable[bytes]) -> Iterator[list[Attribute]]:
    record: list[Attribute] = []
    for number, pieces in _unfolded(lines):
        name, _, value = b"".join(pieces).partition(b":")
        name = name.partition(b";")[0].strip().lower()
        if name == b"dn":
            yield record
            record = []
        if name in PASSWORDS:  # a hash has no blanks, so those at a fold are an editor's
            value = b"".join(map(bytes.rstrip, pieces)).partition(b":")[2]
        record.append(Attribute(number, name, _decoded(value)))
    yield record


def _unfolded(lines: Iterable[bytes]) -> Iterator[tuple[int, list[bytes]]]:
    """Yield the pieces of each logical line, with the number of its first line."""
    first, pieces = 0, list[bytes]()
    for number, line in enumerate(lines):
        if line.startswith(b" ") and pieces:
            pieces.append(line[1:])
            continue
        if pieces:
            yield first, pieces
        first, pieces = number, [line]
    yield first, pieces


def _decoded(value: bytes) -> bytes | None:
    if not value.startswith(b":"):
        return value.strip()
    try:
        return base64.b64decode(b"".join(value[1:].split()), validate=True)
    except binascii.Error:
        return None
