"""Encrypted Word, Excel and PowerPoint files: the stream EncryptionInfo of [MS-OFFCRYPTO] 2.3.4.

A file without that stream may be an older document.
"""

from __future__ import annotations

import base64
import struct
from typing import TYPE_CHECKING, BinaryIO

from ...formats.files.office.ooxml import AGILE, BLOCK, STANDARD, STANDARD_SPINS, USUAL_SPINS, Challenge, Scheme
from ...formats.record import BadHash
from ...job import Job
from . import office_binary
from .lock import BadFile, Lock, Reader, Unsupported
from .office_binary import EXCEL_DEFAULT, RC4, SHA1

if TYPE_CHECKING:
    from .office_container import Container

MAGIC = bytes.fromhex("d0cf11e0a1b11ae1")
LONGEST_INFO = 1 << 20
AES_128, WITH_AES = 0x660E, 0x20
AES_KEY_SIZES = {AES_128: 16, 0x660F: 24, 0x6610: 32}  # by CryptoAPI's identifiers
PASSWORD_KEY = "{http://schemas.microsoft.com/office/2006/keyEncryptor/password}encryptedKey"
# The spin counts and key sizes that hashcat takes, all with a salt of 16 bytes.
HASHCAT_TAKES = {
    "2007": [(STANDARD_SPINS, 16), (STANDARD_SPINS, 32)],
    "2010": [(USUAL_SPINS, 16)],
    "2013": [(USUAL_SPINS, 32)],
}


def _standard(info: bytes) -> tuple[Scheme, Challenge]:
    header_size, flags, cipher, hash_ = struct.unpack_from("<II4xII", info, 8)
    cipher = cipher or (AES_128 if flags & WITH_AES else RC4)  # 0 leaves it to the flags
    if cipher not in AES_KEY_SIZES:
        raise Unsupported("legacy RC4 encryption" if cipher == RC4 else f"the cipher {cipher:#x}")
    if hash_ not in (0, SHA1):
        raise Unsupported(f"the hash {hash_:#x}")
    salt_size, salt, verifier, hash_size, verifier_hash = struct.unpack_from("<I16s16sI32s", info, 12 + header_size)
    if (salt_size, hash_size) != (16, 20):
        raise ValueError
    return STANDARD, Challenge(STANDARD_SPINS, AES_KEY_SIZES[cipher], salt, verifier, verifier_hash)


def _agile(info: bytes) -> tuple[Scheme, Challenge]:
    from xml.etree import ElementTree

    text, end, _ = info[8:].partition(b"</encryption>")  # anything may fill the stream up
    if (key := ElementTree.fromstring(text.rstrip(b"\0") + end).find(f".//{PASSWORD_KEY}")) is None:
        raise BadFile("no password opens it: it is encrypted for a certificate")
    cipher, chaining, hash_ = (key.attrib[name] for name in ("cipherAlgorithm", "cipherChaining", "hashAlgorithm"))
    if cipher != "AES":
        raise Unsupported(f"the cipher {cipher[:20]!a}")
    if chaining != "ChainingModeCBC":
        raise Unsupported(f"the chaining {chaining[:20]!a}")
    if (scheme := next((each for each in AGILE if each.hash.name == hash_.lower().replace("-", "")), None)) is None:
        raise Unsupported(f"the hash {hash_[:20]!a}")
    names = "saltValue", "encryptedVerifierHashInput", "encryptedVerifierHashValue"
    salt, verifier, verifier_hash = (base64.b64decode(key.attrib[name]) for name in names)
    spins, (key_size, odd_bits) = int(key.attrib["spinCount"]), divmod(int(key.attrib["keyBits"]), 8)
    if odd_bits or int(key.attrib["saltSize"]) != len(salt):
        raise ValueError
    return scheme, Challenge(spins, key_size, salt, verifier, verifier_hash)


def _read_info(info: bytes) -> tuple[Scheme, Challenge]:
    try:
        match struct.unpack_from("<HH", info):
            case (2 | 3 | 4, 2):
                return _standard(info)
            case (4, 4):
                return _agile(info)
            case (3 | 4, 3):
                raise Unsupported("extensible encryption, by another maker's module")
    except (struct.error, ValueError, LookupError, SyntaxError):
        raise BadFile("it is damaged: its encryption header can't be read") from None
    raise Unsupported("an unknown version of encryption")


def _without_info(container: Container) -> BadFile:
    """Return the error that says why a file with no EncryptionInfo has no password to find."""
    if container.exists("\x06DataSpaces/TransformInfo/DRMEncryptedTransform") or container.size_of("\tDRMContent"):
        return BadFile("no password opens it: it is protected by rights management (IRM)")
    if container.size_of("EncryptedPackage") is not None or container.cut or container.parsing_issues:
        return container.broken("no encryption header can be found")
    return BadFile("it is not encrypted")


def _locks(file: BinaryIO, _path: str, _job: Job) -> list[Lock]:
    from .office_container import Container

    container = Container(file)
    if not (info := container.beginning("EncryptionInfo", LONGEST_INFO)):
        if locks := office_binary.locks_in(container):
            return locks
        raise _without_info(container)
    scheme, challenge = _read_info(info)
    try:
        scheme.parse(line := scheme.line(challenge))
    except BadHash as error:
        raise BadFile(str(error)) from None
    usual = len(challenge.salt) == BLOCK and challenge[:2] in HASHCAT_TAKES.get(scheme.version, ())
    caveat = "" if usual else "hashcat takes only Office's default hash, key size, salt size and spin count"
    by_default = challenge.spins <= USUAL_SPINS and scheme.confirm(EXCEL_DEFAULT.encode(), line)
    hint = f"Excel's default password, {EXCEL_DEFAULT}, opens it" * by_default
    return [Lock(scheme.name, line, caveat=caveat, hint=hint)]


READER = Reader("an Office file", lambda head: head.startswith(MAGIC), _locks)
