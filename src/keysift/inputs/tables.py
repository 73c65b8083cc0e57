"""Tables that a database or a spreadsheet exported: which columns hold the hashes, the salt and the account."""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from . import cells
from .entries import Absence, Entry, Hash, Miss, Reading
from .layouts import PWDUMP, absence, entry_or_miss, hashless, read_known, read_plain, unquoted
from .spellings import BLANK_LM, BLANKS, DIGEST, NO_HASH, SHORTEST_HASH, UNTAGGED_CRYPT, Spellings

SAMPLE_LINES, SAMPLE_ROWS = 2000, 40
NULLS = frozenset([b"", b"null", b"\\n", b"(null)", b"<null>", b"none", b"n/a", b"#n/a", b"na", b"nan", b"-"])
LONG_TOKEN = re.compile(rb"[./+0-9A-Za-z]{%d}" % SHORTEST_HASH)
DECLARATION = re.compile(rb'"?sep=(.)', re.IGNORECASE)

# Columns' names, in lower case and without punctuation.
HASH_NAME = re.compile(rb"hash|passw|pwd|^pass$|userpass|^pw$|digest|crypt|^md[45]|^sha\d|ntlm|^nt$|^lm$|kennwort")
OTHER_HASH_NAME = re.compile(rb"token|reset|session|avatar|mail|file|cookie|activation")
SALT_NAME = re.compile(rb"salt(?!ed)|salz|^sel$")
FORMAT_NAMES = {"lm": re.compile(rb"(lm|lanman)(hash|password)?"), "ntlm": re.compile(rb"(nt|ntlm)(hash|password)?")}
ACCOUNT_NAMES = [  # the best first
    re.compile(rb"(user|login|logon|account|samaccount|member|nick|rol|use|benutzer)(name|login)?|utilisateur|usuario"),
    re.compile(rb".*(username|login|loginid|account|accountname)|uname|usr"),
    re.compile(rb"name|cn"),
    re.compile(rb".*mail(address)?|upn|userprincipalname"),
]
NOT_A_NAME = re.compile(rb"[-+\d\s.,:/TZ#]*+|(?i:true|false|yes|no|null|[tfyn])")


@dataclass(frozen=True)
class Table:
    separator: bytes
    width: int
    hashes: dict[int, str | None]  # the columns, the likeliest first, with any format that the header gives them
    account: int | None
    salt: int | None
    padded: bool  # cells have spaces around them
    header: bytes | None = None
    doubt: str | None = None  # what the user should know about a guess

    def read(self, row: list[bytes], spellings: Spellings) -> Reading:
        if self.salt is not None and len(row) > self.width and any(map(unquoted, row[self.width :])):
            if self.salt != self.width - 1:
                return [Miss(f"{len(row)} cells where the table has {self.width}, so the salt is in doubt")]
            row = [*row[: self.salt], self.separator.join(row[self.salt :])]
        if self.salt is not None and len(row) <= self.salt and spellings.needs_salt:
            return [Miss("the row has no cell for the salt")]
        row = row + [b""] * (self.width - len(row))
        account = b"" if self.account is None else unquoted(row[self.account])
        reading: Reading = []
        first = None
        for column, name in self.hashes.items():
            cell = unquoted(row[column])
            item = self._cell(account, cell, row[column].lstrip(BLANKS)[:1] != cell[:1], name, row, spellings)
            first = first or item
            if isinstance(item, Entry) or (not isinstance(item.reason, Absence) and item.reason != NO_HASH):
                reading += [item] * (name is None or spellings.wants(name))
        return reading or [first or Miss(NO_HASH)]

    def _cell(
        self, account: bytes, cell: bytes, quoted: bool, name: str | None, row: list[bytes], spellings: Spellings
    ) -> Entry | Miss:
        if why := Absence.NOT_STORED if cell.lower() in NULLS or cell.lower() == BLANK_LM else absence(cell):
            return hashless(account, why) if account else Miss(NO_HASH)
        if self.salt is not None and name is None and (digest := DIGEST.fullmatch(cell)):
            salt = unquoted(row[self.salt]) if quoted else row[self.salt].strip(b" " * self.padded)
            if digest[1] and salt.startswith(digest[1]):  # the database shows both as binary
                salt = b"$HEX[%b]" % salt[len(digest[1]) :]
            salt = b"" if salt in (b"NULL", b"\\N") else salt
            cell += b":" + salt if salt or spellings.needs_salt else b""
        return entry_or_miss(account, spellings.read(cell, name=name))


