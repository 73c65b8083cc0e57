"""The bytes of a file or a pipe, unpacked if they are compressed."""

from __future__ import annotations

import importlib
import io
import os
import re
import select
import stat
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

from ...errors import InputError
from .limits import BOMB_RATIO, GIB, UNMEASURED, WINDOW, Limit, out_of_memory
from .memory_file import MemoryFile

STANDARD_INPUT = "-"
PIECE = 1 << 18
PIPE_WAIT = 0.1  # seconds for which what a pipe has sent may wait for more
LONGEST_SIGNATURE = 10
COMPRESSIONS = {
    "gzip": rb"\x1f\x8b",
    "xz": rb"\xfd7zXZ",
    "zstd": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
    "lz4": rb"\x04\x22\x4d\x18",
    "bzip2": rb"BZh[1-9](1AY&SY|\x17rE8P\x90)",
}


def label(path: str) -> str:
    """Return what messages call the file."""
    return "standard input" if path == STANDARD_INPUT else path


def unreadable(path: str, error: OSError) -> InputError:
    """Return the error for a file that the system can't open or read."""
    return InputError(f"{label(path)}: {error.strerror or error}")


def _codec(compression: str) -> tuple[Callable[[], Any], type[Exception]]:
    """Return a function that makes a decompressor for one member, and the error that the decompressor raises."""
    if compression == "gzip":
        import zlib

        return lambda: zlib.decompressobj(16 + zlib.MAX_WBITS), zlib.error
    if compression == "xz":
        import lzma

        return lambda: lzma.LZMADecompressor(memlimit=WINDOW), lzma.LZMAError
    if compression == "bzip2":
        import bz2

        return bz2.BZ2Decompressor, OSError
    if compression == "lz4":
        import lz4.frame

        return lz4.frame.LZ4FrameDecompressor, RuntimeError
    zstd = importlib.import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    window = zstd.DecompressionParameter.window_log_max  # `zstd --long` needs more than the default
    return lambda: zstd.ZstdDecompressor(
        options={window: min(WINDOW.bit_length() - 1, window.bounds()[1])}
    ), zstd.ZstdError


def _open(path: str) -> tuple[io.FileIO | io.BytesIO, int | None]:
    """Return the open file and its size. A pipe or a device has no size."""
    if isinstance(path, MemoryFile):
        return io.BytesIO(path.data), len(path.data)
    try:
        file = io.FileIO(0 if path == STANDARD_INPUT else path, closefd=path != STANDARD_INPUT)
    except OSError as error:
        raise unreadable(path, error) from None
    status = os.fstat(file.fileno())
    return file, status.st_size if stat.S_ISREG(status.st_mode) else None


class Source:
    """An open file or pipe, which unpacks its bytes as they are read."""

    def __init__(self, path: str, length: int | None = None) -> None:
        """Open the file. `length` is how many bytes of the file to read, if not all."""
        self.path, self._length = path, length
        self.limit: Limit | None = None
        self.unpacked = 0  # bytes that were handed out
        self.compression: str | None = None
        self.ended = False
        self.damage: InputError | None = None  # why it ended early
        self.consumed = 0  # bytes of the file itself
        self._pieces: Iterator[bytes] | None = None
        self._pending = memoryview(b"")
        self._file, self.size = _open(path)

    def close(self) -> None:
        self._file.close()

    def fill(self, room: memoryview) -> int:
        """Read into `room`, and return how many bytes came.

        It reads until the room is full, the file ends, or a pipe that has sent something keeps it waiting.
        """
        filled, deadline = 0, 0.0
        try:
            while filled < len(room) and not self.ended and (not filled or self._ready(deadline)):
                count = self._read_into(room[filled:])
                deadline = deadline or time.monotonic() + PIPE_WAIT
                filled, self.ended = filled + count, not count
        except OSError as error:
            self.ended, self.damage = True, unreadable(self.path, error)
        except InputError as error:
            self.ended, self.damage = True, error
        self.unpacked += filled
        if self.limit:
            ratio = self.unpacked // self.consumed if self.unpacked > UNMEASURED else 1
            expected = (self.size or 0) * (ratio if ratio > BOMB_RATIO else 1)
            self.limit.check(label(self.path), size=max(self.unpacked, expected))
        return filled

    def _ready(self, deadline: float) -> bool:
        if self.size is not None or self._pending:
            return True
        wait = deadline - time.monotonic()
        return sys.platform != "win32" and wait > 0 and bool(select.select([self._file], [], [], wait)[0])

    def _read_into(self, room: memoryview) -> int:
        if not self.consumed:
            self._begin()
        if not self._pending:
            if self._pieces is None:
                return self._read_raw(room)
            self._pending = memoryview(next(self._pieces, b""))
        count = min(len(room), len(self._pending))
        room[:count], self._pending = self._pending[:count], self._pending[count:]
        return count

    def _read_raw(self, room: memoryview) -> int:
        room = room if self._length is None else room[: self._length - self.consumed]
        while (count := self._file.readinto(room)) is None:  # whoever made the pipe set it not to block
            select.select([self._file], [], [])
        self.consumed += count
        return count

    def _read(self, most: int) -> bytes:
        room = memoryview(bytearray(most))
        return bytes(room[: self._read_raw(room)])

    def _begin(self) -> None:
        head = b""
        while len(head) < LONGEST_SIGNATURE and b"\n" not in head and (more := self._read(LONGEST_SIGNATURE)):
            head += more
        self.compression = next((name for name, start in COMPRESSIONS.items() if re.match(start, head)), None)
        if self.compression:
            self._pieces = self._unpack(self.compression, head)
        else:
            self._pending = memoryview(head)

    def _unpack(self, compression: str, data: bytes) -> Iterator[bytes]:
        """Yield the bytes of every member. The libraries' own readers take a damaged later one for the file's end."""
        new_member, failure = _codec(compression)
        while data:
            member = new_member()
            while not member.eof:
                try:
                    piece = member.decompress(data, PIECE)
                except MemoryError:
                    raise out_of_memory(label(self.path)) from None
                except failure as error:
                    if "memory" in str(error).lower():
                        raise InputError(
                            f"{label(self.path)}: the {compression} data needs a window of more than "
                            f"{WINDOW // GIB} GiB, or of more memory than there is; unpack it first"
                        ) from None
                    raise InputError(f"{label(self.path)}: the {compression} data is damaged ({error})") from None
                if piece:
                    yield piece
                data = getattr(member, "unconsumed_tail", b"")
                needs_input = not member.eof and not data and getattr(member, "needs_input", not piece)
                if needs_input and not (data := self._read(PIECE >> 4)) and not piece:
                    raise InputError(f"{label(self.path)}: the {compression} data is cut short")
            data = (member.unused_data or b"").lstrip(b"\0")
            while not data and (more := self._read(PIECE)):
                data = more.lstrip(b"\0")
