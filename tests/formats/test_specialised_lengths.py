"""A kernel for one length is other code than the general one, and differs again on each side of a block's end."""

import contextlib
import random

import pytest
from passlib import hash as schemes
from running import crack, write

from keysift.attacks.rules.kernel import LARGE, RuleGenerator
from keysift.attacks.sorted_affixes import LongAffixGenerator
from keysift.attacks.words import Words
from keysift.backends.machine import Machine
from keysift.engine.devices.session import DeviceSession
from keysift.formats.registry import built_in
from keysift.job import Settings
from keysift.kernels.search import SearchSpec


def crypt(scheme, **settings):
    return lambda password, salt: getattr(schemes, scheme).using(salt=salt, **settings).hash(password)


CRYPTS = {
    "md5crypt": crypt("md5_crypt"),
    "sha256crypt": crypt("sha256_crypt", rounds=1000),
    "sha512crypt": crypt("sha512_crypt", rounds=1000),
}


@pytest.fixture(scope="module")
def machine():
    with contextlib.closing(Machine()) as machine:
        yield machine


def check(machine, mode, line_of, length):
    rng = random.Random(length)
    password = "k" + "".join(rng.choices("abcXYZ019", k=length - 1))
    options = {"mode": mode, "attack": 3, "charsets": ("jkl",), "specialise": "always", "machine": machine}
    result = crack(write("hashes", [line_of(password)]), "?1" + password[1:], **options)
    assert result.passwords == [password.encode()]
    assert not result.notices  # a failed self-test would have handed the job to the general kernel


@pytest.mark.parametrize(
    ("mode", "length", "salt_length"),
    [
        ("md5crypt", 15, 8),  # the longest with one block in every round
        ("md5crypt", 16, 8),
        ("md5crypt", 47, 8),  # two in every round
        ("md5crypt", 48, 8),  # three in some
        ("sha256crypt", 1, 0),
        ("sha256crypt", 7, 16),  # the second block is all padding
        ("sha256crypt", 13, 16),  # the digest reaches into it
        ("sha512crypt", 15, 16),
        ("sha512crypt", 16, 16),
    ],
)
def test_crypt_rounds(machine, mode, length, salt_length):
    check(machine, mode, lambda password: CRYPTS[mode](password, "saltSALT01234567"[:salt_length]), length)


@pytest.mark.parametrize(
    ("mode", "scheme", "length"),
    [
        (mode, scheme, longest + more)
        for mode, scheme, longest in [
            ("md5", "hex_md5", 55),
            ("ntlm", "nthash", 27),
            ("sha1", "hex_sha1", 55),
            ("sha256", "hex_sha256", 55),
            ("sha512", "hex_sha512", 111),
        ]
        for more in (0, 1)
    ],
)
def test_the_end_of_the_first_block(machine, mode, scheme, length):
    check(machine, mode, getattr(schemes, scheme).hash, length)


def test_md5crypt_of_any_short_length(backend):
    """The general kernel has a branch for each word at which a round's digest may begin, up to 15 bytes of password."""
    rng = random.Random(1)
    words = ["".join(rng.choices("abcXYZ019é", k=length)).encode()[:length] for length in range(18)]
    lines = [CRYPTS["md5crypt"](word, "saltSALT"[:size]) for word in words for size in range(9)]
    result = crack(write("hashes", lines), write("words", words), specialise="never", backend=backend)
    assert (result.done.found, result.notices) == (len(lines), "")


@pytest.mark.parametrize("password", ["k" + "abc" * 4 + "de", "k" + "abc" * 5])
def test_md5crypt_of_one_length_with_salts_of_several(machine, password):
    lines = [CRYPTS["md5crypt"](password, salt) for salt in ("", "abc", "saltSALT")]
    options = {"attack": 3, "charsets": ("jkl",), "specialise": "always", "machine": machine}
    result = crack(write("hashes", lines), "?1" + password[1:], **options)
    assert (result.done.found, result.notices) == (3, "")


def long_candidates(format_):
    """The generators that hand this format a password in registers that may take several blocks."""
    password_rules = format_.password_rules
    yield from (
        LongAffixGenerator(Words(password_rules.capacity), password_rules.capacity, flag) for flag in (False, True)
    )
    if password_rules.shortest == 0 and password_rules.longest == 256:
        yield RuleGenerator(LARGE, False, password_rules.utf16, decodes=password_rules.utf16)


@pytest.mark.parametrize(
    "format_",
    [
        pytest.param(f, id=f.name, marks=() if f.name == "mssql2005" else pytest.mark.matrix)
        for f in built_in().formats
        if not f.slow and f.password_rules.by_length and f.password_rules.capacity > 55
    ],
)
def test_kernels_for_long_candidates_give_the_librarys_answers(need, machine, format_):
    """A kernel's self-test has a candidate for each of its loops, and its failure leaves a notice."""
    notices = []
    with (
        contextlib.closing(DeviceSession(machine, need("cpu"), Settings(), notices.append)) as session,
        session.using() as kernel_set,
    ):
        for generator in long_candidates(format_):
            kernel_set.general(SearchSpec(format_, generator, len(format_.sample_salt)))
    assert not notices
