"""The ciphers that keys are locked with, by OpenSSL's names, as the host runs them."""

from __future__ import annotations

import contextlib
import importlib
from collections.abc import Callable
from typing import Any, NamedTuple

from ...record import BadHash

WIDE_BLOCKS = ("AES", "Camellia", "SEED", "SM4")


def _from_library(module: str, name: str) -> Any:
    """Return a cipher or a mode of `cryptography`, each version of which has moved more of them to `decrepit`."""
    with contextlib.suppress(ImportError, AttributeError):
        return getattr(importlib.import_module(f"cryptography.hazmat.decrepit.ciphers.{module}"), name)
    return getattr(importlib.import_module(f"cryptography.hazmat.primitives.ciphers.{module}"), name)


class Cipher(NamedTuple):
    """A cipher with a size of key and a mode, in the names of `cryptography`."""

    algorithm: str
    key_size: int
    mode: str  # empty for a stream cipher

    @property
    def block_size(self) -> int:
        return 16 if self.algorithm in WIDE_BLOCKS else 8

    @property
    def iv_size(self) -> int:
        return 0 if self.mode in ("", "ECB") else self.block_size

    @property
    def pads(self) -> bool:
        """Whether it takes only whole blocks."""
        return self.mode in ("CBC", "ECB")

    def decryptor(self, key: bytes, iv: bytes) -> Callable[[bytes], bytes]:
        """Return a function that decrypts. Each call goes on from the last. The key and the IV may be too long."""
        return self._start(key, iv, "decrypt")

    def encryptor(self, key: bytes, iv: bytes) -> Callable[[bytes], bytes]:
        return self._start(key, iv, "encrypt")

    def _start(self, key: bytes, iv: bytes, direction: str) -> Callable[[bytes], bytes]:
        from cryptography.hazmat.primitives import ciphers

        key, iv = key[: self.key_size], iv[: self.iv_size]
        if self.algorithm == "RC2":  # `cryptography` has it only with 128 bits
            from Cryptodome.Cipher import ARC2

            rc2 = ARC2.new(key, ARC2.MODE_CBC, iv, effective_keylen=8 * len(key))  # type: ignore[call-arg]
            run: Callable[[bytes], bytes] = getattr(rc2, direction)
            return run
        key = (key * 3)[:24] if self.algorithm == "TripleDES" else key
        mode = _from_library("modes", self.mode)(*[iv] * bool(iv)) if self.mode else None
        cipher = ciphers.Cipher(_from_library("algorithms", self.algorithm)(key), mode)
        return (cipher.decryptor() if direction == "decrypt" else cipher.encryptor()).update


_BLOCK_CIPHERS = {
    **{f"{name.lower()}-{8 * size}": (name, size) for name in ("AES", "Camellia") for size in (16, 24, 32)},
    **{name: ("TripleDES", size) for name, size in (("des", 8), ("des-ede", 16), ("des-ede3", 24))},
    **{name.lower(): (name, 16) for name in ("CAST5", "IDEA", "SEED", "SM4")},
    "bf": ("Blowfish", 16),
}
CIPHERS = {
    **{
        f"{name}-{mode.lower()}": Cipher(*cipher, mode)
        for name, cipher in _BLOCK_CIPHERS.items()
        for mode in ("CBC", "CFB", "OFB", "ECB")
    },
    **{f"aes-{8 * size}-ctr": Cipher("AES", size, "CTR") for size in (16, 24, 32)},
    **{name: Cipher("RC2", size, "CBC") for name, size in (("rc2-40-cbc", 5), ("rc2-64-cbc", 8), ("rc2-cbc", 16))},
    **{name: Cipher("ARC4", size, "") for name, size in (("rc4-40", 5), ("rc4", 16))},
}


def printable(name: bytes) -> str:
    """Return a name from a file, short and safe to show."""
    return ascii(name[:40].decode("latin-1"))[1:-1][:60]


def cipher_named(name: bytes) -> Cipher:
    if (cipher := CIPHERS.get(name.decode("latin-1"))) is None:
        raise BadHash(f"it uses the cipher {printable(name)}, which keysift doesn't support")
    return cipher
