"""Bare digests, whose length fits more formats than they are tried as by default."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..formats.definition import Format
from ..formats.record import BadHash
from ..formats.registry import Registry
from ..formats.summary import Summary
from ..formats.targets import TargetSet
from ..inputs.accounts.hashlist import HashList
from ..native.strings import Strings

LONGEST_PLAIN_PREFIX = 2  # `0x`; a longer one is a tag that settles the format


@dataclass(frozen=True)
class BareDigests:
    """A list's digests of one length, with or without salts, whose format nothing but that length suggests."""

    targets: TargetSet  # the set of the first format that they are tried as
    rows: NDArray[np.intp]  # theirs in it
    tried: list[Format]
    fitting: list[Summary]  # the formats that they fit too
    registry: Registry
    by_name: bool = False  # the list gives no salts, and those of `targets` are the accounts' names

    @functools.cached_property
    def others(self) -> list[Format]:
        """Return the formats of `fitting`."""
        return list(map(self.registry.load, self.fitting))

    def as_format(self, format_: Format, without: TargetSet | None = None) -> TargetSet:
        """Return them as targets of one of the `others`, but for those in `without` or whose salts it can't take."""
        targets = self.targets
        salts = [salt_for(format_, salt) for salt in targets.salts]
        taken = np.array([salt is not None for salt in salts])
        rows = self.rows[taken[targets.salt_of[self.rows]]]
        if without is not None:
            rows = rows[~np.isin(targets.ids[rows], without.ids)]
        used, salt_of = np.unique(targets.salt_of[rows], return_inverse=True)
        own_salts = Strings.of(salts[number] or b"" for number in used.tolist())
        return TargetSet.arrange(format_, targets.ids[rows], targets.digests[rows], salt_of.astype(np.int32), own_salts)

    def salted_by_name(self, hashes: HashList) -> BareDigests | None:
        """Return those that have an account, for the formats whose salt is its name. None if there are no such."""
        targets, shape = self.targets, (2 * self.targets.format.digest_size, True)
        fitting = [
            each for each in self.registry.summaries if each.account_is_salt and (each.digits, each.salted) == shape
        ]
        if targets.format.salted or not fitting or hashes.entry_accounts is None:
            return None
        entry_of, named = np.full(len(hashes), -1), np.flatnonzero(hashes.entry_accounts.lengths)
        entry_of[hashes.entry_targets[named]] = named
        if not len(rows := self.rows[entry_of[targets.ids[self.rows]] >= 0]):
            return None
        ids, places = targets.ids[rows], np.arange(len(rows), dtype=np.int32)
        salted = TargetSet.arrange(
            targets.format, ids, targets.digests[rows], places, hashes.entry_accounts[entry_of[ids]]
        )
        return BareDigests(salted, np.arange(len(rows)), [], fitting, self.registry, by_name=True)

    def hint(self, most_named: int | None = None) -> str:
        """Return a sentence that names the other formats."""
        names = [each.label for each in self.fitting[:most_named]]
        more = len(self.fitting) - len(names)
        shape = f"{2 * self.targets.format.digest_size} hex digits" + " and a salt" * self.targets.format.salted
        listed = ", ".join(names) + f" and {more} more that --identify lists" * bool(more)
        return f"{shape} also fit these, if you give -m: {listed}. `keysift audit` looks for the right one"


def salt_for(format_: Format, salt: bytes) -> bytes | None:
    """Return a salt as the format takes it, or None if it doesn't."""
    assert format_.bare is not None
    if format_.bare.convert_salt is None:
        return salt if len(salt) <= format_.longest_salt else None
    with contextlib.suppress(BadHash):
        return format_.bare.convert_salt(salt)
    return None


def bare_digests(hashes: HashList, registry: Registry) -> Iterator[BareDigests]:
    """Yield the list's digests of each shape that fits further formats. The list was loaded without -m."""
    loaded = {each.format: each for each in hashes.sets}
    by_shape: dict[tuple[int, bool], list[Format]] = {}
    for summary in registry.summaries:
        if summary.by_default:
            by_shape.setdefault((summary.digits, summary.salted), []).append(registry.load(summary))
    for shape, tried in by_shape.items():
        if (targets := loaded.get(tried[0])) is None or not (others := registry.only_on_request(*shape)):
            continue
        is_bare = (hashes.hex_digits > 0) & (hashes.digest_starts <= LONGEST_PLAIN_PREFIX)
        if len(rows := np.flatnonzero(is_bare[targets.ids])):
            yield BareDigests(targets, rows, tried, others, registry)
