"""ZIP archives, with ZipCrypto or WinZip's AES.

Each member may have a password of its own, so a lock rests on one member wherever one is enough.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import BinaryIO

from ...errors import Unprovable
from ...formats.files import unpacking
from ...formats.files.zip import winzip
from ...formats.files.zip import zipcrypto_members as members
from ...formats.files.zip.zipcrypto import data_test
from ...formats.files.zip.zipcrypto_members import DECODERS, DEFLATE, DEFLATE64, HEADER, STORED, Member, Totals
from ...job import Job
from .byte_ranges import SLOW, check_within, read_at
from .lock import BadFile, Lock, Reader
from .other_passwords import compare, only_tried, quoted
from .volumes import Volumes, volumes_of
from .zip_directory import AES_METHOD, HAS_DESCRIPTOR, entries_of
from .zip_records import Entry, extra_field

STARTS = (b"PK\3\4", b"PK\5\6", b"PK\7\x08")  # with a member; empty; split
LOCAL_HEADER, AES_FIELD = struct.Struct("<4s2xHHH14xHH"), 0x9901
# Of data in a line. hashcat takes no more for ZipCrypto.
LONGEST_INLINE, LONGEST_AES_INLINE, PART = 320 << 10, 1 << 22, 1 << 10
LARGEST_LONE_STORED = 1 << 12  # past this, the check bytes of further members are much quicker than its CRC
FEWEST_UNDECODABLE = 4  # members that can't be unpacked: the check bytes of fewer would let a flood of passwords pass
MOST_COMPARED = 2000  # members that a password is tried on once it is found
COMPARED_BYTES = 256  # of each
METHODS = {1: "Shrink", 6: "Implode", 96: "WinZip's JPEG", 97: "WavPack", 98: "PPMd"}
COPY_OUT = "copy them to an archive of their own: zip --copy OLD.zip MEMBER --out NEW.zip"
CODE_PAGES = (
    "If the password has letters beyond ASCII, an old or Windows program may have stored it in a code page: try "
    "--encoding-to cp437, cp850, cp1252, cp866, cp1251, gbk or shift_jis."
)
TOO_LONG = "the member is too long for a line, so hashcat can't be exact with it; give keysift the archive itself"


@dataclass(frozen=True)
class _MemberData:
    """A member's stored bytes."""

    info: Entry
    start: int
    flags: int
    time: int

    @property
    def end(self) -> int:
        return self.start + self.info.packed_size


def _locate(file: BinaryIO, info: Entry) -> _MemberData:
    if info.place < 0:
        raise BadFile("it is damaged: its start is missing")
    signature, flags, _, time, name, extra = LOCAL_HEADER.unpack(read_at(file, info.place, LOCAL_HEADER.size))
    if signature != b"PK\3\4":
        raise BadFile("it is damaged: a member is not where its directory says")
    located = _MemberData(info, info.place + LOCAL_HEADER.size + name + extra, flags, time)
    check_within(file, located.end)
    return located


def _hint(tried: Sequence[Entry], count: int) -> str:
    if len(tried) > 1:
        names = ", ".join(quoted(info.name) for info in tried)
        assumed = f"The search took it that these members have the same password: {names}."
        return f"{CODE_PAGES} {assumed} If some have another password, {COPY_OUT}"
    return CODE_PAGES + f" {only_tried(tried[0].name)}" * (count > 1)


def _remark(
    volumes: Volumes, others: Sequence[Entry], fits: Callable[[BinaryIO, Entry, bytes], bool]
) -> Callable[[bytes], str]:
    """Return a function that says whether some of the other members have another password than the one found."""
    in_order = sorted(others, key=lambda info: info.place)

    def remark(password: bytes) -> str:
        with volumes.as_file() as file:
            return compare(
                in_order,
                MOST_COMPARED,
                lambda info: fits(file, info, password),
                lambda info: quoted(info.name),
                COPY_OUT,
            )

    return remark


def _suffices_alone(info: Entry) -> bool:
    """Return whether a kernel can refuse nearly all wrong passwords by this member, and quickly."""
    if info.method == STORED:
        return 4 <= info.size <= LARGEST_LONE_STORED
    return info.method in DECODERS and info.size >= 4


def _rank(info: Entry) -> tuple[bool, ...]:
    """Return a sort key, lowest for the member that tests passwords best.

    The structure of compressed data adds to the evidence of its CRC.
    """
    provable = info.method in DECODERS and info.size >= 4
    rich = info.method == DEFLATE and info.packed_size >= HEADER + 20
    return (
        not provable,
        info.method == DEFLATE64,
        not _suffices_alone(info),
        info.packed_size > LONGEST_INLINE,
        not rich,
    )


def _member(file: BinaryIO, located: _MemberData, most: int) -> Member:
    """Return a member with at most `most` bytes of its data, and with its totals in any case."""
    info = located.info
    if info.packed_size < HEADER or (info.method == STORED and info.packed_size != HEADER + info.size):
        raise BadFile("it is damaged: a member's sizes don't fit together")
    check = located.time if located.flags & HAS_DESCRIPTOR else info.crc >> 16
    data = read_at(file, located.start, info.packed_size if info.packed_size <= most else min(most, PART))
    return Member(info.method, (check, check), 1, data, Totals(info.size, info.crc))


def _fits_start(file: BinaryIO, info: Entry, password: bytes) -> bool:
    """Return whether the password opens a small member, or the start of a larger one."""
    small = info.packed_size <= COMPARED_BYTES and info.size <= members.LOOKED_AT
    member = _member(file, _locate(file, info), COMPARED_BYTES)
    return members.opens(password, member if small else replace(member, totals=None))


