"""Circuits of gates with three inputs, as text.

A gate is three letters for its wires, and then its truth table in hexadecimal, in which the first wire is a row's
highest bit. The circuit's inputs are the first letters, and each gate's result takes the next, with A after z.
"""

from __future__ import annotations

import functools
import operator
import string
from collections.abc import Callable
from typing import Any, NamedTuple

from ..compiler.ir import GATE_COLUMNS

Logic = Callable[[Any, Any, Any], Any]

OPERATIONS = (operator.and_, operator.or_, operator.xor, lambda x, y: x & ~y, lambda x, y: ~x & y)
WIRES: tuple[Logic, ...] = (lambda a, _, __: a, lambda _, b, __: b, lambda _, __, c: c)


class Gate(NamedTuple):
    """The numbers of a gate's three wires, and its truth table."""

    wires: tuple[int, ...]
    table: int

    def __str__(self) -> str:
        return "".join(string.ascii_letters[wire] for wire in self.wires) + f"{self.table:02X}"


def gates_of(circuit: str) -> list[Gate]:
    """Read a circuit."""
    return [Gate(tuple(map(string.ascii_letters.index, text[:3])), int(text[3:], 16)) for text in circuit.split()]


@functools.cache
def chains(most: int) -> dict[int, Logic]:
    """Return the shortest formula for each table that so many operations give, each of which takes in one more wire."""
    if not most:
        return dict(zip(GATE_COLUMNS, WIRES, strict=True))
    found = dict(chains(most - 1))
    for logic in chains(most - 1).values():
        longer = [_joined(operation, logic, wire) for operation in OPERATIONS for wire in WIRES]
        for each in (*longer, _joined(operator.xor, logic, lambda *_: -1)):
            found.setdefault(each(*GATE_COLUMNS) & 0xFF, each)
    return found


def formula(table: int) -> Logic:
    """Return a formula for any truth table, for hardware that has only gates of two inputs."""
    if (short := chains(3).get(table)) is not None:
        return short
    without, change = formula((table & 15) * 17), formula((table ^ table >> 4) % 16 * 17)  # as to the first wire
    return _joined(operator.xor, without, _joined(operator.and_, change, WIRES[0]))


def _joined(operation: Callable[[Any, Any], Any], left: Logic, right: Logic) -> Logic:
    return lambda *wires: operation(left(*wires), right(*wires))
