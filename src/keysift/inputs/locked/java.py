"""Java's key stores, JKS and JCEKS. The store's password and each key's are sought, as they may differ."""

from __future__ import annotations

import dataclasses
import functools
import io
import re
from collections.abc import Iterator
from typing import BinaryIO

from ...formats.files.keys import mac
from ...formats.files.keys.der import SEQUENCE, first_element
from ...job import Job
from .key_files import lock_for, locks_among, refusing_damage, whole
from .lock import BadFile, CutShort, Lock, Reader
from .pkcs8 import encrypted_key

START = rb"(?:\xfe\xed\xfe\xed|\xce\xce\xce\xce)\0\0\0[\1\2]"
BOUNCY_CASTLE = rb"\0\0\0[\1\2]\0\0\0\x14"  # a version, and the size of a salt
PRIVATE_KEY, CERTIFICATE, SECRET_KEY = 1, 2, 3
JKS_PROTECTION, DIGEST = "1.3.6.1.4.1.42.2.17.1.1", 20
SECRET_KEYS = "Its secret keys, and what follows them, are not searched: they usually have the same password."


def _take(file: BinaryIO, size: int) -> bytes:
    if len(data := file.read(size)) < size:
        raise CutShort
    return data


def _number(file: BinaryIO, width: int = 4) -> int:
    return int.from_bytes(_take(file, width))


def _sized(file: BinaryIO, width: int = 4) -> bytes:
    return _take(file, _number(file, width))


def _entries(content: bytes) -> Iterator[tuple[int, bytes, bytes, bytes]]:
    """Yield each entry's kind, alias, key and first certificate. A secret key is a Java object, and ends the walk."""
    file = io.BytesIO(content[4:])
    version = _number(file)

    def certificate() -> bytes:
        if version == 2:
            _sized(file, 2)  # its type
        return _sized(file)

    for _ in range(_number(file)):
        kind, alias, _date = _number(file), _sized(file, 2), _take(file, 8)
        if kind not in (PRIVATE_KEY, CERTIFICATE, SECRET_KEY):
            raise BadFile("it is damaged: an entry is of no known kind")
        if kind == SECRET_KEY:
            yield kind, alias, b"", b""
            return
        key, count = (_sized(file), _number(file)) if kind == PRIVATE_KEY else (b"", 1)
        yield kind, alias, key, [*(certificate() for _ in range(count)), b""][0]
    if file.read(1):
        raise BadFile("it is damaged: its size doesn't suit its entries")


def _expected(size: int, certificate: bytes) -> bytes:
    """Return how the key begins, as far as its size and its certificate's algorithm tell."""
    try:
        parts = [part for part in first_element(certificate).items()[0].items() if part.tag == SEQUENCE]
        algorithm = parts[4].items()[0].encoded
    except (ValueError, IndexError):
        algorithm = b""
    header = 2 + (size > 129) + (size > 258)
    return b"\x30".ljust(header, b"\0") + b"\x02\x01\x00" + algorithm


def _key(alias: bytes, protected: bytes, certificate: bytes) -> list[Lock]:
    alias = re.sub(rb"[^\w.@+-]", b"_", alias[:64]) or b"_"
    note = f"The password of its key '{alias.decode()}' is sought too."
    with refusing_damage():
        algorithm, data = (info := first_element(protected)).items()
        if algorithm.items()[0].oid() != JKS_PROTECTION:
            return [encrypted_key(info, note)]
        octets = data.octets()
    iv, key, checksum = octets[:DIGEST], octets[DIGEST:-DIGEST], octets[-DIGEST:]
    expected = _expected(len(key), certificate)
    stream = bytes(a ^ b for a, b in zip(key, b"\x30" + expected.ljust(20, b"\0")[1:20], strict=False))
    fields = (each.hex().upper().encode() for each in (checksum, iv, key, stream[:1], stream[6:]))
    caveat = "hashcat can't test a key of this type" * (len(expected) < DIGEST)
    return [lock_for("jks-key", b"*".join([b"$jksprivk$", *fields, alias]), note=note, caveat=caveat)]


def _locks(file: BinaryIO, _path: str, _job: Job) -> list[Lock]:
    if re.match(BOUNCY_CASTLE, data := whole(file)):
        raise BadFile("it is in Bouncy Castle's format BKS or UBER, which keysift doesn't support")
    content, digest = data[:-DIGEST], data[-DIGEST:]
    entries = list(_entries(content))
    line = b"$keystore$0$%d$%b$%b$0$0$" % (len(content), content.hex().encode(), digest.hex().encode())
    store = lock_for("jks-store", line, on_host=len(content) > mac.LONGEST_ON_DEVICE)
    if entries and entries[-1][0] == SECRET_KEY:
        store = dataclasses.replace(store, note=f"{store.note} {SECRET_KEYS}".strip())
    keys = [functools.partial(_key, *entry) for kind, *entry in entries if kind == PRIVATE_KEY]
    return locks_among([lambda: [store], *keys])


READER = Reader("a Java key store", lambda head: re.match(START + b"|" + BOUNCY_CASTLE, head) is not None, _locks)
