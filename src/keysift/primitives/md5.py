"""MD5, after RFC 1321."""

from __future__ import annotations

from collections.abc import Callable
from math import sin

from ..backends.variants import KernelHints
from ..compiler import Word, function, rotl
from .md4 import INITIAL
from .merkle import Hash, choose, parity

SINES = [int(abs(sin(i + 1)) * 2**32) for i in range(64)]
ROUNDS: tuple[tuple[Callable[[Word, Word, Word], Word], int, int, tuple[int, ...]], ...] = (
    # function, first message word, stride through the message, rotations
    (choose, 0, 1, (7, 12, 17, 22)),
    (lambda x, y, z: choose(z, x, y), 1, 5, (5, 9, 14, 20)),
    (parity, 5, 3, (4, 11, 16, 23)),
    (lambda x, y, z: y ^ (x | ~z), 0, 7, (6, 10, 15, 21)),
)


@function
def _md5(*words: Word) -> list[Word]:
    state, block = words[:4], words[4:]
    a, b, c, d = state
    for number, (mix, first, stride, rotations) in enumerate(ROUNDS):
        for i in range(16):
            total = a + block[(first + stride * i) % 16] + SINES[16 * number + i] + mix(b, c, d)
            a, b, c, d = d, b + rotl(total, rotations[i % 4]), b, c
    return [old + new for old, new in zip(state, (a, b, c, d), strict=True)]


md5 = Hash("md5", _md5, INITIAL, 16, KernelHints(chains=4), big_endian=False, cost=1)
