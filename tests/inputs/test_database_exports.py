"""What PostgreSQL, MariaDB, sqlite3 and Django really wrote; databases/make.sh makes those files again."""

import contextlib
import gzip
import hashlib
import random
import shutil
import sqlite3
from pathlib import Path

import pytest
from reading_exports import (
    ACTIVE,
    DISABLED,
    ELSEWHERE,
    EMPTY,
    FIXTURES,
    LOCKED,
    NONE,
    PRIVILEGED,
    RIGHT,
    UNREAD,
    accounts,
    loaded,
    password,
    profiles,
)
from running import md5

import keysift
from keysift.cli.main import main
from keysift.errors import InputError
from keysift.inputs.accounts.account import Absence
from keysift.inputs.accounts.rewrite import without_lines

ROLES = {
    "dba": (NONE, PRIVILEGED),
    "anna": (RIGHT, PRIVILEGED),
    "carl": (RIGHT, DISABLED),
    "lapsed": (RIGHT, DISABLED),
    "dora": (RIGHT, ACTIVE),
    "Erik Ö": (RIGHT, ACTIVE),
    "staff": (NONE, DISABLED),
}
USERS = {
    "mariadb.sys@localhost": (EMPTY, LOCKED),
    "root@localhost": (NONE, PRIVILEGED),
    "anna@%": (RIGHT, PRIVILEGED),
    "bob@localhost": (RIGHT, ACTIVE),
    "nopw@%": (EMPTY, ACTIVE),
    "carl@10.0.0.%": (RIGHT, LOCKED),
    "old@%": (RIGHT, ACTIVE),
    "peer@localhost": (ELSEWHERE, ACTIVE),
    "both_ways@localhost": (RIGHT, ACTIVE),
}
VIEW = {name: (stored, status & ~LOCKED) for name, (stored, status) in USERS.items()}  # mysql.user hides locks
MEMBERS = {
    "anna": (RIGHT, PRIVILEGED),
    "o'brien": (RIGHT, DISABLED),
    "jürgen": (RIGHT, ACTIVE),
    "sso": (NONE, ACTIVE),
    "odd": (UNREAD, ACTIVE),
}
DJANGO = {"anna": (RIGHT, PRIVILEGED), "leaver": (RIGHT, DISABLED), "sso": (Absence.LOCKED, LOCKED)}
EXPECTED = {
    "postgres*": ROLES,
    "mariadb-global-priv*": USERS,
    "mariadb-show*": USERS,
    "mariadb-users.sql": USERS,
    "mariadb-box.txt": VIEW,
    "mariadb-expanded.txt": VIEW,
    "mariadb.tsv": VIEW,
    "members*": MEMBERS,
    "django*": DJANGO,
}
CASES = {path.name: expected for pattern, expected in EXPECTED.items() for path in sorted(FIXTURES.glob(pattern))}
TEXTS = [name for name in CASES if not name.endswith(".sqlite3")]
SAVINGS = {
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "utf-16": lambda data: data.decode().replace("\n", "\r\n").encode("utf-16"),
    "gzip": gzip.compress,
    "unended": bytes.rstrip,
}


@pytest.mark.parametrize("name", CASES)
def test_every_account_comes_out(name):
    assert accounts(FIXTURES / name) == CASES[name]


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", TEXTS)
def test_the_way_of_saving_changes_nothing(name, saving):
    assert accounts(SAVINGS[saving]((FIXTURES / name).read_bytes())) == CASES[name]


def test_the_choice_of_a_table_is_told():
    (note,) = loaded(FIXTURES / "members-mariadb.sql").notes
    assert "reads 'members' (column 'password')" in note and "password: 'api_tokens', 'posts'" in note


@pytest.mark.parametrize("name", ["members-copy.sql", "members-sqlite.sql", "members.sqlite3"])
def test_another_table_can_be_named(name):
    hashes = loaded(FIXTURES / name, table_name="API_tokens")
    assert list(hashes.hashes) == [md5(b"token").encode()]
    with pytest.raises(InputError, match=r"no table 'nobody' with rows, only .*members"):
        loaded(FIXTURES / name, table_name="nobody")


def test_facts_reach_the_profile():
    anna = profiles(FIXTURES / "django.json")["anna"]
    assert (anna.full_name, anna.email) == ("Anna Berg", "anna@example.org") and anna.last_logon
    assert profiles(FIXTURES / "postgres-roles.sql")["dora"].groups == ("staff",)
    assert profiles(FIXTURES / "mariadb-global-priv.tsv")["anna@%"].password_set.year >= 2026


