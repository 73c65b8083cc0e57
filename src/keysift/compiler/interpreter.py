"""Runs a traced program plainly, lane by lane. This defines the IR: the passes and emitters must agree with it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .ir import ARITHMETIC, Memory, Node, Program, ones

UNDEFINED = 0xA5A5A5A5A5A5A5A5  # what a new array holds, so that reading it too early shows


def interpret(program: Program, groups: range, arguments: Mapping[str, Any]) -> None:
    """Run the program for these groups.

    `arguments` holds an int for each scalar, and a list or NumPy array for each buffer.
    """
    for group in groups:
        _Group(program.lanes, group, arguments).block(program.body, list(range(program.lanes)))


class _Group:
    """The values and arrays of one group of lanes while it runs."""

    def __init__(self, lanes: int, group: int, arguments: Mapping[Any, Any]) -> None:
        self.lanes, self.group, self.arguments = lanes, group, arguments
        self.values: dict[Node, dict[int, Any]] = {}
        self.arrays: dict[Memory, list[list[int]]] = {}
        self.results: dict[int, list[int]] = {}

    def get(self, node: Node, lane: int) -> Any:
        return node.attr if node.op == "const" else self.values[node][lane]

    def block(self, body: list[Node], active: list[int]) -> list[int]:
        """Run `body` in the active lanes, and return those that reach its end."""
        for node in body:
            if not active:
                break
            if node.op in ("if", "exit_unless"):
                chosen = [lane for lane in active if self.get(node.args[0], lane)]
                if node.body is None:
                    active = chosen
                else:
                    self.block(node.body, chosen)
            elif node.op == "loop":
                running = active
                while running:
                    running = self.block(node.body or [], running)
            elif node.op == "declare":
                blank = UNDEFINED & ones(node.attr.bits)
                self.arrays[node.attr] = [[blank] * node.attr.size for _ in range(self.lanes)]
            elif node.op == "call":
                inputs = {i: {lane: self.get(arg, lane) for lane in active} for i, arg in enumerate(node.args)}
                callee = _Group(self.lanes, self.group, {**self.arguments, **inputs})
                callee.block(node.attr.body, active)
                self.values[node] = callee.results
            elif node.op == "return":
                self.results = {lane: [self.get(arg, lane) for arg in node.args] for lane in active}
            elif node.op not in ("cut", "barrier", "prefetch"):
                self.values[node] = {lane: self.evaluate(node, lane, active) & ones(node.bits) for lane in active}
        return active

    def evaluate(self, node: Node, lane: int, active: list[int]) -> int:
        args = [self.get(arg, lane) for arg in node.args]
        if node.op in ARITHMETIC:
            return int(ARITHMETIC[node.op](node.args[0].bits, *args))
        if isinstance(node.attr, Memory):
            return self.access(node.op, node.attr, lane, *args)
        match node.op:
            case "select":
                return int(args[1] if args[0] else args[2])
            case "param":
                return int(self.arguments[node.attr])
            case "argument":
                return int(self.arguments[node.attr][lane])
            case "result":
                return int(args[0][node.attr])
            case "group":
                return self.group
            case "lane":
                return lane
            case "shuffle":
                return int(self.get(node.args[0], args[1]))
            case "uniform" if args[0] == self.get(node.args[0], active[0]):
                return int(args[0])
        raise ValueError(f"{node} can't be evaluated, or breaks its promise")

    def access(self, op: str, memory: Memory, lane: int, index: int, value: int = 0) -> int:
        """Do a load, a store or an atomic operation, and return the element's old value."""
        cells: Any
        if memory in self.arrays:
            cells = self.arrays[memory][lane if memory.per_lane else 0]
        else:
            cells = memory.values if memory.space == "table" else self.arguments[memory.name]
        old = int(cells[index])
        if op != "load":
            new = {"store": value, "atomic_add": old + value, "atomic_max": max(old, value)}[op]
            cells[index] = new & ones(memory.bits)
        return old
