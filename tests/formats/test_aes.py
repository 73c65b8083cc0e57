import random

import numpy as np
import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.cmac import CMAC

from keysift.compiler import Buffer, Bytes, param, trace
from keysift.compiler.interpreter import interpret
from keysift.primitives.aes import Aes, RolledAes, cmac, decrypt_once


def run(code, key, data):
    """`code` takes a fixed key and data of any length to four words."""

    def kernel():
        message = Bytes.view(Buffer("data"), 0, param("length"), 64)
        Buffer("out").write(code(Bytes.view(Buffer("key"), 0, len(key), len(key)), message))

    words = {"key": key, "data": data.ljust(64, b"\0"), "out": bytes(16)}
    buffers = {name: np.frombuffer(content, "<u4").copy() for name, content in words.items()}
    interpret(trace("aes", kernel), range(1), buffers | {"length": len(data)})
    return buffers["out"].tobytes()


@pytest.mark.parametrize("size", [16, 24, 32])
def test_blocks(size):
    rng = random.Random(size)
    for _ in range(4):
        key, plain = rng.randbytes(size), rng.randbytes(16)
        secret = Cipher(algorithms.AES(key), modes.ECB()).encryptor().update(plain)
        assert run(lambda key, data: Aes(key).encrypt(data.words(4)), key, plain) == secret
        assert run(lambda key, data: Aes(key).decrypt(data.words(4)), key, secret) == plain
        assert run(lambda key, data: RolledAes(key, size).decrypt(data.words(4)), key + bytes(8), secret) == plain
        assert run(lambda key, data: RolledAes(key, size).encrypt(data.words(4)), key + bytes(8), plain) == secret
        assert run(lambda key, data: decrypt_once(key, data.words(4)), key, secret) == plain


@pytest.mark.parametrize("length", [0, 1, 4, 15, 16, 17, 31, 32, 50, 64])
def test_cmac(length):
    rng = random.Random(length)
    key, message = rng.randbytes(16), rng.randbytes(length)
    mac = CMAC(algorithms.AES(key))
    mac.update(message)
    assert run(lambda key, data: cmac(key, data).words(), key, message) == mac.finalize()
