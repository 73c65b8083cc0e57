"""Wordlists, streamed in constant memory."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence

from ..job import Job
from ..native.lines import decode_hex_words, split_lines
from ..native.strings import SLACK, Strings
from . import text

USUAL_LINE = 10  # bytes, until some lines have been seen


class Wordlists:
    """Several files, read as one."""

    def __init__(self, paths: Sequence[str], job: Job, warn: Callable[[str], None]) -> None:
        self._job, self._warn = job, warn
        self.paths = list(paths)
        streams = [
            p == text.STANDARD_INPUT or (os.path.exists(p) and not os.path.isfile(p) and not os.path.isdir(p))
            for p in paths
        ]
        for path, stream in zip(paths, streams, strict=True):
            if not stream:
                text.check_readable(path)
        self.repeatable = not any(streams)
        self._size = sum(map(os.path.getsize, paths)) if self.repeatable else None
        self._words = None if self._size is None else -(-self._size // USUAL_LINE)
        self._counted = False

    def chunks(self) -> Iterator[Strings]:
        words = size = 0
        for path in self.paths:
            for block in text.line_blocks(path):
                lines = split_lines(block)
                decode_hex_words(lines)
                words, size = words + len(lines), size + len(block) - SLACK
                if self._size is not None and not self._counted:
                    self._words = max(words * self._size // size, words)
                yield lines
        self._words, self._counted = words, True

    def estimate(self) -> int | None:
        return self._words
