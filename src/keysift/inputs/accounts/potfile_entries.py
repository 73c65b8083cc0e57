"""Finds what a potfile, hashcat's or John's, claims about some hashes. Nothing here checks the claims."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ...formats.definition import PotfileKey
from ...formats.installed import installed
from ...formats.registry import Registry
from ...native.hash_lines import ends_with, find, runs, starts_with
from ...native.lines import decode_hex_words, split_lines
from ...native.pot_lines import TOKEN_BYTES, DigestIndex
from ...native.strings import SLACK, Strings, concatenate
from ..text.textfile import TextFile

Claims = tuple[NDArray[np.int64], Strings]
Matcher = Callable[[Strings], Claims]  # takes lines; the passwords that it returns are parts of them

# John cuts a long hash, and ends it in this mark and a checksum. We know it by its start.
CUT, CHECKSUM_DIGITS, START = b"$SOURCE_HASH$", 32, 256


def claims(path: str, hashes: Strings, separator: str, registry: Registry | None = None) -> Iterator[Claims]:
    """Yield batches of places in `hashes`, with a possible password for each. A line's likeliest reading is first."""
    matchers = matchers_for(hashes, separator, registry)
    for block in TextFile(path, lenient=True).blocks():
        lines = split_lines(block)
        for matcher in matchers:
            yield from _readings(*matcher(lines))


def matchers_for(hashes: Strings, separator: str, registry: Registry | None = None) -> list[Matcher]:
    """Return a matcher for each way in which a potfile may name these hashes."""
    matchers: list[Matcher] = [DigestIndex(hashes, ord(separator)).matches]
    if separator.encode() in TOKEN_BYTES:
        matchers.append(DigestIndex(hashes, ord(separator), within_tokens=True).matches)
    for key in (registry or installed()).potfile_keys:
        if labels := _labels(hashes, key):
            matchers.append(functools.partial(_by_label, key=key, labels=labels))
    if starts := _starts(hashes):
        matchers.append(functools.partial(_by_start, starts=starts))
    return matchers


def without_entries(path: str, matchers: Sequence[Matcher]) -> tuple[bytes, int, int]:
    """Return the potfile without the lines that match, and the numbers of entries that went and that stay."""
    kept, gone, left = [], 0, 0
    for block in TextFile(path).blocks():
        lines = split_lines(block)
        keep, text = np.ones(len(lines), bool), block[lines.starts[0] if len(lines) else 0 : -SLACK]
        for matcher in matchers:
            keep[np.searchsorted(lines.starts, matcher(lines)[1].starts, "right") - 1] = False
        kept.append(text[np.repeat(keep, np.diff(lines.starts, append=len(block) - SLACK))].tobytes())
        gone, left = gone + int(np.count_nonzero(~keep)), left + int(np.count_nonzero(lines.lengths[keep]))
    return b"".join(kept), gone, left


def entry_key(canonical: bytes, password: bytes, registry: Registry | None = None) -> bytes:
    """Return what stands before the password in a new entry: the hash, unless its format has a `potfile_key`."""
    for key in (registry or installed()).potfile_keys:
        if canonical.startswith(key.start):
            label = key.label(canonical)
            return b"%b*%b" % (key.derive(password, label).hex().encode(), label)
    return canonical


def _readings(places: NDArray[np.int64], written: Strings) -> Iterator[Claims]:
    if not len(places):
        return
    passwords = concatenate([written])  # one line may match twice
    decode_hex_words(passwords)
    yield places, passwords
    if len(rows := np.flatnonzero(passwords.lengths != written.lengths)):  # John writes `$HEX[..]` as it is
        yield places[rows], written[rows]
    if len(rows := np.flatnonzero(ends_with(written, b" ") | ends_with(written, b"\t"))):  # left by an editor
        yield from _readings(places[rows], Strings.of(word.rstrip(b" \t") for word in written[rows]))
    if len(rows := np.flatnonzero(runs(passwords, bytes(range(128)))[0] < passwords.lengths)):
        # Both programs may hash bytes as Latin-1, and John stores Latin-1 passwords as UTF-8.
        yield places[rows], Strings.of(word.decode("latin-1").encode() for word in passwords[rows])
        narrowed = (word.decode(errors="replace").encode("latin-1", "replace") for word in passwords[rows])
        yield places[rows], Strings.of(narrowed)


def _starts(hashes: Strings) -> dict[bytes, list[int]]:
    """Return the places of the long hashes, by their start."""
    starts, rows = defaultdict(list), np.flatnonzero(hashes.lengths > START)
    for row, start in zip(rows.tolist(), hashes[rows].cut(START), strict=True):
        starts[start.lower()].append(row)
    return starts


def _by_start(lines: Strings, starts: dict[bytes, list[int]]) -> Claims:
    cut = lines[find(lines, CUT) >= START]
    found = [
        (place, number, line.index(CUT) + len(CUT) + CHECKSUM_DIGITS + 1)
        for number, line in enumerate(cut)
        for place in starts.get(line[:START].lower(), [])
    ]
    return _claims_in(cut, found)


def _claims_in(lines: Strings, found: list[tuple[int, int, int]]) -> Claims:
    """Turn the places of hashes, each with a line's number and the start of its password, into claims."""
    places, numbers, starts = np.array(found, np.int64).reshape(-1, 3).T
    return places, lines[numbers].after(starts)


def _labels(hashes: Strings, key: PotfileKey) -> dict[bytes, list[int]]:
    """Return the places of the hashes that are stored under this kind of key, by their label."""
    labels, rows = defaultdict(list), np.flatnonzero(starts_with(hashes, key.start))
    for row, text in zip(rows.tolist(), hashes[rows], strict=True):
        labels[key.label(text)].append(row)
    return labels


def _by_label(lines: Strings, key: PotfileKey, labels: dict[bytes, list[int]]) -> Claims:
    """Read the entries that have this kind of key. The label's length ends it: the separator may be a hex digit."""
    rests, lengths = lines[find(lines, b"*") == 2 * key.size].after(2 * key.size + 1), sorted(set(map(len, labels)))
    found = [
        (place, number, length + 1)
        for number, rest in enumerate(rests)
        for length in lengths
        if len(rest) > length
        for place in labels.get(rest[:length].lower(), [])
    ]
    return _claims_in(rests, found)
