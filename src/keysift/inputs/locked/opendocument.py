"""OpenDocument files, and those of OpenOffice.org 1: the manifest says how each member is encrypted."""

from __future__ import annotations

import base64
import functools
import hashlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, BinaryIO

from ...formats.files.opendocument import members, package
from ...formats.record import BadHash
from ...job import Job
from ...primitives.deflate import WINDOW
from . import sheet_locks
from .lock import BadFile, Lock, Reader, Unsupported
from .zipped_documents import document_in, is_zip, pieces_of, tags_with

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

MANIFEST, CONTENT, LARGEST_MANIFEST = "META-INF/manifest.xml", "content.xml", 16 << 20
MOST_TRIED = 64  # members, for one that can test a password
CIPHERS = {"blowfish cfb": members.BLOWFISH, "blowfish": members.BLOWFISH, "aes256-cbc": members.AES}
CHECKSUMS = {"sha1/1k": "sha1", "sha1": "sha1", "sha1-1k": "sha1", "sha256-1k": "sha256", "sha256": "sha256"}
OLD_PROGRAMS = (
    "OpenOffice before 3.4 may have stored a password beyond ASCII in a code page: try --encoding-to cp1252. "
    "One of 52 to 55 bytes is not found if OpenOffice or an early LibreOffice set it, as their SHA-1 is faulty."
)

Entry = dict[str, str]  # the attributes of a member's tags, as "tag/attribute" without prefixes


def _unsupported(what: str, name: str) -> BadFile:
    return Unsupported(f"the {what} {name[:40]!a}")


def _encrypted_entries(archive: ZipFile, info: ZipInfo) -> list[Entry]:
    """Read the manifest without namespaces, which the oldest files leave to a DTD."""
    from xml.parsers import expat

    def start(tag: str, attributes: dict[str, str]) -> None:
        if (tag := tag.rpartition(":")[2]) == "file-entry" and "encryption-data" in entries[-1]:
            entries.append({})
        elif tag == "file-entry":
            entries[-1].clear()
        elif tag in ("encrypted-key", "keyinfo"):
            raise BadFile("no password opens it: it is encrypted for an OpenPGP key")
        entries[-1] |= {tag: ""} | {f"{tag}/{name.rpartition(':')[2]}": value for name, value in attributes.items()}

    def refuse_entity(*_: object) -> None:
        raise expat.ExpatError

    if info.file_size > LARGEST_MANIFEST:
        raise BadFile(f"it is past a limit: its manifest has over {LARGEST_MANIFEST >> 20} MiB")
    entries: list[Entry] = [{}]
    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EntityDeclHandler = start, refuse_entity
    try:
        parser.Parse(b"".join(pieces_of(archive, info)), True)
    except (expat.ExpatError, ValueError, LookupError):
        raise BadFile("it is damaged: its manifest can't be read") from None
    return [entry for entry in entries if "encryption-data" in entry]


def _name(uri: str) -> str:
    """Return an algorithm's own name, which may end a URI."""
    return uri.rpartition("#")[2].rpartition(":")[2].lower()


def _package_lock(entry: Entry, salt: bytes, iv: bytes, data: bytes) -> Lock:
    if (cipher := _name(entry["algorithm/algorithm-name"])) != "aes256-gcm":
        raise _unsupported("cipher", f"{cipher} with Argon2")
    if (start := _name(entry.get("start-key-generation/start-key-generation-name", "sha1"))) != "sha256":
        raise _unsupported("hash", f"{start} with Argon2")
    passes, memory, lanes = (int(entry[f"key-derivation/argon2-{each}"]) for each in ("iterations", "memory", "lanes"))
    line = package.Package(passes, memory, lanes, salt, iv, data.removeprefix(iv)[:WINDOW]).line()
    package.parse(line)
    return Lock(package.NAME, line, caveat="hashcat has no mode for OpenDocument with Argon2")


