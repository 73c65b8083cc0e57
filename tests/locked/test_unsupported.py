"""Kinds of file that are refused by name. The samples are made up from each kind's published layout."""

import contextlib
import json
import plistlib
import random
import sqlite3
from pathlib import Path

import pytest
from running import crack, md5, write

from keysift.errors import InputError
from keysift.inputs.locked import locks_of
from keysift.job import Job

NOISE = random.Random(1).randbytes(600)
KEY_BAG = {"BackupKeyBag": NOISE * 3, "IsEncrypted": True}


def database(script):
    with contextlib.closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript("PRAGMA page_size = 32768;" + script)
        return connection.serialize()


def as_json(**entries):
    return json.dumps(entries, indent=1).encode()


SAMPLES = [
    ("RAR 1", b"RE~^\7\0" + NOISE),
    ("Access", b"\0\1\0\0Standard Jet DB\0" + NOISE),
    ("Access", b"\0\1\0\0Standard ACE DB\0" + NOISE),
    ("wallet", bytes(12) + b"b1\5\0" + bytes(8000) + b"main"),
    ("wallet", database("PRAGMA application_id = -104942375; CREATE TABLE main (key, value)")),
    ("wallet", b"QklFMQ" + b"Ab1+" * 60),
    ("wallet", as_json(seed_version=17, use_encryption=True)),
    ("wallet", as_json(crypto={"ciphertext": "ab" * 32, "kdfparams": {}, "mac": "cd" * 32})),
    ("wallet", as_json(data="Ab1+" * 60, iv="AAAA", salt="AAAA")),
    ("wallet", as_json(pbkdf2_iterations=5000, payload="AAAA")),
    ("DMG", b"encrcdsa\0\0\0\2" + NOISE),
    ("DMG", NOISE * 999 + b"cdsaencr"),
    ("iTunes", plistlib.dumps(KEY_BAG)),
    ("iTunes", plistlib.dumps(KEY_BAG, fmt=plistlib.FMT_BINARY)),
    ("keychain", b"kych\0\1\0\0" + NOISE),
    ("keychain", database("CREATE TABLE genp (data); CREATE TABLE inet (data)")),
    ("Password Safe", b"PWS3" + NOISE[:32] + (262144).to_bytes(4, "little") + NOISE),
    ("browser", database("CREATE TABLE metaData (id PRIMARY KEY, item1, item2)")),
    ("browser", as_json(logins=[{"encryptedUsername": "MDIE", "encryptedPassword": "MDIE"}])),
    ("browser", database("CREATE TABLE logins (origin_url, username_value, password_value, signon_realm)")),
]


@pytest.mark.parametrize(("name", "data"), SAMPLES, ids=[name for name, _ in SAMPLES])
def test_a_kind_is_refused_by_name_and_with_advice(name, data):
    Path("file").write_bytes(data)
    with pytest.raises(InputError, match=f"^file: an? .*{name}.*, which keysift doesn't attack; .{{10}}"):
        crack("file", write("words", ["maple"]))


@pytest.mark.parametrize(
    "data",
    [
        b"",
        f"PWS3:{md5(b'a')}\nkych:{md5(b'b')}\ncdsaencr".encode(),
        as_json(users=[{"name": "ann", "encryptedPassword": md5(b"a"), "salt": "ab", "iv": "cd"}]),
        database("CREATE TABLE logins (name, password)"),
    ],
    ids=["empty", "list", "json", "sqlite"],
)
def test_stores_of_accounts_are_left_alone(data):
    Path("file").write_bytes(data)
    assert locks_of("file", Job()) is None
