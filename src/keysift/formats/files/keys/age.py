"""Files that age has encrypted with a passphrase, after its specification at c2sp.org/age.

A line is `$age$work factor*salt*wrapped file key*header's MAC`, with the last three in hex.
The kernel unwraps the file key and checks the header's MAC. The host checks the wrapping's own tag.
"""

from __future__ import annotations

import base64
import dataclasses
import hmac

from ....compiler import Bytes, Word, join, word
from ....primitives import scrypt
from ....primitives.chacha import chacha20
from ....primitives.hmac import Hmac
from ....primitives.sha2 import sha256
from ....primitives.xor import xor
from ... import parsing
from ...definition import Filter, Salt
from ...hashes.scrypt import MOST_MEMORY
from ...record import Numbers, Record
from ...spellings import Tagged
from . import mac
from .derivations import SCRYPT, scrypt_key
from .examples import EXAMPLES
from .first_block import Read, words_at

VERSION, LABEL = b"age-encryption.org/v1", b"age-encryption.org/v1/scrypt"
SALT, FILE_KEY, HEADER_ROOM, R = 16, 16, 128, 8
HIGHEST_FACTOR = (MOST_MEMORY // (128 * R)).bit_length() - 1
HEADER_INFO = b"header\1"  # HKDF's label, and the number of its first block


def _fields(text: bytes) -> tuple[Numbers, bytes, bytes, bytes]:
    factor, salt, wrapped, tag = parsing.split(text[5:], b"*", "a work factor", "a salt", "a wrapped key", "a MAC")
    return (
        (1 << parsing.number(factor, "work factor", 1, HIGHEST_FACTOR), R, 1),
        parsing.from_hex(salt, "salt", SALT),
        parsing.from_hex(wrapped, "wrapped key", 2 * FILE_KEY),
        parsing.from_hex(tag, "MAC", sha256.size),
    )


def _header(numbers: Numbers, salt: bytes, wrapped: bytes) -> bytes:
    """Return the part of the header that the MAC covers. The specification allows only this spelling."""
    salt, wrapped = (base64.b64encode(each).rstrip(b"=") for each in (salt, wrapped))
    return b"%b\n-> scrypt %b %d\n%b\n---" % (VERSION, salt, numbers[0].bit_length() - 1, wrapped)


def _packed(header: bytes, wrapped: bytes, tag: bytes) -> bytes:
    return wrapped[:FILE_KEY] + mac.packed(sha256, tag, header, HEADER_ROOM)


def _parse(text: bytes) -> Record:
    numbers, salt, wrapped, tag = _fields(text)
    return Record(_packed(_header(numbers, salt, wrapped), wrapped, tag), salt, numbers)


def _compute(password: Bytes, salt: Salt) -> Bytes:
    assert salt.scratch is not None
    return scrypt.scrypt(salt.scratch, password, join(LABEL, salt.data), *salt.numbers)


def _matches(key: Bytes, read: Read) -> Word:
    file_key = Bytes.of_words(xor(chacha20(key, [word(0)] * 3, 1)[:4], words_at(read, 0, 4)))
    mac_key = Hmac(sha256, Hmac(sha256, Bytes.of(b""))(file_key))(HEADER_INFO)
    return mac.matches(sha256, mac_key, lambda index: read(index + FILE_KEY // 4))


def _reference(password: bytes, salt: bytes, numbers: Numbers) -> bytes:
    from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

    file_key, header = bytes(range(FILE_KEY)), bytes(range(HEADER_ROOM))
    wrapped = ChaCha20Poly1305(scrypt_key(password, LABEL + salt, numbers)).encrypt(bytes(12), file_key, None)
    mac_key = hmac.digest(hmac.digest(b"", file_key, "sha256"), HEADER_INFO, "sha256")
    return _packed(header, wrapped, hmac.digest(mac_key, header, "sha256"))


def _confirm(password: bytes, text: bytes) -> bool:
    from cryptography.exceptions import InvalidTag
    from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

    numbers, salt, wrapped, _ = _fields(text)
    try:
        ChaCha20Poly1305(scrypt_key(password, LABEL + salt, numbers)).decrypt(bytes(12), wrapped, None)
    except InvalidTag:
        return False
    return True


FORMATS = [
    dataclasses.replace(
        SCRYPT,
        name="age",
        mode=None,
        aliases=(),
        title="age, with a passphrase",
        spellings=[Tagged(rb"\$age\$", _parse)],
        compute=_compute,
        digest_size=FILE_KEY + mac.digest_size(HEADER_ROOM),
        reference=_reference,
        matches=_matches,
        check=Filter(_confirm),
        longest_salt=SALT,
        usual=(1 << 18, R, 1),
        example=EXAMPLES["age"],
        limits=f"work factor up to {HIGHEST_FACTOR}",
    )
]
