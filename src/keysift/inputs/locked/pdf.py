"""PDF files. pypdf finds the encryption dictionary, and never gets to decrypt anything."""

from __future__ import annotations

import os
import re
from typing import Any, BinaryIO, cast

from ...formats.files.pdf.revisions import Encryption
from ...formats.record import BadHash
from ...job import Job
from .byte_ranges import size_of
from .lock import HEAD, BadFile, Lock, Reader

MARK = b"%PDF-"
# After other bytes, the header counts only if a comment or an object follows it.
HEADER = re.compile(rb"\A%PDF-\d|%PDF-\d\.\d[ \t]*[\r\n]\s*(%|\d+\s+\d+\s+obj)")
CONTAINERS = (b"PK", b"Rar!", b"7z\xbc\xaf", b"\xd0\xcf\x11\xe0", b"\xd4\xc3\xb2\xa1", b"\xa1\xb2\xc3\xd4", b"\n\r\r\n")
TAIL = 1 << 20  # the pointer to the cross-references must lie in so many last bytes
MOST_READ, LEAST_CHARGED = 80 << 20, 8  # bytes, in all and for each read
OWNER_ONLY = "it opens without a password, so the search is for its owner password, which lifts its restrictions"
NOT_FOUND_OLD = "some programs store a password beyond ASCII in the system's code page: try --encoding-to"
NOT_FOUND_NEW = "most programs normalise a password beyond ASCII (SASLprep), so such words must be in Unicode form NFKC"


class _Window:
    """The file from `start` on. It bounds what pypdf reads, and so its time and memory."""

    def __init__(self, file: BinaryIO, size: int) -> None:
        self._file, self._size, self.start, self.left = file, size, 0, MOST_READ

    def read(self, count: int = -1) -> bytes:
        if not 0 <= count <= LEAST_CHARGED:
            rest = max(self._size - self._file.tell(), 0)
            count = rest if count < 0 else min(count, rest)
        self.left -= max(count, LEAST_CHARGED)
        if self.left < 0:
            raise OSError("too much to read")
        return self._file.read(count)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if (place := self._file.seek(offset + self.start * (whence == os.SEEK_SET), whence) - self.start) < 0:
            raise OSError("before the start")
        return place

    def tell(self) -> int:
        return self._file.tell() - self.start


def _plain(item: Any, depth: int = 2) -> Any:
    """Return one of pypdf's objects as Python's own, with references followed. What lies deeper is left out."""
    from pypdf.generic import BooleanObject, ByteStringObject, NameObject, TextStringObject

    item = None if item is None else item.get_object()
    if isinstance(item, ByteStringObject | TextStringObject):
        return bytes(item.original_bytes)
    if isinstance(item, BooleanObject):
        return bool(item.value)
    if isinstance(item, dict) and depth:
        return {str(key): _plain(value, depth - 1) for key, value in item.items()}
    if isinstance(item, list) and depth:
        return [_plain(value, 0) for value in item[:1]]
    if isinstance(item, float) and item.is_integer():
        return int(item)
    return item if isinstance(item, int | NameObject) else None


def _trailer(window: _Window, strict: bool) -> tuple[dict[str, Any] | None, bytes]:
    """Return the encryption dictionary, if there is one, and the first part of the file's ID."""
    import logging

    import pypdf

    class Unopened(pypdf.PdfReader):
        is_encrypted = False

    if not (log := logging.getLogger("pypdf")).handlers:
        log.addHandler(logging.NullHandler())  # or it reports each repair on standard error
    trailer = Unopened(cast(BinaryIO, window), strict).trailer
    if "/Encrypt" not in trailer and "/Root" in trailer:
        return None, b""
    if not isinstance(entries := _plain(trailer.get("/Encrypt"), 1), dict):
        raise ValueError("no encryption dictionary")
    ids = _plain(trailer.get("/ID"), 1)
    return entries, ids[0] if isinstance(ids, list) and ids and isinstance(ids[0], bytes) else b""


