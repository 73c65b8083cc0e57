"""The RC4 stream cipher."""

from __future__ import annotations

from collections.abc import Sequence

from ..backends.variants import KernelHints
from ..compiler import Array, Value, Var, Word, as_scalars, loop, select, when, word
from ..compiler.instructions import has_vectors

SIZE = 256
KERNEL_HINTS = KernelHints(multiply_pipe=False, shared_bytes=SIZE)
COST = 20  # of setting a key, in MD5 blocks
UNROLLED = 16


class Rc4:
    """One state, which can be given a new key any number of times."""

    def __init__(self, *, read_ahead: bool) -> None:
        self._box, self._read_ahead = Array(SIZE, 8, shared=True), read_ahead

    def _swap(self, i: Value, old: Word, j: Word, following: Value) -> tuple[Word, Word]:
        """Swap the byte `old` at `i` with that at `j`. Return the new byte at `i`, and that at `following`.

        The second is read before the first is needed, so a card waits for both at once.
        """
        new = self._box[j]
        self._box[j] = old
        ahead = self._box[following]
        self._box[i] = new
        return new, ahead

    def set_key(self, key: Sequence[Word], length: Word, usual: int) -> None:
        """Run the key schedule on the first `length` of these bytes.

        The `usual` length is faster: its key stays in registers.
        """
        box, j, ahead = self._box, Var(0), Var(0)

        def mix(i: Value, byte: Word, following: Value | None = None) -> None:
            if self._read_ahead:
                old = ahead.value
                j.value += old + byte
                _, ahead.value = self._swap(i, old, j.value & 0xFF, i + 1 if following is None else following)
            else:
                old = box[i]
                j.value = place = j.value + old + byte & 0xFF
                box[i], box[place] = box[place], old

        for first in loop(0, SIZE, UNROLLED):
            box.write((first + i for i in range(UNROLLED)), first)
        with when(length == usual):
            stride = -(-UNROLLED // usual) * usual
            for first in loop(0, SIZE - SIZE % stride, stride):
                for i in range(stride):
                    mix(first + i, key[i % usual], first + stride & 0xFF if i == stride - 1 else None)
            for i in range(SIZE - SIZE % stride, SIZE):
                mix(i, key[i % usual], i + 1 & 0xFF)
        with when(length != usual):
            indexable, at = Array.of(key), Var(0)
            for index in loop(SIZE):
                mix(index, indexable[at.value], index + 1 & 0xFF)
                at.value = select(at.value + 1 == length, 0, at.value + 1)

    def stream(self, count: int) -> list[Word]:
        """Return the first `count` words of the key stream, as a string holds them.

        It can be taken once for each key.
        """
        box, j, words = self._box, word(0), [word(0)] * count
        ahead = box[1]
        for n in range(4 * count):
            old, j = ahead, j + ahead
            new, ahead = self._swap(n + 1 & 0xFF, old, j & 0xFF, n + 2 & 0xFF)
            words[n // 4] |= box[old + new & 0xFF] << n % 4 * 8
        return words


def key_stream(key: Sequence[Word], length: Word, usual: int, count: int) -> list[Word]:
    """Return the first `count` words of one key's stream. `Rc4.set_key` explains the other arguments."""
    read_ahead = not has_vectors()  # a CPU runs four states in turn, and has no registers left for that

    def code() -> list[Word]:
        cipher = Rc4(read_ahead=read_ahead)
        cipher.set_key(key, length, usual)
        return cipher.stream(count)

    return as_scalars(code)
