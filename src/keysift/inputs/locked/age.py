"""Files that age has encrypted, armoured or not. Only the header is read."""

from __future__ import annotations

import re
from typing import BinaryIO

from ...formats.files.keys.age import VERSION
from ...job import Job
from .key_files import from_base64, has_line, lock_for
from .lock import BadFile, Lock, Reader

ARMOUR = b"-----BEGIN AGE ENCRYPTED FILE-----"
READ, ARMOURED_HEADER = 4096, 256  # bytes of the file; and of base 64, which hold a passphrase's header
HEADER = re.escape(VERSION) + rb"\n-> scrypt (\S{22}) ([1-9]\d{0,9})\n(\S{43})\n--- (\S{43})\n"
_is_armoured = has_line(ARMOUR)


def _locks(file: BinaryIO, _path: str, _job: Job) -> list[Lock]:
    if _is_armoured(start := file.read(READ)):
        encoded = start.replace(b"\0", b"").partition(ARMOUR)[2].partition(b"-")[0]
        start = from_base64(b"".join(encoded.split())[:ARMOURED_HEADER])
    if not (header := re.match(HEADER, start)):
        if re.match(re.escape(VERSION) + rb"\n-> (?!scrypt )\S+[ \n]", start):
            raise BadFile("it is encrypted to a key, not with a passphrase")
        raise BadFile("it is damaged or cut short, or has a version after 1")
    salt, wrapped, tag = (from_base64(header[field]).hex().encode() for field in (1, 3, 4))
    return [lock_for("age", b"$age$%b*%b*%b*%b" % (header[2], salt, wrapped, tag))]


READER = Reader("an age file", lambda head: head.startswith(b"age-encryption.org/") or _is_armoured(head), _locks)
