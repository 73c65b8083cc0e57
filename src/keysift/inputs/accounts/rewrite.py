"""Removes lines from a hash file for `--remove`, and keeps every other byte."""

from __future__ import annotations

import codecs
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ...errors import InputError
from ...formats.installed import installed
from ...job import Job
from ...native.lines import split_lines
from ...native.strings import SLACK, padded
from ..text.joints import PADDING
from ..text.source import STANDARD_INPUT, unreadable
from ..text.textfile import TextFile, label
from .reader import Source, reader_for


def without_lines(path: str, line_numbers: Iterable[int]) -> bytes:
    """Return the file's bytes without these lines, which count from 0 as in `HashList.entry_lines`.

    With no numbers, this checks that the file can be rewritten.
    """

    def refusal(why: str) -> InputError:
        return InputError(f"{label(path)}: --remove can't rewrite it, as {why}")

    if path == STANDARD_INPUT or not Path(path).is_file():
        raise refusal("it is not a file")
    file = TextFile(path)
    lines = split_lines(file.whole())
    count = len(lines)
    source = Source(path, Job(path), installed())
    source.lines = lines
    if not reader_for(source).has_a_line_for_each():
        raise refusal("its records span several lines")
    if file.source.compression:
        raise refusal(f"it is compressed with {file.source.compression}")
    if not file.uniform:
        raise refusal("it was joined from files that were saved in different ways")
    try:
        raw = Path(path).read_bytes()
    except OSError as error:
        raise unreadable(path, error) from None
    size = len(raw) - len(raw) % len("\n".encode(file.encoding or "utf-8"))
    content = raw[:size].decode(file.encoding).encode() if file.encoding else raw
    mark = len(codecs.BOM_UTF8) * content.startswith(codecs.BOM_UTF8)
    body = content[mark:].rstrip(PADDING)
    text = padded(body)
    starts = split_lines(text).starts
    gone = np.fromiter(line_numbers, np.int64)
    if len(starts) < count or gone.max(initial=-1) >= count:
        raise refusal("it has changed")
    keep = np.ones(len(starts), bool)
    keep[gone] = False
    kept: bytes = text[:-SLACK][np.repeat(keep, np.diff(starts, append=len(body)))].tobytes()
    content = content[:mark] + kept + content[mark + len(body) :]
    return content.decode().encode(file.encoding) + raw[size:] if file.encoding else content
