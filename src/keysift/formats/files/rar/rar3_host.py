"""RAR 3 on the host: the key, from hashlib's SHA-1, and the exact checks of a header and of a member."""

from __future__ import annotations

import functools
import hashlib
import itertools
import operator
import struct
import zlib
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from ...references import cbc_decryptor, utf16
from .clues import take_stored
from .libarchive import doubt_refusal, unpack

SIGNATURE = b"Rar!\x1a\x07\x00"
SALT_SIZE, LONGEST_PASSWORD = 8, 254  # bytes of UTF-16; RAR drops the rest
STRETCH = 1 << 14  # a sixteenth of the rounds
MAIN, FILE, SERVICE, END = 0x73, 0x74, 0x7A, 0x7B  # kinds of header
STORED, BEST = 0x30, 0x35  # methods
HEADER = struct.Struct("<HBHH")  # CRC, kind, flags, size
FILE_FIELDS = struct.Struct("<IIBIIBBHI")  # packed size, size, system, CRC, time, version, method, name's size, mode
LARGE, HAS_DATA, LARGEST_WINDOW = 0x100, 0x8000, 0xC0  # flags


def _expanded(block: bytes) -> int:
    w = list(struct.unpack(">16I", block))
    while len(w) < 80:
        mixed = w[-3] ^ w[-8] ^ w[-14] ^ w[-16]
        w.append((mixed << 1 | mixed >> 31) & 0xFFFFFFFF)
    return int.from_bytes(struct.pack("<16I", *w[-16:]))


@functools.cache
def _expansions() -> list[list[int]]:
    """Return each byte's share, at each place, in what RAR's SHA-1 leaves in place of a block.

    What it leaves is linear in the block.
    """
    tables = []
    for place in reversed(range(64)):
        table = [0]
        for bit in range(8):
            share = _expanded((1 << 8 * place + bit).to_bytes(64))
            table += [entry ^ share for entry in table]
        tables.append(table)
    return tables


def _rounds(seed: bytearray, first: int, end: int) -> bytes:
    """Return the message of these rounds. Hashing it changes a long seed."""
    rows = np.empty((end - first, len(seed) + 3), np.uint8)
    rows[:, -3:] = np.arange(first, end, dtype="<u4").view(np.uint8).reshape(-1, 4)[:, :3]
    rows[:, :-3] = seed
    for number in range(first, end) if len(seed) > 64 else ():
        rows[number - first, :-3] = seed
        for start in range(64 - number * (len(seed) + 3) % 64, len(seed) - 63, 64):
            shares = map(operator.getitem, _expansions(), seed[start : start + 64])
            seed[start : start + 64] = functools.reduce(operator.xor, shares).to_bytes(64)
    return rows.tobytes()


@functools.lru_cache(maxsize=8)
def key_and_iv(password: bytes, salt: bytes, stretch: int = STRETCH) -> tuple[bytes, bytes]:
    if len(salt) != SALT_SIZE:
        raise ValueError("a RAR 3 salt has 8 bytes")
    seed, state, iv = bytearray(utf16(password)[:LONGEST_PASSWORD] + salt), hashlib.sha1(), b""
    for first in range(0, 16 * stretch, stretch):
        state.update(_rounds(seed, first, first + 1))
        iv += state.digest()[-1:]
        state.update(_rounds(seed, first + 1, first + stretch))
    return struct.pack("<4I", *struct.unpack_from(">4I", state.digest())), iv


def opener(password: bytes, salt: bytes) -> Callable[[bytes], bytes]:
    return cbc_decryptor(*key_and_iv(password, salt))


def header_is_sound(plain: bytes) -> bool:
    crc, _, _, size = HEADER.unpack_from(plain)
    return HEADER.size <= size <= len(plain) and bool(zlib.crc32(plain[2:size]) & 0xFFFF == crc)


def header(kind: int, flags: int, body: bytes = b"") -> bytes:
    covered = HEADER.pack(0, kind, flags, HEADER.size + len(body))[2:] + body
    return struct.pack("<H", zlib.crc32(covered) & 0xFFFF) + covered


LAST_HEADER = header(END, 0x4000)


class Member(NamedTuple):
    """An encrypted member of a RAR 3 archive."""

    salt: bytes
    crc: int
    packed_size: int
    size: int
    method: int

    def opens(self, password: bytes, ciphertext: Iterable[bytes], end: bytes) -> bool:
        """Return whether the password opens the member. `end` has the last two blocks of the ciphertext."""
        plain, crc = map(opener(password, self.salt), ciphertext), 0

        def take(chunk: bytes) -> None:
            nonlocal crc
            crc = zlib.crc32(chunk, crc)

        if self.method == STORED:
            return take_stored(plain, self.size, take) and crc == self.crc
        whole = unpack(itertools.chain([self._headers()], plain, [LAST_HEADER]), self.size, take)
        if whole and crc == self.crc:
            return True
        doubt_refusal(key_and_iv(password, self.salt)[0], end, self.size * whole)
        return False

    def starts_soundly(self, password: bytes, ciphertext: Iterable[bytes], size: int) -> bool:
        """Return whether the password unpacks so many bytes of a compressed member."""
        plain = map(opener(password, self.salt), ciphertext)
        return unpack(itertools.chain([self._headers()], plain, [LAST_HEADER]), size, lambda _: None)

    def _headers(self) -> bytes:
        """Return the headers of an unencrypted archive with only this member."""
        (packed_high, packed), (high, size) = divmod(self.packed_size, 1 << 32), divmod(self.size, 1 << 32)
        fields = FILE_FIELDS.pack(packed, size, 3, self.crc, 0, 29, self.method, 1, 0o100600)
        fields += struct.pack("<II", packed_high, high) + b"m"
        return SIGNATURE + header(MAIN, 0, bytes(6)) + header(FILE, HAS_DATA | LARGE | LARGEST_WINDOW, fields)
