"""7z. A kernel derives the key, and tries it on the start of each target's stream. Most archives have no salt."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace

from ....compiler import Array, Bytes, Value, Var, Word, any_bits, bswap, cast, join, loop, minimum, select, when, word
from ....native.packing import PasswordRules
from ....primitives import crc32, deflate
from ....primitives.aes import Aes
from ....primitives.repeated import hash_of_repeats
from ....primitives.sha2 import sha256
from ...definition import Filter, Format, first_of
from ...record import Numbers, Record
from ...references import cbc_encryptor
from ...spellings import Tagged
from ...strength import of_rounds
from .streams import (
    BLOCK,
    BZIP2,
    COPY,
    DEFLATE,
    LONGEST_SALT,
    LZMA,
    LZMA2,
    MOST_POWER,
    PPMD,
    Stream,
    derive_key,
    key_opens,
    key_opens_tail,
    read_stream,
)

ROOM = 1 << 14  # for data: the largest stored file whose CRC a kernel checks
# A record's digest, in words. The tail and the data each begin with the block that comes before.
TEST, PADDING, AVAILABLE, WANTED, WANTED_MASK, TAIL = range(6)
DATA = TAIL + 8
DIGEST_SIZE = 4 * DATA + BLOCK + ROOM
# Even, so that no near miss is another test.
BY_START, BY_CRC, BY_LZMA2, BY_DEFLATE, BY_CRC_OR_PADDING = range(0, 10, 2)
# A stream's first word, and a mask. A range coder starts with a zero, and LZMA's first symbol is a literal.
STARTS = {LZMA: (0, 0x80FF), PPMD: (0, 0xFF), BZIP2: (0x00685A42, 0x00FFFFFF)}


def rests_on_padding(stream: Stream) -> bool:
    """Return whether nothing but the padding keeps wrong passwords from the host."""
    if stream.coder == COPY:
        return bool(stream.filter) or stream.crc is None or stream.size > ROOM
    return not stream.decodable


def _packed(stream: Stream, padding: int) -> bytes:
    test, available, (wanted, mask) = BY_START, 1, STARTS.get(stream.coder, (0, 0))
    if stream.coder == COPY and not rests_on_padding(stream) and stream.size <= len(stream.data):
        test, available, wanted = BY_CRC, stream.size, stream.crc or 0
        if stream.may_be_tail:
            test, padding = BY_CRC_OR_PADDING, stream.padding
    elif stream.coder == DEFLATE:
        test, available = BY_DEFLATE, min(stream.length, len(stream.data), deflate.WINDOW)
    elif stream.coder == LZMA2:
        shortened = stream.length % BLOCK == 0 and stream.length >= stream.size  # perhaps, to what one file needs
        test, wanted = BY_LZMA2, 0xFFFFFFFF if shortened else min(stream.length, 0xFFFFFFFF)
    head = struct.pack("<5I32s", test, padding, available, wanted, mask, stream.tail)
    return (head + stream.iv + stream.data[:ROOM]).ljust(DIGEST_SIZE, b"\0")


def _may_be_lzma2(start: Sequence[Word], length: Word) -> Word:
    """Return whether the data may be LZMA2.

    The first chunk resets the dictionary, and fits into the stream's `length`.
    """
    head, rest = bswap(start[0]), bswap(start[1])
    stored = (head >> 24 == 1) & ((head >> 8 & 0xFFFF) + 4 <= length)
    properties, packed = rest >> 16 & 0xFF, (head & 0xFF) << 8 | rest >> 24
    valid = (properties < 225) & (properties % 9 + properties // 9 % 5 <= 4)
    return stored | ((head >> 24 >= 0xE0) & valid & (packed + 7 <= length) & (rest & 0xFF80 == 0))


def _matches(key: Bytes, read: Callable[[Value], Word]) -> Word:
    cipher, test, available = Aes(key), read(TEST), read(AVAILABLE)

    def decrypted(start: Value) -> list[Word]:
        block = cipher.decrypt([read(start + 4 + k) for k in range(4)])
        return [item ^ read(start + k) for k, item in enumerate(block)]

    fits, register, window = Var(0), Var(crc32.START), Array(deflate.WINDOW // 4)
    for block in loop(available + BLOCK - 1 >> 4):
        window.write(decrypted(DATA + 4 * block), 4 * block % (deflate.WINDOW // 4))
        for i in loop(BLOCK * block, minimum(BLOCK * block + BLOCK, available)):
            register.value = crc32.crc32_byte(register.value, window[i % deflate.WINDOW >> 2] >> (i & 3) * 8)
    for kind, verdict in (
        (BY_START, (window[0] ^ read(WANTED)) & read(WANTED_MASK) == 0),
        (BY_CRC, ~register.value == read(WANTED)),
        (BY_LZMA2, _may_be_lzma2(window.read(2), read(WANTED))),
    ):
        fits.value |= cast((test == kind) & verdict, 32)
    with when(test == BY_DEFLATE):
        byte_at = Bytes(window.__getitem__, available, deflate.WINDOW).byte
        fits.value = cast(deflate.may_be_deflate(byte_at, available, word(0, 1), word(deflate.UNKNOWN_SIZE)), 32)
    last = Bytes.of_words(decrypted(TAIL))
    stray = any_bits(select(read(PADDING) + i >= BLOCK, last.byte(i), 0) for i in range(BLOCK))
    either = (test == BY_CRC_OR_PADDING) & ((~register.value == read(WANTED)) | (stray == 0))
    return either | ((fits.value != 0) & (stray == 0))


def _parse(text: bytes) -> Record:
    stream = read_stream(text)
    return Record(_packed(stream, stream.padding if rests_on_padding(stream) else 0), stream.salt, (stream.power,))


def _confirm(password: bytes, text: bytes) -> bool:
    stream = read_stream(text)
    key = derive_key(password, stream.salt, stream.power)
    if stream.may_be_tail:
        return key_opens_tail(key, stream)
    return key_opens(key, stream, lambda: [stream.data], whole=len(stream.data) == stream.packed)


def _samples(password: bytes, salt: bytes, numbers: Numbers) -> list[bytes]:
    """Return made-up targets. Each has a long padding, since some tests alone let wrong passwords pass."""
    import lzma

    key, iv, text = derive_key(password, salt, numbers[0]), bytes(range(BLOCK)), b"A sample, a sample. " * 2
    blank = Stream(power=0, salt=salt, iv=iv, packed=0, length=0, data=b"", tail=b"", size=40, crc=zlib.crc32(text))

    def sample(coder: int, packed: bytes) -> bytes:
        padded = packed + bytes(-len(packed) % BLOCK + BLOCK)
        data = cbc_encryptor(key, iv)(padded)
        stream = replace(blank, coder=coder, data=data, tail=data[-2 * BLOCK :], packed=len(data), length=len(packed))
        return _packed(stream, 7)

    def raw(filter_id: int) -> bytes:
        return lzma.compress(text, lzma.FORMAT_RAW, filters=[{"id": filter_id, "preset": 0}])

    kinds = {COPY: text, LZMA: raw(lzma.FILTER_LZMA1), LZMA2: raw(lzma.FILTER_LZMA2)}
    last = cbc_encryptor(key, iv)(bytes(BLOCK))
    tail = replace(blank, data=last, tail=iv + last, packed=BLOCK, length=4, size=4, may_be_tail=True)
    return [*(sample(*kind) for kind in (kinds | {DEFLATE: zlib.compress(text, wbits=-15)}).items()), _packed(tail, 0)]


FORMATS = [
    Format(
        name="7z",
        mode=11600,
        title="7-Zip",
        spellings=[Tagged(rb"\$7z\$", _parse)],
        strength=lambda costs: of_rounds(1 << costs["power"], 1 << 19),
        cost_names=("power",),
        compute=lambda password, salt: hash_of_repeats(sha256, join(salt.data, password), salt.numbers[0]),
        digest_size=DIGEST_SIZE,
        reference=first_of(_samples),
        matches=_matches,
        samples=_samples,
        check=Filter(_confirm),
        password_rules=PasswordRules(utf16=True),
        kernel_hints=sha256.kernel_hints,
        longest_salt=LONGEST_SALT,
        slow=True,
        cost=lambda numbers: sha256.cost * (1 + (24 << numbers[0]) / 64),  # for a password of 8 characters
        cheapest=(3,),
        usual=(19,),
        example=b"$7z$2$19$0$$16$c2f76213c6879145db7f105d2c2fa214$3798293999$16$11$5c956c5e11eb87f"
        b"7e2b569b771b5e07f$7$00",
        limits=f"up to 2^{MOST_POWER} rounds; salt up to {LONGEST_SALT} bytes",
    )
]
