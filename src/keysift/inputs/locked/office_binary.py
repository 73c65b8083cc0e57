"""Word, Excel and PowerPoint files of Office 97 to 2003, after [MS-DOC], [MS-XLS] and [MS-PPT]."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import struct
from collections.abc import Callable, Collection, Iterator
from typing import TYPE_CHECKING

from ...formats import references
from ...formats.files.office import binary_rc4
from ...formats.files.office.binary_rc4 import Verifier
from . import sheet_locks
from .lock import BadFile, Lock, Unsupported

if TYPE_CHECKING:
    from .office_container import Container

LONGEST_HEADER, PROOF_SIZE = 4096, 512  # bytes of an encryption header, and of the block that tells a collision
LONGEST_WEAK_KEY = 8  # bytes; no search finds a collision for a longer key
RC4, SHA1 = 0x6801, 0x8004  # CryptoAPI's identifiers
XOR = (
    "it uses the legacy XOR obfuscation of Office 95, which keysift doesn't attack; a recovery tool for Word and "
    "Excel 95 works such a password out without a search"
)
# Excel and PowerPoint encrypt with these when a file is only protected against changes.
EXCEL_DEFAULT, POWERPOINT_DEFAULT = "VelvetSweatshop", "/01Hannes Ruescher/01"
SAME_KEY = (
    "this kind of file has a key of 40 bits, which other passwords give too. This one opens the file in any case, "
    "but after a very long search it may not be the one that was set"
)
INNER_LOCKS = "For the passwords that guard it against editing, give keysift each of these in place of the file"
NEEDS_FILE = "with so short a key, other passwords fit the line too; only the file tells them from the right one"

ENCRYPTED, SECOND_TABLE, OBFUSCATED, WORD_97 = 0x100, 0x200, 0x8000, 0xC0  # Word's flags, and its least version
WORD_BLOCK, EXCEL_BLOCK = 512, 1024  # each block has its own key
END, PASSWORD, FILE_PASS, FILE_SHARING, SHEET, DIMENSIONS = 0x0A, 0x13, 0x2F, 0x5B, 0x85, 0x200  # Excel's records
MOST_RECORDS, COST_OF_WANTED, WINDOW = 1 << 20, 64, 1 << 14  # one that is read counts as so many
ENCRYPTED_SLIDES, WITH_SESSION, LARGEST_DIRECTORY = 0xF3D1C4DF, 32, 4 << 20  # PowerPoint's token, and two sizes


def _verifier(header: bytes, md5_type: int) -> Verifier:
    match struct.unpack_from("<HH", header):
        case (1, 1):
            return Verifier(md5_type, *struct.unpack_from("16s16s16s", header, 4))
        case (2 | 3 | 4, 2):
            size, cipher, hash_, bits = struct.unpack_from("<I8xIII", header, 8)
            if cipher not in (0, RC4) or hash_ not in (0, SHA1):
                raise Unsupported(f"the cipher {cipher:#x} with the hash {hash_:#x}")
            salt_size, *fields = struct.unpack_from("<I16s16s4x20s", header, 12 + size)
            if salt_size != 16 or bits % 8 or (kind := binary_rc4.kind_of(bits // 8 or binary_rc4.SHORT_KEY)) is None:
                raise struct.error
            return Verifier(kind, *fields)
    raise Unsupported("an unknown version of encryption")


def _lock(verifier: Verifier, block: int, data: bytes, default: str = "") -> Lock:
    """Return the lock of an encrypted document. `data` is the start of its block of this number, other than 0."""
    opens = default and verifier.accepts(default.encode())
    hint = f"Office's default password, {default}, opens it" if opens else ""
    if verifier.kind in binary_rc4.MD5_TYPES:
        return Lock("office97", verifier.line(), remark=lambda _: SAME_KEY, hint=hint)
    weak = binary_rc4.KEY_SIZES[verifier.kind] <= LONGEST_WEAK_KEY
    prove = functools.partial(verifier.proves, block=block, data=data) if weak else None
    caveat = NEEDS_FILE * weak if verifier.kind in (3, 4) else "hashcat takes only keys of 40 and 128 bits"
    return Lock("office97-cryptoapi", verifier.line(), prove, caveat=caveat, hint=hint)


def _word(container: Container) -> list[Lock]:
    version, flags = struct.unpack("<2xH6xH", container.read("WordDocument", 0, 12))
    if not flags & ENCRYPTED:
        return []
    if flags & OBFUSCATED or version < WORD_97:
        raise BadFile(XOR)
    header = container.read("1Table" if flags & SECOND_TABLE else "0Table", 0, LONGEST_HEADER)
    return [_lock(_verifier(header, 1), 1, container.read("WordDocument", WORD_BLOCK, PROOF_SIZE))]


class _Workbook:
    """A workbook's stream of records."""

    def __init__(self, container: Container, name: str) -> None:
        self.read, self._count = functools.partial(container.read, name), 0
        self.key_of: Callable[[int], bytes] | None = None  # each block's key, if it is encrypted and they are known

    def records(self, start: int, wanted: Collection[int]) -> Iterator[tuple[int, bytes]]:
        """Yield the wanted records of the workbook or of a sheet, up to its cells."""
        window, first = self.read(start, WINDOW), start
        while self._count < MOST_RECORDS:
            if start - first > WINDOW // 2:
                window, first = self.read(start, WINDOW), start
            if len(window) < (body := start - first + 4):
                return
            kind, size = struct.unpack_from("<HH", window, body - 4)
            if kind in (END, DIMENSIONS):
                return
            self._count += COST_OF_WANTED if kind in wanted else 1
            if kind in wanted:
                data = window[body : body + size]
                yield kind, data if kind in (FILE_PASS, SHEET) else self._decrypted(data[:4], start + 4)
            start += 4 + size
        raise BadFile("it is past a limit: too many records come before its cells")

    def _decrypted(self, data: bytes, start: int) -> bytes:
        if (key_of := self.key_of) is None:
            return data
        places = (divmod(start + i, EXCEL_BLOCK) for i in range(len(data)))
        stream = (references.rc4(key_of(block), bytes(at + 1))[at] for block, at in places)
        return bytes(a ^ b for a, b in zip(data, stream, strict=True))

    def editing_locks(self) -> list[Lock]:
        sheets: dict[int, str] = {}
        hashes = []
        for kind, body in self.records(0, (SHEET, PASSWORD, FILE_SHARING)):
            if kind == SHEET:
                sheets.setdefault(int.from_bytes(body[:4], "little"), f"sheet {len(sheets) + 1}")
            else:
                hashes.append((sheet_locks.STRUCTURE, body[:2]) if kind == PASSWORD else (sheet_locks.SAVING, body[2:]))
        for start, what in sheets.items():
            hashes += [(what, body[:2]) for _, body in self.records(start, [PASSWORD])]
        numbers = ((what, int.from_bytes(digest, "little")) for what, digest in hashes)
        return sheet_locks.merged((what, sheet_locks.legacy_lock(number)) for what, number in numbers if number)


