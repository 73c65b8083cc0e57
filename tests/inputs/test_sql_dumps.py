"""SQL in the shapes that the fixtures don't have."""

import random

import pytest
from passlib.hash import mysql41, postgres_md5
from reading_exports import (
    ACTIVE,
    DISABLED,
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
)
from running import md5

from keysift.errors import InputError
from keysift.inputs.accounts.databases import sql_rows, sql_statements, sql_tokens, stream

ANN, BO = md5(password("ann")), md5(password("bo"))
BOTH = {"ann": (RIGHT, ACTIVE), "bo": (RIGHT, ACTIVE)}
USERS = "CREATE TABLE users (login text, password text);\n"
TWO = f"INSERT INTO users VALUES ('ann','{ANN}'),('bo','{BO}');\n"
GHOST = f"INSERT INTO users VALUES ('ghost','{ANN}');"
POSTGRES, MYSQL, SQLITE = "SET x = 1;\n\\connect app\n", "/*!40101 SET NAMES utf8 */;\n", "PRAGMA foreign_keys=OFF;\n"
DUMPS = {
    "comments": f"-- it's\n{USERS}/* {GHOST} ' */\n-- {GHOST}\n{TWO}-- the end",
    "comments among rows": (
        f"{POSTGRES}INSERT INTO users (login, note, password) VALUES -- it's (a\n('ann', E'\\')', '{ANN}') /* , */\n"
        f", -- it's\n('bo', -- it's )\n'', '{BO}'); -- done"
    ),
    "no last semicolon": USERS + TWO.rstrip(";\n"),
    "function": f"{POSTGRES}{USERS}CREATE FUNCTION f() AS $a$ SELECT 1; {GHOST} $$ ' $a$;\n{TWO}",
    "backslashes in postgres": f"{POSTGRES}{USERS}INSERT INTO n VALUES ('a\\', E'b\\'; c');\n{TWO}",
    "backslashes in mysql": f"{MYSQL}{USERS}# it's\nINSERT INTO n VALUES ('\\'; a\\\\', \"b;'\", 1--2);\n{TWO}",
    "procedure": f"{MYSQL}{USERS}DELIMITER ;;\nCREATE PROCEDURE p() BEGIN SET x=1; {GHOST} END ;;\nDELIMITER ;\n{TWO}",
    "trigger": f"{SQLITE}{USERS}CREATE TRIGGER t AFTER DELETE ON n BEGIN SELECT 1; {GHOST} END;\n{TWO}",
    "computed column": f"{SQLITE}CREATE TABLE users (login, twice AS (login || login), password);\n{TWO}",
    "SQL in data": f"{POSTGRES}COPY n (t) FROM stdin;\n' {GHOST}\n\\.\n{USERS}{TWO}",
    "orders of columns": (
        f"INSERT INTO users (login, password) VALUES ('ann', '{ANN}');\n"
        f"insert into users (id, password, login) values (f(1, ')'), '{BO}'::text, 'bo') ON CONFLICT DO NOTHING;"
    ),
    "hex": f"{MYSQL}{USERS}REPLACE INTO `users` VALUES ('ann',0x{ANN}),(_binary 'bo',0x{BO.encode().hex()});",
    "bytea": f"{POSTGRES}COPY users (login, password) FROM stdin;\nann\t\\\\x{ANN}\nbo\t{BO}\n\\.\n",
    "SQL Server": (
        f"USE [app]\nGO\nINSERT [dbo].[Users] ([Login], [Password]) VALUES (N'ann', 0x{ANN})\n"
        f"INSERT [dbo].[Users] ([Login], [Password]) VALUES (N'bo', CAST(N'{BO}' AS char(32)))\nGO\n"
    ),
    "two databases": (
        f"{MYSQL}USE `a`;\n{USERS}INSERT INTO users VALUES ('ann','{ANN}');\n"
        f"USE `b`;\nCREATE TABLE users (pw text, name text, KEY k (pw));\nINSERT INTO users VALUES ('{BO}','bo');"
    ),
    "two tables": (
        f"INSERT INTO admins (login, password) VALUES ('ann', '{ANN}');\n"
        f"INSERT INTO kunden (email, pwd) VALUES ('bo', '{BO}');\n"
        f"INSERT INTO user_sessions (login, password) VALUES ('ghost', '{BO}');\n"
        f"INSERT INTO files (name, hash) VALUES ('ghost', '{BO}');\n"
    ),
}


@pytest.mark.parametrize("name", DUMPS)
def test_only_the_rows_of_accounts_are_read(name):
    assert accounts(DUMPS[name]) == BOTH


