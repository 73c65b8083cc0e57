"""Strings, stages, undoing and scheduling, checked in the interpreter against plain Python."""

import hashlib
import random

import numpy as np
import pytest

from keysift.compiler import (
    Array,
    Buffer,
    Bytes,
    Var,
    as_scalars,
    cast,
    hex_digits,
    hot,
    join,
    lane,
    long_loop,
    loop,
    param,
    trace,
    when,
    word,
)
from keysift.compiler.instructions import offering
from keysift.compiler.interpreter import interpret
from keysift.compiler.ir import walk
from keysift.compiler.passes import Lowering, lower
from keysift.compiler.stages import split
from keysift.compiler.strings import InRegisters
from keysift.compiler.undo import early_test
from keysift.primitives.md4 import md4
from keysift.primitives.md5 import md5
from keysift.primitives.merkle import Stream
from keysift.primitives.sha1 import sha1
from keysift.primitives.sha2 import sha256, sha512


def evaluate(code, parts, fixed):
    """Interpret `code`, which takes strings and returns one.

    `fixed` says which parts' lengths are known while tracing.
    """
    given = {
        f"part{i}": np.frombuffer(part.ljust(len(part) // 4 * 4 + 4, b"\0"), np.uint32) for i, part in enumerate(parts)
    }
    given |= {f"length{i}": len(part) for i, part in enumerate(parts)} | {"out": np.zeros(400, np.uint32)}

    def body():
        lengths = [
            len(part) if known else param(f"length{i}")
            for i, (part, known) in enumerate(zip(parts, fixed, strict=True))
        ]
        result = code(*(Bytes.view(Buffer(f"part{i}"), 0, lengths[i], len(part) + i) for i, part in enumerate(parts)))
        Buffer("out").write([result.length, *result.words()])

    interpret(trace("strings", body), range(1), given)
    length, content = int(given["out"][0]), given["out"][1:].tobytes()
    assert not any(content[length:])
    return content[:length]


@pytest.mark.parametrize("seed", range(40))
def test_short_strings_are_joined_in_registers(seed):
    rng = random.Random(seed)
    a, b, c = parts = [rng.randbytes(rng.randrange(size)) for size in (14, 20, 6)]
    fixed, spare = [False, rng.random() < 0.5, rng.random() < 0.5], rng.randrange(4)

    def joined(*strings):
        a, b, c = (s if s.fixed else InRegisters(s.words(), s.length, s.capacity + spare) for s in strings)
        result = join(c, a, b"-", join(b, c) if seed % 2 else b)
        assert isinstance(result, InRegisters)
        return result

    assert evaluate(joined, parts, fixed) == c + a + b"-" + b + c * (seed % 2)


@pytest.mark.parametrize("seed", range(60))
def test_strings_with_fixed_and_run_time_lengths(seed):
    rng = random.Random(seed)
    a, b, c = parts = [rng.randbytes(rng.choice([0, 1, 3, 4, rng.randrange(70)])) for _ in range(3)]
    fixed, cut = [rng.random() < 0.5 for _ in parts], rng.randrange(40)
    assert evaluate(lambda a, b, c: join(join(a, b"-", b), c, a), parts, fixed) == a + b"-" + b + c + a
    assert (
        evaluate(lambda a, b, c: join(join(a, b).prefix(cut), c.prefix(a.length)), parts, fixed)
        == (a + b)[:cut] + c[: len(a)]
    )
    assert (
        evaluate(lambda a, b, _: Bytes.of(b"12345678").cycled(b.length, 80), parts, fixed)
        == (b"12345678" * 9)[: len(b)]
    )
    assert evaluate(lambda a, *_: hex_digits(a), parts, [True] * 3) == a.hex().encode()


@pytest.mark.parametrize("hash_", [md5, sha1, sha512], ids=lambda hash_: hash_.name)
@pytest.mark.parametrize(
    ("shortest", "capacity", "salt"), [(0, 55, 0), (0, 119, 0), (64, 119, 0), (0, 31, 32), (64, 119, 9)]
)
def test_a_message_in_registers_is_hashed_in_as_many_blocks_as_it_needs(hash_, shortest, capacity, salt):
    def hashed(password, salt):
        return hash_(InRegisters(password.words(-(-capacity // 4)), password.length, capacity, shortest), salt)

    edges = {edge + step - salt for edge in (56, 64, 112, 120, 128) for step in (-1, 0)}
    for length in sorted(n for n in edges | {shortest, capacity} if shortest <= n <= capacity):
        parts = [random.Random(length).randbytes(size) for size in (length, salt)]
        assert evaluate(hashed, parts, [False, True]) == hashlib.new(hash_.name, b"".join(parts)).digest()


@pytest.mark.parametrize("hash_", [md5, sha1, sha256, sha512], ids=lambda hash_: hash_.name)
def test_padding_at_the_edges_of_a_block(hash_):
    def streamed(a, b):
        stream = Stream(hash_, a.capacity + 3)
        for _ in loop(2):
            stream.update(a)
            stream.update(b)
        return stream.digest()

    for length in [hash_.block_size * 7 // 8 + n for n in (-1, 0)] + [hash_.block_size]:
        parts = [random.Random(length).randbytes(length - 2), b"ab"]
        for fixed in ([True, True], [False, True]):
            assert evaluate(hash_, parts, fixed) == hashlib.new(hash_.name, b"".join(parts)).digest()
        assert evaluate(streamed, parts, [False, False]) == hashlib.new(hash_.name, b"".join(parts) * 2).digest()


@pytest.mark.parametrize("at_a_time", [1, 3, 100])
def test_long_loops_can_be_cut_anywhere(at_a_time):
    def code():
        seed, big, flag = Buffer("in")[lane()], Array(40), Var(lane() == 1)
        wide = Var(cast(seed, 64) << 30)
        for i in loop(40):
            big[i] = seed * i
        for i in long_loop(seed & 7):
            big[(i + seed) % 40] += cast(wide.value >> 33, 32)
            wide.value, flag.value = wide.value * 5 + cast(i, 64), ~flag.value
        middle = big[seed % 40] + param("n")
        for i in long_loop(param("n")):
            big[i] ^= middle
        Buffer("out")[lane()] = sum(big.all()) + cast(wide.value >> 20, 32) + cast(flag.value, 32) + middle

    def arguments():
        buffers = {
            "out": np.zeros(4, np.uint32),
            "step_counts": np.zeros(2, np.uint32),
            "state": np.zeros(999, np.uint32),
        }
        return buffers | {"in": [13, 8, 1000006, 7], "n": 5, "state_first": 2, "step_first": 0, "step_end": 99}

    program, whole, cut = trace("staged", code, 4), arguments(), arguments()
    interpret(program, range(2, 3), whole)
    stages = split(program).programs
    assert len(stages) == 5
    for number, stage in enumerate(stages):
        for first in range(0, int(cut["step_counts"][0]), at_a_time) if number % 2 else [0]:
            interpret(stage, range(2, 3), cut | {"step_first": first, "step_end": first + at_a_time})
    assert cut["out"].tolist() == whole["out"].tolist() != [0] * 4


@pytest.mark.parametrize(("hash_", "steps"), [(md5, 43), (md4, 26)], ids=["md5", "md4"])
def test_a_known_digest_saves_steps_in_the_loop(hash_, steps):
    def code():
        wanted, tail = Buffer("wanted").read(4), Buffer("tail")[0]
        with hot():
            for first in loop(param("n")):
                with when(early_test(hash_(Bytes.of_words([first, tail])).words(), wanted, first), rare=True):
                    Buffer("hits").atomic_add(0, first)

    from passlib.crypto.digest import lookup_hash

    program = trace("undo", code)
    digest = lookup_hash(hash_.name).const(b"\x25\0\0\0tail").digest()
    given = {
        "wanted": np.frombuffer(digest, np.uint32),
        "tail": np.frombuffer(b"tail", np.uint32),
        "hits": [0],
        "n": 50,
    }
    interpret(program, range(1), given)
    assert given["hits"] == [0x25]
    inner = next(node for node in walk(lower([program], Lowering())[0].body) if node.op == "loop")
    assert sum(node.op == "rotl" for node in walk(inner.body)) <= steps


def test_mistakes_in_traced_code_are_named():
    def escapes():
        with when(lane() == 0):
            inside = Buffer("in")[0]
        Buffer("out")[0] = inside

    def breaks():
        held = loop(3)
        next(held)

    for code, message in (
        (escapes, "outside the branch"),
        (lambda: bool(lane() == 0), "no truth value"),
        (lambda: lane() + word(1, 64), "use cast"),
        (breaks, "left with break"),
    ):
        with pytest.raises(TypeError, match=message):
            trace("wrong", code)


@pytest.mark.parametrize("misuse", [lambda array: array[0], lambda _: Buffer("tally").atomic_add(0, 1)])
def test_a_scalar_part_has_no_effect_and_no_array_from_outside(misuse):
    def code():
        array = Array.of([lane()])
        as_scalars(lambda: [misuse(array)])

    with offering(aes=False, vectors=True), pytest.raises(TypeError, match="a scalar part can only read"):
        trace("misuse", code, 4)
