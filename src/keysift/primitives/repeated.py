"""The hash of a string that is repeated many times, each time with a counter after it: 7z's key derivation."""

from __future__ import annotations

from ..compiler import (
    Array,
    Bytes,
    Var,
    Word,
    any_bits,
    bswap,
    funnel,
    join,
    long_stage,
    loop,
    select,
    when,
    word,
)
from .merkle import Hash

COUNTER = 8  # bytes, little-endian


class _Blocks:
    """The message's blocks, from number `first` on, in big-endian words.

    It keeps a stretch of the message that starts with a unit and is a block longer than one. Every block is found
    in there, once the counters are brought up to date, so the work for a block doesn't grow with the unit's length.
    """

    def __init__(self, unit: Bytes, first: Word) -> None:
        self.length, self.words = word(unit.length), Array(unit.capacity // 4 + 20)
        for i in loop(self.length // 4 + 18):
            self.words[i] = any_bits(unit.byte((4 * i + k) % self.length) << 24 - 8 * k for k in range(4))
        ahead = first % self.length * 64
        self.count, self.offset = Var(first // self.length * 64 + ahead // self.length), Var(ahead % self.length)

    def next(self) -> list[Word]:
        """Return the next block, after bringing the counters in it up to date."""
        offset, count = self.offset.value, Var(self.count.value)
        self.offset.value = offset + 64
        for place in loop(self.length - COUNTER, offset + 64, self.length):
            counter, shift = bswap(count.value), (place & 3) * 8
            self.words[place >> 2] = self.words[place >> 2] & ~(0xFFFFFFFF >> shift) | counter >> shift
            self.words[(place >> 2) + 1] = counter << 1 << 31 - shift
            count.value += 1
            finished = place + COUNTER <= offset + 64
            self.count.value += select(finished, 1, 0)
            self.offset.value -= select(finished, self.length, 0)
        words = self.words.read(17, offset >> 2)
        return [funnel(words[i], words[i + 1], (offset & 3) * 8) for i in range(16)]


def hash_of_repeats(hash_: Hash, text: Bytes, power: Word) -> Bytes:
    """Return the digest of 2 ** power repeats, at most 2 ** 24.

    The hash must be big-endian, with blocks of 64 bytes.
    """
    unit, state = join(text, bytes(COUNTER)).in_array(), Array.of(hash_.start())
    length = word(unit.length)
    low_bits, high_bits = length << power + 3, length >> 29 - power
    count, rest = funnel(high_bits, low_bits, 23), low_bits >> 3 & 63
    with long_stage(count) as (first, end):
        blocks = _Blocks(unit, first)
        for _ in loop(first, end):
            state.write(hash_.compress(*state.all(), *blocks.next()))

    tail, last = Array.of([0] * 32), select(rest < 56, 0, 16)
    with when(rest != 0):
        tail.write(select(rest >> 2 >= i, item, 0) for i, item in enumerate(_Blocks(unit, count).next()))
    shift = (rest & 3) * 8
    tail[rest >> 2] = tail[rest >> 2] & ~(0xFFFFFFFF >> shift) | 0x80000000 >> shift
    tail.write([high_bits, low_bits], last + 14)
    for start in loop(0, last + 16, 16):
        state.write(hash_.compress(*state.all(), *tail.read(16, start)))
    return hash_.digest(state.all())
