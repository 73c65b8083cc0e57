"""Applies rules on the host, where they may also reject a word and use the memory."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator

import numpy as np

from ...compiler import Value, Var, Word, cast, loop, select, when, word
from ...native.jit import Column, counter, native
from ...native.packing import LONGEST_PASSWORD, REFUSED
from ...native.strings import Strings
from ..password_buffer import LongPassword, PasswordBuffer
from ..space import pieces
from ..words import MOST_EXPANDED, WordSource
from .functions import Matcher, arguments_in, dispatch, find
from .rare_functions import ALL_FUNCTIONS, in_class

SAVED = 0xFF  # in place of a position: where the last `/` or `%` matched


class _RuleState:
    """The state of a rule on the host: the password, and what only `-j` and `-k` have besides.

    The memory starts as the word.
    """

    def __init__(self) -> None:
        self.password: PasswordBuffer = LongPassword()
        self.memory: PasswordBuffer = LongPassword()
        self.saved, self.rejected = Var(0), Var(0)

    def keep(self, condition: Word) -> None:
        """Reject the word unless the condition holds."""
        self.rejected.value |= cast(~condition, 32)

    def lacks(self, matches: Matcher) -> None:
        self.keep(find(self.password, matches, 0) == self.password.length)

    def byte_at(self, place: Value, matches: Matcher) -> None:
        self.keep((self.password.length > place) & matches(self.password[place]))

    def occurs(self, times: Value, matches: Matcher) -> None:
        with when(word(times) != 0):
            self.saved.value = find(self.password, matches, times - 1)
            self.keep(self.saved.value < self.password.length)

    def memorise(self) -> None:
        self.memory.rewrite(self.password.length, self.password.words())

    def differs(self) -> None:
        difference = Var(self.password.length ^ self.memory.length)
        ours, theirs = self.password.clean(), self.memory.clean()
        for i in self.password.indices(self.password.length):
            difference.value |= ours(i) ^ theirs(i)
        self.keep(difference.value != 0)

    def insert_memory(self, start: Value, count: Word, place: Value) -> None:
        """Insert `count` bytes of the memory at `place`, or reject the word if that is out of range."""
        length = self.password.length
        inside = (count != 0) & (start + count <= self.memory.length) & (length >= place)
        self.keep(possible := inside & (length + count < LONGEST_PASSWORD))
        with when(possible):
            self.password.move(place, 0 - count, length + count)
            for i in loop(count):
                self.password[place + i] = self.memory[start + i]


HostFunctions = dict[str, tuple[str, Callable[..., None]]]


def _searches(prefix: str, kind: str, matcher: Callable[[Word], Matcher]) -> HostFunctions:
    """Return the functions that reject a word by its bytes. `matcher` gives the meaning of their last argument."""
    return {
        prefix + "!": (kind, lambda s, wanted: s.lacks(matcher(wanted))),
        prefix + "/": (kind, lambda s, wanted: s.occurs(1, matcher(wanted))),
        prefix + "%": ("N" + kind, lambda s, times, wanted: s.occurs(times, matcher(wanted))),
        prefix + "(": (kind, lambda s, wanted: s.byte_at(0, matcher(wanted))),
        prefix + ")": (kind, lambda s, wanted: s.byte_at(s.password.length - 1, matcher(wanted))),
        prefix + "=": ("N" + kind, lambda s, place, wanted: s.byte_at(place, matcher(wanted))),
    }


# Their numbers follow those of ALL_FUNCTIONS.
HOST_FUNCTIONS: HostFunctions = {
    "<": ("N", lambda s, length: s.keep(s.password.length <= length)),
    ">": ("N", lambda s, length: s.keep(s.password.length >= length)),
    "_": ("N", lambda s, length: s.keep(s.password.length == length)),
    **_searches("", "X", lambda wanted: lambda byte: byte == wanted),
    **_searches("~", "C", lambda name: functools.partial(in_class, name)),
    "M": ("", _RuleState.memorise),
    "Q": ("", _RuleState.differs),
    "4": ("", lambda s: s.insert_memory(0, s.memory.length, s.password.length)),
    "6": ("", lambda s: s.insert_memory(0, s.memory.length, 0)),
    "X": ("NNN", _RuleState.insert_memory),
}


def apply_rules(words: Strings, rules: Strings) -> Strings:
    """Apply each rule's code to the word beside it. A word that is too long or is rejected gets the length REFUSED."""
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


def _perform(state: _RuleState, code: Word) -> None:
    def branch(kinds: str, run: Callable[..., None], subject: object) -> None:
        arguments = zip(kinds, arguments_in(code, len(kinds)), strict=True)
        run(subject, *(select(a == SAVED, state.saved.value, a) if kind == "N" else a for kind, a in arguments))

    options: list[tuple[str, Callable[..., None], object]] = []
    options += [(each.arguments, each.code, state.password) for each in ALL_FUNCTIONS]
    options += [(kinds, run, state) for kinds, run in HOST_FUNCTIONS.values()]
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
    state, end = _RuleState(), counter()
    password = state.password
    for row in loop(count):
        out_starts[row], out_lengths[row] = end.value, REFUSED
        with when(lengths[row] <= LONGEST_PASSWORD):
            start, first = starts[row], code_starts[row]
            password.rewrite(cast(lengths[row], 32), lambda i: cast(text.peek(start + cast(4 * i, 64), 4), 32))  # noqa: B023
            state.memorise()
            state.saved.value = state.rejected.value = 0
            for at in loop(first, first + code_lengths[row], 4):
                _perform(state, cast(code.peek(at, 4), 32))
            with when(state.rejected.value == 0):
                words = password.words()
                for i in password.indices(password.length):
                    out.poke(end.value + cast(4 * i, 64), cast(words(i), 64), 4)
                out_lengths[row] = password.length
                end.value += cast(password.length, 64)
