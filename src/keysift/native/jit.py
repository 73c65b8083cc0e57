"""Turns a traced function into one that Python can call with NumPy arrays."""

from __future__ import annotations

import functools
import inspect
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from ..backends import build, cpu
from ..backends.variants import KernelHints, Variant
from ..compiler import Buffer, Value, Var, Word, any_bits, cast, param, trace, word
from ..compiler.ir import Program


class Column:
    """An array as a compiled function sees it. Whatever the array's type, all arithmetic is in 64 bits."""

    def __init__(self, name: str, bits: int) -> None:
        self._buffer = Buffer(name, bits)

    def __getitem__(self, index: Value) -> Word:
        return cast(self._buffer[index], 64)

    def __setitem__(self, index: Value, value: Value) -> None:
        self._buffer[index] = cast(value, self._buffer.memory.value_bits)

    def peek(self, index: Word, count: int) -> Word:
        """Read `count` bytes as a little-endian number. LLVM makes one load of it."""
        return any_bits(self[index + i] << 8 * i for i in range(count))

    def poke(self, index: Word, value: Word, count: int) -> None:
        """Write the lowest `count` bytes of a number, little-endian."""
        for i in range(count):
            self[index + i] = value >> 8 * i


def counter(start: Value = 0) -> Var:
    """Return a variable of 64 bits."""
    return Var(word(start, 64))


def native(**columns: int) -> Callable[[Callable[..., Word | None]], Callable[..., int]]:
    """Compile the decorated function for the host. The keywords name its arrays and their bits; the rest are numbers.

    The function is compiled at its first call. Arrays must be contiguous, and those that it writes must not overlap.
    """

    def decorate(code: Callable[..., Word | None]) -> Callable[..., int]:
        names, loading = list(inspect.signature(code).parameters), threading.Lock()

        def body() -> None:
            result = code(*(Column(name, columns[name]) if name in columns else param(name, 64) for name in names))
            Column("result", 64)[0] = 0 if result is None else result

        def recipe(_: int) -> tuple[list[Program], dict[str, int]]:
            return [trace("helper", body)], {}

        @functools.cache
        def loaded() -> tuple[Callable[[int, int], None], list[str]]:
            info = cpu.describe()[0]
            variant = Variant(1, 1, info.targets[0])
            key = build.module_key((code.__module__, code.__qualname__), info, variant)
            module = build.build(key, recipe, KernelHints(), cpu.CpuDevice(1), info, variant)
            entry = module.entries[0]
            return cpu.load_object(module.binary, [entry.name])[0], [*entry.buffers, *dict(entry.scalars)]

        @functools.wraps(code)
        def call(*arguments: Any) -> int:
            with loading:
                function, order = loaded()
            result = np.zeros(2, np.uint64)  # the second word counts the groups
            values = {"result": result.ctypes.data}
            for name, argument in zip(names, arguments, strict=True):
                if name in columns and not (argument.flags.c_contiguous and argument.itemsize * 8 == columns[name]):
                    raise TypeError(f"{code.__name__}: {name} must be a contiguous array of {columns[name]} bits")
                values[name] = argument.ctypes.data if name in columns else int(argument)
            block = np.array([0, 1, 1, *(values[name] for name in order)], np.uint64)
            function(block.ctypes.data, result.ctypes.data + 8)
            return int(result[0])

        return call

    return decorate
