import hashlib
import random

import numpy as np
import pytest

from keysift.compiler import Buffer, Bytes, param, trace
from keysift.compiler.interpreter import interpret
from keysift.primitives.sha2 import sha384


@pytest.mark.parametrize("length", [0, 111, 112])
def test_sha384(length):
    def kernel():
        Buffer("out").write(sha384(Bytes.view(Buffer("data"), 0, param("length"), 128)).words())

    message, out = random.Random(length).randbytes(length), np.zeros(12, "<u4")
    data = np.frombuffer(message.ljust(128, b"\0"), "<u4")
    interpret(trace("sha384", kernel), range(1), {"data": data, "out": out, "length": length})
    assert out.tobytes() == hashlib.sha384(message).digest()