def _zipcrypto_lock(file: BinaryIO, volumes: Volumes, infos: list[Entry]) -> Lock:
    infos = sorted(infos, key=lambda info: (_rank(info), info.packed_size))
    best = infos[0]
    if not any(info.size for info in infos):
        raise BadFile("all that is encrypted in it is empty")
    decodable = any(info.method in DECODERS and info.size for info in infos)
    if not decodable and len(infos) < FEWEST_UNDECODABLE:
        method = max(infos, key=lambda info: info.size).method
        raise BadFile(f"it is packed with {METHODS.get(method, f'method {method}')}, which keysift lacks")
    places = [_locate(file, info) for info in infos[: members.MOST_MEMBERS]]
    main, *others = (_member(file, place, PART if n else LONGEST_INLINE) for n, place in enumerate(places))
    chosen = [main] if _suffices_alone(best) else [main, *others]

    def opens(password: bytes, number: int) -> bool:
        member, place = [main, *others][number], places[number]
        return members.opens(password, member, volumes.pieces(place.start + len(member.data), place.end))

    def prove(password: bytes) -> bool:
        if not all(members.passes_header(password, member) for member in chosen):
            return False
        tiny = best.size < 4
        if not all(opens(password, number) for number in range(len(chosen) if tiny else 1)):
            return False
        members.require_proof(chosen)
        # One wrong password in 2 ** 40 gives a stored member's CRC, and a GPU gets there within minutes.
        weak = len(chosen) == 1 and (best.method == STORED or best.packed_size < HEADER + 20)
        if weak and others and not any(opens(password, number) for number in range(1, len(places))):
            raise Unprovable(f"it fits only {quoted(best.name)}: by chance, or other members have another password")
        return True

    shown = [
        member if number == 0 and len(member.data) == best.packed_size else replace(member, totals=None)
        for number, member in enumerate(chosen)
    ]
    caveat = "" if shown[0].totals else TOO_LONG
    if best.method not in (STORED, DEFLATE):
        caveat = "hashcat takes only stored and deflated members"
    remark, hint = _remark(volumes, infos[1:], _fits_start), _hint(infos[: len(chosen)], len(infos))
    note = SLOW if len(chosen) < 3 and all(data_test(member) is None for member in shown) else ""
    return Lock("zipcrypto", members.spell(shown[::-1]), prove, note=note, remark=remark, caveat=caveat, hint=hint)


def _starts_as_deflate(key: bytes, start: bytes) -> bool:
    """Return whether this much of a deflated member is sound. The cipher's counter is little-endian, from 1."""
    from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

    counters = b"".join(number.to_bytes(16, "little") for number in range(1, len(start) // 16 + 1))
    stream = Cipher(algorithms.AES(key), modes.ECB()).encryptor().update(counters)
    plain = bytes(a ^ b for a, b in zip(start, stream, strict=False))
    return unpacking.is_sound(unpacking.inflate([plain], unpacking.PIECE))


def _sealed(file: BinaryIO, info: Entry) -> tuple[winzip.Sealed, int]:
    """Return an AES member without its data, and where that starts."""
    field, located = extra_field(info.extra, AES_FIELD), _locate(file, info)
    if len(field) < 7 or field[2:4] != b"AE" or not 1 <= field[4] <= 3:
        raise BadFile("it is damaged: a member doesn't say which AES it uses")
    salt_size = winzip.salt_size(field[4])
    start, end = located.start + salt_size + winzip.VERIFIER, located.end - winzip.MAC
    if start > end:
        raise BadFile("it is damaged: a member is too short for its salt and MAC")
    head, mac = read_at(file, located.start, start - located.start), read_at(file, end, winzip.MAC)
    return winzip.Sealed(field[4], head[:salt_size], head[salt_size:], end - start, b"", mac), start


def _aes_lock(file: BinaryIO, volumes: Volumes, infos: list[Entry]) -> Lock:
    info = min(infos, key=lambda info: info.packed_size)
    sealed, start = _sealed(file, info)
    inline = sealed.length <= LONGEST_AES_INLINE
    data = read_at(file, start, sealed.length if inline else min(sealed.length, PART))
    long_deflated = sealed.length > unpacking.PIECE and extra_field(info.extra, AES_FIELD)[5:7] == bytes([DEFLATE, 0])

    def prove(password: bytes) -> bool:
        keys = sealed.keys(password)
        if keys is None or (long_deflated and not _starts_as_deflate(keys.cipher, data[:PART])):
            return False
        return sealed.has_mac(keys, [data] if inline else volumes.pieces(start, start + sealed.length))

    line, caveat = (sealed._replace(data=data).spell(), "") if inline else (sealed.spell(), TOO_LONG)
    others = [other for other in infos if other is not info]
    remark = _remark(volumes, others, lambda file, other, password: bool(_sealed(file, other)[0].keys(password)))
    return Lock("winzip-aes", line, prove, remark=remark, caveat=caveat, hint=_hint([info], len(infos)))


def locks(file: BinaryIO, path: str, _: Job) -> list[Lock]:
    """Return one lock for each of the two schemes that the archive uses."""
    entries = entries_of(file, volumes := volumes_of(path))
    aes = [info for info in entries if info.method == AES_METHOD]
    old = [info for info in entries if info.method != AES_METHOD]
    zipcrypto_counts = bool(old) and (not aes or any(info.size for info in old))  # beside AES, empty ones don't
    found = [_zipcrypto_lock(file, volumes, old)] if zipcrypto_counts else []
    return found + ([_aes_lock(file, volumes, aes)] if aes else [])


READER = Reader("a ZIP archive", lambda head: head.removeprefix(b"PK00").startswith(STARTS), locks)
