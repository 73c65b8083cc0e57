"""The steps of an audit, each with a guess at how many passwords it will find.

The guesses are our judgement, not measurements. They decide only the order of the work.
"""

from __future__ import annotations

import functools
import itertools
import math
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ...attacks.charsets import Notation, Position
from ...attacks.hybrid import JoinPass
from ...attacks.indexed_words import IndexedWords
from ...attacks.mask import Mask, MaskAttack
from ...attacks.space import Attack, fingerprint
from ...attacks.words import PlainPass, WordAttack, WordPass, WordSource
from ...inputs.accounts.profiles import Profile
from ...inputs.text.memory_file import MemoryFile
from ...native.strings import Strings
from ...store import checkpoint
from ..hash_groups import HashGroup
from ..result import CLEARTEXT_STEP
from . import names, vocabulary
from .cracked_passwords import CrackedPasswords, stems_of
from .inputs import PlanInputs
from .rule_tiers import RuleTiers
from .word_sources import MemoryWords, NameWords, PerTargetNameWords

VERSION = 1  # raise it when `names` or `cracked_passwords` give other words: a restore then does their steps again
EMPTY_STEP = "empty"
EVEN = math.inf  # the `head` of a step whose candidates are all as likely
MOST_FOR_PARTS = 200  # steps for each word; beyond that, trying every part of a password is the quicker way
MOST_PAIRED, MOST_DEPARTMENTS = 12_000, 1000
CHARSETS = (b"?l?d", b"!@#$.*_-")

SHAPES = [
    first + "?l" * letters + end
    for letters in range(2, 8)
    for first, ends in (("?u", ("", "?d", "?d?d", "?d?2", "?d?d?2", "?d?d?d?d")), ("?l", ("?d?d", "?d?d?d?d")))
    for end in ends
]
# A step's key, title, chance, head and masks.
MASKS = [
    ("digits6", "Every number of up to 6 digits", 0.012, 1e4, ["?d" * length for length in range(1, 7)]),
    ("digits8", "Every number of 7 or 8 digits", 0.01, 1e7, ["?d" * 7, "?d" * 8]),
    ("digits12", "Every number of 9 to 12 digits", 0.004, 1e9, ["?d" * length for length in range(9, 13)]),
    ("letters", "Small letters and digits, 4 to 10", 0.03, 1e5, [c * n for n in range(4, 11) for c in ("?l", "?1")]),
    ("shapes", "Any letters, then digits or a symbol", 0.04, 1e6, SHAPES),
    ("any4", "Every ASCII password of up to 4 characters", 0.004, 1e4, ["?a" * length for length in range(1, 5)]),
    *((f"any{n}", f"Every ASCII password of {n} characters", 0.003, 95**n / 100, ["?a" * n]) for n in range(5, 9)),
]
# A word set's key, title and chances; the field of a profile that it is made of, and how.
FROM_PROFILES = [
    ("name-full", "Forms of the full name", (0.01, 0.03, 0.02, 0.02, 0.01, 0.005, 0.002), "full_name", names.of_person),
    (
        "name-description",
        "Words from the account's description",
        (0.03, 0.005, 0.003, 0.003, 0.002, 0.001, 0.0005),
        "description",
        names.in_description,
    ),
]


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
class _WordSet:
    """A list of words, to be tried with each tier of rules."""

    key: str
    title: str
    chances: tuple[float, ...]  # unchanged, then for each tier
    head: float
    words: WordSource
    basis: str | None

    @property
    def may_have_words(self) -> bool:
        return self.basis is None or self.words.estimate() != 0


