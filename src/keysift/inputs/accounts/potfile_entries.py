"""Finds what a potfile, hashcat's or John's, claims about some hashes. Nothing here checks the claims."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ...formats.definition import PotfileKey
from ...formats.installed import installed
from ...formats.registry import Registry
from ...native.hash_lines import ends_with, find, runs, starts_with
from ...native.lines import decode_hex_words, split_lines
from ...native.pot_lines import TOKEN_BYTES, DigestIndex
from ...native.strings import Strings, concatenate
from ..text.textfile import TextFile

Claims = tuple[NDArray[np.int64], Strings]

# John cuts a long hash, and ends it in this mark and a checksum. We know it by its start.
CUT, CHECKSUM_DIGITS, START = b"$SOURCE_HASH$", 32, 256


def claims(path: str, hashes: Strings, separator: str, registry: Registry | None = None) -> Iterator[Claims]:
    """Yield batches of places in `hashes`, with a possible password for each. A line's likeliest reading is first."""
    indexes, starts = [DigestIndex(hashes, ord(separator))], _starts(hashes)
    keyed = [(key, labels) for key in (registry or installed()).potfile_keys if (labels := _labels(hashes, key))]
    if separator.encode() in TOKEN_BYTES:
        indexes.append(DigestIndex(hashes, ord(separator), within_tokens=True))
    for block in TextFile(path, lenient=True).blocks():
        lines = split_lines(block)
        for index in indexes:
            yield from _readings(*index.matches(lines))
        for key, labels in keyed:
            yield from _readings(*_by_label(lines, key, labels))
        if starts:
            yield from _readings(*_by_start(lines, starts))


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
    places, passwords = [], []
    for line in lines[find(lines, CUT) >= START]:
        rows = starts.get(line[:START].lower(), [])
        places += rows
        passwords += [line.partition(CUT)[2][CHECKSUM_DIGITS + 1 :]] * len(rows)
    return np.array(places, np.int64), Strings.of(passwords)


def _labels(hashes: Strings, key: PotfileKey) -> dict[bytes, list[int]]:
    """Return the places of the hashes that are stored under this kind of key, by their label."""
    labels, rows = defaultdict(list), np.flatnonzero(starts_with(hashes, key.start))
    for row, text in zip(rows.tolist(), hashes[rows], strict=True):
        labels[key.label(text)].append(row)
    return labels


def _by_label(lines: Strings, key: PotfileKey, labels: dict[bytes, list[int]]) -> Claims:
    """Read the entries that have this kind of key. The label's length ends it: the separator may be a hex digit."""
    places, passwords, lengths = [], [], sorted(set(map(len, labels)))
    for rest in lines[find(lines, b"*") == 2 * key.size].after(2 * key.size + 1):
        for length in lengths:
            rows = labels.get(rest[:length].lower(), []) if len(rest) > length else []
            places += rows
            passwords += [rest[length + 1 :]] * len(rows)
    return np.array(places, np.int64), Strings.of(passwords)
