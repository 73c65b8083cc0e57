"""CRC-32 as in ISO 3309 and zlib. A register starts as START, takes bytes, and its complement is the checksum."""

from __future__ import annotations

import functools
import operator

from ..compiler import Table, Word

START = 0xFFFFFFFF
POLYNOMIAL = 0xEDB88320  # reflected


def _shifted(register: int, bits: int) -> int:
    for _ in range(bits):
        register = register >> 1 ^ (register & 1) * POLYNOMIAL
    return register


@functools.cache
def _table(places: int) -> Table:
    """What a low byte turns into when the register moves on by `places` bytes."""
    return Table(_shifted(byte, 8 * places) for byte in range(256))


def crc32_byte(register: Word, byte: Word) -> Word:
    """Only the low 8 bits of `byte` count."""
    return register >> 8 ^ _table(1)[(register ^ byte) & 0xFF]


def crc32_word(register: Word, item: Word) -> Word:
    """Four bytes, as a string's word holds them."""
    return functools.reduce(operator.xor, (_table(4 - i)[(register ^ item) >> 8 * i & 0xFF] for i in range(4)))
