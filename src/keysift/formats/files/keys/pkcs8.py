"""Encrypted keys in PKCS#8: PBES2 and PBES1 (RFC 8018), scrypt (RFC 7914), and the schemes of PKCS#12 and JCEKS.

A line is `$PEM$derivation$cipher$salt$costs$IV$data's size$data`. A derivation or a cipher without a number of
hashcat's has its name. The IV is empty where it is derived with the key.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from ....compiler import Bytes, Word
from ....native.packing import PasswordRules
from ....primitives.xor import xor
from ... import parsing
from ...definition import Filter, Format, first_of
from ...record import BadHash, Numbers, Record
from ...spellings import Spelling, Tagged, Translated
from . import first_block
from .ciphers import CIPHERS, cipher_named
from .der import MADE_UP, EncryptedKey
from .derivations import DERIVATIONS, KEY_ROOM, LONGEST_SALT, Derivation
from .examples import EXAMPLES

NUMBERED_CIPHERS = {b"1": b"des-ede3-cbc", b"2": b"aes-128-cbc", b"3": b"aes-192-cbc", b"4": b"aes-256-cbc"}
NUMBERED = {"pbkdf2-sha1": (b"1", 24410), "pbkdf2-sha256": (b"2", 24420)}
SAMPLED = [CIPHERS[name] for name in ("des-cbc", "des-ede3-cbc", "aes-256-cbc")]


class Fields(NamedTuple):
    """What a line holds."""

    salt: bytes
    numbers: Numbers
    iv: bytes
    encrypted: EncryptedKey


def _label(derivation: str) -> bytes:
    return NUMBERED[derivation][0] if derivation in NUMBERED else derivation.encode()


def line_of(derivation: str, cipher: str, salt: bytes, costs: Numbers, iv: bytes, data: bytes) -> tuple[str, bytes]:
    """Return the format and the line for a key."""
    label = {name.decode(): number.decode() for number, name in NUMBERED_CIPHERS.items()}.get(cipher, cipher)
    fields = _label(derivation).decode(), label, salt.hex(), ",".join(map(str, costs)), iv.hex(), len(data), data.hex()
    return f"pkcs8-{derivation}", "$".join(["$PEM", *map(str, fields)]).encode()


def _fields(derivation: Derivation, text: bytes) -> Fields:
    names = "a tag", "a derivation", "a cipher", "a salt", "costs", "an IV", "the key's size", "a key"
    _, _, label, salt, costs, iv, size, data = parsing.split(text[1:], b"$", *names)
    cipher = cipher_named(NUMBERED_CIPHERS.get(label, label))
    if cipher.key_size > derivation.longest_key or (derivation.gives_iv and cipher.iv_size > 8):
        raise BadHash("the cipher doesn't suit the key derivation")
    if len(iv := parsing.from_hex(iv, "IV")) != (0 if derivation.gives_iv else cipher.iv_size):
        raise BadHash("the IV's size doesn't suit the cipher")
    salt = parsing.limited(parsing.from_hex(salt, "salt"), "salt", LONGEST_SALT)
    return Fields(salt, derivation.numbers(costs, cipher.key_size), iv, EncryptedKey.parse(cipher, size, data))


def _matches(derived: Bytes, read: first_block.Read) -> Word:
    iv = xor(first_block.words_at(read, first_block.IV, 4), derived.words(12)[8:])  # one of the two is zero
    return first_block.may_be_a_key(derived.prefix(KEY_ROOM), read, iv)


def _format(derivation: Derivation) -> Format:
    def parse(text: bytes) -> Record:
        salt, numbers, iv, (cipher, data) = _fields(derivation, text)
        return Record(first_block.packed(cipher, iv, data), salt, numbers)

    def confirm(password: bytes, text: bytes) -> bool:
        salt, numbers, iv, encrypted = _fields(derivation, text)
        derived = derivation.on_host(password, salt, numbers)
        return encrypted.opens(derived, iv or derived[KEY_ROOM:])

    def samples(password: bytes, salt: bytes, numbers: Numbers) -> list[bytes]:
        derived, iv = derivation.on_host(password, salt, numbers), b"" if derivation.gives_iv else bytes(range(16))
        size = derivation.costs_by_name(numbers).get("key_size", derivation.longest_key)
        return [
            first_block.packed(cipher, iv, cipher.encryptor(derived, iv or derived[KEY_ROOM:])(MADE_UP[:16]))
            for cipher in SAMPLED
            if cipher.key_size <= size
        ]

    label, name = _label(derivation.name), f"pkcs8-{derivation.name}"
    spellings: list[Spelling] = [Tagged(rb"\$PEM\$%b\$(?!pbkdf2\$)" % label, parse)]
    if derivation.name.startswith("pbkdf2-"):
        johns = rb"\$PEM\$2\$pbkdf2\$%b\$\w+(?=\$)" % derivation.name.removeprefix("pbkdf2-").encode()
        spellings.append(Translated(johns, lambda text: re.sub(johns, b"$PEM$" + label, text)))
    return Format(
        name=name,
        family="pkcs8",
        mode=NUMBERED[derivation.name][1] if derivation.name in NUMBERED else None,
        title=f"Private key in PKCS#8, with {derivation.title}",
        spellings=spellings,
        strength=derivation.strength,
        cost_names=derivation.cost_names,
        compute=derivation.compute,
        digest_size=first_block.DIGEST_SIZE,
        reference=first_of(samples),
        matches=_matches,
        samples=samples,
        check=Filter(confirm),
        password_rules=PasswordRules(utf16=derivation.utf16, by_length=derivation.by_length),
        kernel_hints=derivation.kernel_hints,
        longest_salt=LONGEST_SALT,
        slow=True,
        cost=lambda numbers: derivation.cost(numbers) + 50,
        memory=derivation.memory,
        sample_salt=b"saltsalt",
        cheapest=derivation.cheapest,
        usual=derivation.usual,
        example=EXAMPLES[name],
        limits=f"{derivation.limits}; salt up to {LONGEST_SALT} bytes",
    )


FORMATS = [_format(derivation) for derivation in DERIVATIONS]