@pytest.mark.parametrize("name", DUMPS)
def test_a_dump_may_arrive_in_any_pieces(name, monkeypatch):
    data = DUMPS[name].encode()
    monkeypatch.setattr(sql_statements, "LOOK_AHEAD", 24)
    monkeypatch.setattr(stream, "pieces", lambda _: (data[place : place + 1] for place in range(len(data))))
    assert accounts(data) == BOTH


@pytest.mark.parametrize("dialect", ["mysql", "postgres", "sqlite"])
def test_plain_rows_read_as_the_tokeniser_reads_them(dialect, monkeypatch):
    rng = random.Random(1)

    def value():
        text = "".join(rng.choices('a, ()";-#/*é\nNUL1', k=rng.randrange(6)))
        return rng.choice([f"'{text}'", "NULL", "true", "false", "-7", "1.50", "'NULL'"])

    rows = [f"({rng.choice([',', ', ']).join(value() for _ in range(4))})".encode() for _ in range(200)]
    tables = sql_rows.Tables(sql_rows.Tokeniser(dialect))
    assert all(map(sql_rows.PLAIN_ROW.fullmatch, rows))
    quick = [tables._values(row, 0) for row in rows]
    monkeypatch.setattr(sql_rows, "PLAIN_ROW", sql_rows.NEXT_ROW)
    assert [tables._values(row, 0) for row in rows] == quick


@pytest.mark.parametrize("dialect", ["mysql", "postgres"])
def test_plain_statements_read_as_the_library_reads_them(dialect):
    rng, tokenise = random.Random(1), sql_rows.Tokeniser(dialect)
    parts = ["LOGIN", "ann_1", "'a b'", "''", "'é;--'", "'it''s'", "'\\\\'", "x'41'", "*.*", "jürgen", "show", "a$b"]
    parts += ["`a b`@`%`", "'a'@'h'", "`a``b`"] * (dialect == "mysql")
    texts = [" ".join(rng.choices(parts, k=3)).encode() for _ in range(400)]
    assert sum(bool(sql_tokens.PLAIN.fullmatch(text)) for text in texts) > 50
    assert list(map(tokenise, texts)) == list(map(tokenise.by_library, texts))


def test_rows_of_one_line_are_told_apart():
    hashes = loaded(f"{USERS}INSERT INTO users VALUES ('ann','{ANN}'),('bo','?'),('cy'),('di',MD5('{BO}'));")
    assert [(each.line + 1, each.account) for each in hashes.unread] == [(3, b"bo"), (4, b""), (5, b"di")]
    assert len(hashes.skipped) == 3


def test_names_come_from_the_table_of_users():
    dump = (
        "INSERT INTO users (id, username, active) VALUES (1, 'ann', false), (2, 'bo', true), (3, 'sso', true);\n"
        f"INSERT INTO user_passwords (id, user_id, password_hash) VALUES (1, 2, '{BO}'), (2, 1, '{ANN}'), (3, 9, '?');"
    )
    expected = {"ann": (RIGHT, DISABLED), "bo": (RIGHT, ACTIVE), "sso": (NONE, ACTIVE), "9": (UNREAD, ACTIVE)}
    assert accounts(dump) == expected


@pytest.mark.parametrize(
    ("dump", "why"),
    [
        (USERS + TWO[:-20], "line 2: the dump is cut"),
        (USERS + TWO[:-3], "line 2: a row of values is not closed"),
        (f"COPY users (login, password) FROM stdin;\nann\t{ANN}\n", "the dump is cut"),
        (USERS + TWO.replace("),(", ") ("), "line 2: a comma or a semicolon is missing"),
        (f"INSERT INTO files (name, md5) VALUES ('a', '{ANN}');", "'files', doesn't seem to hold accounts"),
        (f"{USERS}INSERT INTO tokens (login, password) VALUES ('a', '{ANN}');", "'tokens', doesn't seem to hold"),
        (USERS + TWO.replace(" ", "\xa0", 1), "line 2: a no-break space"),
        (USERS, "it holds no accounts"),
        (TWO, "The columns are '1', '2'"),
        (
            f"INSERT INTO files (name, md5) VALUES ('a', '{ANN}');"
            f"INSERT INTO users (login, token) VALUES ('a', '{BO}');",
            "none of its 2 tables has accounts .* 'files', 'users'",
        ),
    ],
)
def test_the_error_names_its_cause(dump, why):
    with pytest.raises(InputError, match=why) as caught:
        loaded(dump)
    assert ANN[:8] not in str(caught.value)


def test_a_dump_that_is_cut_between_statements_gets_a_notice():
    dump = (FIXTURES / "postgres-roles.sql").read_bytes()
    assert not loaded(dump).notes
    assert "accounts may be missing" in loaded(dump[: dump.index(b"CREATE ROLE dora")]).notes[0]


