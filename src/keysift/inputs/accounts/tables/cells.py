"""Splits the lines of a table into cells."""

from __future__ import annotations

import contextlib
import csv
import itertools
import re
from collections.abc import Iterable, Sequence

SPACES, SPACE = b"  ", b" "  # stand for any run of at least as many blanks
SEPARATORS = (b"\t", b",", b";", b"|", "│".encode(), "┃".encode(), b":", SPACES, SPACE)
GAPS = {SPACES: re.compile(rb"[ \t]{2,}+|\t"), SPACE: re.compile(rb"[ \t]++")}
LONGEST_ROW = 1 << 16
MOST_LINES = 100  # of one record
NEXTCLOUD_VERSION = rb"(\| [123])\|(?=\$)"  # in a box, where a real separator has blanks around it
ARGON2_COSTS = re.compile(rb"(\$m=\d++),(t=\d++),(?=p=\d)")
RULER = re.compile(rb" *+-++(?: ++-++)++ *+")  # under the header, as sqlcmd and SQL*Plus draw it

Spans = Sequence[tuple[int, int]]  # the first character of each column, and the one after its last


def spans_of(ruler: bytes) -> Spans:
    """Return the columns that a line of dashes marks; none if it is another line."""
    return [dashes.span() for dashes in re.finditer(rb"-+", ruler)] if RULER.fullmatch(ruler) else ()


def by_spans(line: bytes, spans: Spans) -> list[bytes] | None:
    """Return the cells of a line whose columns have fixed widths, or None if it has text between them."""
    text = line.decode(errors="surrogateescape").expandtabs()
    if any(text[end:start].strip() for (_, end), (start, _) in itertools.pairwise([(0, 0), *spans])):
        return None
    parts = [*(text[start:end] for start, end in spans[:-1]), text[spans[-1][0] :]]
    return [part.strip(" ").encode(errors="surrogateescape") for part in parts]


def split(line: bytes, separator: bytes) -> list[bytes]:
    """Return the line's cells, without the quotes of CSV."""
    if separator in GAPS:
        line = GAPS[separator].sub(b"\t", line.strip())
        separator = b"\t"
    if separator == b"," and b"$argon2" in line and (hidden := ARGON2_COSTS.sub(b"\\1\x1f\\2\x1f", line)) != line:
        return [cell.replace(b"\x1f", b",") for cell in split(hidden, separator)]
    if separator == b"|" and b"|$" in line and (hidden := re.sub(NEXTCLOUD_VERSION, b"\\1\x1f", line)) != line:
        return [cell.replace(b"\x1f", b"|") for cell in split(hidden, separator)]
    return (_split_quoted(line, separator) if b'"' in line else None) or line.split(separator)


def _split_quoted(line: bytes, separator: bytes) -> list[bytes] | None:
    """Split the line as CSV, whose inner quotes are doubled or follow a backslash. Returns None if it is not CSV."""
    if len(separator) == 1:
        text, delimiter = line.decode("latin-1"), separator.decode("latin-1")
        spaced = separator + b' "' in line
        for escape in (None, "\\"):
            with contextlib.suppress(csv.Error, ValueError):
                rows = csv.reader([text], delimiter=delimiter, escapechar=escape, skipinitialspace=spaced, strict=True)
                return [cell.encode("latin-1") for cell in next(rows)]
    return None


def continued(line: bytes, following: Iterable[bytes], separator: bytes, width: int) -> list[bytes]:
    """Return the lines of the record that `line` begins: more than one if a quoted cell holds line ends."""
    record, quotes = [line], line.count(b'"')
    if quotes % 2 and (line.startswith(b'"') or separator + b'"' in line) and not _split_quoted(line, separator):
        for more in following:
            record.append(more)
            if more.count(b'"') % 2:
                return record if len(_split_quoted(b"\n".join(record), separator) or ()) == width else [line]
    return [line]
