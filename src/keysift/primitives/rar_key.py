"""RAR 3's key derivation: one SHA-1 of the password, the salt and a three-byte counter, many times over.

The key is the digest. The IV is one byte from each of 16 digests that are taken along the way.
"""

from __future__ import annotations

from collections.abc import Sequence

from ..compiler import (
    Array,
    Bytes,
    Value,
    Var,
    Word,
    bswap,
    funnel,
    hot,
    join,
    long_loop,
    loop,
    rotl,
    select,
    when,
    word,
)
from .sha1 import sha1

IV_SIZE, COUNTER_SIZE, BLOCK = 16, 3, 64


class _Message:
    """One period of the message and a block more, in big-endian words, so that any block can be read in one piece."""

    def __init__(self, seed: Bytes) -> None:
        self.seed_length, self.period = word(seed.length), word(seed.length + COUNTER_SIZE)
        size = (seed.capacity + COUNTER_SIZE + 2 * BLOCK) // 4 + 2
        self._words, unit = Array(size), join(seed, bytes(COUNTER_SIZE)).in_array()
        for i in loop(size):
            item = Var(0)
            for place in loop(4 * i, 4 * i + 4):
                item.value = item.value << 8 | unit.byte(place % self.period)
            self._words[i] = item.value

    def block(self, offset: Word, number: Word) -> list[Word]:
        """Return the block that starts `offset` bytes into the period with this number."""
        counter = Var(number)
        for place in loop(self.seed_length, offset + BLOCK, self.period):
            self._put(place, [bswap(counter.value)], COUNTER_SIZE)
            counter.value += 1
        words = self._words.read(17, offset >> 2)
        return [funnel(words[i], words[i + 1], (offset & 3) * 8) for i in range(16)]

    def overwrite(self, offset: Word, block: Sequence[Word]) -> None:
        """Change the seed as RAR's SHA-1 does.

        It expands a block in place if that lies whole in the seed, after the seed's first byte.
        """
        with when((offset != 0) & (offset + BLOCK <= self.seed_length)):
            words = [bswap(item) for item in _expanded(block)]
            for place in loop(offset, self.period + BLOCK, self.period):
                self._put(place, words, BLOCK)

    def _put(self, place: Word, words: Sequence[Value], size: int) -> None:
        """Write `size` bytes at any byte position. The bytes of `words` past `size` are zero."""
        first, shift = place >> 2, (place & 3) * 8
        masks = [(0xFFFFFFFF << 8 * max(4 * i + 4 - size, 0)) & 0xFFFFFFFF for i in range(len(words))]

        def shifted(items: Sequence[Value], i: int) -> Word:
            before, item = word(items[i - 1] if i else 0), word(items[i] if i < len(items) else 0)
            return item >> shift | before << 8 << 24 - shift

        for i in range(len(words) + 1):
            kept = 0 if 0 < i < size // 4 else self._words[first + i] & ~shifted(masks, i)
            self._words[first + i] = shifted(words, i) | kept


def _expanded(block: Sequence[Word]) -> list[Word]:
    """Return the last 16 words of SHA-1's message schedule."""
    w = list(block)
    while len(w) < 80:
        w.append(rotl(w[-16] ^ w[-14] ^ w[-8] ^ w[-3], 1))
    return w[-16:]


def _finished(state: Sequence[Word], block: Sequence[Word], length: Word) -> Sequence[Word]:
    """Return the digest of a message that ends in `block`."""
    used, shift = length >> 2 & 15, (length & 3) * 8
    words, running = Array.of([*block, *[0] * 16]), Array.of(state)
    words[used] = words[used] & ~(0xFFFFFFFF >> shift) | 0x80000000 >> shift
    for i in loop(used + 1, 16):
        words[i] = 0
    end = select(used < 14, 16, 32)
    words[end - 1] = length * 8
    for first in loop(0, end, 16):
        running.write(sha1.compress(*running.all(), *words.read(16, first)))
    return running.all()


def rar3_key(seed: Bytes, stretch: Word) -> Bytes:
    """Return the AES key, then the IV.

    `stretch`, at least 8, is the number of rounds from one byte of the IV to the next.
    """
    message, state = _Message(seed), Array.of(sha1.start())
    period, length = message.period, message.period * stretch * IV_SIZE
    offset, number, due = Var(0), Var(0), Var(period)
    key, iv = Array.of([0] * 4), Array.of([0] * 4)
    for i in long_loop(length // BLOCK + 1):
        block = message.block(offset.value, number.value)
        with when(due.value // BLOCK == i, rare=True), hot(False):
            digest = _finished(state.all(), block, due.value)
            key.write(digest[:4])
            with when(due.value != length):
                words = [*iv.all(), digest[4]]
                iv.write([funnel(words[k + 1], words[k], 24) for k in range(4)])
            following = due.value + stretch * period
            due.value = select(following < length, following, length)
        state.write(sha1.compress(*state.all(), *block))
        if seed.capacity > BLOCK:
            message.overwrite(offset.value, block)
        end = offset.value + BLOCK % period
        number.value += BLOCK // period + select(end < period, 0, 1)
        offset.value = select(end < period, end, end - period)
    return Bytes.of_words([*key.all(), *iv.all()])
