"""PBKDF2, bcrypt, scrypt, Argon2 and phpass as products store them. `make_product_hashes.py` writes the lines."""

import base64
import random
import struct
from pathlib import Path
from typing import NamedTuple

import pytest
from running import crack, write, write_words

from keysift.events import Found
from keysift.formats.registry import built_in
from keysift.inputs.accounts.account import Hash
from keysift.inputs.accounts.hashlist import load_hashes
from keysift.inputs.accounts.recogniser import HashRecogniser
from keysift.job import Job


class Stored(NamedTuple):
    product: str
    format: str
    line: str
    password: str


FIXTURE = Path(__file__).with_name("product_hashes.tsv")
STORED = [Stored(*row.split("\t")) for row in FIXTURE.read_text("utf-8").splitlines()]
ONE_OF_EACH = [each for each in STORED if each.password == "maple7"]
RECOGNISER = HashRecogniser(built_in())
BCRYPT = built_in().get("bcrypt").example


def line_of(product, format_):
    return next(each.line for each in ONE_OF_EACH if (each.product, each.format) == (product, format_))


def accepts(found, password):
    (format_,), (record,) = found.kind.formats, found.records
    fits = format_.reference(password.encode(), record.salt, record.numbers) == record.digest
    return fits and (format_.confirm is None or format_.confirm(password.encode(), found.text))


@pytest.mark.parametrize("stored", STORED, ids=lambda each: f"{each.product}-{each.format}")
def test_a_line_is_recognised_and_takes_only_its_password(stored):
    found = RECOGNISER.read(stored.line.encode())
    assert isinstance(found, Hash), found
    assert [format_.name for format_ in found.kind.formats] == [stored.format]
    assert accepts(found, stored.password)
    assert not accepts(found, stored.password[:-1] + "2")


@pytest.mark.parametrize(
    ("header", "layout"),
    [
        ([], "{1}"),
        ([], "{0}:{1}"),
        ([], "{0}:{1}:5000:5000::/var/mail::"),
        (["username\tpassword"], "{0}\t{1}"),
        (["id,username,password"], '7,{0},"{1}"'),
    ],
)
def test_lines_load_alone_and_together_in_the_usual_layouts(header, layout):
    for some in (ONE_OF_EACH, *([each] for each in ONE_OF_EACH)):
        lines = [layout.format(f"ann{number}", each.line) for number, each in enumerate(some)]
        hashes = load_hashes(Job(write("hashes", header + lines)))
        assert [each.reason for each in hashes.skipped] == []
        assert {each.format.name for each in hashes.sets} == {each.format for each in some}
        assert len(hashes.entry_lines) == len(some)
        for row, target in zip(hashes.entry_lines.tolist(), hashes.entry_targets.tolist(), strict=True):
            number = row - len(header)
            assert some[number].line.endswith(hashes.canonical(target).decode()[-30:])
            names = hashes.accounts(target)
            assert b"ann%d" % number in names if "{0}" in layout else not names


def test_one_kernel_cracks_all_spellings_of_a_scheme():
    some = [each for each in STORED if each.format == "pbkdf2-sha512"]
    words = write_words("words", list({each.password.encode() for each in some}))
    result = crack(write("hashes", [each.line for each in some]), words, mode="7200", specialise="never")
    assert {(found.hash, found.password) for found in result.of(Found)} == {
        (each.line.encode(), each.password.encode()) for each in some
    }


def test_a_key_must_match_beyond_what_the_kernel_compares():
    for line in (line_of("389 Directory Server", "pbkdf2-sha256"), line_of("Werkzeug", "scrypt")):
        assert not accepts(RECOGNISER.read(line[:-8].encode() + b"00000000"), "maple7")