def is_heading(line: bytes) -> bool:
    """Whether it only names the one column of a list."""
    return (
        len(line) < 32 and re.fullmatch(rb"[a-z]*(md5|sha\d+)?hash(es)?|password|md5|sha\d+", _name(line)) is not None
    )


def find_table(lines: Sequence[bytes], spellings: Spellings) -> Table | None:
    """From a file's first lines. None if they are better read as a plain list."""
    lines = [line if len(line) < cells.LONGEST_ROW else b"" for line in lines]
    declared = [found[1] for line in lines[:3] if (found := DECLARATION.match(line))]
    separators = list(dict.fromkeys([*declared, *cells.SEPARATORS]))
    rows: dict[bytes, list[list[bytes]]] = {separator: [] for separator in separators}
    firsts: dict[bytes, int] = {}
    seen = plain = 0
    for number, line in enumerate(lines):
        if seen == SAMPLE_ROWS:
            break
        if not LONG_TOKEN.search(line) or line.startswith(b"# "):
            continue
        known = read_known(line, _any_format())
        if known and isinstance(known[0], Miss):
            continue
        is_plain = bool(known) or isinstance(read_plain(line.strip(), _any_format(), False)[0], Entry)
        split = {} if known else _rows_with_hashes(line, separators, spellings)
        for separator, row in split.items():
            rows[separator].append(row)
            firsts.setdefault(separator, number)
        seen, plain = seen + bool(is_plain or split), plain + is_plain
    tables = []
    for separator, first in sorted(firsts.items(), key=lambda item: separators.index(item[0])):
        sample = rows[separator]
        header = _header(lines[:first], separator, sample, spellings)
        if 2 * len(sample) > seen if header else len(sample) > plain and separator != b":":
            tables.append((header is not None, len(sample), _table(separator, sample, header, spellings)))
    return max(tables, key=lambda each: each[:2])[2] if tables else None


def read_stray_row(line: bytes, spellings: Spellings, *, colons: bool) -> tuple[Reading, str | None]:
    """A line that is a table of its own; and any doubt about it."""
    separators = [each for each in cells.SEPARATORS if each in line and (colons or each != b":")]
    for separator, row in _rows_with_hashes(line, separators, spellings).items():
        table = _table(separator, [row], None, spellings)
        return table.read(row, spellings), table.doubt
    for separator in separators:
        for cell in cells.split(line, separator):
            found = spellings.read(unquoted(cell)) if len(cell) >= 8 else NO_HASH
            if isinstance(found, str) and found != NO_HASH and not UNTAGGED_CRYPT.fullmatch(cell):
                return [Miss(found)], None
    return [Miss(NO_HASH)], None


@functools.cache
def _any_format() -> Spellings:
    """A table's shape doesn't depend on -m."""
    return Spellings(None)


def _rows_with_hashes(line: bytes, separators: Sequence[bytes], spellings: Spellings) -> dict[bytes, list[bytes]]:
    rows = {separator: cells.split(line, separator) for separator in separators if separator in line}
    return {
        separator: row
        for separator, row in rows.items()
        if len(row) > 1 and _hash_columns([row], spellings, faint=separator != cells.SPACE or len(row) == 2)
    }


