"""The steps that hints add to the audit's plan."""

from __future__ import annotations

import contextlib
import itertools
import json
import threading
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ..attacks.charsets import Notation
from ..attacks.hybrid import JoinPass
from ..attacks.mask import Mask
from ..attacks.space import fingerprint
from ..attacks.words import WordAttack
from ..auditing.plan.step import Step
from ..auditing.plan.word_sources import MemoryWords
from ..engine.work.ledger import Ledger
from ..native.strings import Strings
from .guesses import order
from .guesses.phrases import parts_of
from .journal import Digests, digests_of
from .kinds import Kind

FIRST_STEP, LATER_STEP = "hints", "hints-later"
WORD_STEPS = "hint-words-"  # how the keys of the steps that put a mask beside a word begin
BEFORE_THE_PLAN = 200_000  # guesses; the rest take turns with the plan
FIRST_CHUNK, LARGEST_CHUNK = 500, 50_000
# A step's key, the end of its title, its chance, its mask, and whether that goes in front.
AROUND_WORDS = (
    ("4", "then four digits", 0.05, "?d?d?d?d", False),
    ("2", "then any two characters", 0.04, "?a?a", False),
    ("3", "then any three characters", 0.02, "?a?a?a", False),
    ("5", "then four digits and a symbol", 0.03, "?d?d?d?d?s", False),
    ("6", "then six digits", 0.02, "?d?d?d?d?d?d", False),
    ("8", "then eight digits", 0.01, "?d?d?d?d?d?d?d?d", False),
    ("any4", "then any four characters", 0.01, "?a?a?a?a", False),
    ("front", "after four digits", 0.01, "?d?d?d?d", True),
)


class Guesses:
    """The guesses from hints, in chunks that are made when they are first asked for. Any thread may ask."""

    def __init__(self, hints: Sequence[str], year: int, code_pages: Sequence[str]) -> None:
        self.basis = fingerprint(json.dumps([order.VERSION, sorted(hints), year, code_pages]).encode())
        self._texts, self._code_pages = order.guesses(hints, year), code_pages
        self._chunks: list[tuple[int, Strings, Digests]] = []
        self._made, self._lock = 0, threading.Lock()

    def between(self, start: int, stop: int) -> Iterator[tuple[Strings, Digests]]:
        """Yield the guesses of these ranks. Both ends must be 0, `BEFORE_THE_PLAN` or past the last guess."""
        for number in itertools.count():
            with self._lock:
                if number == len(self._chunks) and (self._made >= stop or not self._make_chunk()):
                    return
                first, words, digests = self._chunks[number]
            if start <= first < stop:
                yield words, digests

    def _make_chunk(self) -> bool:
        size = min(max(self._made, FIRST_CHUNK), LARGEST_CHUNK)
        if self._made < BEFORE_THE_PLAN:
            size = min(size, BEFORE_THE_PLAN - self._made)
        if texts := list(itertools.islice(self._texts, size)):
            words = list(dict.fromkeys(self._encoded(texts)))
            self._chunks.append((self._made, Strings.of(words), digests_of(words)))
            self._made += len(texts)
        return bool(texts)

    def _encoded(self, texts: Iterable[str]) -> Iterator[bytes]:
        for text in texts:
            yield text.encode()
            for code_page in () if text.isascii() else self._code_pages:
                with contextlib.suppress(UnicodeEncodeError):
                    yield text.encode(code_page)


class UntriedGuesses:
    """A word source of the guesses of some ranks, without those that earlier runs tried on a lock."""

    repeatable = True

    def __init__(self, guesses: Guesses, ranks: range, tried: Digests) -> None:
        self._guesses, self._ranks, self._tried = guesses, ranks, tried
        self._given: list[Digests] = []  # for each chunk
        self._count: int | None = None
        self._recorded = np.zeros(0, bool)

    def chunks(self) -> Iterator[Strings]:
        for number, (words, digests) in enumerate(self._guesses.between(self._ranks.start, self._ranks.stop)):
            new = np.flatnonzero(
                np.searchsorted(self._tried, digests) == np.searchsorted(self._tried, digests, "right")
            )
            if number == len(self._given):
                self._given.append(digests[new])
            yield words[new]
        self._count = sum(map(len, self._given))

    def estimate(self) -> int:
        """Return the number of guesses, or a bound on it until all are made."""
        return max(len(self._ranks), sum(map(len, self._given)) + 1) if self._count is None else self._count

    def newly_done(self, ledger: Ledger) -> Digests:
        """Return the guesses that the ledger shows to be done, and that no earlier call has returned."""
        digests = np.concatenate([self._tried[:0], *self._given[:]])[: ledger.cursor]
        done = np.ones(len(digests), bool)
        for box in ledger.boxes():
            done[box.items.start : box.items.stop] = False
        recorded = np.pad(self._recorded, (0, len(done) - len(self._recorded)))
        self._recorded = recorded | done
        newly: Digests = digests[done & ~recorded]
        return newly


def defaults_step(kind: Kind) -> Step:
    """Return the step that tries the passwords which nobody chose, and so nobody remembers."""
    words = MemoryWords(["", *kind.defaults])
    return Step("defaults", "", 1, 1, WordAttack(words), words.fingerprint(), urgent=True)


def guess_steps(guesses: Guesses, tried: Digests) -> list[Step]:
    """Return the steps that try the guesses on one lock."""
    first = WordAttack(UntriedGuesses(guesses, range(BEFORE_THE_PLAN), tried))
    later = WordAttack(UntriedGuesses(guesses, range(BEFORE_THE_PLAN, order.MOST_GUESSES), tried))
    return [
        Step(FIRST_STEP, "The likeliest guesses from your hints", 0.7, 30, first, guesses.basis, urgent=True),
        Step(LATER_STEP, "Less likely guesses from your hints", 0.05, 1e5, later, guesses.basis),
    ]


def word_steps(hints: Sequence[str]) -> Iterator[Step]:
    """Yield the steps that put a mask beside each hint and each of its words.

    They have no basis, so they go on where they stopped when the list has grown. A new hint adds words only at its end.
    """
    words = (word for hint in hints for word in (hint, *filter(str.isalpha, parts_of([hint]))))
    source = MemoryWords(dict.fromkeys(form for word in words for form in (word, word.capitalize(), word.lower())))
    for key, ending, chance, mask, before in AROUND_WORDS:
        attack = WordAttack(source, [JoinPass(Mask(Notation(likeliest_first=True).mask(mask.encode())), before)])
        yield Step(WORD_STEPS + key, f"Your hints and their words, {ending}", chance, 6, attack, None)
