"""What a traced program can read and write: variables, per-lane arrays, constant tables and buffers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from .ir import Memory, Node
from .words import TRACE, Value, Word, bits_of, node_of, word


class Storage:
    """Memory that is indexed at run time. An index out of range is a bug that only the interpreter catches."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory

    def __getitem__(self, index: Value) -> Word:
        return Word(TRACE.get().effect("load", self.memory.value_bits, (word(index).node,), self.memory))

    def __setitem__(self, index: Value, value: Value) -> None:
        self._write("store", 0, index, value)

    def read(self, count: int, start: Value = 0) -> list[Word]:
        return [self[start + i] for i in range(count)]

    def write(self, values: Iterable[Value], start: Value = 0) -> None:
        for i, value in enumerate(values):
            self[start + i] = value

    def _write(self, op: str, bits: int, index: Value, value: Value) -> Node:
        args = (word(index).node, node_of(value, self.memory.value_bits))
        return TRACE.get().effect(op, bits, args, self.memory)


class Array(Storage):
    """Words of this lane, undefined until written. With constant indices only, they live in registers.

    Choose `shared` for an array that is read at data-dependent places in a hot loop, such as an S-box.
    """

    def __init__(self, size: int, bits: int = 32, *, shared: bool = False, counter: bool = False) -> None:
        super().__init__(Memory("shared" if shared else "private", bits, size, counter=counter))
        TRACE.get().effect("declare", attr=self.memory)

    @classmethod
    def of(cls, values: Sequence[Value]) -> Array:
        array = cls(len(values), bits_of(*values))
        array.write(values)
        return array

    def all(self) -> list[Word]:
        return self.read(self.memory.size)


class GroupArray(Storage):
    """Words that the lanes of a group share. It can't be kept over the start or the end of a long loop."""

    def __init__(self, size: int, bits: int = 32) -> None:
        super().__init__(Memory("group", bits, size))
        TRACE.get().effect("declare", attr=self.memory)


class Var:
    """A word that branches and loops can change."""

    def __init__(self, start: Value, *, counter: bool = False) -> None:
        self._cell = Array(1, bits_of(start), counter=counter)
        self.value = start

    @property
    def value(self) -> Word:
        return self._cell[0]

    @value.setter
    def value(self, value: Value) -> None:
        self._cell[0] = value


class Table(Storage):
    """An array of constants. It can be made outside a trace."""

    def __init__(self, values: Iterable[int], bits: int = 32) -> None:
        entries = tuple(values)
        super().__init__(Memory("table", bits, len(entries), values=entries))

    def __getitem__(self, index: Value) -> Word:
        if (known := word(index).known) is not None:
            return word(self.memory.values[known], self.memory.value_bits)
        return super().__getitem__(index)


class Buffer(Storage):
    """Device memory that all lanes see, given by name at launch. Indices may have 64 bits.

    Lanes that a branch has switched off may read element 0, so a buffer is never empty.
    """

    def __init__(self, name: str, bits: int = 32) -> None:
        super().__init__(Memory("buffer", bits, name=name))

    def prefetch(self, index: Value) -> None:
        TRACE.get().effect("prefetch", 0, (word(index).node,), self.memory)

    def atomic_add(self, index: Value, value: Value) -> Word:
        """Add to an element, and return its old value."""
        return Word(self._write("atomic_add", 32, index, value))

    def atomic_max(self, index: Value, value: Value) -> None:
        self._write("atomic_max", 0, index, value)
