"""Fast hashes as products store them, and their salts. `make_fast_hashes.py` writes the stored lines."""

import hashlib
import hmac
from pathlib import Path

import pytest
from running import md5, write

from keysift.inputs.accounts.hashlist import load_hashes
from keysift.job import Job

STORED = [row.split("\t") for row in Path(__file__).with_name("fast_hashes.tsv").read_text("utf-8").splitlines()]


def matches(lines, password, **options):
    """For each line that the password fits, the formats as which it does."""
    hashes, found = load_hashes(Job(write("hashes", lines), **options)), {}
    assert [each.reason for each in hashes.skipped] == []
    for targets in hashes.sets:
        for row, target in enumerate(targets.ids.tolist()):
            digest, salt, numbers = targets.record(row)
            if targets.format.name != "lm" and targets.format.reference(password.encode(), salt, numbers) == digest:
                for line in hashes.entry_lines[hashes.entry_targets == target].tolist():
                    found.setdefault(line, []).append(targets.format.name)
    return found


@pytest.mark.parametrize("layout", ["{}", "ann:{}", "ann:{}:5000:5000::/var/mail::", '7,ann,"{}"'])
@pytest.mark.parametrize("password", sorted({row[3] for row in STORED}), ids=["ascii", "unicode"])
def test_a_stored_line_is_recognised_and_takes_only_its_password(layout, password):
    rows = [row for row in STORED if row[3] == password]
    lines = [layout.format(line) for _, _, line, _ in rows]
    assert matches(lines, password) == {number: [row[1]] for number, row in enumerate(rows)}
    assert matches(lines, password + "x") == {}


@pytest.mark.parametrize("salt", [b"", b"a:b", b"\xc5\xbc \xff", b"0123abcd", b"s" * 256])
def test_a_salt_is_taken_as_it_stands(salt):
    digest = hashlib.sha1(salt + hashlib.sha1(b"oak").hexdigest().encode()).hexdigest().encode()
    assert matches([digest + b":" + salt], "oak", mode="4521") == {0: ["redmine"]}
    assert matches([digest + b":" + salt.hex().encode()], "oak", mode="4521", hex_salt=True) == {0: ["redmine"]}
    keyed = hmac.digest(salt, b"oak", "md5").hex().encode()
    assert matches([keyed + b":" + salt], "oak", mode="60") == {0: ["hmac-md5-key-salt"]}
    assert matches([b"md5$%b$%b" % (salt, md5(salt + b"oak").encode())], "oak") == {0: ["django-md5"]}


@pytest.mark.parametrize("layout", ["{}:AnnLee", "AnnLee:{}"])
def test_smf_takes_the_name_in_lower_case(layout):
    assert matches([layout.format(hashlib.sha1(b"annleeoak").hexdigest())], "oak", mode="121") == {0: ["smf"]}


@pytest.mark.parametrize(
    ("line", "formats"),
    [
        ("a" * 32, "md5 md4 ntlm lm"),
        ("a" * 40, "sha1"),
        ("a" * 56, "sha224"),
        ("a" * 64, "sha256"),
        ("a" * 96, "sha384"),
        ("a" * 128, "sha512"),
        ("a" * 40 + ":salt", "sha1 sha1-pass-salt sha1-salt-pass"),
    ],
)
def test_a_bare_digest_is_tried_as_only_the_usual_formats(line, formats):
    assert {each.format.name for each in load_hashes(Job(write("hashes", [line]))).sets} == set(formats.split())
