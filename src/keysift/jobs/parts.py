"""Hashes that consist of parts: the user's targets are whole, and the engine's are their parts."""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine.work.found_targets import FoundTargets, Origins
from ..formats.definition import Format
from ..formats.record import Record
from ..formats.registry import Registry
from ..formats.targets import TargetSet
from ..inputs.accounts.hashlist import HashList
from ..native.strings import Strings, padded

MOST_GUESSED = 10_000  # bare digests that are tried in parts besides the other formats that they fit
NOT_FOUND = b"[notfound]"
PART_DIGITS = 16
TRIED_AT_ONCE = 1 << 17  # spellings of passwords, against their companion hashes


class PartTargets:
    """Searches each distinct part once, and publishes a hash when all its parts are found.

    A target that is only one part counts as a whole hash whose other parts are empty.
    """

    @staticmethod
    def of(hashes: HashList, registry: Registry, notify: Callable[[str], None]) -> PartTargets | None:
        """Return those of this list, if it has any hash with parts."""
        format_ = registry.with_parts
        if format_ is None or all(each.format not in (format_, format_.whole) for each in hashes.sets):
            return None
        return PartTargets(format_, hashes, registry, notify)

    def __init__(self, format_: Format, hashes: HashList, registry: Registry, notify: Callable[[str], None]) -> None:
        assert format_.parts is not None
        self.format, self.whole, self.parts = format_, format_.whole, format_.parts
        self._hashes, self._notify, self._companion = hashes, notify, registry.get(self.parts.companion)
        self.mention_lone_part = False  # the next time that one is found
        self.sets = [each for each in hashes.sets if each.format not in (format_, self.whole)]
        self._companions = next((each for each in self.sets if each.format is self._companion), None)
        empty = np.frombuffer(self.parts.empty, np.uint64)[0]
        self.targets, digests = self._choose(empty)
        self._places = np.full(len(hashes), -1, np.int32)  # of each target in `targets`
        self._places[self.targets] = np.arange(len(self.targets))

        distinct, rows = np.unique(np.append(digests, empty), return_inverse=True)
        self._rows, self._empty = rows[:-1].reshape(-1, self.parts.count), rows[-1:]  # in `set`, for each target
        ids, zeros = np.arange(len(distinct), dtype=np.int32) + len(hashes), np.zeros(len(distinct), np.int32)
        self.set = TargetSet.arrange(format_, ids, distinct.view(np.uint32).reshape(-1, 2), zeros, Strings.of([b""]))
        self.sets += [self.set] * bool(len(self.targets))
        self._found_parts: dict[int, bytes] = {}  # by row
        self._typed: dict[int, bytes] = {}  # by target: the password as its companion hash proves it

    def _choose(self, empty: np.uint64) -> tuple[NDArray[np.int32], NDArray[np.uint64]]:
        """Return the targets to search, and the digests of each one's parts."""
        fits_others = np.zeros(len(self._hashes), bool)
        for each in self.sets:
            fits_others[each.ids] = True
        ids, digests = [], []
        for each in (each for each in self._hashes.sets if each.format in (self.format, self.whole)):
            parts = np.ascontiguousarray(each.digests).view(np.uint64)
            parts = np.column_stack([parts, np.full((len(each), self.parts.count - parts.shape[1]), empty)])
            left_out = fits_others[each.ids] & (parts[:, -1] != empty)
            if (count := int(left_out.sum())) > MOST_GUESSED:
                advice = f"If they are {self.parts.title}, give -m {self.format.mode}."
                self._notify(f"{count:,} digests are too many to try as {self.parts.title} on a guess. {advice}")
            else:
                left_out[:] = False
            ids.append(each.ids[~left_out])
            digests.append(parts[~left_out])
        return np.concatenate(ids), np.concatenate(digests)

    def attach(self, found_targets: FoundTargets) -> None:
        """Follow what is found from now on. The empty part needs no search."""
        self._found_targets, found_targets.follow_up = found_targets, self._follow_up
        found_targets.grant(self.format, self.set.ids[self._empty], Strings.of([b""]))

    @functools.cached_property
    def texts(self) -> Strings:
        """Return the parts' digests, as the potfile spells them."""
        count, digits = len(self.set), padded(self.set.digests.tobytes().hex().encode())
        return Strings(digits, PART_DIGITS * np.arange(count, dtype=np.int64), np.full(count, PART_DIGITS, np.int32))

    def potfile_entries(self, ids: NDArray[np.int32], passwords: Strings) -> Iterator[tuple[bytes, bytes]]:
        return zip(self.texts[ids - len(self._hashes)], map(self.parts.normalised, passwords), strict=True)

    def offer_parts(self, rows: NDArray[Any], passwords: Strings) -> None:
        """Accept those of these possible parts that are right."""
        fresh = np.flatnonzero(~self._found_targets.found[self.set.ids[rows]])
        self._found_targets.accept(self.set, rows[fresh], passwords[fresh])

    def offer(self, targets: NDArray[Any], passwords: Strings) -> None:
        """Accept the right parts of these possible passwords. Targets of other formats are passed over."""
        ours, size = np.flatnonzero(self._places[targets] >= 0), self.parts.size
        cases = [
            (row, hashed[size * number : size * (number + 1)])
            for rows, password in zip(self._rows[self._places[targets[ours]]].tolist(), passwords[ours], strict=True)
            for hashed in self.parts.hashed_as(password)
            for number, row in enumerate(rows)
        ]
        self.offer_parts(np.array([row for row, _ in cases], np.intp), Strings.of(part for _, part in cases))

    @functools.cached_property
    def _on_one_line(self) -> tuple[dict[int, list[int]], dict[int, list[int]]]:
        """Return the companions' rows for each of our targets, and our targets for each companion's."""
        companion_rows: dict[int, list[int]] = defaultdict(list)
        own_targets: dict[int, list[int]] = defaultdict(list)
        hashes, companions = self._hashes, self._companions
        if companions is not None and hashes.entry_accounts is not None:
            row_of = np.full(len(hashes), -1, np.int32)
            row_of[companions.ids] = np.arange(len(companions))
            ours = self._places[hashes.entry_targets] >= 0
            row_at = np.full(hashes.entry_lines.max() + 1, -1, np.int32)
            row_at[hashes.entry_lines[~ours]] = row_of[hashes.entry_targets[~ours]]
            pairs = np.column_stack([hashes.entry_targets[ours], row_at[hashes.entry_lines[ours]]])
            for target, row in np.unique(pairs[pairs[:, 1] >= 0], axis=0).tolist():
                companion_rows[target].append(row)
                own_targets[int(companions.ids[row])].append(target)
        return companion_rows, own_targets

    def _follow_up(self, format_: Format, ids: NDArray[np.int32], passwords: Strings, origins: Origins) -> None:
        if format_ is self.format:
            rows = (ids - len(self._hashes)).tolist()
            self._found_parts.update(zip(rows, map(self.parts.normalised, passwords), strict=True))
            self._join(rows, origins)
        elif format_ is not self.whole:
            if (self._places[ids] >= 0).any():
                self._close_needless()
            if own_targets := self._on_one_line[1]:
                hits = zip(ids.tolist(), passwords, strict=True)
                cases = [(target, password) for other, password in hits for target in own_targets.get(other, ())]
                for target, password in cases:
                    if self._joined(target) is None:
                        self._typed.setdefault(target, password)
                self.offer(np.array([target for target, _ in cases], np.intp), Strings.of(word for _, word in cases))

    def _close_needless(self) -> None:
        """End the search for the parts of digests that have turned out to be of another format."""
        needless = ~self._found_targets.found[self.set.ids]
        needless[self._rows[~self._found_targets.found[self.targets]]] = False
        self._found_targets.close(self.set.ids[needless])

    def found_parts(self, target: int) -> tuple[bytes | None, ...]:
        """Return each part of the target's password, or None for one that isn't found."""
        return tuple(map(self._found_parts.get, self._rows[self._places[target]].tolist()))

    def _joined(self, target: int) -> bytes | None:
        """Return the whole password as it was hashed, if all its parts are found."""
        joined = b""
        for number, part in enumerate(self.found_parts(target)):
            if part is None:
                return None
            joined = joined.ljust(number * self.parts.size, b"\0") + part if part else joined
        return joined

    def _join(self, rows: list[int], origins: Origins) -> None:
        """Publish the hashes that these parts complete, and then their companions."""
        found_targets = self._found_targets
        touched = self.targets[np.isin(self._rows, rows).any(axis=1) & ~found_targets.found[self.targets]].tolist()
        complete = {target: hashed for target in touched if (hashed := self._joined(target)) is not None}
        if self.mention_lone_part and len(complete) < len(touched):
            self.mention_lone_part = False
            self._notify(self.parts.lone_part_saved)
        for target, hashed in complete.items():
            if target in self._typed and hashed not in self.parts.hashed_as(self._typed[target]):
                del self._typed[target]  # the account's two hashes are of different passwords
        cases = [(target, *companion) for target in complete for companion in self._open_companions(target)]
        typed = self._find_typed([(complete[target], digest) for target, _, digest in cases])
        for number, password in typed.items():
            self._typed.setdefault(cases[number][0], password)

        targets = np.array(list(complete), np.int32)
        if origins:
            origin_of = dict(zip(rows, origins, strict=True))
            own_rows = self._rows[self._places[targets]].tolist()
            origins = [next(origin_of[row] for row in each if row in origin_of) for each in own_rows]
        passwords = Strings.of(self._typed.get(target, hashed) for target, hashed in complete.items())
        found_targets.grant(self.whole, targets, passwords, origins)
        if self._companions is not None:
            chosen = np.array([cases[number][1] for number in typed], np.intp)
            found_targets.accept(self._companions, chosen[chosen >= 0], Strings.of(typed.values())[chosen >= 0])

    def _open_companions(self, target: int) -> list[tuple[int, bytes]]:
        """Return the rows and digests of the target's uncracked companions. One that -m left out has the row -1."""
        if (companions := self._companions) is not None:
            rows, found = self._on_one_line[0].get(target, ()), self._found_targets.found
            return [(row, companions.record(row).digest) for row in rows if not found[companions.ids[row]]]
        written, digits = self._hashes.hashes, 2 * self._companion.digest_size
        end = int(written.starts[target] + written.lengths[target])  # the reader leaves the companion behind the hash
        field = re.match(rb":([0-9A-Fa-f]{%d}):" % digits, written.text[end : end + digits + 2].tobytes())
        return [(-1, bytes.fromhex(field[1].decode()))] if field else []

    def _find_typed(self, cases: Sequence[tuple[bytes, bytes]]) -> dict[int, bytes]:
        """Return the password as it was typed, by the place of its case: what was hashed, and a companion's digest."""
        if not cases:
            return {}
        targets = TargetSet.of_records(self._companion, [Record(digest) for _, digest in cases])
        typed: dict[int, bytes] = {}
        guesses: list[bytes] = []
        rows: list[int] = []
        for row, (hashed, _) in enumerate(cases):
            guesses += self.parts.typed_as(hashed)
            rows += [row] * (len(guesses) - len(rows))
            if len(rows) >= TRIED_AT_ONCE or row == len(cases) - 1:
                right = self._found_targets.verifier.by_kernel(targets, np.array(rows), Strings.of(guesses))
                typed |= {rows[place]: guesses[place] for place in right.tolist()}
                guesses, rows = [], []
        return typed

    def has_lone_part(self) -> bool:
        """Return whether a part is found whose hash is not. Any thread may ask."""
        found = self._found_targets.found[self.set.ids]
        found[self._empty] = False
        return bool(found[self._rows[~self._found_targets.found[self.targets]]].any())

    def partly_found(self) -> NDArray[np.bool_]:
        """Flag the targets of the hash list of whose passwords some letters are known."""
        known = np.zeros(len(self.set), bool)
        known[[row for row, part in self._found_parts.items() if part]] = True
        result = np.zeros(len(self._hashes), bool)
        result[self.targets] = known[self._rows].any(axis=1)
        return result

    def partial_password(self, target: int) -> bytes:
        """Return those letters, with a mark for each missing part."""
        return b"".join(NOT_FOUND if part is None else part for part in self.found_parts(target))

    def notes(self, target: int, password: bytes) -> list[str]:
        """Return what the user should know about this password."""
        if self._joined(target) is None:
            return [self.parts.incomplete]
        return [] if target in self._typed else list(filter(None, [self.parts.doubt(password)]))
