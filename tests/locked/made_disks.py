"""Builds BitLocker volumes and partition tables from their published formats, and unpacks cryptsetup's volumes."""

import functools
import hashlib
import lzma
import struct
import uuid
import zlib
from pathlib import Path

from cryptography.hazmat.primitives.ciphers.aead import AESCCM

FILES = Path(__file__).parent / "files"
PASSWORD, SALT, MASTER_KEY = "mäple-7€", bytes(range(16, 32)), bytes(range(32))
PLACES, HEADER_PLACE, SIZE = (0x10000, 0x20000, 0x30000), 0x40000, 0x80000
CLEAR_KEY, TPM, TPM_AND_PIN, RECOVERY, BY_PASSWORD = 0, 0x100, 0x500, 0x800, 0x2000


@functools.cache
def luks(name):
    """make_luks.sh wrote these."""
    return lzma.decompress((FILES / f"luks-{name}.xz").read_bytes())


@functools.cache
def stretched(password):
    first, last = hashlib.sha256(hashlib.sha256(password.encode("utf-16-le")).digest()).digest(), bytes(32)
    for count in range(0x100000):
        last = hashlib.sha256(struct.pack("<32s32s16sQ", last, first, SALT, count)).digest()
    return last


def entry(kind, value_kind, value):
    return struct.pack("<4H", 8 + len(value), kind, value_kind, 1) + value


def encrypted_key(kind, under, method, key):
    nonce = struct.pack("<QI", 0x1DB000000000000, kind + 1)
    sealed = AESCCM(under).encrypt(nonce, entry(0, 1, struct.pack("<I", method) + key), None)
    return entry(kind, 5, nonce + sealed[-16:] + sealed[:-16])


def protector(protection, key=bytes(32)):
    """As Windows does, it puts another encrypted key inside the stretch key's entry."""
    stretch = entry(0, 3, struct.pack("<I", 0x1001) + SALT + encrypted_key(0x12, MASTER_KEY, 0x2008, bytes(32)))
    identifier = hashlib.md5(b"%d%b" % (protection, key)).digest()
    head = struct.pack("<16sQHH", identifier, 0x1DB000000000000, 0, protection)
    return entry(2, 8, head + stretch + encrypted_key(0, key, 0x2003, MASTER_KEY))


def metadata(protectors):
    entries = entry(7, 2, "PC E: 1/1/2026\0".encode("utf-16-le")) + b"".join(protectors)
    entries += encrypted_key(3, MASTER_KEY, 0x8004, bytes(range(32, 64)))
    entries += entry(15, 15, struct.pack("<QQ", HEADER_PLACE, 8192))
    size = 48 + len(entries)
    body = struct.pack("<4I16sIHHQ", size, 1, 48, size, bytes(range(16)), 9, 0x8004, 0x8004, 0x1DB000000000000)
    body += entries + bytes(-size % 16)
    block = struct.pack("<8s4HQII4Q", b"-FVE-FS-", (64 + len(body)) // 16, 2, 4, 4, SIZE, 0, 16, *PLACES, HEADER_PLACE)
    return block + body + struct.pack("<HHI", 8, 1, zlib.crc32(block + body))


def bitlocker(protectors=None, to_go=False):
    """libbde opens the usual volume with PASSWORD."""
    volume = bytearray(SIZE)
    volume[:14] = b"\xeb\x58\x90" + (b"MSWIN4.1" if to_go else b"-FVE-FS-") + b"\0\2\x08"
    identifier = uuid.UUID("4967d63b-2e29-4ad8-8399-f6a339e3d001").bytes_le
    struct.pack_into("<16s3Q", volume, 424 if to_go else 160, identifier, *PLACES)
    struct.pack_into("<I", volume, 32, SIZE // 512)
    volume[510:512] = b"\x55\xaa"
    block = metadata(protectors or [protector(RECOVERY), protector(BY_PASSWORD, stretched(PASSWORD))])
    for place in PLACES:
        volume[place : place + len(block)] = block
    return bytes(volume)


def boot_record(*entries):
    """The entries are types and first sectors."""
    table = b"".join(struct.pack("<4xB3xII", kind, start, 2048) for kind, start in entries)
    return bytes(446) + table.ljust(64, b"\0") + b"\x55\xaa"


def write_sparse(path, pieces):
    with open(path, "wb") as file:
        for place, data in pieces.items():
            file.seek(place)
            file.write(data)


def gpt(starts, sector=512):
    """Return the pieces of a table whose partitions begin at these bytes. None leaves an entry unused."""
    entries = (bytes(32) if at is None else struct.pack("<16s16xQ", b"a type", at // sector) for at in starts)
    header = struct.pack("<8s64xQII", b"EFI PART", 2, 128, 128)
    table = b"".join(each.ljust(128, b"\0") for each in entries)
    return {0: boot_record((0xEE, 1)), sector: header, 2 * sector: table}
