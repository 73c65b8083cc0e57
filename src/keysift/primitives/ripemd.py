"""RIPEMD-160, after the paper by Dobbertin, Bosselaers and Preneel."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ..backends.variants import KernelHints
from ..compiler import Word, function, rotl
from .merkle import Hash, choose, parity
from .sha1 import sha1

# The left line takes these in order, one for each round, and the right line in reverse.
MIXES: tuple[Callable[[Word, Word, Word], Word], ...] = (
    parity,
    choose,
    lambda x, y, z: (x | ~y) ^ z,
    lambda x, y, z: choose(z, x, y),
    lambda x, y, z: x ^ (y | ~z),
)
LEFT_CONSTANTS = (0, 0x5A827999, 0x6ED9EBA1, 0x8F1BBCDC, 0xA953FD4E)
RIGHT_CONSTANTS = (0x50A28BE6, 0x5C4DD124, 0x6D703EF3, 0x7A6D76E9, 0)
RHO = (7, 4, 13, 1, 10, 6, 15, 3, 12, 0, 9, 5, 2, 14, 11, 8)  # permutes the order of the words from round to round
# By round and by word of the message.
ROTATIONS = (
    (11, 14, 15, 12, 5, 8, 7, 9, 11, 13, 14, 15, 6, 7, 9, 8),
    (12, 13, 11, 15, 6, 9, 9, 7, 12, 15, 11, 13, 7, 8, 7, 7),
    (13, 15, 14, 11, 7, 7, 6, 8, 13, 14, 13, 12, 5, 5, 6, 9),
    (14, 11, 12, 14, 8, 6, 5, 5, 15, 12, 15, 14, 9, 9, 8, 6),
    (15, 12, 13, 13, 9, 5, 8, 6, 14, 11, 12, 11, 8, 6, 5, 5),
)


def _step(line: Sequence[Word], mix: Callable[[Word, Word, Word], Word], term: Word, rotation: int) -> Sequence[Word]:
    a, b, c, d, e = line
    return e, rotl(a + term + mix(b, c, d), rotation) + e, b, rotl(c, 10), d


@function
def _ripemd160(*words: Word) -> list[Word]:
    state, block = words[:5], words[5:]
    left: Sequence[Word] = state
    right: Sequence[Word] = state
    order = [(i, (9 * i + 5) % 16) for i in range(16)]  # the word that each line takes, step by step
    for number, rotations in enumerate(ROTATIONS):
        for i, j in order:
            left = _step(left, MIXES[number], block[i] + LEFT_CONSTANTS[number], rotations[i])
            right = _step(right, MIXES[4 - number], block[j] + RIGHT_CONSTANTS[number], rotations[j])
        order = [(RHO[i], RHO[j]) for i, j in order]
    return [state[(i + 1) % 5] + left[(i + 2) % 5] + right[(i + 3) % 5] for i in range(5)]


ripemd160 = Hash("ripemd160", _ripemd160, sha1.initial, 20, KernelHints(), big_endian=False, cost=3.5)