@pytest.mark.parametrize("name", ["members-mariadb.sql", "members.json", "postgres-expanded.txt"])
def test_remove_refuses_what_it_would_break(name):
    with pytest.raises(InputError, match="--remove can't rewrite it"):
        without_lines(str(FIXTURES / name), [])


def test_sqlite_is_left_as_it_was_and_its_journal_counts():
    Path("data").mkdir()
    writer = sqlite3.connect(shutil.copyfile(FIXTURES / "members.sqlite3", "data/a?b#c.db"))
    writer.execute("PRAGMA journal_mode = WAL")
    writer.execute("INSERT INTO members (id, login, password) VALUES (6, 'late', ?)", [md5(password("late"))])
    writer.commit()
    for _ in ("while its journal is there", "after the last program has closed it"):
        before = {path: path.stat().st_mtime_ns for path in [Path("data"), *Path("data").iterdir()]}
        assert accounts(Path("data/a?b#c.db")) == MEMBERS | {"late": (RIGHT, ACTIVE)}
        assert {path: path.stat().st_mtime_ns for path in [Path("data"), *Path("data").iterdir()]} == before
        writer.close()


def test_sqlite_with_binary_values_and_an_endless_view():
    salt = b"\0\xff\n 'x"
    with sqlite3.connect("app.db") as database:
        database.execute('CREATE TABLE "the ""users""" (login, password, salt)')
        digest = hashlib.sha256(salt + password("ann")).digest()
        database.execute('INSERT INTO "the ""users""" VALUES (?, ?, ?)', ["ann", digest, salt])
        endless = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT n login, n password FROM r"
        database.execute(f"CREATE VIEW users AS {endless}")
    database.close()
    assert accounts(Path("app.db")) == {"ann": (RIGHT, ACTIVE)}


def test_damaged_and_unreadable_databases_are_named():
    with pytest.raises(InputError, match="SQLite database can't be read"):
        loaded((FIXTURES / "members.sqlite3").read_bytes()[:700])
    with pytest.raises(InputError, match="pg_restore"):
        loaded(b"PGDMP\x01\x0e\x00\x04\x08\x01\x01\x00")


def shop():
    digest = hashlib.sha1(b"s4lt" + hashlib.md5(password("ann")).hexdigest().encode()).hexdigest()
    return f"CREATE TABLE c (k text, who text, h text, seed text);\nINSERT INTO c VALUES ('1','ann','{digest}','s4lt');"


def test_columns_and_a_recipe_on_the_command_line(capfd):
    Path("shop.sql").write_text(shop())
    Path("words").write_bytes(password("ann"))
    named = ["--table", "c", "--account-column", "who", "--password-column", "h", "--salt-column", "4"]
    assert main(["shop.sql", "words", *named, "--hash-recipe", "sha1(salt . md5(pass))", "--backend", "cpu"]) == 0
    assert ":s4lt:ann-pw" in capfd.readouterr().out


def test_columns_and_a_recipe_in_python():
    named = {"account_column": "who", "password_column": 3, "salt_column": "seed", "recipe": "sha1(salt . md5(pass))"}
    result = keysift.audit(shop().splitlines(), seconds=200, wordlist=["ann-pw"], backend="cpu", **named)
    assert [(account.name, account.cracked) for account in result.accounts] == [("ann", True)]
    with pytest.raises(InputError, match=r"The columns are 'k', 'who', 'h', 'seed'; name one with --password-column"):
        keysift.identify(shop().splitlines())
    with pytest.raises(InputError, match=r"salt_column is 1\.5"):
        keysift.identify(shop().splitlines(), salt_column=1.5)


@pytest.mark.parametrize("name", CASES)
def test_damage_gives_a_result_or_an_error_for_the_user(name):
    rng, data = random.Random(name), (FIXTURES / name).read_bytes()
    for _ in range(6):
        damaged = bytearray(data)
        for place in rng.choices(range(len(data)), k=3):
            damaged[place : place + rng.randrange(9)] = rng.choices(b"'\"`\\()[]{},;:|$@\t\n\xff0x", k=rng.randrange(3))
        with contextlib.suppress(InputError):
            assert len(loaded(bytes(damaged)).entry_lines) <= len(CASES[name]) + 1
