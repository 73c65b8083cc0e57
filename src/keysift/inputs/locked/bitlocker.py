"""BitLocker volumes, BitLocker To Go, and a block of their metadata alone."""

from __future__ import annotations

import functools
import struct
import uuid
import zlib
from collections.abc import Iterator
from typing import BinaryIO

from ...formats.files.disks.bitlocker import KEY_ENTRY, MAC, NONCE, ROUNDS, SALT, Protector, opens
from ...job import Job
from .byte_ranges import read_at, size_of
from .lock import BadFile, Lock, Reader, any_of

SIGNATURE, TO_GO, VISTA_JUMP = b"-FVE-FS-", b"MSWIN4.1", b"\xeb\x52\x90"
IDENTIFIERS = [
    uuid.UUID(each).bytes_le
    for each in ("4967d63b-2e29-4ad8-8399-f6a339e3d001", "92a84d3b-dd80-4d0e-9e4e-b1e3284eaed8")
]
IDENTIFIER_AT, TO_GO_IDENTIFIER_AT = 160, 424  # the places of the metadata's three copies follow it
BLOCK_HEADER, METADATA_HEADER, LONGEST_BLOCK, MOST_PASSWORDS = 64, 48, 1 << 16, 32
ENTRY = struct.Struct("<HHHH")  # its size, its type, its value's type, and a version
STRETCH_KEY, ENCRYPTED_KEY, MASTER_KEY = 3, 5, 8  # types of values
CLEAR_KEY, PASSWORD = 0, 0x2000
PROTECTIONS = {
    0x100: "the computer's TPM",
    0x200: "a startup key (a .BEK file)",
    0x400: "the TPM with a startup key",
    0x500: "the TPM with a PIN, which only that TPM can test",
    0x800: "a recovery password, whose 48 random digits can't be guessed",
    0x1000: "a smart card or a certificate",
}
SUSPENDED = "its protection is suspended, so it opens without a password"
WHERE_TO_LOOK = (
    "Look for its recovery key in the owner's Microsoft account, in Entra ID or Active Directory, or on paper"
)


def recognises(head: bytes) -> bool:
    is_to_go = head[3:11] == TO_GO and head[TO_GO_IDENTIFIER_AT : TO_GO_IDENTIFIER_AT + 16] in IDENTIFIERS
    return is_to_go or (SIGNATURE in (head[:8], head[3:11]) and b"\0" in head)


def _places(file: BinaryIO, start: int) -> list[int]:
    """Return where the copies of the metadata begin."""
    if read_at(file, start, 8) == SIGNATURE:
        return [start]
    sector = read_at(file, start, 512)
    at = TO_GO_IDENTIFIER_AT if sector[3:11] == TO_GO else IDENTIFIER_AT
    if sector.startswith(VISTA_JUMP) and sector[at : at + 16] not in IDENTIFIERS:
        raise BadFile(f"it is from Windows Vista, whose BitLocker has no passwords. {WHERE_TO_LOOK}")
    return [start + place for place in struct.unpack_from("<3Q", sector, at + 16)]


def _copies(file: BinaryIO, start: int) -> Iterator[tuple[bool, bytes]]:
    """Yield the entries of each copy of the metadata, after whether it fits its checksum."""
    size, places = size_of(file), _places(file, start)
    if min(places) + BLOCK_HEADER + METADATA_HEADER > size:
        raise BadFile(
            f"it is cut short: its keys lie {min(places):,} bytes from the start, in the {LONGEST_BLOCK:,} after"
        )
    for place in (place for place in places if place < size):
        block = read_at(file, place, min(LONGEST_BLOCK, size - place))
        if block.startswith(SIGNATURE):
            end, length = 16 * int.from_bytes(block[8:10], "little"), int.from_bytes(block[64:68], "little")
            is_sound = block[end + 4 : end + 8] == zlib.crc32(block[:end]).to_bytes(4, "little")
            yield is_sound and end > 0, block[BLOCK_HEADER + METADATA_HEADER : BLOCK_HEADER + length]


def _entries(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield each entry's type of value, and the value."""
    at = 0
    while at + ENTRY.size <= len(data):
        size, _, kind, _ = ENTRY.unpack_from(data, at)
        if size < ENTRY.size:
            return
        yield kind, data[at + ENTRY.size : at + size]
        at += size


def _protector(properties: bytes) -> Protector | None:
    values = dict(_entries(properties))
    salt, encrypted = values.get(STRETCH_KEY, b"")[4 : 4 + SALT], values.get(ENCRYPTED_KEY, b"")
    if len(salt) != SALT or len(encrypted) != NONCE + MAC + KEY_ENTRY or not any(encrypted[NONCE : NONCE + MAC]):
        return None
    return Protector(salt, ROUNDS, encrypted[:NONCE], encrypted[NONCE:])


def _why_no_password(protections: list[int]) -> str:
    if CLEAR_KEY in protections:
        return SUSPENDED
    if PASSWORD in protections or not protections:
        return "it is damaged: no password's key can be read from its metadata"
    names = dict.fromkeys(PROTECTIONS.get(each, "a protector of another kind") for each in protections)
    return f"it has no password. It opens with {'; or '.join(names)}. {WHERE_TO_LOOK}"


def volume_lock(file: BinaryIO, start: int = 0, partition: str = "") -> Lock:
    """Return the lock of the volume that begins here. `partition` names it, if it is a part of a disk."""
    copies = list(_copies(file, start))
    sound = [entries for is_sound, entries in copies if is_sound]
    values = (entry for entries in sound or [entries for _, entries in copies] for entry in _entries(entries))
    keys = [(int.from_bytes(key[26:28], "little"), key[28:]) for kind, key in values if kind == MASTER_KEY and key[28:]]
    protections = [protection for protection, _ in keys]
    protectors = dict.fromkeys(filter(None, (_protector(rest) for protection, rest in keys if protection == PASSWORD)))
    if not protectors:
        raise BadFile(_why_no_password(protections) if sound else _why_no_password([]))
    if len(protectors) > MOST_PASSWORDS:
        raise BadFile(f"it has more passwords than the limit of {MOST_PASSWORDS}")
    remark = f"it opens {partition}" * bool(partition)
    locks = [
        Lock("bitlocker", each.line, prove=functools.partial(opens, text=each.line), remark=lambda _: remark)
        for each in protectors
    ]
    doubt = "" if sound else "No copy of its metadata matches its checksum; if the key is damaged, no password fits it."
    suspended = f"{SUSPENDED.capitalize()}." * (CLEAR_KEY in protections)
    return any_of(locks, note=doubt or suspended, hint=doubt)


def _locks(file: BinaryIO, _path: str, _job: Job) -> list[Lock]:
    return [volume_lock(file)]


READER = Reader("a BitLocker volume", recognises, _locks)
