"""7z archives. The lock is the encrypted header if there is one, and otherwise the stream that is cheapest to prove."""

from __future__ import annotations

import functools
import struct
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import BinaryIO

from ...errors import InputError, Unprovable
from ...formats.files import unpacking
from ...formats.files.sevenzip import streams
from ...formats.files.sevenzip.sevenzip import ROOM, STARTS, rests_on_padding
from ...formats.files.sevenzip.streams import BLOCK, COPY, Stream
from .byte_ranges import SLOW, read_at
from .lock import BadFile, CutShort, Lock, Reader
from .other_passwords import compare
from .sevenzip_header import DAMAGED, HEADER, MAIN_STREAMS, Folder, Step, read_header
from .volumes import SEVENZIP, Volumes, volumes_of

SIGNATURE, START_SIZE = SEVENZIP, 32
LARGEST_HEADER = 1 << 27
LONGEST_INLINE = 1 << 22  # of data in a line
MOST_RANKED = 1000  # folders
# Once a password is found, it is tried on so many other blocks, for so many bytes of each and rounds of keys in all.
MOST_COMPARED, COMPARED_BYTES, COMPARED_ROUNDS = 200, 1 << 16, 1 << 24
UNKNOWN_HEADER_METHOD = "its header is packed with a method that keysift lacks"
DELETE_OPENED = "delete the files that this one opens from a copy of the archive (`7z d`), and give keysift the copy"
AES = bytes.fromhex("06f10701")
CODERS = {
    "00": COPY,
    "030101": streams.LZMA,
    "21": streams.LZMA2,
    "030401": streams.PPMD,
    "040202": streams.BZIP2,
    "040108": streams.DEFLATE,
    "040109": streams.DEFLATE64,
    "04f71101": streams.ZSTD,
}
FILTERS = {
    "03030103": 1,
    "0303011b": streams.BCJ2,
    "03030205": 3,
    "03030401": 4,
    "03030501": 5,
    "03030701": 6,
    "03030805": 7,
    "03": streams.DELTA,
}


def starts_archive(head: bytes) -> bool:
    return head.startswith(SIGNATURE) and zlib.crc32(head[12:START_SIZE]).to_bytes(4, "little") == head[8:12]


def _stream_of(steps: list[Step], folder: Folder, packed: int, cipher: bytes = b"\0") -> Stream:
    """Return a folder's stream, without its data.

    `steps` are those after the cipher, and `cipher` is that one's properties.
    """
    flags, lengths = cipher.ljust(2, b"\0")[:2]
    salt_end = 2 + (flags >> 7) + (lengths >> 4)
    iv_end = salt_end + (flags >> 6 & 1) + (lengths & 15)
    if len(cipher) != (iv_end if flags & 0xC0 else 1):
        raise BadFile(DAMAGED)
    if flags & 63 > streams.MOST_POWER:
        raise BadFile(f"its key takes 2^{flags & 63} rounds; the limit is 2^{streams.MOST_POWER}")
    stream = Stream(
        power=flags & 63,
        salt=cipher[2:salt_end],
        iv=cipher[salt_end:].ljust(BLOCK, b"\0"),
        packed=packed,
        length=packed,
        data=b"",
        tail=b"",
        size=folder.first_size,
        crc=folder.first_crc,
    )
    rest = [step.coder for step in steps if step.coder.method != b"\0"]
    if rest and rest[0].method.hex() not in FILTERS:
        method, properties, _ = rest.pop(0)
        stream = replace(stream, coder=CODERS.get(method.hex(), streams.OTHER_CODER), properties=properties)
    if len(rest) == 1 and rest[0].method.hex() in FILTERS:
        return replace(stream, filter=FILTERS[rest[0].method.hex()], filter_properties=rest[0].properties)
    return replace(stream, filter=streams.OTHER_FILTER) if rest else stream


