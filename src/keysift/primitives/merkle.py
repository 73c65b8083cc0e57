"""The padding and chaining that MD4, MD5, SHA-1, SHA-2 and RIPEMD share. Each supplies only its compression."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..backends.variants import KernelHints
from ..compiler import Array, Bytes, Part, Value, Var, Word, bswap, join, loop, select, when, word
from ..compiler.control import WordFunction
from ..compiler.strings import InRegisters, append, fill, regroup, words_in
from .hashing import HashFunction


@dataclass(frozen=True)
class Hash(HashFunction):
    """A Merkle-Damgard hash function. Call it to get a digest."""

    name: str
    compress: WordFunction  # the state's words and a block's 16, to the next state
    initial: tuple[int, ...]
    size: int
    kernel_hints: KernelHints
    big_endian: bool
    cost: float

    @property
    def block_size(self) -> int:
        return 2 * self.kernel_hints.bits

    def __call__(self, *parts: Part, state: Sequence[Word] | None = None, before: Value = 0) -> Bytes:
        message, state = join(*parts), state or self.start()
        if not message.fixed and (isinstance(message, InRegisters) or self.blocks(message.capacity) == 1):
            return self.digest(self._run_in_registers(state, message, before))
        if not message.fixed:
            array = Array(self._room(message.capacity))
            return self.digest(self._run(state, array, self._pad(array, fill(array, [message]), before)))
        words = self.padded(message, before)
        for first in range(0, len(words), self.block_size // 4):
            state = self.absorb(state, words[first : first + self.block_size // 4])
        return self.digest(state)

    def in_place(self, array: Array, length: Word) -> Bytes:
        """Return the digest of an array's first `length` bytes. It overwrites up to two blocks after them."""
        array[length >> 2] &= (word(1) << (length & 3) * 8) - 1
        return self.digest(self._run(self.start(), array, self._pad(array, length, 0)))

    def one_of(self, conditions: Sequence[Word], parts_for: Callable[..., Sequence[Part]]) -> Bytes:
        """Return the digest of `parts_for(*flags)`, where each flag is a condition's value at run time.

        Every combination gets its own code to lay out the message, and all share one compression.
        """
        options = [parts_for(*flags) for flags in itertools.product((False, True), repeat=len(conditions))]
        capacity = max(sum(Bytes.of(part).capacity for part in parts) for parts in options)
        array, blocks = Array(self._room(capacity)), Var(1)

        def lay_out(undecided: Sequence[Word], left: Sequence[Sequence[Part]]) -> None:
            if undecided:
                middle = len(left) // 2
                for condition, half in ((~undecided[0], left[:middle]), (undecided[0], left[middle:])):
                    with when(condition):
                        lay_out(undecided[1:], half)
            elif (message := join(*left[0])).fixed:
                array.write(self.padded(message, 0))
                blocks.value = self.blocks(message.length)
            else:
                blocks.value = self._pad(array, fill(array, [message]), 0)

        lay_out(conditions, options)
        return self.digest(self._run(self.start(), array, 1 if self.blocks(capacity) == 1 else blocks.value))

    def start(self) -> list[Word]:
        return [word(value, self.kernel_hints.bits) for value in self.initial]

    def absorb(self, state: Sequence[Word], block: Sequence[Word]) -> Sequence[Word]:
        return self.compress(*state, *regroup(block, self.kernel_hints.bits, self.big_endian))

    def blocks(self, length: Value) -> Value:
        return (length + self.block_size // 8) // self.block_size + 1

    def _room(self, capacity: int) -> int:
        """Return the size in words of an array that can hold and pad `capacity` bytes."""
        return (capacity + self.block_size // 8) // self.block_size * self.block_size // 4 + self.block_size // 4 + 2

    def _length_words(self, length: Value) -> list[Word]:
        bits = word(length) * 8
        return [word(0), bswap(bits)] if self.big_endian else [bits, word(0)]

    def padded(self, message: Bytes, before: Value) -> list[Word]:
        """Return the words of a fixed message with its padding."""
        count = self._room(message.capacity) - 2
        return join(message, b"\x80").words(count - 2) + self._length_words(before + message.capacity)

    def _run_in_registers(self, state: Sequence[Word], message: Bytes, before: Value) -> Sequence[Word]:
        """Return the state after a short message. No index is a run-time one, so words in registers stay there."""
        size, length = self.block_size // 4, word(message.length)
        fewest, most = (self._room(each) // size for each in (message.shortest, message.capacity))
        blocks = word(most if fewest == most else self.blocks(length))
        words = message.words(most * size)
        for i in range(message.shortest // 4, message.capacity // 4 + 1):
            words[i] |= select(length >> 2 == i, word(0x80) << (length & 3) * 8, 0)
        for count in range(fewest, most + 1):
            for i, half in enumerate(self._length_words(before + length), count * size - 2):
                words[i] |= select(blocks == count, half, 0)
        for number in range(fewest):
            state = self.absorb(state, words[number * size :][:size])
        if fewest == most:
            return state
        running = Array.of(state)
        for number in range(fewest, most):
            with when(blocks > number):
                running.write(self.absorb(running.all(), words[number * size :][:size]))
        return running.all()

    def _pad(self, array: Array, length: Value, before: Value) -> Value:
        """Pad the message of `length` bytes in `array`, and return its number of blocks."""
        blocks = self.blocks(length)
        end = blocks * (self.block_size // 4) - 2
        array[length >> 2] |= word(0x80) << (length & 3) * 8
        for i in loop((length >> 2) + 1, end):
            array[i] = 0
        array.write(self._length_words(before + length), end)
        return blocks

    def _run(self, state: Sequence[Word], array: Array, blocks: Value) -> Sequence[Word]:
        """Return the state after the first `blocks` blocks of `array`."""
        size = self.block_size // 4
        if isinstance(blocks, int) and blocks == 1:
            return self.absorb(state, array.read(size))
        running = Array.of(state)
        for i in loop(blocks):
            running.write(self.absorb(running.all(), array.read(size, i * size)))
        return running.all()


class Padded:
    """A message that is laid out once and hashed many times. It follows `before` bytes, a whole number of blocks."""

    def __init__(self, hash_: Hash, *parts: Part, before: int = 0) -> None:
        self.hash, message = hash_, join(*parts)
        if message.fixed:
            self._array, self._blocks = Array.of(hash_.padded(message, before)), hash_.blocks(message.length)
        else:
            self._array = Array(hash_._room(message.capacity))
            self._blocks = hash_._pad(self._array, fill(self._array, [message]), before)
        self._first = self._array.read(hash_.block_size // 4)

    def digest(self, *, state: Sequence[Word] | None = None, head: Sequence[Word] = ()) -> Bytes:
        """Return the message's digest. `head` takes the place of the message's first words."""
        hash_, size = self.hash, len(self._first)
        running = Array.of(hash_.absorb(state or hash_.start(), [*head, *self._first[len(head) :]]))
        if not isinstance(self._blocks, int) or self._blocks > 1:
            for i in loop(1, self._blocks):
                running.write(hash_.absorb(running.all(), self._array.read(size, i * size)))
        return hash_.digest(running.all())


class Stream:
    """A hash of parts that are added in branches or loops, none longer than `capacity`."""

    def __init__(self, hash_: Hash, capacity: int) -> None:
        self.hash = hash_
        self._state, self._done, self._waiting = Array.of(hash_.start()), Var(0), Var(0)
        self._array = Array(hash_._room(hash_.block_size) + words_in(capacity))
        self._array[0] = 0

    def update(self, part: Part) -> None:
        length = word(append(self._array, self._waiting.value, Bytes.of(part)))
        rest = length % self.hash.block_size
        with when(length != rest):
            self._state.write(self.hash._run(self._state.all(), self._array, length // self.hash.block_size))
            for i in loop((rest >> 2) + 1):
                self._array[i] = self._array[(length - rest >> 2) + i]
            self._done.value += length - rest
        self._waiting.value = rest

    def digest(self) -> Bytes:
        blocks = self.hash._pad(self._array, self._waiting.value, self._done.value)
        return self.hash.digest(self.hash._run(self._state.all(), self._array, blocks))


def choose(x: Word, y: Word, z: Word) -> Word:
    """Return the bits of `y` where `x` has a 1, and those of `z` elsewhere."""
    return z ^ (x & (y ^ z))


def majority(x: Word, y: Word, z: Word) -> Word:
    return (x & y) | (z & (x | y))


def parity(x: Word, y: Word, z: Word) -> Word:
    return x ^ y ^ z
