"""Known answers for a kernel: before its first use, and again between tiles."""

from __future__ import annotations

import functools
from dataclasses import dataclass

import numpy as np

from ..attacks.space import Batch
from ..errors import WrongResults
from ..formats.definition import Format, Record
from ..formats.targets import TargetSet
from ..kernels.search import Spec
from ..kernels.table import Table
from .launcher import Kernel, Launcher


@dataclass(frozen=True)
class Probe:
    """A few different passwords fill every lane, and each has a salt of its own with its digest.

    So every lane must find its password under one salt, and nothing under the others.
    """

    batch: Batch
    table: Table
    hits: frozenset[tuple[int, int, int]]

    @staticmethod
    def of(kernel: Kernel) -> Probe:
        return _probe(kernel.spec, kernel.lanes, kernel.key)

    def check(self, launcher: Launcher, kernel: Kernel) -> None:
        found = launcher.run(kernel, self.batch, self.table, probe=True).all_hits().tolist()
        hits = set(map(tuple, found))
        if missed := len(self.hits - hits):
            raise WrongResults(f"it missed {missed} of {len(self.hits)} known answers")
        if len(found) != len(self.hits):
            raise WrongResults(f"it matched {len(found) - len(self.hits)} wrong passwords")


@functools.lru_cache(maxsize=1024)
def _digest(format_: Format, password: bytes, salt: bytes) -> bytes:
    return format_.reference(password, salt, format_.cheapest)


@functools.lru_cache(maxsize=256)
def _probe(spec: Spec, lanes: int, key: int) -> Probe:
    format_, salt = spec.format, spec.format.sample_salt
    if spec.salt_length is not None and spec.salt_length != len(salt):
        salt = (salt * spec.salt_length)[: spec.salt_length]
    batch = spec.generator.rehearsal(max(lanes, 2), format_.intake)
    items, steps = (index.reshape(-1) for index in np.indices((batch.items, batch.steps)))
    digests = [_digest(format_, password, salt) for password in batch.recall(items, steps)]

    records, labels = [], []
    for label, digest in enumerate(dict.fromkeys(digests)):
        near = (
            [] if spec.lone or format_.matches else [_altered(digest, word) for word in (0, format_.digest_words - 1)]
        )
        for each in dict.fromkeys([digest, *near]):
            records.append(Record(each, salt, format_.cheapest))
            labels.append(label)
    table = Table.of(TargetSet.of_records(format_, records), np.arange(len(records)), key, np.array(labels))
    places = {records[row].digest: place for place, row in enumerate(table.rows.tolist())}
    return Probe(
        batch, table, frozenset(zip(items.tolist(), steps.tolist(), map(places.__getitem__, digests), strict=True))
    )


def _altered(digest: bytes, word: int) -> bytes:
    """A near miss, which the comparison must refuse."""
    return digest[: 4 * word] + bytes([digest[4 * word] ^ 1]) + digest[4 * word + 1 :]
