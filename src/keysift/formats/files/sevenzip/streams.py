"""An encrypted stream of a 7z archive: its spelling in a line, and the exact check of a password."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ....errors import Unprovable
from ... import parsing, references
from ...record import BadHash
from .. import rare_decoders, unpacking
from ..unpacking import Pieces

BLOCK, LONGEST_SALT, MOST_POWER = 16, 16, 24
# A line's type is a coder plus 16 times a filter; or TAIL_ONLY, if the line has only the last block, for its padding.
COPY, LZMA, LZMA2, PPMD, BZIP2, DEFLATE, OTHER_CODER = 0, 1, 2, 3, 6, 7, 15
DEFLATE64, ZSTD = 16, 17  # a line has no number for these
NO_FILTER, BCJ2, DELTA, OTHER_FILTER = 0, 2, 9, 15
FILTERS = {1: "X86", 3: "POWERPC", 4: "IA64", 5: "ARM", 6: "ARMTHUMB", 7: "SPARC", DELTA: "DELTA"}
TAIL_ONLY = 128
JOHNS_DELTA = 8  # John's number for that filter, with any coder but COPY
TRUNCATED_PADDING = 4  # the scripts cut a line down to its last block only if that has this much padding
PROOF_PADDING = 6  # this many zero bytes are a verifier
LOOKAHEAD = 16  # a filter may need this much of the next file to get the end of the first right
BATCH = 1 << 14  # repeats that are hashed at a time
DECODERS: dict[int, Callable[[Pieces, int], Pieces]] = {
    COPY: unpacking.first,
    BZIP2: unpacking.unbzip2,
    DEFLATE: unpacking.inflate,
    DEFLATE64: rare_decoders.inflate64,
    ZSTD: unpacking.unzstd,
}


@dataclass(frozen=True, kw_only=True)
class Stream:
    """An encrypted stream of a 7-Zip archive, as its hash line describes it."""

    power: int  # the key takes 2 ** power rounds
    salt: bytes
    iv: bytes
    packed: int  # bytes of ciphertext
    length: int  # those less the padding
    data: bytes  # the ciphertext, or its start
    tail: bytes  # the last block and the one before, if they are known
    coder: int = COPY
    properties: bytes = b""
    filter: int = NO_FILTER
    filter_properties: bytes = b""
    size: int  # of the first file
    crc: int | None  # of that
    # The line's type doesn't tell whether its data is a whole stored file, or only the end of a stream.
    may_be_tail: bool = False

    @property
    def padding(self) -> int:
        """Count the bytes of padding that can be checked. 7-Zip makes them zero, but the format doesn't say so."""
        return self.packed - self.length if self.tail and self.packed - self.length <= BLOCK else 0

    @property
    def decodable(self) -> bool:
        if self.coder == LZMA:
            return unpacking.takes_lzma(self.properties)
        if self.coder == LZMA2:
            return len(self.properties) == 1 and self.properties[0] <= 40
        return self.coder in (COPY, BZIP2, DEFLATE)

    @property
    def provable(self) -> bool:
        return self.decodable and self.provable_on_host

    @property
    def provable_on_host(self) -> bool:
        """Whether the host can unpack the first file to its CRC, even if a kernel has only the padding to go by."""
        known = self.coder in (DEFLATE64, ZSTD) or (self.coder == LZMA and unpacking.is_lzma(self.properties))
        return (known or self.decodable) and self.crc is not None and self.filter in (NO_FILTER, *FILTERS)

    def spell(self) -> bytes:
        kind = self.coder | self.filter << 4
        fields = [self.packed, self.length, self.data.hex()]
        fields += [self.size, self.properties.hex()] if kind else []
        fields += [self.filter_properties.hex()] if self.filter_properties else []
        return self._line(kind, self.iv, fields)

    def spell_tail(self) -> bytes:
        return self._line(TAIL_ONLY, self.tail[:BLOCK], [BLOCK, BLOCK - self.padding, self.tail[BLOCK:].hex()])

    def _line(self, kind: int, iv: bytes, rest: list[object]) -> bytes:
        start = ["$7z", kind, self.power, len(self.salt), self.salt.hex(), BLOCK, iv.hex(), self.crc or 0]
        return "$".join(map(str, start + rest)).encode()


