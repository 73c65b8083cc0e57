"""The hash functions against libraries, through the interpreter, with lengths that are fixed or known at run time."""

import hashlib
import hmac
import random

import pytest
from compiling import interpreted

from keysift.compiler import Buffer, Bytes, param
from keysift.formats import references
from keysift.primitives import blake2, keccak, ripemd, sha2
from keysift.primitives.hmac import Hmac, pbkdf2

HASHES = [
    *(sha2.sha224, sha2.sha384, sha2.sha512_224, sha2.sha512_256, ripemd.ripemd160),
    *(keccak.sha3_224, keccak.sha3_256, keccak.sha3_384, keccak.sha3_512),
    *(keccak.keccak224, keccak.keccak256, keccak.keccak384, keccak.keccak512),
    *(blake2.blake2b512, blake2.blake2b256, blake2.blake2s256),
]
every_hash = pytest.mark.parametrize("hash_", HASHES, ids=lambda hash_: hash_.name)
one_of_each_kind = pytest.mark.parametrize(
    "hash_", [sha2.sha224, ripemd.ripemd160, keccak.sha3_224, blake2.blake2s256], ids=lambda hash_: hash_.name
)


def evaluate(function, message, size, capacity=None):
    """With a capacity, the message's length is known only at run time."""

    def compute():
        return function(Bytes.view(Buffer("data"), 0, len(message) if capacity is None else param("length"), capacity))

    return interpreted(compute, size, data=message, length=len(message))


@every_hash
def test_agrees_with_a_library_around_the_ends_of_blocks(hash_):
    block = hash_.block_size
    padding = block // 8 if block in (64, 128) else 1
    for length in (0, 5, block - padding - 1, block - padding, block, block + 1):
        message = random.Random(length).randbytes(length)
        for capacity in (None, length, 256):
            assert evaluate(hash_, message, hash_.size, capacity) == references.digest(hash_.name, message), length


@one_of_each_kind
def test_hmac(hash_):
    for key, message, capacity in ((b"key", b"", None), (b"k" * 200, b"message", 256)):
        ours = evaluate(lambda traced: Hmac(hash_, traced)(message), key, hash_.size, capacity)  # noqa: B023
        assert ours == references.hmac(hash_.name, key, message)


@pytest.mark.parametrize("hash_", [sha2.sha224, keccak.sha3_224, blake2.blake2s256], ids=lambda hash_: hash_.name)
def test_pbkdf2(hash_):
    ours = evaluate(lambda password: pbkdf2(hash_, password, b"salt", 3, 32), b"keysift1", 32)
    assert ours == hashlib.pbkdf2_hmac(hash_.name, b"keysift1", b"salt", 3, 32)


@pytest.mark.parametrize("name", ["md5", "sha384", "sha3_256", "blake2b"])
def test_the_reference_for_hmac_agrees_with_pythons(name):
    for key in (b"", b"k" * 64, b"k" * 200):
        assert references.hmac(name, key, b"message") == hmac.digest(key, b"message", name)
