"""One step of an audit, and the ways to make steps of a list of words."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...attacks.charsets import Notation, Position
from ...attacks.hybrid import JoinPass
from ...attacks.mask import Mask
from ...attacks.rules.tiers import RuleTiers
from ...attacks.space import Attack, fingerprint
from ...attacks.words import PlainPass, WordAttack, WordPass, WordSource
from .inputs import PlanInputs
from .word_sources import MemoryWords

VERSION = 1  # raise it when `names` or `cracked_passwords` give other words: a restore then does their steps again
CHARSETS = (b"?l?d", b"!@#$.*_-")


@dataclass(frozen=True, eq=False)
class Step:
    """One attack of the plan, with the estimates that decide when it runs."""

    key: str
    title: str
    chance: float  # the share of accounts that the whole step may crack
    head: float  # the likelihood halves after so many words or mask strings, and goes on falling as Zipf's law has it
    attack: Attack
    basis: str | None  # tells its words from any others; None if they depend on what is found
    urgent: bool = False  # its hash group's other steps wait until it is dealt out

    @functools.cached_property
    def order(self) -> str:
        """A fingerprint of what the numbers of its items and steps mean."""
        return fingerprint(f"{VERSION} {self.attack.order} {self.basis}".encode())

    @property
    def source(self) -> WordSource | None:
        return self.attack.source if isinstance(self.attack, WordAttack) else None


@dataclass(frozen=True)
class WordSet:
    """A list of words, to be tried with each tier of rules."""

    key: str
    title: str
    chances: tuple[float, ...]  # unchanged, then for each tier that it is tried with
    head: float
    words: WordSource
    basis: str | None

    @classmethod
    def of(cls, key: str, title: str, chances: tuple[float, ...], head: float, words: MemoryWords) -> WordSet:
        """Return a set of words that won't grow."""
        return cls(key, title, chances, head, words, words.fingerprint())

    @property
    def may_have_words(self) -> bool:
        return self.basis is None or self.words.estimate() != 0


class Tiers:
    """The rules that words are tried with: the built-in tiers, and the user's own."""

    def __init__(self, year: int, plan_inputs: PlanInputs) -> None:
        self._plan_inputs, changes = plan_inputs, RuleTiers(year)
        self._tiers: list[tuple[str, str, WordPass]] = [
            ("", "", PlainPass()),
            ("-usual", ", with the usual capital and endings", changes.usual),
            ("-likely", ", with common endings and look-alike characters", changes.likely),
            ("-numbers", ", with two digits or a year", changes.numbers),
            ("-endings", ", with longer numbers and symbols", changes.endings),
            ("-disguised", ", disguised, or with something in front", changes.disguises),
            ("-both", ", disguised and with a number", changes.both),
        ]

    def steps(self, word_set: WordSet) -> Iterator[Step]:
        """Yield the steps that try the words unchanged, and with the built-in rules."""
        if word_set.may_have_words:
            for (key, title, rules), chance in zip(self._tiers, word_set.chances, strict=False):
                attack = WordAttack(word_set.words, [rules])
                yield Step(word_set.key + key, word_set.title + title, chance, word_set.head, attack, word_set.basis)

    def with_own_rules(self, word_sets: Sequence[WordSet]) -> Iterator[Step]:
        """Yield the steps that try the words with the user's rules, if there are any."""
        if (rules := self._plan_inputs.rules) is not None:
            for word_set in (each for each in word_sets if each.may_have_words):
                chance = 0.15 if word_set.key.startswith("word") else 0.03
                title, attack = f"{word_set.title}, with the given rules", WordAttack(word_set.words, [rules])
                basis = word_set.basis and with_encodings(word_set.basis, None, self._plan_inputs.encoding_to)
                yield Step(f"{word_set.key}-rules", title, chance, word_set.head, attack, basis)


def with_encodings(basis: str, source: str | None, target: str | None) -> str:
    """Return the basis of the same words in these encodings, in which they are other guesses."""
    return f"{basis} {source} {target}" if source or target else basis


def by_tier(chance: float) -> tuple[float, ...]:
    """Return the chances in each tier, for words that are seldom a password as they stand."""
    return tuple(chance * share for share in (0.4, 0.8, 0.8, 0.8, 0.7, 0.4, 0.2))


def listed(key: str, title: str, chance: float, head: float, source: MemoryWords) -> Step:
    return Step(key, title, chance, head, WordAttack(source), source.fingerprint())


def hybrids(key: str, title: str, chance: float, head: float, words: MemoryWords) -> Iterator[Step]:
    """Yield the steps that put a mask before or after each word."""
    source = words.in_both_cases()
    basis = source.fingerprint()
    for name, ending, share, mask, before in (
        ("4", "then four digits", 1, "?d?d?d?d", False),
        ("2", "then any two characters", 0.5, "?a?a", False),
        ("3", "then three digits and a symbol", 0.3, "?d?d?d?2", False),
        ("5", "then four digits and a symbol", 0.5, "?d?d?d?d?2", False),
        ("6", "then six digits", 0.2, "?d?d?d?d?d?d", False),
        ("7", "then any three characters", 0.3, "?a?a?a", False),
        ("0", "after four digits", 0.15, "?d?d?d?d", True),
    ):
        attack = WordAttack(source, [JoinPass(Mask(mask_positions(mask)), before)])
        yield Step(f"{key}{name}", f"{title}, {ending}", chance * share, head, attack, basis)


def mask_positions(mask: str, charsets: Sequence[bytes] = CHARSETS) -> list[Position]:
    return Notation(likeliest_first=True).mask(mask.encode(), charsets)
