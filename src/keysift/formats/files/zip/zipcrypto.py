"""ZipCrypto. A kernel turns the password into the cipher's keys, and tries them on each target.

A member's check byte passes 1 wrong password in 256. So the kernel goes on to the other members' check bytes, and
then into one member's data.
"""

from __future__ import annotations

import struct
import zlib
from collections.abc import Callable, Sequence

from ....backends.variants import KernelHints
from ....compiler import Bytes, Value, Var, Word, cast, loop, loop_while, when
from ....primitives import crc32, deflate
from ....primitives.zipcrypto import Cipher, keys_of
from ...definition import Filter, Format
from ...record import Record
from ...spellings import Tagged
from ...strength import OUTDATED_LOCK
from .zipcrypto_members import (
    BZIP2,
    DEFLATE,
    DEFLATE64,
    HEADER,
    LZMA,
    MOST_MEMBERS,
    STORED,
    XZ,
    ZSTD,
    HostCipher,
    Member,
    Totals,
    opens,
    read_members,
    require_proof,
)

ROOM = 1 << 14  # for data: the largest stored member whose CRC a kernel checks
# A record's digest, in words: for each member its header and its two check values, then these, then the data of the
# first member, which is the one that the kernel looks into.
MEMBER_WORDS = 4
COUNT, CHECK_MASK, TEST, AVAILABLE, IS_WHOLE, SIZE, WANTED, WANTED_MASK, DATA = range(
    MEMBER_WORDS * MOST_MEMBERS, MEMBER_WORDS * MOST_MEMBERS + 9
)
IS_DEFLATE64 = WANTED_MASK  # deflated data needs no mask
DIGEST_SIZE = 4 * DATA + ROOM
BY_START, BY_CRC, BY_DEFLATE = range(3)
# A stream's first word, and a mask.
STARTS = {
    BZIP2: (0x00685A42, 0x00FFFFFF),
    LZMA: (0x00050000, 0xFFFF0000),
    ZSTD: (0xFD2FB528, 0xFFFFFFFF),
    XZ: (0x587A37FD, 0xFFFFFFFF),
}


def data_test(member: Member) -> int | None:
    """Return how a kernel can check the member's data."""
    if member.method in (DEFLATE, DEFLATE64) and len(member.data) > HEADER:
        return BY_DEFLATE
    if member.method == STORED and member.totals and HEADER < len(member.data) <= HEADER + ROOM:
        return BY_CRC
    return BY_START if member.method in STARTS and len(member.data) >= HEADER + 4 else None


def _packed(members: Sequence[Member]) -> bytes:
    def weakness(member: Member) -> tuple[bool, bool, int]:
        return data_test(member) is None, len(member.data) < HEADER + 4, -len(member.data) * (member.method != STORED)

    members = sorted(members, key=lambda member: (*weakness(member), len(member.data)))
    main, test = members[0], data_test(members[0])
    data = main.data[HEADER:][: deflate.WINDOW if test == BY_DEFLATE else ROOM]
    size, crc = main.totals or (deflate.UNKNOWN_SIZE, 0)
    whole = main.totals is not None and len(main.data) == HEADER + len(data)
    wanted = STARTS[main.method] if test == BY_START else (crc, main.method == DEFLATE64)
    headers = b"".join(member.data[:HEADER] + struct.pack("<2H", *member.checks) for member in members)
    facts = len(members), main.check_mask, test or BY_START, len(data), whole, min(size, deflate.UNKNOWN_SIZE), *wanted
    return (headers.ljust(4 * COUNT, b"\0") + struct.pack("<8I", *facts) + data).ljust(DIGEST_SIZE, b"\0")


