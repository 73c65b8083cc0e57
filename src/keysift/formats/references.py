"""Independent implementations that several formats check their results against."""

from __future__ import annotations

import functools
import hashlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers import Cipher
    from cryptography.hazmat.primitives.ciphers.modes import CBC


def digest(name: str, data: bytes) -> bytes:
    if name != "md4":
        return hashlib.new(name, data).digest()
    return bytes(_md4()(data).digest())


@functools.cache
def _md4() -> Any:
    from passlib.crypto.digest import lookup_hash  # OpenSSL 3 has dropped MD4

    return lookup_hash("md4").const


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


def crypt(scheme: str, password: bytes, salt: bytes, **settings: int) -> bytes:
    """Return a crypt string from passlib."""
    return str(_handler(scheme).using(salt=salt.decode("ascii"), **settings).hash(password)).encode()


@functools.cache
def _handler(scheme: str) -> Any:
    from passlib.registry import get_crypt_handler

    return type(scheme, (get_crypt_handler(scheme),), {"salt_chars": None})  # crypt itself takes any salt
