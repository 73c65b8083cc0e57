"""Ansible Vault: whole files, and the encrypted values of a YAML file."""

from __future__ import annotations

import functools
import re
from typing import BinaryIO

from ...formats import parsing
from ...formats.files.keys import mac
from ...formats.files.keys.ciphers import printable
from ...job import Job
from ..text.textfile import read_lines
from .key_files import has_line, lock_for, locks_among, refusing_damage
from .lock import BadFile, Lock, Reader

START = b"$ANSIBLE_VAULT;"
HEX = re.compile(rb"[0-9A-Fa-f]+")
LONGEST_FOR_HASHCAT = 16_384


def _vault(header: bytes, lines: list[bytes]) -> list[Lock]:
    if (fields := header.split(b";")[1:3]) not in ([b"1.1", b"AES256"], [b"1.2", b"AES256"]):
        raise BadFile(f"it is of the kind {printable(b';'.join(fields))}, and keysift supports 1.1 and 1.2 with AES256")
    with refusing_damage():
        salt, tag, data = parsing.from_hex(b"".join(lines), "vault").split(b"\n", 2)
    if not data or len(data) % 32:
        raise BadFile("it is cut short")
    line, size = b"$ansible$0*0*%b*%b*%b" % (salt, data, tag), len(data) // 2
    caveat = f"hashcat takes up to {LONGEST_FOR_HASHCAT:,} bytes of content" * (size > LONGEST_FOR_HASHCAT)
    return [lock_for("ansible-vault", line, on_host=size > mac.LONGEST_ON_DEVICE, caveat=caveat)]


def _locks(_file: BinaryIO, path: str, _job: Job) -> list[Lock]:
    vaults, inside = list[tuple[bytes, list[bytes]]](), False
    for line in map(bytes.strip, read_lines(path)):
        if line.startswith(START):
            vaults.append((line, []))
            inside = True
        elif line and (inside := inside and HEX.fullmatch(line) is not None):
            vaults[-1][1].append(line)
    return locks_among([functools.partial(_vault, *vault) for vault in vaults])


READER = Reader("an Ansible vault", has_line(re.escape(START)), _locks)
