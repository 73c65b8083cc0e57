"""Reads a directory's accounts from CSV: Get-ADUser's or csvde's without hashes, or DSInternals' with them."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator

from ....errors import InputError
from .. import columns, directory_entry, profiles, states
from ..account import Account, Group, Item
from ..directory_entry import Values, first
from ..products.known import product_of
from ..reader import Reader
from ..tables import cells

SEPARATORS = (b",", b";", b"\t", b"|")
HEADER_WITHIN, SAMPLE_ROWS = 10, 40
WINDOWS_NAME = b"samaccountname"
HISTORY, READABLE = b"nthashhistory", b"cleartext"  # columns that a plain table has no rule for
LIKE_A_HASH = rb"(?:0x|\*)?[0-9A-Fa-f]{32,}(?::.*)?|!?\w*\$\w+\$\S{16,}|\{[\w.-]+\}\S+"
NO_ACCOUNTS = frozenset([b"organizationalunit", b"container", b"contact"])


class DirectoryTableReader(Reader):
    """Yields an account for each row. A table with only a plain column of hashes is left to the reader of tables."""

    precedence = 800
    is_directory = True

    def fits(self) -> bool:
        if not self.source.for_audit or self.source.job.password_column:
            return False
        for row, line in enumerate(self.source.sample[:HEADER_WITHIN]):
            for separator in SEPARATORS if len(line) < cells.LONGEST_ROW else ():
                self._header_row, self._separator = row, separator
                self._names = list(map(columns.normalised, cells.split(line, separator)))
                if len(self._names) > 1 and (column := self._account_column()) is not None:
                    self._account = self._names[column]
                    if any(map(self._says_something, self._names)) or b"nthash" in self._names:
                        return self._has_windows_secrets() or self._has_no_hashes()
        return False

    def _account_column(self) -> int | None:
        exact = [self._names.index(name) for name in (WINDOWS_NAME, b"uid") if name in self._names]
        return exact[0] if exact else columns.account_column(self._names)

    def _says_something(self, name: bytes) -> bool:
        return name != self._account and (profiles.is_fact(name) or states.is_state(name))

    def _first_rows(self) -> list[list[bytes]]:
        lines = self.source.sample[self._header_row + 1 :][:SAMPLE_ROWS]
        return [cells.split(line, self._separator) for line in lines if len(line) < cells.LONGEST_ROW]

    def _has_windows_secrets(self) -> bool:
        if b"nthash" not in self._names:
            return False
        is_raw = any(b"System.Byte[]" in row for row in self._first_rows())
        self.renames = is_raw or HISTORY in self._names or READABLE in self._names
        return self.renames

    def _has_no_hashes(self) -> bool:
        if product_of(self._names):
            return False
        unknown = [name for name in self._names if not self._says_something(name)]
        if columns.password_columns(unknown) or (self._account != WINDOWS_NAME and columns.hash_columns(unknown)):
            return False
        return not any(re.fullmatch(LIKE_A_HASH, cell.strip()) for row in self._first_rows() for cell in row)

    def read(self) -> Iterator[Item | Group]:
        for row, record in self._rows():
            values: Values = {name: [cell] for name, cell in zip(self._names, record, strict=False)}
            if b"objectclass" in values:
                values[b"objectclass"] = values[b"objectclass"][0].lower().split(b";")
            if any(record[len(self._names) :]) or len(record) < len(self._names):
                problem = f"{len(record)} cells where the table has {len(self._names)}"
                raise InputError(f"{self.source.name}, line {row + 1}: {problem}")
            if directory_entry.is_group(values):
                yield _group(values)
            elif first(values, self._account, b"nthash") and NO_ACCOUNTS.isdisjoint(values.get(b"objectclass", ())):
                yield from self._accounts(first(values, self._account), values, row)

    def _accounts(self, name: bytes, values: Values, row: int) -> Iterator[Account]:
        history = re.findall(rb"[0-9A-Fa-f]{32}", first(values, HISTORY))
        return directory_entry.windows_accounts(name, values, history, self.source, row)

    def _rows(self) -> Iterator[tuple[int, list[bytes]]]:
        """Yield the cells of each row that holds something, with its first line."""
        start, header = self._header_row + 1, self.source.sample[self._header_row]
        lines = (line.decode("latin-1") + "\n" for line in self.source.lines[start:])
        reader, row = csv.reader(lines, delimiter=self._separator.decode(), skipinitialspace=True), start
        try:
            for texts in reader:
                line = self.source.lines.item(row)
                if any(map(str.strip, texts)) and line != header and not line.startswith(b"#TYPE "):
                    yield row, [text.encode("latin-1") for text in texts]
                row = start + reader.line_num
        except csv.Error as error:
            raise InputError(f"{self.source.name}, line {row + 1}: it is not CSV ({error})") from None


def _group(values: Values) -> Group:
    """Return the group of a row, whose cells hold whole lists."""
    for name in (b"member", b"members", b"memberof"):
        values[name] = [each for each in re.split(rb"(?<!\\);", first(values, name)) if b"=" in each]
    return directory_entry.group_of(values)


READER = DirectoryTableReader
