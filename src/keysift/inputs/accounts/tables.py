"""Tables that a database or a spreadsheet exported: which columns hold the hashes, the salt and the account."""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from . import cells, columns, labels, states
from .entries import Absence, Entry, Hash, Miss, Reading
from .layouts import DIGEST_INSIDE, PWDUMP, absence, entry_or_miss, hashless, read_known, read_plain, unquoted
from .recogniser import BLANK_LM, BLANKS, DIGEST, NO_HASH, SCHEME, SHORTEST_HASH, UNTAGGED_CRYPT, HashRecogniser

SAMPLE_LINES, SAMPLE_ROWS = 2000, 40
NULLS = frozenset([b"", b"null", b"\\n", b"(null)", b"<null>", b"none", b"n/a", b"#n/a", b"na", b"nan", b"-"])
LONG_TOKEN = re.compile(rb"[./+0-9A-Za-z]{%d}" % SHORTEST_HASH)
DECLARATION = re.compile(rb'"?sep=(.)', re.IGNORECASE)
NOT_A_NAME = re.compile(rb"[-+\d\s.,:/TZ#]*+|(?i:true|false|yes|no|null|[tfyn])")
ONLY_TOKENS = "no column is named as the password, and the digests are named as tokens; if they are hashes, give -m"


@dataclass(frozen=True)
class Table:
    separator: bytes
    width: int
    hashes: dict[int, str | None]  # the columns, the likeliest first, with any format that the header gives them
    passwords: frozenset[int]  # those of them that hold the password itself, whether or not it can be read
    account: int | None
    salt: int | None
    states: dict[int, bytes]  # the columns that say who is disabled or locked, with their names
    padded: bool  # cells have spaces around them
    has_tokens: bool  # other columns look like hashes too
    has_parameters: bool  # in some rows, the cells before the digest are the rest of its hash
    header: bytes | None = None
    doubt: str | None = None  # what the user should know about a guess

    def read(self, row: list[bytes], recogniser: HashRecogniser) -> Reading:
        cell_count, row = len(row), row + [b""] * (self.width - len(row))
        account = b"" if self.account is None else unquoted(row[self.account])
        status = states.ACTIVE
        if not any(map(unquoted, row[self.width :])):
            for column, name in self.states.items():
                status |= states.by_attribute(name, unquoted(row[column]))
        elif self.salt == self.width - 1:
            row = [*row[: self.salt], self.separator.join(row[self.salt :])]
        elif self.salt is not None or (self.has_tokens and self.header):
            doubtful = "password" if self.salt is None else "salt"
            return [
                Miss(f"{cell_count} cells where the table has {self.width}, so the {doubtful} is in doubt", account)
            ]
        if self.salt is not None and cell_count <= self.salt and recogniser.needs_salt:
            return [Miss("the row has no cell for the salt", account, status)]
        if not self.passwords:
            return [Miss(ONLY_TOKENS, account, status)]
        if self.has_parameters and _has_parameters(row, min(self.passwords), recogniser):
            return [Miss(labels.UNKNOWN_SCHEME, labels.shown_name(account), status)]
        items = {column: self._cell(account, status, row, column, recogniser) for column in self.hashes}
        return self._choose(items, row, recogniser)

    def _choose(self, items: dict[int, Entry | Miss], row: list[bytes], recogniser: HashRecogniser) -> Reading:
        """Return what a row's cells give together. No other column stands in for an unreadable password."""
        own = {column: item for column, item in items.items() if column in self.passwords}
        unread: Reading = []
        if not any(isinstance(item, Entry) for item in own.values()):
            for column, item in own.items():
                if isinstance(item, Miss) and not isinstance(item.reason, Absence):
                    if labels.has_secret(row[column]):
                        return [item]
                    unread = [item]  # it may be the password in the clear, beside its hash
        reading: Reading = []
        for column, item in items.items():
            if (name := self.hashes[column]) is not None and not recogniser.wants(name):
                continue
            if isinstance(item, Entry):
                reading.append(item)
            elif not isinstance(item.reason, Absence) and item.reason != NO_HASH:
                reading.append(item if column in own else Miss(item.reason))
        if not unread and not any(isinstance(item, Entry) for item in reading):
            unread = [next(iter(own.values()))]
        return unread + reading

    def _cell(
        self, account: bytes, status: int, row: list[bytes], column: int, recogniser: HashRecogniser
    ) -> Entry | Miss:
        cell, name = unquoted(row[column]), self.hashes[column]
        if why := Absence.NOT_STORED if cell.lower() in NULLS or cell.lower() == BLANK_LM else absence(cell):
            return hashless(account, why, status) if account else Miss(NO_HASH)
        if self.salt is not None and name is None and (digest := DIGEST.fullmatch(cell)):
            quoted = row[column].lstrip(BLANKS)[:1] != cell[:1]
            salt = unquoted(row[self.salt]) if quoted else row[self.salt].strip(b" " * self.padded)
            if digest[1] and salt.startswith(digest[1]):  # the database shows both as binary
                salt = b"$HEX[%b]" % salt[len(digest[1]) :]
            salt = b"" if salt in (b"NULL", b"\\N") else salt
            cell += b":" + salt if salt or recogniser.needs_salt else b""
        return entry_or_miss(account, recogniser.read(cell, name=name), status)


