"""Drops dead code, then puts each pure node in the block where it runs least often.

So whatever a loop doesn't change is hoisted out of it, and the steps of a hash that only a match needs sink
into the branch that handles the match.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field

from ..ir import PURE, WRITES, Memory, Node


def live_nodes(body: list[Node]) -> set[Node]:
    """Return the nodes that the body's visible effects depend on."""
    parent: dict[Node, Node | None] = {}
    writers: dict[Memory, list[Node]] = defaultdict(list)
    pending: list[Node] = []

    def scan(block: list[Node], region: Node | None) -> None:
        for node in block:
            parent[node] = region
            if (node.op == "declare" or node.op in WRITES) and node.attr.per_lane:
                writers[node.attr].append(node)
            elif node.op in WRITES or node.op in ("declare", "barrier", "align", "prefetch", "return"):
                pending.append(node)
            elif node.body is not None:
                scan(node.body, node)

    scan(body, None)
    live: set[Node] = set()
    while pending:
        node = pending.pop()
        if node in live or node.op == "const":
            continue
        live.add(node)
        pending += node.args
        if (region := parent[node]) is not None:
            pending.append(region)
        if node.op == "load":
            pending += writers.pop(node.attr, ())
        elif node.op == "loop":
            pending += (inner for inner in node.body or () if inner.op == "exit_unless")
    return live


@dataclass(eq=False)
class _Block:
    """A body in the tree of branches and loops."""

    parent: _Block | None = None
    level: int = 0
    loops: int = 0
    rare: bool = False
    nodes: list[Node] = field(default_factory=list)


def _common(a: _Block, b: _Block) -> _Block:
    """Return the innermost block that holds both."""
    while a is not b:
        if a.level < b.level:
            a, b = b, a
        assert a.parent is not None
        a = a.parent
    return a


def schedule(body: list[Node]) -> list[Node]:
    """Return the body with each live node in its best block. It changes the nodes, so it runs last, on a copy."""
    live, root = live_nodes(body), _Block()
    order: list[Node] = []
    earliest: dict[Node, _Block] = {}

    def scan(nodes: list[Node], block: _Block) -> None:
        for node in filter(live.__contains__, nodes):
            if node.op in PURE:
                homes = (earliest.get(arg, root) for arg in node.args)
                earliest[node] = max(homes, key=lambda home: home.level, default=root)
            else:
                earliest[node] = block
            if node.body is not None:
                inner = _Block(block, block.level + 1, block.loops + (node.op == "loop"), bool(node.attr))
                scan(node.body, inner)
                node.body = inner.nodes
            order.append(node)

    scan(body, root)
    used_in: dict[Node, _Block] = {}
    place: dict[Node, _Block] = {}
    for node in reversed(order):
        best = block = used_in[node] if node.op in PURE else earliest[node]
        while block is not earliest[node] and not block.rare and block.parent is not None:
            block = block.parent
            if block.loops < best.loops:
                best = block
        place[node] = best
        for arg in node.args:
            used_in[arg] = _common(used_in.get(arg, best), best)
    for node in order:
        place[node].nodes.append(node)
    return root.nodes
