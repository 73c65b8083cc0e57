"""BLAKE2b and BLAKE2s without a key, after RFC 7693."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..backends.variants import KernelHints
from ..compiler import (
    Array,
    Bytes,
    Part,
    Value,
    Word,
    cast,
    from_halves,
    function,
    join,
    loop,
    maximum,
    minimum,
    rotr,
    select,
    word,
)
from ..compiler.strings import regroup
from .hashing import HashFunction
from .sha2 import sha256, sha512

SCHEDULE = (
    "0123456789abcdef ea489fd61c02b753 b8c052fdae367194 7931dcbe265a40f8 905724afe1bc683d "
    "2c6a0b834d75fe19 c51fed4a0763928b db7ec13950f4862a 6fe9b308c2d714a5 a2847615fb9e3cd0"
)
# By word size: the hash whose initial state it borrows, the rounds, and the rotations in each half of G.
SHAPES = {32: (sha256, 10, ((16, 12), (8, 7))), 64: (sha512, 12, ((32, 24), (16, 63)))}
# The words that each G of a round mixes: down the columns of the state, then along its diagonals.
QUADS = [[4 * row + (column + row * slant) % 4 for row in range(4)] for slant in (0, 1) for column in range(4)]


def g(a: Word, b: Word, c: Word, d: Word, add: Callable[[int, Word, Word], Word]) -> list[Word]:
    """Mix four words by the function G. `add` makes each of the four sums, given its number."""
    for half, (first, second) in enumerate(SHAPES[a.bits][2]):
        a = add(2 * half, a, b)
        d = rotr(d ^ a, first)
        c = add(2 * half + 1, c, d)
        b = rotr(b ^ c, second)
    return [a, b, c, d]


def _compress(words: Sequence[Word]) -> list[Word]:
    """Return the next state, given the last, a block, the count of bytes so far, and the mask that marks the end."""
    state, message, (count, final) = words[:8], words[8:24], words[24:]
    sha, rounds, _ = SHAPES[count.bits]
    v = [*state, *sha.start()]
    v[12], v[14] = v[12] ^ count, v[14] ^ final
    for order in (SCHEDULE.split() * 2)[:rounds]:
        for i, quad in enumerate(QUADS):
            terms: list[Value] = [message[int(order[2 * i], 16)], 0, message[int(order[2 * i + 1], 16)], 0]
            a, b, c, d = quad
            v[a], v[b], v[c], v[d] = g(v[a], v[b], v[c], v[d], lambda n, x, y: x + terms[n] + y)  # noqa: B023
    return [state[i] ^ v[i] ^ v[i + 8] for i in range(8)]


@function
def _blake2b(*words: Word) -> list[Word]:
    return _compress(words)


@function
def _blake2s(*words: Word) -> list[Word]:
    return _compress(words)


def blake2b(count: Value, block: Callable[[Word], list[Word]], size: Value = 64) -> list[Word]:
    """Return the digest of `count` bytes, given the 16 words of each block. Only its first `size` bytes are meant."""
    initial = sha512.start()
    state = Array.of([initial[0] ^ cast(0x01010000 | size, 64), *initial[1:]])
    blocks = maximum((count + 127) // 128, 1)
    for i in loop(blocks):
        final = select(i + 1 == blocks, word(-1, 64), 0)
        state.write(_blake2b(*state.all(), *block(i), cast(minimum(128 * (i + 1), count), 64), final))
    return state.all()


def blake2b_of(message: Bytes, size: Value = 64) -> list[Word]:
    """Return the digest of a string. Only its first `size` bytes are meant."""
    if message.fixed and message.capacity <= 128:
        return blake2b(message.length, lambda _: message.words(16, 64), size)
    at = (message.in_array() if message.fixed else message).word_or_zero

    def block(number: Word) -> list[Word]:
        return [from_halves(at(32 * number + i + 1), at(32 * number + i)) for i in range(0, 32, 2)]

    return blake2b(message.length, block, size)


@dataclass(frozen=True)
class Blake2(HashFunction):
    """BLAKE2b or BLAKE2s, by the size of its words, with a digest of a fixed size.

    The last block is compressed differently, so a block must wait until it is known whether more follows.
    The state that `start` and `absorb` give is therefore only the words that wait.
    """

    name: str
    size: int
    kernel_hints: KernelHints
    cost: float
    big_endian: bool = False

    @property
    def title(self) -> str:
        return f"BLAKE2{'b' if self.kernel_hints.bits == 64 else 's'}-{8 * self.size}"

    @property
    def block_size(self) -> int:
        return 2 * self.kernel_hints.bits

    def blocks(self, length: Value) -> Value:
        whole = (length + self.block_size - 1) // self.block_size
        return max(whole, 1) if isinstance(whole, int) else maximum(whole, 1)

    def start(self) -> list[Word]:
        return []

    def absorb(self, state: Sequence[Word], block: Sequence[Word]) -> Sequence[Word]:
        return [*state, *block]

    def __call__(self, *parts: Part, state: Sequence[Word] | None = None, before: Value = 0) -> Bytes:
        message, bits = join(Bytes.of_words(state or ()), *parts), self.kernel_hints.bits
        compress = _blake2b if bits == 64 else _blake2s

        def step(chain: Sequence[Word], number: Value, block: list[Word]) -> Sequence[Word]:
            end = word(self.block_size * (number + 1))
            final = select(end >= message.length, word(-1, bits), 0)
            count = cast(minimum(end, message.length), bits)
            return compress(*chain, *regroup(block, bits, big_endian=False), count, final)

        first, *rest = SHAPES[bits][0].start()
        return self.digest(self._for_each_block(message, [first ^ (0x01010000 | self.size), *rest], step))


blake2b512 = Blake2("blake2b", 64, KernelHints(bits=64), cost=10)
blake2b256 = Blake2("blake2b_256", 32, KernelHints(bits=64), cost=10)
blake2s256 = Blake2("blake2s", 32, KernelHints(), cost=3.5)
