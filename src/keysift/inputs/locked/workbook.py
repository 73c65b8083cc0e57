"""Excel workbooks that aren't encrypted, but have locks against editing (ECMA-376 part 1, 18.2 and 18.3)."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterator, Mapping
from typing import BinaryIO

from ...formats.files.office import sheet_locks as formats
from ...formats.files.office.ooxml import USUAL_SPINS
from ...formats.record import BadHash
from ...job import Job
from . import sheet_locks
from .lock import BadFile, Lock, Reader
from .zipped_documents import document_in, is_zip, tags_with

PARTS = re.compile(r"xl/(?:workbook|\w*sheets/([^/]{1,60}))\.xml", re.IGNORECASE)
# For each tag: the start of its attributes' names, the attribute of its 16-bit hash, and what that lock guards.
LOCKS = {
    "sheetProtection": [("", "password", "the sheet {!a}")],
    "protectedRange": [("", "password", "a range of the sheet {!a}")],
    "fileSharing": [("", "reservationPassword", sheet_locks.SAVING)],
    "workbookProtection": [
        ("workbook", "workbookPassword", sheet_locks.STRUCTURE),
        ("revisions", "revisionsPassword", "the history of changes"),
    ],
}


def _spun_lock(name: str, spins: int, salt: bytes, digest: bytes) -> Lock:
    if (hash_ := formats.HASHES.get(name.lower().replace("-", ""))) is None:
        raise BadFile(f"a lock in it uses the hash {name[:20]!a}, which keysift doesn't support")
    formats.parse(hash_, line := formats.line(hash_, spins, salt, digest))
    usual = (hash_.name, spins, len(salt)) == ("sha512", USUAL_SPINS, 16)
    caveat = "" if usual else "hashcat takes only Excel's default hash, salt size and spin count"
    return Lock(formats.format_name(hash_), line, caveat=caveat)


def _locks_in(tag: str, attributes: Mapping[str, str], sheet: str) -> Iterator[tuple[str, Lock]]:
    lowered = {name.lower(): value for name, value in attributes.items()}
    for start, legacy, what in LOCKS.get(tag, ()):
        if digest := lowered.get(f"{start}hashvalue"):
            salt, spins = base64.b64decode(lowered.get(f"{start}saltvalue", "")), lowered.get(f"{start}spincount", "0")
            name = lowered.get(f"{start}algorithmname", "")
            yield what.format(sheet), _spun_lock(name, int(spins), salt, base64.b64decode(digest))
        elif number := int(attributes.get(legacy) or "0", 16):
            if not 0 < number <= 0xFFFF:
                raise BadFile("a lock's hash has more than 16 bits, so no password lifts it")
            yield what.format(sheet), sheet_locks.legacy_lock(number)


def _locks(file: BinaryIO, _path: str, _job: Job) -> list[Lock]:
    if (archive := document_in(file)) is None:
        return []
    if "xl/workbook.bin" in archive.namelist():
        raise BadFile("it is not encrypted, and keysift doesn't read the locks of an .xlsb file: save it as .xlsx")
    sheets = {info: match[1] for info in archive.infolist() if (match := PARTS.fullmatch(info.filename))}
    tags = tags_with(archive, list(sheets), [name.encode() for name in LOCKS])
    try:
        return sheet_locks.merged(each for info, tag, given in tags for each in _locks_in(tag, given, sheets[info]))
    except BadHash as error:
        raise BadFile(f"in one of its locks, {error}") from None
    except ValueError:
        raise BadFile("it is damaged: one of its locks can't be read") from None


READER = Reader("an Excel workbook", is_zip, _locks)
