"""Keys of SSH 1, which are recognised only to be refused by name."""

from __future__ import annotations

from typing import BinaryIO

from ...job import Job
from .key_files import NO_PASSWORD
from .lock import BadFile, Lock, Reader

START = b"SSH PRIVATE KEY FILE FORMAT 1.1\n\0"


def _locks(file: BinaryIO, _path: str, _job: Job) -> list[Lock]:
    cipher = file.read(len(START) + 1)[len(START) :]
    raise BadFile(NO_PASSWORD if cipher == b"\0" else "keysift doesn't support that format")


READER = Reader("a private key of SSH 1", lambda head: head.startswith(START), _locks)
