"""Turns control flow that lanes disagree on into masks, so that several lanes can share one instruction stream."""

from __future__ import annotations

from ..ir import WRITES, Memory, Node, constant
from .rewrite import Copier
from .uniformity import Uniformity

ALL = constant(1, 1)
ZERO = constant(32, 0)


def predicate(body: list[Node]) -> list[Node]:
    """Return a copy of `body` in which all lanes of a group take the same branches."""
    return _Predicator(body).run(body)


class _Predicator(Copier):
    """A copier that tracks the mask of the lanes that are on, and applies it to loads and stores."""

    def __init__(self, body: list[Node]) -> None:
        super().__init__()
        self.varying = Uniformity(body).varying
        self.mask = ALL
        self.declared_under: dict[Memory, Node] = {}

    def visit(self, node: Node) -> None:
        if node.op == "declare":
            self.declared_under[node.attr] = self.mask
        if node.body is not None and node in self.varying:
            outer = self.mask
            (self._branch if node.op == "if" else self._loop)(node, node.body)
            self.mask = outer
        elif self.mask is not ALL and node.op == "load":
            self.new[node] = self._load(node.attr, node.args[0])
        elif self.mask is not ALL and node.op in WRITES:
            self._write(node)
        else:
            self.copy(node)

    def _narrow(self, condition: Node) -> Node:
        """Switch off the lanes where `condition` fails, and tell whether any is left."""
        self.mask = self.builder.pure("and", 1, (self.get(condition), self.mask))
        return self.builder.effect("any", 1, (self.mask,))

    def _branch(self, node: Node, body: list[Node]) -> None:
        with self.builder.region("if", (self._narrow(node.args[0]),), node.attr):
            self.block(body)

    def _loop(self, _: Node, body: list[Node]) -> None:
        build, running = self.builder, Memory("private", 1, 1)
        build.effect("declare", attr=running)
        build.effect("store", 0, (ZERO, self.mask), running)
        with build.region("loop"):
            self.mask = build.effect("load", 1, (ZERO,), running)
            for node in body:
                if node.op == "exit_unless":
                    build.effect("exit_unless", 0, (self._narrow(node.args[0]),))
                    build.effect("store", 0, (ZERO, self.mask), running)
                else:
                    self.visit(node)

    def _load(self, memory: Memory, index: Node) -> Node:
        safe = self.get(index)
        if index in self.varying:  # a lane that is switched off may hold any index
            safe = self.builder.pure("select", index.bits, (self.mask, safe, constant(index.bits, 0)))
        return self.builder.effect("load", memory.value_bits, (safe,), memory)

    def _write(self, node: Node) -> None:
        memory, (index, value) = node.attr, self.args(node)
        if memory.per_lane and node.args[0] not in self.varying:
            if not memory.counter and self.declared_under[memory] is not self.mask:
                old = self._load(memory, node.args[0])
                value = self.builder.pure("select", value.bits, (self.mask, value, old))
            self.builder.effect("store", 0, (index, value), memory)
        else:
            self.new[node] = self.builder.effect(node.op, node.bits, (index, value, self.mask), memory)
