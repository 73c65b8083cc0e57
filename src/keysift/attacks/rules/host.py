"""Applies rules on the host, where they may also reject a word and use the memory."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator

import numpy as np

from ...compiler import Value, Var, Word, cast, loop, select, when, word
from ...native.jit import Column, counter, native
from ...native.packing import LONGEST_PASSWORD, REFUSED
from ...native.strings import Strings
from ..draft import Draft, LongDraft
from ..space import pieces
from ..words import MOST_EXPANDED, WordSource
from .functions import FUNCTIONS, arguments_in, dispatch, find

SAVED = 0xFF  # in place of a position: where the last `/` or `%` matched


class _Machine:
    """The draft, and what only `-j` and `-k` have besides. The memory starts as the word."""

    def __init__(self) -> None:
        self.draft: Draft = LongDraft()
        self.memory: Draft = LongDraft()
        self.saved, self.rejected = Var(0), Var(0)

    def keep(self, condition: Word) -> None:
        self.rejected.value |= cast(~condition, 32)

    def byte_at(self, place: Value, byte: Word) -> None:
        self.keep((self.draft.length > place) & (self.draft[place] == byte))

    def occurs(self, times: Value, byte: Word) -> None:
        with when(word(times) != 0):
            self.saved.value = find(self.draft, byte, times - 1)
            self.keep(self.saved.value < self.draft.length)

    def memorise(self) -> None:
        self.memory.rewrite(self.draft.length, self.draft.words())

    def differs(self) -> None:
        difference, ours, theirs = Var(self.draft.length ^ self.memory.length), self.draft.clean(), self.memory.clean()
        for i in self.draft.indices(self.draft.length):
            difference.value |= ours(i) ^ theirs(i)
        self.keep(difference.value != 0)

    def recall(self, start: Value, count: Word, place: Value) -> None:
        length = self.draft.length
        inside = (count != 0) & (start + count <= self.memory.length) & (length >= place)
        self.keep(possible := inside & (length + count < LONGEST_PASSWORD))
        with when(possible):
            self.draft.move(place, 0 - count, length + count)
            for i in loop(count):
                self.draft[place + i] = self.memory[start + i]


# Their numbers follow those of FUNCTIONS.
HOST_FUNCTIONS: dict[str, tuple[str, Callable[..., None]]] = {
    "<": ("N", lambda m, length: m.keep(m.draft.length <= length)),
    ">": ("N", lambda m, length: m.keep(m.draft.length >= length)),
    "_": ("N", lambda m, length: m.keep(m.draft.length == length)),
    "!": ("X", lambda m, byte: m.keep(find(m.draft, byte, 0) == m.draft.length)),
    "/": ("X", lambda m, byte: m.occurs(1, byte)),
    "%": ("NX", _Machine.occurs),
    "(": ("X", lambda m, byte: m.byte_at(0, byte)),
    ")": ("X", lambda m, byte: m.byte_at(m.draft.length - 1, byte)),
    "=": ("NX", _Machine.byte_at),
    "M": ("", _Machine.memorise),
    "Q": ("", _Machine.differs),
    "4": ("", lambda m: m.recall(0, m.memory.length, m.draft.length)),
    "6": ("", lambda m: m.recall(0, m.memory.length, 0)),
    "X": ("NNN", _Machine.recall),
}


def apply_rules(words: Strings, rules: Strings) -> Strings:
    """Row by row; a rule is its code. A word that is too long or is rejected gets the length REFUSED."""
    result = Strings.empty(len(words), len(words) * LONGEST_PASSWORD)  # pages that stay untouched cost nothing
    _apply(*words.columns, len(words), *rules.columns, *result.columns)
    return result


class Rewritten:
    """A source's words after one rule. Those that it rejects keep their places."""

    def __init__(self, source: WordSource, code: bytes) -> None:
        self._source, self._rule = source, Strings.of([code])
        self.repeatable, self.estimate = source.repeatable, source.estimate

    def chunks(self) -> Iterator[Strings]:
        for words in self._source.chunks():
            for part in pieces(range(len(words)), MOST_EXPANDED):
                yield apply_rules(words[part.start : part.stop], self._rule[np.zeros(len(part), np.intp)])


def _perform(machine: _Machine, code: Word) -> None:
    def branch(kinds: str, run: Callable[..., None], subject: object) -> None:
        arguments = zip(kinds, arguments_in(code, len(kinds)), strict=True)
        run(subject, *(select(a == SAVED, machine.saved.value, a) if kind == "N" else a for kind, a in arguments))

    options: list[tuple[str, Callable[..., None], object]] = [(f.arguments, f.code, machine.draft) for f in FUNCTIONS]
    options += [(kinds, run, machine) for kinds, run in HOST_FUNCTIONS.values()]
    dispatch(code & 0xFF, {number: functools.partial(branch, *option) for number, option in enumerate(options)})


@native(text=8, starts=64, lengths=32, code=8, code_starts=64, code_lengths=32, out=8, out_starts=64, out_lengths=32)
def _apply(
    text: Column,
    starts: Column,
    lengths: Column,
    count: Word,
    code: Column,
    code_starts: Column,
    code_lengths: Column,
    out: Column,
    out_starts: Column,
    out_lengths: Column,
) -> None:
    machine, end = _Machine(), counter()
    draft = machine.draft
    for row in loop(count):
        out_starts[row], out_lengths[row] = end.value, REFUSED
        with when(lengths[row] <= LONGEST_PASSWORD):
            start, first = starts[row], code_starts[row]
            draft.rewrite(cast(lengths[row], 32), lambda i: cast(text.peek(start + cast(4 * i, 64), 4), 32))  # noqa: B023
            machine.memorise()
            machine.saved.value = machine.rejected.value = 0
            for at in loop(first, first + code_lengths[row], 4):
                _perform(machine, cast(code.peek(at, 4), 32))
            with when(machine.rejected.value == 0):
                words = draft.words()
                for i in draft.indices(draft.length):
                    out.poke(end.value + cast(4 * i, 64), cast(words(i), 64), 4)
                out_lengths[row] = draft.length
                end.value += cast(draft.length, 64)
