"""CAST-128, also called CAST5, with keys of 128 bits, after RFC 2144."""

from __future__ import annotations

import functools
import operator
import struct
from collections.abc import Sequence

from ..compiler import Array, Bytes, Table, Word, bswap, funnel, loop, select
from .cast5_boxes import BOXES

# The key schedule moves between two states, x and z. Each hex digit names a byte, and is looked up in S5 to S8.
# A new word takes an old word, four bytes (old ones for the first word, else new ones), and an old byte in a fifth box.
TO_Z = [(0, "DFCE", "8"), (2, "0213", "A"), (3, "7654", "9"), (1, "A9B8", "B")]
TO_X = [(2, "5746", "0"), (0, "0213", "2"), (1, "7654", "1"), (3, "A9B8", "3")]
SUBKEYS = ["89762 AB546 CD329 EF10C", "32CD8 10EFD 76893 54AB7", "32CD9 10EFC 76892 54AB6", "89763 AB547 CD328 EF10D"]


@functools.cache
def _boxes() -> Table:
    return Table(struct.unpack(">2048I", bytes.fromhex(BOXES)))


def _looked_up(state: Sequence[Word], digits: str, boxes: Sequence[int]) -> Word:
    places = (int(digit, 16) for digit in digits)
    values = (state[place // 4] >> 24 - place % 4 * 8 & 0xFF for place in places)
    return functools.reduce(operator.xor, (_boxes()[256 * box + x] for box, x in zip(boxes, values, strict=True)))


def _moved(old: Sequence[Word], steps: Sequence[tuple[int, str, str]]) -> list[Word]:
    new: list[Word] = []
    for (source, four, fifth), box in zip(steps, (6, 7, 4, 5), strict=True):
        new.append(old[source] ^ _looked_up(new or old, four, range(4, 8)) ^ _looked_up(old, fifth, [box]))
    return new


class Cast5:
    """The cipher under the first 16 bytes of a key. A block is two words of a string."""

    def __init__(self, key: Bytes) -> None:
        self._keys, kept = Array(32), Array.of(key.words(4, big_endian=True))
        for first in loop(0, 32, 16):
            state = kept.all()
            for group, subkeys in enumerate(SUBKEYS):
                state = _moved(state, TO_X if group % 2 else TO_Z)
                for i, digits in enumerate(subkeys.split()):
                    self._keys[first + 4 * group + i] = _looked_up(state, digits, [4, 5, 6, 7, 4 + i])
            kept.write(state)

    def encrypt(self, block: Sequence[Word]) -> list[Word]:
        state = Array.of([bswap(item) for item in block])
        for i in loop(16):
            (left, right), key, first, second = state.all(), self._keys[i], i % 3 == 0, i % 3 == 1
            keyed = select(first, key + right, select(second, key ^ right, key - right))
            turned = funnel(keyed, keyed, self._keys[16 + i] & 31)
            a, b, c, d = (_boxes()[256 * n + (turned >> 24 - 8 * n & 0xFF)] for n in range(4))
            state.write([right, left ^ select(first, (a ^ b) - c + d, select(second, a - b + c ^ d, (a + b ^ c) - d))])
        return [bswap(item) for item in reversed(state.all())]
