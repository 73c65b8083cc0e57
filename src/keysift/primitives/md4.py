"""MD4, after RFC 1320."""

from __future__ import annotations

from math import isqrt

from ..backends.variants import KernelHints
from ..compiler import Word, function, rotl
from .merkle import Hash, choose, majority, parity

INITIAL = (0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476)
ROUNDS = (  # function, constant, order of the message words, rotations
    (choose, 0, range(16), (3, 7, 11, 19)),
    (majority, isqrt(2 << 60), [i // 4 + i % 4 * 4 for i in range(16)], (3, 5, 9, 13)),
    (parity, isqrt(3 << 60), [int(f"{i:04b}"[::-1], 2) for i in range(16)], (3, 9, 11, 15)),
)


@function
def _md4(*words: Word) -> list[Word]:
    state, block = words[:4], words[4:]
    a, b, c, d = state
    for mix, constant, order, rotations in ROUNDS:
        for i, k in enumerate(order):
            a, b, c, d = d, rotl(a + block[k] + constant + mix(b, c, d), rotations[i % 4]), b, c
    return [old + new for old, new in zip(state, (a, b, c, d), strict=True)]


md4 = Hash("md4", _md4, INITIAL, 16, KernelHints(chains=4), big_endian=False, cost=0.7)
