"""Regroups sums so that what a loop doesn't change is added first, and spreads additions over a GPU's two pipes."""

from __future__ import annotations

from collections import Counter

from ..ir import PURE, Node, walk
from .rewrite import Copier

ONE = "one"  # a scalar that is always 1, which the compiler after us can't know


def regroup_sums(body: list[Node], balance: int = 0) -> list[Node]:
    """`balance` is the percentage of a loop's 32-bit sums that become multiply-adds.

    Hashes saturate the integer ALU of NVIDIA's cards while the multiply-add pipe idles.
    """
    return _Regrouper(body, balance).run(body)


class _Regrouper(Copier):
    def __init__(self, body: list[Node], balance: int) -> None:
        super().__init__()
        self.balance, self.credit = balance, 0
        self.depth: dict[Node, int] = {}  # the number of loops that a value changes in
        self.inner: set[Node] = set()  # additions whose only use is another one in the same block
        self._measure(body, 0, Counter(arg for node in walk(body) for arg in node.args))

    def _measure(self, body: list[Node], loops: int, uses: Counter[Node]) -> None:
        here = set(body)
        for node in body:
            pure = node.op in PURE
            self.depth[node] = max((self.depth.get(arg, 0) for arg in node.args), default=0) if pure else loops
            if node.op in ("add", "xor"):
                self.inner.update(a for a in node.args if a.op == node.op and uses[a] == 1 and a in here)
            if node.body is not None:
                self._measure(node.body, loops + (node.op == "loop"), uses)

    def _terms(self, node: Node) -> list[Node]:
        terms, pending = [], list(node.args[::-1])
        while pending:
            term = pending.pop()
            if term in self.inner:
                pending += term.args[::-1]
            else:
                terms.append(term)
        return terms

    def visit(self, node: Node) -> None:
        if node in self.inner:
            return
        if node.op not in ("add", "xor"):
            self.copy(node)
            return
        terms = sorted(self._terms(node), key=lambda term: (self.depth.get(term, -1), term.serial))
        moved = self._moves(node, terms)
        total = self.get(terms[0])
        for term in terms[1:]:
            if moved and self.depth.get(term) == self.depth[node] and term.op != "rotl":
                total = self.builder.pure("mad", 32, (self.get(term), self.builder.pure("param", 32, attr=ONE), total))
            else:
                total = self.builder.pure(node.op, node.bits, (total, self.get(term)))
        self.new[node] = total

    def _moves(self, node: Node, terms: list[Node]) -> bool:
        """A rotation and the addition after it are one instruction already, so those are left alone."""
        if node.op != "add" or node.bits != 32 or not self.depth[node] or len(terms) < 3:
            return False
        self.credit += self.balance
        moved, self.credit = divmod(self.credit, 100)
        return bool(moved)
