"""LUKS volumes, and their headers alone. Any key slot opens the volume."""

from __future__ import annotations

import functools
from typing import BinaryIO

from ...formats.files.disks.luks_host import opens
from ...formats.files.disks.luks_lines import INEXACT, LONGEST_VOLUME_KEY, OWN_TAG, SECTOR, STRIPES, Slot, read_slot
from ...formats.record import BadHash
from ...job import Job
from .byte_ranges import read_at, size_of
from .lock import BadFile, Lock, Reader, any_of
from .luks_header import MAGIC, KeySlot, read_header

OWN_LINE = "hashcat's line needs the usual hashes and a first sector with data in it, so this line is keysift's own"


def _line(tag: bytes, *fields: object) -> bytes:
    return tag + "$".join(f.hex() if isinstance(f, bytes) else str(f) for f in fields).encode("ascii", "replace")


def _for_hashcat(file: BinaryIO, start: int, described: KeySlot, slot: Slot) -> bytes:
    """Return hashcat's line for a slot, or nothing if hashcat can't use it."""
    offset, size = described.data_offset, described.key_size
    is_usual = size == described.volume_key_size and size in (16, 32, 64) and described.stripes == STRIPES
    if not is_usual or slot.format.endswith("mixed") or not offset or not 0 < offset <= size_of(file) - start - SECTOR:
        return b""
    if not any(sector := read_at(file, start + offset, SECTOR)):
        return b""
    version = (2, described.kdf) if described.kdf.startswith("argon2") else (1,)
    cipher = described.cipher.split("-", 1)
    fields = described.stripe_hash, *cipher, 8 * size, described.costs, slot.salt, slot.material, sector
    return _line(b"$luks$", *version, *fields)


def _lock(file: BinaryIO, start: int, slot: KeySlot, of_partition: str) -> Lock:
    if not (0 < slot.stripes <= STRIPES and 0 < slot.volume_key_size <= LONGEST_VOLUME_KEY and slot.offset > 0):
        raise BadFile("it is damaged: its key material has an impossible size or place")
    material = read_at(file, start + slot.offset, slot.stripes * slot.volume_key_size)
    cipher, _, mode = slot.cipher.replace(":", "-").partition("-")
    derivation = slot.kdf, slot.stripe_hash, slot.digest_hash, cipher, mode, 8 * slot.key_size, slot.costs, slot.salt
    digest = 8 * slot.volume_key_size, slot.digest_rounds, slot.digest_salt, slot.digest
    parsed = read_slot(line := _line(OWN_TAG, *derivation, material, *digest))
    exported = _for_hashcat(file, start, slot, parsed)
    return Lock(
        parsed.format,
        line,
        prove=functools.partial(opens, text=line),
        remark=lambda _: f"it opens key slot {slot.number}{of_partition}",
        caveat=INEXACT if exported else OWN_LINE,
        exported=exported,
    )


def volume_lock(file: BinaryIO, start: int = 0, partition: str = "") -> Lock:
    """Return the lock of the volume that begins here. `partition` names it, if it is a part of a disk."""
    header, locks, of_partition = read_header(file, start), [], f" of {partition}" * bool(partition)
    faults = dict(header.faults)
    for slot in header.slots:
        try:
            locks.append(_lock(file, start, slot, of_partition))
        except (BadFile, BadHash) as error:
            faults[slot.number] = str(error)
    if not locks:
        raise BadFile(next(iter(faults.values()), "it has no key slot in use, so no password opens it"))
    left_out = [f"Key slot {number}{of_partition} is not searched: {why}." for number, why in sorted(faults.items())]
    several = f"Each guess is tried on {len(locks)} key slots{of_partition}." * (len(locks) > 1)
    return any_of(locks, note=" ".join(filter(None, [header.note, several, *left_out])), hint=" ".join(left_out))


def _locks(file: BinaryIO, _path: str, _job: Job) -> list[Lock]:
    return [volume_lock(file)]


READER = Reader("a LUKS volume", lambda head: head.startswith(MAGIC), _locks)
