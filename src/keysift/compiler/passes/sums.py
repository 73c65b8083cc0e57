"""Regroups sums so that what a loop doesn't change is added first, and spreads additions over a GPU's two pipes."""

from __future__ import annotations

import functools
from collections import Counter

from ..ir import PURE, Node, walk
from .rewrite import Copier

ONE = "one"  # a scalar that is always 1, which the compiler after us can't know


def regroup_sums(body: list[Node], balance: int = 0) -> list[Node]:
    """Return a copy of `body` with its sums and XORs regrouped.

    `balance` is the percentage of a loop's 32-bit sums that become multiply-adds.

    Hashes saturate the integer ALU of NVIDIA's cards while the multiply-add pipe idles.
    """
    return _Regrouper(body, balance).run(body)


class _Regrouper(Copier):
    """A copier that flattens each chain of additions or XORs, and orders its terms by how often they change."""

    def __init__(self, body: list[Node], balance: int) -> None:
        super().__init__()
        self.balance, self.credit = balance, 0
        self.depth: dict[Node, int] = {}  # the number of loops that a value changes in
        self.inner: set[Node] = set()  # additions whose only use is another one in the same block
        self.uses = Counter(arg for node in walk(body) for arg in node.args)
        self._measure(body, 0)

    def _measure(self, body: list[Node], loops: int) -> None:
        here = set(body)
        for node in body:
            pure = node.op in PURE
            self.depth[node] = max((self.depth.get(arg, 0) for arg in node.args), default=0) if pure else loops
            if node.op in ("add", "xor"):
                self.inner.update(a for a in node.args if a.op == node.op and self.uses[a] == 1 and a in here)
            if node.body is not None:
                self._measure(node.body, loops + (node.op == "loop"))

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
        if self._goes_to_multiply_pipe(node, terms):
            self.new[node] = self._multiply_add(node, terms)
        else:
            self.new[node] = self._fold(node.op, terms)

    def _fold(self, op: str, terms: list[Node]) -> Node:
        return functools.reduce(lambda a, b: self.builder.pure(op, a.bits, (a, b)), map(self.get, terms))

    def _multiply_add(self, node: Node, terms: list[Node]) -> Node:
        """Build a sum in which every other addition is a multiply-add.

        Only two plain additions in a row go to the ALU, as one, so every other one can stay plain.

        Those read fewer registers, which are the next limit. A rotation and the addition after it are one instruction.
        """
        fixed = [term for term in terms if self.depth.get(term) != self.depth[node]] or terms[:1]
        rest = terms[len(fixed) :]
        fused = [term for term in rest if term.op == "rotl" and self.uses[term] == 1][-1:]
        total, one = self._fold("add", fixed), self.builder.pure("param", 32, attr=ONE)
        for term in sorted(rest, key=fused.__contains__):
            if term in fused or total.op in ("const", "mad"):
                total = self.builder.pure("add", 32, (total, self.get(term)))
            else:
                total = self.builder.pure("mad", 32, (self.get(term), one, total))
        return total

    def _goes_to_multiply_pipe(self, node: Node, terms: list[Node]) -> bool:
        """Return whether this sum goes to the multiply pipe, as `balance` percent of those that qualify do."""
        if node.op != "add" or node.bits != 32 or not self.depth[node] or len(terms) < 3:
            return False
        self.credit += self.balance
        moved, self.credit = divmod(self.credit, 100)
        return bool(moved)
