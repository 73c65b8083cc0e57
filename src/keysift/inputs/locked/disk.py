"""Whole disks with encrypted partitions, and LUKS volumes whose start is overwritten."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import BinaryIO

from ...job import Job
from . import bitlocker, luks
from .byte_ranges import peek, size_of
from .lock import BadFile, Lock, Reader
from .luks_header import MAGIC, has_second_header
from .partitions import partition_starts

MOST_KEY_SLOTS = 128  # on one disk


def _reader_at(file: BinaryIO, start: int) -> tuple[str, Callable[[BinaryIO, int, str], Lock]] | None:
    """Return what the volume that begins here is, if it is encrypted, and the function that reads it."""
    head = peek(file, start, 512)
    if bitlocker.recognises(head):
        return bitlocker.READER.title, bitlocker.volume_lock
    return (luks.READER.title, luks.volume_lock) if head.startswith(MAGIC) or has_second_header(file, start) else None


def _locks(file: BinaryIO, _path: str, _job: Job) -> list[Lock]:
    """Return a lock for each encrypted partition, as each has a password of its own."""
    starts, locks, faults = partition_starts(file), list[Lock](), []
    for start, number in (starts | {0: 0}).items():
        if found := _reader_at(file, start):
            (title, read), name = found, f"partition {number}" if start else ""
            try:
                lock = read(file, start, name)
            except BadFile as error:
                faults.append(f"{name or 'it'} is {title}, and {error}")
                continue
            locks.append(replace(lock, note=f"{(name or 'it').capitalize()} is {title}. {lock.note}".strip()))
            if sum(len(each.ways_in) for each in locks) > MOST_KEY_SLOTS:
                raise BadFile(f"it has more key slots than the limit of {MOST_KEY_SLOTS}")
    if not locks and faults:
        raise BadFile("; ".join(faults))
    if not locks and any(0 < start < size_of(file) for start in starts):
        raise BadFile("none of its partitions is a LUKS or BitLocker volume")
    if faults:
        left_out = " ".join(f"Not searched: {fault}." for fault in faults)
        locks[0] = replace(locks[0], note=f"{locks[0].note} {left_out}", hint=f"{locks[0].hint} {left_out}".strip())
    return locks


READER = Reader("a disk", lambda head: b"\0" in head or not head.isascii(), _locks, last=True)
