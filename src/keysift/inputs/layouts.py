"""Finds the hash in one line of a hash list, shadow, passwd or pwdump file, and says why if there is none."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..formats import all_formats
from ..formats.definition import BadHash, Bare, Format, Record, Tagged

HEX = re.compile(rb"[0-9A-Fa-f]+(?=:|\s*$)")
PWDUMP = re.compile(rb"([^:]*):\d{1,10}:(?!\d{1,10}:)[^:]*:([^:]*):(?!-?\d+:)")
UNIX_TAIL = re.compile(rb"(:-?\d*){6}:[^:]*\s*$|:\d+:\d+:[^:]*:[^:]*:[^:]*$")  # what follows in shadow, or in passwd
NO_PASSWORD = re.compile(rb"[!*]*|x|\*(LK|NP)\*|!!?\*?|NP")


class Span(NamedTuple):
    start: int
    end: int


class Entry(NamedTuple):
    account: Span
    hash: Span
    formats: tuple[Format, ...]
    record: Record | None = None  # of a tagged hash; bare digests are decoded later, all at once


class LineReader:
    def __init__(self, only: Format | None, username: bool) -> None:
        self.only, self.username = only, username
        self.formats: Sequence[Format] = [only] if only else all_formats()
        self._tagged = [(f, f.syntax) for f in all_formats() if isinstance(f.syntax, Tagged)]
        self._starts = re.compile(b"|".join(b"(%b)" % syntax.start for _, syntax in self._tagged))
        self.bare: dict[tuple[int, bool], tuple[Format, ...]] = {}  # by the number of digits, and whether salted
        for format_ in self.formats:
            if isinstance(format_.syntax, Bare):
                shape = 2 * format_.digest_size, format_.syntax.salted
                self.bare[shape] = (*self.bare.get(shape, ()), format_)
        self.longest_salt = max((f.longest_salt for formats in self.bare.values() for f in formats), default=0)

    def read(self, line: bytes) -> list[Entry]:
        """Nothing for a blank line or a comment. Raises BadHash for any other line that gives no target."""
        first = len(line) - len(line.lstrip())
        if first == len(line) or line[first] == ord("#"):
            return []
        if dump := PWDUMP.match(line, first):
            return self._pwdump(dump)
        colon = line.find(b":", first)
        if colon < 0 and self.username:
            raise BadHash("no ':' between an account and its hash, which --username needs")
        if colon < 0 or (not self.username and self._begins_with_hash(line, first, colon)):
            return [self._hash(line, Span(0, 0), first, len(line))]
        start, tail = colon + 1, UNIX_TAIL.search(line, colon + 1)
        end = tail.start() if tail else len(line)
        if NO_PASSWORD.fullmatch(line[start:end].strip()):
            raise BadHash(_why_no_hash(line[start:end].strip()))
        start = end - len(line[start:end].lstrip(b"! \t").removeprefix(b"*LK*"))  # a locked account keeps its hash
        return [self._hash(line, Span(first, colon), start, end)]

    def _begins_with_hash(self, line: bytes, first: int, colon: int) -> bool:
        """As against an account's name, which may look like a hash itself."""
        if tag := self._starts.match(line, first):
            return b"$" in tag[0] or b":" in tag[0] or not line[colon:].strip(b": ")
        digits = HEX.match(line, first)
        if digits is None or len(digits[0]) < 16:
            return False
        second = HEX.match(line, colon + 1)
        follows = self._starts.match(line, colon + 1) or (second and (len(second[0]), False) in self.bare)
        return (len(digits[0]), True) in self.bare or not follows

    def _pwdump(self, dump: re.Match[bytes]) -> list[Entry]:
        formats = tuple(format_ for format_ in self.formats if format_.name == "ntlm")
        if not formats:
            raise BadHash(f"a pwdump line, which holds no {self.formats[0].name} hash")
        if not HEX.fullmatch(dump[2]):
            raise BadHash("the account has no NT hash")
        if len(dump[2]) != 32:
            raise BadHash(f"{len(dump[2])} hex digits; an NT hash has 32")
        return [Entry(Span(*dump.span(1)), Span(*dump.span(2)), formats)]

    def _hash(self, line: bytes, account: Span, start: int, end: int) -> Entry:
        if tag := self._starts.match(line, start, end):
            format_, syntax = self._tagged[(tag.lastindex or 1) - 1]
            if self.only not in (None, format_):
                raise BadHash(f"a {format_.name} hash, but -m asks for {self.formats[0].name}")
            text = b":".join(line[start:end].split(b":", syntax.fields)[: syntax.fields]).rstrip()
            try:
                return Entry(account, Span(start, start + len(text)), (format_,), syntax.parse(text))
            except BadHash as error:
                raise BadHash(f"{format_.name}: {error}") from None
        digits = HEX.match(line, start, end)
        if digits is None:
            scheme = re.match(rb"\$[\w-]{1,16}\$|\{[\w-]{1,16}\}", line[start:end])
            raise BadHash(
                f"the scheme {scheme[0].decode()} is not supported" if scheme else "no hash of a known format"
            )
        count, salted = len(digits[0]), line.startswith(b":", digits.end(), end)
        if (formats := self.bare.get((count, salted))) is None:
            raise BadHash(self._why_no_format(count, salted))
        if salted and end - digits.end() - 1 > self.longest_salt:
            raise BadHash(f"the salt has {end - digits.end() - 1} bytes; the limit is {self.longest_salt}")
        return Entry(account, Span(start, end if salted else digits.end()), formats)

    def _why_no_format(self, count: int, salted: bool) -> str:
        if not self.bare:
            return f"{count} hex digits, which is not how {self.formats[0].name} is written"
        nearest = min(self.bare, key=lambda shape: (abs(shape[0] - count), shape[1] != salted))
        title = self.bare[nearest][0].title
        if nearest[0] != count:
            return f"{count} hex digits; {title} has {nearest[0]}"
        return (
            f"something follows the digest, but {title} has no salt"
            if salted
            else f"no ':' and salt, which {title} needs"
        )


def _why_no_hash(field: bytes) -> str:
    if field == b"x":
        return "the account's hash is in the shadow file"
    return "the account is locked, and has no hash" if field else "the account has no password"
