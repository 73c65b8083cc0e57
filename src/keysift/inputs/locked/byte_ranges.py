"""Reads ranges of an archive's bytes, at once or when a proof needs them."""

from __future__ import annotations

import bisect
import io
import itertools
import os
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO, NamedTuple

from ...errors import InputError
from ...formats.files.unpacking import PIECE
from .lock import CutShort

SLOW = "It offers no quick test of a password, so many must be tried on its whole data. The search will be slow."


def size_of(file: BinaryIO) -> int:
    return file.seek(0, os.SEEK_END)


def read_at(file: BinaryIO, start: int, count: int) -> bytes:
    """Return exactly `count` bytes from `start`, or raise `CutShort`."""
    check_within(file, start + count)
    file.seek(start)
    return file.read(count)


def peek(file: BinaryIO, start: int, count: int) -> bytes:
    """Return exactly `count` bytes from `start`, or none if the file doesn't have them all."""
    return read_at(file, start, count) if 0 <= start <= size_of(file) - count else b""


def check_within(file: BinaryIO, end: int) -> None:
    if end > size_of(file):
        raise CutShort


def pieces_of(path: str, start: int, end: int) -> Iterator[bytes]:
    """Yield a range of a file in pieces. It opens the file anew, as a proof runs long after the first reading."""
    try:
        with open(path, "rb") as file:
            file.seek(start)
            for place in range(start, end, PIECE):
                if len(piece := file.read(count := min(PIECE, end - place))) < count:
                    raise InputError(f"{path}: it was cut short during the search")
                yield piece
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None


class Span(NamedTuple):
    """A range of a file."""

    path: str
    start: int
    size: int


class Joined:
    """Ranges of files, one after another: the volumes of an archive, or the parts of a member."""

    def __init__(self, spans: Sequence[Span]) -> None:
        self.spans = spans
        *self.starts, self.size = itertools.accumulate((span.size for span in spans), initial=0)

    def pieces(self, start: int, end: int) -> Iterator[bytes]:
        for number in range(bisect.bisect_right(self.starts, start) - 1, bisect.bisect_left(self.starts, end)):
            (path, first, size), base = self.spans[number], self.starts[number]
            yield from pieces_of(path, first + max(start - base, 0), first + min(end - base, size))

    def read(self, start: int, count: int) -> bytes:
        return b"".join(self.pieces(start, start + count))

    def as_file(self) -> BinaryIO:
        return io.BufferedReader(_JoinedFile(self))


class _JoinedFile(io.RawIOBase):
    """Joined ranges as one file. It keeps none of them open, as there may be thousands."""

    def __init__(self, joined: Joined) -> None:
        self._joined, self._place = joined, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._place = max(offset + (0, self._place, self._joined.size)[whence], 0)
        return self._place

    def readinto(self, room: Any) -> int:
        data = self._joined.read(self._place, len(room)) if self._place < self._joined.size else b""
        room[: len(data)] = data
        self._place += len(data)
        return len(data)
