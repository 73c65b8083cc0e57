"""Unpacks an archive's data piece by piece, to prove a password. No piece is large, and none is kept."""

from __future__ import annotations

import importlib
import itertools
import sys
import zlib
from collections.abc import Iterable, Iterator
from typing import Any

from ...errors import Unprovable

PIECE = 1 << 16
LARGEST_WINDOW_LOG = 31  # of XZ and Zstandard
TOO_LITTLE_MEMORY = "there is too little memory for the archive's dictionary"

Pieces = Iterable[bytes]


class Garbled(Exception):
    """The data is no valid stream: the key is wrong, or the archive is damaged."""


class SoundForLong(Exception):
    """A slow decoder has stopped early: so much of the stream is valid that the key is right."""


def first(pieces: Pieces, size: int) -> Iterator[bytes]:
    for piece in pieces if size else ():
        yield piece[:size]
        if (size := size - len(piece)) <= 0:
            return


def has_crc(pieces: Pieces, size: int, crc: int) -> bool:
    """Return whether there are `size` bytes, with this checksum."""
    count = running = 0
    try:
        for piece in pieces:
            count, running = count + len(piece), zlib.crc32(piece, running)
    except Garbled:
        return False
    except SoundForLong:
        return True
    return (count, running) == (size, crc)


def is_sound(pieces: Pieces) -> bool:
    """Return whether the stream is valid as far as it goes."""
    try:
        for _ in pieces:
            pass
    except Garbled:
        return False
    except SoundForLong:
        pass
    return True


def _decode(decoder: Any, error: type[Exception], pieces: Pieces, size: int) -> Iterator[bytes]:
    """Yield at most `size` bytes. It looks no further into the stream than that."""
    for piece in pieces:
        while size and not decoder.eof:
            try:
                plain = decoder.decompress(piece, min(size, PIECE))
            except MemoryError:
                raise Unprovable(TOO_LITTLE_MEMORY) from None
            except error as fault:
                if any(word in str(fault).lower() for word in ("memory", "unsupported options")):
                    raise Unprovable(f"the data can't be unpacked here ({fault})") from None
                raise Garbled from None
            if not plain:
                break
            piece, size = getattr(decoder, "unconsumed_tail", b""), size - len(plain)
            yield plain
        if not size or decoder.eof:
            return


def inflate(pieces: Pieces, size: int) -> Iterator[bytes]:
    return _decode(zlib.decompressobj(-15), zlib.error, pieces, size)


def unbzip2(pieces: Pieces, size: int) -> Iterator[bytes]:
    import bz2

    return _decode(bz2.BZ2Decompressor(), OSError, pieces, size)


def unxz(pieces: Pieces, size: int) -> Iterator[bytes]:
    import lzma

    return _decode(lzma.LZMADecompressor(lzma.FORMAT_XZ, 1 << LARGEST_WINDOW_LOG), lzma.LZMAError, pieces, size)


def unzstd(pieces: Pieces, size: int) -> Iterator[bytes]:
    """Unpack Zstandard, which writers with several threads cut into frames."""
    zstd = importlib.import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    window, rest, unused = zstd.DecompressionParameter.window_log_max, iter(pieces), b""
    while size:
        frame = zstd.ZstdDecompressor(options={window: min(LARGEST_WINDOW_LOG, window.bounds()[1])})
        for plain in _decode(frame, zstd.ZstdError, itertools.chain([unused], rest), size):
            size -= len(plain)
            yield plain
        if not frame.eof:
            return
        unused = frame.unused_data


def _raw(filters: list[dict[str, int]], pieces: Pieces, size: int) -> Iterator[bytes]:
    import lzma

    try:
        decoder = lzma.LZMADecompressor(lzma.FORMAT_RAW, filters=filters)
    except lzma.LZMAError:
        raise Unprovable("Python's lzma refuses the settings that the data is packed with") from None
    except MemoryError:
        raise Unprovable(TOO_LITTLE_MEMORY) from None
    yield from _decode(decoder, lzma.LZMAError, pieces, size)


def _dictionary(stated: int, size: int) -> int:
    return max(min(stated, size, 0xFFFFFFFF), 4096)


def is_lzma(properties: bytes) -> bool:
    return len(properties) == 5 and properties[0] < 225


def takes_lzma(properties: bytes) -> bool:
    """Return whether `unlzma` takes these properties. Python's library stops at 4 bits of context for a literal."""
    return is_lzma(properties) and properties[0] % 9 + properties[0] // 9 % 5 <= 4


def unlzma(pieces: Pieces, size: int, properties: bytes) -> Iterator[bytes]:
    import lzma

    bits, dictionary = properties[0], _dictionary(int.from_bytes(properties[1:], "little"), size)
    settings = {"lc": bits % 9, "lp": bits // 9 % 5, "pb": bits // 45, "dict_size": dictionary}
    return _raw([{"id": lzma.FILTER_LZMA1} | settings], pieces, size)


def unlzma2(pieces: Pieces, size: int, properties: bytes) -> Iterator[bytes]:
    import lzma

    dictionary = _dictionary((2 | properties[0] & 1) << properties[0] // 2 + 11, size)
    return _raw([{"id": lzma.FILTER_LZMA2, "dict_size": dictionary}], pieces, size)


def unfilter(pieces: Pieces, size: int, settings: dict[str, int]) -> Iterator[bytes]:
    """Undo one of the lzma module's filters. It runs them only after a decoder, so the data poses as stored LZMA2."""
    import lzma

    def chunks() -> Iterator[bytes]:
        for piece in pieces:
            for part in (piece[start : start + PIECE] for start in range(0, len(piece), PIECE)):
                yield b"\1" + (len(part) - 1).to_bytes(2, "big") + part
        yield b"\0"

    return _raw([settings, {"id": lzma.FILTER_LZMA2, "dict_size": PIECE}], chunks(), size)
