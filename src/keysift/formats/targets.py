"""All the targets of one format, in columns."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..native.strings import Strings
from .definition import Format
from .record import Numbers, Record


@dataclass(frozen=True, eq=False)
class TargetSet:
    """A row for each target. Rows are grouped by salt, and salts are ordered by cost, numbers and length.

    The order depends on the input alone, so checkpoints can refer to rows.
    """

    format: Format
    ids: NDArray[np.int32]  # each row's target; one target may have a row in several sets
    digests: NDArray[np.uint32]
    salt_of: NDArray[np.int32]
    salts: Strings
    numbers_of: NDArray[np.int32]  # for each salt, a place in `numbers`
    numbers: Sequence[Numbers]

    @staticmethod
    def arrange(
        format_: Format,
        ids: NDArray[np.int32],
        digests: NDArray[np.uint32],
        salt_of: NDArray[np.int32],
        salts: Strings,
        numbers_of_salts: Sequence[Numbers] | None = None,
    ) -> TargetSet:
        """Put rows and distinct salts, given in any order, into ours."""
        numbers = sorted(set(numbers_of_salts or [()]), key=lambda each: (format_.cost(each), each))
        numbers_of = np.zeros(len(salts), np.int32)
        if numbers_of_salts:
            places = {each: place for place, each in enumerate(numbers)}
            numbers_of[:] = [places[each] for each in numbers_of_salts]
        if len(salts) == 1:
            return TargetSet(format_, ids, np.ascontiguousarray(digests), salt_of, salts, numbers_of, numbers)
        order = np.argsort(numbers_of.astype(np.int64) << 32 | salts.lengths, kind="stable")
        rank = np.empty(len(order), np.int32)
        rank[order] = np.arange(len(order), dtype=np.int32)
        salt_of = rank[salt_of]
        rows = np.argsort(salt_of, kind="stable")
        digests = np.take(digests, rows, axis=0)
        return TargetSet(format_, ids[rows], digests, salt_of[rows], salts[order], numbers_of[order], numbers)

    @staticmethod
    def of_records(format_: Format, records: Sequence[Record], first_id: int = 0) -> TargetSet:
        """Return a set with a target for each record, numbered from `first_id`."""
        salts: dict[tuple[bytes, Numbers], int] = {}
        salt_of = np.array([salts.setdefault((r.salt, r.numbers), len(salts)) for r in records], np.int32)
        joined = b"".join(record.digest.ljust(4 * format_.digest_words, b"\0") for record in records)
        digests = np.frombuffer(joined, np.uint32).reshape(len(records), format_.digest_words)
        ids = np.arange(first_id, first_id + len(records), dtype=np.int32)
        return TargetSet.arrange(format_, ids, digests, salt_of, Strings.of(s for s, _ in salts), [n for _, n in salts])

    def joined(self, other: TargetSet) -> TargetSet:
        """Return the rows of both sets, which have one format, as one set."""
        salts: dict[tuple[bytes, Numbers], int] = {}
        salt_of = []
        for each in (self, other):
            pairs = zip(each.salts, map(each.numbers.__getitem__, each.numbers_of.tolist()), strict=True)
            salt_of.append(np.array([salts.setdefault(pair, len(salts)) for pair in pairs], np.int32)[each.salt_of])
        ids, digests = np.concatenate([self.ids, other.ids]), np.concatenate([self.digests, other.digests])
        texts, numbers = Strings.of(salt for salt, _ in salts), [each for _, each in salts]
        return TargetSet.arrange(self.format, ids, digests, np.concatenate(salt_of), texts, numbers)

    def __len__(self) -> int:
        return len(self.ids)

    def record(self, row: int) -> Record:
        salt = int(self.salt_of[row])
        digest = self.digests[row].tobytes()[: self.format.digest_size]
        return Record(digest, self.salts.item(salt), self.numbers[self.numbers_of[salt]])

    def fingerprint(self) -> str:
        """Return a digest that tells whether a checkpoint's row numbers mean these rows."""
        digest = hashlib.sha256(self.digests.data)
        digest.update(self.salt_of.data)
        return digest.hexdigest()[:32]
