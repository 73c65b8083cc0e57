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
STANDS_ALONE = rb"\(\?(?:[a-zL]+\)|P|\()|\\[1-9]"  # in a pattern: flags for all of it, or a group that is referred to
NOTHING = re.compile(rb"(?!)")


class Tag:
    """One spelling of one format.

    Its pattern is compiled when a text first begins with its plain characters, and its format is imported on a match.
    """

    def __init__(self, registry: Registry, of_format: Summary, summary: TagSummary) -> None:
        self._registry, self._of_format, self._summary = registry, of_format, summary
        self.start, self.plain = summary.start, summary.plain

    @functools.cached_property
    def pattern(self) -> re.Pattern[bytes]:
        return re.compile(self.start)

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

    @functools.cached_property
    def is_vague(self) -> bool:
        """Return whether the index says little of the tag, and its pattern can be joined with others."""
        return len(self.plain) < INDEXED and not re.search(STANDS_ALONE, self.start)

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

    def _starting_with(self, start: bytes) -> tuple[list[Tag], list[Tag], re.Pattern[bytes]]:
        """Return the tags that may begin so, those of them that aren't vague, and one pattern for all that are."""
        numbered = (pair for length in range(len(start) + 1) for pair in self._by_start.get(start[:length], ()))
        tags = [tag for _, tag in sorted(numbered) if tag.may_begin_with(start)]
        vague = b"|".join(dict.fromkeys(tag.start for tag in tags if tag.is_vague))
        return tags, [tag for tag in tags if not tag.is_vague], re.compile(vague) if vague else NOTHING

    def matching(self, text: bytes, start: int = 0) -> list[tuple[Tag, re.Match[bytes]]]:
        """Return every tag that matches at `start`, in the order of the formats."""
        tags, definite, vague = self._possible(text[start : start + INDEXED])
        return [
            (tag, match)
            for tag in (tags if vague.match(text, start) else definite)
            if text.startswith(tag.plain, start) and (match := tag.pattern.match(text, start))
        ]
