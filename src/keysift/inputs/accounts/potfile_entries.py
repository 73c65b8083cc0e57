"""Finds what a potfile, hashcat's or John's, claims about some hashes. Nothing here checks the claims."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ...formats.files.wpa import wpa
from ...native.hash_lines import ends_with, find, runs, starts_with
from ...native.lines import decode_hex_words, split_lines
from ...native.pot_lines import TOKEN_BYTES, DigestIndex
from ...native.strings import Strings, concatenate
from ..text.textfile import TextFile

Claims = tuple[NDArray[np.int64], Strings]

WPA, WPA_KEY_DIGITS = b"WPA*", 2 * wpa.KEY_SIZE
# John cuts a long hash, and ends it in this mark and a checksum. We know it by its start.
CUT, CHECKSUM_DIGITS, START = b"$SOURCE_HASH$", 32, 256


def claims(path: str, hashes: Strings, separator: str) -> Iterator[Claims]:
    """In batches: places in `hashes`, and a possible password for each. The likeliest reading of a line comes first."""
    indexes, networks, starts = [DigestIndex(hashes, ord(separator))], _networks(hashes), _starts(hashes)
    if separator.encode() in TOKEN_BYTES:
        indexes.append(DigestIndex(hashes, ord(separator), within_tokens=True))
    for block in TextFile(path, lenient=True).blocks():
        lines = split_lines(block)
        for index in indexes:
            yield from _readings(*index.matches(lines))
        if networks:
            yield from _readings(*_by_network(lines, networks))
        if starts:
            yield from _readings(*_by_start(lines, starts))


def entry_key(canonical: bytes, password: bytes) -> bytes:
    """What stands before the password in a new entry: the hash, or for WPA the master key and the network's name."""
    if not canonical.startswith(WPA):
        return canonical
    network = _network(canonical)
    key = hashlib.pbkdf2_hmac("sha1", password, bytes.fromhex(network.decode()), wpa.ROUNDS, wpa.KEY_SIZE)
    return b"%b*%b" % (key.hex().encode(), network)


def _network(wpa_hash: bytes) -> bytes:
    """Its name, in hex."""
    return wpa_hash.split(b"*")[5].lower()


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
    """The long hashes, by their start."""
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


def _networks(hashes: Strings) -> dict[bytes, list[int]]:
    """The WPA hashes, by their network."""
    networks, rows = defaultdict(list), np.flatnonzero(starts_with(hashes, WPA))
    for row, text in zip(rows.tolist(), hashes[rows], strict=True):
        networks[_network(text)].append(row)
    return networks


def _by_network(lines: Strings, networks: dict[bytes, list[int]]) -> Claims:
    """Read the entries that `entry_key` makes for WPA. The name's length ends it: the separator may be a hex digit."""
    places, passwords, lengths = [], [], sorted(set(map(len, networks)))
    for rest in lines[find(lines, b"*") == WPA_KEY_DIGITS].after(WPA_KEY_DIGITS + 1):
        for length in lengths:
            rows = networks.get(rest[:length].lower(), []) if len(rest) > length else []
            places += rows
            passwords += [rest[length + 1 :]] * len(rows)
    return np.array(places, np.int64), Strings.of(passwords)
