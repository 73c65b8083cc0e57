"""Captures that are compressed, as Wireshark saves them. They are unpacked as they are read, and never kept."""

from __future__ import annotations

import contextlib
import io
import os
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from ...job import Job
from ..text.limits import HASH_LIST
from ..text.source import COMPRESSIONS, PIECE, Source
from .capture import locks_in
from .capture_frames import MAGIC_SIZE, Packet, is_capture, packets_of
from .lock import BadFile, Lock, Reader


class _Unpacked(io.RawIOBase):
    """What a compressed file holds, as a file that seeks only forwards."""

    def __init__(self, source: Source) -> None:
        self._source = source

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, room: Any) -> int:
        return self._source.fill(memoryview(room))

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        while whence == os.SEEK_SET and (left := offset - self._source.unpacked) > 0 and not self._source.ended:
            self.readinto(bytearray(min(left, PIECE)))
        return self._source.unpacked


def _packets(path: str, head: bytes, measured: Source) -> Iterator[Packet]:
    """Yield the packets, as far as the compressed data is sound."""
    with contextlib.closing(Source(path)) as source:
        try:
            yield from packets_of(io.BufferedReader(_Unpacked(source), PIECE), head, measured.unpacked)
        except BadFile:
            if measured.damage is None:
                raise
    if measured.damage is not None:
        raise BadFile(str(measured.damage).removeprefix(f"{path}: "))


def _locks(_file: BinaryIO, path: str, _job: Job) -> list[Lock]:
    """Measure the capture first, so that one past the limit is refused before its packets take any time."""
    with contextlib.closing(Source(path)) as source:
        room = memoryview(bytearray(PIECE))
        if not is_capture(head := bytes(room[: source.fill(room[:MAGIC_SIZE])])):
            return []
        source.limit = HASH_LIST
        while source.fill(room):
            pass
    return locks_in(_packets(path, head, source))


READER = Reader(
    "a compressed packet capture", lambda head: any(re.match(start, head) for start in COMPRESSIONS.values()), _locks
)