def _excel(workbook: _Workbook) -> list[Lock]:
    """Return the lock of a workbook's encryption, or else those that only keep it from being edited."""
    _, body = next(workbook.records(0, [FILE_PASS]), (0, None))
    if body is None:
        return workbook.editing_locks()
    if len(body) == 4 or body[:2] != b"\1\0":  # before Excel 97 it has no type
        raise BadFile(XOR)
    verifier = _verifier(body[2:], 0)
    lock = _lock(verifier, 1, workbook.read(EXCEL_BLOCK, PROOF_SIZE), EXCEL_DEFAULT)
    if lock.hint:
        workbook.key_of = functools.partial(verifier.key, references.utf16(EXCEL_DEFAULT.encode()))
        with contextlib.suppress(BadFile):
            if lines := " and ".join(f"'{each.line.decode()}'" for each in workbook.editing_locks()):
                lock = dataclasses.replace(lock, note=f"{lock.hint}. {INNER_LOCKS}: {lines}", hint="")
    return [lock]


def _persist_offsets(directory: bytes) -> dict[int, int]:
    """Return where each object of a presentation starts, by its number."""
    offsets: dict[int, int] = {}
    at = 0
    while at < len(directory):
        count, first = divmod(struct.unpack_from("<I", directory, at)[0], 1 << 20)
        offsets.update(enumerate(struct.unpack_from(f"<{count}I", directory, at + 4), first))
        at += 4 + 4 * count
    return offsets


def _powerpoint(container: Container) -> list[Lock]:
    read = functools.partial(container.read, "PowerPoint Document")
    token, last_edit = struct.unpack("<12xII", container.read("Current User", 0, 20))
    edit = read(last_edit, 8 + WITH_SESSION).ljust(8 + WITH_SESSION, b"\0")
    size, directory, document, session = struct.unpack("<4xI12xII8xI", edit)
    if token != ENCRYPTED_SLIDES and (size != WITH_SESSION or not session):
        return []
    (directory_size,) = struct.unpack("<4xI", read(directory, 8))
    offsets = _persist_offsets(read(directory + 8, min(directory_size, LARGEST_DIRECTORY)))
    verifier = _verifier(read(offsets[session] + 8, LONGEST_HEADER), 0)
    return [_lock(verifier, document, read(offsets[document], PROOF_SIZE), POWERPOINT_DEFAULT)]  # an object is a block


def locks_in(container: Container) -> list[Lock]:
    """Return the locks of a document of Office 2003 or earlier. A file of another kind has none."""
    try:
        if container.size_of("WordDocument"):
            return _word(container)
        if name := next(filter(container.size_of, ("Workbook", "Book")), None):
            return _excel(_Workbook(container, name))
        if container.size_of("Current User"):
            return _powerpoint(container)
    except (struct.error, KeyError):
        raise container.broken("its encryption header can't be read") from None
    return []
