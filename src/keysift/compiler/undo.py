"""Runs the last steps of a hash backwards from a known digest, so that a loop needn't run them forwards.

It knows no algorithm. Each digest word gives an equation. Terms that the loop doesn't change move to the right
side; where one term is left and its operation has an inverse, that is undone in turn. The equation whose left
side is ready earliest becomes the test: for MD5 with a changing first word, that is after 45 steps of 64.

The changing word itself is at hand too, so solving can go on through it. Those steps must be undone for each
candidate, but the first few cost less backwards than forwards, which brings MD5 down to 43.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from .ir import ARITHMETIC, PURE, Node
from .words import TRACE, Word, bswap, from_halves, rotr, word

Equation = tuple[list[Node], Word]  # the sum of the nodes equals the word
DEPTH = 4  # enough to see through a round function of known words


def _cone(outputs: Sequence[Word]) -> list[Node]:
    """Return the nodes that the outputs are computed from, in the order of tracing."""
    seen, stack = set(), [output.node for output in outputs]
    while stack:
        if (node := stack.pop()) not in seen:
            seen.add(node)
            stack += node.args if node.op in PURE else ()
    return sorted(seen, key=lambda node: node.serial)


def earliest(outputs: Sequence[Word]) -> int:
    """Return the index of the word that takes the least work to compute."""
    return min(range(len(outputs)), key=lambda i: len(_cone([outputs[i]])))


def early_test(outputs: Sequence[Word], wanted: Sequence[Word], since: Word) -> Word:
    """Return a cheap condition that holds whenever `outputs` equal `wanted`, and seldom otherwise.

    `since` is the loop's counter: what was loaded after it counts as changing.
    """
    outputs, wanted = _whole_words(outputs, wanted)
    solver = _Solver(outputs, since.node.serial)
    equations: list[Equation] = [([out.node], want) for out, want in zip(outputs, wanted, strict=True)]
    equations = solver.solve(equations)
    options = [*equations, *(([node], value) for node, value in solver.known.items())]
    if not options:
        return outputs[0] == wanted[0]
    solver.treat_message_as_known()
    solver.solve(equations)
    options += [([node], value) for node, value in solver.known.items() if not solver.rotates(value)]
    terms, value = min(options, key=lambda option: (max(term.serial for term in option[0]), len(option[0])))
    return sum(map(Word, terms), word(0, value.bits)) == value


def _whole_words(outputs: Sequence[Word], wanted: Sequence[Word]) -> tuple[list[Word], list[Word]]:
    """Put 64-bit words back together where both halves are outputs, as half of a sum can't be undone."""
    pairs: dict[Node, tuple[Word, Word]] = {}
    for output, want in zip(outputs, wanted, strict=True):
        node = output.node
        if node.op == "bswap":
            node, want = node.args[0], bswap(want)
        pairs[node] = Word(node), want
    lows = {node.args[0]: node for node in pairs if node.op == "cast"}
    for high in [node for node in pairs if node.op == "high" and node.args[0] in lows]:
        (whole,) = high.args
        pairs[whole] = Word(whole), from_halves(pairs.pop(high)[1], pairs.pop(lows[whole])[1])
    return [output for output, _ in pairs.values()], [want for _, want in pairs.values()]


class _Solver:
    """The values that nodes must have on a match, as far as the equations have given them."""

    def __init__(self, outputs: Sequence[Word], since: int) -> None:
        cone = _cone(outputs)
        self.uses = Counter(arg for node in cone for arg in node.args)
        self.uses.update(output.node for output in outputs)
        self.since = since
        self.changing = set(self._changing(cone))
        self.known: dict[Node, Word] = {}

    def _changing(self, cone: list[Node]) -> list[Node]:
        found: dict[Node, None] = {}
        for node in cone:
            changes = any(arg in found for arg in node.args) if node.op in PURE else node.serial >= self.since
            if changes:
                found[node] = None
        return list(found)

    def treat_message_as_known(self) -> None:
        """Let solving use the changing values from before the first rotation."""
        first = min((node.serial for node in self.changing if node.op == "rotl"), default=0)
        self.changing = {node for node in self.changing if node.serial >= first}

    def solve(self, equations: list[Equation]) -> list[Equation]:
        """Reduce the equations until nothing more can be learnt, and return those that are left."""
        while True:
            before = len(self.known)
            equations = [rest for equation in equations if (rest := self.reduce(equation)) is not None]
            if len(self.known) == before:
                return equations

    def rotates(self, value: Word) -> bool:
        """Return whether each candidate would need a rotation for `value`. From there on, backwards is no cheaper."""
        return any(node.op == "rotl" for node in self._changing(_cone([value])))

    def value(self, node: Node, depth: int = DEPTH) -> Word | None:
        """Return what `node` must be on a match, in terms that the loop doesn't change."""
        if node not in self.changing:
            return Word(node)
        if node in self.known:
            return self.known[node]
        if depth == 0 or node.op not in ARITHMETIC:
            return None
        args = []
        for arg in node.args:
            if (value := self.value(arg, depth - 1)) is None:
                return None
            args.append(value.node)
        return Word(TRACE.get().pure(node.op, node.bits, tuple(args)))

    def reduce(self, equation: Equation) -> Equation | None:
        """Solve an equation as far as is possible for now. Return what is left of it, or None."""
        pending, total = list(equation[0]), equation[1]
        terms = []
        while pending:
            term = pending.pop()
            if (value := self.value(term)) is not None:
                total = total - value
            elif term.op == "add" and self.uses[term] == 1:
                pending += term.args
            else:
                terms.append(term)
        if len(terms) != 1:
            return (terms, total) if terms else None
        term = terms[0]
        others = [self.value(arg) for arg in term.args]
        if term.op == "xor" and others[0] is None and others[1] is None:
            return terms, total
        self.known[term] = total
        if term.op == "add":
            return self.reduce((list(term.args), total))
        if term.op == "bswap":
            return self.reduce(([term.args[0]], bswap(total)))
        if term.op == "rotl" and others[1] is not None:
            return self.reduce(([term.args[0]], rotr(total, others[1])))
        if term.op == "xor":
            for unknown, other in zip(term.args, reversed(others), strict=True):
                if other is not None:
                    return self.reduce(([unknown], total ^ other))
        return None