@pytest.mark.parametrize("name", ["bcrypt-md5", "bcrypt-sha1", "bcrypt-sha256", "bcrypt-sha512", "phpass-md5"])
def test_a_scheme_under_anothers_tag_is_tried_only_on_request(name):
    format_ = built_in().get(name)
    assert [each.name for each in RECOGNISER.read(format_.example).kind.formats] == [name.partition("-")[0]]
    hashes = load_hashes(Job(write("hashes", [b"ann:" + format_.example]), mode=str(format_.mode)))
    assert [each.format for each in hashes.sets] == [format_]
    assert accepts(HashRecogniser(built_in(), name).read(format_.example), "keysift1")


def test_a_tag_that_scrypt_and_mosquitto_share_gives_each_its_own():
    scrypt = built_in().get("scrypt-crypt")
    assert RECOGNISER.read(scrypt.example).kind.formats == (scrypt,)
    assert RECOGNISER.read(b"{scrypt}" + scrypt.example).kind.formats == (scrypt,)


def aspnet(version=1, hash_=1, rounds=1000, salt_size=16, rest=48):
    return base64.b64encode(struct.pack(">BIII", version, hash_, rounds, salt_size) + b"x" * rest)


@pytest.mark.parametrize(
    "text",
    [
        b"$9$lbGKWLx7VwgJ-VqfTQn6",  # Junos's reversible encoding
        b"$8$aes256-gcm$hmac-sha2-256$100$y/4YMC4YDLU$fzYDI4jjN6YCyQsYLsaf8A$Ilu4jLcZarD9YnyD/Hejww$okhBlc0cGakSqYxKww",
        aspnet(version=2),
        aspnet(hash_=3),
        base64.b64encode(b"\0" + b"x" * 47),
        base64.b64encode(b"\0" + b"x" * 51),
        base64.b64encode(b"\1" + b"x" * 48),
        b"4|" + BCRYPT,
    ],
)
def test_a_lookalike_has_no_tag_of_these_schemes(text):
    found = RECOGNISER.read(text)
    assert isinstance(found, str) and not found.startswith(("pbkdf2", "scrypt", "bcrypt"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (aspnet(salt_size=8), "ASP.NET's header gives the salt 8 bytes"),
        (aspnet(rest=24), "the key has 8 bytes; it needs at least 16"),
        (aspnet(rounds=0), "the round count is 0"),
        (b"pbkdf2(1000,20,sha512)$salt$" + b"0" * 38, "the key has 38 characters; it should have 40"),
        (b"{pbkdf2}" + b"0" * 78, "the hash has 78 characters; it should have 80"),
        (b"$scrypt$ln=30,r=8,p=1$c2FsdA$" + b"A" * 43, "ask for 1,048,576 MiB of memory"),
        (b"scrypt:1000:8:1$salt$" + b"0" * 128, "N must be a power of two"),
        (b"$scram$9$c2FsdA$md5=" + b"A" * 22, "it has no key for sha-1"),
        (b"$bcrypt-sha256$v=3,t=2b,r=5$" + b"." * 22 + b"$" + b"." * 31, "the parameters should be"),
        (b"$wp" + BCRYPT.replace(b"2b", b"2x"), "a sign bug"),
    ],
)
def test_a_bad_line_is_refused_with_its_cause(text, cause):
    assert cause in RECOGNISER.read(text)


def test_a_damaged_line_is_read_or_refused():
    rng, outcomes = random.Random(1), set()
    for stored in ONE_OF_EACH * 100:
        line = stored.line.encode()
        start = rng.randrange(min(len(line), rng.choice([40, 500])))
        insert = rng.choice([b"", b"0", b"9" * 5000, rng.randbytes(1), bytes(rng.choices(b"$:,.=(){}|"))])
        found = RECOGNISER.read(line[:start] + insert + line[start + rng.choice([0, 1, 5, 500]) :])
        outcomes.add(type(found))
        if isinstance(found, Hash):
            for format_, record in zip(found.kind.formats, found.records, strict=False):
                assert len(record.digest) == format_.digest_size and len(record.salt) <= format_.longest_salt
    assert outcomes == {Hash, str}
