"""The key derivation of PKCS#12, after appendix B of RFC 7292, and the big-endian UTF-16 that it and Java hash."""

from __future__ import annotations

from ..compiler import Array, Bytes, Value, Var, Word, bswap, join, long_loop, loop, select, word
from .merkle import Hash

KEY, IV, MAC_KEY = 1, 2, 3  # the purposes


def big_endian_text(text: Bytes) -> Bytes:
    """Return UTF-16 with the bytes of each unit swapped."""

    def swapped(index: Value) -> Word:
        item = text.at(index)
        return (item & 0x00FF00FF) << 8 | item >> 8 & 0x00FF00FF

    return Bytes(swapped, text.length, text.capacity)


def iterated(hash_: Hash, digest: Bytes, count: Value) -> Bytes:
    """Return a digest after hashing it `count` more times, in a long loop."""
    latest = Array.of(hash_.words(digest))
    for _ in long_loop(count):
        latest.write(hash_.words(hash_(hash_.digest(latest.all()))))
    return hash_.digest(latest.all())


class Pkcs12Kdf:
    """The derivation for one password, in big-endian UTF-16 without its closing zero, and one salt."""

    def __init__(self, hash_: Hash, password: Bytes, salt: Bytes) -> None:
        self.hash, size = hash_, hash_.block_size
        parts = salt.in_array(), join(password, bytes(2)).in_array()
        self._input, self._count = Array(sum(-(-part.capacity // size) for part in parts) * size // 4), word(0)
        for part in parts:  # each is repeated to fill whole blocks
            count, at, item = (word(part.length) + size - 1) // size * (size // 4), Var(0), Var(0)
            for i in loop(4 * count):
                item.value = item.value >> 8 | part.byte(at.value) << 24
                self._input[self._count + (i >> 2)] = item.value
                at.value = select(at.value + 1 == part.length, 0, at.value + 1)
            self._count += count

    def start(self, purpose: int) -> Bytes:
        """Return the first round of a block of output. `iterated` does the others."""
        hash_, size = self.hash, self.hash.block_size // 4
        state = Array.of(hash_.absorb(hash_.start(), [word(purpose * 0x01010101)] * size))
        for at in loop(0, self._count, size):
            state.write(hash_.absorb(state.all(), self._input.read(size, at)))
        return hash_(b"", state=state.all(), before=4 * (self._count + size))

    def advance(self, output: Bytes) -> None:
        """Prepare for the next block of output: add this one, repeated, and 1 to each block of the input."""
        size, added = self.hash.block_size // 4, Array.of(output.words(big_endian=True))
        for first in loop(0, self._count, size):
            carry = Var(1)
            for i in loop(size):
                old = bswap(self._input[first + size - 1 - i])
                new = old + added[(size - 1 - i) % (self.hash.size // 4)] + carry.value
                carry.value = select((new < old) | (new == old) & (carry.value == 1), 1, 0)
                self._input[first + size - 1 - i] = bswap(new)
