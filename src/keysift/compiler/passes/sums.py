"""Regroups sums so that what a loop doesn't change is added first, and spreads additions over a GPU's two pipes."""

from __future__ import annotations

import functools
from collections import Counter

from ..ir import PURE, Node, walk
from .carries import MOST_TERMS, SplitSum
from .rewrite import Copier
from .rotations import Rotations

ONE = "one"  # a scalar that is always 1, which the compiler after us can't know
# A sum of 64 bits takes three operations of that pipe for each term, so only long ones pay, and only this percentage.
FEWEST_WIDE_TERMS, WIDE_SHARE = 4, 65


def regroup_sums(body: list[Node], balance: int = 0) -> list[Node]:
    """Return a copy of `body` with its sums and XORs regrouped.

    Hashes saturate the integer ALU of NVIDIA's cards while the multiply-add pipe idles. `balance` is the percentage of
    a loop's 32-bit sums that move there. Unless it is 0, some 64-bit sums move too, and `rotations` are shortened.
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
        self.not_only_added = {arg for node in walk(body) if node.op != "add" for arg in node.args}
        self.split: dict[Node, SplitSum] = {}  # sums that are only ever added to, so their carries can wait
        self.rotations: dict[Node, Rotations] = {}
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
            self._rotate(node)
            return
        terms = sorted(self._terms(node), key=lambda term: (self.depth.get(term, -1), term.serial))
        if self._goes_to_multiply_pipe(node, terms):
            self.new[node] = self._multiply_add(node, terms) if node.bits == 32 else self._split_sum(node, terms)
        else:
            self.new[node] = self._fold(node.op, terms)
        if node.op == "xor" and node.bits == 32 and self.balance and self.depth[node]:
            self._note_xor(node, terms)

    def _note_xor(self, node: Node, terms: list[Node]) -> None:
        """If the terms that a loop changes are all rotations of one word, note that."""
        fixed, changing = self._by_change(node, terms)
        parts = [self.rotations.get(term) or Rotations.of_changing(self.get(term)) for term in changing]
        if len({part.base for part in parts}) == 1:
            parts += (Rotations.of_fixed(self.get(term)) for term in fixed)
            self.rotations[node] = Rotations.xor(self.builder, parts)

    def _by_change(self, node: Node, terms: list[Node]) -> tuple[list[Node], list[Node]]:
        """Return the terms that don't change in the innermost loop in which `node` does, and then the others."""
        fixed = [term for term in terms if self.depth.get(term) != self.depth[node]]
        return fixed, terms[len(fixed) :]

    def _rotate(self, node: Node) -> None:
        """If this node rotates an XOR of rotations, note that, and compute it so where that is quicker."""
        if node.op == "rotl" and node.args[1].op == "const" and (before := self.rotations.get(node.args[0])):
            self.rotations[node] = after = before.rotated(self.builder, node.args[1].attr)
            if after.is_quick:
                self.new[node] = after.word(self.builder)

    def _split_sum(self, node: Node, terms: list[Node]) -> Node:
        """Build a sum of 64 bits from operations that the multiply pipe has."""
        one = self.builder.pure("param", 32, attr=ONE)
        fixed, rest = self._by_change(node, terms)
        begun = next((term for term in rest if term in self.split), None)
        total = SplitSum() if begun is None else self.split[rest.pop(rest.index(begun))]
        for term in [*([self._fold("add", fixed)] if fixed else []), *map(self.get, rest)]:
            total = total.plus(self.builder, term, one)
        if node not in self.not_only_added and begun is None:
            self.split[node] = total
        return total.whole(self.builder)

    def _fold(self, op: str, terms: list[Node]) -> Node:
        return functools.reduce(lambda a, b: self.builder.pure(op, a.bits, (a, b)), map(self.get, terms))

    def _multiply_add(self, node: Node, terms: list[Node]) -> Node:
        """Build a sum in which every other addition is a multiply-add.

        Only two plain additions in a row go to the ALU, as one, so every other one can stay plain.

        Those read fewer registers, which are the next limit. A rotation and the addition after it are one instruction.
        """
        fixed = self._by_change(node, terms)[0] or terms[:1]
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
        if node.op != "add" or not self.depth[node]:
            return False
        if node.bits == 32 and len(terms) >= 3:
            self.credit += self.balance
        elif node.bits != 64 or len(terms) > MOST_TERMS // 2:  # a split sum may go on from one other
            return False
        elif any(term in self.split for term in terms):
            return True
        elif len(terms) >= FEWEST_WIDE_TERMS:
            self.credit += self.balance * WIDE_SHARE // 100
        moved, self.credit = divmod(self.credit, 100)
        return bool(moved)
