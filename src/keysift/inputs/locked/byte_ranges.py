"""Reads ranges of an archive's bytes, at once or when a proof needs them."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import BinaryIO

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
