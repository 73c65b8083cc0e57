"""Programs with a ZIP, 7z or RAR archive at their end."""

from __future__ import annotations

import re
from typing import BinaryIO

from ...formats.files.rar.rar3_host import SIGNATURE as RAR3_SIGNATURE
from ...job import Job
from . import rar3, rar5, sevenzip, zip
from .lock import HEAD, BadFile, Lock, Reader
from .rar_members import LARGEST_PROGRAM
from .zip_records import end_of

# The program may hold the signature too, so the header after it must be sound.
KINDS = {
    sevenzip.SIGNATURE: (sevenzip.starts_archive, sevenzip.locks_at),
    RAR3_SIGNATURE: (rar3.starts_archive, rar3.locks_at),
    rar5.SIGNATURE: (rar5.starts_archive, rar5.locks_at),
}


def _locks(file: BinaryIO, path: str, job: Job) -> list[Lock]:
    program = file.read(LARGEST_PROGRAM)
    for found in re.finditer(b"|".join(map(re.escape, KINDS)), program):
        starts_archive, locks_at = KINDS[found[0]]
        if starts_archive(program[found.start() : found.start() + HEAD]):
            return locks_at(file, path, found.start())
    if end_of(file):  # a ZIP archive is found from the end
        return zip.locks(file, path, job)
    raise BadFile("it holds no whole ZIP, 7z or RAR archive")


READER = Reader("a program", lambda head: head.startswith((b"MZ", b"\x7fELF")) and b"\0\0" in head, _locks)
