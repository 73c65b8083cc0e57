"""Finds the spellings whose tag a text begins with."""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from collections.abc import Collection

from ...formats.definition import Format
from ...formats.registry import Registry
from ...formats.spellings import Lookalike, Spelling, Tagged, Translated
from ...formats.summary import Summary, TagSummary
from .account import Kind

INDEXED = 3  # bytes of a tag


class Tag:
    """One spelling of one format.

    Its pattern is compiled when a text first begins with its plain characters, and its format is imported on a match.
    """

    def __init__(self, registry: Registry, of_format: Summary, summary: TagSummary) -> None:
        self._registry, self._of_format, self._summary, self.plain = registry, of_format, summary, summary.plain

    @functools.cached_property
    def pattern(self) -> re.Pattern[bytes]:
        return re.compile(self._summary.start)

    @functools.cached_property
    def format(self) -> Format:
        return self._registry.load(self._of_format)

    @functools.cached_property
    def spelling(self) -> Spelling:
        return self.format.spellings[self._summary.place]

    @functools.cached_property
    def kind(self) -> Kind:
        return Kind((self.format,))

    @functools.cached_property
    def lookalike(self) -> Lookalike | None:
        return self.spelling.lookalike if isinstance(self.spelling, Tagged) else None

    @functools.cached_property
    def is_conclusive(self) -> bool:
        """Return whether a text that has the tag is meant as such a hash, and not as a bare digest or a label."""
        if isinstance(self.spelling, Translated):
            return isinstance(self.format.first_spelling, Tagged)
        return isinstance(self.spelling, Tagged) and not self.lookalike

    def may_begin_with(self, start: bytes) -> bool:
        """Return False if the pattern opens with a set of characters that rules this start out."""
        first = self._summary.first_class
        return not first or re.match(first, start) is not None


class TagIndex:
    """The tags of a registry's formats, by their first bytes, so that a text is compared with only a few."""

    def __init__(self, registry: Registry, requested: Collection[str] = ()) -> None:
        """`requested` names the formats whose tags count even if they don't by default."""
        self._by_start: dict[bytes, list[tuple[int, Tag]]] = defaultdict(list)
        for number, (format_, tag) in enumerate((each, tag) for each in registry.summaries for tag in each.tags):
            if tag.by_default or format_.name in requested:
                self._by_start[tag.plain[:INDEXED]].append((number, Tag(registry, format_, tag)))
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
