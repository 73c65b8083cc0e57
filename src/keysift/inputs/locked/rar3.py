"""Archives of RAR 3 and 4: an encrypted header, or else the member that tests passwords best."""

from __future__ import annotations

import itertools
import struct
from collections.abc import Generator
from typing import BinaryIO, NamedTuple

from ...errors import Unprovable
from ...formats.files.rar import rar3
from ...formats.files.rar.clues import BLOCK, HEAD
from ...formats.files.rar.libarchive import library
from ...formats.files.rar.rar3_host import (
    BEST,
    END,
    FILE,
    FILE_FIELDS,
    HAS_DATA,
    HEADER,
    LARGE,
    MAIN,
    SALT_SIZE,
    SERVICE,
    SIGNATURE,
    STORED,
    Member,
    header_is_sound,
    opener,
)
from . import rar_members
from . import rar_parts as parts
from .byte_ranges import Span, read_at, size_of
from .lock import BadFile, CutShort, Lock, Reader
from .other_passwords import only_tried

VOLUME, HEADERS_ENCRYPTED = 0x01, 0x80  # flags of the main header
HAS_NEXT_VOLUME = 0x01  # of the end header
LACKS_START, LACKS_END, ENCRYPTED, OLD_COMMENT, SOLID, SALTED = 0x01, 0x02, 0x04, 0x08, 0x10, 0x400  # of a member's
FIRST_WITH_AES = 29  # as a version
LONGEST_HEADER = 1 << 13  # with a name of 2,048 characters, in two encodings
HASHCAT_PACKED, HASHCAT_SIZE = 320 << 10, 640 << 10  # its largest member
MOST_COMPARED, COMPARED_BYTES = 32, 1 << 16  # other members that a found password is tried on, and how far


class _Header(NamedTuple):
    """What a member's header says."""

    member: Member
    flags: int
    version: int  # of RAR that it needs


Stored = rar_members.Member[_Header]


def _header_lock(file: BinaryIO, path: str, start: int, volume: bool) -> Lock:
    """Return the lock of an archive with encrypted headers.

    All headers have one salt. So if it stands before the last block, that is the end header, which is known.
    """
    salt, data = read_at(file, start, SALT_SIZE), parts.blocks_at(file, start + SALT_SIZE, LONGEST_HEADER)
    last = read_at(file, size_of(file) - SALT_SIZE - BLOCK, SALT_SIZE + BLOCK)
    if len(data) <= HEADER.size + FILE_FIELDS.size:
        raise CutShort
    if last.startswith(salt) and not volume:
        return Lock("rar3", rar3.header_line(salt, last[SALT_SIZE:]))
    caveat = "hashcat needs the usual end header, which a volume or a cut archive lacks"
    return Lock(
        "rar3", rar3.header_line(salt, data), note=rar_members.missing_before(path) if volume else "", caveat=caveat
    )


def _member(header: bytes, flags: int) -> tuple[_Header, str]:
    """Return what a member's header says, and its name."""
    end = HEADER.size + FILE_FIELDS.size + 8 * bool(flags & LARGE)
    if len(header) < end:
        raise BadFile("a member's header is damaged")
    packed_size, size, _, crc, _, version, method, name_size, _ = FILE_FIELDS.unpack_from(header, HEADER.size)
    packed_high, high = struct.unpack_from("<II", header, end - 8) if flags & LARGE else (0, 0)
    salt = header[end + name_size :][:SALT_SIZE] if flags & SALTED else b""
    name = header[end : end + name_size].partition(b"\0")[0].decode(errors="replace")  # UTF-16 may follow
    return _Header(Member(salt, crc, packed_high << 32 | packed_size, high << 32 | size, method), flags, version), name


def _whole(stored: Stored) -> Member:
    return stored.header.member._replace(packed_size=stored.packed_size)


def _obstacle(stored: Stored) -> str | None:
    """Return why a member can't test a password, or None if it can."""
    member, (_, flags, version) = _whole(stored), stored.header
    if version < FIRST_WITH_AES or not flags & SALTED:
        return "it uses the cipher of RAR 2 or older, which keysift lacks; try cRARk, or a program that drives unrar"
    if not stored.is_whole:
        return rar_members.SPLIT
    if not member.size:
        return parts.EMPTY
    if flags & SOLID and member.method != STORED:
        return parts.SOLID
    if max(member.size, member.packed_size) > rar3.LARGEST:
        return f"a member's size is past the limit of {rar3.LARGEST >> 30:,} GB"
    whole = member.packed_size >= (member.size if member.method == STORED else 1) and not member.packed_size % BLOCK
    sound = whole and len(member.salt) == SALT_SIZE and STORED <= member.method <= BEST
    return None if sound else "a member's header is damaged"


