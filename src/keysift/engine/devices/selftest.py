"""Known answers for a kernel: before its first use, and again between tiles."""

from __future__ import annotations

import functools
import itertools
from collections import Counter
from dataclasses import dataclass

import numpy as np

from ...attacks.space import Batch
from ...errors import WrongResults
from ...formats.definition import Format
from ...formats.record import Record
from ...formats.targets import TargetSet
from ...kernels.search import SearchSpec
from ...kernels.table import Table
from .answers import digests_of
from .kernel import Kernel
from .launcher import Launcher


@dataclass(frozen=True)
class KnownAnswers:
    """The batch and table of a self-test, and the hits that they must give.

    A few different passwords fill every lane, and each has a salt of its own with its digest. So every lane must find
    its password under one salt, and nothing under the others. Only a format that also tries a password's start, as
    Office 97 does, gives several passwords a digest in common.
    """

    batch: Batch
    table: Table
    hits: Counter[tuple[int, ...]]  # of item, step and row

    @staticmethod
    def of(kernel: Kernel) -> KnownAnswers:
        assert isinstance(kernel.spec, SearchSpec)
        return _known_answers(kernel.spec, kernel.lanes, kernel.key)

    def check(self, launcher: Launcher, kernel: Kernel) -> None:
        found = launcher.run(kernel, self.batch, self.table, is_test=True).all_hits().tolist()
        hits = Counter(map(tuple, found))
        if missed := (self.hits - hits).total():
            raise WrongResults(f"it missed {missed} of {self.hits.total()} known answers")
        if extra := (hits - self.hits).total():
            raise WrongResults(f"it matched {extra} wrong passwords")


def check_search(launcher: Launcher, kernel: Kernel) -> None:
    """Raise `WrongResults` unless a search kernel gives exactly its known answers."""
    KnownAnswers.of(kernel).check(launcher, kernel)


@functools.lru_cache(maxsize=1024)
def _digests(format_: Format, password: bytes, salt: bytes) -> tuple[bytes, ...]:
    """Return the digests that the password fits, at the format's cheapest cost."""
    return digests_of(format_, password, salt, format_.cheapest)


@functools.lru_cache(maxsize=256)
def _known_answers(spec: SearchSpec, lanes: int, key: int) -> KnownAnswers:
    format_, salt = spec.format, spec.format.sample_salt
    if spec.salt_length is not None and spec.salt_length != len(salt):
        salt = bytes(itertools.islice(itertools.cycle(salt), spec.salt_length))
    batch = spec.generator.self_test_batch(max(lanes, 2), format_.password_rules)
    items, steps = (index.reshape(-1) for index in np.indices((batch.items, batch.steps)))
    owners, passwords = format_.hashed(batch.recall(items, steps))
    answers = [_digests(format_, password, salt) for password in passwords]

    records, labels = [], []
    altered = () if spec.lone else (0,) if format_.matches else (0, format_.digest_words - 1)
    for label, digests in enumerate(dict.fromkeys(answers)):
        for each in dict.fromkeys([*digests, *(_altered(digest, word) for digest in digests for word in altered)]):
            records.append(Record(each, salt, format_.cheapest))
            labels.append(label)
    table = Table.of(TargetSet.of_records(format_, records), np.arange(len(records)), key, np.array(labels))
    places: dict[bytes, list[int]] = {}
    for place, row in enumerate(table.rows.tolist()):
        places.setdefault(records[row].digest, []).append(place)
    cases = zip(items[owners].tolist(), steps[owners].tolist(), answers, strict=True)
    hits = ((item, step, place) for item, step, digests in cases for each in digests for place in places[each])
    return KnownAnswers(batch, table, Counter(hits))


def _altered(digest: bytes, word: int) -> bytes:
    """Return a near miss of a digest, which the comparison must refuse."""
    return digest[: 4 * word] + bytes([digest[4 * word] ^ 1]) + digest[4 * word + 1 :]
