"""What the readers of documents that are ZIP archives share: bounded access to members, and to the tags in them."""

from __future__ import annotations

import html
import re
import zlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, BinaryIO

from .lock import BadFile
from .zip_directory import ENCRYPTED, open_archive

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

LARGEST_DIRECTORY, MOST_UNPACKED, MOST_TAGS = 8 << 20, 2 << 30, 1 << 14
PIECE, LONGEST_TAG = 1 << 20, 1 << 13
BOUNDED_METHODS = (0, 8)  # with others than stored and deflated, zipfile doesn't bound what it unpacks
TAG = re.compile(rb"""<(?:[\w.-]++:)?([\w.-]++)((?:[^<>"']++|"[^<"]*+"|'[^<']*+')*+)>""")
ATTRIBUTE = re.compile(r"""\s(?:[\w.-]++:)?([\w.-]++)\s*+=\s*+(["'])(.*?)\2""", re.DOTALL)


def is_zip(head: bytes) -> bool:
    return head.startswith(b"PK\3\4")


def document_in(file: BinaryIO) -> ZipFile | None:
    """Return the archive, or None if it is one for the reader of ZIP archives: damaged, huge, or itself encrypted."""
    try:
        archive = open_archive(file, LARGEST_DIRECTORY)
    except BadFile:
        return None
    return None if any(info.flag_bits & ENCRYPTED for info in archive.infolist()) else archive


def pieces_of(archive: ZipFile, info: ZipInfo, size: int = PIECE) -> Iterator[bytes]:
    """Yield a member's content."""
    import zipfile

    if info.compress_type not in BOUNDED_METHODS:
        raise BadFile(f"its part {info.filename[:60]!a} is packed with a method that documents don't use")
    try:
        with archive.open(info) as member:
            while piece := member.read(size):
                yield piece
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError, OSError):
        raise BadFile(f"it is damaged: its part {info.filename[:60]!a} can't be read") from None


def tags_with(
    archive: ZipFile, parts: Sequence[ZipInfo], words: Sequence[bytes]
) -> Iterator[tuple[ZipInfo, str, dict[str, str]]]:
    """Yield the part, the name and the attributes of each XML tag that holds one of the words. Prefixes are dropped.

    A sheet's lock comes after its cells, of which there may be gigabytes. An XML parser would take minutes over them.
    """
    if sum(info.file_size for info in parts) > MOST_UNPACKED:
        raise BadFile(f"it is past a limit: its sheets unpack to over {MOST_UNPACKED >> 30} GiB")
    count = 0
    for info in parts:
        rest = b""
        for piece in pieces_of(archive, info):
            text = rest + piece
            last = text.rfind(b"<", -LONGEST_TAG)
            end = last if last >= 0 and not TAG.match(text, last) else len(text)  # a tag may go on in the next piece
            rest = text[end:]
            for place in sorted(found.start() for word in words for found in re.finditer(word, text[:end])):
                if (count := count + 1) > MOST_TAGS:
                    raise BadFile(f"it is past a limit: it mentions locks over {MOST_TAGS:,} times")
                start = text.rfind(b"<", max(place - LONGEST_TAG, 0), place)
                if start >= 0 and (tag := TAG.match(text, start, start + LONGEST_TAG)) and tag.end() > place:
                    attributes = ATTRIBUTE.findall(tag[2].decode(errors="replace"))
                    yield info, tag[1].decode(), {name: html.unescape(value) for name, _, value in attributes}
