"""The part of a long text that a parser is looking at."""

from __future__ import annotations

from collections.abc import Iterator
from typing import AnyStr, Generic

from ....errors import InputError
from ...text.limits import MIB

LONGEST_PART = 512 * MIB  # that must be held at once: a statement, or a value


class Window(Generic[AnyStr]):
    """Holds `text`, of which all before `at` has been parsed and may be dropped."""

    def __init__(self, name: str, pieces: Iterator[AnyStr], line_end: AnyStr) -> None:
        self.text: AnyStr = line_end[:0]
        self.at = 0
        self._name, self._line, self._counted = name, 1, 0
        self._pieces: Iterator[AnyStr] = pieces
        self._line_end: AnyStr = line_end

    def extend(self) -> bool:
        """At least double what follows `at`, so that parsing it again stays linear. Returns False at the end."""
        size = len(self.text) - self.at
        if size > LONGEST_PART:
            raise self.error(f"a statement or a value has more than {LONGEST_PART // MIB} MiB, which is the limit")
        parts: list[AnyStr] = [self.text[self.at :]]
        added = 0
        while added <= size and (piece := next(self._pieces, None)) is not None:
            parts.append(piece)
            added += len(piece)
        if added:
            self.line()
            self.text, self.at, self._counted = self.text[:0].join(parts), 0, 0
        return added > 0

    def look_ahead(self, size: int) -> None:
        """Make sure that so much follows `at`, unless the text ends first."""
        while len(self.text) - self.at < size and self.extend():
            pass

    def line(self) -> int:
        """Return the number of the line that `at` is in."""
        self._line += self.text.count(self._line_end, self._counted, self.at)
        self._counted = self.at
        return self._line

    def error(self, cause: str) -> InputError:
        return InputError(f"{self._name}, line {self.line()}: {cause}")
