"""Tells from some bytes whether they are UTF-16 or UTF-32, or no text at all."""

from __future__ import annotations

import codecs
import re

SAMPLE = 4096
WIDE = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
MARK = "\ufeff"
CONTROLS = bytes(set(range(32)) - set(b"\t\n\r\f\x1a\x1b"))
NOT_TEXT = {
    "a ZIP archive or an Office document": rb"PK(\x03\x04|\x05\x06|\x07\x08)",
    "a 7-Zip archive": rb"7z\xbc\xaf\x27\x1c",
    "a RAR archive": rb"Rar!\x1a\x07",
    "a tar archive": rb".{257}ustar(\x00|  \x00)",
    "compressed twice, or with a method other than gzip, xz, zstd and bzip2": (
        rb"\x1f[\x8b\x9d]|\xfd7zXZ|\x28\xb5\x2f\xfd|\x04\x22\x4d\x18|LZIP\x01|\x5d\x00\x00"
    ),
    "an Office document": rb"\xd0\xcf\x11\xe0",
    "a PDF document": rb"%PDF-\d\.\d",
    "an RTF document": rb"\{\\rtf1",
    "an SQLite database": rb"SQLite format 3\x00",
    "a registry hive": rb"regf.{0,4}\x00",
    "an Active Directory database": rb".{4}\xef\xcd\xab\x89",
    "a network capture": rb"\xd4\xc3\xb2\xa1|\xa1\xb2\xc3\xd4|\n\r\r\n.{4}(\x4d\x3c\x2b\x1a|\x1a\x2b\x3c\x4d)",
    "a program": rb"\x7fELF",
    "a picture": rb"\x89PNG|\xff\xd8\xff[\xdb\xe0-\xef]",
}


def wide_encoding(sample: bytes) -> str | None:
    """By its byte-order mark; without one, by the zeros that ASCII letters and line ends have in these encodings."""
    if marked := next((name for name in WIDE if sample.startswith(MARK.encode(name))), None):
        return marked
    if b"\0" not in sample.rstrip(b"\0"):
        return None
    head, end, _ = re.split(rb"(\0|\xff\xfe|\xfe\xff)", sample, maxsplit=1)
    if is_plain(head) and (end != b"\0" or (len(head) > 4 and b"\n" in head[:-1])):  # it turns wide only later
        return None
    best, most, foreign = None, 0, not is_plain(sample.replace(b"\0", b""))
    for name in WIDE:
        try:
            text = codecs.getincrementaldecoder(name)().decode(sample).rstrip("\0\x1a")
        except UnicodeDecodeError:
            continue
        plain = text.encode("ascii", "ignore")
        ends = _line_ends(plain)  # the sample seems to have more where a letter holds such a byte
        lines_fit = ends == _line_ends(sample) or (ends >= 3 and 4 * ends >= _line_ends(sample))
        certain = re.search(r"[\n\r -~]{5}", text) is not None
        likely = lines_fit and len(sample) % 2 == 0 and (len(plain) == len(text) or (foreign and ends > 0))
        if len(plain) > most and not _controls(plain) and (certain or likely):
            best, most = name, len(plain)
    return best


def binary_kind(sample: bytes) -> str | None:
    """What the file that begins so is, if it is not text."""
    if known := next((kind for kind, start in NOT_TEXT.items() if re.match(start, sample, re.DOTALL)), None):
        return known
    sample = sample.rstrip(b"\0")
    controls = _controls(sample)
    if controls >= 8 and controls > len(sample) // 16 and _line_ends(sample) <= len(sample) // 48:
        return None if wide_encoding(sample) else "binary data"
    return None


def is_plain(data: bytes) -> bool:
    """Whether it is UTF-8 without control characters, but for perhaps being cut."""
    return not _controls(data) and "\ufffd" not in data.decode(errors="replace")[:-1]


def _controls(data: bytes) -> int:
    return len(data) - len(data.translate(None, CONTROLS))


def _line_ends(data: bytes) -> int:
    return data.count(b"\n") + data.count(b"\r")
