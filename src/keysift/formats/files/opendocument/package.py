"""OpenDocument files that are encrypted as a whole, with Argon2id and AES-256-GCM, as by LibreOffice 24.8 and later.

The plain text is a deflated ZIP archive. The kernel tests its start as deflate, and the host unpacks that to a ZIP's
signature. The line is keysift's own: `$odf-argon2$*passes*KiB*lanes*salt*IV*data`.
"""

from __future__ import annotations

import hashlib
import zlib
from collections.abc import Callable
from typing import NamedTuple

from ....compiler import Array, Bytes, Value, Word, bswap, loop, word
from ....native.packing import PasswordRules
from ....primitives import argon2
from ....primitives.aes import Aes
from ....primitives.deflate import UNKNOWN_SIZE, WINDOW, may_be_deflate
from ....primitives.sha2 import sha256
from ....primitives.xor import xor
from ... import parsing
from ...definition import Filter, Format, Salt, first_of
from ...hashes.argon2 import LONGEST_SALT, MOST_MEMORY, MOST_PARTS, MOST_WORK, SHORTEST_SALT, tag_of
from ...record import Numbers, Record
from ...spellings import Tagged
from ...strength import of_memory

NAME, TAG = "opendocument-argon2", "$odf-argon2$"
VERSION, KEY_SIZE, IV_SIZE = 19, 32, 12
FIRST_COUNTER = 2  # GCM keeps 1 for its tag
ZIP = b"PK\3\4"


class Package(NamedTuple):
    """What a password is checked against."""

    passes: int
    kibibytes: int
    lanes: int
    salt: bytes
    iv: bytes
    data: bytes  # the first WINDOW bytes

    def line(self) -> bytes:
        return "*".join([TAG, *map(str, self[:3]), *(each.hex() for each in self[3:])]).encode()

    def decrypted(self, password: bytes) -> bytes:
        from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

        settings = argon2.ID, VERSION, self.kibibytes, self.passes, self.lanes, KEY_SIZE
        key = tag_of(hashlib.sha256(password).digest(), self.salt, settings)
        return Cipher(algorithms.AES(key), modes.GCM(self.iv)).decryptor().update(self.data)


