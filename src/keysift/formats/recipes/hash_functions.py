"""The hash functions that a recipe can name. Each also has an HMAC, and its reference in `formats.references`."""

from __future__ import annotations

from ...primitives import blake2, keccak, sha2
from ...primitives.hashing import HashFunction
from ...primitives.md4 import md4
from ...primitives.md5 import md5
from ...primitives.ripemd import ripemd160
from ...primitives.sha1 import sha1
from ...primitives.sm3 import sm3

HASH_FUNCTIONS: dict[str, HashFunction] = {
    "md4": md4,
    "md5": md5,
    "sha1": sha1,
    "sha224": sha2.sha224,
    "sha256": sha2.sha256,
    "sha384": sha2.sha384,
    "sha512": sha2.sha512,
    "sha512_224": sha2.sha512_224,
    "sha512_256": sha2.sha512_256,
    "sha3_224": keccak.sha3_224,
    "sha3_256": keccak.sha3_256,
    "sha3_384": keccak.sha3_384,
    "sha3_512": keccak.sha3_512,
    "keccak224": keccak.keccak224,
    "keccak256": keccak.keccak256,
    "keccak384": keccak.keccak384,
    "keccak512": keccak.keccak512,
    "blake2b256": blake2.blake2b256,
    "blake2b512": blake2.blake2b512,
    "blake2s256": blake2.blake2s256,
    "rmd160": ripemd160,
    "sm3": sm3,
}
ALIASES = {"blake2s": "blake2s256", "ripemd160": "rmd160"}
