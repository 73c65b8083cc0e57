"""Programs with a ZIP or 7z archive at their end."""

from __future__ import annotations

import re
from typing import BinaryIO

from ...job import Job
from . import sevenzip, zip
from .lock import BadFile, Lock, Reader

LARGEST_PROGRAM = 1 << 22  # before a 7z archive; a ZIP archive is found from the end


def _locks(file: BinaryIO, path: str, job: Job) -> list[Lock]:
    import zipfile

    program = file.read(LARGEST_PROGRAM)
    for found in re.finditer(re.escape(sevenzip.SIGNATURE), program):
        if sevenzip.starts_archive(program[found.start() : found.start() + sevenzip.START_SIZE]):
            return sevenzip.locks_at(file, path, found.start())
    try:
        if zipfile.is_zipfile(file):
            return zip.locks(file, path, job)
    except zipfile.BadZipFile:
        pass
    raise BadFile("it holds no whole ZIP or 7z archive")


READER = Reader("a program", lambda head: head.startswith((b"MZ", b"\x7fELF")) and b"\0\0" in head, _locks)
