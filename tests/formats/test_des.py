"""descrypt and bsdicrypt, and the bitsliced kernel that they share with LM."""

import itertools
import random

import pytest
from passlib.hash import bsdi_crypt, des_crypt
from running import crack, write, write_words

from keysift.compiler import Buffer, trace
from keysift.compiler.instructions import offering
from keysift.compiler.interpreter import interpret
from keysift.events import Found
from keysift.primitives.circuits import chains, formula, gates_of
from keysift.primitives.des import substitute
from keysift.primitives.des_circuits import SIMPLE_GATES
from keysift.primitives.des_tables import BOXES

SALTS = ["".join(pair) for pair in itertools.product(des_crypt.salt_chars, repeat=2)]


def crypt(word, salt="k5"):
    return des_crypt.using(salt=salt).hash(word)


def test_each_truth_table_has_a_formula():
    assert [formula(table)(0xF0, 0xCC, 0xAA) & 0xFF for table in range(256)] == list(range(256))


def test_the_simple_gates_are_at_most_two_operations():
    assert {table for circuit in SIMPLE_GATES for _, table in gates_of(circuit)[:-4]} <= set(chains(2))


@pytest.mark.parametrize("any_gate", [False, True])
@pytest.mark.parametrize("box", range(8))
def test_circuit_is_the_standards_table(box, any_gate):
    cases, rows = range(64), BOXES[box].split()
    memory = [
        sum((case >> 5 - bit & 1) << case % 32 for case in half)
        for half in (cases[:32], cases[32:])
        for bit in range(6)
    ]
    memory += [0] * 8

    def both_halves():
        planes = Buffer("planes")
        for half in (0, 1):
            planes.write(substitute(box, planes.read(6, 6 * half), planes.read(4, 12 + 4 * half)), 12 + 4 * half)

    with offering(aes=False, gates=any_gate):
        interpret(trace("box", both_halves), range(1), {"planes": memory})
    got = [sum((memory[12 + case // 32 * 4 + bit] >> case % 32 & 1) << 3 - bit for bit in range(4)) for case in cases]
    assert got == [int(rows[case >> 4 & 2 | case & 1][case >> 1 & 15], 16) for case in cases]


def test_few_words_against_many_salts(backend):
    """Neighbouring slots then have different salts, and some salts have several digests."""
    rng, words = random.Random(1), [b"alpha", b"bravo", b"gamma"]
    hashes = {crypt(word, salt): word for salt in rng.sample(SALTS, 400) for word in rng.sample(words, 2)}
    result = crack(write("hashes", hashes), write("words", words), backend=backend)
    assert {event.hash.decode(): event.password for event in result.of(Found)} == hashes
    assert result.notices == ""


def test_only_eight_bytes_of_seven_bits_count():
    hashes = [crypt(b"longer than eight"), crypt(b"cafi", "..")]
    result = crack(write("hashes", hashes), write_words("words", [b"longer tail" + b"!" * 200, b"caf\xe9", b"longer "]))
    assert [password[:9] for password in result.passwords] == [b"caf\xe9", b"longer ta"]
    assert sorted(len(event.notes) for event in result.of(Found)) == [0, 1]


@pytest.mark.parametrize("specialise", ["never", "always"])
def test_mask(specialise):
    words = [b"aa0000", b"zz9999", b"kq4821"]
    hashes = [crypt(word, salt) for word, salt in zip(words, ("..", "..", "zz"), strict=True)]
    result = crack(
        write("hashes", hashes), "?1?1?d?d?d?d", attack=3, charsets=("akqz", None, None, None), specialise=specialise
    )
    assert (result.passwords, result.notices) == (sorted(words), "")


def test_hybrid_whose_suffix_crosses_the_eighth_byte():
    hashes = [crypt(b"cat42", "ab"), crypt(b"leopard7", "cd")]
    result = crack(write("hashes", hashes), write("words", ["cat", "leopard"]), "?d?d", attack=6, specialise="always")
    assert ([password[:8] for password in result.passwords], result.notices) == ([b"cat42", b"leopard7"], "")


def test_rules():
    hashes, words = [crypt(b"Secret1", "ab"), crypt(b"tnahpele", "cd")], ["secret", "an elephant"]
    result = crack(write("hashes", hashes), write("words", words), rules=(write("rules", ["c $1", "r"]),))
    assert (result.passwords, result.notices) == ([b"Secret1", b"tnahpele na"], "")


def bsdi(word, rng, rounds):
    return bsdi_crypt.using(salt="".join(rng.choices(bsdi_crypt.salt_chars, k=4)), rounds=rounds).hash(word)


def test_bsdicrypt_with_other_salts_and_lengths_in_neighbouring_slots(backend):
    rng, words = random.Random(2), [b"", (b"Folded\xe9 up: " * 22)[:256], b"eight by", b"nine byte"]
    words += [b"w" * length for length in (1, 7, 16, 17, 25)]
    hashes = {bsdi(word, rng, rng.choice((1, 3, 9))): word for word in words * 40}
    result = crack(write("hashes", hashes), write_words("words", words), backend=backend, mode="bsdicrypt")
    assert {event.hash.decode(): event.password for event in result.of(Found)} == hashes
    assert result.notices == ""


def test_bsdicrypt_goes_on_over_many_launches(backend):
    """The rounds are cut into launches, between which keys, salts and blocks wait in memory."""
    rng, words = random.Random(3), [b"0000", b"4821", b"9999"]
    hashes = [bsdi(word, rng, 725) for word in words]
    result = crack(write("hashes", hashes), "?d?d?d?d", attack=3, backend=backend, mode="bsdicrypt", launch_ms=1)
    assert (result.passwords, result.notices) == (words, "")


def test_bsdicrypt_with_rules_that_cross_the_eighth_byte():
    rng, words = random.Random(4), [b"elephant1", b"elephantelephant", b"lephant"]
    hashes, rules = [bsdi(word, rng, 5) for word in words], write("rules", [":", "$1", "d", "["])
    result = crack(write("hashes", hashes), write("words", ["cat", "elephant"]), rules=(rules,), mode="bsdicrypt")
    assert (result.passwords, result.notices) == (words, "")


def test_an_account_may_look_like_a_hash():
    lines = [f"administrator:{crypt(b'one')}", f"abcdefghijkl.:{crypt(b'two')}:19000:0:99999:7:::", "misunderstand"]
    result = crack(write("shadow", lines), write("words", ["one", "two"]))
    assert {event.password: event.accounts for event in result.of(Found)} == {
        b"one": [b"administrator"],
        b"two": [b"abcdefghijkl."],
    }
    assert list(result.skipped) == [3]
