"""Keys in gpg-agent's own protection, after GnuPG's keyformat.txt: an S-expression, under AES in OCB or CBC mode."""

from __future__ import annotations

import dataclasses
import re
import struct

from .....compiler import Array, Bytes, Word, when
from .....primitives.aes import RolledAes
from .....primitives.ocb import Ocb, nonce_block
from .....primitives.sha1 import sha1
from .....primitives.xor import xor
from .... import references
from ....definition import Filter, first_of
from ....record import BadHash, Numbers, Record
from ....spellings import Tagged
from ..examples import EXAMPLES
from ..first_block import Read, words_at
from .gpg import AGENTS, BY_HASH
from .lines import AGENT_NONCE, TAG, SecretKey, derived, read_line

BLOCK, IV, IS_OCB, KEY_SIZE = 0, 4, 8, 9  # the words of a record's digest
START = b"(((1:"  # the list of private numbers, each of which has a letter for its name
NUMBER = re.compile(rb"\(1:[a-z](\d{1,5}):")


def _key(text: bytes) -> SecretKey:
    if not isinstance(key := read_line(text), SecretKey) or not key.is_agents or key.s2k.hash is not sha1:
        raise BadHash("a key of gpg-agent has SHA-1 as its hash function")
    return key


def _packed(data: bytes, iv: bytes, key_size: int) -> bytes:
    is_ocb = len(iv) == AGENT_NONCE
    return struct.pack("<16s16s2I", data, nonce_block(iv) if is_ocb else iv, is_ocb, key_size)


def _parse(text: bytes) -> Record:
    key = _key(text)
    return Record(_packed(key.data, key.iv, key.s2k.cipher.key_size), key.s2k.salt, key.s2k.numbers)


def _matches(key: Bytes, read: Read) -> Word:
    cipher, block, iv = RolledAes(key, read(KEY_SIZE)), words_at(read, BLOCK, 4), words_at(read, IV, 4)
    plain = Array.of(xor(cipher.decrypt(block), iv))
    with when(read(IS_OCB) == 1):
        plain.write(Ocb(cipher, iv).decrypt(block))
    return (plain[0] == int.from_bytes(START[:4], "little")) & (plain[1] & 0xFF == START[4])


def _samples(password: bytes, salt: bytes, numbers: Numbers) -> list[bytes]:
    from cryptography.hazmat.primitives.ciphers.aead import AESOCB3

    key, iv, plain = derived(sha1, password, salt, numbers), bytes(range(40, 56)), START.ljust(16)
    return [
        _packed(AESOCB3(key).encrypt(iv[:AGENT_NONCE], plain, None), iv[:AGENT_NONCE], len(key)),
        _packed(references.cbc_encryptor(key, iv)(plain), iv, len(key)),
    ]


def _confirm(password: bytes, text: bytes) -> bool:
    """Check the S-expression, which fixes at least 12 bytes. The tag covers the public key, which lines lack."""
    from Cryptodome.Cipher import AES

    target = _key(text)
    key, at = target.s2k.key(password), 2
    if len(target.iv) == AGENT_NONCE:
        cipher = AES.new(key, AES.MODE_OCB, target.iv)
        plain: bytes = cipher.decrypt(target.data[:-TAG]) + cipher.decrypt()  # type: ignore[call-overload]
    else:
        plain = references.cbc_decryptor(key, target.iv)(target.data)
    while (number := NUMBER.match(plain, at)) and plain[(end := number.end() + int(number[1])) :].startswith(b")"):
        at = end + 1
    return plain.startswith(START) and (plain[at:] == b"))" or plain[at:].startswith(b")(4:hash4:sha120:"))


FORMATS = [
    dataclasses.replace(
        BY_HASH["sha1"],
        name="gpg-agent",
        mode=17050,
        aliases=(),
        title="Private key of gpg-agent",
        spellings=[Tagged(rb"\$gpg\$\*(?!0\*)" + AGENTS, _parse)],
        digest_size=4 * (KEY_SIZE + 1),
        reference=first_of(_samples),
        matches=_matches,
        samples=_samples,
        check=Filter(_confirm),
        example=EXAMPLES["gpg-agent"],
    )
]
