"""Opens a key slot of LUKS on the host, after the LUKS1 On-Disk Format Specification 1.2.3."""

from __future__ import annotations

import contextlib
import hashlib
from collections import Counter

from ... import references
from ...hashes.argon2 import tag_of
from .luks_lines import CBC_ESSIV, HASHES, SECTOR, XTS, Slot, read_slot

# A random sector has about 511 pairs of equal bytes. One with an entropy under 7 bits a byte has more than this many.
MOST_RANDOM_PAIRS = 768


def _pbkdf2(hash_: int, password: bytes, salt: bytes, rounds: int, size: int) -> bytes:
    with contextlib.suppress(ValueError) if HASHES[hash_] == "ripemd160" else contextlib.nullcontext():
        return hashlib.pbkdf2_hmac(HASHES[hash_], password, salt, rounds, size)
    from Cryptodome.Hash import RIPEMD160  # some versions of OpenSSL 3 lack it
    from Cryptodome.Protocol.KDF import PBKDF2

    return PBKDF2(password, salt, size, rounds, hmac_hash_module=RIPEMD160)


def _xor(left: bytes, right: bytes) -> bytes:
    return (int.from_bytes(left) ^ int.from_bytes(right)).to_bytes(len(left))


def _blocks(key: bytes, data: bytes, *, encrypt: bool = True) -> bytes:
    from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

    cipher = Cipher(algorithms.AES(key), modes.ECB())
    return (cipher.encryptor() if encrypt else cipher.decryptor()).update(data)


def _tweaks(first: bytes) -> bytes:
    """Return the tweaks of a sector in XTS. The libraries lack that mode for AES-192."""
    tweak, tweaks = int.from_bytes(first, "little"), []
    for _ in range(SECTOR // 16):
        tweaks.append(tweak.to_bytes(16, "little"))
        tweak = tweak << 1 ^ (tweak >> 127) * (1 << 128 | 0x87)
    return b"".join(tweaks)


def crypt_sectors(mode: int, key: bytes, data: bytes, *, encrypt: bool = False) -> bytes:
    """Decrypt or encrypt sectors, which are numbered from 0."""
    result, half = [], len(key) // 2
    for number, start in enumerate(range(0, len(data), SECTOR)):
        sector, iv = data[start : start + SECTOR], number.to_bytes(16, "little")
        if mode == XTS:
            tweaks = _tweaks(_blocks(key[half:], iv))[: len(sector)]
            result.append(_xor(_blocks(key[:half], _xor(sector, tweaks), encrypt=encrypt), tweaks))
        else:
            iv = _blocks(hashlib.sha256(key).digest(), iv) if mode == CBC_ESSIV else iv
            result.append((references.cbc_encryptor if encrypt else references.cbc_decryptor)(key, iv)(sector))
    return b"".join(result)


def _merged(hash_: str, stripes: bytes, size: int) -> bytes:
    """Return the key that the anti-forensic splitter has spread over these stripes."""
    key, step = stripes[:size], len(references.digest(hash_, b""))
    for start in range(size, len(stripes), size):
        pieces = enumerate(key[at : at + step] for at in range(0, size, step))
        diffused = b"".join(references.digest(hash_, number.to_bytes(4) + piece) for number, piece in pieces)
        key = _xor(diffused[:size], stripes[start : start + size])
    return key


def volume_key(password: bytes, slot: Slot) -> bytes:
    """Return the volume key that this password gives, be it right or wrong."""
    layout = slot.layout
    if len(slot.costs) > 2:
        key = tag_of(password, slot.salt, (*slot.costs, layout.key_size))
    else:
        key = _pbkdf2(slot.costs[0], password, slot.salt, slot.costs[1], layout.key_size)
    return _merged(HASHES[layout.stripe_hash], crypt_sectors(layout.mode, key, slot.material), layout.volume_key_size)


def digest_of(key: bytes, slot: Slot, size: int) -> bytes:
    return _pbkdf2(slot.layout.digest_hash, key, slot.digest_salt, slot.layout.digest_rounds, size)


def opens(password: bytes, text: bytes) -> bool:
    """Return whether the password gives a key that has the line's digest, or that makes its sector far from random."""
    key = volume_key(password, slot := read_slot(text))
    if slot.digest:
        return digest_of(key, slot, len(slot.digest)) == slot.digest
    counts = Counter(crypt_sectors(slot.layout.mode, key, slot.sector)).values()
    return sum(count * (count - 1) // 2 for count in counts) > MOST_RANDOM_PAIRS
