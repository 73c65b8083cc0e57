"""Tracing, and the control flow that survives it: branches, loops and functions.

Python's own `if` and `for` run while tracing, so they choose and unroll. These run in the kernel.
Conditions and bounds may differ between lanes; the code is faster when they don't.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from .builder import Builder
from .instructions import offering
from .ir import Function, Node, Program
from .storage import Var
from .words import TRACE, Value, Word, bits_of, node_of, word

WordFunction = Callable[..., Sequence[Word]]


def _record(code: Callable[[], object]) -> list[Node]:
    builder = Builder()
    token = TRACE.set(builder)
    try:
        code()
    finally:
        TRACE.reset(token)
    if builder.block is not builder.body:
        raise TypeError("a traced loop was left with break or return; use loop_while()")
    return builder.body


def trace(name: str, code: Callable[[], object], lanes: int = 1) -> Program:
    """Run `code`, and return the program that it records."""
    return Program(name, lanes, _record(code))


@contextmanager
def when(condition: Word, *, rare: bool = False) -> Iterator[None]:
    """Run the body in the lanes where `condition` holds. No work is hoisted out of a `rare` body."""
    with TRACE.get().region("if", (node_of(condition, 1),), rare):
        yield


@contextmanager
def loop_while(condition: Callable[[], Word]) -> Iterator[None]:
    """Repeat the body at run time while `condition()` holds."""
    builder = TRACE.get()
    with builder.region("loop"):
        builder.effect("exit_unless", 0, (node_of(condition(), 1),))
        yield


def loop(start: Value, stop: Value | None = None, step: Value = 1) -> Iterator[Word]:
    """Loop as `range` does, but at run time: the body of `for i in loop(n)` is traced once."""
    if stop is None:
        start, stop = 0, start
    counter = Var(word(start, bits_of(start, stop)), counter=True)
    with loop_while(lambda: counter.value < stop):
        index = counter.value
        yield index
        counter.value = index + step


@contextmanager
def hot(inline: bool = True) -> Iterator[None]:
    """Inline the functions that the body calls, or with `inline=False` don't."""
    builder = TRACE.get()
    before, builder.hot = builder.hot, inline
    yield
    builder.hot = before


def function(code: WordFunction) -> WordFunction:
    """Turn a function of words into one that is compiled once and called, except in `hot` code.

    It takes words only, by position, and may use tables and arrays of its own but no buffers.
    """

    @functools.cache
    def compiled(widths: tuple[int, ...]) -> Function:
        def body() -> None:
            builder = TRACE.get()
            results = code(*(Word(builder.pure("argument", bits, attr=i)) for i, bits in enumerate(widths)))
            builder.effect("return", 0, tuple(result.node for result in results))

        with offering(aes=False):  # this one trace serves every device
            nodes = _record(body)
        return Function(code.__name__.strip("_"), widths, tuple(arg.bits for arg in nodes[-1].args), nodes)

    @functools.wraps(code)
    def call(*words: Word) -> Sequence[Word]:
        builder = TRACE.get()
        if builder.hot:
            return code(*words)
        callee = compiled(tuple(w.bits for w in words))
        node = builder.pure("call", 0, tuple(w.node for w in words), callee)
        return [Word(builder.pure("result", bits, (node,), i)) for i, bits in enumerate(callee.results)]

    return call
