"""Keys in OpenSSL's traditional PEM, whose key is one round of MD5 over the password and the IV's first 8 bytes.

A line is `$sshng$cipher$IV's size$IV$data's size$data`. A cipher without a number of hashcat's has OpenSSL's name.
"""

from __future__ import annotations

import hashlib

from ....compiler import Bytes, Word, join
from ....primitives import des_tables
from ....primitives.md5 import md5
from ... import parsing
from ...definition import Filter, Format, Salt, first_of
from ...record import BadHash, Numbers, Record
from ...spellings import Tagged
from ...strength import OUTDATED_LOCK
from . import first_block
from .ciphers import CIPHERS, cipher_named
from .der import LONGEST_KEY, MADE_UP, EncryptedKey
from .examples import EXAMPLES

SALT = 8
NUMBERED = {b"0": b"des-ede3-cbc", b"6": b"des-cbc", b"4": b"aes-192-cbc", b"5": b"aes-256-cbc"}
NUMBERED |= dict.fromkeys((b"3", b"1"), b"aes-128-cbc")  # 3 marks a key on an elliptic curve
NAMES = {
    b"des-ede3-cbc": "pem-3des",
    b"des-cbc": "pem-des",
    **{b"aes-%d-cbc" % bits: f"pem-aes{bits}" for bits in (128, 192, 256)},
}
OTHER = "pem-other"


def line_of(cipher: bytes, iv: bytes, data: bytes) -> tuple[str, bytes]:
    """Return the format and the line for a cipher of this name."""
    label = {name: number for number, name in NUMBERED.items()}.get(cipher, cipher)
    line = b"$sshng$%b$%d$%b$%d$%b" % (label, len(iv), iv.hex().encode(), len(data), data.hex().encode())
    return NAMES.get(cipher, OTHER), line


def _fields(text: bytes) -> tuple[bytes, EncryptedKey]:
    names = "a tag", "a cipher", "the IV's size", "an IV", "the key's size", "a key"
    _, label, iv_size, iv, size, data = parsing.split(text[1:], b"$", *names)
    cipher = cipher_named(NUMBERED.get(label, label))
    if not cipher.iv_size or iv_size != b"%d" % cipher.iv_size:
        raise BadHash("the IV's size doesn't suit the cipher")
    return parsing.from_hex(iv, "IV", cipher.iv_size), EncryptedKey.parse(cipher, size, data)


def _parse(text: bytes) -> Record:
    iv, (cipher, data) = _fields(text)
    return Record(first_block.packed(cipher, iv, data), iv[:SALT])


def _key(password: bytes, salt: bytes) -> bytes:
    first = hashlib.md5(password + salt).digest()
    return first + hashlib.md5(first + password + salt).digest()


def _confirm(password: bytes, text: bytes) -> bool:
    iv, encrypted = _fields(text)
    return encrypted.opens(_key(password, iv[:SALT]), iv)


def _format(name: str, mode: int | None, title: str, start: bytes, cost: int, *sampled: str) -> Format:
    """Return the format for one cipher; or, if several are sampled, for any."""
    ciphers = [CIPHERS[each] for each in sampled]

    def compute(password: Bytes, salt: Salt) -> Bytes:
        first = md5(password, salt.data)
        return join(first, md5(first, password, salt.data)) if max(each.key_size for each in ciphers) > 16 else first

    def matches(key: Bytes, read: first_block.Read) -> Word:
        if len(ciphers) > 1:
            return first_block.may_be_a_key(key, read, first_block.words_at(read, first_block.IV, 4))
        return first_block.begins_a_key(first_block.decrypted_with(ciphers[0], key, read))

    def samples(password: bytes, salt: bytes, _: Numbers) -> list[bytes]:
        key, iv = _key(password, salt), bytes(range(16))
        return [first_block.packed(cipher, iv, cipher.encryptor(key, iv)(MADE_UP[:16])) for cipher in ciphers]

    return Format(
        name=name,
        family="pem",
        mode=mode,
        title=f"Private key in traditional PEM, with {title}",
        spellings=[Tagged(rb"\$sshng\$" + start, _parse)],
        strength=OUTDATED_LOCK,
        compute=compute,
        digest_size=first_block.DIGEST_SIZE,
        reference=first_of(samples),
        matches=matches,
        samples=samples,
        check=Filter(_confirm),
        kernel_hints=des_tables.KERNEL_HINTS if ciphers[-1].algorithm == "TripleDES" else md5.kernel_hints,
        longest_salt=SALT,
        cost=lambda _: cost,
        sample_salt=b"saltsalt",
        example=EXAMPLES[name],
        limits=f"key up to {LONGEST_KEY // 1024} KiB",
    )


FORMATS = [
    _format("pem-3des", 22911, "Triple DES", rb"0\$", 40, "des-ede3-cbc"),
    _format("pem-des", 22921, "DES", rb"6\$8\$", 15, "des-cbc"),
    _format("pem-aes128", 22931, "AES-128", rb"[13]\$", 15, "aes-128-cbc"),
    _format("pem-aes192", 22941, "AES-192", rb"4\$", 18, "aes-192-cbc"),
    _format("pem-aes256", 22951, "AES-256", rb"5\$", 20, "aes-256-cbc"),
    _format(OTHER, None, "another cipher or mode", rb"(?!openssh)[a-z]", 50, "aes-256-cfb", "des-ede-cbc"),
]
