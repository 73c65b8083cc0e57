"""PuTTY's key files, after appendix C of its manual. Both versions use AES-256 in CBC mode.

    $putty$1*16*1*0*MAC*size*public key*size*private key*type*encryption*comment    version 2, as John has it
    $putty$3*Argon2's type*memory,passes,parallelism*salt*MAC*...                   version 3; the rest as above

A comment with unusual characters is written as `$HEX[...]`.
"""

from __future__ import annotations

import dataclasses
import hashlib
import hmac
import re
import struct
from typing import NamedTuple

from ....compiler import Bytes, Word, bswap, join
from ....primitives import argon2
from ....primitives.aes import RolledAes, decrypt_once
from ....primitives.sha1 import sha1
from ... import parsing, references
from ...definition import Filter, Format, Salt
from ...hashes import argon2 as argon2_hashes
from ...record import BadHash, Numbers, Record
from ...spellings import Tagged
from ...strength import OUTDATED_LOCK
from .der import LONGEST_KEY
from .examples import EXAMPLES
from .first_block import Read, words_at
from .openssh import ssh_string

KEY, IV, DERIVED = 32, 16, 80  # the MAC's key is the rest
BLOCK, LONGEST_NUMBER = 0, 4  # the words of a record's digest
VERSION_2 = b"$putty$1*16*1*0*"
(_ARGON2,) = argon2_hashes.FORMATS


class KeyFile(NamedTuple):
    """What a password is checked against."""

    salt: bytes
    numbers: Numbers  # Argon2's type, version, m, t and p; none in version 2
    mac: bytes
    names: bytes  # of the key's type and of the cipher, as the MAC covers them
    comment: bytes
    public: bytes
    encrypted: bytes


def spelled(comment: bytes) -> bytes:
    return comment if re.fullmatch(rb"[\w.@+-]+", comment) else b"$HEX[%b]" % comment.hex().encode()


