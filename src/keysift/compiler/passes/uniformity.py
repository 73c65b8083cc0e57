"""Finds the values and arrays that may differ between the lanes of a group. The rest stay scalar on a CPU."""

from __future__ import annotations

from ..ir import Memory, Node

SOURCES = frozenset({"lane", "argument", "call", "atomic_add", "shuffle", "transpose", "aes_round"})
SINKS = frozenset({"uniform", "any"})


class Uniformity:
    """The analysis of one body. `varying` holds its result."""

    def __init__(self, body: list[Node]) -> None:
        # A branch or loop is in the set if lanes can disagree about running its body.
        self.varying: set[Node | Memory] = set()
        self._declared_in: dict[Memory, Node | None] = {}
        while True:
            before = len(self.varying)
            self._scan(body, None)
            if len(self.varying) == before:
                break

    def _scan(self, body: list[Node], region: Node | None) -> None:
        """Add what varies in `body` to the set. `region` is the innermost varying branch or loop around `body`."""
        varying = self.varying
        for node in body:
            differs = node.op in SOURCES or (node.op not in SINKS and not varying.isdisjoint(node.args))
            if node.op == "declare":
                self._declared_in[node.attr] = region
            elif node.op == "load":
                differs = differs or node.attr in varying
            elif node.op == "store" and node.attr.per_lane:
                masked = self._declared_in[node.attr] is not region and not node.attr.counter
                if differs or masked:
                    varying.add(node.attr)
            elif node.op == "loop":
                differs = any(inner.op == "exit_unless" and inner in varying for inner in node.body or ())
            if differs:
                varying.add(node)
            if node.body is not None:
                self._scan(node.body, node if differs else region)
