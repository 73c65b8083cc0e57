"""John the Ripper's spellings of our formats. wpapcap2john wrote john_wpa_lines.txt from the captures in locked/."""

import hashlib
from pathlib import Path

import pytest
from passlib import hash as schemes
from running import crack, write, write_words

from keysift.events import Found
from keysift.formats.record import BadHash
from keysift.formats.registry import built_in

WPA_LINES = {
    line: bytes.fromhex(password)
    for password, _, line in (
        each.partition(" ") for each in Path(__file__).with_name("john_wpa_lines.txt").read_text().splitlines()
    )
}
HANDSHAKE = next(iter(WPA_LINES)).split(":")[1]
SALT = bytes(range(248, 256))


def in_hex(name, separator):
    key = hashlib.pbkdf2_hmac(name, b"maple", SALT, 7)
    return f"$pbkdf2-hmac-{name}$" + separator.join(["7", SALT.hex(), key.hex()])


def by_passlib(name):
    return getattr(schemes, f"pbkdf2_{name}").using(salt=SALT, rounds=7).hash("maple")


def test_lines_are_cracked_and_then_known():
    wanted = {
        in_hex("sha1", "."): "pbkdf2-sha1",
        in_hex("sha512", "$"): "pbkdf2-sha512",
        by_passlib("sha256"): "pbkdf2-sha256",
        "$django$*1*" + schemes.django_pbkdf2_sha256.using(salt="ab9", rounds=9).hash("maple"): "django-pbkdf2",
        "$DCC2$ann#" + schemes.msdcc2.hash("maple", user="ann"): "mscash2",
    }
    hashes, options = write("hashes", wanted), {"use_potfile": True, "potfile": "pot", "specialise": "never"}
    for word in ("maple", "wrong"):
        result = crack(hashes, write("words", [word]), **options)
        assert {found.hash.decode(): found.format for found in result.of(Found)} == wanted


@pytest.mark.parametrize("name", ["sha1", "sha512"])
def test_passlibs_other_pbkdf2_lines_are_read_alike(name):
    parse = built_in().get(f"pbkdf2-{name}").first_spelling.parse
    assert parse(by_passlib(name).encode()) == parse(in_hex(name, ".").encode())


def test_what_wpapcap2john_prints_is_cracked_and_then_known():
    hashes, options = write("hashes", WPA_LINES), {"use_potfile": True, "potfile": "pot", "specialise": "never"}
    for words in (WPA_LINES.values(), [b"a wrong one"]):
        result = crack(hashes, write_words("words", words), **options)
        assert result.passwords == sorted(WPA_LINES.values())
        assert not result.skipped


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (HANDSHAKE[:-1], "474 characters; it should have 475"),
        (HANDSHAKE.replace("#", "n" * 33 + "#"), "the limit is 32"),
        (HANDSHAKE[:-455] + "zzzz" + HANDSHAKE[-451:], "holds neither"),
    ],
    ids=["short", "name", "nonce"],
)
def test_a_bad_handshake_is_refused(line, cause):
    with pytest.raises(BadHash, match=cause):
        built_in().get("wpa").first_spelling.parse(line.encode())


def test_a_salted_ldap_hash_in_hexadecimal_is_not_taken_for_base_64():
    stored = hashlib.sha1(b"maple" + SALT).digest() + SALT
    with pytest.raises(BadHash, match="hexadecimal"):
        built_in().get("ldap-ssha").first_spelling.parse(b"{SSHA}" + stored.hex().encode())
