"""What is known of a format without importing it: enough to look it up, and to tell which lines may be its hashes."""

from __future__ import annotations

import re
from typing import NamedTuple

from .definition import Format
from .spellings import Bare, Prefixed, Tagged, Translated

# In a regular expression: characters that stand for themselves and can't be left out; and what gives it its structure.
PLAIN_START = rb"(?:(?:\\\W|[^\\.^$*+?{}\[\]|()])(?![*?{]))*"
STRUCTURE = rb"(?s)\\.|\[\^?\]?(?:\\.|[^\]])*\]|[()|]"
FIRST_CLASS = rb"\[[^\]\\]+\](?=\{[1-9]|\+)"  # a set of characters, one of which must come first


class TagSummary(NamedTuple):
    """How a hash begins in one of a format's spellings."""

    place: int  # in the format's `spellings`
    start: bytes  # a regular expression
    plain: bytes  # what every match of it begins with
    first_class: bytes  # a set of characters, one of which every match begins with; or empty
    by_default: bool


class Summary(NamedTuple):
    """The plain facts of a format. Those that `Format` has too mean the same."""

    name: str
    shown_name: str
    mode: int | None
    modes: tuple[int, ...]
    shares_mode: bool
    digits: int  # of the digest, in hexadecimal
    salted: bool
    is_bare: bool  # it has a `Bare` spelling; the next two are that one's
    by_default: bool
    account_is_salt: bool
    has_parts: bool
    has_potfile_key: bool
    tags: tuple[TagSummary, ...]

    @property
    def label(self) -> str:
        """Return the name, and the mode if there is one."""
        return self.name + f" ({self.mode})" * (self.mode is not None)


def summarise(format_: Format) -> Summary:
    bare = format_.bare
    tags = (
        TagSummary(
            place,
            each.start,
            each.tag if isinstance(each, Prefixed) else plain_start(each.start),
            _first_class(each.start),
            not isinstance(each, Tagged | Translated) or each.by_default,
        )
        for place, each in enumerate(format_.spellings)
        if not isinstance(each, Bare)
    )
    return Summary(
        name=format_.name,
        shown_name=format_.shown_name,
        mode=format_.mode,
        modes=format_.modes,
        shares_mode=format_.shares_mode,
        digits=2 * format_.digest_size,
        salted=format_.salted,
        is_bare=bare is not None,
        by_default=bare is not None and bare.by_default,
        account_is_salt=bare is not None and bare.account_is_salt,
        has_parts=format_.parts is not None,
        has_potfile_key=format_.potfile_key is not None,
        tags=tuple(tags),
    )


def plain_start(pattern: bytes) -> bytes:
    """Return bytes that every match of a regular expression begins with."""
    if _has_alternatives(pattern):
        return b""
    plain = re.match(PLAIN_START, pattern)
    assert plain is not None
    return re.sub(rb"(?s)\\(.)", lambda escape: escape[1], plain[0])


def _first_class(pattern: bytes) -> bytes:
    first = re.match(FIRST_CLASS, pattern)
    return b"" if first is None or _has_alternatives(pattern) else first[0]


def _has_alternatives(pattern: bytes) -> bool:
    """Return whether a regular expression has a `|` outside all groups."""
    depth = 0
    for token in re.findall(STRUCTURE, pattern) if b"|" in pattern else ():
        depth += (token == b"(") - (token == b")")
        if token == b"|" and not depth:
            return True
    return False
