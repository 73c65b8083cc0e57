"""What a device offers to a program as it is traced: vectors, quick tables, any gate, and x86's AES instructions.

The AES instructions take a block from four neighbouring elements of a vector, so they cross lanes. A program may use
them only while `has_aes()` holds, and must have another way to the same result.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from .words import Word, apply

_OFFERED = ContextVar("aes, vectors, tables and gates", default=(False, False, False, False))


@contextmanager
def offering(*, aes: bool, vectors: bool = False, tables: bool = False, gates: bool = False) -> Iterator[None]:
    """Say which instructions the programs that are traced in the body may use."""
    token = _OFFERED.set((aes, vectors, tables, gates))
    try:
        yield
    finally:
        _OFFERED.reset(token)


def has_aes() -> bool:
    """Return whether the program that is being traced may use the AES instructions."""
    return _OFFERED.get()[0]


def has_vectors() -> bool:
    """Return whether the lanes of the program that is being traced will be the elements of a CPU's vectors."""
    return _OFFERED.get()[1]


def has_quick_tables() -> bool:
    """Return whether the lanes of the program that is being traced can read different places of a `Table` at once."""
    return _OFFERED.get()[2]


def has_any_gate() -> bool:
    """Return whether a `gate` of the program that is being traced is one instruction, whatever its truth table."""
    return _OFFERED.get()[3]


def transposed(words: Sequence[Word]) -> list[Word]:
    """Return four words with words and lanes exchanged in each set of four lanes. Doing it again undoes it.

    The results hold other lanes' data, so they must not be stored, selected or branched on.
    """
    return [apply("transpose", *words, which) for which in range(4)]


def aes_round(blocks: Word, keys: Word, *, last: bool, inverse: bool = False) -> Word:
    """Return one round of encryption of transposed words, or one of the equivalent inverse cipher."""
    return apply("aes_round", blocks, keys, last + 2 * inverse)