@dataclass(frozen=True)
class _EncryptedStream:
    """An encrypted stream, and its place in the archive."""

    volumes: Volumes
    start: int
    stream: Stream
    is_header: bool

    def rank(self) -> tuple[int, ...]:
        """Return a sort key, lowest for the stream that proves a password most surely and cheaply."""
        stream = self.stream
        padding = stream.packed - stream.length if rests_on_padding(stream) else BLOCK
        return (
            not stream.provable,
            not stream.provable_on_host,
            padding < 2,
            stream.size < 4,
            -padding * (not stream.provable),
            stream.size,
        )

    def ciphertext(self) -> unpacking.Pieces:
        return self.volumes.pieces(self.start, self.start + self.stream.packed)

    def prove(self, password: bytes) -> bool:
        stream = self.stream
        key = streams.derive_key(password, stream.salt, stream.power)
        if self.is_header and stream.decodable and stream.size <= LARGEST_HEADER:
            return self._is_header(streams.unpacked(key, stream, self.ciphertext()))
        if not streams.key_opens(key, stream, self.ciphertext, whole=True):
            return False
        if stream.coder == COPY and not streams.is_padded(key, stream):
            raise Unprovable("it gives the right CRC but odd padding, as 1 wrong password in 4 billion does")
        return True

    def _is_header(self, pieces: unpacking.Pieces) -> bool:
        """Return whether the data is a header. Its structure is further evidence, and all there is if it has no CRC."""
        try:
            header = b"".join(pieces)
            if self.stream.crc is not None:
                return (header[:1], header[-1:], zlib.crc32(header)) == (bytes([HEADER]), b"\0", self.stream.crc)
            return header[:2] == bytes([HEADER, MAIN_STREAMS]) and bool(read_header(header)[0])
        except (unpacking.Garbled, BadFile):
            return False

    def with_tail(self) -> Stream:
        size = min(self.stream.packed, 2 * BLOCK)
        tail = self.stream.iv + self.volumes.read(self.start + self.stream.packed - size, size)
        return replace(self.stream, tail=tail[-2 * BLOCK :])

    def fits(self, key: bytes) -> bool:
        """Return whether a key opens a small first file, or the start of a larger one. It may raise `Unprovable`."""
        stream = self.with_tail()
        if stream.provable_on_host and stream.size <= COMPARED_BYTES:
            return streams.key_opens(key, stream, self.ciphertext, whole=True)
        if stream.provable_on_host and stream.coder != COPY:
            start = replace(stream, size=COMPARED_BYTES)
            return unpacking.is_sound(streams.unpacked(key, start, self.ciphertext()))
        if not stream.padding:
            raise Unprovable("only its whole data could tell")
        return streams.is_padded(key, stream)

    def header_in(self, key: bytes) -> list[Folder]:
        """Return the folders that this stream lists, which is the encrypted header."""
        _check_header_size(self.stream.size)
        if not self.stream.decodable:
            raise BadFile(UNKNOWN_HEADER_METHOD)
        return read_header(b"".join(streams.unpacked(key, self.stream, self.ciphertext())))[0]

    def lock(self, file: BinaryIO, hint: str, remark: Callable[[bytes], str]) -> Lock:
        stream = self.with_tail()
        needed = stream.packed
        if stream.provable and stream.coder != streams.BZIP2:  # the first file is enough, even if it grew in packing
            spare = stream.size // 8 + 1024 if stream.coder != COPY or stream.filter else 0
            needed = min(needed, -(-(stream.size + spare) // BLOCK) * BLOCK)
        too_long, by_padding = needed > LONGEST_INLINE, rests_on_padding(stream)
        caveat = "" if stream.provable else "hashcat may be unable to unpack this data"
        if too_long:
            caveat = "the data is too long for a line, so hashcat can't use it; give keysift the archive itself"
        unspellable = stream.crc is None or stream.coder >= streams.OTHER_CODER
        if by_padding and (too_long or unspellable or needed < stream.packed):
            line, caveat = stream.spell_tail(), "only the padding fits into the line; hashcat doesn't take that"
        elif too_long:
            line = replace(stream, data=read_at(file, self.start, ROOM)).spell()
        else:
            data, length = read_at(file, self.start, needed), min(stream.length, needed)
            length = min(length, stream.size) if stream.coder == COPY and not stream.filter else length
            line = replace(stream, data=data, packed=needed, length=length).spell()
        if by_padding and stream.padding:
            hint = f"The search took it that the data is padded with zeros, as 7-Zip does it. {hint}".strip()
        note = SLOW if by_padding and stream.coder not in STARTS and stream.padding < 2 else ""
        return Lock("7z", line, replace(self, stream=stream).prove, note=note, remark=remark, caveat=caveat, hint=hint)


def _is_locked(folder: Folder) -> bool:
    """Return whether one of a folder's coders is a cipher. The numbers of all ciphers start alike."""
    return any(len(coder.method) > 1 and coder.method[0] == AES[0] for coder in folder.coders)


def _encrypted(volumes: Volumes, base: int, folder: Folder, is_header: bool) -> _EncryptedStream:
    (cipher, *steps), (offset, packed) = folder.steps(0), folder.places[0]
    if cipher.coder.method != AES:
        raise BadFile("it is encrypted in a way that keysift lacks: not with 7-Zip's AES as the last step")
    if packed % BLOCK or cipher.size > packed:
        raise BadFile(DAMAGED)
    if base + offset + packed > volumes.size:
        raise CutShort
    stream = replace(_stream_of(steps, folder, packed, cipher.coder.properties), length=cipher.size)
    if stream.coder == COPY and not stream.filter and stream.size > stream.length:
        raise BadFile(DAMAGED)
    return _EncryptedStream(volumes, base + offset, stream, is_header)


def _unpacked_header(volumes: Volumes, base: int, folder: Folder) -> bytes:
    offset, packed = folder.places[0]
    stream = _stream_of(folder.steps(0), folder, packed)
    _check_header_size(stream.size)
    if base + offset + packed > volumes.size:
        raise CutShort
    if not stream.decodable or stream.filter:
        raise BadFile(UNKNOWN_HEADER_METHOD)
    pieces = volumes.pieces(base + offset, base + offset + packed)
    try:
        header = b"".join(streams.decoded(stream.coder, stream.properties, pieces, stream.size))
    except unpacking.Garbled:
        raise BadFile(DAMAGED) from None
    if len(header) != stream.size or stream.crc not in (None, zlib.crc32(header)):
        raise BadFile(DAMAGED)
    return header


def _check_header_size(size: int) -> None:
    if size > LARGEST_HEADER:
        raise BadFile(f"its header has {size:,} bytes; the limit is {LARGEST_HEADER:,}")


def _header(file: BinaryIO, volumes: Volumes, start: int) -> bytes:
    head = read_at(file, start, START_SIZE)
    if not any(head[8:]):
        raise BadFile("it is cut short: it was never finished")
    if not starts_archive(head):
        raise BadFile(DAMAGED)
    offset, size, crc = struct.unpack("<QQI", head[12:])
    if start + START_SIZE + offset + size > volumes.size:
        raise volumes.cut_short("its header is missing. If it is split, its volumes must end in .001, .002 and so on")
    _check_header_size(size)
    header = read_at(file, start + START_SIZE + offset, size)
    if zlib.crc32(header) != crc:
        raise BadFile(DAMAGED)
    return header or bytes([HEADER])


def _remark(tried: _EncryptedStream, base: int, others: Sequence[Folder], password: bytes) -> str:
    """Return whether some other blocks have another password than the one found."""
    rounds = 0

    @functools.cache
    def key(salt: bytes, power: int) -> bytes:
        nonlocal rounds
        if rounds >= COMPARED_ROUNDS:
            raise Unprovable("it would take too long")
        rounds += 1 << power
        return streams.derive_key(password, salt, power)

    def fits(numbered: tuple[int, Folder]) -> bool:
        block = _encrypted(tried.volumes, base, numbered[1], is_header=False)
        return block.fits(key(block.stream.salt, block.stream.power))

    if tried.is_header:
        try:
            others = tried.header_in(key(tried.stream.salt, tried.stream.power))
        except (BadFile, InputError, Unprovable, unpacking.Garbled):
            return "Its header can't be read, so its files weren't checked against it; some may have another password."
    blocks = [
        (number, folder)
        for number, folder in enumerate(others)
        if _is_locked(folder) and folder.first_size and base + folder.places[0][0] != tried.start
    ]
    return compare(blocks, MOST_COMPARED, fits, lambda each: f"those in block {each[0]} of `7z l -slt`", DELETE_OPENED)


def locks_at(file: BinaryIO, path: str, start: int) -> list[Lock]:
    """Return the lock of the archive whose signature is at `start`."""
    volumes = volumes_of(path)
    (folders, encoded), base = read_header(_header(file, volumes, start)), start + START_SIZE
    if encoded and not _is_locked(folders[0]):
        folders, encoded = read_header(_unpacked_header(volumes, base, folders[0]))
        if encoded:
            raise BadFile(DAMAGED)
    locked = list(filter(_is_locked, folders))
    if not locked:
        raise BadFile("it is not encrypted")
    smallest = sorted((folder for folder in locked if folder.first_size), key=lambda folder: folder.first_size)
    choices = [_encrypted(volumes, base, folder, encoded) for folder in smallest[:MOST_RANKED]]
    if not (usable := [choice for choice in choices if choice.stream.length]):
        raise BadFile("all that is encrypted in it is empty")
    hint = "Only one block was tried; files that were added later may have another password." * (len(locked) > 1)
    best = min(usable, key=_EncryptedStream.rank)
    return [best.lock(file, hint, functools.partial(_remark, best, base, folders))]


READER = Reader("a 7z archive", lambda head: head.startswith(SIGNATURE), lambda file, path, _: locks_at(file, path, 0))
