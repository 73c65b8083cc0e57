"""Reads the lists that PowerShell prints of Active Directory's accounts: DSInternals' own view, and Format-List."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ....native.hash_lines import find
from .. import directory_entry
from ..account import Group, Item
from ..directory_entry import AES_KEYS, Values, first
from ..document import DocumentReader

NAME_LINE = re.compile(rb"SamAccountName *: ", re.IGNORECASE)
PROPERTY = rb"([ \t]*+)([A-Za-z][\w -]{0,60}?) *+:(?: (.*)|$)"
KEYS_OF_AN_ACCOUNT = (b"distinguishedname", b"samaccountname")
SECRETS = (b"nthash", b"lmhash", b"cleartext")


@dataclass
class _Record:
    """The properties of one account."""

    start: int
    values: Values = field(default_factory=dict)
    lines: dict[bytes, int] = field(default_factory=dict)  # of the secrets
    history: list[bytes] = field(default_factory=list)
    has_aes_keys: bool = False
    strays: list[tuple[int, bytes]] = field(default_factory=list)


class PowerShellReader(DocumentReader):
    """Yields an account for each record, at the line of its NT hash."""

    is_directory = True

    def fits(self) -> bool:
        return any(map(NAME_LINE.match, self.source.sample))

    def read(self) -> Iterator[Item | Group]:
        shows_keys = bool((find(self.source.lines, b"_CTS_HMAC_") >= 0).any())
        for record in self._records():
            for row, line in record.strays:
                yield from self.other_line(row, line)
            values, name = record.values, first(record.values, b"samaccountname")
            if directory_entry.is_group(values):
                yield directory_entry.group_of(values)
            elif name or first(values, *SECRETS):
                if shows_keys and first(values, b"nthash"):
                    values[AES_KEYS] = [b"%d" % record.has_aes_keys]
                row = record.lines.get(b"nthash", record.start)
                yield from directory_entry.windows_accounts(name, values, record.history, self.source, row)

    def _records(self) -> Iterator[_Record]:
        """Yield the records. A new one begins where a property comes again."""
        record, pattern = _Record(0), re.compile(PROPERTY)
        section, last, column, after_gap = b"", b"", 0, False
        for row, line in self.lines():
            if last and column and line[:column].isspace() and line[column:].strip():  # Format-List wraps a value
                record.values[last][0] += line[column:]
            elif match := pattern.match(line):
                indent, key, value = match[1], match[2].lower(), match[3] or b""
                if not indent and key in record.values and (after_gap or key in KEYS_OF_AN_ACCOUNT):
                    yield record
                    record = _Record(row)
                last, column = b"", match.start(3) if value and not indent else 0
                if key.startswith(b"hash "):
                    record.history += [value.strip()] * (section == b"nthashhistory")
                elif key not in record.values and (not indent or key in SECRETS):
                    record.values[key], record.lines[key], last = [value], row, key
                if not key.startswith(b"hash ") and (not value.strip() or not indent):
                    section = key
            else:
                record.has_aes_keys |= section == b"credentials" and b"_CTS_HMAC_" in line
                record.strays += [(row, line)] * bool(line[:1].strip())
                last = b""
            after_gap = not line.strip()
        yield record


READER = PowerShellReader
