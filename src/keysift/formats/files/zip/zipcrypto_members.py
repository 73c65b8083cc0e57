"""The members of a ZipCrypto archive: their spelling in a line, and the exact check of a password."""

from __future__ import annotations

import functools
import itertools
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ....compiler import Word, cast, loop
from ....errors import Unprovable
from ....native.jit import Column, native
from ....primitives.zipcrypto import INITIAL, MULTIPLIER, Cipher
from ... import parsing
from ...record import BadHash
from .. import rare_decoders, unpacking
from ..unpacking import Pieces

HEADER = 12  # encrypted bytes before a member's data; the last one or two are known
MOST_MEMBERS = 8
STORED, DEFLATE, DEFLATE64, BZIP2, LZMA, ZSTD, XZ = 0, 8, 9, 12, 14, 93, 95
PARTIAL, WHOLE, IN_FILE = 1, 2, 3
PROOF_BITS = 39  # what one member's check byte and CRC give
SHORT = 1 << 14  # bytes that aren't worth compiled code
LOOKED_AT = 1 << 16  # of what a part of a member unpacks to


class Totals(NamedTuple):
    """What a whole member is checked against once it is unpacked."""

    size: int  # unpacked
    crc: int


@dataclass(frozen=True)
class Member:
    """An encrypted member of a ZIP archive, as its hash line describes it."""

    method: int
    checks: tuple[int, int]  # the header ends in one of these; they come from the CRC or the time
    check_bytes: int  # how many of their bytes count, from the high one
    data: bytes  # encrypted, with the header
    totals: Totals | None = None  # if the data is whole

    @property
    def check_mask(self) -> int:
        return 0xFFFF if self.check_bytes == 2 else 0xFF00

    @property
    def evidence(self) -> int:
        """Return how seldom a wrong password passes, in bits."""
        unpacked = self.totals.size if self.totals and self.method in DECODERS else 0
        return 8 * self.check_bytes - 1 + 8 * min(unpacked, 4)


def _unlzma(pieces: Pieces, size: int) -> Iterator[bytes]:
    """Unpack ZIP's LZMA. A version, the length of the properties and those come first."""
    rest = iter(pieces)
    head = next(rest, b"")
    if head[2:4] != b"\5\0" or not unpacking.is_lzma(head[4:9]):
        raise unpacking.Garbled
    yield from rare_decoders.unlzma(itertools.chain([head[9:]], rest), size, head[4:9])


DECODERS: dict[int, Callable[[Pieces, int], Pieces]] = {
    STORED: unpacking.first,
    DEFLATE: unpacking.inflate,
    BZIP2: unpacking.unbzip2,
    LZMA: _unlzma,
    DEFLATE64: rare_decoders.inflate64,
    ZSTD: unpacking.unzstd,
    XZ: unpacking.unxz,
}


@native(keys=32, data=8)
def _decrypt_in_place(keys: Column, data: Column, count: Word) -> None:
    cipher = Cipher([cast(keys[k], 32) for k in range(3)])
    for i in loop(count):
        data[i] = cipher.decrypt(cast(data[i], 32))
    for k in range(3):
        keys[k] = cipher.keys[k]


@functools.cache
def _crc_table() -> list[int]:
    return [zlib.crc32(bytes([byte]), 0xFFFFFFFF) ^ 0xFFFFFFFF for byte in range(256)]


class HostCipher:
    """ZipCrypto on the host. Apart from long data, it shares no code with the kernels."""

    def __init__(self, password: bytes) -> None:
        self._keys: Sequence[int] = INITIAL
        self.encrypt(password)

    def encrypt(self, data: bytes) -> bytes:
        return self._run(data, decrypting=False)

    def decrypt(self, data: bytes) -> bytes:
        if len(data) <= SHORT:
            return self._run(data, decrypting=True)
        keys, text = np.array(self._keys, np.uint32), np.frombuffer(data, np.uint8).copy()
        _decrypt_in_place(keys, text, len(text))
        self._keys = keys.tolist()
        return text.tobytes()

    def _run(self, data: bytes, *, decrypting: bool) -> bytes:
        (x, y, z), table, result = self._keys, _crc_table(), bytearray()
        for byte in data:
            factor = z & 0xFFFF | 2
            result.append(other := byte ^ factor * (factor ^ 1) >> 8 & 0xFF)
            x = x >> 8 ^ table[x & 0xFF ^ (other if decrypting else byte)]
            y = (y + (x & 0xFF)) * MULTIPLIER + 1 & 0xFFFFFFFF
            z = z >> 8 ^ table[z & 0xFF ^ y >> 24]
        self._keys = x, y, z
        return bytes(result)


