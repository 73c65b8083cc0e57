"""What the readers of keys share: blocks of base 64 in text, and locks that are whole in their lines."""

from __future__ import annotations

import binascii
import contextlib
import dataclasses
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import BinaryIO, NamedTuple

from ...formats.record import BadHash
from ...formats.registry import built_in
from ...formats.spellings import Tagged
from .byte_ranges import read_at, size_of
from .lock import BadFile, CutShort, Lock

LARGEST, MOST_LOCKS = 16 << 20, 100
NO_PASSWORD = "it has no password"
NO_MODE = "hashcat has no mode for it"
ON_HOST = "Only the host can test a password against it, so the search will be slow, even with a card."
WIDENED = (
    "OpenSSL before 1.1, and Java on some terminals, took each byte of a non-ASCII password for a character; "
    "to try that, add --encoding-from iso-8859-1"
)
BEGIN = re.compile(rb"-{4}[- ]BEGIN ([ -~]{1,80}?)[- ]-{4}")
HEADER = re.compile(rb"([\w-]+):(.*)")
# Outside a block, this makes the file a hash list. OpenSSL's remarks on a block don't.
HASH_LIKE = re.compile(rb"(?!\s|subject|issuer).*?(?:[0-9A-Fa-f]{32}|\$[\w-]{1,20}\$|\{[\w-]{1,20}\}\S{16})")


def has_line(start: bytes) -> Callable[[bytes], bool]:
    """Return a test of whether a head is text, in any encoding, with a line that begins as this pattern says."""
    pattern = rb"(?:[^\x01-\x08\x0e-\x1f]*[\r\n]|\xef\xbb\xbf|\xff\xfe|\xfe\xff|)[ \t]*(?:%b)" % start
    return lambda head: re.match(pattern, head.replace(b"\0", b"")) is not None


def whole(file: BinaryIO) -> bytes:
    if (size := size_of(file)) > LARGEST:
        raise BadFile(f"it is larger than the limit of {LARGEST >> 20} MiB")
    return read_at(file, 0, size)


def from_base64(text: bytes) -> bytes:
    try:
        return binascii.a2b_base64(
            (text := b"".join(text.split()).rstrip(b"=")) + b"=" * (-len(text) % 4), strict_mode=True
        )
    except binascii.Error:
        raise BadFile("it is damaged: its base 64 can't be read") from None


class Block(NamedTuple):
    """The text between a BEGIN line and its END line."""

    label: bytes
    headers: dict[bytes, bytes]
    lines: list[bytes]
    ended: bool

    def data(self) -> bytes:
        if not self.ended:
            raise CutShort
        has_checksum = bool(self.lines) and len(self.lines[-1]) == 5 and self.lines[-1].startswith(b"=")  # OpenPGP's
        return from_base64(b"".join(self.lines[: -1 if has_checksum else None]))


def blocks_in(lines: Iterable[bytes]) -> list[Block]:
    """Return the blocks of a text; or none, if it also has hashes."""
    blocks, inside = list[Block](), False
    for line in lines:
        text = line.strip()
        if begin := BEGIN.fullmatch(text):
            blocks.append(Block(begin[1], {}, [], ended=False))
            inside = True
        elif not inside:
            if HASH_LIKE.match(line):
                return []
        elif text.startswith((b"-----END ", b"---- END ")):
            blocks[-1], inside = blocks[-1]._replace(ended=True), False
        elif not blocks[-1].lines and (header := HEADER.match(text)):
            blocks[-1].headers[header[1]] = header[2].strip()
        elif text:
            blocks[-1].lines.append(text)
    return blocks


@contextlib.contextmanager
def refusing_damage() -> Iterator[None]:
    """Turn the errors of the lines' parsers, and of ASN.1 that isn't as expected, into `BadFile`."""
    try:
        yield
    except BadHash as error:
        raise BadFile(str(error)) from None
    except (ValueError, IndexError):
        raise BadFile("it is damaged or cut short") from None


def lock_for(name: str, line: bytes, *, on_host: bool = False, caveat: str = "", note: str = "") -> Lock:
    """Return a lock, unless its format refuses the line. `on_host` says that the kernel lets every password pass."""
    format_ = built_in().get(name)
    assert isinstance(format_.first_spelling, Tagged)
    with refusing_damage():
        format_.first_spelling.parse(line)
    caveat = NO_MODE if format_.mode is None else caveat
    return Lock(
        name,
        line,
        note=f"{note} {ON_HOST * on_host}".strip(),
        caveat=caveat,
        hint=WIDENED * format_.password_rules.utf16,
    )


def locks_among(readers: Sequence[Callable[[], list[Lock]]]) -> list[Lock]:
    """Return the locks of a file's keys. A key that can't be attacked is named; it is an error if all are so."""
    if len(readers) > MOST_LOCKS:
        raise BadFile(f"it holds more than the limit of {MOST_LOCKS} keys")
    locks, refusals = list[Lock](), dict[int, BadFile]()
    for number, read in enumerate(readers, 1):
        try:
            locks += read()
        except BadFile as error:
            refusals[number] = error
    if len(locks) > MOST_LOCKS:
        raise BadFile(f"it holds more than the limit of {MOST_LOCKS} keys")
    if refusals and not locks:
        raise min(refusals.values(), key=lambda error: str(error).startswith(NO_PASSWORD))
    if refusals:
        left_out = (f"Its item {number} is left out: {error}." for number, error in refusals.items())
        locks[0] = dataclasses.replace(locks[0], note=" ".join([locks[0].note, *left_out]).strip())
    return locks
