"""Names the encoding of some bytes, or the kind of file that they begin if it is no text."""

from __future__ import annotations

import re

SAMPLE = 4096
WIDE = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
MARKS = {"\ufeff".encode(name): name for name in WIDE}
CONTROLS = bytes(set(range(32)) - set(b"\t\n\r\f\x1a\x1b"))
NOT_TEXT = {
    "a ZIP archive or an Office document": rb"PK(\x03\x04|\x05\x06|\x07\x08)",
    "a 7-Zip archive": rb"7z\xbc\xaf\x27\x1c",
    "a RAR archive": rb"Rar!\x1a\x07",
    "a tar archive": rb".{257}ustar(\x00|  \x00)",
    "compressed twice, or with a method other than gzip, xz, zstd, lz4 and bzip2": (
        rb"\x1f[\x8b\x9d]|\xfd7zXZ|\x28\xb5\x2f\xfd|\x04\x22\x4d\x18|LZIP\x01|\x5d\x00\x00"
    ),
    "an Office document": rb"\xd0\xcf\x11\xe0",
    "a PDF document": rb"%PDF-\d\.\d",
    "an RTF document": rb"\{\\rtf1",
    "an SQLite database": rb"SQLite format 3\x00",
    "an archive of pg_dump (`pg_restore -f dump.sql` turns it into SQL)": rb"PGDMP\x01",
    "a registry hive": rb"regf.{0,4}\x00",
    "an Active Directory database": rb".{4}\xef\xcd\xab\x89",
    "a network capture": rb"\xd4\xc3\xb2\xa1|\xa1\xb2\xc3\xd4|\n\r\r\n.{4}(\x4d\x3c\x2b\x1a|\x1a\x2b\x3c\x4d)",
    "a program": rb"\x7fELF",
    "a picture": rb"\x89PNG|\xff\xd8\xff[\xdb\xe0-\xef]",
}


def marked_encoding(sample: bytes | bytearray) -> str | None:
    """Return the one of `WIDE` whose byte-order mark begins the sample."""
    return next((name for mark, name in MARKS.items() if sample.startswith(mark)), None)


def is_wide(lines: bytes) -> bool:
    """Return whether these whole lines, which have no byte-order mark, are UTF-16 or UTF-32 and not plain bytes."""
    import chardet

    enough = lines * (1 + 16 // len(lines))  # chardet passes no verdict on fewer bytes
    found = chardet.detect(enough, include_encodings=[*WIDE, "utf-8"], no_match_encoding="utf-8", compat_names=False)
    return found["encoding"] in WIDE


def binary_kind(sample: bytes) -> str | None:
    """Return what the file that begins so is, if it is not plain text."""
    if known := next((kind for kind, start in NOT_TEXT.items() if re.match(start, sample, re.DOTALL)), None):
        return known
    sample = sample.rstrip(b"\0")
    controls, line_ends = count_controls(sample), sample.count(b"\n") + sample.count(b"\r")
    return "binary data" if controls >= 8 and controls > len(sample) // 16 and line_ends <= len(sample) // 48 else None


def count_controls(data: bytes) -> int:
    return len(data) - len(data.translate(None, CONTROLS))
