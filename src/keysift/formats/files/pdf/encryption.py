"""PDF's standard security handler, revisions 2 to 6.

A line is `$pdf$version*revision*key bits*permissions*encrypted metadata`, then a size and a hex string for each of the
file's ID, the user's entry and the owner's; revisions 5 and 6 may add two more. It stands for the user's password.
With one more `*`, it stands for the owner's password of a file whose user has none. For hashcat's mode 25400, the
user's password may follow that `*`. keysift doesn't need it.
"""

from __future__ import annotations

import hashlib
from typing import NamedTuple

from ... import parsing
from ...record import BadHash, Numbers, Record
from . import rc4_checks, rc4_owner, sha_checks

TAG = b"$pdf$"
LONGEST_ID = 256
OLD_ENTRY_SIZE = 32  # up to revision 4
STRINGS = ("ID", "user's entry", "owner's entry", "first wrapped key", "second wrapped key")


class Encryption(NamedTuple):
    """What a password is checked against."""

    version: int
    revision: int
    bits: int
    permissions: int  # signed
    metadata: bool  # is encrypted
    file_id: bytes
    user: bytes
    owner: bytes
    for_owner: bool = False

    @staticmethod
    def checked(
        version: int,
        revision: int,
        bits: int,
        permissions: int,
        metadata: bool,
        file_id: bytes,
        user: bytes,
        owner: bytes,
    ) -> Encryption:
        """Return the values without what the revision ignores, and with the key size that the version implies.

        It may raise BadHash.
        """
        bits = 256 if revision >= 5 else {0: 40, 1: 40, 4: 128}.get(version, bits)
        if revision < 5 and (bits % 8 or not 40 <= bits <= 128):
            raise BadHash("the key length is not a multiple of 8 from 40 to 128")
        if not -(1 << 31) <= permissions < 1 << 32:
            raise BadHash("the permissions don't fit in 32 bits")
        size = OLD_ENTRY_SIZE if revision < 5 else sha_checks.ENTRY_SIZE
        if revision < 5 and len(user) >= rc4_checks.DIGEST_SIZE:  # the rest is not compared, and some leave it out
            user = user.ljust(size, b"\0")
        for name, entry in zip(STRINGS[1:], (user, owner), strict=False):
            if len(entry) < size:
                raise BadHash(f"the {name} has {len(entry)} bytes; it should have {size}")
        file_id = parsing.limited(file_id, "ID", LONGEST_ID) if revision < 5 else file_id[:16].ljust(16, b"\0")
        signed = (permissions + (1 << 31)) % (1 << 32) - (1 << 31)
        return Encryption(
            version, revision, bits, signed, metadata or revision != 4, file_id, user[:size], owner[:size]
        )

    def line(self) -> bytes:
        # hashcat wants the fields of the wrapped file keys, but no check reads them.
        strings = [self.file_id, self.user, self.owner, *[bytes(32)] * (2 if self.revision >= 5 else 0)]
        fields = (b"*%d*%b" % (len(each), each.hex().encode()) for each in strings)
        return TAG + b"%d*%d*%d*%d*%d" % self[:5] + b"".join(fields) + b"*" * self.for_owner

    def record(self) -> Record:
        if self.revision >= 5:
            entry, extra = (self.owner, self.user) if self.for_owner else (self.user, b"")
            return Record(
                entry[: sha_checks.DIGEST_SIZE], entry[sha_checks.DIGEST_SIZE :][: sha_checks.SALT_SIZE] + extra
            )
        text, entry, salt = rc4_checks.PADDING, self.owner, b""
        if not self.for_owner:
            entry, permissions = self.user, self.permissions.to_bytes(4, "little", signed=True)
            salt = self.owner + permissions + self.file_id + b"\xff" * 4 * (not self.metadata)
            text = text if self.revision == 2 else hashlib.md5(text + self.file_id).digest()
        return Record(rc4_checks.xor(entry[: rc4_checks.DIGEST_SIZE], text), salt, (self.bits // 8,))

    def owners_record(self) -> Record:
        """Return the record of the owner's password, whatever the user's is."""
        if self.revision >= 5:
            return self._replace(for_owner=True).record()
        return Record(rc4_owner.digest_of(self.owner), b"", (self.bits // 8,))

    def accepts(self, password: bytes) -> bool:
        """Return whether this is the password that the line stands for."""
        digest, salt, numbers = self.record()
        if self.revision < 5:
            return digest in rc4_digests(self.revision, password, salt, numbers)
        if self.revision == 5:
            return digest == sha_checks.reference_5(password, salt, numbers)
        return digest in sha_checks.samples_6(password, salt, numbers)

    def is_users(self, password: bytes) -> bool:
        return self._replace(for_owner=False).accepts(password)

    def is_owners(self, password: bytes) -> bool:
        if self.revision >= 5:
            return self._replace(for_owner=True).accepts(password)
        digest, salt, numbers = self._replace(for_owner=False).record()
        streams = rc4_owner.key_streams(self.revision, password, numbers[0])
        users = (rc4_checks.xor(stream, self.owner) for stream in streams)
        return any(rc4_checks.reference(self.revision, user, salt, numbers) == digest for user in users)


def read_line(text: bytes) -> Encryption:
    fields = text.removeprefix(TAG).split(b"*")
    if for_owner := len(fields) % 2 == 0 and not fields[-1]:
        fields.pop()
    elif len(fields) == 12 and fields[1] in (b"3", b"4"):
        fields.pop()  # the user's password
    if len(fields) not in (11, 13, 15):
        raise BadHash(f"{len(fields)} fields between '*' where there should be 11, 13 or 15")
    permissions = parsing.number(fields[3].removeprefix(b"-"), "value of the permissions", 0, (1 << 32) - 1)
    strings = []
    for name, size, digits in zip(STRINGS, fields[5::2], fields[6::2], strict=False):
        strings.append(parsing.from_hex(digits, name))
        if len(strings[-1]) != parsing.number(size, f"size of the {name}", 0, 1 << 16):
            raise BadHash(f"the {name} has {len(strings[-1])} bytes, not the {int(size)} that the line says")
    return Encryption.checked(
        parsing.number(fields[0], "version", 0, 5),
        parsing.number(fields[1], "revision", 2, 6),
        parsing.number(fields[2], "key length", 0, 256),
        -permissions if fields[3].startswith(b"-") else permissions,
        bool(parsing.number(fields[4], "metadata flag", 0, 1)),
        *strings[:3],
    )._replace(for_owner=for_owner)


def rc4_digests(revision: int, password: bytes, salt: bytes, numbers: Numbers) -> list[bytes]:
    return [rc4_checks.reference(revision, spelling, salt, numbers) for spelling in rc4_checks.spellings_of(password)]
