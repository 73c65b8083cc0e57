"""Finds the spellings whose tag a text begins with."""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from ...formats.definition import Format
from ...formats.spellings import Bare, Prefixed, Tagged, Translated, Wrapper
from .account import Kind

# In a regular expression: characters that stand for themselves and can't be left out; and what gives it its structure.
PLAIN_START = re.compile(rb"(?:(?:\\\W|[^\\.^$*+?{}\[\]|()])(?![*?{]))*")
STRUCTURE = re.compile(rb"\\.|\[\^?\]?(?:\\.|[^\]])*\]|[()|]", re.DOTALL)
FIRST_CLASS = re.compile(rb"\[[^\]\\]+\](?=\{[1-9]|\+)")  # a set of characters, one of which must come first
INDEXED = 3  # bytes of a tag


class Tag:
    """One spelling of one format. Its pattern is compiled when a text first begins with its plain characters."""

    def __init__(self, format_: Format, spelling: Prefixed | Tagged | Translated | Wrapper) -> None:
        self.format, self.spelling, self.kind = format_, spelling, Kind((format_,))
        self.plain = spelling.tag if isinstance(spelling, Prefixed) else plain_start(spelling.start)
        self.lookalike = spelling.lookalike if isinstance(spelling, Tagged) else None
        self.by_default = not isinstance(spelling, Tagged) or spelling.by_default
        is_translated_to_tagged = isinstance(spelling, Translated) and isinstance(format_.first_spelling, Tagged)
        gives_record = isinstance(spelling, Tagged) or is_translated_to_tagged  # else a bare digest, or a label
        self.is_conclusive = gives_record and not self.lookalike  # a text that has the tag is meant as such a hash

    @functools.cached_property
    def pattern(self) -> re.Pattern[bytes]:
        return re.compile(self.spelling.start)

    def may_begin_with(self, start: bytes) -> bool:
        """Return False if the pattern opens with a set of characters that rules this start out."""
        first = FIRST_CLASS.match(self.spelling.start)
        return first is None or _has_alternatives(self.spelling.start) or re.match(first[0], start) is not None


class TagIndex:
    """The tags of some formats, by their first bytes, so that a text is compared with only a few."""

    def __init__(self, formats: Iterable[Format], requested: Collection[str] = ()) -> None:
        """`requested` names the formats whose tags count even if they don't by default."""
        self._by_start: dict[bytes, list[tuple[int, Tag]]] = defaultdict(list)
        tags = (
            Tag(each, spelling) for each in formats for spelling in each.spellings if not isinstance(spelling, Bare)
        )
        for number, tag in enumerate(tags):
            if tag.by_default or tag.format.name in requested:
                self._by_start[tag.plain[:INDEXED]].append((number, tag))
        self._possible = functools.lru_cache(1 << 13)(self._starting_with)

    def _starting_with(self, start: bytes) -> list[Tag]:
        numbered = (pair for length in range(len(start) + 1) for pair in self._by_start.get(start[:length], ()))
        return [tag for _, tag in sorted(numbered) if tag.may_begin_with(start)]

    def matching(self, text: bytes, start: int = 0) -> list[tuple[Tag, re.Match[bytes]]]:
        """Return every tag that matches at `start`, in the order of the formats."""
        return [
            (tag, match)
            for tag in self._possible(text[start : start + INDEXED])
            if text.startswith(tag.plain, start) and (match := tag.pattern.match(text, start))
        ]


def _has_alternatives(pattern: bytes) -> bool:
    """Return whether a regular expression has a `|` outside all groups."""
    depth = 0
    for token in STRUCTURE.findall(pattern) if b"|" in pattern else ():
        depth += (token == b"(") - (token == b")")
        if token == b"|" and not depth:
            return True
    return False


def plain_start(pattern: bytes) -> bytes:
    """Return bytes that every match of a regular expression begins with."""
    if _has_alternatives(pattern):
        return b""
    plain = PLAIN_START.match(pattern)
    assert plain is not None
    return re.sub(rb"(?s)\\(.)", lambda escape: escape[1], plain[0])
