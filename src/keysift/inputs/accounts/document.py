"""The base of the readers of configurations and listings, in which most lines hold no password."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .account import Item, has_hash
from .fields import LONG_TOKEN
from .layouts.parser import LineParser
from .reader import Reader

TAGGED = rb"\$\w{1,16}\$\S{16}"
NO_BREAK_SPACE = "\xa0".encode()
COLOUR = rb"\x1b\[[\d;]*+[A-Za-z]"
PAGER = rb"^ ?<?-++ ?\(?[Mm]ore[^\x08]*+\x08++(?: ++\x08++)?"  # `--More--`, and the backspaces that erase it


class DocumentReader(Reader):
    """Reads a file whose accounts have their names and states on other lines than their hashes."""

    renames = True

    def has_a_line_for_each(self) -> bool:
        return True

    def lines(self) -> Iterator[tuple[int, bytes]]:
        """Yield each line with its number, without the blanks at its end and what a terminal or a web page added."""
        for row, line in enumerate(self.source.lines):
            if not line.isascii():
                line = line.replace(NO_BREAK_SPACE, b" ")
            if b"\x1b" in line or b"\b" in line:
                line = re.sub(PAGER, b"", re.sub(COLOUR, b"", line))
            yield row, line.rstrip()

    def other_line(self, row: int, line: bytes) -> Iterator[Item]:
        """Yield the hash in a line that is not understood. It may come from a list that was added to the file."""
        if LONG_TOKEN.search(line):
            is_tagged = re.search(TAGGED, line) is not None
            if is_tagged or b":::" in line or len(line.rstrip().split(b" ", 1)) == 1:
                item = LineParser(self.recogniser, self.source.job.username, self.notes).parse(line)
                item.place = self.source.place(row)
                if is_tagged or has_hash(item):
                    yield item
