"""The steps of an audit, each with a guess at how many passwords it will find.

The guesses are our judgement, not measurements. They decide only the order of the work.
"""

from __future__ import annotations

import functools
import math
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from ...attacks.hybrid import JoinPass
from ...attacks.indexed_words import IndexedWords
from ...attacks.mask import MaskAttack
from ...attacks.space import fingerprint
from ...attacks.words import WordAttack
from ...inputs.accounts.profiles import Profile
from ...inputs.text.memory_file import MemoryFile
from ...native.strings import Strings
from ...store import checkpoint
from ..hash_groups import HashGroup
from ..result import CLEARTEXT_STEP
from . import names, vocabulary
from .cracked_passwords import CrackedPasswords, stems_of
from .inputs import PlanInputs
from .languages.steps import LanguageSteps
from .learnt.steps import Sources, learning_steps
from .step import CHARSETS, Step, Tiers, WordSet, by_tier, hybrids, listed, mask_positions, with_encodings
from .word_sources import MemoryWords, NameWords, PerTargetNameWords

EMPTY_STEP = "empty"
EVEN = math.inf  # the `head` of a step whose candidates are all as likely
MOST_FOR_PARTS = 200  # steps for each word; beyond that, trying every part of a password is the quicker way
MOST_PAIRED, MOST_DEPARTMENTS = 12_000, 1000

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
        notify: Callable[[str], None] = lambda _: None,
    ) -> None:
        """Build the steps that all hash groups share.

        `accounts` are targets with their names, and `readable` the passwords that the input stores readable.
        `profiles` are targets with what the input says of their accounts. `notify` hears of languages that are added.
        """
        self._accounts, self._plan_inputs, self._year = accounts, plan_inputs, year
        self._cracked_passwords = cracked_passwords
        self._names_basis = with_encodings("names", None, plan_inputs.encoding_to)
        self._tiers = Tiers(year, plan_inputs)
        domains = names.domain_words(account for _, account in accounts[:: len(accounts) // 5000 + 1])
        self._ours = names.of_organisation([*plan_inputs.phrases, *domains])
        self._shared = [*self._shared_steps(), *self._readable_steps(readable), *self._department_steps(profiles)]
        self._languages = LanguageSteps(plan_inputs, self._tiers, year, cracked_passwords, notify)
        full_names = [each.full_name for _, each in profiles if each.full_name]
        self._shared += self._languages.first([account for _, account in accounts], full_names)
        self._shared += learning_steps(Sources(cracked_passwords, self._ours, self._languages, plan_inputs.encoding))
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

    def more_steps(self, hash_groups: Sequence[HashGroup]) -> dict[HashGroup, list[Step]]:
        """Return the steps to add for each hash group, given the passwords that were cracked since the last call."""
        steps = self._languages.more()
        return {each: list(filter(_has_few_rules, steps)) if each.format.parts else steps for each in hash_groups}

    def _shared_steps(self) -> Iterator[Step]:
        common, known = vocabulary.common(), vocabulary.workplace_words()
        seen = {*common, *known}
        everything = vocabulary.dictionary()
        dictionary = [word for word in dict.fromkeys(everything) if word not in seen and len(word) > 2]
        ours = self._ours
        in_memory = functools.partial(MemoryWords, encoding=self._plan_inputs.encoding)
        yield listed(EMPTY_STEP, "The empty password", 0.01, EVEN, MemoryWords([""]))
        seasonal = in_memory(vocabulary.workplace_passwords(self._year))
        yield listed("seasons", "Seasons, months and help-desk passwords", 0.08, 15, seasonal)
        stems = self._cracked_passwords.stems
        word_sets = [
            WordSet.of("common", "Common passwords", (0.15, 0.05, 0.04, 0.04, 0.03, 0.02, 0.01), 8, in_memory(common)),
            WordSet.of(
                "workplace", "Seasons, keyboard patterns and workplace words", by_tier(0.01), 20, in_memory(known)
            ),
            WordSet.of(
                "dictionary", "First names, surnames and English words", by_tier(0.04), 1000, in_memory(dictionary)
            ),
            WordSet.of(
                "words", "The organisation's words", (0.02, 0.04, 0.03, 0.02, 0.02, 0.01, 0.005), 6, in_memory(ours)
            ),
            WordSet("found", "Words from cracked passwords", (0.002, *by_tier(0.03)[1:]), 100, stems, None),
            *self._wordlists(),
        ]
        for word_set in word_sets:
            yield from self._tiers.steps(word_set)
        yield from self._tiers.with_own_rules(word_sets)
        nearby = [*ours, *known]
        yield from hybrids("near", "The organisation's and workplace words", 0.01, 20, in_memory(nearby))
        yield from hybrids(
            "hybrid", "Common passwords and words", 0.02, 2000, in_memory(vocabulary.in_turn(common, dictionary))
        )
        yield from _pairs(
            nearby, vocabulary.in_turn(common[:MOST_PAIRED], everything[:MOST_PAIRED]), self._plan_inputs.encoding
        )

    def _readable_steps(self, passwords: Sequence[bytes]) -> Iterator[Step]:
        """Yield the steps that try the readable passwords. They have no basis, which would be a hash of these."""
        if passwords := list(dict.fromkeys(filter(None, passwords))):
            title = "Passwords that are stored readable"
            yield Step(CLEARTEXT_STEP, title, 0.3, 30, WordAttack(MemoryWords(Strings.of(passwords))), None)
            stems = MemoryWords(Strings.of(dict.fromkeys(stem for each in passwords for stem in stems_of(each))))
            title = "Words from passwords that are stored readable"
            yield from self._tiers.steps(WordSet("cleartext-words", title, by_tier(0.02), 100, stems, None))

    def _department_steps(self, profiles: Sequence[tuple[int, Profile]]) -> Iterator[Step]:
        counts = Counter(each.department[: names.LONGEST_NAME] for _, each in profiles if each.department)
        departments = names.of_organisation(name for name, _ in counts.most_common(MOST_DEPARTMENTS))
        words = MemoryWords(departments, self._plan_inputs.encoding)
        return self._tiers.steps(WordSet.of("departments", "The names of departments", by_tier(0.01), 10, words))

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
                yield from self._tiers.steps(WordSet(key, title, chances, EVEN, words, None))
        if self._accounts:
            own, variants = self._names_for(hash_group, names.own), self._names_for(hash_group, names.variants)
            yield Step("name", "The account's own name", 0.02, EVEN, WordAttack(own), self._names_basis)
            chances = (0.01, 0.04, 0.02, 0.02, 0.01, 0.005, 0.002)
            title = "Forms of the account's name"
            yield from self._tiers.steps(WordSet("names", title, chances, EVEN, variants, self._names_basis))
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

    def _wordlists(self) -> Iterator[WordSet]:
        for number, wordlist in enumerate(self._plan_inputs.wordlists, 1):
            title = f"The wordlist {os.path.basename(os.path.commonpath(wordlist.paths))}"
            prints = (
                fingerprint(path.data) if isinstance(path, MemoryFile) else checkpoint.fingerprint(path)
                for path in wordlist.paths
            )
            basis = with_encodings(" ".join(prints), self._plan_inputs.encoding_from, self._plan_inputs.encoding_to)
            yield WordSet(f"wordlist{number}", title, (0.3, *by_tier(0.05)[1:]), 300, wordlist, basis)


def _has_few_rules(step: Step) -> bool:
    return isinstance(step.attack, WordAttack) and step.attack.passes[0].steps <= MOST_FOR_PARTS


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


def _masks(masks: Sequence[str], shortest: int, longest: int) -> MaskAttack:
    """Return an attack with those of the masks whose lengths the format tells apart, the smallest first."""
    return _mask_attack(tuple(mask for mask in masks if shortest <= len(mask) // 2 <= longest))


@functools.lru_cache(maxsize=64)
def _mask_attack(masks: tuple[str, ...], charsets: tuple[bytes, ...] = CHARSETS) -> MaskAttack:
    parsed = (mask_positions(mask, charsets) for mask in masks)
    return MaskAttack(sorted(parsed, key=lambda positions: math.prod(map(len, positions))))
