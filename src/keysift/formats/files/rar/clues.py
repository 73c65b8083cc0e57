"""What a kernel checks in RAR's ciphertext: known bits, a small member's CRC, or a sound Huffman code."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Callable, Iterable
from enum import IntEnum
from typing import NamedTuple

from ....compiler import Array, Bytes, Value, Var, Word, any_bits, bswap, funnel, loop, maximum, minimum, select, when
from ....primitives.aes import RolledAes
from ....primitives.crc32 import START, crc32_byte
from ....primitives.xor import xor
from ... import parsing, references
from ...record import BadHash

BLOCK, HEAD = 16, 32  # known bits and Huffman codes lie in the first HEAD bytes
CODE_SYMBOLS, LONGEST_CODE = 20, 15  # of the code in which a compressed block gives its other codes
TINY = 8  # a stored member below this size proves too little, unless its padding is checked too
ONLY_A_PART = "the line holds only a part of the member: give keysift the archive itself"


class Test(IntEnum):
    """A test that a kernel can make of decrypted data."""

    NONE = 0
    CRC = 1
    LZ = 2  # RAR 3
    LZ_OR_PPM = 3
    LZ5 = 4


class Clue(NamedTuple):
    """A little ciphertext, with what is known of its plaintext."""

    data: bytes  # whole blocks of AES-CBC
    iv: bytes = b""  # if it isn't derived with the key
    known: bytes = b""  # the plaintext's first bytes, where `mask` has bits
    mask: bytes = b""
    test: Test = Test.NONE
    size: int = 0  # of the plaintext that `crc` covers
    crc: int = 0

    @staticmethod
    def of_padding(iv: bytes, end: bytes, size: int) -> Clue:
        """Return the clue that padding gives.

        A stored member of `size` bytes is padded with zeros. `end` is its last two blocks, or its only one.
        """
        mask = (b"\xff" * (-size % BLOCK)).rjust(BLOCK, b"\0")
        return Clue(end[-BLOCK:], end[-2 * BLOCK : -BLOCK] or iv, mask=mask)

    def packed(self, room: int) -> bytes:
        """Return the clue as a record's digest, with `room` bytes for the data."""
        fields = self.known, self.mask, self.test, self.size, self.crc, bool(self.iv), self.iv, self.data
        return struct.pack(f"<{HEAD}s{HEAD}s4I{BLOCK}s{room}s", *fields)


KNOWN, MASK, TEST, SIZE, CRC, HAS_IV, IV, DATA = 0, 8, 16, 17, 18, 19, 20, 24  # places in a digest, in words


def fits(key: Bytes, derived_iv: Bytes, read: Callable[[Value], Word]) -> Word:
    cipher, test, size = RolledAes(key, key.length), read(TEST), read(SIZE)
    chain = Array.of([select(read(HAS_IV) != 0, read(IV + i), item) for i, item in enumerate(derived_iv.words(4))])
    head, plain, crc = Array.of([0] * (HEAD // 4 + 1)), Array(4), Var(START)
    for done in loop(0, maximum(size, HEAD), BLOCK):
        block = [read(DATA + (done >> 2) + i) for i in range(4)]
        plain.write(xor(cipher.decrypt(block), chain.all()))
        chain.write(block)
        with when(done < HEAD):
            head.write(plain.all(), done >> 2)
        for i in loop(done, minimum(done + BLOCK, size)):
            crc.value = crc32_byte(crc.value, plain[i >> 2 & 3] >> (i & 3) * 8)

    # A RAR 3 block starts with bits for PPMd and for keeping the last block's codes. A RAR 5 block starts with
    # flags, a check byte, and one to three bytes of size.
    first = head[0]
    size_bytes = minimum(first >> 3 & 3, 2) + 1
    block_size = funnel(head[1], first, 16) & (1 << 8 * size_bytes) - 1
    check = first ^ first >> 8 ^ block_size ^ block_size >> 8 ^ block_size >> 16
    starts_lz = select(test == Test.LZ5, (first & 0x80 != 0) & (check & 0xFF == 0x5A), first & 0xC0 == 0)
    lz = starts_lz & _complete_code(head, select(test == Test.LZ5, 16 + 8 * size_bytes, 2))
    ppm = (first & 0x80A0 == 0xA0) & (first & 0x1F != 0)  # a new model, of order 2 or more, in up to 128 MB
    passed = (test == Test.NONE) | (test == Test.CRC) & (~crc.value == read(CRC))
    passed |= (test >= Test.LZ) & lz | (test == Test.LZ_OR_PPM) & ppm
    return passed & (any_bits(head[i] & read(MASK + i) ^ read(KNOWN + i) for i in range(HEAD // 4)) == 0)


def _complete_code(head: Array, first_bit: Word) -> Word:
    """Return whether the code lengths there fill the code space exactly, as about 1 in 10,000 random ones do.

    Each has four bits. After 15 come four more: 0 for that length, or else a count, less 2, of unused symbols.
    """
    bit, symbols, space = Var(first_bit), Var(0), Var(0)
    for _ in loop(CODE_SYMBOLS):
        bits = funnel(bswap(head[bit.value >> 5]), bswap(head[(bit.value >> 5) + 1]), bit.value & 31)
        length, count = bits >> 28, bits >> 24 & 15
        unused = (length == LONGEST_CODE) & (count != 0)
        space.value += select((symbols.value < CODE_SYMBOLS) & (length != 0) & ~unused, 1 << LONGEST_CODE >> length, 0)
        symbols.value += select(unused, count + 2, 1)
        bit.value += select(length == LONGEST_CODE, 8, 4)
    return space.value == 1 << LONGEST_CODE


def read_blocks(text: bytes, size: int | None = None) -> bytes:
    data = parsing.from_hex(text, "ciphertext", size)
    if not data or len(data) % BLOCK:
        raise BadHash(f"the ciphertext has {len(data)} bytes, which are not whole blocks of {BLOCK}")
    return data


def take_stored(plain: Iterable[bytes], size: int, take: Callable[[bytes], object]) -> bool:
    """Hand a stored member's bytes to `take`, unless its padding shows the key to be wrong."""
    for number, chunk in enumerate(plain):
        if number == 0 and size < TINY and any(chunk[size:BLOCK]):
            return False
        take(chunk[:size])
        size = max(size - len(chunk), 0)
    return not size


def sample_clues(key: bytes, iv: bytes, *tests: Test) -> list[Clue]:
    """Return a made-up clue for each test. Its last known bytes see to it that no other key fits."""
    code = bytes.fromhex("1f12345f06789abcdef00000")
    starts = {
        Test.LZ: (int.from_bytes(code) << 6).to_bytes(len(code) + 1),
        Test.LZ_OR_PPM: b"\xa7\x18",
        Test.LZ5: bytes([0xCB, 0x5A ^ 0xCB ^ 7 ^ 9, 7, 9]) + code,
    }
    clues = []
    for test in tests:
        plain = starts.get(test, b"").ljust(HEAD + BLOCK, b"k")
        data = references.cbc_encryptor(key, iv)(plain)
        size = (HEAD + 5) * (test == Test.CRC)
        known, mask = ((byte * 8).rjust(HEAD, b"\0") for byte in (b"k", b"\xff"))
        clues.append(Clue(data, iv, known, mask, test, size, zlib.crc32(plain[:size])))
    return clues