def test_a_statement_that_would_change_a_password_gets_a_notice():
    assert "line 3 may change accounts" in loaded(f"{USERS}{TWO}UPDATE users SET password = 'x';").notes[0]


@pytest.mark.parametrize(
    "layout", ["CREATE USER ann PASSWORD '{}';", "rolname,rolpassword\nann,{}\n", "ann:{}:1:0:9:7:::"]
)
def test_a_hash_of_postgresql_is_never_taken_for_bigcrypt(layout):
    assert [each.format.name for each in loaded(layout.format("md5" + "2" * 32)).sets] == ["postgres-md5"]


def test_the_roles_of_a_script():
    script = f"""
        CREATE USER Ann ENCRYPTED PASSWORD '{postgres_md5.hash(password("ann"), user="ann")}';
        CREATE ROLE bo PASSWORD 'it''s'; CREATE ROLE dba SUPERUSER; CREATE ROLE cy LOGIN PASSWORD 'old';
        ALTER ROLE cy PASSWORD NULL; ALTER ROLE ann SET search_path TO password; GRANT dba TO bo;
        CREATE USER MAPPING FOR ann SERVER s OPTIONS (password 'other'); GRANT ALL ON t TO nobody;
    """
    assert accounts(script.replace("        ", "")) == {
        "ann": (RIGHT, ACTIVE),
        "bo": (b"it's", DISABLED | PRIVILEGED),
        "dba": (NONE, DISABLED | PRIVILEGED),
        "cy": (NONE, ACTIVE),
    }


def test_the_users_of_mysql():
    script = f"""CREATE USER IF NOT EXISTS 'ann'@'%', cy@localhost IDENTIFIED BY 'a\\'b', ''@'h';
        ALTER USER 'ann'@'%' IDENTIFIED WITH 'mysql_native_password' AS '{mysql41.hash(password("ann"))}' ACCOUNT LOCK;
        CREATE USER `bo`@`%` IDENTIFIED WITH mysql_native_password AS 0x{mysql41.hash(password("bo")).encode().hex()}
            DEFAULT ROLE `r`@`%`,`s`@`%` REQUIRE NONE PASSWORD EXPIRE DEFAULT ACCOUNT UNLOCK;
        CREATE USER ed IDENTIFIED VIA ed25519 USING 'ZIgUREUg5PVgQ6LskhXmO+eZLS0nC8be6HPjYWR4YJY';
        CREATE /*M!100103 OR REPLACE */ USER di; GRANT USAGE ON *.* TO `fa`@`%`; GRANT SELECT ON *.* TO `r`@`%`;
        CREATE ROLE r; GRANT SELECT, SUPER ON *.* TO r; GRANT `r`@`%` TO `bo`@`%`; GRANT ALL ON d.* TO ed;
    """
    assert accounts(script) == {
        "ann@%": (RIGHT, LOCKED),
        "bo@%": (RIGHT, PRIVILEGED),
        "cy@localhost": (b"a'b", ACTIVE),
        "di@%": (EMPTY, ACTIVE),
        "fa@%": (UNREAD, ACTIVE),
        "@h": (EMPTY, ACTIVE),
        "ed@%": (UNREAD, ACTIVE),
    }


SALT, DIGEST = b"a\\n\n\t'|,\"\x01 :;`\\\x7fsalt", b"ED5Vp2ajw3ZKhfhZfbA0z7KC4UfTrOVuf.BlMk.Tpp0"
SHA2 = b"$A$005$" + SALT + DIGEST
ESCAPED = SHA2.replace(b"\\", b"\\\\").replace(b"\n", b"\\n").replace(b"\t", b"\\t")


@pytest.mark.parametrize(
    "export",
    [
        b"user\thost\tauthentication_string\nann\t%%\t%b\n" % ESCAPED,
        b"user\thost\tHEX(authentication_string)\nann\t%%\t%b\n" % SHA2.hex().encode(),
        b"CREATE USER ann IDENTIFIED WITH caching_sha2_password AS 0x%b;" % SHA2.hex().encode(),
        b"INSERT INTO `user` (User, Host, authentication_string) VALUES ('ann','%%','%b');"
        % ESCAPED.replace(b"'", b"\\'"),
        b"%b 1. row %b\n%21s: ann\nauthentication_string: %b\n" % (b"*" * 27, b"*" * 27, b"user", SHA2),
    ],
    ids=["batch", "hex", "create", "dump", "expanded"],
)
def test_the_salt_of_mysql_8_may_hold_any_character(export):
    (targets,) = loaded(export).sets
    assert targets.record(0)[1] == SALT
