"""Private keys in PEM: OpenSSL's traditional ones, PKCS#8 and OpenSSH's. Certificates beside them are passed over."""

from __future__ import annotations

import functools
from typing import BinaryIO

from ...formats import parsing
from ...formats.files.keys import first_block, openssh, pem
from ...formats.files.keys.ciphers import cipher_named
from ...formats.files.keys.der import first_element
from ...job import Job
from ..text.textfile import read_lines
from .byte_ranges import size_of
from .key_files import LARGEST, NO_PASSWORD, Block, blocks_in, has_line, lock_for, locks_among, refusing_damage
from .lock import BadFile, Lock, Reader
from .pkcs8 import encrypted_key
from .pkcs12 import locks_in_pfx

SHORTEST_FOR_HASHCAT = 32


def _traditional(info: bytes, data: bytes) -> Lock:
    name, _, iv = (part.strip() for part in info.lower().partition(b","))
    cipher = cipher_named(name)
    format_name, line = pem.line_of(name, parsing.from_hex(iv, "IV"), data)
    caveat = "hashcat takes no key so short" * (len(data) < SHORTEST_FOR_HASHCAT)
    return lock_for(format_name, line, on_host=not first_block.on_device(cipher), caveat=caveat)


def _locks_in(block: Block) -> list[Lock]:
    if block.label.startswith(b"SSH2"):
        raise BadFile("it is in the format of ssh.com and Tectia, which keysift doesn't support")
    data = block.data()
    with refusing_damage():
        if info := block.headers.get(b"DEK-Info"):
            return [_traditional(info, data)]
        if block.label == b"PKCS12":
            return locks_in_pfx(data)
        if block.label == b"ENCRYPTED PRIVATE KEY":
            return [encrypted_key(first_element(data))]
        if block.label == b"OPENSSH PRIVATE KEY" and (key := openssh.read_key(data)):
            return [lock_for("openssh", openssh.line_of(key, data))]
    if b"ENCRYPTED" in block.label + block.headers.get(b"Proc-Type", b""):
        raise BadFile(f"keysift doesn't support this block, {block.label.decode()}, or it lacks its DEK-Info line")
    raise BadFile(NO_PASSWORD)


def _locks(file: BinaryIO, path: str, _job: Job) -> list[Lock]:
    blocks = blocks_in(read_lines(path)) if size_of(file) <= LARGEST else []
    keys = [block for block in blocks if block.label.endswith((b"PRIVATE KEY", b"PKCS12"))]
    return locks_among([functools.partial(_locks_in, block) for block in keys])


READER = Reader(
    "a private key in PEM",
    has_line(rb"-{4}[- ]BEGIN (?!PGP|AGE)|Bag Attributes|Certificate:\s+Data:|(?:RSA )?Private-Key: \("),
    _locks,
)
