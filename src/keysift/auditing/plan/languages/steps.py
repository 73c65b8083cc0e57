"""The steps that try other languages than English: those that were asked for, or else those that the input suggests."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence

from ..cracked_passwords import CrackedPasswords
from ..inputs import PlanInputs
from ..step import Step, Tiers, WordSet, by_tier, hybrids, listed
from ..vocabulary import in_turn
from ..word_sources import MemoryWords
from . import evidence, words
from .catalogue import ENGLISH, LANGUAGES, STEP_PREFIX, Language

SUGGESTED = 0.5  # the chances of a language that nobody asked for, against those of one that was named
SAMPLER_CHANCES = (0.001, 0.002)  # unchanged, and with the first tier of rules


class LanguageSteps:
    """Chooses an audit's languages, and makes their steps."""

    def __init__(
        self,
        plan_inputs: PlanInputs,
        tiers: Tiers,
        year: int,
        cracked_passwords: CrackedPasswords,
        notify: Callable[[str], None],
    ) -> None:
        self._asked, self._encoding = plan_inputs.languages, plan_inputs.encoding
        self._tiers, self._year, self._notify = tiers, year, notify
        self._cracked_passwords, self._counted = cracked_passwords, 0
        self._tally = evidence.FindsTally(cracked_passwords.hashes, self._encoding)
        self._chosen = {ENGLISH}

    def first(self, account_names: Sequence[str], full_names: Sequence[str]) -> list[Step]:
        """Return the steps to begin with. Unless languages were asked for, a few words of each are tried."""
        if self._asked:
            return self._choose(self._asked, None)
        sampler = self._source(in_turn(*map(words.telling_words, LANGUAGES.values())))
        word_set = WordSet.of("foreign", "A few words of each other language", SAMPLER_CHANCES, 100, sampler)
        suggested = [*evidence.from_names(account_names), *evidence.from_names(full_names)]
        return [*self._tiers.steps(word_set), *self._choose(suggested, "the accounts' names"), *self.more()]

    def more(self) -> list[Step]:
        """Return the steps of the languages that the passwords cracked since the last call have brought up."""
        if self._asked:
            return []
        cracked = self._cracked_passwords
        new = cracked.order[self._counted :]
        self._counted += len(new)
        codes = [code for target in new for code in self._tally.add(cracked.cracks[target].password)]
        return self._choose(codes, "the cracked passwords")

    @property
    def chosen(self) -> tuple[str, ...]:
        """The codes of the languages so far, other than English."""
        return tuple(sorted(self._chosen - {ENGLISH}))

    def words(self, code: str) -> list[str]:
        """Return a language's words and names, likeliest first."""
        return in_turn(*_lists(code, self._year)[1:])

    def _choose(self, codes: Iterable[str], suggested_by: str | None) -> list[Step]:
        steps: list[Step] = []
        for code in codes:
            if code not in self._chosen:
                self._chosen.add(code)
                steps += self._steps(LANGUAGES[code], SUGGESTED if suggested_by else 1)
                if suggested_by:
                    self._notify(f"Adding {LANGUAGES[code].name} words to the plan, going by {suggested_by}.")
        return steps

    def _steps(self, language: Language, weight: float) -> Iterator[Step]:
        key, name = f"{STEP_PREFIX}{language.code}-", language.name[0].upper() + language.name[1:]
        obvious, favourites, first_names, dictionary = _lists(language.code, self._year)
        title = f"{name} seasons, greetings and help-desk passwords"
        yield listed(f"{key}seasons", title, 0.08 * weight, 30, self._source(obvious))
        for kind, title, chance, head, some in (
            ("favourites", f"{name} favourite words and keyboard patterns", 0.03, 40, favourites),
            ("first-names", f"{name} first names", 0.04, 150, first_names),
            ("dictionary", f"{name} words and surnames", 0.03, 2000, dictionary),
        ):
            word_set = WordSet.of(key + kind, title, by_tier(chance * weight), head, self._source(some))
            yield from self._tiers.steps(word_set)
            yield from self._tiers.with_own_rules([word_set])
        title = f"{name} favourite words and first names"
        yield from hybrids(f"{key}hybrid", title, 0.02 * weight, 200, self._source(in_turn(favourites, first_names)))

    def _source(self, some: Iterable[str]) -> MemoryWords:
        """Return those of the words that the audit's encoding can write."""
        if (encoding := self._encoding) != "utf-8":
            some = (word for word in some if word.encode(encoding, "replace").decode(encoding) == word)
        return MemoryWords(dict.fromkeys(some), encoding)


@functools.lru_cache(maxsize=4)
def _lists(code: str, year: int) -> tuple[list[str], list[str], list[str], list[str]]:
    """Return a language's obvious passwords, and its three lists of words, each without the words of those before."""
    language = LANGUAGES[code]
    favourites = words.favourite_words(language)
    seen = set(favourites)
    first_names = [name for name in words.first_names(language) if name not in seen]
    seen.update(first_names)
    dictionary = [word for word in words.dictionary(language) if word not in seen]
    return words.obvious_passwords(language, year), favourites, first_names, dictionary
