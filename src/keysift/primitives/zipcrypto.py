"""PKWARE's traditional stream cipher, after section 6.1 of the ZIP specification (APPNOTE)."""

from __future__ import annotations

from collections.abc import Sequence

from ..compiler import Array, Bytes, Value, Word, loop
from .crc32 import crc32_byte

INITIAL = (0x12345678, 0x23456789, 0x34567890)
MULTIPLIER = 134775813


class Cipher:
    """The cipher's state of three keys."""

    def __init__(self, keys: Sequence[Value]) -> None:
        self.keys = Array.of(keys)

    def absorb(self, byte: Word) -> None:
        """Update the keys with a byte of the password or the plaintext. Only the low 8 bits of `byte` count."""
        first = crc32_byte(self.keys[0], byte)
        second = (self.keys[1] + (first & 0xFF)) * MULTIPLIER + 1
        self.keys.write([first, second, crc32_byte(self.keys[2], second >> 24)])

    def decrypt(self, byte: Word) -> Word:
        """Return the next byte of plaintext. Only the low 8 bits of `byte` count."""
        factor = self.keys[2] | 2
        plain = (byte ^ factor * (factor ^ 1) >> 8) & 0xFF
        self.absorb(plain)
        return plain


def keys_of(password: Bytes) -> Bytes:
    """Return the three keys that a password gives."""
    cipher = Cipher(INITIAL)
    for i in range(password.capacity) if password.fixed else loop(password.length):
        cipher.absorb(password.byte(i))
    return Bytes.of_words(cipher.keys.all())
