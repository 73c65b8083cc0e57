"""OpenPGP's packets, after section 4 of RFC 9580."""

from __future__ import annotations

from collections.abc import Iterator
from typing import BinaryIO

from ...unpacking import PIECE, Garbled

PUBLIC_SESSION_KEY, SIGNATURE, SESSION_KEY, ONE_PASS, SECRET_KEY, PUBLIC_KEY, SECRET_SUBKEY = range(1, 8)
COMPRESSED, UNPROTECTED_DATA, MARKER, LITERAL, PROTECTED_DATA, AEAD_DATA, PADDING = 8, 9, 10, 11, 18, 20, 21


class Truncated(Garbled):
    """The data ends within a packet."""


def take(file: BinaryIO, size: int) -> bytes:
    if len(data := file.read(size)) < size:
        raise Truncated
    return data


def take_number(file: BinaryIO) -> bytes:
    """Read a multiprecision integer."""
    return take(file, (int.from_bytes(take(file, 2)) + 7) // 8)


def _pieces(file: BinaryIO, size: int) -> Iterator[bytes]:
    while size:
        if not (piece := file.read(min(size, PIECE))):
            raise Truncated
        size -= len(piece)
        yield piece


def _body(file: BinaryIO, header: int) -> Iterator[bytes]:
    if not header & 0x40:  # the old form, in which a packet may also run to the end
        if header & 3 == 3:
            yield from iter(lambda: file.read(PIECE), b"")
        else:
            yield from _pieces(file, int.from_bytes(take(file, 1 << (header & 3))))
        return
    while 224 <= (first := take(file, 1)[0]) < 255:
        yield from _pieces(file, 1 << (first & 31))
    if first == 255:
        yield from _pieces(file, int.from_bytes(take(file, 4)))
    else:
        yield from _pieces(file, first if first < 192 else (first - 192 << 8) + take(file, 1)[0] + 192)


def packets(file: BinaryIO) -> Iterator[tuple[int, Iterator[bytes]]]:
    """Yield each packet's tag, and its body in pieces. What the caller leaves of a body is skipped."""
    while start := file.read(1):
        if not (header := start[0]) & 0x80:
            raise Garbled
        body = _body(file, header)
        yield header & 0x3F if header & 0x40 else header >> 2 & 15, body
        for _ in body:
            pass


def start_of(pieces: Iterator[bytes], size: int) -> bytes:
    """Return at least `size` bytes, or all that there are, even if the data is cut short."""
    start = bytearray()
    try:
        while len(start) < size and (piece := next(pieces, None)) is not None:
            start += piece
    except Truncated:
        pass
    return bytes(start)