def _header_at(file: BinaryIO, start: int) -> tuple[int, int, bytes]:
    """Return the kind, the flags and the bytes of the header at `start`."""
    _, kind, flags, size = HEADER.unpack(read_at(file, start, HEADER.size))
    header = read_at(file, start, max(size, HEADER.size))
    # RAR 2 kept comments inside these headers, and outside their CRC. Its other kinds have rules of their own.
    checked = kind == SERVICE or (kind == MAIN and not flags & 2) or (kind == FILE and not flags & OLD_COMMENT)
    if size < HEADER.size or not MAIN <= kind <= END or (checked and not header_is_sound(header)):
        raise BadFile(f"the header at byte {start:,} is damaged")
    return kind, flags, header


def _volume(file: BinaryIO, path: str, start: int) -> Generator[Stored | None, None, bool]:
    """Read a volume, as a `VolumeReader` does."""
    start, length = start + len(SIGNATURE), size_of(file)
    while True:
        kind, flags, header = _header_at(file, start)
        data, size = start + len(header), int.from_bytes(header[HEADER.size :][:4], "little") * bool(flags & HAS_DATA)
        if kind in (FILE, SERVICE):
            described, name = _member(header, flags)
            size = described.member.packed_size
        if (start := data + size) > length:
            raise CutShort
        if kind == FILE and flags & ENCRYPTED:
            ends = bool(flags & LACKS_START), bool(flags & LACKS_END)
            yield rar_members.Member(described, name, described.member.salt, [Span(path, data, size)], *ends)
        else:
            yield None
        if kind == END or start == length:
            return kind == END and bool(flags & HAS_NEXT_VOLUME)


def _pass_rate(member: Member) -> float:
    """Return the share of wrong passwords that get past the kernel."""
    if member.method != STORED:
        return 3e-5 if member.method < rar3.FIRST_WITH_PPM else 1 / 8
    return 2.0**-32 if member.packed_size <= rar3.ROOM else parts.padding_pass_rate(member.size)


def _rank(member: Member) -> tuple[bool, float]:
    """Return a sort key. The best member can be proven here, and leaves the host the least to do."""
    unprovable = member.method != STORED and library() is None
    return unprovable, parts.host_work(_pass_rate(member), member.packed_size)


def _fits(stored: Stored, password: bytes) -> bool:
    """Return whether the password opens a small member, or what is quick to check of a larger one."""
    if obstacle := _obstacle(stored):
        raise Unprovable(obstacle)
    member, data = _whole(stored), stored.data
    end = data.read(max(data.size - HEAD, 0), HEAD)
    if member.size <= COMPARED_BYTES:
        return member.opens(password, itertools.islice(parts.chunks(data), 2 + len(data.spans)), end)
    if member.method != STORED:
        return member.starts_soundly(password, parts.chunks(data), COMPARED_BYTES)
    if not (padding := -member.size % BLOCK):
        raise Unprovable("only its whole data could tell")
    return opener(password, member.salt)(end).endswith(bytes(padding))


def _member_lock(archive: rar_members.Archive[_Header]) -> Lock:
    best = archive.best(_obstacle, lambda each: _rank(_whole(each)))
    member, whole = _whole(best), best.data
    # A solid member is unpacked from the state that the one before leaves, and RAR packs them all at once.
    others = [
        each for each in archive.members if each is not best and _obstacle(each) not in (parts.EMPTY, parts.SOLID)
    ]
    size, hints = member.packed_size, [only_tried(best.name)] * bool(others)
    if STORED < member.method < rar3.FIRST_WITH_PPM:
        hints.append("If text compression was forced (rar -mct+), run its extracted line with 35 as the last field.")
    caveat = "hashcat takes no member this large" * (size > HASHCAT_PACKED or member.size > HASHCAT_SIZE)
    ends = [(0, size)] if size <= HASHCAT_PACKED else [(0, HEAD), (size - HEAD, HEAD)]
    data = b"".join(whole.read(*end) for end in ends)

    def prove(password: bytes) -> bool:
        return member.opens(password, parts.chunks(whole), data)

    def remark(password: bytes) -> str:
        return rar_members.remark(others, MOST_COMPARED, lambda other: _fits(other, password))

    note = parts.notes(archive.note, parts.slow_note(_pass_rate(member)))
    return Lock("rar3", rar3.member_line(member, data), prove, note, remark, caveat, " ".join(hints))


def starts_archive(head: bytes) -> bool:
    first = head.removeprefix(SIGNATURE)
    return len(first) >= HEADER.size and first[2] == MAIN and header_is_sound(first)


def locks_at(file: BinaryIO, path: str, start: int) -> list[Lock]:
    """Return the lock of the archive whose signature is at `start`."""
    kind, flags, header = _header_at(file, start + len(SIGNATURE))
    if kind != MAIN:
        raise BadFile("its main header is missing")
    if flags & HEADERS_ENCRYPTED:
        return [_header_lock(file, path, start + len(SIGNATURE) + len(header), bool(flags & VOLUME))]
    archive = rar_members.Archive(path, _volume)
    if flags & VOLUME:
        archive.read_volumes(start, SIGNATURE, starts_archive)
    else:
        archive.read_alone(file, start)
    return [_member_lock(archive)]


READER = Reader(
    "a RAR 3 archive", lambda head: head.startswith(SIGNATURE), lambda file, path, _: locks_at(file, path, 0)
)
