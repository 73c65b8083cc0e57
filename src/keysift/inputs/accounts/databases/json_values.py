"""Parses JSON of any size. The standard library decodes each item of an array, and each object that is not huge."""

from __future__ import annotations

import codecs
import json
import re
from collections.abc import Generator, Iterator
from typing import Any, NamedTuple

from ...text.limits import MIB
from .window import Window

LOOK_AHEAD = MIB  # an object that is larger may be parsed member by member
DEEPEST = 16  # levels that are parsed so
MOST_MEMBERS = 2_000_000  # of one object, which is kept whole
DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False)  # numbers stay text
SPACE = re.compile(r"[ \t\n\x1e]*+")
REMARK = re.compile(r"(?:#|//|```).*+")  # a line outside the values
STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"', re.DOTALL)

Path = tuple[str, ...]  # the keys that lead to a value


class Value(NamedTuple):
    """A value that stands by itself in the file, or in an array. Huge arrays in it are given apart."""

    path: Path
    content: Any
    line: int
    is_item: bool  # of an array


class JsonParser:
    """Reads one document, or several in a row, as JSON Lines has them."""

    def __init__(self, name: str, pieces: Iterator[bytes]) -> None:
        self._window = Window(name, codecs.iterdecode(pieces, "utf-8", "surrogateescape"), "\n")

    def values(self) -> Iterator[Value]:
        window = self._window
        while self._next():
            window.look_ahead(LOOK_AHEAD)
            if remark := REMARK.match(window.text, window.at):
                window.at = remark.end()
            else:
                yield from self._value((), 0, is_item=False)
                self._skip(",")

    def _next(self) -> str:
        """Pass over blanks, and return the character that follows; nothing at the end."""
        window = self._window
        while True:
            blanks = SPACE.match(window.text, window.at)
            assert blanks is not None
            window.at = blanks.end()
            if window.at < len(window.text) or not window.extend():
                return window.text[window.at : window.at + 1]

    def _skip(self, mark: str) -> bool:
        is_there = self._next() == mark
        self._window.at += is_there
        return is_there

    def _expect(self, mark: str) -> None:
        if not self._skip(mark):
            cause = f"{mark!r} is missing" if self._next() else "it ends too early"
            raise self._window.error(f"the JSON is damaged: {cause}")

    def _value(self, path: Path, depth: int, *, is_item: bool) -> Iterator[Value]:
        if self._next() == "[" and depth < DEEPEST:
            for _ in self._parts("[", "]"):
                yield from self._value(path, depth + 1, is_item=True)
        else:
            line = self._window.line()
            content = yield from self._content(path, depth)
            yield Value(path, content, line, is_item)

    def _parts(self, opening: str, closing: str) -> Iterator[None]:
        """Pass over an array's or an object's punctuation, and pause before each of its parts."""
        self._expect(opening)
        if not self._skip(closing):
            yield
            while self._skip(","):
                yield
            self._expect(closing)

    def _content(self, path: Path, depth: int) -> Generator[Value, None, Any]:
        """Return the next value. If it is huge, the items of its arrays are yielded and left out."""
        window, first = self._window, self._next()
        window.look_ahead(LOOK_AHEAD)
        while first == '"' and not STRING.match(window.text, window.at) and window.extend():
            pass
        try:
            content, window.at = DECODER.raw_decode(window.text, window.at)
        except RecursionError:
            raise window.error("the JSON is nested too deeply") from None
        except json.JSONDecodeError as error:
            if first not in ("{", "[") or depth >= DEEPEST:
                window.at = error.pos
                cause = error.msg.removesuffix(" at").removesuffix(" starting").lower()
                raise window.error(f"the JSON is damaged: {cause if self._next() else 'it ends too early'}") from None
        else:
            return content
        if first == "[":
            yield from self._value(path, depth, is_item=False)
            return []
        return (yield from self._members(path, depth))

    def _members(self, path: Path, depth: int) -> Generator[Value, None, dict[str, Any]]:
        members = {}
        for _ in self._parts("{", "}"):
            if self._next() != '"':
                self._expect('"')
            key = yield from self._content(path, depth)
            self._expect(":")
            members[key] = yield from self._content((*path, key), depth + 1)
            if len(members) > MOST_MEMBERS:
                raise self._window.error(f"an object has more than {MOST_MEMBERS:,} members, which is the limit")
        return members