class Plan:
    """All the steps of an audit. Most are the same for every hash group."""

    def __init__(
        self,
        accounts: Sequence[tuple[int, str]],
        plan_inputs: PlanInputs,
        cracked_passwords: CrackedPasswords,
        year: int,
        readable: Sequence[bytes] = (),
        profiles: Sequence[tuple[int, Profile]] = (),
    ) -> None:
        """Build the steps that all hash groups share.

        `accounts` are targets with their names, and `readable` the passwords that the input stores readable.
        `profiles` are targets with what the input says of their accounts.
        """
        self._accounts, self._plan_inputs, self._year = accounts, plan_inputs, year
        self._cracked_passwords = cracked_passwords
        changes = RuleTiers(year)
        self._names_basis = _with_encodings("names", None, plan_inputs.encoding_to)
        self._tiers: list[tuple[str, str, WordPass]] = [
            ("", "", PlainPass()),
            ("-usual", ", with the usual capital and endings", changes.usual),
            ("-likely", ", with common endings and look-alike characters", changes.likely),
            ("-numbers", ", with two digits or a year", changes.numbers),
            ("-endings", ", with longer numbers and symbols", changes.endings),
            ("-disguised", ", disguised, or with something in front", changes.disguises),
            ("-both", ", disguised and with a number", changes.both),
        ]
        self._shared = [*self._shared_steps(), *self._readable_steps(readable), *self._department_steps(profiles)]
        self._described = [
            (key, title, chances, functools.cache(functools.partial(self._words_from, texts, forms)))
            for key, title, chances, field, forms in FROM_PROFILES
            if (texts := [(target, text) for target, each in profiles if (text := getattr(each, field))])
        ]
        self._names = functools.cache(functools.partial(NameWords, accounts, encoding=plan_inputs.encoding))

    def steps(self, hash_group: HashGroup) -> list[Step]:
        """Return the steps for one hash group."""
        steps = [*self._shared, *self._own_steps(hash_group)]
        format_ = hash_group.format
        if (parts := format_.parts) is not None:
            every_part = _mask_attack(tuple(parts.masks), tuple(parts.charsets))
            return [*filter(_has_few_rules, steps), Step(format_.name, parts.masks_title, 0.95, 1e4, every_part, "")]
        shortest, longest = format_.password_rules.shortest, format_.password_rules.longest
        longest = min(longest, format_.truncates or longest)
        for key, title, chance, head, masks in MASKS:
            steps.append(Step(key, title, chance, head, _masks(masks, shortest, longest), ""))
        return steps

    def _shared_steps(self) -> Iterator[Step]:
        common, known = vocabulary.common(), vocabulary.workplace_words()
        seen = {*common, *known}
        everything = vocabulary.dictionary()
        dictionary = [word for word in dict.fromkeys(everything) if word not in seen and len(word) > 2]
        domains = names.domain_words(account for _, account in self._accounts[:: len(self._accounts) // 5000 + 1])
        ours = names.of_organisation([*self._plan_inputs.phrases, *domains])
        listed = functools.partial(MemoryWords, encoding=self._plan_inputs.encoding)
        yield _listed(EMPTY_STEP, "The empty password", 0.01, EVEN, MemoryWords([""]))
        seasonal = listed(vocabulary.workplace_passwords(self._year))
        yield _listed("seasons", "Seasons, months and help-desk passwords", 0.08, 15, seasonal)
        stems = self._cracked_passwords.stems
        word_sets = [
            _word_set("common", "Common passwords", (0.15, 0.05, 0.04, 0.04, 0.03, 0.02, 0.01), 8, listed(common)),
            _word_set("workplace", "Seasons, keyboard patterns and workplace words", _by_tier(0.01), 20, listed(known)),
            _word_set(
                "dictionary", "First names, surnames and English words", _by_tier(0.04), 1000, listed(dictionary)
            ),
            _word_set(
                "words", "The organisation's words", (0.02, 0.04, 0.03, 0.02, 0.02, 0.01, 0.005), 6, listed(ours)
            ),
            _WordSet("found", "Words from cracked passwords", (0.002, *_by_tier(0.03)[1:]), 100, stems, None),
            *self._wordlists(),
        ]
        for word_set in word_sets:
            yield from self._tiered(word_set)
        yield from self._with_own_rules(word_sets)
        nearby = [*ours, *known]
        yield from _hybrids("near", "The organisation's and workplace words", 0.01, 20, listed(nearby))
        yield from _hybrids("hybrid", "Common passwords and words", 0.02, 2000, listed(_in_turn(common, dictionary)))
        yield from _pairs(nearby, _in_turn(common[:MOST_PAIRED], everything[:MOST_PAIRED]), self._plan_inputs.encoding)

    def _readable_steps(self, passwords: Sequence[bytes]) -> Iterator[Step]:
        """Yield the steps that try the readable passwords. They have no basis, which would be a hash of these."""
        if passwords := list(dict.fromkeys(filter(None, passwords))):
            title = "Passwords that are stored readable"
            yield Step(CLEARTEXT_STEP, title, 0.3, 30, WordAttack(MemoryWords(Strings.of(passwords))), None)
            stems = MemoryWords(Strings.of(dict.fromkeys(stem for each in passwords for stem in stems_of(each))))
            title = "Words from passwords that are stored readable"
            yield from self._tiered(_WordSet("cleartext-words", title, _by_tier(0.02), 100, stems, None))

    def _department_steps(self, profiles: Sequence[tuple[int, Profile]]) -> Iterator[Step]:
        counts = Counter(each.department[: names.LONGEST_NAME] for _, each in profiles if each.department)
        departments = names.of_organisation(name for name, _ in counts.most_common(MOST_DEPARTMENTS))
        words = MemoryWords(departments, self._plan_inputs.encoding)
        return self._tiered(_word_set("departments", "The names of departments", _by_tier(0.01), 10, words))

    def _words_from(
        self, texts: Sequence[tuple[int, str]], forms: Callable[[str], list[str]], salted: HashGroup | None
    ) -> NameWords:
        """Return guesses from these texts: for a hash group with salts, or else for all that have none."""
        if salted is None:
            return NameWords(texts, forms, self._plan_inputs.encoding)
        return PerTargetNameWords(
            [each for each in texts if salted.members[each[0]]], forms, self._plan_inputs.encoding
        )

    def _own_steps(self, hash_group: HashGroup) -> Iterator[Step]:
        cracked_passwords = self._cracked_passwords
        for key, title, chances, words_for in self._described:
            words = words_for(hash_group if len(hash_group.targets.salts) > 1 else None)
            if words.estimate():  # They have no basis, since a description may hold a password.
                yield from self._tiered(_WordSet(key, title, chances, EVEN, words, None))
        if self._accounts:
            own, variants = self._names_for(hash_group, names.own), self._names_for(hash_group, names.variants)
            yield Step("name", "The account's own name", 0.02, EVEN, WordAttack(own), self._names_basis)
            chances = (0.01, 0.04, 0.02, 0.02, 0.01, 0.005, 0.002)
            title = "Forms of the account's name"
            yield from self._tiered(_WordSet("names", title, chances, EVEN, variants, self._names_basis))
            if len(hash_group.targets.salts) > 1:
                title = "The password of the same name elsewhere"
                yield Step("namesake", title, 0.2, EVEN, WordAttack(cracked_passwords.namesakes[hash_group]), None)
            title = "Passwords made of other accounts' names"
            yield Step("reuse-names", title, 0.03, 30, WordAttack(cracked_passwords.from_names[hash_group]), None)
        title = "Passwords cracked in other accounts"
        yield Step("reuse", title, 0.05, 30, WordAttack(cracked_passwords.reused[hash_group]), None)

    def _names_for(self, hash_group: HashGroup, forms: Callable[[str], list[str]]) -> NameWords:
        """Return guesses from names. With salts, an account meets only its own; without, all for the same price."""
        if len(hash_group.targets.salts) > 1:
            own = [account for account in self._accounts if hash_group.members[account[0]]]
            return PerTargetNameWords(own, forms, self._plan_inputs.encoding)
        return self._names(forms)

    def _wordlists(self) -> Iterator[_WordSet]:
        for number, wordlist in enumerate(self._plan_inputs.wordlists, 1):
            title = f"The wordlist {os.path.basename(os.path.commonpath(wordlist.paths))}"
            prints = (
                fingerprint(path.data) if isinstance(path, MemoryFile) else checkpoint.fingerprint(path)
                for path in wordlist.paths
            )
            basis = _with_encodings(" ".join(prints), self._plan_inputs.encoding_from, self._plan_inputs.encoding_to)
            yield _WordSet(f"wordlist{number}", title, (0.3, *_by_tier(0.05)[1:]), 300, wordlist, basis)

    def _tiered(self, word_set: _WordSet) -> Iterator[Step]:
        if word_set.may_have_words:
            for (key, title, rules), chance in zip(self._tiers, word_set.chances, strict=True):
                attack = WordAttack(word_set.words, [rules])
                yield Step(word_set.key + key, word_set.title + title, chance, word_set.head, attack, word_set.basis)

    def _with_own_rules(self, word_sets: Sequence[_WordSet]) -> Iterator[Step]:
        if (rules := self._plan_inputs.rules) is not None:
            for word_set in (each for each in word_sets if each.may_have_words):
                chance = 0.15 if word_set.key.startswith("word") else 0.03
                title, attack = f"{word_set.title}, with the given rules", WordAttack(word_set.words, [rules])
                basis = word_set.basis and _with_encodings(word_set.basis, None, self._plan_inputs.encoding_to)
                yield Step(f"{word_set.key}-rules", title, chance, word_set.head, attack, basis)


def _has_few_rules(step: Step) -> bool:
    return isinstance(step.attack, WordAttack) and step.attack.passes[0].steps <= MOST_FOR_PARTS


def _with_encodings(basis: str, source: str | None, target: str | None) -> str:
    """Return the basis of the same words in these encodings, in which they are other guesses."""
    return f"{basis} {source} {target}" if source or target else basis


def _by_tier(chance: float) -> tuple[float, ...]:
    """Return the chances in each tier, for words that are seldom a password as they stand."""
    return tuple(chance * share for share in (0.4, 0.8, 0.8, 0.8, 0.7, 0.4, 0.2))


def _word_set(key: str, title: str, chances: tuple[float, ...], head: float, source: MemoryWords) -> _WordSet:
    return _WordSet(key, title, chances, head, source, source.fingerprint())


def _listed(key: str, title: str, chance: float, head: float, source: MemoryWords) -> Step:
    return Step(key, title, chance, head, WordAttack(source), source.fingerprint())


def _in_turn(first: Sequence[str], second: Sequence[str]) -> list[str]:
    return list(filter(None, itertools.chain.from_iterable(itertools.zip_longest(first, second))))


def _hybrids(key: str, title: str, chance: float, head: float, words: MemoryWords) -> Iterator[Step]:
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
        attack = WordAttack(source, [JoinPass(Mask(_positions(mask)), before)])
        yield Step(f"{key}{name}", f"{title}, {ending}", chance * share, head, attack, basis)


def _pairs(nearby: Sequence[str], words: Sequence[str], encoding: str) -> Iterator[Step]:
    """Yield the steps that join two words."""
    words = [word for word in dict.fromkeys(words) if word.isalpha() and len(word) > 2]
    for key, title, chance, count, ends in (
        ("pairs", "Two words", 0.02, MOST_PAIRED, [""]),
        ("pairs-ending", "Two words and an ending", 0.015, 3000, ["1", "!", "123", "1!", "2", "12", "01"]),
    ):
        chosen = [*nearby, *words[:count]]
        first = MemoryWords(chosen, encoding).in_both_cases()
        second = MemoryWords([word + end for end in ends for word in chosen], encoding).in_both_cases()
        attack = WordAttack(first, [JoinPass(IndexedWords(second))])
        yield Step(key, title, chance, 1000, attack, first.fingerprint() + second.fingerprint())


def _positions(mask: str, charsets: Sequence[bytes] = CHARSETS) -> list[Position]:
    return Notation(likeliest_first=True).mask(mask.encode(), charsets)


def _masks(masks: Sequence[str], shortest: int, longest: int) -> MaskAttack:
    """Return an attack with those of the masks whose lengths the format tells apart, the smallest first."""
    return _mask_attack(tuple(mask for mask in masks if shortest <= len(mask) // 2 <= longest))


@functools.lru_cache(maxsize=64)
def _mask_attack(masks: tuple[str, ...], charsets: tuple[bytes, ...] = CHARSETS) -> MaskAttack:
    parsed = (_positions(mask, charsets) for mask in masks)
    return MaskAttack(sorted(parsed, key=lambda positions: math.prod(map(len, positions))))
