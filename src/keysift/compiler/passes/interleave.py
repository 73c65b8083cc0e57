"""Makes one thread do the work of several lanes, instruction by instruction. It needs predicated code."""

from __future__ import annotations

import dataclasses

from ..builder import Builder
from ..ir import COLLECTIVE, PURE, Memory, Node, constant
from .uniformity import Uniformity


def interleave(body: list[Node], copies: int, threads: int) -> list[Node]:
    """Return a body that does the work of `copies` lanes. Copy `c` of thread `t` is lane `c * threads + t`."""
    return _Interleaver(body, copies, threads).builder.body


class _Interleaver:
    """A pass that repeats each varying node once for each copy, and keeps one of each uniform node."""

    def __init__(self, body: list[Node], copies: int, threads: int) -> None:
        self.builder, self.copies, self.threads = Builder(), copies, threads
        self.varying = Uniformity(body).varying
        self.new: dict[Node, list[Node]] = {}
        self.memories: dict[Memory, list[Memory]] = {}
        self.block(body)

    def get(self, node: Node, copy: int) -> Node:
        return node if node.op == "const" else self.new[node][copy % len(self.new[node])]

    def args(self, node: Node, copy: int) -> tuple[Node, ...]:
        return tuple(self.get(arg, copy) for arg in node.args)

    def block(self, body: list[Node]) -> None:
        for node in body:
            if node.body is not None:
                with self.builder.region(node.op, self.args(node, 0), node.attr):
                    self.block(node.body)
            else:
                self.new[node] = self.visit(node)

    def visit(self, node: Node) -> list[Node]:
        build, copies = self.builder, range(self.copies)
        if node.op in COLLECTIVE:
            raise ValueError("lanes that work together can't be interleaved")
        if node.op == "lane":
            lane = build.pure("lane", 32)
            return [build.pure("add", 32, (lane, constant(32, c * self.threads))) for c in copies]
        if node.op == "any":
            merged = constant(1, 0)
            for c in copies:
                merged = build.pure("or", 1, (merged, self.get(node.args[0], c)))
            return [build.effect("any", 1, (merged,))]
        if node.op == "declare" and node.attr in self.varying:
            self.memories[node.attr] = [dataclasses.replace(node.attr) for _ in copies]
        memories = self.memories.get(node.attr) if isinstance(node.attr, Memory) else None
        repeated = memories or node in self.varying or node.op == "atomic_max"
        attrs = memories or [node.attr] * (self.copies if repeated else 1)
        make = build.pure if node.op in PURE else build.effect
        return [make(node.op, node.bits, self.args(node, copy), attr) for copy, attr in enumerate(attrs)]