def _matches(keys: Bytes, read: Callable[[Value], Word]) -> Word:
    def passes_header(cipher: Cipher, start: Value) -> Word:
        plain = [cipher.decrypt(read(start + i // 4) >> i % 4 * 8) for i in range(HEADER)]
        end, checks, mask = plain[-1] << 8 | plain[-2], read(start + 3), read(CHECK_MASK)
        return ((end ^ checks) & mask == 0) | ((end ^ checks >> 16) & mask == 0)

    def byte_at(place: Word) -> Word:
        return cipher.decrypt(read(DATA + (place >> 2)) >> (place & 3) * 8)

    cipher, fits = Cipher(keys.words()), Var(0)
    with when(passes_header(cipher, 0), rare=True):
        fits.value, number = 1, Var(1, counter=True)
        with loop_while(lambda: (fits.value != 0) & (number.value < read(COUNT))):
            fits.value = cast(passes_header(Cipher(keys.words()), number.value * MEMBER_WORDS), 32)
            number.value += 1
        with when(fits.value != 0):
            fits.value = _data_fits(byte_at, read)
    return fits.value != 0


def _data_fits(byte_at: Callable[[Word], Word], read: Callable[[Value], Word]) -> Word:
    test, fits = read(TEST), Var(0)
    with when(test == BY_START):
        start = Var(0)
        for i in loop(4):
            start.value |= byte_at(i) << 8 * i
        fits.value = cast((start.value ^ read(WANTED)) & read(WANTED_MASK) == 0, 32)
    with when(test == BY_CRC):
        register = Var(crc32.START)
        for i in loop(read(AVAILABLE)):
            register.value = crc32.crc32_byte(register.value, byte_at(i))
        fits.value = cast(~register.value == read(WANTED), 32)
    with when(test == BY_DEFLATE):
        whole, is_64 = read(IS_WHOLE) != 0, read(IS_DEFLATE64) != 0
        fits.value = cast(deflate.may_be_deflate(byte_at, read(AVAILABLE), whole, read(SIZE), is_64), 32)
    return fits.value


def _confirm(password: bytes, text: bytes) -> bool:
    members = read_members(text)
    if not all(opens(password, member) for member in sorted(members, key=lambda member: len(member.data))):
        return False
    require_proof(members)
    return True


def _sample(password: bytes, method: int, text: bytes, packed: bytes) -> Member:
    crc = zlib.crc32(text)
    data = HostCipher(password).encrypt(struct.pack("<3I", crc, method, crc) + packed)
    return Member(method, (crc >> 16, crc >> 16), 1, data, Totals(len(text), crc))


def _deflated(password: bytes, text: bytes) -> Member:
    return _sample(password, DEFLATE, text, zlib.compress(text, wbits=-15))


def _reference(password: bytes, *_: object) -> bytes:
    return _packed([_deflated(password, b" ".join(b"%d" % (n * n) for n in range(60)))])


def _samples(password: bytes, *_: object) -> list[bytes]:
    stored = _sample(password, STORED, b"a stored member", b"a stored member")
    fixed = _deflated(password, b"In a short text, a short text has the fixed code.")
    longest_match = _sample(password, DEFLATE64, b"a" * 1004, bytes.fromhex("4b1c451f0000"))
    kinds = [stored], [fixed, stored], [_sample(password, BZIP2, b"?", b"BZh9")], [longest_match]
    return [_reference(password), *map(_packed, kinds)]


FORMATS = [
    Format(
        name="zipcrypto",
        mode=17225,
        aliases=(17200, 17210, 17220, 17230),
        title="ZIP with ZipCrypto",
        spellings=[Tagged(rb"\$pkzip2?\$", lambda text: Record(_packed(read_members(text))))],
        strength=OUTDATED_LOCK,
        compute=lambda password, _: keys_of(password),
        digest_size=DIGEST_SIZE,
        reference=_reference,
        matches=_matches,
        samples=_samples,
        check=Filter(_confirm),
        kernel_hints=KernelHints(banked=True),
        cost=lambda _: 4,
        example=b"$pkzip2$1*1*2*0*13*7*e2655def*0*0*0*13*713a*713a*74e9682dbcdea6a968f5224295cf0872417172*$/pkzip2$",
        limits=f"up to {MOST_MEMBERS} members, all with one password",
    )
]
