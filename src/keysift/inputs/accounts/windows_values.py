"""Decodes the binary attributes of Active Directory, as [MS-DTYP] 2.4.2 and [MS-SAMR] 2.2.10 lay them out."""

from __future__ import annotations

import binascii
import struct
from typing import NamedTuple

QUOTE = '"'.encode("utf-16-le")
PROPERTIES_START, SIGNATURE_START, SIGNATURE = 112, 108, b"P\0"
PROPERTY_HEAD = struct.Struct("<HH2x")  # the lengths of the name and of the value


class Supplemental(NamedTuple):
    """What supplementalCredentials shows."""

    password: bytes | None  # in UTF-8, if it is stored with reversible encryption
    has_aes_keys: bool


def sid_text(value: bytes) -> bytes:
    """Return a SID as `S-1-5-...`. One that is not binary is returned as it is."""
    if len(value) < 8 or value[0] != 1 or len(value) != 8 + 4 * value[1]:
        return value
    numbers = (int.from_bytes(value[2:8], "big"), *struct.unpack_from(f"<{value[1]}I", value, 8))
    return b"S-1" + b"".join(b"-%d" % number for number in numbers)


def from_utf16(value: bytes) -> bytes:
    """Return a password in UTF-8. A machine's is random, and may be no valid text."""
    return value.decode("utf-16-le", "replace").encode()


def quoted_password(value: bytes) -> bytes | None:
    """Return the password in a unicodePwd that was written to set one, or None if the value is something else."""
    is_quoted = len(value) >= 4 and len(value) % 2 == 0 and value.startswith(QUOTE) and value.endswith(QUOTE)
    return from_utf16(value[2:-2]) if is_quoted else None


def supplemental(value: bytes) -> Supplemental | None:
    """Read supplementalCredentials. Returns None if it is damaged or still encrypted."""
    if not value.startswith(SIGNATURE, SIGNATURE_START):
        return None
    properties, start = {}, PROPERTIES_START
    try:
        for _ in range(int.from_bytes(value[PROPERTIES_START - 2 : PROPERTIES_START], "little")):
            name_length, length = PROPERTY_HEAD.unpack_from(value, start)
            middle = start + PROPERTY_HEAD.size + name_length
            if (start := middle + length) > len(value):
                return None
            properties[from_utf16(value[middle - name_length : middle])] = value[middle:start]
        password = properties.get(b"Primary:CLEARTEXT")
        readable = None if password is None else from_utf16(binascii.unhexlify(password))
    except (struct.error, binascii.Error):
        return None
    return Supplemental(readable, b"Primary:Kerberos-Newer-Keys" in properties)