def is_heading(line: bytes) -> bool:
    """Whether it only names the one column of a list."""
    name = columns.normalised(line)
    return len(line) < 32 and re.fullmatch(rb"[a-z]*(md5|sha\d+)?hash(es)?|password|md5|sha\d+", name) is not None


def find_table(lines: Sequence[bytes], recogniser: HashRecogniser) -> Table | None:
    """From a file's first lines. None if they are better read as a plain list."""
    lines = [line if len(line) < cells.LONGEST_ROW else b"" for line in lines]
    declared = [found[1] for line in lines[:3] if (found := DECLARATION.match(line))]
    separators = list(dict.fromkeys([*declared, *cells.SEPARATORS]))
    by_content = _by_content(lines, separators, recogniser)
    if by_content is not None and by_content.header is not None:
        return by_content
    return _by_header(lines, separators, recogniser) or by_content


def _by_header(lines: Sequence[bytes], separators: list[bytes], recogniser: HashRecogniser) -> Table | None:
    """Find a table by a header that names the password, even if none of its first hashes can be read."""
    for number, line in enumerate(lines[:SAMPLE_ROWS]):
        if labels.TAG.search(line) or DIGEST_INSIDE.search(line):
            break
        for separator in (each for each in separators if each in line):
            names = _names(line, separator)
            fewest_known = 2 if separator in (b":", cells.SPACE) or line.startswith(b"#") else 1
            if not columns.password_columns(names) or sum(map(columns.is_known, names)) < fewest_known:
                continue
            below = [row for row in lines[number + 1 :][:SAMPLE_ROWS] if re.search(rb"[0-9A-Za-z]", row)]
            rows = [cells.split(row, separator) for row in below if separator != b":" or not _is_layout(row)]
            fitting = [row for row in rows if len(row) >= len(names)]
            if len(names) > 1 and not _is_data(names) and fitting and 2 * len(fitting) >= len(below):
                return _table(separator, fitting, line, recogniser)
    return None


def _is_layout(line: bytes) -> bool:
    return read_known(line, _any_format()) is not None


def _by_content(lines: Sequence[bytes], separators: list[bytes], recogniser: HashRecogniser) -> Table | None:
    """Find a table by the cells that hold hashes."""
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
        split = {} if known else _rows_with_hashes(line, separators, recogniser)
        for separator, row in split.items():
            rows[separator].append(row)
            firsts.setdefault(separator, number)
        seen, plain = seen + bool(is_plain or split), plain + is_plain
    tables = []
    for separator, first in sorted(firsts.items(), key=lambda item: separators.index(item[0])):
        sample = rows[separator]
        header = _header(lines[:first], separator, sample, recogniser)
        if 2 * len(sample) > seen if header else len(sample) > plain and separator != b":":
            tables.append((header is not None, len(sample), _table(separator, sample, header, recogniser)))
    return max(tables, key=lambda each: each[:2])[2] if tables else None