def _member_lock(entry: Entry, salt: bytes, iv: bytes, data: bytes) -> Lock:
    if (scheme := CIPHERS.get(cipher := _name(entry["algorithm/algorithm-name"]))) is None:
        raise _unsupported("cipher", cipher)
    if (size := int(entry.get("key-derivation/key-size", scheme.key_size))) != scheme.key_size:
        raise _unsupported("cipher", f"{cipher} with a key of {size} bytes")
    start = _name(entry.get("start-key-generation/start-key-generation-name", "sha1"))
    checksum = _name(entry.get("encryption-data/checksum-type", "sha1"))
    if (hashes := (start, CHECKSUMS.get(checksum, ""))) not in members.HASHES:
        raise _unsupported("hashes", f"{start} and {checksum}")
    kind, rounds = members.HASHES.index(hashes), int(entry["key-derivation/iteration-count"])
    digest = base64.b64decode(entry["encryption-data/checksum"])
    scheme.parse(line := scheme.line(members.Member(kind, rounds, digest, iv, salt, data[: members.CHECKED])))
    usual = kind == scheme.number and len(salt) == 16 and 1000 <= rounds < 1_000_000 and len(data) > members.CHECKED
    caveat = "" if usual else "hashcat takes only LibreOffice's default hashes and sizes"
    return Lock(scheme.name, line, caveat=caveat, hint=OLD_PROGRAMS * (start == "sha1"))


def _lock(archive: ZipFile, entry: Entry, info: ZipInfo) -> Lock:
    make = {"pbkdf2": _member_lock, "argon2id": _package_lock}
    try:
        if (derivation := _name(entry["key-derivation/key-derivation-name"])) not in make:
            raise _unsupported("key derivation", derivation)
        salt, iv = (
            base64.b64decode(entry[name]) for name in ("key-derivation/salt", "algorithm/initialisation-vector")
        )
        return make[derivation](entry, salt, iv, next(pieces_of(archive, info, 2 * members.CHECKED), b""))
    except BadHash as error:
        raise BadFile(str(error)) from None
    except (KeyError, ValueError):
        raise BadFile("it is damaged: its manifest doesn't say how it is encrypted") from None


def _encryption_lock(archive: ZipFile, entries: list[Entry]) -> Lock:
    """Return the lock of the best member that can test a password. All members have the same one."""
    infos = {info.filename: info for info in archive.infolist()}
    present = [(entry, infos[name]) for entry in entries if (name := entry.get("file-entry/full-path")) in infos]
    present.sort(key=lambda pair: (pair[1].file_size <= members.CHECKED, pair[1].filename != CONTENT))
    faults = []
    for entry, info in present[:MOST_TRIED]:
        try:
            return _lock(archive, entry, info)
        except BadFile as fault:
            faults.append(fault)
    raise faults[0] if faults else BadFile("it is damaged: its encrypted parts are missing")


@functools.cache
def _legacy_hashes() -> dict[bytes, int]:
    """Return each of Excel's 16-bit hashes by its protection keys: itself, and its SHA-1."""
    shorts = (number.to_bytes(2, "big") for number in range(1 << 16))
    return {key: int.from_bytes(short, "big") for short in shorts for key in (short, hashlib.sha1(short).digest())}


def _editing_lock(attributes: dict[str, str]) -> Lock:
    """Return the lock of a protection key, which is a hash without a salt."""
    digest, name = base64.b64decode(attributes["protection-key"]), "protection-key-digest-algorithm"
    if "legacy-hash-excel" in attributes.get(name, ""):
        if digest in _legacy_hashes():
            return sheet_locks.legacy_lock(_legacy_hashes()[digest])
    elif len(digest) == hashlib.sha256().digest_size:
        return Lock("sha256", digest.hex().encode())
    elif len(digest) == hashlib.sha1().digest_size:  # LibreOffice hashes UTF-16, and the standard says UTF-8
        return Lock("sha1-utf16", digest.hex().encode(), also=("sha1-utf16",))
    raise _unsupported("lock", _name(attributes.get(name, "")))


def _editing_locks(archive: ZipFile) -> Iterator[tuple[str, Lock]]:
    parts = [info for info in archive.infolist() if info.filename == CONTENT]
    for _, tag, attributes in tags_with(archive, parts, [b":protection-key="]):
        if attributes.get("protection-key"):
            try:
                lock = _editing_lock(attributes)
            except ValueError:
                raise BadFile("it is damaged: one of its locks can't be read") from None
            part = f"the {'sheet' if tag == 'table' else tag[:20]} {attributes.get('name', '')[:60]!a}"
            yield sheet_locks.STRUCTURE if tag == "spreadsheet" else part, lock


def _locks(file: BinaryIO, _path: str, _job: Job) -> list[Lock]:
    if (archive := document_in(file)) is None or MANIFEST not in archive.namelist():
        return []
    if entries := _encrypted_entries(archive, archive.getinfo(MANIFEST)):
        return [_encryption_lock(archive, entries)]
    return sheet_locks.merged(_editing_locks(archive))


READER = Reader("an OpenDocument file", is_zip, _locks)
