"""PuTTY's key files (.ppk)."""

from __future__ import annotations

import dataclasses
import itertools
from typing import BinaryIO

from ...formats import parsing
from ...formats.files.keys import putty
from ...formats.files.keys.ciphers import printable
from ...job import Job
from ..text.textfile import read_lines
from .byte_ranges import size_of
from .key_files import LARGEST, NO_PASSWORD, from_base64, has_line, lock_for, refusing_damage
from .lock import BadFile, CutShort, Lock, Reader

START, END = b"PuTTY-User-Key-File-", b"Private-MAC"


def _fields(path: str) -> dict[bytes, bytes] | None:
    """Return the values by their names, with the lines of base 64 decoded. None if the file holds more than a key."""
    lines, fields = (line.lstrip() for line in read_lines(path) if line.strip()), dict[bytes, bytes]()
    for line in lines:
        name, _, value = line.partition(b":")
        if END in fields or not (fields or name.startswith(START)):
            return None
        if name.endswith(b"-Lines"):
            count = parsing.number(value.strip(), "number of lines", 0, LARGEST)
            if len(encoded := list(itertools.islice(lines, count))) < count:
                raise CutShort
            value = from_base64(b"".join(encoded))
        else:
            value = value.removeprefix(b" ") if name == b"Comment" else value.strip()
        fields[name] = value
    return fields


def _lock(fields: dict[bytes, bytes]) -> Lock:
    first, key_type = next(iter(fields.items()))
    if (version := first.removeprefix(START)) not in (b"2", b"3"):
        raise BadFile(f"it has version {printable(version)}, and keysift supports only 2 and 3")
    if (encryption := fields[b"Encryption"]) != b"aes256-cbc":
        lacking = f"it uses the cipher {printable(encryption)}, which keysift doesn't support"
        raise BadFile(NO_PASSWORD if encryption == b"none" else lacking)
    start = putty.VERSION_2
    if version == b"3":
        costs = b",".join(fields[b"Argon2-" + name] for name in (b"Memory", b"Passes", b"Parallelism"))
        start = b"$putty$3*%b*%b*%b*" % (fields[b"Key-Derivation"].lower(), costs, fields[b"Argon2-Salt"])
    if putty.spelled(key_type) != key_type:
        raise BadFile("it is damaged: its type of key can't be read")
    blobs = (
        b"%d*%b" % (len(blob), blob.hex().encode()) for blob in (fields[b"Public-Lines"], fields[b"Private-Lines"])
    )
    line = start + b"*".join([fields[END], *blobs, key_type, encryption, putty.spelled(fields[b"Comment"])])
    hint = "if the file's Comment line was edited, put it back as it was: the proof covers it"
    return dataclasses.replace(lock_for(f"putty{version.decode()}", line), hint=hint)


def _locks(file: BinaryIO, path: str, _job: Job) -> list[Lock]:
    with refusing_damage():
        if size_of(file) > LARGEST or not (fields := _fields(path)):
            return []
        try:
            return [_lock(fields)]
        except KeyError as error:
            raise BadFile(f"it is damaged or cut short: it lacks the line {error.args[0].decode()}") from None


READER = Reader("a PuTTY key", has_line(START), _locks)
