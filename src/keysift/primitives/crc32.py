"""CRC-32 as in ISO 3309 and zlib. A register starts as START, takes bytes, and its complement is the checksum."""

from __future__ import annotations

import zlib

from ..compiler import Table, Word
from ..compiler.instructions import has_quick_tables

START = 0xFFFFFFFF
REMAINDERS = Table(zlib.crc32(bytes([byte]), START) ^ START for byte in range(256))


def crc32_byte(register: Word, byte: Word) -> Word:
    """Return the register after one more byte, of which only the low 8 bits count.

    Where look-ups are slow, as in vectors, there is no table.

    Eight steps of the division give a quotient, whose carry-less product with the polynomial, 0xEDB88320 / 128, is
    added. Neighbouring terms share `pair`, and terms too far apart to carry share an ordinary product.
    """
    low = register ^ byte
    if has_quick_tables():
        return register >> 8 ^ REMAINDERS[low & 0xFF]
    quotient = (low ^ low << 6) & 0xFF
    pair = quotient ^ quotient << 1
    pairs = pair * (1 << 23 | 1 << 13 | 1 << 1) ^ pair << 19 ^ pair << 16
    return register >> 8 ^ pairs ^ quotient * (1 << 22 | 1 << 12) ^ quotient << 8 ^ quotient >> 2
