"""Reads a source's text piece by piece, so that a dump of any size takes little memory."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator

from ....errors import InputError
from ....native.strings import SLACK
from ...text.limits import HASH_LIST, MIB
from ...text.memory_file import MemoryFile
from ...text.textfile import BLOCK, LONGEST_LINE, TextFile
from ..reader import Source

HEAD = 1 << 15


def pieces(source: Source) -> Iterator[bytes]:
    """Yield the text from its start, with LF as its line end. A piece may end in the middle of a long line."""
    if source.is_file or isinstance(source.target, MemoryFile):
        blocks = (block[:-SLACK] for block in TextFile(source.target, long_lines=True).blocks_within(HASH_LIST))
    elif source.lines.longest >= LONGEST_LINE // 2:
        most = f"{LONGEST_LINE // 2 // MIB} MiB"
        raise InputError(f"{source.name}: through a pipe, a line may have at most {most}. Save it as a file")
    else:
        text = source.lines.text[:-SLACK]
        blocks = (text[start : start + BLOCK] for start in range(0, len(text), BLOCK))
    after_cr = False
    for piece in (block.tobytes() for block in blocks):
        piece, after_cr = piece.removeprefix(b"\n" * after_cr), piece.endswith(b"\r")
        yield piece.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in piece else piece


def head(source: Source) -> bytes:
    """Return how the text begins. A file is not read further than that."""
    if source.is_literal:
        return b""
    if not source.is_file:
        return source.lines.text[:-SLACK][:HEAD].tobytes().replace(b"\r", b"\n")
    with contextlib.closing(TextFile(source.target, long_lines=True).blocks()) as blocks:
        return next((block[:-SLACK][:HEAD].tobytes().replace(b"\r", b"\n") for block in blocks), b"")
