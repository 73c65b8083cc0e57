"""Decides which of a table's columns hold the password, the salt and the account."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .. import columns, labels, profiles, states
from ..account import Hash
from ..fields import unquoted
from ..products.known import product_of
from ..recogniser import DIGEST, SCHEME, SHORTEST_HASH, HashRecogniser
from . import cells
from .choice import Choice
from .table import Table, has_parameters

NOT_A_NAME = re.compile(rb"[-+\d\s.,:/TZ#]*+|(?i:true|false|yes|no|null|[tfyn])")
ANY_ACCOUNT = b"?"  # for a hash that is salted with its account, while that column is unknown
SHORTEST_CLEAR_HASH = 17  # a shorter one, such as descrypt's, could be many other things


def columns_with_hashes(rows: list[list[bytes]], recogniser: HashRecogniser, *, short: bool = True) -> list[int]:
    """Return the columns in which some cell reads as a hash. With `short`, a short one counts if there is no other."""
    clear, others = set(), set()
    for row in rows:
        for column, cell in enumerate(row):
            if len(cell) < SHORTEST_HASH:
                continue
            if isinstance(found := recogniser.of_any_format.read(unquoted(cell), account=ANY_ACCOUNT), Hash):
                name = found.kind.formats[0].name
                if len(found.text) >= SHORTEST_CLEAR_HASH or (recogniser.only and recogniser.wants(name)):
                    clear.add(column)
                elif short and not found.kind.digits:
                    others.add(column)
    return sorted(clear or others)


def names_in(header: bytes, separator: bytes) -> list[bytes]:
    """Return the normalised names of the columns."""
    return list(map(columns.normalised, cells.split(header, separator)))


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


def guess_account(separator: bytes, rows: list[list[bytes]], spare: list[int], first_hash: int) -> int | None:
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


def table_of(separator: bytes, rows: list[list[bytes]], header: bytes | None, recogniser: HashRecogniser) -> Table:
    """Return the table that has this header, if any, and these first rows."""
    names = names_in(header, separator) if header else []
    holding = columns_with_hashes(rows, recogniser)
    holding = [column for column in holding if column < len(names)] or holding
    salt = columns.salt_column(names)
    if holding == [salt] and not columns.password_columns(names):  # `hash_and_salt`
        salt = None
    passwords = _password_columns(names, rows, holding, salt, recogniser)
    others = columns.hash_columns(names) if passwords and passwords[0] in columns.hash_columns(names) else []
    others = [column for column in others if column in holding or not profiles.is_fact(names[column])]  # a date, say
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
        account = guess_account(separator, rows, spare, hashes[0])
    if bare and not header and recogniser.only is None and any(c != account or c > hashes[0] for c in spare):
        doubt = "no header names a salt column, so the digests are tried without salts; if they have any, give -m"
    return Table(
        separator=separator,
        width=width,
        hashes={column: columns.format_of(names[column]) if column < len(names) else None for column in hashes},
        passwords=frozenset(passwords) & frozenset(hashes),
        account=account,
        salt=salt,
        attributes=state_columns,
        facts=_facts(names, taken=[*hashes, *state_columns, salt]),
        padded=any(cell != cell.strip(b" ") for cell in _cells_of(rows, hashes[0])),
        has_tokens=any(column not in (*passwords, salt) for column in holding),
        has_parameters=not header and any(has_parameters(row, min(hashes), recogniser) for row in rows),
        header=header,
        doubt=doubt,
    )


def _facts(names: Sequence[bytes], taken: Sequence[int | None]) -> dict[int, bytes]:
    """Return the columns that an audit wants to know of."""
    return {column: name for column, name in enumerate(names) if profiles.is_fact(name) and column not in taken}


def named_table(headings: Sequence[bytes], choice: Choice) -> Table | None:
    """Return the table that its columns' names alone describe, or None if they show no password or lack a chosen one.

    The user's choice comes first, then a known program's columns, and then the usual names.
    """
    if (chosen := choice.find(headings)) is None:
        return None
    account, password, salt = chosen
    names = list(map(columns.normalised, headings))
    product = product_of(names) if salt is None else None
    own = product.password_column(names) if product else None
    if password is None:
        password = own
    elif password != own:
        product = None
    passwords = columns.password_columns(names) if password is None else [password]
    if not passwords:
        return None
    if account is None:
        is_fixed = product and product.account.encode() in filter(None, names)
        account = names.index(product.account.encode()) if product and is_fixed else columns.account_column(names)
    if account is None:
        account = columns.key_column(names)
    if salt is None and (product is None or product.has_salt):
        salt = columns.salt_column(names)
    state_columns = {column: name for column, name in enumerate(names) if states.is_state(name)}
    return Table(
        separator=b"\t",
        width=len(names),
        hashes={column: None if chosen[2] is not None else columns.format_of(names[column]) for column in passwords},
        passwords=frozenset(passwords),
        account=None if account in passwords else account,
        salt=None if salt in passwords else salt,
        attributes=state_columns,
        facts=_facts(names, taken=[*passwords, *state_columns, salt]),
        padded=False,
        has_tokens=True,
        has_parameters=False,
        product=product,
        names=[name.decode() for name in names],
        is_account_chosen=chosen[0] is not None,
        exact=True,
    )
