"""Blowfish, with the salted key schedule of Provos and Mazieres' "A Future-Adaptable Password Scheme"."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from ..backends.variants import KernelHints
from ..compiler import Array, Table, Var, Word, loop, select, when
from .xor import xor

SUBKEYS, BOX_WORDS = 18, 4 * 256
KERNEL_HINTS = KernelHints(scalar=True, multiply_pipe=False, shared_bytes=4 * BOX_WORDS)


@functools.cache
def _pi() -> Table:
    """Return the fraction of pi, in words, by Machin's formula."""
    count, guard = SUBKEYS + BOX_WORDS, 64

    def arctan_of_inverse(x: int) -> int:
        total, power, n = 0, (1 << 32 * count + guard) // x, 1
        while power:
            total += power // n if n % 4 == 1 else -(power // n)
            power, n = power // (x * x), n + 2
        return total

    pi = 16 * arctan_of_inverse(5) - 4 * arctan_of_inverse(239) >> guard
    return Table(pi >> 32 * (count - 1 - i) & 0xFFFFFFFF for i in range(count))


class Blowfish:
    """The subkeys and S-boxes, which start as the digits of pi. A kernel needs the `shared_bytes` of KERNEL_HINTS."""

    def __init__(self) -> None:
        self.subkeys = Array.of(_pi().read(SUBKEYS))
        self.boxes = Array(BOX_WORDS, shared=True)
        self._fill_boxes()

    def _fill_boxes(self) -> None:
        for i in loop(BOX_WORDS):
            self.boxes[i] = _pi()[SUBKEYS + i]

    def reset(self) -> None:
        """Go back to the digits of pi."""
        self.subkeys.write(_pi().read(SUBKEYS))
        self._fill_boxes()

    def encrypt(self, left: Word, right: Word) -> tuple[Word, Word]:
        return self.encrypt_each([(left, right)])[0]

    def encrypt_each(self, blocks: Sequence[tuple[Word, Word]]) -> list[tuple[Word, Word]]:
        """Encrypt several blocks round by round, so that they wait for their S-boxes together."""
        blocks = [(left ^ self.subkeys[0], right) for left, right in blocks]
        for i in range(1, SUBKEYS - 1):
            blocks = [(self._round(i, left, right), left) for left, right in blocks]
        return [(right ^ self.subkeys[SUBKEYS - 1], left) for left, right in blocks]

    def _round(self, number: int, left: Word, right: Word) -> Word:
        a, b, c, d = (self.boxes[256 * n + (left >> 24 - 8 * n & 0xFF if n else left >> 24)] for n in range(4))
        return right ^ self.subkeys[number] ^ ((a + b ^ c) + d)

    def expand(self, key: Sequence[Word], salt: Sequence[Word] = ()) -> None:
        """Run the key schedule on the present state. `key` has a word for each subkey; `salt` has 0, 4 or 16."""
        self.subkeys.write(xor(self.subkeys.all(), key))
        left, right = Var(0), Var(0)
        long_salt = Array.of(salt) if len(salt) > 4 else None

        def advance(position: Word) -> tuple[Word, Word]:
            block = left.value, right.value
            if long_salt:
                block = block[0] ^ long_salt[position & 15], block[1] ^ long_salt[position + 1 & 15]
            elif salt:
                first = position & 2 == 0
                block = block[0] ^ select(first, salt[0], salt[2]), block[1] ^ select(first, salt[1], salt[3])
            left.value, right.value = block = self.encrypt(*block)
            return block

        for i in loop(0, SUBKEYS, 2):
            block = advance(i)
            for place in range(0, SUBKEYS, 2):  # constant indices keep the subkeys in registers
                with when(i == place):
                    self.subkeys.write(block, place)
        for i in loop(0, BOX_WORDS, 2):
            self.boxes.write(advance(i + SUBKEYS), i)