@functools.lru_cache(maxsize=16)
def read_stream(text: bytes) -> Stream:
    """Read a hash line.

    It is `$7z$type$power$length$salt$length$iv$crc$packed$length$data`, and if it is compressed, then
    `$size$properties`.
    """
    fields = text.split(b"$")[2:]
    if not 10 <= len(fields) <= 13:
        raise BadHash(f"{len(fields)} fields after $7z$ where there should be 10 to 13")
    kind, most = parsing.number(fields[0], "type", 0, 255), (1 << 64) - 1
    salt_length = parsing.number(fields[2], "salt's length", 0, LONGEST_SALT)
    iv_length = parsing.number(fields[4], "IV's length", 0, BLOCK)
    iv = parsing.limited(parsing.from_hex(fields[5], "IV"), "IV", BLOCK)[:iv_length].ljust(BLOCK, b"\0")
    packed, data = parsing.number(fields[7], "data's length", BLOCK, most), parsing.from_hex(fields[9], "data")
    if not data or len(data) % BLOCK or len(data) > packed:
        raise BadHash(f"the data has {len(data):,} bytes; it should have {packed:,}, in whole blocks of {BLOCK}")
    if kind & 15 in (LZMA, LZMA2, BZIP2, DEFLATE) and fields[10:11] == fields[8:9]:
        fields[8] = fields[7]  # 7z2john puts the file's size here when it picks a later block
    length = parsing.number(fields[8], "length without padding", kind != TAIL_ONLY, packed)
    if kind not in (COPY, TAIL_ONLY) and len(fields) == 10:
        raise BadHash("the size of the unpacked data is missing")
    (properties, more), (filter_properties, more_filters) = (
        field.partition(b",")[::2] for field in [*fields[11:], b"", b""][:2]
    )
    # Early scripts gave a truncated line the type of a stored file.
    like_a_tail = kind == COPY and packed == iv_length == BLOCK and packed - length >= TRUNCATED_PADDING
    filter_ = DELTA if kind >> 4 == JOHNS_DELTA and kind != TAIL_ONLY and filter_properties else kind >> 4
    return Stream(
        power=parsing.number(fields[1], "cost", 0, MOST_POWER),
        salt=parsing.from_hex(fields[3], "salt", salt_length) if salt_length else b"",
        iv=iv,
        packed=packed,
        length=length,
        data=data,
        tail=(iv + data[-2 * BLOCK :])[-2 * BLOCK :] if len(data) == packed else b"",
        coder=OTHER_CODER if kind == TAIL_ONLY or (more and not properties) else kind & 15,
        properties=parsing.from_hex(properties, "coder's properties"),
        filter=OTHER_FILTER if more or more_filters else filter_,
        filter_properties=parsing.from_hex(filter_properties, "filter's properties"),
        size=parsing.number(fields[10], "size", 1, most) if kind and len(fields) > 10 else length,
        crc=parsing.number(fields[6], "CRC", 0, 0xFFFFFFFF),
        may_be_tail=len(data) == packed and (kind == TAIL_ONLY or like_a_tail),
    )


def derive_key(password: bytes, salt: bytes, power: int) -> bytes:
    text, count, digest = salt + references.utf16(password), min(1 << power, BATCH), hashlib.sha256()
    rows = np.tile(np.frombuffer(text + bytes(8), np.uint8), count)
    counters = np.ndarray(count, "<u8", rows.data, len(text), len(text) + 8)
    counters[:] = np.arange(count)
    for _ in range((1 << power) // count):
        digest.update(rows.data)
        counters += count
    return digest.digest()


def is_padded(key: bytes, stream: Stream) -> bool:
    last = references.cbc_decryptor(key, stream.tail[:BLOCK])(stream.tail[BLOCK:]) if stream.padding else b""
    return not any(last[BLOCK - stream.padding :])


def decoded(coder: int, properties: bytes, pieces: Pieces, size: int) -> Pieces:
    if coder in (LZMA, LZMA2):
        return (rare_decoders.unlzma if coder == LZMA else unpacking.unlzma2)(pieces, size, properties)
    return DECODERS[coder](pieces, size)


def unpacked(key: bytes, stream: Stream, ciphertext: Pieces, lookahead: int = 0) -> Pieces:
    """Unpack the first file of a decodable stream. A filter that we lack is left out."""
    plain = unpacking.first(map(references.cbc_decryptor(key, stream.iv), ciphertext), stream.length)
    pieces = decoded(stream.coder, stream.properties, plain, stream.size + lookahead)
    if stream.filter not in FILTERS:
        return pieces
    import lzma

    settings, number = {"id": getattr(lzma, f"FILTER_{FILTERS[stream.filter]}")}, stream.filter_properties[:4]
    if stream.filter == DELTA:
        settings["dist"] = int.from_bytes(number[:1]) + 1
    elif number:
        settings["start_offset"] = int.from_bytes(number, "little")
    return unpacking.unfilter(pieces, stream.size, settings)


def key_opens(key: bytes, stream: Stream, ciphertext: Callable[[], Pieces], *, whole: bool) -> bool:
    """Return whether the key opens the stream. `whole` says that `ciphertext` gives all that the first file needs."""
    if stream.decodable or stream.provable_on_host:
        for lookahead in (0, LOOKAHEAD) if stream.filter in FILTERS else (0,):
            pieces = unpacked(key, stream, ciphertext(), lookahead)
            if stream.crc is not None and unpacking.has_crc(pieces, stream.size, stream.crc):
                return stream.coder != COPY or stream.size >= 4 or is_padded(key, stream)
        # LZMA has no end mark, and before a filter that we lack, its output may be shorter than the file.
        start = replace(stream, size=min(stream.size, stream.length // 2)) if stream.coder == LZMA else stream
        if (stream.provable_on_host and whole) or not unpacking.is_sound(unpacked(key, start, ciphertext())):
            return False
    padded = is_padded(key, stream)
    if padded and stream.padding >= PROOF_PADDING:
        return True
    if not padded and (stream.coder == COPY or not stream.decodable):
        return False
    raise Unprovable(
        "the line holds too little of the data; give keysift the archive itself"
        if stream.provable_on_host
        else "keysift can't unpack this data or has no CRC for it; try the password with `7z t`"
    )


def key_opens_tail(key: bytes, stream: Stream) -> bool:
    """Check a line that may be truncated: by its CRC if it is a whole stored file after all, or else by its padding."""
    stored = replace(stream, coder=COPY, filter=NO_FILTER, size=stream.length)
    if stream.length and key_opens(key, stored, lambda: [stream.data], whole=True):
        return True
    if not is_padded(key, stream):
        return False
    if stream.padding >= PROOF_PADDING:
        return True
    raise Unprovable(
        f"a truncated 7z line is checked by its padding, and under {PROOF_PADDING} bytes are no proof; "
        "give keysift the archive itself"
    )
