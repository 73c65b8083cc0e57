"""Lines that other programs wrote, so that no parser is checked only against itself."""

import base64
import hashlib
import random

import bcrypt
import pytest
from passlib import hash as schemes
from running import crack, write, write_words

from keysift.events import Found
from keysift.formats.record import BadHash
from keysift.formats.registry import built_in

SALT = bytes(range(250, 256)) + b":$\0 salt"


def by(scheme, **settings):
    return lambda password: getattr(schemes, scheme).using(**settings).hash(password)


def pbkdf2(name, size):
    def line(password):
        salt, key = (base64.b64encode(x).decode() for x in (SALT, hashlib.pbkdf2_hmac(name, password, SALT, 7, size)))
        return f"{name}:7:{salt}:{key}"

    return line


WRITERS = [
    ("md5crypt", by("md5_crypt", salt="")),
    ("apr1", by("apr_md5_crypt", salt="a./9")),
    ("phpass", by("phpass", salt="a./9bcde", rounds=8, ident="P")),
    ("phpass", by("phpass", salt="a./9bcde", rounds=7, ident="H")),
    ("sha256crypt", by("sha256_crypt", salt="sixteen.letters.", rounds=5000)),
    ("sha256crypt", by("sha256_crypt", salt="", rounds=1001)),
    ("sha512crypt", by("sha512_crypt", salt="rounds", rounds=1002)),
    ("bcrypt", lambda password: bcrypt.hashpw(password, b"$2y$04$" + b"u" * 22).decode()),
    ("django-pbkdf2", by("django_pbkdf2_sha256", salt="Salt9", rounds=9)),
    ("pbkdf2-sha1", by("django_pbkdf2_sha1", salt="Salt9", rounds=9)),
    ("pbkdf2-sha1", pbkdf2("sha1", 50)),
    ("pbkdf2-sha256", pbkdf2("sha256", 16)),
    ("pbkdf2-sha512", pbkdf2("sha512", 64)),
    ("ldap-sha", by("ldap_sha1")),
    ("ldap-ssha", by("ldap_salted_sha1", salt=SALT[:4])),
    ("ldap-ssha", lambda password: "{ssha}" + by("ldap_salted_sha1", salt=SALT)(password)[6:].rstrip("=")),
    ("ldap-ssha256", by("ldap_salted_sha256", salt=SALT)),
    ("ldap-ssha512", by("ldap_salted_sha512", salt=SALT[:8])),
    ("mscash", lambda password: schemes.msdcc.hash(password, user="Jörg") + ":JÖRG"),
    ("mscash2", lambda password: "$DCC2$10240#A#b#" + schemes.msdcc2.hash(password, user="a#b")),
]


def test_a_mixed_list_is_cracked():
    rng = random.Random(1)
    passwords = ["".join(rng.choices("abcXYZ09 :é€", k=rng.randint(1, 20))).encode() for _ in WRITERS]
    wanted = {(name, line(word).encode(), word) for (name, line), word in zip(WRITERS, passwords, strict=True)}
    hashes = write("hashes", sorted(line for _, line, _ in wanted))
    result = crack(hashes, write_words("words", passwords), specialise="never")
    assert {(found.format, found.hash, found.password) for found in result.of(Found)} == wanted


def test_a_pbkdf2_key_must_match_beyond_what_the_kernel_compares():
    line = pbkdf2("sha256", 48)(b"maple")
    assert crack(write("hashes", [line[:-4] + "AAAA"]), write("words", ["maple"]), specialise="never").passwords == []


@pytest.mark.parametrize(
    ("name", "line", "cause"),
    [
        ("phpass", "$P$Zsaltsalt" + "." * 22, "the cost is 37; keysift takes 7 to 26"),
        ("phpass", "$P$Bsalt", "it has 8 characters; it should have 34"),
        ("apr1", "$apr1$ninebytes$" + "." * 22, "the salt has 9 bytes; the limit is 8"),
        ("sha256crypt", "$5$rounds=999999999$s$" + "." * 43, "the round count is 999999999"),
        ("sha256crypt", "$5$s$" + "z" * 43, "ends in a character that it can't end in"),
        ("ldap-ssha", "{SSHA}c2hvcnQ=", "it holds 5 bytes; the digest alone has 20"),
        ("ldap-sha", "{SHA}" + "!" * 27, "the hash holds '!'"),
        ("django-pbkdf2", "pbkdf2_sha256$0$s$" + "A" * 43, "the round count is 0"),
        ("pbkdf2-sha1", "sha1:1:AA==:AAAA", "the key has 3 bytes; it needs at least 16"),
    ],
)
def test_a_refusal_names_its_cause(name, line, cause):
    with pytest.raises(BadHash, match=cause):
        built_in().get(name).first_spelling.parse(line.encode())
