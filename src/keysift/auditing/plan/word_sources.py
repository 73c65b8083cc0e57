"""Word sources for the steps of an audit."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...attacks.space import fingerprint
from ...attacks.words import WordSource
from ...native.strings import Strings, concatenate, stacked

MADE_AT_ONCE, SAMPLE = 5000, 100  # accounts


class MemoryWords:
    """A word source in memory. Words are added at the end, so each keeps its number."""

    repeatable = True

    def __init__(self, words: Iterable[str] | Strings = (), encoding: str = "utf-8") -> None:
        if not isinstance(words, Strings):
            words = Strings.of([word.encode(encoding, "replace") for word in words])
        self._words = words
        self._added: list[bytes] = []

    def add(self, word: bytes) -> None:
        self._added.append(word)

    def chunks(self) -> Iterator[Strings]:
        if self._added:
            self._words, self._added = stacked([self._words, Strings.of(self._added)]), []
        yield self._words

    def estimate(self) -> int:
        return len(self._words) + len(self._added)

    def fingerprint(self) -> str:
        words = concatenate([self._words])
        return fingerprint(words.text[: words.lengths.sum()].tobytes() + words.lengths.tobytes())

    def in_both_cases(self) -> MemoryWords:
        """Return the same words, with a capitalised copy before each that begins with a small letter."""
        words = self._words
        capitals, small = Strings(words.text.copy(), words.starts, words.lengths), words.text[words.starts]
        changes = (small >= ord("a")) & (small <= ord("z")) & (words.lengths > 0)
        capitals.text[words.starts[changes]] -= ord("a") - ord("A")
        order = np.arange(2 * len(words)).reshape(2, -1).T[np.column_stack([changes, np.ones_like(changes)])]
        return MemoryWords(stacked([capitals, words])[order])


class PerTargetWords(MemoryWords):
    """A word source in memory, whose words are each tried against one target only."""

    def __init__(self, words: Sequence[tuple[int, str]] = (), encoding: str = "utf-8") -> None:
        super().__init__((word for _, word in words), encoding)
        self.owners = [owner for owner, _ in words]
        self.served = set(self.owners)

    def add_for(self, owner: int, word: bytes) -> None:
        self.owners.append(owner)
        self.served.add(owner)
        self.add(word)


class NameWords:
    """A word source of the forms of accounts' names, each once. Many take seconds, so they are made when needed."""

    repeatable = True

    def __init__(self, accounts: Sequence[tuple[int, str]], forms: Callable[[str], list[str]], encoding: str) -> None:
        self._encoding = encoding
        self._accounts, self._forms, self._made = accounts, forms, len(accounts) <= MADE_AT_ONCE
        sample = accounts[:: len(accounts) // SAMPLE + 1]
        self._guess = sum(len(forms(name)) for _, name in sample) * len(accounts) // max(len(sample), 1)

    @functools.cached_property
    def _words(self) -> MemoryWords:
        return MemoryWords(
            dict.fromkeys(word for _, name in self._accounts for word in self._forms(name)), self._encoding
        )

    def chunks(self) -> Iterator[Strings]:
        words, self._made = self._words, True
        return words.chunks()

    def estimate(self) -> int:
        return self._words.estimate() if self._made else self._guess


class PerTargetNameWords(NameWords):
    """A word source of the forms of accounts' names, each tried against its own account's target only."""

    @functools.cached_property
    def _words(self) -> PerTargetWords:
        words = [(target, word) for target, name in self._accounts for word in self._forms(name)]
        return PerTargetWords(words, self._encoding)

    @property
    def owners(self) -> list[int]:
        return self._words.owners

    @functools.cached_property
    def served(self) -> set[int]:
        return {target for target, _ in self._accounts}


@dataclass(frozen=True)
class DoublingChunks:
    """A word source that gives another's words in chunks that double.

    The engine finishes a chunk for every salt before it starts the next. So all accounts meet the likeliest words,
    however soon the time runs out.
    """

    source: WordSource
    first: int
    repeatable = True

    def chunks(self) -> Iterator[Strings]:
        given = 0
        for words in self.source.chunks():
            while len(words):
                size = max(self.first, given)
                yield words[:size]
                given, words = given + min(size, len(words)), words[size:]

    def estimate(self) -> int | None:
        return self.source.estimate()
