"""Reads JSON and JSON Lines. Objects are rows, and those that the same keys lead to make a table."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..databases import stream
from ..databases.reader import DatabaseReader, Wanted
from ..databases.stored import Row

START = re.compile(rb'(?:\s++|(?:#|//|```).*+)*+(?:\[\s*+)*+\{\s*+"(?:[^"\\\n]|\\.)*+"\s*+:')


class JsonReader(DatabaseReader):
    """Takes a text that begins with an object, or with an array of them."""

    precedence = 60

    def fits(self) -> bool:
        return START.match(stream.head(self.source)) is not None

    def rows(self, wanted: Wanted) -> Iterator[Row]:
        from ..databases.json_rows import rows_of
        from ..databases.json_values import JsonParser

        for value in JsonParser(self.source.name, stream.pieces(self.source)).values():
            yield from rows_of(value, self.recogniser.of_any_format)


READER = JsonReader
