"""Reads `[account:]hash[:salt]`, and the `file:hash` of John's extractors."""

from __future__ import annotations

import re

from ....formats.hashes.descrypt import LIKE_A_WORD
from .. import columns, labels, states
from ..account import Account, Hash, Item, NoAccount, Secret
from ..fields import absence, unquoted
from ..recogniser import BLANKS, DIGEST, NO_HASH, HashRecogniser

LONGEST_NAME = 24  # a first field with more hex digits is meant as a digest
NUMBERS = re.compile(rb"(?:\d{0,10}+:)*+\d{0,10}+")
NAME = re.compile(rb"[^\s,;|\"]++")
LAST_CELL = re.compile(rb"[,;|\t](?=[A-Z]\Z)")
PLAIN_VALUE = re.compile(rb"(?!//|\\)\S")  # after a name and a colon; not a sentence, an address or a path
PROMPT = re.compile(rb"[\w.-]++@[\w.-]++:[~/][^\s:#$]*+[#$](?: |\Z)")  # a shell's, copied along with the output
LEADING_FIELDS = re.compile(rb"(?:\d++:[^:]*+|[^:]*+:(?:\d++|[^:/\\@]*+@[^:/\\]*+)):\$")  # a name, a number or address


def read_plain(line: bytes, recogniser: HashRecogniser, username: bool) -> Account:
    """Read `[account:]hash[:salt]`. With `username`, a first field is an account even if it looks like a hash."""
    separator = next((each for each in recogniser.separators if each in line), None)
    if separator is None:
        return Account(b"", [recogniser.read(line)])
    first, _, rest = line.partition(separator)
    whole = NO_HASH if username else recogniser.read(line)
    if not username and (nameless := _without_a_name(whole, first, rest, recogniser)) is not None:
        return Account(b"", [nameless])
    if (cell := LAST_CELL.search(first)) and recogniser.has_tag(line, cell.end()):
        return Account(b"", [NO_HASH])  # a row of a table, whose hash has a colon in its tag, as Oracle's `T:` has
    spaced, rest = rest[:1].isspace(), rest.lstrip(BLANKS)
    name, status = states.without_marks(unquoted(first))
    if not username and labels.is_label(name, spaced=spaced):
        return Account(b"", [recogniser.read(unquoted(rest), name=columns.format_of(columns.normalised(name)))])
    field, _, others = rest.rstrip(b":" + BLANKS).partition(b":")
    if (why := absence(field)) and NUMBERS.fullmatch(others):
        is_heading = spaced and not field and not others  # as `Description: ` is
        is_account = NAME.fullmatch(name) and whole == NO_HASH and not is_heading
        return Account(name, [why], status) if is_account else Account(b"", [whole])
    found = _after_a_name(name, rest, separator, recogniser)
    if isinstance(found, str) and (isinstance(whole, Hash) or found == NO_HASH):
        return Account(b"", [whole])
    scheme = None if username else labels.scheme_name(name)
    if scheme and isinstance(found, Hash) and not found.text.startswith((b"$", b"{")):
        agrees = found.kind.formats[0].name.startswith(scheme.decode().lower() + "-")
        return Account(b"", [found if agrees else labels.UNKNOWN_SCHEME], status)
    return Account(name, [found], status)


def _without_a_name(whole: Hash | str, first: bytes, rest: bytes, recogniser: HashRecogniser) -> Secret | None:
    """Return the line's secret if its first field belongs to the hash. `whole` is the line, read as one hash."""
    if isinstance(whole, Hash) and (whole.kind.digits or len(whole.text) > len(first)):
        return whole
    if (digest := DIGEST.fullmatch(first)) is None or len(digest[2]) <= LONGEST_NAME:
        return None
    if not rest.strip(b":" + BLANKS):
        return recogniser.read(first)
    return whole if recogniser.only is None or isinstance(recogniser.read(rest), str) else None


def _after_a_name(name: bytes, rest: bytes, separator: bytes, recogniser: HashRecogniser) -> Hash | str:
    field = rest.rstrip(b":" + BLANKS)
    if separator not in field and (rest.count(b":") > 1 or recogniser.only) and not recogniser.needs_salt:
        rest = field  # only empty fields follow
    if recogniser.account_is_salt and DIGEST.fullmatch(field):  # as John takes it
        rest = field + b":" + name.rpartition(b"\\")[2]
    found = recogniser.read(unquoted(rest) if rest.startswith((b'"', b"'")) else rest, account=name)
    if isinstance(found, str) and separator != b":":
        alone = recogniser.read(rest.partition(separator)[0], account=name)
        return alone if isinstance(alone, Hash) else found
    return found


def read_after_file_name(line: bytes, recogniser: HashRecogniser) -> Account | None:
    """Read `file:$tag$...`, as John's extractors write it. The file's name may hold anything."""
    if b":$" in line and not LEADING_FIELDS.match(line):
        for mark in re.finditer(rb":(?=\$)", line):
            if recogniser.has_tag(line, mark.end()):
                return Account(line[: mark.start()], [recogniser.read(line[mark.end() :])])
    return None


def unread_line(line: bytes, reason: str, recogniser: HashRecogniser) -> Item:
    """Decide whether a line that gave no hash is an account's. A title or a remark is none.

    When in doubt it is one, since an audit must not pass over an account in silence.
    """
    separator = next((each for each in recogniser.separators if each in line), b":")
    first, _, rest = line.partition(separator)
    name, status = states.without_marks(unquoted(first))
    is_hash = reason not in (NO_HASH, LIKE_A_WORD) or labels.has_secret(line)
    if not rest or labels.is_label(name, spaced=rest[:1].isspace()):
        return Account(b"", [reason]) if is_hash else NoAccount(reason)
    value = rest.partition(separator)[0]
    is_header = columns.is_known(columns.normalised(name)) and columns.may_hold_hashes(columns.normalised(value))
    is_pair = NAME.fullmatch(name) and PLAIN_VALUE.match(rest) and not is_header and not PROMPT.match(line)
    return Account(labels.shown_name(name), [reason], status) if is_hash or is_pair else NoAccount(reason)
