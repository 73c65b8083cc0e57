"""PDF files. pypdf finds the encryption dictionary, and never gets to decrypt anything."""

from __future__ import annotations

import dataclasses
import os
import re
from typing import Any, BinaryIO, cast

from ...formats.files.pdf.encryption import Encryption
from ...formats.record import BadHash
from ...job import Job
from .byte_ranges import size_of
from .lock import HEAD, BadFile, Lock, Reader, any_of

MARK = b"%PDF-"
# After other bytes, the header counts only if a comment or an object follows it.
HEADER = re.compile(rb"\A%PDF-\d|%PDF-\d\.\d[ \t]*[\r\n]\s*(%|\d+\s+\d+\s+obj)")
CONTAINERS = (b"PK", b"Rar!", b"7z\xbc\xaf", b"\xd0\xcf\x11\xe0", b"\xd4\xc3\xb2\xa1", b"\xa1\xb2\xc3\xd4", b"\n\r\r\n")
TAIL = 1 << 20  # the pointer to the cross-references must lie in so many last bytes
MOST_READ, LEAST_CHARGED = 80 << 20, 8  # bytes, in all and for each read
OWNER_ONLY = "it opens without a password, so the search is for its owner password, which lifts its restrictions"
WHICH = {  # by whether a password is the user's, and the owner's
    (True, False): "this is the user password, which opens the file; its restrictions have another",
    (False, True): "this is the owner password, which opens the file and lifts its restrictions",
    (True, True): "this is both the user password and the owner password",
}
NOT_FOUND_OLD = "some programs store a password beyond ASCII in the system's code page: try --encoding-to"
NOT_FOUND_5 = "most programs normalise a password beyond ASCII (SASLprep), so such words must be in Unicode form NFKC"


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


def _crypt_filter(dictionary: Any, entries: dict[str, Any]) -> dict[str, Any]:
    """Return the crypt filter of the streams, or else of the strings or the attachments. It may be empty."""
    filters = dictionary.get("/CF") and dictionary["/CF"]  # unlike `get`, this follows a reference
    for name in map(entries.get, ("/StmF", "/StrF", "/EFF")):
        if (
            isinstance(filters, dict)
            and isinstance(name, str)
            and isinstance(found := _plain(filters.get(name), 1), dict)
        ):
            return found
    return {}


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
    entries["/CF"] = _crypt_filter(trailer["/Encrypt"], entries)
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


def _in_bits(length: int) -> int:
    return 8 * length if length <= 16 else length  # some programs give bytes


def _key_lengths(entries: dict[str, Any]) -> list[int]:
    """Return the bits that the key of version 4 may have. Programs disagree on which of two entries says so."""
    given = [
        _in_bits(each) for each in (entries["/CF"].get("/Length"), entries.get("/Length")) if isinstance(each, int)
    ]
    if entries["/CF"].get("/CFM") != "/V2":  # only RC4 has a choice
        return [128]
    possible = [bits for bits in given if bits in range(40, 129, 8)]
    return possible[:1] if len(possible) == 2 and len(set(possible)) == 1 else list(dict.fromkeys([128, *possible]))


def _encryptions(entries: dict[str, Any], file_id: bytes) -> list[Encryption]:
    """Return what the dictionary may mean: mostly one thing."""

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
    if version == 4 and revision < 5:  # in a line, version 4 means 128 bits
        keys = [(4 if bits == 128 else 2, bits) for bits in _key_lengths(entries)]
    else:
        keys = [(version, _in_bits(entry("/Length", int, 40)))]
    permissions = entry("/P", int)
    if permissions >> 32 == 0xFFFFFFFF:  # a negative number of 64 bits, written without its sign
        permissions &= 0xFFFFFFFF
    rest = permissions, entry("/EncryptMetadata", bool, True), file_id, entry("/U", bytes), entry("/O", bytes)
    try:
        return [Encryption.checked(as_version, revision, bits, *rest) for as_version, bits in keys]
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


def _lock(encryption: Encryption) -> Lock:
    """Return the lock that the user's password opens, and the owner's too."""

    def remark(password: bytes) -> str:
        return WHICH.get((encryption.is_users(password), encryption.is_owners(password)), "")

    name, revision = f"pdf-r{encryption.revision}", encryption.revision
    hint = NOT_FOUND_OLD if revision < 5 else NOT_FOUND_5 * (revision == 5)
    lock = Lock(name, encryption.line(), caveat=_caveat(encryption), hint=hint, also=(f"{name}-owner",))
    if not encryption.for_owner:
        return dataclasses.replace(lock, remark=remark)
    has_two_hashings = revision in (3, 4) and encryption.bits < 128  # of which the line's own format knows one
    return dataclasses.replace(lock, note=OWNER_ONLY, also=lock.also * has_two_hashings)


def _provable(encryption: Encryption) -> Lock:
    return dataclasses.replace(
        _lock(encryption), prove=lambda password: encryption.is_users(password) or encryption.is_owners(password)
    )


def _locks(file: BinaryIO, _path: str, _job: Job) -> list[Lock]:
    entries, file_id = _find_trailer(file)
    if entries is None:
        raise BadFile("it is not encrypted")
    encryptions = _encryptions(entries, file_id)
    if opened := next((each for each in encryptions if each.is_users(b"")), None):
        if opened.is_owners(b""):
            raise BadFile("it opens without a password, and has no owner password either")
        return [_lock(opened._replace(for_owner=True))]
    if len(encryptions) == 1:
        return [_lock(encryptions[0])]
    return [any_of(list(map(_provable, encryptions)), hint=NOT_FOUND_OLD)]


READER = Reader("a PDF file", lambda head: not head.startswith(CONTAINERS) and bool(HEADER.search(head)), _locks)