def _read(text: bytes) -> Package:
    _, t, m, p, salt, iv, data = parsing.split(
        text, b"*", "a tag", "passes", "memory", "lanes", "a salt", "an IV", "data"
    )
    lanes = parsing.number(p, "number of lanes", 1, MOST_PARTS)
    kibibytes = parsing.number(m, "memory, in KiB,", 8 * lanes, MOST_MEMORY)
    return Package(
        parsing.number(t, "number of passes, for this much memory,", 1, MOST_WORK // kibibytes),
        kibibytes,
        lanes,
        parsing.limited(parsing.from_hex(salt, "salt"), "salt", LONGEST_SALT, shortest=SHORTEST_SALT),
        parsing.from_hex(iv, "IV", IV_SIZE),
        parsing.from_hex(data, "data", WINDOW),
    )


def parse(text: bytes) -> Record:
    package = _read(text)
    return Record(package.iv + package.data, package.salt, package[:3])


def _compute(password: Bytes, salt: Salt) -> Bytes:
    assert salt.scratch is not None
    passes, kibibytes, lanes = salt.numbers
    hasher = argon2.Argon2(salt.scratch, word(argon2.ID), word(VERSION), kibibytes, passes, lanes)
    return hasher.tag(sha256(password), salt.data, word(KEY_SIZE))


def _matches(key: Bytes, read: Callable[[Value], Word]) -> Word:
    cipher, iv, plain = Aes(key), [read(i) for i in range(IV_SIZE // 4)], Array(WINDOW // 4)
    for at in loop(0, WINDOW // 4, 4):
        stream = cipher.encrypt([*iv, bswap(FIRST_COUNTER + (at >> 2))])
        plain.write(xor(stream, [read(IV_SIZE // 4 + at + i) for i in range(4)]), at)
    text = Bytes(plain.__getitem__, WINDOW, WINDOW)
    is_stored = plain[0] == int.from_bytes(ZIP, "little")
    return is_stored | may_be_deflate(text.byte, word(WINDOW), word(0, 1), word(UNKNOWN_SIZE))


def _confirm(password: bytes, text: bytes) -> bool:
    plain = _read(text).decrypted(password)
    try:
        return plain.startswith(ZIP) or zlib.decompressobj(-15).decompress(plain).startswith(ZIP)
    except zlib.error:
        return False


def _samples(password: bytes, salt: bytes, numbers: Numbers) -> list[bytes]:
    """Return a made-up target. In counter mode, to decrypt is to encrypt."""
    plain, (passes, kibibytes, lanes) = zlib.compress(ZIP + bytes(WINDOW), 0, -15)[:WINDOW], numbers
    return [bytes(IV_SIZE) + Package(passes, kibibytes, lanes, salt, bytes(IV_SIZE), plain).decrypted(password)]


FORMATS = [
    Format(
        name=NAME,
        title="OpenDocument of LibreOffice 24.8 and later, Argon2id and AES-GCM",
        spellings=[Tagged(rb"\$odf-argon2\$\*", parse)],
        strength=lambda costs: of_memory(costs["m"] / 1024, costs["t"], least_mib=7, least_passed=35),
        cost_names=("t", "m", "p"),
        compute=_compute,
        digest_size=IV_SIZE + WINDOW,
        reference=first_of(_samples),
        matches=_matches,
        samples=_samples,
        check=Filter(_confirm),
        password_rules=PasswordRules(by_length=False),
        kernel_hints=argon2.KERNEL_HINTS,
        longest_salt=LONGEST_SALT,
        slow=True,
        cost=lambda numbers: 60 * numbers[0] * numbers[1] + 5000 * numbers[2],
        memory=lambda numbers: 1024 * numbers[1],
        sample_salt=b"saltsaltsaltsalt",
        cheapest=(2, 32, 2),
        usual=(3, 65536, 4),
        example=b"$odf-argon2$*2*256*2*ea4286231c69309e4b5e119e7ec0e071*665c6f207889da2130517400*fb579185e569ed2dd941d3f54"
        b"63baaa7d70dc2eca1df1f6b94ec927eb5e5dd515597f46ec68933a097bbfcd4b26aa545fb00b408d1fb604f84c5ca12235b890de"
        b"aad116735a36ebc1dc1738dea963c31badef7a354400831016d29c9975536a6cef2ced6d995b7c34db733f6af83d0941cdb97111"
        b"0318a0f08d820314b4c88bfa1a0673c75382fb53916f3199de762caf65343d9faf710d07a13de8802426a8b63bb220e16494620a"
        b"8a13083d8ce918aaf226dd805bdcac79e9fda5144e8a6b4bffc08381adc07c3f36aedcff7550c2ba403b17b1676916b38fc60be6"
        b"50a33c65c462de3564dd297c703b966bee4987b8d49f6de0793347a08c1c0dc7849090ea74ad76ffea49bc4fa757c6a1698157f5"
        b"c6785e0992363a377139605dcf0758510c29ef59ef0dd7e7eae356f76450438f1c0f8635c06f61da480e9b709eddd9c750c21260"
        b"f6ea3ae3e13df16f42a31e9a8e188cbab0821330dcd18cdc8ac805f8e8f4b4a8cc8cb69193ce451d8ba45d69198ed75f94506992"
        b"6b0bb945d142ab5f17697f3562d1970d6f4c0d0ca9a6348f896a0803ac27b47c096315f4f2bd31b771d0e7b597c64c7cd70f011d"
        b"fb867741745563fdc4a1e47c4b6572c5fea6ee862664e44eb8b392139c011689be8d13c8a1c281505b663c85db6474dc5395f2ff"
        b"9ea6f68047094b308d2d224273091d1b4a99bdc03a4e9539a0c60b996f85d86",
        limits="the limits of argon2",
    )
]
