"""The fast hashes of appliances and desktop systems. Most have no tag, and are known by their length."""

from __future__ import annotations

from typing import Any

from .. import parsing
from ..recipes import recipe_format
from ..record import Record
from ..spellings import Tagged
from .web_applications import SALTED_WITH_ACCOUNT

END = rb"(?![+/0-9A-Za-z])"  # of a hash that is known by its length
FORTIGATE_SALT = 12  # bytes
FORTIGATE_SUFFIX = r"\xa3\x88\xba\x2e\x42\x4c\xb0\x4a\x53\x79\x30\xc1\x31\x07\xcc\x3f\xa1\x32\x90\x29\xa9\x81\x5b\x70"


def _salt_like(sample: bytes) -> dict[str, Any]:
    """Return the fields of a format whose salts are all as long as this one."""
    return {"sample_salt": sample, "longest_salt": len(sample), "limits": ""}


def _hex_salt_then_digest(pattern: bytes, salt_size: int, size: int, *, by_default: bool = True) -> Tagged:
    def parse(text: bytes) -> Record:
        data = parsing.from_hex(text, "hash", salt_size + size)
        return Record(data[salt_size:], data[:salt_size])

    return Tagged(pattern + END, parse, by_default=by_default)


def _parse_hmailserver(text: bytes) -> Record:
    return Record(parsing.from_hex(text[6:], "digest", 32), text[:6])


def _netscaler(version: int, size: int) -> Tagged:
    def parse(text: bytes) -> Record:
        return Record(parsing.from_hex(text[9:], "digest", size), text[1:9])

    return Tagged(rb"%d[0-9A-Fa-f]{%d}" % (version, 8 + 2 * size) + END, parse)


def _fortigate(tag: bytes, size: int) -> Tagged:
    def parse(text: bytes) -> Record:
        data = parsing.from_base64(text[len(tag) :], "hash", FORTIGATE_SALT + size)
        return Record(data[FORTIGATE_SALT:], data[:FORTIGATE_SALT])

    return Tagged(tag + rb"[+/0-9A-Za-z]{30}", parse)  # more than an account's name would have


# The server's own salts are hex digits, but hashcat takes any.
HMAILSERVER = [
    Tagged(rb"[0-9A-Fa-f]{70}" + END, _parse_hmailserver),
    Tagged(rb"(?![0-9A-Fa-f]{6})[^\s:,;]{6}[0-9A-Fa-f]{64}" + END, _parse_hmailserver, by_default=False),
]

# Without -m, 48 digits are not taken for Mac OS X: digests of 192 bits and NetNTLM's responses have as many.
FORMATS = [
    recipe_format(
        "sha1(salt . pass)",
        name="macos-sha1",
        title="Mac OS X 10.4 to 10.6",
        mode=122,
        spellings=[_hex_salt_then_digest(rb"[0-9A-Fa-f]{48}", 4, 20, by_default=False)],
        example=b"73616c7480f77b1b15bc2251c4532d95344fdd4ec284254c",
        **_salt_like(b"salt"),
    ),
    recipe_format(
        "sha512(salt . pass)",
        name="macos-sha512",
        title="Mac OS X 10.7",
        mode=1722,
        spellings=[_hex_salt_then_digest(rb"[0-9A-Fa-f]{136}", 4, 64)],
        example=b"73616c74f0ad6226102aedbb09796b5101db356b9c90db69bf1ed953aff38da7"
        b"c2e256087e8259d0c57d2f1672d003de6c81fa116f0e7a2bb0f25041420f7aa03410b78e",
        **_salt_like(b"salt"),
    ),
    recipe_format(
        "sha1(salt . pass)",
        name="arubaos",
        title="ArubaOS",
        mode=125,
        spellings=[_hex_salt_then_digest(rb"[0-9A-Fa-f]{8}01[0-9A-Fa-f]{40}", 5, 20)],
        example=b"73616c7401086d7a516c8d93f3aca1fd40c12f837d0fb29be6",
        **_salt_like(b"salt\x01"),
    ),
    recipe_format(
        "sha256(salt . pass)",
        name="hmailserver",
        title="hMailServer",
        mode=1421,
        spellings=HMAILSERVER,
        example=b"5a175afaddd23a699a2b239fa6d17d6242c285d40f391b13091772e249e4904e58a926",
        **_salt_like(b"5a175a"),
    ),
    recipe_format(
        r'sha1(salt . pass . "\0")',
        name="netscaler-sha1",
        title="Citrix NetScaler, SHA-1",
        mode=8100,
        spellings=[_netscaler(1, 20)],
        example=b"15a175a17f5a59ff5ccc73049a8289a9a9610d4fd2f198b46",
        **_salt_like(b"5a175a17"),
    ),
    recipe_format(
        r'sha512(salt . pass . "\0")',
        name="netscaler-sha512",
        title="Citrix NetScaler, SHA-512",
        mode=22200,
        spellings=[_netscaler(2, 64)],
        example=b"25a175a174572f92b3c75469f56324b65017c974ee50c4e20453b34e8095ffc8"
        b"bdcea01a014b35c904e0065f82c6694c60735721085aa45774ad661082abd0fdec58f6de0",
        **_salt_like(b"5a175a17"),
    ),
    recipe_format(
        f'sha1(salt . pass . "{FORTIGATE_SUFFIX}")',
        name="fortigate-sha1",
        title="FortiGate, SHA-1",
        mode=7000,
        spellings=[_fortigate(b"AK1", 20)],
        example=b"AK1c2FsdHNhbHRzYWx0cz94t8yX4G5yc0ktilU/ArgENXU=",
        **_salt_like(b"saltsaltsalt"),
    ),
    recipe_format(
        f'sha256(salt . pass . "{FORTIGATE_SUFFIX}")',
        name="fortigate-sha256",
        title="FortiGate, SHA-256",
        mode=26300,
        spellings=[_fortigate(b"SH2", 32)],
        example=b"SH2c2FsdHNhbHRzYWx0ciVA4mxAUpnjlYeG0ETxox19OzCq6h9auAih/9Z+X4E=",
        **_salt_like(b"saltsaltsalt"),
    ),
    recipe_format(
        r'md5(salt . "\nskyper\n" . pass)',
        name="skype",
        title="Skype",
        mode=23,
        spellings=[SALTED_WITH_ACCOUNT],
        example=b"35a792375ba14dfd082fcb792e1f7961:alice",
    ),
]
