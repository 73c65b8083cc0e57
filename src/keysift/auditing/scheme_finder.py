"""Finds the scheme of bare digests, by trying the commonest passwords under every format that fits.

It runs on the host, with each format's reference: compiling dozens of kernels would take far longer.
"""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..formats.definition import Format
from ..formats.registry import Registry
from ..formats.targets import TargetSet
from ..inputs.accounts.hashlist import HashList, LoadedSource, account_name
from ..inputs.accounts.potfile_entries import claims
from ..inputs.candidates.wordlist import Wordlists
from ..job import Job
from ..jobs.bare_digests import BareDigests, bare_digests, salt_for
from ..native.packing import LONGEST_PASSWORD
from ..store.potfile import Potfile
from .plan import names, vocabulary
from .request import Request

TIME_SHARE, LEAST_SECONDS, MOST_SECONDS = 0.15, 0.5, 20.0
MOST_WORDS = 4000
MOST_DIGESTS, MOST_SALTS = 200_000, 200  # of a larger file, an even sample is taken
PAIRS_AT_ONCE = 400  # of a word and a salt, before the next format has its turn
MOST_PAIRS_BY_NAME = 8000  # for each format whose salt is the account's name, which few lists of bare digests are

Sample = dict[bytes, set[bytes]]  # digests by their salt


class SchemeFinder:
    """Adds to a hash list the formats that its bare digests turn out to be of."""

    def __init__(
        self,
        registry: Registry,
        words: Callable[[HashList], Iterable[bytes]],
        seconds: float,
        adopted: dict[str, str] | None,
    ) -> None:
        """`words` gives the likeliest first, and `seconds` is the whole audit's time.

        `adopted` is what an earlier run found, which is then taken as it is.
        """
        self._registry, self._words, self._is_settled = registry, words, adopted is not None
        self._seconds = min(max(TIME_SHARE * seconds, LEAST_SECONDS), MOST_SECONDS)
        self.adopted = dict(adopted or {})  # for each format's name, that of the file which showed it

    def extend(self, hashes: HashList) -> HashList:
        """Return the list with a set of targets for each adopted format, and a note that says so."""
        shapes = list(bare_digests(hashes, self._registry))
        shapes += filter(None, [each.salted_by_name(hashes) for each in shapes])
        if shapes and not self._is_settled:
            self._find(hashes, shapes)
        sets = {each.format: each for each in hashes.sets}
        for digests in shapes:
            for format_ in (each for each in digests.others if each.name in self.adopted):
                earlier = sets.get(format_)
                if len(targets := digests.as_format(format_, without=earlier)):
                    sets[format_] = targets if earlier is None else earlier.joined(targets)
                for source in (each for each in hashes.sources if each.name == self.adopted[format_.name]):
                    source.notes.extend({_note(format_, by_name=digests.by_name)}.difference(source.notes))
        return dataclasses.replace(hashes, sets=list(sets.values()))

    def _find(self, hashes: HashList, shapes: Sequence[BareDigests]) -> None:
        words = list(dict.fromkeys(itertools.islice(self._words(hashes), MOST_WORDS)))
        searches = {source.name: self._search(hashes, source, shapes, words) for source in hashes.sources}
        deadline = time.thread_time() + self._seconds
        while searches and time.thread_time() < deadline:
            for name, search in list(searches.items()):
                if (matches := next(search, [])) is not None:
                    self.adopted |= {format_.name: name for format_ in matches}
                    del searches[name]

    def _search(
        self, hashes: HashList, source: LoadedSource, shapes: Sequence[BareDigests], words: Sequence[bytes]
    ) -> Iterator[list[Format] | None]:
        """Yield None after each small piece of work, and last the further formats that match in this file."""
        own = np.zeros(len(hashes), bool)
        own[hashes.entry_targets[source.holds(hashes.entry_lines)]] = True
        samples = [(each, _sample(each.targets, each.rows[own[each.targets.ids[each.rows]]])) for each in shapes]
        samples = [(digests, sample) for digests, sample in samples if sample]
        matches: list[Format] = []
        for turn in itertools.count():
            samples = [(digests, sample) for digests, sample in samples if _words_of_turn(words, turn, digests, sample)]
            for digests, sample in list(samples):
                if digests.by_name and not any(digests is each for each, _ in samples):
                    continue  # they have just matched without a salt
                some = _words_of_turn(words, turn, digests, sample)
                is_default = any(any(_matches(format_, sample, some)) for format_ in digests.tried)
                found, explained = [], set[bytes]()
                for format_ in () if is_default else digests.others:
                    if unexplained := set(_matches(format_, sample, some)) - explained:  # modes may share a formula
                        found.append(format_)
                        explained |= unexplained
                    if not found and not matches:  # otherwise the round is finished, even if the time is over
                        yield None
                if is_default or found:
                    matches += found
                    size = digests.targets.format.digest_size
                    samples = [each for each in samples if each[0].targets.format.digest_size != size]
            if matches or not samples:
                break
        yield matches


