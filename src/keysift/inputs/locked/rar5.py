"""Archives of RAR 5 and later: the password's check value, or else an encrypted header or member."""

from __future__ import annotations

import functools
import hashlib
import hmac
import io
import itertools
import struct
import zlib
from collections.abc import Generator, Iterator
from dataclasses import replace
from typing import BinaryIO, NamedTuple

from ...errors import Unprovable
from ...formats.files.rar import rar5
from ...formats.files.rar.clues import BLOCK, HEAD, take_stored
from ...formats.files.rar.libarchive import library, unpack
from ...formats.references import cbc_decryptor
from . import rar_members
from . import rar_parts as parts
from .byte_ranges import Joined, Span, read_at, size_of
from .lock import BadFile, CutShort, Lock, Reader
from .other_passwords import only_tried

SIGNATURE = b"Rar!\x1a\x07\x01\x00"
MAIN, FILE, SERVICE, ENCRYPTION, END = range(1, 6)  # kinds of header
HAS_EXTRA, HAS_DATA, LACKS_START, LACKS_END = 0x01, 0x02, 0x08, 0x10  # a header's flags
VOLUME = HAS_NEXT_VOLUME = 0x01  # the main header's own, and the end header's
HAS_TIME, HAS_CRC, SIZE_UNKNOWN = 0x02, 0x04, 0x08  # a member's
SOLID, METHOD = 0x40, 0x380  # bits of its compression settings
CIPHER_RECORD, HASH_RECORD = 1, 2
HAS_CHECK, KEYED_CHECKSUMS = 0x01, 0x02  # a cipher's flags
LONGEST_HEADER = 2 << 20
# Once a password is found, it is tried on so many other members, for so many rounds of keys in all. Members without
# a check value are compared only up to this size.
MOST_COMPARED, COMPARED_ROUNDS, COMPARED_BYTES = 200, 1 << 23, 1 << 20
NO_CHECK = "hashcat needs the password's check value, which this archive lacks"


class _Fields:
    """A reader of a header's fields, one after another."""

    def __init__(self, data: bytes) -> None:
        self.data, self.place = data, 0

    def take(self, size: int) -> bytes:
        self.place += size
        if self.place > len(self.data):
            raise BadFile("a header is damaged")
        return self.data[self.place - size : self.place]

    def number(self) -> int:
        """Read a number that has seven bits in each byte, the lowest first."""
        value = 0
        for shift in range(0, 70, 7):
            byte = self.take(1)[0]
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                return value
        raise BadFile("a header is damaged")

    def records(self) -> Iterator[tuple[int, _Fields]]:
        while self.place < len(self.data):
            record = _Fields(self.take(self.number()))
            yield record.number(), record


def _build_header(*numbers: int, tail: bytes = b"") -> bytes:
    """Build a header of fewer than 128 bytes from its fields."""
    body = bytearray()
    for number in numbers:
        shifts = range(0, max(number.bit_length(), 1), 7)
        body += bytes(number >> shift & 0x7F | 0x80 * (shift != shifts[-1]) for shift in shifts)
    covered = bytes([len(body + tail)]) + body + tail
    return struct.pack("<I", zlib.crc32(covered)) + covered


class _Cipher(NamedTuple):
    """The encryption record of a member, or of the archive's headers."""

    flags: int
    log: int
    salt: bytes
    iv: bytes
    check: bytes  # empty if it is absent or damaged

    @staticmethod
    def read(fields: _Fields, iv_size: int) -> _Cipher:
        if version := fields.number():
            raise BadFile(f"it uses encryption version {version}, which keysift lacks")
        flags, log, salt, iv = fields.number(), fields.take(1)[0], fields.take(rar5.SALT_SIZE), fields.take(iv_size)
        if log > rar5.LARGEST_LOG:
            raise BadFile(f"its key takes 2^{log} rounds; the limit is 2^{rar5.LARGEST_LOG}")
        check, checksum = (fields.take(size * (flags & HAS_CHECK)) for size in (rar5.CHECK_SIZE, 4))
        sound = any(check) and hashlib.sha256(check).digest().startswith(checksum)
        return _Cipher(flags, log, salt, iv, check * sound)

    def lock(self) -> Lock:
        return Lock("rar5", rar5.check_line(self.salt, self.log, self.iv, self.check))

    def data_line(self, kind: str, size: int, data: bytes) -> bytes:
        return rar5.data_line(self.salt, self.log, self.iv, kind, size, data)


