"""Reads a list with one account on each line, in any mixture of the layouts in `layouts/`."""

from __future__ import annotations

import re
from collections.abc import Callable, Generator, Iterator
from typing import cast

import numpy as np

from .. import bulk, columns
from ..account import Absence, Account, Attributes, Item, NoAccount, has_hash, reason_of
from ..armour import without_keys
from ..collector import AccountColumns
from ..fields import LONG_TOKEN
from ..layouts.parser import LineParser
from ..layouts.unix import shadow_facts
from ..layouts.windows import pwdump_facts
from ..reader import SAMPLE_LINES, Reader, Source
from ..recogniser import BLANKS, NO_HASH

HEADING_LINES = 10
BOX = "─━═│┃║┌┐└┘├┤┬┴┼┏┓┡┩┳╇".encode()
# What a table has besides its header and rows: rules, empty rows, the separator's name, the count of rows.
DECORATION = re.compile(
    rb"[-+=|:,;_\"'\s%b]*+|\"?(?i:sep)=.?\"?[,;\t]*+|\(\d++ rows?( affected)?\)|\d++ rows? (in set|selected).*" % BOX
)
OUTLINE_KEY = re.compile(rb"[^:]++:\s*+")
OUTLINE_PART = re.compile(rb"\s*+- |\s++[^:]++:(?:\s|\Z)")  # what stands under a key in YAML
INVISIBLE = re.compile(rb"\xc2\xa0|\xe2\x80[\x8b\x8e\x8f\xaf]|(?<![\x80-\xff])\xa0")  # pasted along from a page


class ListReader(Reader):
    """Reads the usual lines in compiled code, and parses the others one by one."""

    precedence = 1000

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.lines, self._keys = without_keys(source.lines, source.sample)
        self.parser = LineParser(self.recogniser, source.job.username, self.notes)

    def fits(self) -> bool:
        return True

    def has_a_line_for_each(self) -> bool:
        return True

    def read(self) -> Iterator[Item | AccountColumns]:
        for row, reason in self._keys:
            yield Account(b"", [reason], place=self.source.place(row))
        rows = yield from self.read_usual_lines()
        for row, text in self.records(rows[self.lines.lengths[rows] > 0]):
            if (item := self.parse(row, text)) is not None:
                item.place = self.source.place(row)
                yield item

    def read_usual_lines(self) -> Generator[AccountColumns, None, bulk.Rows]:
        """Yield what compiled code can read, and return the rows that it leaves."""
        lines, recogniser = self.lines, self.recogniser
        rows = yield from bulk.read_digests(lines, recogniser, self.source.job.username)
        if len(rows) <= SAMPLE_LINES:
            return rows
        rows = yield from self._with_facts(bulk.read_pwdump(lines, rows, recogniser), pwdump_facts)
        rows = yield from self._with_facts(bulk.read_shadow(lines, rows, recogniser), shadow_facts)
        later = yield from bulk.skip_words(lines, rows[SAMPLE_LINES:])
        return np.append(rows[:SAMPLE_LINES], later)

    def _with_facts(self, found: bulk.Pass, facts: Callable[[bytes], Attributes]) -> bulk.Pass:
        """Give an audit the attributes of the lines that a compiled pass reads."""
        while True:
            try:
                some = next(found)
            except StopIteration as end:
                return cast(bulk.Rows, end.value)
            yield (
                some._replace(attributes=map(facts, self.lines[some.entries.lines])) if self.source.for_audit else some
            )

    def records(self, rows: bulk.Rows) -> Iterator[tuple[int, bytes]]:
        """Yield the text that begins at each of these rows."""
        return zip(rows.data, self.lines[rows], strict=True)

    def parse(self, row: int, line: bytes) -> Item | None:
        """Return what one record holds; None for a blank line, a comment, a heading or a table's decoration."""
        if DECORATION.fullmatch(line.strip(BLANKS)):
            return None
        if line.lstrip(BLANKS).startswith(b"#"):
            return self.parse_comment(line)
        item = self.parse_content(line)
        if has_hash(item):
            return item
        if not line.isascii() and (visible := INVISIBLE.sub(b" ", line)) != line:
            return self.parse(row, visible)
        if reason_of(item) is Absence.NO_PASSWORD and self._heads_an_outline(row, line):
            return NoAccount(NO_HASH)
        return None if reason_of(item) == NO_HASH and self.is_heading(line) else item

    def _heads_an_outline(self, row: int, line: bytes) -> bool:
        """Return whether a line such as `users:` is a key with parts under it, and no account without a password."""
        if not OUTLINE_KEY.fullmatch(line):
            return False
        later = (each for each in self.lines[row + 1 : row + 1 + HEADING_LINES] if each.strip()[:1] not in (b"", b"#"))
        return bool(OUTLINE_PART.match(next(later, b"")))

    def parse_comment(self, line: bytes) -> Item | None:
        """Report a comment only if it hides a hash."""
        hidden = LONG_TOKEN.search(line) and has_hash(self.parser.parse(line.lstrip(BLANKS).lstrip(b"# ")))
        return NoAccount("a hash that is commented out with '#'") if hidden else None

    def parse_content(self, line: bytes) -> Item:
        return self.parser.parse(line)

    def is_heading(self, line: bytes) -> bool:
        """Return whether the line only names the one column of a list: at the top, or again in joined files."""
        return columns.is_heading(line.lstrip(BLANKS)) and line in self.source.sample[:HEADING_LINES]


READER = ListReader
