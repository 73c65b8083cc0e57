"""KeePass databases: the header of KeePass 1, and the outer header of KDBX 2 to 4."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import io
import struct
from collections.abc import Callable
from dataclasses import replace
from typing import BinaryIO

from ...errors import InputError
from ...formats.files.keepass import kdb, kdbx
from ...formats.files.keepass.lines import (
    AES,
    AES_KDF,
    ARGON2,
    BLOCK,
    CHACHA20,
    KEY_FILE_MARK,
    LONGEST_CONTENTS,
    LONGEST_HEADER,
    SEED,
    TWOFISH,
    read_kdb,
    read_kdbx3,
    read_kdbx4,
)
from ...formats.record import BadHash
from ...job import Job
from .byte_ranges import pieces_of, read_at, size_of
from .keepass_keyfile import key_of
from .lock import BadFile, CutShort, Lock, Reader, Unsupported, any_of

MAGIC, KDB, KDBX = bytes.fromhex("03d9a29a"), b"\x65\xfb\x4b\xb5", (b"\x66\xfb\x4b\xb5", b"\x67\xfb\x4b\xb5")
END, CIPHER, MASTER_SEED, TRANSFORM_SEED, ROUNDS, IV, START_BYTES, KDF_PARAMETERS = 0, 2, 4, 5, 6, 7, 9, 11
CIPHERS = {
    "31c1f2e6bf714350be5805216afc5aff": AES,
    "ad68f29f576f4bb9a36ad47af965346c": TWOFISH,
    "d6038a2b8b6f4cb5a524339a31dbb59a": CHACHA20,
}
KEEPASSXC_AES_KDF = b"7c02bb82"  # another UUID for the same thing
# Its flags, version, master seed, IV, the contents' hash, the transform seed and the rounds.
KDB_HEADER, KDB_VERSION = struct.Struct("<8xII16s16s8x32s32sI"), 3
KDB_CIPHERS = {2: AES, 8: TWOFISH}  # by their flags
HASHCATS_CONTENTS = 300_000
NO_KEY_FILE = "if the database also has a key file, name it with --keyfile"


def _take(file: BinaryIO, size: int) -> bytes:
    if file.tell() + size > LONGEST_HEADER + 64:
        raise BadFile(f"it is damaged, or its header is longer than the limit of {LONGEST_HEADER:,} bytes")
    if len(data := file.read(size)) < size:
        raise CutShort
    return data


def _number(data: bytes) -> int:
    return int.from_bytes(data[:8], "little")


def _sized(file: BinaryIO, width: int = 4) -> bytes:
    """Read a value that follows its size, which takes `width` bytes."""
    return _take(file, _number(_take(file, width)))


def _header_fields(file: BinaryIO, width: int) -> dict[int, bytes]:
    fields: dict[int, bytes] = {}
    while END not in fields:
        kind = _take(file, 1)[0]
        fields[kind] = _sized(file, width)
    return fields


def _dictionary(data: bytes) -> dict[bytes, bytes]:
    """Parse a variant dictionary. After its version, each item has a type, a name and a value."""
    file, items = io.BytesIO(data[2:]), {}
    try:
        while _take(file, 1) != b"\0":
            name = _sized(file)
            items[name] = _sized(file)
    except BadFile:
        raise BadFile("it is damaged: its key derivation's parameters can't be read") from None
    return items


def _line(version: int, *fields: int | str | bytes) -> bytes:
    return "*".join(f.hex() if isinstance(f, bytes) else str(f) for f in ("$keepass$", version, *fields)).encode()


def _kdbx3(file: BinaryIO) -> tuple[str, bytes, str]:
    """Return the format, the line and a caveat for a database before KDBX 4."""
    fields = _header_fields(file, 2)
    if (cipher := CIPHERS.get(fields[CIPHER].hex())) is None:
        raise BadFile("it uses a plug-in's cipher, which keysift supports only in KDBX 4")
    strings = (fields[kind] for kind in (MASTER_SEED, TRANSFORM_SEED, IV, START_BYTES))
    read_kdbx3(line := _line(2, _number(fields[ROUNDS]), cipher, *strings, _take(file, 32)))
    return "keepass-kdbx3", line, "" if cipher == AES else "hashcat takes KDBX 3 only with AES"


def _kdbx4(file: BinaryIO) -> tuple[str, bytes, str]:
    """Return the format, the line and a caveat for KDBX 4.

    The header's HMAC proves a key, so the cipher doesn't matter.
    """
    fields = _header_fields(file, 4)
    size = file.tell()
    file.seek(0)
    header, checksum, tag = _take(file, size), _take(file, 32), _take(file, 32)
    if hashlib.sha256(header).digest() != checksum:
        raise BadFile("it is damaged: its header doesn't match its checksum")
    items = _dictionary(fields[KDF_PARAMETERS])
    kdf = items[b"$UUID"][:4].hex().encode().replace(KEEPASSXC_AES_KDF, AES_KDF)
    if items.get(b"K") or items.get(b"A"):
        raise BadFile("it gives Argon2 a secret key or associated data, which keysift doesn't support")
    names = (b"I", b"M", b"V", b"P") if kdf in ARGON2 else (b"R", b"", b"", b"")
    if kdf != AES_KDF and kdf not in ARGON2:
        raise Unsupported("a plug-in's key derivation")
    rounds, *costs = (_number(items[name]) if name else 0 for name in names)
    read_kdbx4(line := _line(4, rounds, kdf.decode(), *costs, fields[MASTER_SEED], items[b"S"], header, tag))
    caveat = (
        "hashcat 6 doesn't take KDBX 4" if len(items[b"S"]) == SEED else f"hashcat takes only a salt of {SEED} bytes"
    )
    return f"keepass-kdbx4-{'aes' if kdf == AES_KDF else 'argon2'}", line, caveat


def _with_key_file(lock: Lock, key: bytes, opens: Callable[[bytes, bytes], bool], alone: Callable[[], bool]) -> Lock:
    """Return the lock with a key file's key. If the key opens it `alone`, the result is the empty password."""
    line, alone = lock.line + KEY_FILE_MARK + key.hex().encode(), functools.cache(alone)
    return replace(
        lock,
        line=line,
        prove=lambda password: (not password and alone()) or opens(password, line),
        remark=lambda password: "it has no password: the key file opens it alone" * (not password and alone()),
        first_guess=b"",
    )