class _Checksums:
    """CRC-32, and BLAKE2sp: eight BLAKE2s hashes that take blocks in turn, and a ninth of their digests."""

    def __init__(self, size: int) -> None:
        self.crc, self.left, self._waiting = 0, size, b""
        self._leaves = [self._node(node_offset=i, last_node=i == 7) for i in range(8)]

    @staticmethod
    def _node(node_offset: int = 0, node_depth: int = 0, last_node: bool = True) -> hashlib.blake2s:
        return hashlib.blake2s(
            fanout=8, depth=2, inner_size=32, node_offset=node_offset, node_depth=node_depth, last_node=last_node
        )

    def take(self, chunk: bytes) -> None:
        self.left -= len(chunk)
        self.crc, data = zlib.crc32(chunk, self.crc), self._waiting + chunk
        end = len(data) // 512 * 512 if self.left else len(data)
        for i, leaf in enumerate(self._leaves):
            leaf.update(b"".join(data[start : start + 64] for start in range(64 * i, end, 512)))
        self._waiting = data[end:]

    def blake2(self) -> bytes:
        root = self._node(node_depth=1)
        root.update(b"".join(leaf.digest() for leaf in self._leaves))
        return root.digest()


class _Member(NamedTuple):
    """What an encrypted member's header says."""

    cipher: _Cipher
    packed_size: int
    size: int
    compression: int
    checksum: bytes  # a CRC or a BLAKE2sp digest

    @property
    def pass_rate(self) -> float:
        """The share of wrong passwords that get past the kernel, without a check value."""
        return 1e-6 if self.compression & METHOD else parts.padding_pass_rate(self.size)

    def rank(self) -> tuple[float, ...]:
        """Return a sort key. The best member has a check value, or else can be proven here with the least work."""
        compressed = bool(self.compression & METHOD)
        work = parts.host_work(self.pass_rate, self.packed_size)
        return (-1,) if self.cipher.check else (compressed and library() is None, work)

    def obstacle(self) -> str | None:
        """Return why the member can't test a password, or None if it can."""
        if not self.size:
            return parts.EMPTY
        if not self.checksum:
            return "it has neither a check value nor a checksum, so nothing proves a password"
        if self.compression & SOLID and self.compression & METHOD:
            return parts.SOLID
        whole = self.packed_size >= (1 if self.compression & METHOD else self.size) and not self.packed_size % BLOCK
        sound = whole and self.size < 1 << 63 and self.compression < 1 << 21
        return None if sound else "a member's header is damaged"

    def opens(self, password: bytes, data: Joined) -> bool:
        """Return whether the password decrypts the member to data with the right checksum."""
        salt, rounds, sums = self.cipher.salt, 1 << self.cipher.log, _Checksums(self.size)
        decrypt = cbc_decryptor(rar5.derive(password, salt, rounds), self.cipher.iv)
        plain = map(decrypt, parts.chunks(data))
        if self.compression & METHOD:
            member = _build_header(
                FILE, HAS_DATA, self.packed_size, 0, self.size, 0o100600, self.compression, 1, 1, tail=b"m"
            )
            headers = SIGNATURE + _build_header(MAIN, 0, 0) + member
            unpack(itertools.chain([headers], plain, [_build_header(END, 0, 0)]), self.size, sums.take)
        else:
            take_stored(plain, self.size, sums.take)
        ours = struct.pack("<I", sums.crc) if len(self.checksum) == 4 else sums.blake2()
        if self.cipher.flags & KEYED_CHECKSUMS:
            mac = hmac.digest(rar5.derive(password, salt, rounds + rar5.HASH_KEY_ROUNDS), ours, "sha256")
            ours = rar5.folded(mac, len(ours))
        return not sums.left and ours == self.checksum

    def lock(self, data: Joined) -> Lock:
        if self.cipher.check:
            return self.cipher.lock()
        size = min(self.packed_size, HEAD)
        kind, skipped = (rar5.COMPRESSED, 0) if self.compression & METHOD else (rar5.STORED, self.packed_size - size)
        line = self.cipher.data_line(kind, self.size, data.read(skipped, size))
        note = parts.slow_note(self.pass_rate)
        return Lock("rar5-data", line, lambda password: self.opens(password, data), note, caveat=NO_CHECK)


Stored = rar_members.Member[_Member]


def _header_at(file: BinaryIO, start: int) -> tuple[_Fields, int]:
    """Return the fields of the header at `start`, and where it ends."""
    lead = _Fields(read_at(file, start, 7))
    crc, size = lead.take(4), lead.number()
    covered = read_at(file, start + 4, lead.place - 4 + size) if size <= LONGEST_HEADER else b""
    if not covered or not rar5.is_sound(crc, covered):
        raise BadFile(f"the header at byte {start:,} is damaged")
    return _Fields(covered[lead.place - 4 :]), start + 4 + len(covered)


def _member(fields: _Fields, extra_size: int, packed_size: int) -> tuple[_Member, str] | None:
    """Return the member that a header describes and its name, or None if it isn't encrypted."""
    flags, size, _ = fields.number(), fields.number(), fields.number()
    fields.take(4 * bool(flags & HAS_TIME))
    checksum, compression = fields.take(4 * bool(flags & HAS_CRC)), fields.number()
    records = dict(_Fields(fields.data[-extra_size:] if extra_size else b"").records())
    if CIPHER_RECORD not in records:
        return None
    fields.number()  # the system
    name = fields.take(fields.number()).decode(errors="replace")
    if HASH_RECORD in records and records[HASH_RECORD].number() == 0:
        checksum = records[HASH_RECORD].take(32)
    cipher = _Cipher.read(records[CIPHER_RECORD], BLOCK)
    return _Member(cipher, packed_size, size, compression, b"" if flags & SIZE_UNKNOWN else checksum), name


