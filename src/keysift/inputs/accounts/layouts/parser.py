"""Reads one line of a list, in whichever layout it has."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..account import Absence, Account, Item, NoAccount, has_hash, reason_of
from ..fields import DIGEST_INSIDE, LONG_TOKEN, unquoted
from ..recogniser import BLANKS, NO_HASH, HashRecogniser
from ..tables import cells
from .known import read_known
from .plain import NAME, read_after_file_name, read_plain, unread_line

INSIDE_TEXT = "a hash stands inside other text; give it a line or a column of its own"


@dataclass(frozen=True)
class LineParser:
    """Tries the known layouts, then the plain one, and last takes the line for a row of a table."""

    recogniser: HashRecogniser
    username: bool
    notes: list[str]  # gets the guesses that the user should know of

    def parse(self, line: bytes, *, guess_columns: bool = True) -> Item:
        recogniser, indented, line = self.recogniser, line[:1].isspace(), line.lstrip(BLANKS)
        if line[:1] in (b'"', b"'", b"=") and line.count(line[-1:]) <= 2:  # a spreadsheet's only column
            line = unquoted(line)
        known = read_known(line, recogniser)
        item = known or read_plain(line, recogniser, self.username)
        if has_hash(item):
            return item
        if (named := read_after_file_name(line, recogniser)) or known:
            return named or item
        if indented and reason_of(item) is Absence.NO_PASSWORD:  # the heading of a part of a record
            item = unread_line(line, NO_HASH, recogniser)
        elif not isinstance(reason_of(item), Absence):
            item = unread_line(line, reason_of(item), recogniser)
        return self._as_row(line, item) if guess_columns and len(line) < cells.LONGEST_ROW else item

    def _as_row(self, line: bytes, unread: Item) -> Item:
        """Look for a hash among the line's cells. Failing that, return `unread` with the best reason."""
        from ..tables.detection import read_lone_row

        trimmed = line.partition(b" # ")[0].rstrip(b",;")  # without a remark, or a spreadsheet's empty cells
        if trimmed != line and has_hash(account := read_plain(trimmed, self.recogniser, self.username)):
            return account
        if not LONG_TOKEN.search(line) and b"E+" not in line:
            return unread
        is_vague = reason_of(unread) == NO_HASH
        row, doubt = read_lone_row(line, self.recogniser, colons=is_vague)
        if has_hash(row):
            self.notes.extend([doubt] if doubt and doubt not in self.notes else [])
            return row
        if not is_vague:
            return unread
        if (reason := reason_of(row)) == NO_HASH:
            return _with_reason(unread, INSIDE_TEXT) if DIGEST_INSIDE.search(line) else unread
        is_named = isinstance(unread, Account) and NAME.fullmatch(unread.name)
        return _with_reason(unread, reason) if is_named and not isinstance(reason, Absence) else row


def _with_reason(item: Item, reason: str) -> Item:
    return NoAccount(reason) if isinstance(item, NoAccount) else replace(item, secrets=[reason])