def _hash_columns(rows: list[list[bytes]], spellings: Spellings, *, faint: bool = True) -> list[int]:
    """A faint hash (descrypt, or half an LM hash) could be many things, so it counts only where there is no other."""
    clear, others = set(), set()
    for row in rows:
        for column, cell in enumerate(row):
            if len(cell) >= SHORTEST_HASH and isinstance(found := _any_format().read(unquoted(cell)), Hash):
                name = found.kind.formats[0].name
                if len(found.text) > 16 or (spellings.only and spellings.wants(name)):
                    clear.add(column)
                elif faint and not found.kind.digits:
                    others.add(column)
    return sorted(clear or others)


def _name(cell: bytes) -> bytes:
    return re.sub(rb"[^a-z0-9]", b"", cell[:64].lower())


def _is_known(name: bytes) -> bool:
    return bool(HASH_NAME.search(name) or SALT_NAME.search(name) or any(n.fullmatch(name) for n in ACCOUNT_NAMES))


def _header(above: list[bytes], separator: bytes, rows: list[list[bytes]], spellings: Spellings) -> bytes | None:
    """The line that names the most columns, and is neither a title nor a row without a hash."""
    columns, best, most = _hash_columns(rows, spellings), None, 0
    for line in above:
        names = list(map(_name, cells.split(line, separator))) if separator in line else []
        if (
            len(names) <= columns[0]
            or PWDUMP.match(line + b":")
            or any(re.search(rb"\d{4}|[\da-f]{20}", n) for n in names)
        ):
            continue
        known = sum(map(_is_known, names))
        named = any(HASH_NAME.search(names[column]) for column in columns if column < len(names))
        if separator in (b":", cells.SPACE) or line.startswith(b"#"):
            known *= known > 1 and named and any(len(row) == len(names) for row in rows)
        if known and known + named >= most:
            best, most = line, known + named
    return best


def _table(separator: bytes, rows: list[list[bytes]], header: bytes | None, spellings: Spellings) -> Table:
    names = list(map(_name, cells.split(header, separator))) if header else []
    holding = _hash_columns(rows, spellings)
    holding = [column for column in holding if column < len(names)] or holding
    sizes = list(map(len, rows))
    width = max(len(names) or max(sizes, key=sizes.count), holding[-1] + 1)
    salt = next((column for column, name in enumerate(names) if SALT_NAME.search(name)), None)
    named = [c for c, name in enumerate(names) if HASH_NAME.search(name) and not OTHER_HASH_NAME.search(name)]
    if salt in holding and len(holding) == 1:  # `hash_and_salt`
        salt = None
    hashes = [column for column in holding if column in named and column != salt]
    hashes += [column for column in named if hashes and column not in hashes and column != salt]
    hashes = hashes or [column for column in holding if column != salt]

    def cells_of(column: int) -> list[bytes]:
        return [row[column] for row in rows if column < len(row)]

    account = next((c for pattern in ACCOUNT_NAMES for c, name in enumerate(names) if pattern.fullmatch(name)), None)
    bare, doubt = any(DIGEST.fullmatch(unquoted(cell)) for cell in cells_of(hashes[0])), None
    spare = [c for c in range(width) if c not in (hashes[0], account, salt) and any(map(unquoted, cells_of(c)))]
    if bare and salt is None and spellings.needs_salt and spare:
        salt = next((column for column in spare if column > hashes[0]), spare[-1])
        hashes, doubt = hashes[:1], f"no header names a salt column, so column {salt + 1} is taken as the salt"
    spare = [column for column in spare if column != salt and column not in holding and column not in hashes]
    if account is None:
        wordy = [c for c in spare if not all(NOT_A_NAME.fullmatch(unquoted(cell)) for cell in cells_of(c))]
        account = next(iter(wordy or [column for column in spare if column < hashes[0]]), None)
    if bare and not header and spellings.only is None and any(c != account or c > hashes[0] for c in spare):
        doubt = "no header names a salt column, so the digests are tried without salts; if they have any, give -m"
    formats = {c: format_ for c, name in enumerate(names) for format_, p in FORMAT_NAMES.items() if p.fullmatch(name)}
    padded = any(cell != cell.strip(b" ") for cell in cells_of(hashes[0]))
    return Table(separator, width, {c: formats.get(c) for c in hashes}, account, salt, padded, header, doubt)