def _kdb_lock(file: BinaryIO, path: str, key_file: str | None) -> Lock:
    flags, version, master_seed, iv, digest, seed, rounds = KDB_HEADER.unpack(read_at(file, 0, KDB_HEADER.size))
    if version >> 16 != KDB_VERSION:
        raise BadFile("it is in the format of an early test version of KeePass 1, which keysift doesn't support")
    if (cipher := next((cipher for flag, cipher in KDB_CIPHERS.items() if flags & flag), None)) is None:
        raise BadFile("it is damaged, or its cipher is neither AES nor Twofish")
    start, end = KDB_HEADER.size, size_of(file)
    if (size := end - start) % BLOCK or not size:
        raise CutShort
    if size <= LONGEST_CONTENTS:
        contents = 1, size, read_at(file, start, size)
    else:
        contents = 2, size, read_at(file, start, BLOCK) + read_at(file, end - 2 * BLOCK, 2 * BLOCK)
    target = read_kdb(line := _line(1, rounds, cipher, master_seed, seed, iv, digest, *contents))
    pieces = functools.partial(pieces_of, path, start, end) if size > LONGEST_CONTENTS else None
    opens = functools.partial(kdb.opens, contents=pieces)
    caveat = f"hashcat 6 takes KeePass 1 only up to {HASHCATS_CONTENTS:,} bytes" * (size > HASHCATS_CONTENTS)
    caveat = "the line can't prove a password, and hashcat doesn't take it" if pieces else caveat
    lock = Lock("keepass-kdb", line, functools.partial(opens, text=line), caveat=caveat)
    if key_file is None:
        return lock
    keys = [key_of(key_file, xml=False)]  # as most programs read it, but not the newest versions of KeePass 1
    with contextlib.suppress(InputError):
        keys.append(key_of(key_file))
    return any_of(
        [_with_key_file(lock, k, opens, functools.partial(kdb.fits, k, target, pieces)) for k in dict.fromkeys(keys)]
    )


def _kdbx_lock(file: BinaryIO, version: int, key_file: str | None) -> Lock:
    if version > 4:
        raise BadFile(f"it is in the format KDBX {version}, which keysift doesn't support")
    try:
        name, line, caveat = _kdbx4(file) if version == 4 else _kdbx3(file)
    except KeyError:
        raise BadFile("it is damaged: its header lacks a field") from None
    lock = Lock(name, line, caveat=caveat)
    if key_file is None:
        return lock
    key, target = key_of(key_file), read_kdbx4(line) if version == 4 else read_kdbx3(line)
    return _with_key_file(lock, key, kdbx.opens, lambda: kdbx.fits(hashlib.sha256(key).digest(), target))


def _locks(file: BinaryIO, path: str, job: Job) -> list[Lock]:
    start = _take(file, 12)
    try:
        if start[4:8] == KDB:
            lock = _kdb_lock(file, path, job.keyfile)
        else:
            lock = _kdbx_lock(file, _number(start[10:]), job.keyfile)
    except BadHash as error:
        raise BadFile(str(error)) from None
    hint = NO_KEY_FILE if job.keyfile is None else f"check that {job.keyfile} is the database's key file"
    return [replace(lock, hint=hint)]


READER = Reader("a KeePass database", lambda head: head[:4] == MAGIC and head[4:8] in (KDB, *KDBX), _locks)
