"""The one place where a file becomes lines of UTF-8, however it was saved."""

from __future__ import annotations

import codecs
import contextlib
import sys
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..native.lines import split_lines
from ..native.strings import SLACK, padded

STANDARD_INPUT = "-"
BLOCK = 1 << 23
LONGEST_LINE = 1 << 26  # what follows on such a line is dropped; it is no password and no hash in any case
MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def label(path: str) -> str:
    return "standard input" if path == STANDARD_INPUT else path


@contextlib.contextmanager
def _opened(path: str) -> Iterator[BinaryIO]:
    try:
        with open(sys.stdin.fileno() if path == STANDARD_INPUT else path, "rb", closefd=path != STANDARD_INPUT) as file:
            yield file
    except OSError as error:
        raise InputError(f"{label(path)}: {error.strerror or error}") from None


def check_readable(path: str) -> None:
    with _opened(path):
        pass


def _utf8_blocks(path: str) -> Iterator[bytes]:
    with _opened(path) as file:
        block = file.read(1 << 16)
        encoding = next((name for mark, name in MARKS if block.startswith(mark)), None)
        decoder = codecs.getincrementaldecoder(encoding)() if encoding else None
        block = block.removeprefix(codecs.BOM_UTF8)
        try:
            while block:
                yield decoder.decode(block).encode() if decoder else block
                block = file.read(BLOCK)
            if decoder:
                decoder.decode(b"", final=True)
        except UnicodeDecodeError as error:
            raise InputError(f"{label(path)}: it begins as {encoding}, but is damaged: {error.reason}") from None


def line_blocks(path: str) -> Iterator[NDArray[np.uint8]]:
    """Whole lines, some megabytes at a time, each block followed by the slack that `split_lines` needs."""
    rest = b""
    for block in _utf8_blocks(path):
        if cut := block.rfind(b"\n") + 1:
            text = np.zeros(len(rest) + cut + SLACK, np.uint8)
            text[: len(rest)] = np.frombuffer(rest, np.uint8)
            text[len(rest) : -SLACK] = np.frombuffer(block, np.uint8, cut)
            rest = block[cut:]
            yield text
        elif len(rest) < LONGEST_LINE:
            rest += block
    if rest:
        yield padded(rest)


def read_lines(path: str) -> list[bytes]:
    """For small files: rules, masks, charsets."""
    return list(split_lines(read_whole(path)))


def read_whole(path: str) -> NDArray[np.uint8]:
    """With the same slack."""
    content = bytearray()
    for block in _utf8_blocks(path):
        content += block
    content += bytes(SLACK)
    return np.frombuffer(content, np.uint8)
