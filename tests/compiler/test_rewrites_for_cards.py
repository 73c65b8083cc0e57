"""The rewrites that only NVIDIA's cards get. The interpreter runs their results, against plain Python."""

import hashlib
import itertools
import random
import struct

import numpy as np
import pytest

from keysift.compiler import Buffer, Bytes, hot, lane, loop, param, trace, when
from keysift.compiler.interpreter import interpret
from keysift.compiler.ir import Program, walk
from keysift.compiler.passes import Lowering, lower
from keysift.compiler.passes.schedule import schedule
from keysift.compiler.passes.sums import regroup_sums
from keysift.compiler.undo import early_test
from keysift.primitives.sha1 import sha1
from keysift.primitives.sha2 import sha384, sha512

HALVES = (0, 1, 0x00FFFFFF, 0x01000000, 0x7FFFFFFF, 0x80000000, 0xFEFFFFFF, 0xFF000000, 0xFFFFFFFF)


def rewritten(code, balance=100):
    return Program("rewritten", 1, schedule(regroup_sums(trace("traced", code).body, balance)))


def in_loops(program, op):
    return sum(inner.op == op for node in program.body if node.op == "loop" for inner in node.body)


@pytest.mark.parametrize(("first", "more"), [(4, 1), (5, 2), (8, 7), (9, 1), (4, 8)])
def test_wide_sums_carry_rightly_at_every_edge(first, more):
    """Each sum goes on from another that is never needed whole, as SHA-512's do."""
    rng, count = random.Random(first), first + more
    rows = [[half] * count for half in HALVES] + [rng.choices(HALVES, k=count) for _ in range(300)]
    terms = [[rng.choice(HALVES) << 32 | low for low in row] for row in rows]

    def code():
        for row in loop(len(terms)):
            words = Buffer("terms", 64).read(count, row * count)
            for copy in range(2):  # only some sums move, so there are two
                start = sum(words[1:first], words[0] ^ copy)
                Buffer("sums", 64).write([sum(words[first:], start), start + 0xFFFFFFFF], 4 * row + 2 * copy)

    program, sums = rewritten(code), np.zeros((len(terms), 2, 2), np.uint64)
    interpret(program, range(1), {"terms": np.array(terms, np.uint64).ravel(), "sums": sums.reshape(-1), "one": 1})
    assert (in_loops(program, "dot") > 0) == (first <= 8)
    for (head, *rest), copy in itertools.product(terms, range(2)):
        start = (head ^ copy) + sum(rest[: first - 1])
        wanted = [(start + sum(rest[first - 1 :])) % 2**64, (start + 0xFFFFFFFF) % 2**64]
        assert sums[terms.index([head, *rest]), copy].tolist() == wanted


def hashing(hash_, words):
    """Return the code that hashes a message three times, with another first word each time."""

    def code():
        rest = Buffer("message").read(words - 1, 1)
        with hot():
            for step in loop(3):
                digest = hash_(Bytes.of_words([Buffer("firsts")[step], *rest])).words()
                Buffer("digests").write(digest, step * len(digest))

    return code


@pytest.mark.parametrize(("hash_", "words"), [(sha512, 17), (sha1, 2), (sha1, 5), (sha1, 13)])
def test_rewritten_hashes_agree_with_hashlib(hash_, words):
    rng = np.random.default_rng(words)
    firsts, message = rng.integers(0, 1 << 32, 3, np.uint32), rng.integers(0, 1 << 32, words, np.uint32)
    digests = np.zeros(3 * hash_.size // 4, np.uint32)
    given = {"firsts": firsts, "message": message, "digests": digests, "one": 1}
    interpret(rewritten(hashing(hash_, words)), range(1), given)
    texts = (struct.pack("<I", first) + message[1:].tobytes() for first in firsts)
    assert digests.tobytes() == b"".join(hashlib.new(hash_.name, text).digest() for text in texts)


def test_a_long_message_has_fewer_rotations_in_its_loop_and_a_short_one_is_left_alone():
    before, after = (
        [in_loops(rewritten(hashing(sha1, words), balance), "rotl") for words in (2, 13)] for balance in (0, 100)
    )
    assert after[0] == before[0]
    assert after[1] < before[1] - 15


@pytest.mark.parametrize("hash_", [sha512, sha384])
def test_a_digest_of_wide_words_is_undone(hash_):
    wanted = hashlib.new(hash_.name, struct.pack("<II", 2, 77)).digest()

    def code():
        digest = Buffer("wanted").read(hash_.size // 4)
        with hot():
            for step in loop(4):
                with when(early_test(hash_(Bytes.of_words([step, 77])).words(), digest, step)):
                    Buffer("passed")[step] = 1

    program, passed = rewritten(code, 0), np.zeros(4, np.uint32)
    interpret(program, range(1), {"wanted": np.frombuffer(wanted, np.uint32), "passed": passed})
    assert passed.tolist() == [0, 0, 1, 0]
    assert in_loops(program, "rotl") < in_loops(rewritten(hashing(hash_, 2), 0), "rotl") - 40


@pytest.mark.parametrize(
    ("count", "guard", "threads", "waits"),
    [
        (lambda: param("n"), lambda: param("n") > 0, 32, True),
        (lane, lambda: param("n") > 0, 32, False),
        (lambda: param("n"), lambda: lane() > 0, 32, False),
        (lambda: param("n"), lambda: param("n") > 0, 8, False),
    ],
    ids=["all agree", "counts differ", "some stay out", "groups share a warp"],
)
@pytest.mark.parametrize("copies", [1, 2])
def test_warps_wait_for_each_other_only_where_all_their_lanes_come(count, guard, threads, waits, copies):
    def code():
        with hot(), when(guard()):
            for step in loop(count()):
                digest = sha512(Bytes.of_words([step, lane()])).words()
                Buffer("digests").write(digest)

    (program,) = lower([trace("long", code, threads * copies)], Lowering(threads, copies, lockstep=False, balance=100))
    assert sum(node.op == "align" for node in walk(program.body)) == waits
