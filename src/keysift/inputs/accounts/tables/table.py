"""The shape of a table, and the reading of one row."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from .. import labels
from ..account import Absence, Account, Attributes, Hash, Item, NoAccount, Secret
from ..fields import absence, cleartext, unquoted
from ..products.product import Product
from ..recogniser import BLANK_LM, BLANKS, DIGEST, NO_HASH, HashRecogniser
from . import cells as splitting

NULLS = frozenset([b"", b"null", b"\\n", b"(null)", b"<null>", b"none", b"n/a", b"#n/a", b"na", b"nan", b"-", BLANK_LM])
SHORTEST_BINARY = 16  # bytes
SQL_NULLS = (b"NULL", b"\\N")
TEXT_IN_HEX = rb"(?:0x|\\{1,2}x)((?:[2-7][0-9A-Fa-f]){20,}+)"  # how a binary column shows a hash that is text
# What a program's JSON or numbers may raise, when they are damaged or of another shape.
DAMAGE = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
ONLY_TOKENS = "no column is named as the password, and the digests are named as tokens; if they are hashes, give -m"


@dataclass(frozen=True)
class Table:
    """Which columns hold what. They count from 0."""

    separator: bytes
    width: int
    hashes: dict[int, str | None]  # the columns, the likeliest first, with any format that the header gives them
    passwords: frozenset[int]  # those of them that hold the password itself, whether or not it can be read
    account: int | None
    salt: int | None
    attributes: dict[int, bytes]  # the columns that say who is disabled or locked, with their names
    padded: bool  # cells have spaces around them
    has_tokens: bool  # other columns look like hashes too
    has_parameters: bool  # in some rows, the cells before the digest are the rest of its hash
    header: bytes | None = None
    doubt: str | None = None  # what the user should know about a guess
    facts: dict[int, bytes] = field(default_factory=dict)  # the further columns that an audit wants, with their names
    product: Product | None = None
    names: Sequence[str] = ()  # of all columns, normalised
    is_account_chosen: bool = False  # by the user
    exact: bool = False  # the cells are a database's values, with no quotes or blanks around them
    spans: splitting.Spans = ()  # where the columns stand, if a ruler under the header shows that

    def split(self, line: bytes) -> list[bytes]:
        """Return the cells of one line."""
        return (self.spans and splitting.by_spans(line, self.spans)) or splitting.split(line, self.separator)

    def read(self, cells: list[bytes], recogniser: HashRecogniser) -> Item:
        """Return the account of one row."""
        row = cells + [b""] * (self.width - len(cells))
        account = Account(b"" if self.account is None else self._value(row[self.account]), [])
        if fits := not any(map(unquoted, row[self.width :])):
            account.attributes = self.attributes_of(row)
        elif self.salt == self.width - 1:
            row = [*row[: self.salt], self.separator.join(row[self.salt :])]
        if refusal := self._refusal(row, len(cells), recogniser):
            account.secrets = [refusal]
            account.name = labels.shown_name(account.name) if self.has_parameters else account.name
            return account
        if self.product and fits:
            self._read_as_product(self.product, row, account, recogniser)
        if not account.secrets:
            account.secrets, account.problem = self._secrets(row, recogniser)
        is_empty = not account.name and isinstance(account.secrets[0], Absence)
        return NoAccount(NO_HASH) if is_empty else account

    def attributes_of(self, row: Sequence[bytes]) -> Attributes:
        """Return the states and facts in a row that has all its cells."""
        return [(name, self._value(row[column])) for column, name in (self.attributes | self.facts).items()]

    def _value(self, cell: bytes) -> bytes:
        return cell if self.exact else unquoted(cell)

    def _read_as_product(
        self, product: Product, row: list[bytes], account: Account, recogniser: HashRecogniser
    ) -> None:
        """Give the account the name, state and secrets that only the program's own rules show."""
        values = row if self.exact else (b"" if cell in SQL_NULLS else cell for cell in map(unquoted, row))
        named = dict(zip(self.names, values, strict=False))
        if product.name and not self.is_account_chosen:
            account.name = product.name(named)
        with contextlib.suppress(*DAMAGE):
            account.status = product.status(named) if product.status else 0
            account.attributes = [*account.attributes, *(product.facts(named) if product.facts else ())]
        try:
            secrets = product.secrets(named, recogniser) if product.secrets else None
        except DAMAGE:
            secrets = [f"the row is not as {product.title} writes it"]
        is_unread = secrets and type(secrets[0]) is str
        if is_unread and recogniser.only and Hash in map(type, self._secrets(row, recogniser)[0]):
            return  # -m overrules what the columns suggest
        account.secrets = secrets or []

    def _refusal(self, row: list[bytes], cell_count: int, recogniser: HashRecogniser) -> str | None:
        """Return why no cell of this row can be trusted to be the hash."""
        if any(map(unquoted, row[self.width :])) and (self.salt is not None or (self.has_tokens and self.header)):
            doubtful = "password" if self.salt is None else "salt"
            return f"{cell_count} cells where the table has {self.width}, so the {doubtful} is in doubt"
        if self.salt is not None and cell_count <= self.salt and recogniser.needs_salt:
            return "the row has no cell for the salt"
        if not self.passwords:
            return ONLY_TOKENS
        is_part = self.has_parameters and has_parameters(row, min(self.passwords), recogniser)
        return labels.UNKNOWN_SCHEME if is_part else None

    def _secrets(self, row: list[bytes], recogniser: HashRecogniser) -> tuple[list[Secret], str]:
        """Return the row's secrets, and any other cell's damage. No column stands in for an unreadable password."""
        cells = {column: self._secret(row, column, recogniser) for column in self.hashes}
        own = {column: secret for column, secret in cells.items() if column in self.passwords}
        unread = [] if Hash in map(type, own.values()) else [c for c, secret in own.items() if type(secret) is str]
        if (encoded := next((column for column in unread if labels.has_secret(row[column])), None)) is not None:
            return [own[encoded]], ""
        secrets = [own[column] for column in unread[-1:]]  # it may be the password in the clear, beside its hash
        problem = ""
        for column, secret in cells.items():
            if (format_ := self.hashes[column]) is not None and not recogniser.wants(format_):
                continue
            is_damaged = type(secret) is str and secret != NO_HASH
            if isinstance(secret, Hash) or (is_damaged and column in own):
                secrets.append(secret)
            elif is_damaged:
                problem = problem or str(secret)
        if not unread and Hash not in map(type, secrets):
            secrets.insert(0, next(iter(own.values())))
        return secrets, problem

    def _secret(self, row: list[bytes], column: int, recogniser: HashRecogniser) -> Secret:
        cell, format_ = unquoted(row[column]), self.hashes[column]
        if self.exact and _is_binary(row[column]):
            cell = b"0x" + row[column].hex().upper().encode()
        if why := Absence.NOT_STORED if cell.lower() in NULLS else absence(cell):
            return why
        if readable := cleartext(cell):
            return readable
        if cell.startswith((b"0x", b"\\")) and (in_hex := re.fullmatch(TEXT_IN_HEX, cell)):
            found = recogniser.read(bytes.fromhex(in_hex[1].decode()))
            if isinstance(found, Hash) and (found.records or self.salt is None):
                return found
        if self.salt is not None and format_ is None and (digest := DIGEST.fullmatch(cell)):
            quoted = not self.exact and row[column].lstrip(BLANKS)[:1] != cell[:1]
            salt = unquoted(row[self.salt]) if quoted else row[self.salt].strip(b" " * self.padded)
            if digest[1] and salt.startswith(digest[1]):  # the database shows both as binary
                salt = b"$HEX[%b]" % salt[len(digest[1]) :]
            elif self.exact and re.search(rb"[\0-\x1f]", salt):
                salt = b"$HEX[%b]" % salt.hex().encode()
            salt = b"" if salt in SQL_NULLS else salt
            cell += b":" + salt if salt or recogniser.needs_salt else b""
        account = b"" if self.account is None else self._value(row[self.account])
        return recogniser.read(cell, name=format_, account=account)


def _is_binary(value: bytes) -> bool:
    """Return whether a value is a digest's own bytes, and no text."""
    return len(value) >= SHORTEST_BINARY and not value.decode(errors="surrogateescape").strip("\0\t\r\n").isprintable()


def has_parameters(row: list[bytes], column: int, recogniser: HashRecogniser) -> bool:
    """Return whether this cell is a bare digest that the cells before it belong to."""
    if column >= len(row) or not DIGEST.fullmatch(unquoted(row[column].rstrip(b";"))):
        return False
    return labels.are_parameters(list(map(unquoted, row[:column])), salt_expected=recogniser.needs_salt)
