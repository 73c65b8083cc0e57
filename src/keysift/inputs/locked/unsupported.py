"""The kinds of locked file that keysift doesn't attack. Each is refused by its name, with where to turn."""

from __future__ import annotations

import re
from typing import BinaryIO, NamedTuple

from ...errors import InputError
from ...job import Job
from .byte_ranges import size_of
from .lock import Lock, Reader

SEARCHED = 1 << 18  # bytes at the start of a file; a database's schema lies among them
SQLITE, JSON, PLIST = rb"SQLite format 3\0", rb"(?:\xef\xbb\xbf)?\s*\{\s*", rb"bplist00|<\?xml.{0,300}<plist"
BERKELEY_TREE, BERKELEY_HASH = rb".{12}(?:\x62\x31\x05\0|\0\x05\x31\x62)", rb"\0\x06\x15\x61"
OLD_DISK_IMAGE = b"cdsaencr"  # it ends the file, which has no header


class Kind(NamedTuple):
    """A kind of file, and how it is told."""

    title: str  # with its article
    advice: str
    start: bytes  # a regular expression for its first bytes
    holds: tuple[bytes, ...] = ()  # all of these stand in its first SEARCHED bytes


def _john(extractor: str, hashcat: str = "") -> str:
    return f"try John the Ripper's {extractor}" + f", or hashcat -m {hashcat} on the hash that it prints" * bool(
        hashcat
    )


def _wallet(program: str, start: bytes, *holds: bytes) -> Kind:
    return Kind(f"a cryptocurrency wallet ({program})", "try btcrecover", start, holds)


_FIREFOX = "a browser's password store (Firefox or Thunderbird)"
_FOR_FIREFOX = "for its primary password, give key4.db to hashcat's mozilla2hashcat.py and -m 26100"
_DISK_IMAGE = Kind("an encrypted Apple disk image (DMG)", _john("dmg2john"), rb"encrcdsa\0")
KINDS = [
    Kind("a RAR 1 archive", "try cRARk, or a program that drives unrar", rb"RE~\^.\0"),
    Kind(
        "a Microsoft Access database",
        "for an .accdb file, try John the Ripper's office2john; an .mdb file only disguises its password, "
        "and mdbtools reads its tables without it",
        rb"\0\x01\0\0Standard (?:Jet|ACE) DB",
    ),
    _wallet("Bitcoin Core or a relative", BERKELEY_TREE, b"main"),
    _wallet("Bitcoin Core", SQLITE + rb".{52}\xf9\xbe\xb4\xd9"),
    _wallet("Electrum", rb"QklFM[QRSTghij][+/\w]{100}"),
    _wallet("Electrum", JSON, b"seed_version", b"use_encryption"),
    _wallet("Ethereum", JSON, b'"ciphertext"', b'"kdfparams"', b'"mac"'),
    _wallet("Ethereum", JSON, b'"encseed"', b'"ethaddr"'),
    _wallet("MetaMask", JSON + rb'\\?"data\\?":\s*\\?"[+/\w]{40}', b'"iv', b'"salt'),
    _wallet("Blockchain.com", JSON, b'"pbkdf2_iterations"', b'"payload"'),
    _wallet("MultiBit or another of bitcoinj", rb"\n\x16org\.bitcoin\.production"),
    _DISK_IMAGE,
    Kind(
        "an iTunes backup of an iPhone or iPad",
        _john("itunes_backup2john", "14700 or 14800"),
        PLIST,
        (b"BackupKeyBag",),
    ),
    Kind("a macOS keychain", _john("keychain2john", "23100"), rb"kych\0"),
    Kind(
        "an iOS or iCloud keychain",
        "its key is in the device, so open it there",
        SQLITE,
        (b"CREATE TABLE genp", b"CREATE TABLE inet"),
    ),
    Kind("a GNOME keyring (keychain)", _john("keyring2john"), rb"GnomeKeyring\n\r\0\n"),
    Kind("a KDE wallet (keychain)", _john("kwallet2john"), rb"KWALLET\n\r\0\r\n"),
    Kind(
        "a Password Safe database", "try hashcat -m 5200, or John the Ripper's pwsafe2john", rb"PWS3.{0,200}[\0-\x08]"
    ),
    Kind(_FIREFOX, _FOR_FIREFOX, SQLITE, (b"metaData", b"item1", b"item2")),
    Kind(_FIREFOX, _john("mozilla2john"), BERKELEY_HASH, (b"global-salt",)),
    Kind(_FIREFOX, _FOR_FIREFOX, JSON, (b'"logins"', b'"encryptedUsername"', b'"encryptedPassword"')),
    Kind(
        "a browser's password store (Chrome, Edge or a relative)",
        "the system's account guards it, so sign in to that and export the passwords from the browser",
        SQLITE,
        (b"origin_url", b"password_value", b"signon_realm"),
    ),
]


def _kind_of(file: BinaryIO) -> Kind | None:
    start = file.read(SEARCHED)
    for kind in KINDS:
        if re.match(kind.start, start, re.DOTALL) and all(part in start for part in kind.holds):
            return kind
    file.seek(max(size_of(file) - len(OLD_DISK_IMAGE), 0))
    return _DISK_IMAGE if file.read() == OLD_DISK_IMAGE and b"\0" in start else None


def _refuse(file: BinaryIO, path: str, _job: Job) -> list[Lock]:
    if kind := _kind_of(file):
        raise InputError(f"{path}: {kind.title}, which keysift doesn't attack; {kind.advice}")
    return []


READER = Reader("a locked file", lambda _: True, _refuse, last=True)
