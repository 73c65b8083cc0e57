"""Splits LDIF (RFC 2849) into entries. It goes on after damage, and keeps the line of each attribute."""

from __future__ import annotations

import base64
import binascii
import functools
from collections.abc import Iterable, Iterator

# A value is None if its base 64 is damaged, or if it is only the address of a file.
Attribute = tuple[int, bytes, bytes | None]  # its first line, its name in lower case, and its value


def entries_of(lines: Iterable[bytes], unspaced: frozenset[bytes]) -> Iterator[list[Attribute]]:
    """Yield the attributes of each entry. The values of `unspaced` have no blanks if they begin with a tag."""
    entry: list[Attribute] = []
    for number, pieces in _unfolded(lines):
        written, colon, value = b"".join(pieces).partition(b":")
        if not colon or written.startswith(b"#"):
            continue
        name = _name(written)
        if name == b"dn" and entry:
            yield entry
            entry = []
        if name in unspaced and value.lstrip().startswith((b"{", b"$")):  # blanks at a fold are an editor's
            value = b"".join(map(bytes.rstrip, pieces)).partition(b":")[2]
        entry.append((number, name, _decoded(value) if value.startswith((b":", b"<")) else value.strip()))
    if entry:
        yield entry


@functools.lru_cache(maxsize=1024)
def _name(written: bytes) -> bytes:
    """Return the name without options, such as `;range=0-1499`."""
    return written.partition(b";")[0].strip().lower()


def _unfolded(lines: Iterable[bytes]) -> Iterator[tuple[int, list[bytes]]]:
    """Yield the pieces of each logical line, with the number of its first line."""
    first, pieces = 0, list[bytes]()
    for number, line in enumerate(lines):
        if line.startswith(b" ") and pieces:
            pieces.append(line[1:])
            continue
        if pieces:
            yield first, pieces
        first, pieces = number, [line]
    yield first, pieces


def _decoded(value: bytes) -> bytes | None:
    try:
        return None if value.startswith(b"<") else base64.b64decode(b"".join(value[1:].split()), validate=True)
    except binascii.Error:
        return None
