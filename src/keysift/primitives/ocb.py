"""Decryption of a few whole blocks in OCB mode, after RFC 7253, with tags of 128 bits."""

from __future__ import annotations

from collections.abc import Sequence

from ..compiler import Array, Bytes, Word, bswap, funnel, word
from .aes import RolledAes, doubled
from .xor import xor


def nonce_block(nonce: bytes) -> bytes:
    """Return a nonce of up to 15 bytes as the block that `Ocb` takes."""
    return (b"\1" + nonce).rjust(16, b"\0")


class Ocb:
    """The decryption of one message, of up to two blocks."""

    def __init__(self, cipher: RolledAes, nonce: Sequence[Word]) -> None:
        self._cipher, self._star = cipher, cipher.encrypt([word(0)] * 4)
        self._dollar = doubled(self._star)
        bottom = nonce[3] >> 24 & 63
        top = [bswap(item) for item in cipher.encrypt([*nonce[:3], nonce[3] & 0xC0FFFFFF])]
        stretch = Array.of([*top, *(top[i] ^ funnel(top[i], top[i + 1], 8) for i in range(2))]).read(5, bottom >> 5)
        self._offset = Array.of([bswap(funnel(stretch[i], stretch[i + 1], bottom & 31)) for i in range(4)])
        self._checksum = Array.of([0] * 4)

    def decrypt(self, block: Sequence[Word], *, second: bool = False) -> list[Word]:
        step = doubled(self._dollar)
        offset = xor(self._offset.all(), doubled(step) if second else step)
        plain = xor(self._cipher.decrypt(xor(block, offset)), offset)
        self._offset.write(offset)
        self._checksum.write(xor(self._checksum.all(), plain))
        return plain

    def tag(self, associated: Word) -> list[Word]:
        """Return the tag of what has been decrypted, with four bytes of associated data."""
        hashed = self._cipher.encrypt(xor(Bytes.of_words([associated, 0x80, 0, 0]).words(), self._star))
        return xor(self._cipher.encrypt(xor(xor(self._checksum.all(), self._offset.all()), self._dollar)), hashed)
