"""Independent implementations that several formats check their results against."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers import Cipher
    from cryptography.hazmat.primitives.ciphers.modes import CBC


def digest(name: str, data: bytes) -> bytes:
    """Return a digest by the hash function of this name."""
    return bytes(_hash_function(name)(data).digest())


def new_hash(name: str, data: bytes) -> Any:
    """Return a hash by the function of this name that has taken `data`, and can take more."""
    return _hash_function(name)(data)


def hmac(name: str, key: bytes, data: bytes) -> bytes:
    """Return an HMAC by the hash function of this name."""
    new = _hash_function(name)
    # No library has an HMAC of Keccak. Its block is that of SHA-3.
    size = _hash_function(name.replace("keccak", "sha3"))(b"").block_size
    key = (new(key).digest() if len(key) > size else key).ljust(size, b"\0")
    inner, outer = (bytes(byte ^ pad for byte in key) for pad in (0x36, 0x5C))
    return bytes(new(outer + new(inner + data).digest()).digest())


@functools.cache
def _hash_function(name: str) -> Callable[[bytes], Any]:
    if name == "md4":
        from passlib.crypto.digest import lookup_hash  # OpenSSL 3 has dropped MD4

        return cast("Callable[[bytes], Any]", lookup_hash("md4").const)
    if name == "ripemd160":
        from Cryptodome.Hash import RIPEMD160  # some versions of OpenSSL 3 lack it

        return RIPEMD160.new
    family, _, bits = name.partition("_")
    if family == "keccak":
        from Cryptodome.Hash import keccak

        return lambda data: keccak.new(data=data, digest_bits=int(bits))
    if family == "blake2b" and bits:
        return functools.partial(hashlib.blake2b, digest_size=int(bits) // 8)
    return functools.partial(hashlib.new, name)


def utf16(text: bytes) -> bytes:
    return text.decode().encode("utf-16-le")


def cbc_encryptor(key: bytes, iv: bytes) -> Callable[[bytes], bytes]:
    """Return a function that encrypts with AES in CBC mode. Each call goes on from the last."""
    return _aes_cbc(key, iv).encryptor().update


def cbc_decryptor(key: bytes, iv: bytes) -> Callable[[bytes], bytes]:
    return _aes_cbc(key, iv).decryptor().update


def _aes_cbc(key: bytes, iv: bytes) -> Cipher[CBC]:
    from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

    return Cipher(algorithms.AES(key), modes.CBC(iv))


def rc4(key: bytes, data: bytes) -> bytes:
    """Encrypt or decrypt with RC4."""
    from Cryptodome.Cipher import ARC4

    return ARC4.new(key).encrypt(data)


def crypt(scheme: str, password: bytes, salt: bytes, **settings: int) -> bytes:
    """Return a crypt string from passlib."""
    return str(_handler(scheme).using(salt=salt.decode("ascii"), **settings).hash(password)).encode()


@functools.cache
def _handler(scheme: str) -> Any:
    from passlib.registry import get_crypt_handler

    return type(scheme, (get_crypt_handler(scheme),), {"salt_chars": None})  # crypt itself takes any salt
