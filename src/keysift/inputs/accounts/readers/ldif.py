"""Reads the passwords of an LDAP directory that was exported as LDIF (RFC 2849)."""

from __future__ import annotations

import base64
import binascii
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..account import Absence, Account, Hash, Item, NoAccount, Secret
from ..fields import absence
from ..reader import Reader
from ..recogniser import BLANK_LM, NO_HASH

NAME_LINE = re.compile(rb"dn:(: *[A-Za-z0-9+/=]+$| *[\w.-]+=)", re.IGNORECASE)
ACCOUNTS = (b"uid", b"samaccountname", b"cn", b"dn")  # the best first
MARKS_OF_AN_ACCOUNT = (b"uid", b"useraccountcontrol")
PASSWORDS = {b"userpassword": None, b"sambantpassword": "ntlm", b"sambalmpassword": "lm"}
BINARY_NT_HASHES = (b"unicodepwd", b"ipanthash")
OTHER_PASSWORDS = (b"authpassword", b"krbprincipalkey", b"krb5key", b"orclpassword", b"nspmpassword")
NT_HASH_BYTES = 16


class Attribute(NamedTuple):
    """One logical line of an entry."""

    line: int  # its first
    name: bytes  # in lower case
    value: bytes | None  # None if its base 64 is damaged


class LdifReader(Reader):
    """Yields an account for each password of an entry, at the line where that password begins."""

    def fits(self) -> bool:
        return any(map(NAME_LINE.match, self.source.sample))

    def read(self) -> Iterator[Item]:
        for record in _records(self.source.lines):
            attributes = [(name, value or b"") for _, name, value in record]
            firsts = dict(reversed(attributes))
            name = next((firsts[each].strip() for each in ACCOUNTS if each in firsts), b"")
            secrets = [(each, secret) for each in record if (secret := self._secret(each))]
            readable = {each.name for each, secret in secrets if isinstance(secret, Hash)}
            for each, secret in secrets:
                place = self.source.place(each.line)
                if isinstance(secret, str) and readable and each.name not in readable:
                    yield NoAccount(secret, place)  # the same password is read in another scheme
                else:
                    yield Account(name, [secret], attributes=attributes, place=place)
            if not secrets and any(each in firsts for each in MARKS_OF_AN_ACCOUNT):
                yield Account(
                    name, [Absence.NOT_STORED], attributes=attributes, place=self.source.place(record[0].line)
                )

    def _secret(self, attribute: Attribute) -> Secret | None:
        """Return what the attribute stores for a password, or None if it is about something else."""
        _, name, value = attribute
        if name in OTHER_PASSWORDS:
            return f"the attribute {name.decode()} is not supported"
        if name not in PASSWORDS and name not in BINARY_NT_HASHES:
            return None
        if value is None:
            return "the password's base 64 is damaged"
        if name in BINARY_NT_HASHES:
            if len(value) != NT_HASH_BYTES:
                return f"the attribute {name.decode()} is not an NT hash"
            return self.recogniser.read(value.hex().encode(), name="ntlm")
        if (value := value.strip()).lower() == BLANK_LM:
            return None
        found = absence(re.sub(rb"(?i)^\{crypt\}", b"", value)) or self.recogniser.read(value, name=PASSWORDS[name])
        return "a password that is stored in the clear, or as a hash of no known format" if found == NO_HASH else found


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


READER = LdifReader