def _argon2_numbers(kind: bytes, costs: bytes) -> Numbers:
    if kind not in argon2_hashes.KINDS:
        raise BadHash("its key derivation is none of Argon2d, Argon2i and Argon2id")
    memory, passes, parts = parsing.split(costs, b",", "memory", "passes", "parallelism")
    p = parsing.number(parts, "parallelism", 1, argon2_hashes.MOST_PARTS)
    m = parsing.number(memory, "memory, in KiB,", 8 * p, argon2_hashes.MOST_MEMORY)
    t = parsing.number(passes, "number of passes, for this much memory,", 1, argon2_hashes.MOST_WORK // m)
    return argon2_hashes.KINDS[kind], 19, m, t, p


def _fields(text: bytes) -> KeyFile:
    if len(fields := text.split(b"*", 11)) != 12:
        raise BadHash(f"{len(fields)} fields between '*' where there should be 12")
    _, kind, costs, salt, tag, _, public, size, private, key_type, encryption, comment = fields
    if text.startswith(VERSION_2):
        salt, numbers = b"", Numbers()
    else:
        salt, numbers = parsing.from_hex(salt, "salt"), _argon2_numbers(kind, costs)
        parsing.limited(salt, "salt", argon2_hashes.LONGEST_SALT, shortest=argon2_hashes.SHORTEST_SALT)
    if in_hex := re.fullmatch(rb"\$HEX\[(.*)\]", comment):
        comment = parsing.from_hex(in_hex[1], "comment")
    public = parsing.from_hex(public, "public key")
    private = parsing.from_hex(private, "private key", parsing.number(size, "private key's size", 16, LONGEST_KEY))
    if len(private) % 16:
        raise BadHash("the private key is cut short: it ends within a block")
    tag = parsing.from_hex(tag, "MAC", 32 if numbers else 20)
    return KeyFile(salt, numbers, tag, ssh_string(key_type) + ssh_string(encryption), comment, public, private)


def _packed(encrypted: bytes, longest: int) -> bytes:
    return struct.pack("<16sI", encrypted, longest)


def _parse(text: bytes) -> Record:
    key = _fields(text)
    return Record(_packed(key.encrypted, min(len(key.encrypted), len(key.public))), key.salt, key.numbers)


def _key_2(password: Bytes, _: Salt) -> Bytes:
    return join(sha1(b"\0\0\0\0", password), sha1(b"\0\0\0\1", password)).prefix(KEY)


def _key_3(password: Bytes, salt: Salt) -> Bytes:
    assert salt.scratch is not None
    return argon2.Argon2(salt.scratch, *salt.numbers).long_tag(password, salt.data, DERIVED)


def _matches(derived: Bytes, read: Read) -> Word:
    """Return whether the plaintext begins with a possible length of a private number.

    That is no longer than the private part, nor than the public key. At most one wrong password in 2**21 passes.
    """
    block = words_at(read, BLOCK, 4)
    plain = decrypt_once(derived, block) if derived.capacity == KEY else RolledAes(derived, KEY).decrypt(block)
    return bswap(plain[0] ^ derived.word_or_zero(KEY // 4)) <= read(LONGEST_NUMBER)


def _derived(password: bytes, salt: bytes, numbers: Numbers) -> bytes:
    if numbers:
        return argon2_hashes.tag_of(password, salt, (*numbers, DERIVED))
    key = b"".join(hashlib.sha1(number.to_bytes(4) + password).digest() for number in range(2))
    return key[:KEY] + bytes(IV) + hashlib.sha1(b"putty-private-key-file-mac-key" + password).digest()


def _reference(password: bytes, salt: bytes, numbers: Numbers) -> bytes:
    derived = _derived(password, salt, numbers)
    return _packed(references.cbc_encryptor(derived[:KEY], derived[KEY:][:IV])(ssh_string(b"no real key!")), 12)


def _confirm(password: bytes, text: bytes) -> bool:
    key = _fields(text)
    derived = _derived(password, key.salt, key.numbers)
    plain = references.cbc_decryptor(derived[:KEY], derived[KEY:][:IV])(key.encrypted)
    for comment in {key.comment, key.comment.rstrip()}:  # an editor may have added blanks to the file's lines
        covered = key.names + b"".join(map(ssh_string, (comment, key.public, plain)))
        if hmac.digest(derived[KEY + IV :], covered, "sha256" if key.numbers else "sha1") == key.mac:
            return True
    return False


_PUTTY_2 = Format(
    name="putty2",
    family="putty",
    title="PuTTY key, version 2",
    spellings=[Tagged(re.escape(VERSION_2), _parse)],
    strength=OUTDATED_LOCK,
    compute=_key_2,
    digest_size=4 * (LONGEST_NUMBER + 1),
    reference=_reference,
    matches=_matches,
    check=Filter(_confirm),
    cost=lambda _: 22,
    example=EXAMPLES["putty2"],
)
FORMATS = [
    _PUTTY_2,
    dataclasses.replace(
        _PUTTY_2,
        name="putty3",
        title="PuTTY key, version 3, with Argon2",
        spellings=[Tagged(rb"\$putty\$3\*", _parse)],
        strength=_ARGON2.strength,
        cost_names=_ARGON2.cost_names[:5],
        compute=_key_3,
        password_rules=_ARGON2.password_rules,
        kernel_hints=_ARGON2.kernel_hints,
        longest_salt=_ARGON2.longest_salt,
        slow=True,
        cost=_ARGON2.cost,
        memory=_ARGON2.memory,
        sample_salt=_ARGON2.sample_salt,
        cheapest=_ARGON2.cheapest[:5],
        usual=(argon2.ID, 19, 8192, 21, 1),
        example=EXAMPLES["putty3"],
        limits=f"memory up to {argon2_hashes.MOST_MEMORY >> 20} GiB, and times the passes up to "
        f"{argon2_hashes.MOST_WORK >> 20} GiB; parallelism up to {argon2_hashes.MOST_PARTS}",
    ),
]
