"""The user's wordlists as an audit reads them, again and again: which words can't be tested, and what went wrong."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...errors import InputError
from ...formats.definition import Format
from ...inputs.candidates.wordlist import UNUSABLE, Wordlists
from ...inputs.text import textfile
from ...job import Job
from ...native.packing import LONGEST_PASSWORD, REFUSED, encode
from ...native.strings import Strings
from ..report.wording import number_of, series

CHECKED_AT_ONCE = 200_000  # words; a longer list is checked as the search reads it


@dataclass(frozen=True)
class Untestable:
    """The numbers of words that can't be tested, each under its first cause. An audit's state stores these fields."""

    among: int = 0  # the words that have been looked at
    whole: bool = False  # those are all
    unconverted: int = 0
    too_long: int = 0
    wrong_length: int = 0  # for the format that takes the most lengths
    not_utf8: int = 0
    failure: str = ""  # why the list could not be read to its end


class Wordlist:
    """A source of words, from a file or a folder, that keeps count of those that can't be tested."""

    repeatable = True

    def __init__(self, path: str, job: Job, notify: Callable[[str], None]) -> None:
        self.name, self._words = textfile.label(path), Wordlists([path], job, notify)
        if not self._words.repeatable:
            raise InputError(f"{self.name}: an audit reads a wordlist many times, so it can't be a pipe")
        self.paths = self._words.paths
        self.untestable = Untestable()
        self._formats: Sequence[Format] = ()
        self._counting = threading.Lock()

    def check(self, formats: Sequence[Format], before: Untestable | None) -> None:
        """Begin to count what these formats can't take, or go on from an earlier run. A short list is read now."""
        self._formats, self.untestable = formats, before or Untestable()
        if (self.estimate() or 0) <= CHECKED_AT_ONCE:
            with contextlib.suppress(InputError):  # `chunks` has noted it
                for _ in self.chunks():
                    if self.untestable.among > 2 * CHECKED_AT_ONCE:
                        break

    def chunks(self) -> Iterator[Strings]:
        position = 0
        try:
            for words in self._words.chunks():
                self._count(words, position)
                position += len(words)
                yield words
        except InputError as error:
            with self._counting:
                self.untestable = replace(self.untestable, failure=str(error))
            raise
        with self._counting:
            self.untestable = replace(self.untestable, whole=True)

    def estimate(self) -> int | None:
        return self._words.estimate()

    def _count(self, words: Strings, position: int) -> None:
        """Count those of the words from `position` on that no pass has counted yet."""
        with self._counting:
            old = self.untestable
            if not self._formats or not len(words := words[max(old.among - position, 0) :]):
                return
            overlong = words.lengths > LONGEST_PASSWORD
            unconverted = sum(word == UNUSABLE for word in words[np.flatnonzero(words.lengths == len(UNUSABLE))])
            unfit = encode(words, replace(self._widest.password_rules, utf16=False)).lengths == REFUSED
            refused = unfit
            if self._unicode:
                refused = unfit | (encode(words, self._unicode[0].password_rules).lengths == REFUSED)
            self.untestable = replace(
                old,
                among=old.among + len(words),
                unconverted=old.unconverted + unconverted,
                too_long=old.too_long + int(overlong.sum()) - unconverted,
                wrong_length=old.wrong_length + int((unfit & ~overlong).sum()),
                not_utf8=old.not_utf8 + int((refused & ~unfit).sum()),
            )

    @property
    def _widest(self) -> Format:
        """The format that takes the most lengths. A word that is too long for another is still tried on this one."""
        return max(self._formats, key=lambda each: each.password_rules.longest - each.password_rules.shortest)

    @property
    def _unicode(self) -> list[Format]:
        return [each for each in self._formats if each.password_rules.utf16]

    def warnings(self) -> list[str]:
        """Say how many words could not be tested and what to do, and whether the list failed."""
        counts, password_rules = self.untestable, self._widest.password_rules
        unicode = series(list(dict.fromkeys(each.shown_name for each in self._unicode)))
        causes = (
            (counts.not_utf8, f"not UTF-8, which {unicode} must have (name the list's encoding with --encoding-from)"),
            (counts.unconverted, "not convertible (check --encoding-from and --encoding-to)"),
            (counts.too_long, f"longer than {LONGEST_PASSWORD} bytes (check that each word has a line of its own)"),
            (
                counts.wrong_length,
                f"outside the {password_rules.shortest} to {password_rules.longest} bytes "
                f"that {self._widest.shown_name} allows",
            ),
        )
        said = []
        if total := sum(count for count, _ in causes):
            among = "" if counts.whole else f" of the first {counts.among:,}"
            why = "; ".join(f"{count:,} {cause}" for count, cause in causes if count)
            said.append(f"{self.name}: {number_of(total, 'word')}{among} could not be tested: {why}.")
        if counts.failure:
            said.append(f"The wordlist {self.name} was not tried to its end. {counts.failure.removesuffix('.')}.")
        return said
