"""Appends nodes to blocks, folding constants and merging equal expressions on the way."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .ir import ARITHMETIC, Node, constant, ones

COMMUTATIVE = frozenset({"add", "mul", "and", "or", "xor", "eq", "ne"})
ZERO_IS_NEUTRAL = frozenset({"add", "sub", "or", "xor", "shl", "shr", "rotl"})


class Builder:
    """The block that is being recorded, and the values that are visible from it."""

    def __init__(self) -> None:
        self.body: list[Node] = []
        self.block = self.body
        self.serial = 0
        self.hot = False  # inside a loop that is worth inlining functions into
        self._interned: dict[tuple[Any, ...], Node] = {}
        self._visible: set[Node] = set()

    def effect(self, op: str, bits: int = 0, args: tuple[Node, ...] = (), attr: Any = None) -> Node:
        """Append a node as it is, without folding or merging."""
        for arg in args:
            if arg not in self._visible and arg.op != "const":
                raise TypeError("a value is used outside the branch or loop that made it; pass it out in a Var")
        self.serial += 1
        node = Node(op, bits, args, attr, serial=self.serial)
        self.block.append(node)
        self._visible.add(node)
        return node

    def pure(self, op: str, bits: int, args: tuple[Node, ...] = (), attr: Any = None) -> Node:
        """Return a node for a pure operation: a folded one, an equal one that is visible, or else a new one."""
        if op in COMMUTATIVE and args[0].op == "const":
            args = args[::-1]
        if args and (folded := self._fold(op, bits, args)) is not None:
            return folded
        key = (op, bits, args, attr)
        node = self._interned.get(key)
        if node not in self._visible:
            node = self._interned[key] = self.effect(op, bits, args, attr)
        return node

    def cut(self) -> None:
        """End a stage.

        What the next one computes again is not merged with this one's values, so they needn't be saved.
        """
        self.effect("cut")
        self._interned.clear()

    @contextmanager
    def region(self, op: str, args: tuple[Node, ...] = (), attr: Any = None) -> Iterator[None]:
        """Append a branch or loop, and record the `with` body inside it."""
        node, outer = self.effect(op, 0, args, attr), self.block
        self.block = node.body = []
        yield
        self._visible.difference_update(self.block)
        self.block = outer

    def _fold(self, op: str, bits: int, args: tuple[Node, ...]) -> Node | None:
        """Return a simpler node with the same value, or None if there is none."""
        first, last = args[0], args[-1]
        if op == "select":
            if first.op == "const":
                return args[1] if first.attr else last
            return last if args[1] is last else None
        if op == "uniform" and first.op == "const":
            return first
        if op not in ARITHMETIC:
            return None
        if all(arg.op == "const" for arg in args):
            return constant(bits, int(ARITHMETIC[op](first.bits, *(arg.attr for arg in args))) & ones(bits))
        if len(args) == 2 and last.op == "const":
            return self._fold_with_constant(op, bits, first, last.attr)
        if op in ("shl", "shr", "rotl") and first is constant(bits, 0):
            return first
        if op == "funnel" and last.op == "const":
            by = last.attr % bits
            low = self.pure("shr", bits, (args[1], constant(bits, bits - by))) if by else constant(bits, 0)
            return self.pure("or", bits, (self.pure("shl", bits, (first, last)), low))
        if op == "cast" and first.bits == bits:
            return first
        if op == "bswap" == first.op or (op == "high" and first.op == "join"):
            return first.args[0]
        if op == "cast" and first.op == "join" and bits == 32:
            return first.args[1]
        if op == "join" and (first.op, last.op) == ("high", "cast") and first.args == last.args:
            return first.args[0]
        return None

    def _fold_with_constant(self, op: str, bits: int, value: Node, number: int) -> Node | None:
        if number == 0 and op in ZERO_IS_NEUTRAL:
            return value
        if (number == 0 and op in ("and", "mul")) or (number == 1 and op == "mod"):
            return constant(bits, 0)
        if (number == ones(bits) and op == "and") or (number == 1 and op in ("mul", "div")):
            return value
        if op == "sub":
            return self.pure("add", bits, (value, constant(bits, -number & ones(bits))))
        if op == value.op and op in ("add", "xor", "and", "or") and value.args[1].op == "const":
            merged = self.pure(op, bits, (value.args[1], constant(bits, number)))
            return self.pure(op, bits, (value.args[0], merged))
        return None
