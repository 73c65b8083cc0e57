"""What all hash functions have in common, whatever their construction."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from ..backends.variants import KernelHints
from ..compiler import Array, Bytes, Part, Value, Word, loop


class HashFunction(ABC):
    """A hash function. Call it to get a digest."""

    name: str  # as `references.digest` spells it
    size: int  # of the digest, in bytes
    kernel_hints: KernelHints
    big_endian: bool
    cost: float  # of a block, in MD5 blocks

    @property
    def title(self) -> str:
        """Return the name as the standard writes it."""
        title = re.sub(r"^(SHA|RIPEMD)(?!3_)", r"\1-", self.name.upper())
        return title.replace("512_", "512/").replace("_", "-").replace("KECCAK", "Keccak")

    @property
    @abstractmethod
    def block_size(self) -> int:
        """Return the size of a block, in bytes."""

    @abstractmethod
    def blocks(self, length: Value) -> Value:
        """Return the number of blocks in a message of `length` bytes, with its padding."""

    @abstractmethod
    def start(self) -> list[Word]:
        """Return the state before the first block."""

    @abstractmethod
    def absorb(self, state: Sequence[Word], block: Sequence[Word]) -> Sequence[Word]:
        """Return the state after one more block. `block` is in a string's own words: 32 bits, little-endian."""

    @abstractmethod
    def __call__(self, *parts: Part, state: Sequence[Word] | None = None, before: Value = 0) -> Bytes:
        """Return the digest of the parts. `state` is that after `before` bytes, a whole number of blocks."""

    def digest(self, state: Sequence[Word]) -> Bytes:
        """Return the digest that a final state stands for."""
        return Bytes.of_words(state, self.size, big_endian=self.big_endian)

    def words(self, digest: Bytes) -> list[Word]:
        """Return a digest as the state's words.

        Keeping these in a loop's variables saves swapping bytes back and forth.
        """
        return digest.words(bits=self.kernel_hints.bits, big_endian=self.big_endian)

    def _for_each_block(
        self, message: Bytes, state: Sequence[Word], step: Callable[[Sequence[Word], Value, list[Word]], Sequence[Word]]
    ) -> Sequence[Word]:
        """Return the state after `step(state, number, words)` for each block. Past the message, the words are zero."""
        size, most = self.block_size // 4, self.blocks(message.capacity)
        assert isinstance(most, int)

        def block(number: Value) -> list[Word]:
            return [message.word_or_zero(number * size + i) for i in range(size)]

        if message.fixed or most == 1:
            for number in range(most):
                state = step(state, number, block(number))
            return state
        running = Array.of(state)
        for counter in loop(self.blocks(message.length)):
            running.write(step(running.all(), counter, block(counter)))
        return running.all()
