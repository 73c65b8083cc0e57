"""The ways in which PKCS#8 derives a key from a password, each for the kernel and for the host.

Each gives `KEY_ROOM` bytes that begin with the key, and then an IV of 8 bytes if it derives one.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from dataclasses import dataclass

from ....backends.variants import KernelHints
from ....compiler import Array, Bytes, Word, join, long_loop, select
from ....primitives import pkcs12, scrypt
from ....primitives.hmac import Hmac, pbkdf2_block
from ....primitives.md5 import md5
from ....primitives.merkle import Hash, Padded
from ....primitives.sha1 import sha1
from ....primitives.sha2 import sha224, sha256, sha384, sha512, sha512_224, sha512_256
from ... import parsing
from ...definition import Salt
from ...hashes import scrypt as scrypt_hashes
from ...hashes.pbkdf2 import LEAST_ROUNDS
from ...record import BadHash, Numbers
from ...strength import OUTDATED_LOCK, Costs, Strength, least_rounds

KEY_ROOM, LONGEST_SALT = 32, 128
SCRYPT = scrypt_hashes.FORMATS[0]


def _rounds_and_size(costs: bytes, key_size: int) -> Numbers:
    return parsing.number(costs, "round count", 1, parsing.MOST_ROUNDS), max(key_size, 8)


@dataclass(frozen=True, kw_only=True)
class Derivation:
    """One way to derive a key. Most of the fields are those of a `Format`."""

    name: str
    title: str
    compute: Callable[[Bytes, Salt], Bytes]
    on_host: Callable[[bytes, bytes, Numbers], bytes]
    cost: Callable[[Numbers], float]
    kernel_hints: KernelHints
    numbers: Callable[[bytes, int], Numbers] = _rounds_and_size  # from a line's costs and the size of the key
    longest_key: int = KEY_ROOM
    gives_iv: bool = False
    utf16: bool = False
    by_length: bool = False
    strength: Strength | Callable[[Costs], Strength] = OUTDATED_LOCK
    cost_names: tuple[str, ...] = ("rounds", "key_size")
    cheapest: Numbers = (3, KEY_ROOM)
    usual: Numbers = (2048, KEY_ROOM)
    memory: Callable[[Numbers], int] | None = None
    limits: str = f"up to {parsing.MOST_ROUNDS:,} rounds"

    def costs_by_name(self, numbers: Numbers) -> Costs:
        return dict(zip(self.cost_names, numbers, strict=True))


def _iterated(name: str, data: bytes, rounds: int) -> bytes:
    new = getattr(hashlib, name, None) or (lambda data: hashlib.new(name, data))
    for _ in range(rounds):
        data = new(data).digest()
    return data


def pkcs12_key(hash_: Hash, text: bytes, salt: bytes, rounds: int, purpose: int, size: int) -> bytes:
    """Derive a key as PKCS#12 does. `text` is the password as `pkcs12_text` gives it."""
    width, key = hash_.block_size, b""
    data = b"".join((part * width)[: -(-len(part) // width) * width] for part in (salt, text))
    while len(key) < size:
        key += (digest := _iterated(hash_.name, bytes([purpose]) * width + data, rounds))
        added = int.from_bytes((digest * width)[:width]) + 1
        sums = (int.from_bytes(data[at : at + width]) + added for at in range(0, len(data), width))
        data = b"".join((total % (1 << 8 * width)).to_bytes(width) for total in sums)
    return key[:size]


def java_text(password: bytes) -> bytes:
    return password.decode().encode("utf-16-be")


def pkcs12_text(password: bytes) -> bytes:
    return java_text(password) + bytes(2)


def scrypt_key(password: bytes, salt: bytes, numbers: Numbers) -> bytes:
    """Derive 32 bytes. Unlike hashlib, `cryptography` takes 2 GiB of memory and more."""
    from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

    return Scrypt(salt, KEY_ROOM, *numbers).derive(password)


def _pbkdf2(hash_: Hash) -> Derivation:
    def compute(password: Bytes, salt: Salt) -> Bytes:
        mac, (rounds, size) = Hmac(hash_, password), salt.numbers
        key = pbkdf2_block(mac, salt.data, b"\0\0\0\1", rounds)
        if hash_.size < KEY_ROOM:
            key = join(key, pbkdf2_block(mac, salt.data, b"\0\0\0\2", select(size > hash_.size, rounds, 1)))
        return key.prefix(KEY_ROOM)

    return Derivation(
        name=f"pbkdf2-{hash_.name}",
        title=f"PBKDF2-HMAC-{hash_.title}",
        compute=compute,
        on_host=lambda password, salt, numbers: hashlib.pbkdf2_hmac(hash_.name, password, salt, *numbers),
        cost=lambda numbers: 2 * hash_.cost * (numbers[0] + 2) * -(-numbers[1] // hash_.size),
        kernel_hints=hash_.kernel_hints,
        strength=OUTDATED_LOCK if hash_ is md5 else least_rounds(LEAST_ROUNDS[hash_.name.partition("_")[0]]),
    )


def _pbes1(hash_: Hash) -> Derivation:
    def compute(password: Bytes, salt: Salt) -> Bytes:
        words = pkcs12.iterated(hash_, hash_(password, salt.data), salt.numbers[0] - 1).words()
        return Bytes.of_words([*words[:2], *[0] * 6, *words[2:4]])

    def on_host(password: bytes, salt: bytes, numbers: Numbers) -> bytes:
        digest = _iterated(hash_.name, password + salt, numbers[0])
        return digest[:8].ljust(KEY_ROOM, b"\0") + digest[8:16]

    return Derivation(
        name=f"pbes1-{hash_.name}",
        title=f"PBES1 and {hash_.title}",
        compute=compute,
        on_host=on_host,
        cost=lambda numbers: hash_.cost * numbers[0],
        kernel_hints=hash_.kernel_hints,
        longest_key=8,
        gives_iv=True,
        cheapest=(3, 8),
        usual=(2048, 8),
    )


def _pkcs12(password: Bytes, salt: Salt) -> Bytes:
    kdf, (rounds, size) = pkcs12.Pkcs12Kdf(sha1, pkcs12.big_endian_text(password), salt.data), salt.numbers
    iv, key = kdf.start(pkcs12.IV), pkcs12.iterated(sha1, kdf.start(pkcs12.KEY), rounds - 1)
    kdf.advance(key)
    key = join(key, pkcs12.iterated(sha1, kdf.start(pkcs12.KEY), select(size > sha1.size, rounds - 1, 0)))
    return join(key.prefix(KEY_ROOM), pkcs12.iterated(sha1, iv, rounds - 1).prefix(8))


def _pkcs12_on_host(password: bytes, salt: bytes, numbers: Numbers) -> bytes:
    text, (rounds, size) = pkcs12_text(password), numbers
    key = pkcs12_key(sha1, text, salt, rounds, pkcs12.KEY, size)
    return key.ljust(KEY_ROOM, b"\0") + pkcs12_key(sha1, text, salt, rounds, pkcs12.IV, 8)


def _jceks(password: Bytes, salt: Salt) -> Bytes:
    """Hash each half of the salt with the password, and then each digest with it."""
    message, words = Padded(md5, bytes(md5.size), password), list[Word]()
    for half in salt.data.words(2):
        latest = Array.of(md5(Bytes.of_words([half]), password).words())
        for _ in long_loop(salt.numbers[0] - 1):
            latest.write(message.digest(head=latest.all()).words())
        words += latest.all()
    return Bytes.of_words([*words[:6], 0, 0, *words[6:]])


def _jceks_on_host(password: bytes, salt: bytes, numbers: Numbers) -> bytes:
    first, second = salt[:4].ljust(4, b"\0"), salt[4:8].ljust(4, b"\0")
    for _ in range(numbers[0]):
        first, second = hashlib.md5(first + password).digest(), hashlib.md5(second + password).digest()
    return first + second[:8] + bytes(8) + second[8:]


def _scrypt(password: Bytes, salt: Salt) -> Bytes:
    assert salt.scratch is not None
    return scrypt.scrypt(salt.scratch, password, salt.data, *salt.numbers)


def _scrypt_numbers(costs: bytes, _key_size: int) -> Numbers:
    fields = zip(parsing.split(costs, b",", "N", "r", "p"), "Nrp", strict=True)
    n, r, p = (parsing.number(cost, f"cost {name}", 1, 1 << 30) for cost, name in fields)
    scrypt_hashes.check_costs(n, r, p, passes=p)
    if n.bit_length() > 16 * r:
        raise BadHash("scrypt's N must be below 2 to the power of 16 r")
    return n, r, p


DERIVATIONS = [
    *map(_pbkdf2, (md5, sha1, sha224, sha256, sha384, sha512, sha512_224, sha512_256)),
    *map(_pbes1, (md5, sha1)),
    Derivation(
        name="pkcs12",
        title="the PBE of PKCS#12",
        compute=_pkcs12,
        on_host=_pkcs12_on_host,
        cost=lambda numbers: sha1.cost * (numbers[0] + 10) * (2 + (numbers[1] > sha1.size)),
        kernel_hints=sha1.kernel_hints,
        longest_key=24,
        gives_iv=True,
        utf16=True,
        cheapest=(3, 24),
        usual=(2048, 24),
    ),
    Derivation(
        name="jceks",
        title="the PBE of Java's JCEKS",
        compute=_jceks,
        on_host=_jceks_on_host,
        cost=lambda numbers: 2 * numbers[0],
        kernel_hints=md5.kernel_hints,
        longest_key=24,
        gives_iv=True,
        by_length=True,
        cheapest=(3, 24),
        usual=(200_000, 24),
    ),
    Derivation(
        name="scrypt",
        title="scrypt",
        compute=_scrypt,
        on_host=scrypt_key,
        cost=SCRYPT.cost,
        kernel_hints=SCRYPT.kernel_hints,
        numbers=_scrypt_numbers,
        strength=SCRYPT.strength,
        cost_names=SCRYPT.cost_names,
        cheapest=SCRYPT.cheapest,
        usual=SCRYPT.usual,
        memory=SCRYPT.memory,
        limits=scrypt_hashes.LIMITS,
    ),
]
