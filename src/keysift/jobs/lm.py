"""LM hashes: the user's targets are whole, and the engine's are their halves. NT hashes give back the case."""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine.work.found_targets import FoundTargets, Origins
from ..formats.definition import Format
from ..formats.hashes.lm import EMPTY_HALF, HALF, HALF_BYTES, WHOLE
from ..formats.targets import TargetSet
from ..inputs.accounts.hashlist import HashList
from ..native.strings import Strings, padded
from .lm_case import oem_spellings, restore_case

MOST_GUESSED = 10_000  # bare digests that are tried as LM besides the other formats that they fit
NOT_FOUND = b"[notfound]"
EMPTY = np.frombuffer(EMPTY_HALF, np.uint64)[0]
NT_FIELD = re.compile(rb":([0-9A-Fa-f]{32}):")


class Halves:
    """A target of 16 digits counts as a whole hash whose second half is empty."""

    @staticmethod
    def of(hashes: HashList, notify: Callable[[str], None]) -> Halves | None:
        return Halves(hashes, notify) if any(each.format in (HALF, WHOLE) for each in hashes.sets) else None

    def __init__(self, hashes: HashList, notify: Callable[[str], None]) -> None:
        self._hashes, self._notify = hashes, notify
        self.mention_lone_half = False  # the next time that one is found
        self.sets = [each for each in hashes.sets if each.format not in (HALF, WHOLE)]
        self._nt = next((each for each in self.sets if each.format.name == "ntlm"), None)
        self.targets, digests = self._choose(notify)
        self._places = np.full(len(hashes), -1, np.int32)  # of each target in `targets`
        self._places[self.targets] = np.arange(len(self.targets))

        distinct, rows = np.unique(np.append(digests, EMPTY), return_inverse=True)
        self._pairs, self._empty = rows[:-1].reshape(-1, 2), rows[-1:]  # rows of `set`
        ids, zeros = np.arange(len(distinct), dtype=np.int32) + len(hashes), np.zeros(len(distinct), np.int32)
        self.set = TargetSet.arrange(HALF, ids, distinct.view(np.uint32).reshape(-1, 2), zeros, Strings.of([b""]))
        self.sets += [self.set] * bool(len(self.targets))
        self._plain: dict[int, bytes] = {}  # by row
        self._cased: dict[int, bytes] = {}  # by target: the password as an NT hash proves it

    def _choose(self, notify: Callable[[str], None]) -> tuple[NDArray[np.int32], NDArray[np.uint64]]:
        """The targets to search, and the two halves of each."""
        fits_others = np.zeros(len(self._hashes), bool)
        for each in self.sets:
            fits_others[each.ids] = True
        ids, digests = [], []
        for each in (each for each in self._hashes.sets if each.format in (HALF, WHOLE)):
            halves = np.ascontiguousarray(each.digests).view(np.uint64)
            if each.format is HALF:
                halves = np.column_stack([halves, np.full(len(each), EMPTY)])
            left_out = fits_others[each.ids] & (halves[:, 1] != EMPTY)
            if (count := int(left_out.sum())) > MOST_GUESSED:
                notify(f"{count:,} digests are too many to try as LM on a guess. If they are LM, give -m {HALF.mode}.")
            else:
                left_out[:] = False
            ids.append(each.ids[~left_out])
            digests.append(halves[~left_out])
        return np.concatenate(ids), np.concatenate(digests)

    def attach(self, found_targets: FoundTargets) -> None:
        self._found_targets, found_targets.follow_up = found_targets, self._follow_up
        found_targets.grant(HALF, self.set.ids[self._empty], Strings.of([b""]))

    @functools.cached_property
    def texts(self) -> Strings:
        """The halves, as the potfile spells them."""
        count, digits = len(self.set), self.set.digests.tobytes().hex().encode()
        return Strings(padded(digits), 16 * np.arange(count, dtype=np.int64), np.full(count, 16, np.int32))

    def entries(self, ids: NDArray[np.int32], passwords: Strings) -> Iterator[tuple[bytes, bytes]]:
        """For the potfile."""
        return zip(self.texts[ids - len(self._hashes)], map(bytes.upper, passwords), strict=True)

    def offer_halves(self, rows: NDArray[Any], passwords: Strings) -> None:
        fresh = np.flatnonzero(~self._found_targets.found[self.set.ids[rows]])
        self._found_targets.accept(self.set, rows[fresh], passwords[fresh])

    def offer(self, targets: NDArray[Any], passwords: Strings) -> None:
        """Possible passwords of whole hashes. Targets of other formats are passed over."""
        ours = np.flatnonzero(self._places[targets] >= 0)
        cases = [
            (row, spelling[start : start + HALF_BYTES])
            for pair, password in zip(self._pairs[self._places[targets[ours]]].tolist(), passwords[ours], strict=True)
            for spelling in oem_spellings(password)
            for row, start in zip(pair, (0, HALF_BYTES), strict=True)
        ]
        self.offer_halves(np.array([row for row, _ in cases], np.intp), Strings.of(half for _, half in cases))

    @functools.cached_property
    def _partners(self) -> tuple[dict[int, list[int]], dict[int, list[int]]]:
        """Of hashes that stand on one line: the NT set's rows by LM target, and LM targets by NT target."""
        nt_rows: dict[int, list[int]] = defaultdict(list)
        lm_targets: dict[int, list[int]] = defaultdict(list)
        hashes = self._hashes
        if self._nt is not None and hashes.entry_accounts is not None:
            row_of = np.full(len(hashes), -1, np.int32)
            row_of[self._nt.ids] = np.arange(len(self._nt))
            is_lm = self._places[hashes.entry_targets] >= 0
            row_at = np.full(hashes.entry_lines.max() + 1, -1, np.int32)
            row_at[hashes.entry_lines[~is_lm]] = row_of[hashes.entry_targets[~is_lm]]
            pairs = np.column_stack([hashes.entry_targets[is_lm], row_at[hashes.entry_lines[is_lm]]])
            for target, row in np.unique(pairs[pairs[:, 1] >= 0], axis=0).tolist():
                nt_rows[target].append(row)
                lm_targets[int(self._nt.ids[row])].append(target)
        return nt_rows, lm_targets

    def _follow_up(self, format_: Format, ids: NDArray[np.int32], passwords: Strings, origins: Origins) -> None:
        if format_ is HALF:
            rows = (ids - len(self._hashes)).tolist()
            self._plain.update(zip(rows, map(bytes.upper, passwords), strict=True))
            self._join(rows, origins)
        elif format_ is not WHOLE:
            if (self._places[ids] >= 0).any():
                self._close_needless()
            if lm_targets := self._partners[1]:
                hits = zip(ids.tolist(), passwords, strict=True)
                cases = [(target, password) for nt, password in hits for target in lm_targets.get(nt, ())]
                for target, password in cases:
                    if self._plain_of(target) is None:
                        self._cased.setdefault(target, password)
                self.offer(np.array([target for target, _ in cases], np.intp), Strings.of(word for _, word in cases))

    def _close_needless(self) -> None:
        """The halves of digests that have turned out to be of another format."""
        needless = ~self._found_targets.found[self.set.ids]
        needless[self._pairs[~self._found_targets.found[self.targets]]] = False
        self._found_targets.close(self.set.ids[needless])

    def halves(self, target: int) -> tuple[bytes | None, bytes | None]:
        """Those that are found, in capitals."""
        first, second = map(self._plain.get, self._pairs[self._places[target]].tolist())
        return first, second

    def _plain_of(self, target: int) -> bytes | None:
        first, second = self.halves(target)
        if first is None or second is None:
            return None
        return first.ljust(HALF_BYTES, b"\0") + second if second else first

    def _join(self, rows: list[int], origins: Origins) -> None:
        """Publish the hashes that these halves complete, and then their accounts' NT hashes."""
        touched = self.targets[
            np.isin(self._pairs, rows).any(axis=1) & ~self._found_targets.found[self.targets]
        ].tolist()
        plains = {target: plain for target in touched if (plain := self._plain_of(target)) is not None}
        if self.mention_lone_half and len(plains) < len(touched):
            self.mention_lone_half = False
            self._notify("Half of an LM hash is found and saved. --show prints such halves.")
        for target, plain in plains.items():
            if target in self._cased and plain not in oem_spellings(self._cased[target]):
                del self._cased[target]  # the account's two hashes are of different passwords
        cases = [(target, *nt) for target in plains for nt in self._open_nt_hashes(target)]
        restored = restore_case([(plains[target], digest) for target, _, digest in cases], self._found_targets.verifier)
        for number, password in restored.items():
            self._cased.setdefault(cases[number][0], password)

        targets = np.array(list(plains), np.int32)
        if origins:
            origin_of = dict(zip(rows, origins, strict=True))
            pairs = self._pairs[self._places[targets]].tolist()
            origins = [origin_of.get(first) or origin_of[second] for first, second in pairs]
        passwords = Strings.of(self._cased.get(target, plain) for target, plain in plains.items())
        self._found_targets.grant(WHOLE, targets, passwords, origins)
        if self._nt is not None:
            nt_rows = np.array([cases[number][1] for number in restored], np.intp)
            self._found_targets.accept(self._nt, nt_rows[nt_rows >= 0], Strings.of(restored.values())[nt_rows >= 0])

    def _open_nt_hashes(self, target: int) -> list[tuple[int, bytes]]:
        """Rows of the NT set, and their digests. With `-m`, the NT hash beside it is no target, and has the row -1."""
        if (nt := self._nt) is not None:
            rows = self._partners[0].get(target, ())
            return [(row, nt.record(row).digest) for row in rows if not self._found_targets.found[nt.ids[row]]]
        written = self._hashes.hashes
        end = int(written.starts[target] + written.lengths[target])
        field = NT_FIELD.match(written.text[end : end + 34].tobytes())
        return [(-1, bytes.fromhex(field[1].decode()))] if field else []

    def has_lone_half(self) -> bool:
        """Whether a half is found whose hash is not. Any thread may ask."""
        found = self._found_targets.found[self.set.ids]
        found[self._empty] = False
        return bool(found[self._pairs[~self._found_targets.found[self.targets]]].any())

    def half_found(self) -> NDArray[np.bool_]:
        """For each target of the hash list: whether some of its password's letters are known."""
        known = np.zeros(len(self.set), bool)
        known[[row for row, plain in self._plain.items() if plain]] = True
        result = np.zeros(len(self._hashes), bool)
        result[self.targets] = known[self._pairs].any(axis=1)
        return result

    def partial(self, target: int) -> bytes | None:
        """Those letters, with a mark for the other half."""
        rows = self._pairs[self._places[target]].tolist() if self._places[target] >= 0 else []
        return b"".join(self._plain.get(row, NOT_FOUND) for row in rows) if any(map(self._plain.get, rows)) else None

    def notes(self, target: int, password: bytes) -> list[str]:
        if self._plain_of(target) is None:
            return ["only one half of this LM hash is found"]
        if target in self._cased or (password.isascii() and not password.isupper()):
            return []
        if not password.isascii():
            return ["this is in upper case and in the system's OEM code page, and no NT hash shows the real password"]
        return ["LM ignores case, and no NT hash shows the real one"]