def passes_header(password: bytes, member: Member) -> HostCipher | None:
    """Return the cipher, ready for the data, if the check bytes are right."""
    cipher = HostCipher(password)
    end = int.from_bytes(cipher.decrypt(member.data[:HEADER])[-2:], "little")
    return cipher if any(not (end ^ check) & member.check_mask for check in member.checks) else None


def opens(password: bytes, member: Member, rest: Pieces = ()) -> bool:
    """Return whether the member passes every check that it allows. `rest` goes on where its `data` ends."""
    if (cipher := passes_header(password, member)) is None:
        return False
    if member.method not in DECODERS:
        return True
    cuts = (HEADER, 128, 1024, None)  # a wrong key mostly shows in the first bytes
    pieces = itertools.chain((member.data[start:end] for start, end in itertools.pairwise(cuts)), rest)
    decode, plain = DECODERS[member.method], map(cipher.decrypt, pieces)
    if member.totals is None:
        looked_at = len(member.data) // 2 - HEADER if member.method == LZMA else LOOKED_AT  # LZMA may have no end mark
        return len(member.data) < 2 * HEADER or unpacking.is_sound(decode(plain, looked_at))
    surplus = member.method != LZMA  # to see that the stream ends there, which LZMA need not mark
    return unpacking.has_crc(decode(plain, member.totals.size + surplus), *member.totals)


def require_proof(members: Sequence[Member]) -> None:
    """Raise unless these members, which a password opens, are enough to prove it."""
    if sum(member.evidence for member in members) < PROOF_BITS:
        raise Unprovable("some wrong passwords pass these checks too; a proof needs a whole member of 4 bytes or more")


def spell(members: Sequence[Member]) -> bytes:
    fields = [b"%x*%x" % (len(members), members[0].check_bytes)]
    for member in members:
        length = len(member.data)
        fields.append(b"2*0*%x*%x*%x*0*0" % (length, *member.totals) if member.totals else b"1*0")
        fields.append(b"%x*%x*%04x*%04x*%b" % (member.method, length, *member.checks, member.data.hex().encode()))
    return b"$pkzip2$%b*$/pkzip2$" % b"*".join(fields)


@functools.lru_cache(maxsize=16)
def read_members(text: bytes) -> tuple[Member, ...]:
    """Read `$pkzip2$count*check bytes*`, then the members. `$pkzip$` has one check value for each, not two."""
    tag = b"pkzip2$" if text.startswith(b"$pkzip2$") else b"pkzip$"
    if not text.endswith(b"*$/" + tag):
        raise BadHash(f"it is cut short: it should end in *$/{tag.decode()}")
    fields = iter(text[len(tag) + 1 : -len(tag) - 3].split(b"*"))

    def field(name: str) -> bytes:
        if (value := next(fields, None)) is None:
            raise BadHash(f"the {name} is missing")
        return value

    def number(name: str, least: int = 0, most: int = (1 << 64) - 1) -> int:
        return parsing.hex_number(field(name), name, least, most)

    def member(check_bytes: int) -> Member:
        kind, _ = number("data type", PARTIAL, IN_FILE), field("magic type")
        if kind == IN_FILE:
            raise BadHash("it only points into an archive; give keysift the archive itself")
        packed, totals = None, None
        if kind == WHOLE:
            packed, totals = number("packed size"), Totals(number("size"), number("CRC", 0, 0xFFFFFFFF))
            field("offset"), field("data offset")
        method, length = number("method", 0, 0xFFFF), number("data length", HEADER)
        checks = [number("check value", 0, 0xFFFF) for _ in range(2 if tag == b"pkzip2$" else 1)]
        data = parsing.from_hex(field("data"), "data", length)
        return Member(method, (checks[0], checks[-1]), check_bytes, data, totals if packed == length else None)

    count, check_bytes = number("member count", 1, MOST_MEMBERS), number("count of check bytes", 1, 2)
    members = tuple(member(check_bytes) for _ in range(count))
    if next(fields, None) is not None:
        raise BadHash("it has more fields than its members need")
    return members
