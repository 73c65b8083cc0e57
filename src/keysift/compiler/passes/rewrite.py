"""The base of passes that build a changed copy of a block."""

from __future__ import annotations

from ..builder import Builder
from ..ir import PURE, Node


class Copier:
    """A pass that copies nodes in order. A subclass overrides `visit`, and falls back on `copy`."""

    def __init__(self, builder: Builder | None = None) -> None:
        self.builder = builder or Builder()
        self.new: dict[Node, Node] = {}

    def run(self, body: list[Node]) -> list[Node]:
        self.block(body)
        return self.builder.body

    def block(self, body: list[Node]) -> None:
        for node in body:
            self.visit(node)

    def visit(self, node: Node) -> None:
        self.copy(node)

    def get(self, node: Node) -> Node:
        return node if node.op == "const" else self.new[node]

    def args(self, node: Node) -> tuple[Node, ...]:
        return tuple(map(self.get, node.args))

    def copy(self, node: Node) -> None:
        if node.body is not None:
            with self.builder.region(node.op, self.args(node), node.attr):
                self.block(node.body)
        else:
            make = self.builder.pure if node.op in PURE else self.builder.effect
            self.new[node] = make(node.op, node.bits, self.args(node), node.attr)