def read_stray_row(line: bytes, recogniser: HashRecogniser, *, colons: bool) -> tuple[Reading, str | None]:
    """A line that is a table of its own; and any doubt about it."""
    separators = [each for each in cells.SEPARATORS if each in line and (colons or each != b":")]
    for separator, row in _rows_with_hashes(line, separators, recogniser).items():
        table = _table(separator, [row], None, recogniser)
        return table.read(row, recogniser), table.doubt
    for separator in separators:
        for column, cell in enumerate(row := cells.split(line, separator)):
            found = recogniser.read(unquoted(cell)) if len(cell) >= 8 else NO_HASH
            if isinstance(found, str) and found != NO_HASH and not UNTAGGED_CRYPT.fullmatch(cell):
                account = _guess_account(separator, [row], list(range(column)), column)
                return [Miss(found, b"" if account is None else labels.shown_name(unquoted(row[account])))], None
    return [Miss(NO_HASH)], None


@functools.cache
def _any_format() -> HashRecogniser:
    """A table's shape doesn't depend on -m."""
    return HashRecogniser(None)


def _rows_with_hashes(line: bytes, separators: Sequence[bytes], recogniser: HashRecogniser) -> dict[bytes, list[bytes]]:
    rows = {separator: cells.split(line, separator) for separator in separators if separator in line}
    return {
        separator: row
        for separator, row in rows.items()
        if len(row) > 1 and _hash_columns([row], recogniser, faint=separator != cells.SPACE or len(row) == 2)
    }


def _hash_columns(rows: list[list[bytes]], recogniser: HashRecogniser, *, faint: bool = True) -> list[int]:
    """A faint hash (descrypt, or half an LM hash) could be many things, so it counts only where there is no other."""
    clear, others = set(), set()
    for row in rows:
        for column, cell in enumerate(row):
            if len(cell) >= SHORTEST_HASH and isinstance(found := _any_format().read(unquoted(cell)), Hash):
                name = found.kind.formats[0].name
                if len(found.text) > 16 or (recogniser.only and recogniser.wants(name)):
                    clear.add(column)
                elif faint and not found.kind.digits:
                    others.add(column)
    return sorted(clear or others)


def _names(header: bytes, separator: bytes) -> list[bytes]:
    return list(map(columns.normalised, cells.split(header, separator)))


def _is_data(names: list[bytes]) -> bool:
    return any(re.search(rb"\d{4}|[\da-f]{20}", name) for name in names)


def _header(
    above: Sequence[bytes], separator: bytes, rows: list[list[bytes]], recogniser: HashRecogniser
) -> bytes | None:
    """The line that names the most columns, and is neither a title nor a row without a hash."""
    holding, best, most = _hash_columns(rows, recogniser), None, 0
    for line in above:
        names = _names(line, separator) if separator in line else []
        if len(names) <= holding[0] or PWDUMP.match(line + b":") or _is_data(names):
            continue
        known = sum(map(columns.is_known, names))
        named = any(columns.may_hold_hashes(names[column]) for column in holding if column < len(names))
        if separator in (b":", cells.SPACE) or line.startswith(b"#"):
            known *= known > 1 and named and any(len(row) == len(names) for row in rows)
        if known and known + named >= most:
            best, most = line, known + named
    return best


def _has_parameters(row: list[bytes], column: int, recogniser: HashRecogniser) -> bool:
    """Return whether this cell is a bare digest that the cells before it belong to."""
    if column >= len(row) or not DIGEST.fullmatch(unquoted(row[column].rstrip(b";"))):
        return False
    return labels.are_parameters(list(map(unquoted, row[:column])), salt_expected=recogniser.needs_salt)


def _cells_of(rows: list[list[bytes]], column: int) -> list[bytes]:
    return [row[column] for row in rows if column < len(row)]


