"""Symbolic unsigned words. Arithmetic on them records nodes in the current trace."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from typing import Any, TypeAlias

from .builder import Builder
from .ir import GATE_COLUMNS, Node, constant, ones

TRACE: ContextVar[Builder] = ContextVar("trace")

Value: TypeAlias = "Word | int"


def node_of(value: Value, bits: int) -> Node:
    """Return the node of a word or a constant, which must have `bits` bits."""
    if not isinstance(value, Word):
        return constant(bits, value & ones(bits))
    if value.bits != bits:
        raise TypeError(f"a {value.bits}-bit word where {bits} bits are needed; use cast()")
    return value.node


def bits_of(*values: Value) -> int:
    """Return the width of the first word among the values, or 32 if all are ints."""
    return next((value.bits for value in values if isinstance(value, Word)), 32)


def apply(op: str, *values: Value, result: int | None = None) -> Word:
    """Record a pure operation. `result` is the result's width, if it differs from the arguments'."""
    bits = bits_of(*values)
    return Word(TRACE.get().pure(op, result or bits, tuple(node_of(value, bits) for value in values)))


def _operator(op: str, *, swap: bool = False, result: int | None = None) -> Callable[[Word, Value], Word]:
    def method(self: Word, other: Value) -> Word:
        return apply(op, other, self, result=result) if swap else apply(op, self, other, result=result)

    return method


class Word:
    """An unsigned number of 1, 32 or 64 bits that wraps around. Comparisons give 1-bit words.

    Shift counts are taken modulo the width, and dividing by zero divides by one.
    """

    __slots__ = ("node",)

    def __init__(self, node: Node) -> None:
        self.node = node

    @property
    def bits(self) -> int:
        return self.node.bits

    @property
    def known(self) -> int | None:
        """The value, if tracing has already worked it out."""
        return int(self.node.attr) if self.node.op == "const" else None

    def __bool__(self) -> bool:
        raise TypeError("a word has no truth value while tracing; use when() or select()")

    __add__ = __radd__ = _operator("add")
    __mul__ = __rmul__ = _operator("mul")
    __and__ = __rand__ = _operator("and")
    __or__ = __ror__ = _operator("or")
    __xor__ = __rxor__ = _operator("xor")
    __sub__ = _operator("sub")
    __rsub__ = _operator("sub", swap=True)
    __floordiv__ = _operator("div")
    __rfloordiv__ = _operator("div", swap=True)
    __mod__ = _operator("mod")
    __rmod__ = _operator("mod", swap=True)
    __lt__ = _operator("lt", result=1)
    __le__ = _operator("le", result=1)
    __gt__ = _operator("lt", swap=True, result=1)
    __ge__ = _operator("le", swap=True, result=1)

    def __eq__(self, other: Value) -> Word:  # type: ignore[override]
        return apply("eq", self, other, result=1)

    def __ne__(self, other: Value) -> Word:  # type: ignore[override]
        return apply("ne", self, other, result=1)

    def __invert__(self) -> Word:
        return self ^ ones(self.bits)

    def __lshift__(self, by: Value) -> Word:
        return apply("shl", self, cast(by, self.bits))

    def __rshift__(self, by: Value) -> Word:
        return apply("shr", self, cast(by, self.bits))

    def __rlshift__(self, value: int) -> Word:
        return apply("shl", value, self)

    def __rrshift__(self, value: int) -> Word:
        return apply("shr", value, self)


def word(value: Value, bits: int = 32) -> Word:
    """Return a constant of `bits` bits. A word is returned as it is."""
    return value if isinstance(value, Word) else Word(node_of(value, bits))


def cast(value: Value, bits: int) -> Word:
    """Zero-extend or truncate a value to `bits` bits."""
    return apply("cast", value, result=bits) if isinstance(value, Word) else word(value, bits)


def rotl(value: Word, by: Value) -> Word:
    return apply("rotl", value, cast(by, value.bits))


def rotr(value: Word, by: Value) -> Word:
    return rotl(value, (value.bits - by) % value.bits)


def funnel(high: Value, low: Value, by: Value) -> Word:
    """Return the upper word of `high:low` shifted left."""
    return apply("funnel", high, low, by)


def gate(logic: Callable[[Any, Any, Any], Any], a: Word, b: Word, c: Word) -> Word:
    """Return `logic(a, b, c)`, bitwise, as one instruction where the hardware has one for three inputs.

    Compilers find most of these by themselves, but not all in a circuit whose gates have parts in common.
    """
    return apply("gate", logic(a, b, c), a, b, c, logic(*GATE_COLUMNS) & 0xFF)


def picked_bytes(value: Word, places: Sequence[int | None]) -> Word:
    """Return the word whose four bytes come from these places in `value`, with zeros for None.

    A card has one instruction for this, which its compiler seldom finds by itself.
    """
    moves = [(8 * to, 8 * place) for to, place in enumerate(places) if place is not None]
    plain = any_bits((value >> start - to if start > to else value << to - start) & 0xFF << to for to, start in moves)
    return apply(
        "pick", plain, value, sum((4 if place is None else place) << 4 * to for to, place in enumerate(places))
    )


def bswap(value: Word) -> Word:
    return apply("bswap", value)


def trailing_zeros(value: Word) -> Word:
    return apply("ctz", value)


def halves(value: Word) -> tuple[Word, Word]:
    """Return the high and the low half of a 64-bit word."""
    return apply("high", value, result=32), cast(value, 32)


def from_halves(high: Value, low: Value) -> Word:
    return apply("join", high, low, result=64)


def wide_product(a: Word, b: Word) -> Word:
    """Return all 64 bits of the product of two 32-bit words."""
    return apply("mul_wide", a, b, result=64)


def select(condition: Word, yes: Value, no: Value) -> Word:
    """Return `yes` in the lanes where `condition` holds, and `no` in the others."""
    bits = bits_of(yes, no)
    return Word(TRACE.get().pure("select", bits, (node_of(condition, 1), node_of(yes, bits), node_of(no, bits))))


def minimum(a: Value, b: Value) -> Word:
    return select(apply("lt", a, b, result=1), a, b)


def maximum(a: Value, b: Value) -> Word:
    return select(apply("lt", a, b, result=1), b, a)


def any_bits(values: Iterable[Word]) -> Word:
    """Return the OR of one or more words."""
    return functools.reduce(operator.or_, values)


def param(name: str, bits: int = 32) -> Word:
    """Return a scalar that is given at launch."""
    return Word(TRACE.get().pure("param", bits, attr=name))


def group() -> Word:
    """Return the number of this group of lanes."""
    return Word(TRACE.get().pure("group", 32))


def lane() -> Word:
    """Return the number of this lane in its group."""
    return Word(TRACE.get().pure("lane", 32))


def uniform(value: Word) -> Word:
    """Promise that every lane of the group, even one that a branch has switched off, holds this same value."""
    return apply("uniform", value)


def shuffle(value: Word, source: Word) -> Word:
    """Return `value` as lane `source` of this group holds it. Every lane of the group must get here."""
    return Word(TRACE.get().effect("shuffle", value.bits, (value.node, node_of(source, 32))))


def barrier() -> None:
    """Wait for the group's other lanes, all of which must get here.

    One must stand between a lane's store and another lane's access to that place.
    """
    TRACE.get().effect("barrier")
