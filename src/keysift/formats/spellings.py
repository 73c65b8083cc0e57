"""The ways in which programs write a hash. A format lists any number of them.

A `start` is a regular expression that the beginning of the hash matches. Each is compiled on its own, and only once a
line begins with its plain first characters. So let it begin with those, and give each alternative its own spelling.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from .record import Record

AS_MATCHED = 0  # for `fields`: the hash is what `start` matches, whatever colons are in it


@dataclass(frozen=True)
class Bare:
    """`digest` or `digest:salt`, with the digest in hexadecimal. Such lists load in compiled code."""

    salted: bool = False
    convert_salt: Callable[[bytes], bytes] | None = None  # may raise BadHash
    by_default: bool = True  # any digest of this length is tried as the format; otherwise only with -m or a tag
    account_is_salt: bool = False  # with -m, `account:digest` is read as `digest:account`
    salt_mark: bytes = b""  # with -m, this byte may stand in place of the colon, or end a digest that has no salt


@dataclass(frozen=True)
class Prefixed:
    """A tag before the format's `Bare` spelling, such as John's `$NT$`. A salt may follow the digest after a `$`."""

    tag: bytes

    @property
    def start(self) -> bytes:
        return re.escape(self.tag) + b"(?=[0-9A-Fa-f])"


class Lookalike(NamedTuple):
    """Ordinary text that can be mistaken for a hash. It counts as one only with -m, or where a hash must stand."""

    pattern: bytes  # a regular expression that all of such a text matches
    reason: str  # why it is skipped


@dataclass(frozen=True)
class Tagged:
    """A spelling that shows its format, and has its own parser."""

    start: bytes
    parse: Callable[[bytes], Record]  # may raise BadHash
    fields: int = 1  # how many colon-separated fields the hash spans
    lookalike: Lookalike | None = None  # if `start` matches no real tag, but the whole hash
    by_default: bool = True  # False if the tag usually means another format; then only -m chooses this one


@dataclass(frozen=True)
class Translated:
    """A spelling that shows its format, and is read by rewriting it in the format's first spelling."""

    start: bytes
    translate: Callable[[bytes], bytes]  # may raise BadHash
    fields: int = 1
    needs_account: bool = False  # the account's name is the salt, and `translate` gets `hash:account`
    by_default: bool = True  # as for `Tagged`


@dataclass(frozen=True)
class Wrapper:
    """A label before a hash that shows its own format. It is dropped, whichever format follows."""

    start: bytes  # matches the whole label


Spelling = Bare | Prefixed | Tagged | Translated | Wrapper

CRYPT_LABEL = Wrapper(rb"\{(?i:[\w-]{0,8}crypt)\}")  # of LDAP and Dovecot, such as {CRYPT} and {SHA512-CRYPT}