def _password_columns(
    names: list[bytes], rows: list[list[bytes]], holding: list[int], salt: int | None, recogniser: HashRecogniser
) -> list[int]:
    """Return the columns of the password: by the header, or else by what the cells look like."""
    tokens = [column for column, name in enumerate(names) if columns.RANDOM_VALUE.search(name)]
    named = columns.password_columns(names)
    shifted = all(len(row) != len(names) for row in rows)  # as when a row begins with a number that has no heading
    if named and not (shifted and len(holding) == 1 and not tokens):
        return sorted(named, key=lambda column: column not in holding)
    holding = [column for column in holding if column != salt]
    if hinted := [column for column in columns.hash_columns(names) if column in holding]:
        return hinted
    for column in range(max(map(len, rows))):  # a scheme's tag says more than a bare digest does
        tagged = sum(bool(SCHEME.match(unquoted(cell))) for cell in _cells_of(rows, column))
        if column not in holding and column != salt and 2 * tagged > len(rows):
            return [column]
    return [column for column in holding if recogniser.only or column not in tokens]


def _guess_account(separator: bytes, rows: list[list[bytes]], spare: list[int], first_hash: int) -> int | None:
    """Return the first column of text, unless the text only says what follows, as `enable secret 5` does."""
    wordy = [c for c in spare if not all(NOT_A_NAME.fullmatch(unquoted(cell)) for cell in _cells_of(rows, c))]
    account = next(iter(wordy or [column for column in spare if column < first_hash]), None)
    if account is None:
        return None
    if separator == cells.SPACE:
        texts = [b" ".join(word for word in row if not labels.has_secret(word)) for row in rows]
        is_sentence = any(labels.is_label(text, spaced=True) for text in texts if b" " in text)
        if is_sentence:
            return None
    spaced = separator in cells.GAPS
    return None if all(labels.is_label(unquoted(cell), spaced=spaced) for cell in _cells_of(rows, account)) else account


def _table(separator: bytes, rows: list[list[bytes]], header: bytes | None, recogniser: HashRecogniser) -> Table:
    names = _names(header, separator) if header else []
    holding = _hash_columns(rows, recogniser)
    holding = [column for column in holding if column < len(names)] or holding
    salt = columns.salt_column(names)
    if holding == [salt] and not columns.password_columns(names):  # `hash_and_salt`
        salt = None
    passwords = _password_columns(names, rows, holding, salt, recogniser)
    others = columns.hash_columns(names) if passwords and passwords[0] in columns.hash_columns(names) else []
    hashes = [column for column in dict.fromkeys([*passwords, *others]) if column != salt] or holding
    sizes = list(map(len, rows))
    width = max(len(names) or max(sizes, key=sizes.count), *(column + 1 for column in [*holding, *hashes]))

    account, doubt = columns.account_column(names), None
    bare = any(DIGEST.fullmatch(unquoted(cell)) for cell in _cells_of(rows, hashes[0]))
    spare = [c for c in range(width) if c not in (hashes[0], account, salt) and any(map(unquoted, _cells_of(rows, c)))]
    if bare and salt is None and recogniser.needs_salt and spare:
        salt = next((column for column in spare if column > hashes[0]), spare[-1])
        hashes, doubt = hashes[:1], f"no header names a salt column, so column {salt + 1} is taken as the salt"
    state_columns = {column: name for column, name in enumerate(names) if states.is_state(name)}
    spare = [column for column in spare if column not in (salt, *holding, *hashes, *state_columns)]
    if account is None:
        account = _guess_account(separator, rows, spare, hashes[0])
    if bare and not header and recogniser.only is None and any(c != account or c > hashes[0] for c in spare):
        doubt = "no header names a salt column, so the digests are tried without salts; if they have any, give -m"
    return Table(
        separator=separator,
        width=width,
        hashes={column: columns.format_of(names[column]) if column < len(names) else None for column in hashes},
        passwords=frozenset(passwords) & frozenset(hashes),
        account=account,
        salt=salt,
        states=state_columns,
        padded=any(cell != cell.strip(b" ") for cell in _cells_of(rows, hashes[0])),
        has_tokens=any(column not in (*passwords, salt) for column in holding),
        has_parameters=not header and any(_has_parameters(row, min(hashes), recogniser) for row in rows),
        header=header,
        doubt=doubt,
    )
