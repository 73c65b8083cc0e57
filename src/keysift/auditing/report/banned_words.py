"""The search for the organisation's words in a password, through the usual disguises."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from ...events import text_of

# Characters that stand for one another become one letter. `1` can be an `i` or an `l`, so those two do as well.
LOOK_ALIKES = str.maketrans("@4839€6!1|l0$57+øłđ", "aabegegiiiiossttoid")
UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa", "æ": "ae"})
NOT_A_LETTER = re.compile(r"[\W_]+")
CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
LETTERS = re.compile(r"[^\W\d_]+")
ENDS = re.compile(r"^[\W\d_]+|(?<![\W\d_])[\W\d_]+$")
SHORTEST_PHRASE, SHORTEST_PART = 4, 5  # a shorter one is inside other words by chance, so it must stand alone
SHORTEST_ALONE = 3  # of the words of a phrase
FILLERS = frozenset(["the", "and", "for", "und", "der", "die", "das", "les", "des", "van", "von"])


class BannedWords:
    """The words of `--words`. A phrase counts as a whole, and so does each of its words."""

    def __init__(self, phrases: Iterable[str] = ()) -> None:
        self._anywhere: set[str] = set()
        self._alone: set[str] = set()
        self._lengths: dict[str, set[int]] = defaultdict(set)  # of those that count anywhere, by how they begin
        for phrase in phrases:
            self._add(phrase, SHORTEST_PHRASE)
            for part in NOT_A_LETTER.split(phrase):
                if len(part) >= SHORTEST_ALONE and part.lower() not in FILLERS:
                    self._add(part, SHORTEST_PART)

    def __bool__(self) -> bool:
        return bool(self._anywhere or self._alone)

    def _add(self, word: str, shortest: int) -> None:
        for form in filter(None, {_plain(word), _plain(word.lower().translate(UMLAUTS))}):
            if len(form) < shortest and form.isascii():
                self._alone.add(form)
                continue
            for each in (form, form[::-1]) if len(form) >= SHORTEST_PART else (form,):
                self._anywhere.add(each)
                self._lengths[each[0]].add(len(each))

    def are_in(self, password: bytes) -> bool:
        """Tell whether the password holds one: in any case, backwards, or with look-alikes or separators in it."""
        if not self:
            return False
        text = text_of(password)
        plain = _plain(text)
        for at, first in enumerate(plain):
            if any(plain[at : at + length] in self._anywhere for length in self._lengths.get(first, ())):
                return True
        return bool(self._alone) and not self._alone.isdisjoint(map(_plain, _words_in(text)))


def _plain(text: str) -> str:
    """Return the text without case, accents, look-alikes and separators."""
    return NOT_A_LETTER.sub("", unicodedata.normalize("NFKD", text.casefold()).translate(LOOK_ALIKES))


def _words_in(password: str) -> list[str]:
    """Return what may be a word of its own. A digit or symbol beside the letters may be one of them, disguised."""
    stem = ENDS.sub("", password)
    start = password.find(stem)
    around = [password[max(start - before, 0) : start + len(stem) + after] for before in (0, 1) for after in (0, 1)]
    return [*around, *LETTERS.findall(password), *LETTERS.findall(CAMEL.sub(" ", password))]
