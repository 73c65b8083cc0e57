"""DES (FIPS 46-3), bitsliced: a *plane* is a word that holds the same bit of 32 different blocks or keys.

Permutations then cost nothing, and an S-box is a circuit. Bits are numbered from 0, the leftmost first.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from ..backends.variants import KernelHints
from ..compiler import Array, Table, Value, Word, gate, long_loop, loop, word
from ..compiler.instructions import has_any_gate
from ..compiler.ir import GATE_COLUMNS
from .circuits import formula, gates_of
from .des_circuits import ANY_GATES, SIMPLE_GATES

HALF_KEY = 28
KERNEL_HINTS = KernelHints(bitsliced=True, shared_bytes=4 * 4 * HALF_KEY)
COST = 0.56  # of one encryption, in MD5 blocks
LOW_BITS = [(byte, bit) for byte in range(8) for bit in range(6, -1, -1)]  # of eight bytes, those that crypt takes


def _from_one(*places: int) -> list[int]:
    return [place - 1 for place in places]


INITIAL = [first - 8 * i for first in (57, 59, 61, 63, 56, 58, 60, 62) for i in range(8)]
EXPANSION = [(4 * box + i - 1) % 32 for box in range(8) for i in range(6)]
PERMUTATION = _from_one(
    16, 7, 20, 21, 29, 12, 28, 17, 1, 15, 23, 26, 5, 18, 31, 10,
    2, 8, 24, 14, 32, 27, 3, 9, 19, 13, 30, 6, 22, 11, 4, 25,
)  # fmt: skip
CHOICE_1 = [
    8 * row + column
    for column, rows in ((0, 8), (1, 8), (2, 8), (3, 4), (6, 8), (5, 8), (4, 8))
    for row in range(7, 7 - rows, -1)
] + [27, 19, 11, 3]
CHOICE_2 = _from_one(
    14, 17, 11, 24, 1, 5, 3, 28, 15, 6, 21, 10, 23, 19, 12, 4, 26, 8, 16, 7, 27, 20, 13, 2,
    41, 52, 31, 37, 47, 55, 30, 40, 51, 45, 33, 48, 44, 49, 39, 56, 34, 53, 46, 42, 50, 36, 29, 32,
)  # fmt: skip
ROTATIONS = Table(itertools.accumulate((1, 1, 2, 2, 2, 2, 2, 2, 1, 2, 2, 2, 2, 2, 2, 1)), 64)


def substitute(box: int, inputs: Sequence[Word], onto: Sequence[Word]) -> list[Word]:
    """Pass six planes through an S-box, and return its four outputs XORed with `onto`."""
    signals, gates = list(inputs), gates_of((ANY_GATES if has_any_gate() else SIMPLE_GATES)[box])
    for wires, table in gates[:-4]:
        signals.append(gate(formula(table), *(signals[wire] for wire in wires)))
    return [
        gate(formula(table ^ GATE_COLUMNS[0]), plane, signals[b], signals[c])
        for ((_, b, c), table), plane in zip(gates[-4:], onto, strict=True)
    ]


class Keys:
    """The planes of the keys.

    Each half is stored twice in a row, so rotating it only moves the place where a round reads.
    """

    def __init__(self) -> None:
        self._planes = Array(4 * HALF_KEY, shared=True)

    @staticmethod
    def _place(chosen: int) -> int:
        return chosen + chosen // HALF_KEY * HALF_KEY

    def __getitem__(self, bit: int) -> Word:
        """Return the plane of one key bit. The bits are numbered 0 to 55, without those for parity."""
        return self._planes[self._place(CHOICE_1.index(bit + bit // 7))]

    def __setitem__(self, bit: int, plane: Word) -> None:
        place = self._place(CHOICE_1.index(bit + bit // 7))
        self._planes[place] = self._planes[place + HALF_KEY] = plane

    def of_round(self, rotation: Word, box: int) -> list[Word]:
        """Return the six key planes of one S-box, in the round whose halves are rotated by `rotation`."""
        return [self._planes[rotation + self._place(chosen)] for chosen in CHOICE_2[6 * box : 6 * box + 6]]


def _round(changed: list[Word], other: list[Word], keys: Keys, rotation: Word, salt: Sequence[Word]) -> None:
    def keyed(place: int, key: Word) -> Word:
        plane, pair = other[EXPANSION[place]], place % 24
        if pair >= len(salt):
            return plane ^ key
        swap = gate(lambda a, b, c: (a ^ b) & c, other[EXPANSION[pair]], other[EXPANSION[pair + 24]], salt[pair])
        return gate(lambda a, b, c: a ^ b ^ c, plane, swap, key)

    # Boxes that the salt couples stand together.
    for box in (0, 4, 1, 5, 2, 6, 3, 7) if len(salt) > 12 else (0, 4, 1, 5, 2, 3, 6, 7):
        inputs = [keyed(6 * box + i, key) for i, key in enumerate(keys.of_round(rotation, box))]
        places = [PERMUTATION.index(4 * box + i) for i in range(4)]
        for place, plane in zip(places, substitute(box, inputs, [changed[place] for place in places]), strict=True):
            changed[place] = plane


def _two_rounds(halves: Sequence[Array], keys: Keys, pair: Value, salt: Sequence[Word]) -> list[list[Word]]:
    """Return the left and the right half after one of the eight pairs of rounds."""
    left, right = (half.all() for half in halves)
    _round(left, right, keys, ROTATIONS[2 * pair], salt)
    _round(right, left, keys, ROTATIONS[2 * pair + 1], salt)
    return [left, right]


def encrypt(keys: Keys, block: int, times: Value = 1, salt: Sequence[Word] = ()) -> list[Word]:
    """Encrypt one block under all the keys. Where plane i of `salt` is set, bits i and i + 24 of the expansion swap.

    If `times` is known only at run time, the encryptions are a long loop.
    """

    def store(values: Sequence[list[Word]]) -> None:
        for half, planes in zip(halves, values, strict=True):
            half.write(planes)

    start = [word(-(block >> 63 - bit & 1)) for bit in INITIAL]
    halves = [Array.of(start[:32]), Array.of(start[32:])]  # a larger array wouldn't stay in registers in a long loop
    if isinstance(times, Word) or times > 1:
        for _ in long_loop(times) if isinstance(times, Word) else loop(times):
            for pair in loop(8):
                store(_two_rounds(halves, keys, pair, salt))
            store([half.all() for half in reversed(halves)])
        first, second = (half.all() for half in halves)
    else:  # the last pair stands outside the loop, so that a search can put off the planes that it compares later
        for pair in loop(7):
            store(_two_rounds(halves, keys, pair, salt))
        second, first = _two_rounds(halves, keys, 7, salt)
    return [(first + second)[INITIAL.index(bit)] for bit in range(64)]
