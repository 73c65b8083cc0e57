"""The headers of LUKS 1 and 2, after their on-disk format specifications."""

from __future__ import annotations

import base64
import hashlib
import json
import struct
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

from .byte_ranges import peek, read_at, size_of
from .lock import BadFile, CutShort

MAGIC, SECOND_MAGIC, SECTOR = b"LUKS\xba\xbe", b"SKUL\xba\xbe", 512
LUKS1, LUKS1_SLOT, LUKS1_SLOTS, UNUSED = struct.Struct(">8x32s32s32sII20s32sI40x"), struct.Struct(">II32sII"), 8, 0xDEAD
LUKS2, BINARY_HEADER, CHECKSUM = struct.Struct(">6sHQQ48x32s"), 4096, slice(448, 512)
HEADER_SIZES = [16384 << doubling for doubling in range(9)]  # the second header follows the first
LUKS2_SLOTS = 32


class KeySlot(NamedTuple):
    """A key slot, as the header describes it."""

    number: int
    kdf: str
    costs: str
    salt: bytes
    cipher: str  # with its mode
    key_size: int
    offset: int  # of the key material
    stripes: int
    stripe_hash: str
    volume_key_size: int
    digest_hash: str
    digest_rounds: int
    digest_salt: bytes
    digest: bytes
    data_offset: int | None  # None if the data is elsewhere, or under another cipher


class Header(NamedTuple):
    """The slots that can open a volume."""

    slots: list[KeySlot]
    faults: dict[int, str]  # why the slots with these numbers can't be read
    note: str = ""


def has_second_header(file: BinaryIO, start: int) -> bool:
    """Return whether the second header of LUKS 2 lies behind this place."""
    return any(peek(file, start + size, 8) == SECOND_MAGIC + b"\0\2" for size in HEADER_SIZES)


def _name(field: bytes) -> str:
    return field.partition(b"\0")[0].decode("latin-1").lower()


def _luks1(file: BinaryIO, start: int) -> Header:
    data = read_at(file, start, LUKS1.size + LUKS1_SLOTS * LUKS1_SLOT.size)
    cipher, mode, hash_, data_sector, size, digest, digest_salt, digest_rounds = LUKS1.unpack_from(data)
    cipher, hash_ = f"{_name(cipher)}-{_name(mode)}", _name(hash_)
    of_volume = hash_, size, hash_, digest_rounds, digest_salt, digest, data_sector * SECTOR or None
    slots = [
        KeySlot(number, f"pbkdf2-{hash_}", str(rounds), salt, cipher, size, sector * SECTOR, stripes, *of_volume)
        for number, (state, rounds, salt, sector, stripes) in enumerate(LUKS1_SLOT.iter_unpack(data[LUKS1.size :]))
        if state != UNUSED
    ]
    return Header(slots, {})


def _sound_copies(file: BinaryIO, start: int) -> Iterator[tuple[int, int, bytes]]:
    """Yield each header of LUKS 2 that fits its checksum: its count of updates, its place, and its JSON."""
    for place in (0, *HEADER_SIZES):
        if not (fields := peek(file, start + place, LUKS2.size)):
            return
        magic, version, size, updates, hash_ = LUKS2.unpack(fields)
        if (
            magic != (SECOND_MAGIC if place else MAGIC)
            or version != 2
            or size not in HEADER_SIZES
            or place not in (0, size)
        ):
            continue
        data = bytearray(read_at(file, start + place, size))
        checksum, data[CHECKSUM] = data[CHECKSUM], bytes(64)
        if _name(hash_) in ("sha1", "sha256", "sha512") and checksum.startswith(
            hashlib.new(_name(hash_), data).digest()
        ):
            yield updates, place, bytes(data[BINARY_HEADER:].partition(b"\0")[0])


def _luks2_slot(number: int, metadata: Any) -> KeySlot | None:
    """Return a slot, or None if it holds no key to the data."""
    slot = metadata["keyslots"][str(number)]
    if slot["type"] == "reencrypt":
        return None
    (digest,) = (each for each in metadata["digests"].values() if str(number) in each["keyslots"])
    if not digest["segments"]:
        return None
    kdf, area, splitter, segment = slot["kdf"], slot["area"], slot["af"], metadata["segments"][digest["segments"][0]]
    if (slot["type"], area["type"], splitter["type"], digest["type"]) != ("luks2", "raw", "luks1", "pbkdf2"):
        raise ValueError
    is_pbkdf2 = kdf["type"] == "pbkdf2"
    is_alike = segment.get("encryption") == area["encryption"] and segment.get("iv_tweak") == "0"
    return KeySlot(
        number,
        f"pbkdf2-{kdf['hash'].lower()}" if is_pbkdf2 else kdf["type"].lower(),
        f"{kdf['iterations']:d}" if is_pbkdf2 else f"m={kdf['memory']:d},t={kdf['time']:d},p={kdf['cpus']:d}",
        base64.b64decode(kdf["salt"]),
        area["encryption"].lower(),
        int(area["key_size"]),
        int(area["offset"]),
        int(splitter["stripes"]),
        splitter["hash"].lower(),
        int(slot["key_size"]),
        digest["hash"].lower(),
        int(digest["iterations"]),
        base64.b64decode(digest["salt"]),
        base64.b64decode(digest["digest"]),
        (int(segment["offset"]) or None) if is_alike and "integrity" not in segment else None,
    )


def _luks2(file: BinaryIO, start: int) -> Header:
    if not (copies := list(_sound_copies(file, start))):
        if size_of(file) < start + HEADER_SIZES[0]:
            raise CutShort
        raise BadFile("it is damaged: neither of its headers matches its checksum")
    try:
        metadata = json.loads(max(copies, key=lambda copy: copy[0])[2])
        numbers = [number for number in range(LUKS2_SLOTS) if str(number) in metadata["keyslots"]]
    except (ValueError, TypeError, KeyError, RecursionError):
        raise BadFile("it is damaged: its list of key slots can't be read") from None
    header = Header([], {}, "Its first header is damaged, so the second is used." if copies[0][1] else "")
    for number in numbers:
        try:
            header.slots.extend(filter(None, [_luks2_slot(number, metadata)]))
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError):
            header.faults[number] = "it is damaged, or of an unknown type"
    return header


def read_header(file: BinaryIO, start: int) -> Header:
    """Return the header of the volume that begins here."""
    head = read_at(file, start, 8)
    if (version := int.from_bytes(head[6:])) == 1 and head.startswith(MAGIC):
        return _luks1(file, start)
    if version != 2 and not has_second_header(file, start):
        raise BadFile(f"it has version {version}, which keysift doesn't support")
    return _luks2(file, start)