def likely_passwords(request: Request, phrases: Sequence[str], registry: Registry, hashes: HashList) -> Iterator[bytes]:
    """Yield in turn the commonest passwords, those that the potfile claims, and the first of the user's own words."""
    accounts = itertools.islice(hashes.entry_accounts or (), MOST_WORDS)
    sources: list[Iterable[bytes]] = [
        claimed_passwords(request, registry, hashes),
        map(str.encode, vocabulary.common()),
        map(str.encode, vocabulary.workplace_passwords(date.today().year)),
        map(str.encode, names.of_organisation(phrases[:MOST_WORDS])),
        (word.encode() for account in accounts for word in names.own(account_name(account).decode())),
        *(_first_words(path, request.job) for path in request.wordlists),
    ]
    return filter(None, itertools.chain.from_iterable(itertools.zip_longest(*sources)))


def claimed_passwords(request: Request, registry: Registry, hashes: HashList) -> Iterator[bytes]:
    """Yield the passwords that the potfile claims for these hashes."""
    if request.use_potfile and (potfile := Potfile(request.potfile).path).is_file():
        for _, passwords in claims(str(potfile), hashes.hashes, request.separator, registry):
            yield from passwords


def _first_words(path: str, job: Job) -> Iterator[bytes]:
    with contextlib.suppress(InputError):  # the step that tries the wordlist reports it
        for words in Wordlists([path], job, lambda _: None).chunks():
            yield from words[words.lengths <= LONGEST_PASSWORD][:MOST_WORDS]


def _sample(targets: TargetSet, rows: NDArray[np.intp]) -> Sample:
    most, size = MOST_SALTS if len(targets.salts) > MOST_SALTS else MOST_DIGESTS, targets.format.digest_size
    rows = rows[:: len(rows) // most + 1]
    digests, width = targets.digests[rows].tobytes(), 4 * targets.format.digest_words
    by_number: dict[int, set[bytes]] = defaultdict(set)
    for place, number in enumerate(targets.salt_of[rows].tolist()):
        by_number[number].add(digests[place * width : place * width + size])
    return {targets.salts.item(number): each for number, each in by_number.items()}


def _words_of_turn(words: Sequence[bytes], turn: int, digests: BareDigests, sample: Sample) -> Sequence[bytes]:
    """Return the words that a sample meets in this turn. The more salts it has, the fewer they are."""
    if digests.by_name and turn * PAIRS_AT_ONCE >= MOST_PAIRS_BY_NAME:
        return []
    step = max(PAIRS_AT_ONCE // len(sample), 1)
    return words[turn * step : (turn + 1) * step]


def _matches(format_: Format, sample: Sample, words: Sequence[bytes]) -> Iterator[bytes]:
    """Yield the digests that one of the words gives, in this format."""
    for written, digests in sample.items():
        salt = salt_for(format_, written)
        for word in words if salt is not None else ():
            with contextlib.suppress(ValueError):  # the format doesn't take this word
                if (digest := format_.reference(word, salt or b"", ())) in digests:
                    yield digest


def _note(format_: Format, *, by_name: bool) -> str:
    option = format_.name if format_.mode is None else format_.mode
    if by_name:  # with -m, the potfile's entry would have the name too, so --show doesn't find the audit's
        how = f"with each account's name as the salt; crack needs -m {option}"
    else:
        how = f"so; crack and --show need -m {option}"
    return (
        f"its bare digests are {format_.name} ({format_.title}), since a likely password matched that way"
        f" and in none of the usual ways. They are audited {how}"
    )