def _common_fields(fields: _Fields) -> tuple[int, int, int, int]:
    """Read what every header starts with: its kind, its flags, and the sizes of its records and of its data."""
    kind, flags = fields.number(), fields.number()
    extra_size, size = (fields.number() if flags & bit else 0 for bit in (HAS_EXTRA, HAS_DATA))
    return kind, flags, extra_size, size


def _volume(file: BinaryIO, path: str, start: int) -> Generator[Stored | None, None, bool]:
    """Read a volume, as a `VolumeReader` does."""
    start += len(SIGNATURE)
    while True:
        fields, data = _header_at(file, start)
        kind, flags, extra_size, size = _common_fields(fields)
        start = data + size
        if kind == END:
            return bool(fields.number() & HAS_NEXT_VOLUME)
        if kind not in (FILE, SERVICE) or (found := _member(fields, extra_size, size)) is None:
            yield None
            continue
        member, name = found
        if start > size_of(file) and not member.cipher.check:
            raise CutShort
        ends = bool(flags & LACKS_START), bool(flags & LACKS_END)
        yield rar_members.Member(member, name, member.cipher.salt, [Span(path, data, size)], *ends)


def _whole(stored: Stored) -> _Member:
    return stored.header._replace(packed_size=stored.packed_size)


def _obstacle(stored: Stored) -> str | None:
    if stored.header.cipher.check:
        return None
    return _whole(stored).obstacle() if stored.is_whole else rar_members.SPLIT


def _remark(others: list[Stored], password: bytes) -> str:
    """Return whether some of the other members have another password than the one found."""
    rounds = 0

    def spend(log: int) -> None:
        nonlocal rounds
        if rounds >= COMPARED_ROUNDS:
            raise Unprovable("it would take too long")
        rounds += 1 << log

    def fits(stored: Stored) -> bool:
        member, cipher = _whole(stored), stored.header.cipher
        if not cipher.check and (_obstacle(stored) or max(member.size, member.packed_size) > COMPARED_BYTES):
            raise Unprovable("only its whole data could tell")
        spend(cipher.log)
        if not cipher.check:
            return member.opens(password, stored.data)
        key = rar5.derive(password, cipher.salt, (1 << cipher.log) + rar5.CHECK_ROUNDS)
        return rar5.folded(key, rar5.CHECK_SIZE) == cipher.check

    return rar_members.remark(others, MOST_COMPARED, fits)


def _member_lock(archive: rar_members.Archive[_Member]) -> Lock:
    best = archive.best(_obstacle, lambda each: _whole(each).rank())
    lock = _whole(best).lock(best.data)
    # Members with one check value have one password, so the first stands for all.
    distinct: dict[object, Stored] = {}
    for number, each in enumerate([best, *(each for each in archive.members if each is not best)]):
        if _obstacle(each) not in (parts.EMPTY, parts.SOLID):
            distinct.setdefault(each.header.cipher.check or number, each)
    others = list(distinct.values())[1:]
    note, hint = parts.notes(archive.note, lock.note), only_tried(best.name) * bool(others)
    return replace(lock, note=note, hint=hint, remark=functools.partial(_remark, others))


def starts_archive(head: bytes) -> bool:
    try:
        _header_at(io.BytesIO(head), len(SIGNATURE))
    except BadFile:
        return False
    return True


def locks_at(file: BinaryIO, path: str, start: int) -> list[Lock]:
    """Return the lock of the archive whose signature is at `start`."""
    fields, end = _header_at(file, start + len(SIGNATURE))
    kind, *_ = _common_fields(fields)
    if kind != ENCRYPTION:
        archive = rar_members.Archive(path, _volume)
        if kind == MAIN and fields.number() & VOLUME:
            archive.read_volumes(start, SIGNATURE, starts_archive)
        else:
            archive.read_alone(file, start)
        return [_member_lock(archive)]
    cipher, note = _Cipher.read(fields, 0)._replace(iv=read_at(file, end, BLOCK)), rar_members.missing_before(path)
    if cipher.check:
        return [replace(cipher.lock(), note=note)]
    data = parts.blocks_at(file, end + BLOCK, rar5.LONGEST_HEADER)
    return [Lock("rar5-data", cipher.data_line(rar5.HEADER, 0, data), note=note, caveat=NO_CHECK)]


READER = Reader(
    "a RAR 5 archive", lambda head: head.startswith(SIGNATURE), lambda file, path, _: locks_at(file, path, 0)
)