def _find_trailer(file: BinaryIO) -> tuple[dict[str, Any] | None, bytes]:
    """Return what `_trailer` does, trying each way in which a file's offsets may count."""
    header, size = max(file.read(HEAD).find(MARK), 0), size_of(file)
    file.seek(max(size - TAIL, 0))
    tail, window = file.read(TAIL), _Window(file, size)
    if b"startxref" not in tail:
        raise BadFile("it is cut short: its trailer is missing")
    # Offsets count from the header, though some programs count from the start of the file. Repairs come last.
    for window.start, strict in dict.fromkeys([(header, True), (0, True), (header, False)]):
        try:
            return _trailer(window, strict)
        except Exception:  # pypdf raises all kinds
            if window.left < 0:
                raise BadFile(
                    f"it is past a limit: finding its trailer takes over {MOST_READ >> 20} MiB of reading"
                ) from None
    if b"%%EOF" not in tail[-HEAD:]:
        raise BadFile("it is cut short: its last trailer is missing")
    raise BadFile("it is damaged: its trailer or its encryption dictionary can't be read")


def _encryption(entries: dict[str, Any], file_id: bytes) -> Encryption:
    def entry(name: str, kind: type, default: object = None) -> Any:
        if not isinstance(value := default if entries.get(name) is None else entries[name], kind):
            raise BadFile(f"it is damaged: its encryption dictionary has no usable {name}")
        return value

    if (handler := entry("/Filter", str)) != "/Standard":
        if "PubSec" in handler or str(entries.get("/SubFilter")).startswith("/adbe.pkcs7"):
            raise BadFile(f"it is locked with a certificate, not a password (the handler {handler[1:60]!a})")
        raise BadFile(f"it uses the security handler {handler[1:60]!a}, a scheme that keysift lacks")
    version, revision = entry("/V", int, 0), entry("/R", int)
    if not (0 <= version <= 5 and 2 <= revision <= 6):
        scheme = f"version {version}, revision {revision} of PDF's encryption"
        raise BadFile(f"it uses {scheme}, a scheme that keysift lacks")
    bits = entry("/Length", int, 40)
    try:
        return Encryption.checked(
            version,
            revision,
            8 * bits if bits <= 16 else bits,  # some programs give bytes
            entry("/P", int),
            entry("/EncryptMetadata", bool, True),
            file_id,
            entry("/U", bytes),
            entry("/O", bytes),
        )
    except BadHash as error:
        raise BadFile(f"it is damaged: {error}") from None


def _caveat(encryption: Encryption) -> str:
    """Return what a user of hashcat must know about the line, or ""."""
    version, revision, bits = encryption[:3]
    if encryption.for_owner and revision not in (3, 4):
        return f"hashcat has no mode for the owner password of revision {revision}"
    if revision < 5 and (version, revision, bits) not in ((1, 2, 40), (2, 3, 128), (4, 4, 128)):
        return f"hashcat 6 doesn't take version {version}, revision {revision} with a key of {bits} bits"
    if len(encryption.file_id) not in ((16,) if revision == 2 else (16, 32)):
        return f"hashcat 6 doesn't take an ID of {len(encryption.file_id)} bytes"
    return "the line stands for the owner password: give hashcat -m 25400" * encryption.for_owner


def _locks(file: BinaryIO, _path: str, _job: Job) -> list[Lock]:
    entries, file_id = _find_trailer(file)
    if entries is None:
        raise BadFile("it is not encrypted")
    encryption = _encryption(entries, file_id)
    if encryption.accepts(b""):
        encryption = encryption._replace(for_owner=True)
        if encryption.accepts(b""):
            raise BadFile("it opens without a password, and has no owner password either")
    hint = NOT_FOUND_OLD if encryption.revision < 5 else NOT_FOUND_NEW
    note = OWNER_ONLY * encryption.for_owner
    return [Lock(f"pdf-r{encryption.revision}", encryption.line(), note=note, caveat=_caveat(encryption), hint=hint)]


READER = Reader("a PDF file", lambda head: not head.startswith(CONTAINERS) and bool(HEADER.search(head)), _locks)
