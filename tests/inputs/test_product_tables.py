"""Products' tables, imitated with independent libraries, and the columns that the user names."""

import base64
import csv
import hashlib
import hmac
import io
import json

import bcrypt
import pytest
from argon2.low_level import Type, hash_secret_raw
from passlib.hash import atlassian_pbkdf2_sha1, mssql2005, mysql41, mysql323, oracle10, oracle11, phpass
from reading_exports import (
    ACTIVE,
    DISABLED,
    ELSEWHERE,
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

WORD, SALT, RAW = password("ann"), "Ab3dEf9hIj", bytes(range(240, 256))
BCRYPT = bcrypt.hashpw(WORD, bcrypt.gensalt(4)).decode()
PHPASS = phpass.using(rounds=7).hash(WORD)


def b64(data):
    return base64.b64encode(data).decode()


def pbkdf2(salt, rounds, size, digest="sha256", word=WORD):
    return hashlib.pbkdf2_hmac(digest, word, salt, rounds, size)


def sha(name, data):
    return hashlib.new(name, data).hexdigest()


def gitea(algorithm, key, salt=None):
    return {"lower_name": "ann", "name": "ann", "passwd": key, "passwd_hash_algo": algorithm, "salt": salt or RAW.hex()}


def keycloak(algorithm, key, **more):
    return {
        "type": "password",
        "secretData": json.dumps({"value": b64(key), "salt": b64(RAW)}),
        "credentialData": json.dumps({"hashIterations": 2, "algorithm": algorithm, **more}),
    }


ARGON2 = hash_secret_raw(WORD, RAW, 2, 64, 1, 32, Type.ID)
TABLES = {
    "Grafana": (
        {"login": "ann", "password": pbkdf2(SALT.encode(), 10000, 50).hex(), "salt": SALT, "is_admin": 1},
        PRIVILEGED,
    ),
    "Gitea": (gitea("pbkdf2$20$50", pbkdf2(RAW, 20, 50).hex()) | {"prohibit_login": 1}, DISABLED),
    "Gitea, old": (gitea("pbkdf2", pbkdf2(SALT.encode(), 10000, 50).hex(), SALT), ACTIVE),
    "Gitea, Argon2": (gitea("argon2$2$64$1$50", hash_secret_raw(WORD, RAW, 2, 64, 1, 50, Type.ID).hex()), ACTIVE),
    "Gitea, scrypt": (
        gitea("scrypt$16$2$1$50", hashlib.scrypt(WORD, salt=RAW, n=16, r=2, p=1, dklen=50).hex()),
        ACTIVE,
    ),
    "Gitea, bcrypt": (gitea("bcrypt$4", BCRYPT), ACTIVE),
    "GitLab": (
        {"email": "a@b.c", "encrypted_password": BCRYPT, "name": "A", "username": "ann", "state": "blocked"},
        DISABLED,
    ),
    "Redmine": (
        {
            "login": "ann",
            "hashed_password": sha("sha1", (SALT + sha("sha1", WORD)).encode()),
            "salt": SALT,
            "status": 3,
        },
        LOCKED,
    ),
    "WordPress": ({"user_login": "ann", "user_pass": PHPASS, "user_activation_key": md5(b"key")}, ACTIVE),
    "Drupal": ({"uid": 1, "name": "ann", "pass": PHPASS, "status": 0}, DISABLED | PRIVILEGED),
    "phpBB": ({"username": "ann", "user_type": 3, "user_password": md5(WORD), "user_form_salt": SALT}, PRIVILEGED),
    "Nextcloud": ({"uid": "ann", "displayname": "A", "password": f"1|{BCRYPT}", "uid_lower": "ann"}, ACTIVE),
    "Jira": (
        {"directory_id": 1, "user_name": "ann", "active": 0, "credential": atlassian_pbkdf2_sha1.hash(WORD)},
        DISABLED,
    ),
    "ASP.NET": ({"UserName": "ann", "PasswordHash": BCRYPT, "LockoutEnd": "9999-01-01 00:00:00+00:00"}, LOCKED),
    "Discourse": (
        {
            "username": "ann",
            "password_hash": pbkdf2(SALT.encode(), 20, 32).hex(),
            "password_salt": SALT,
            "password_algorithm": "$pbkdf2-sha256$i=20,l=32$",
        },
        ACTIVE,
    ),
    "SonarQube": (
        {
            "login": "ann",
            "crypted_password": f"20${b64(pbkdf2(RAW, 20, 64, 'sha512'))}",
            "salt": b64(RAW),
            "hash_method": "PBKDF2",
        },
        ACTIVE,
    ),
    "Guacamole": (
        {
            "entity_id": 1,
            "name": "ann",
            "password_hash": "\\x" + sha("sha256", WORD + (2 * RAW).hex().upper().encode()),
            "password_salt": "\\x" + (2 * RAW).hex(),
        },
        ACTIVE,
    ),
    "RabbitMQ": (
        {
            "name": "ann",
            "password_hash": b64(RAW[:4] + hashlib.sha256(RAW[:4] + WORD).digest()),
            "hashing_algorithm": "rabbit_password_hashing_sha256",
            "tags": "administrator",
        },
        PRIVILEGED,
    ),
    "SQL Server": (
        {"name": "ann", "principal_id": 1, "password_hash": mssql2005.hash(WORD), "is_disabled": 1},
        PRIVILEGED | DISABLED,
    ),
    "Oracle": ({"NAME": "ann", "PASSWORD": "", "SPARE4": oracle11.hash(WORD), "ASTATUS": 8}, LOCKED),
    "Oracle 10": ({"NAME": "ann", "PASSWORD": oracle10.hash(WORD, user="ann"), "SPARE4": ""}, ACTIVE),
    "MySQL in hex": ({"user": "ann", "HEX(authentication_string)": mysql41.hash(WORD).encode().hex()}, ACTIVE),
    "MySQL 3 in hex": ({"user": "ann", "HEX(authentication_string)": mysql323.hash(WORD).encode().hex()}, ACTIVE),
    "no product, with Grafana's columns": ({"login": "ann", "password": md5(WORD + b"abc"), "salt": "abc"}, ACTIVE),
}


def as_csv(row):
    csv.writer(text := io.StringIO()).writerows([row, row.values()])
    return text.getvalue()


def as_sql(row):
    names, values = ", ".join(f'"{name}"' for name in row), ", ".join(f"'{value}'" for value in row.values())
    return f"\\connect app\nINSERT INTO t ({names}) VALUES ({values});"


def as_columns(row):
    """As sqlcmd and SQL*Plus print it."""
    widths = [max(len(name), len(str(value))) for name, value in row.items()]
    lines = [row, ["-" * width for width in widths], row.values()]
    text = "\n".join(
        " ".join(str(cell).ljust(width) for cell, width in zip(line, widths, strict=True)) for line in lines
    )
    return f"\n{text}\n\n(1 rows affected)\n"


@pytest.mark.parametrize("form", [as_csv, as_sql, as_columns, json.dumps])
@pytest.mark.parametrize("product", TABLES)
def test_a_product_is_known_by_its_columns(product, form):
    row, status = TABLES[product]
    assert accounts(form(row)) == {"ann": (RIGHT, status)}


def test_a_row_that_cannot_be_read_keeps_its_account():
    rows = [TABLES["Gitea"][0], gitea("future$1", "00") | {"name": "new"}, gitea("pbkdf2", "xyz") | {"name": "bad"}]
    assert accounts(json.dumps(rows)) == {"ann": (RIGHT, DISABLED), "new": (UNREAD, ACTIVE), "bad": (UNREAD, ACTIVE)}
    rows = [{"username": "ann", "auth": "manual", "password": BCRYPT}, {"username": "bo", "password": "not cached"}]
    assert accounts(json.dumps(rows))["bo"] == (ELSEWHERE, ACTIVE)


@pytest.mark.parametrize(
    "credential",
    [
        keycloak("pbkdf2-sha512", pbkdf2(RAW, 2, 64, "sha512")),
        keycloak(
            "argon2",
            ARGON2,
            additionalParameters={"memory": ["64"], "parallelism": ["1"], "type": ["id"], "version": ["1.3"]},
        ),
        {
            "type": "password",
            "hashedSaltedValue": b64(pbkdf2(RAW, 2, 64, "sha1")),
            "salt": b64(RAW),
            "hashIterations": 2,
            "algorithm": "pbkdf2",
        },
    ],
)
def test_the_export_of_keycloak(credential):
    second_factor = {"type": "otp", "secretData": '{"value": "JBSWY3DP"}', "credentialData": "{}"}
    users = [
        {"username": "service", "enabled": False},
        {"username": "ann", "credentials": [second_factor, credential], "realmRoles": ["admin"]},
        {"username": "new", "credentials": [{"type": "password", "value": "Start1"}]},
    ]
    realm = {
        "id": "1",
        "users": users,
        "clients": [{"name": "web", "secret": md5(b"a")}],
        "smtpServer": {"password": "**"},
    }
    expected = {"service": (NONE, DISABLED), "ann": (RIGHT, PRIVILEGED), "new": (b"Start1", ACTIVE)}
    assert accounts(json.dumps(realm)) == expected


def test_the_tables_of_keycloak():
    password_row = {"user_id": "u1", **keycloak("pbkdf2-sha256", pbkdf2(RAW, 2, 32))}
    second_factor = password_row | {"type": "otp"}
    user = {"id": "u1", "enabled": "false", "username": "ann"}
    tables = [("credential", second_factor), ("credential", password_row), ("user_entity", user)]
    dump = "\n".join(as_sql(row).replace("INTO t", f"INTO {name}") for name, row in tables)
    assert accounts(dump) == accounts(as_csv(user | password_row)) == {"ann": (RIGHT, DISABLED)}


def test_the_documents_of_mongodb_and_meteor():
    key = hmac.digest(pbkdf2(RAW, 4096, 32), b"Server Key", "sha256")
    scram = {"SCRAM-SHA-256": {"iterationCount": {"$numberInt": "4096"}, "salt": b64(RAW), "serverKey": b64(key)}}
    server = {"_id": "admin.ann", "user": "ann", "credentials": scram, "roles": [{"role": "root", "db": "admin"}]}
    assert accounts(json.dumps(server)) == {"ann": (RIGHT, PRIVILEGED)}
    stored = bcrypt.hashpw(sha("sha256", WORD).encode(), bcrypt.gensalt(4)).decode()
    users = [
        {"username": "ann", "services": {"password": {"bcrypt": stored}}, "roles": ["admin"]},
        {"username": "new", "services": {"password": {"argon2": "$argon2id$"}}},
    ]
    assert accounts("\n".join(map(json.dumps, users))) == {"ann": (RIGHT, PRIVILEGED), "new": (UNREAD, ACTIVE)}


def test_fixed_columns_keep_their_places():
    header = "NAME     NOTE  PASSWORD                         LOCKED\n-------- ----- " + "-" * 32 + " ------\n"
    pages = f"{header}ann\t       {md5(WORD)}      1\n\n{header}Jörg B   a  b  {md5(password('Jörg B'))}\nsso\n"
    expected = {"ann": (RIGHT, LOCKED), "Jörg B": (RIGHT, ACTIVE), "sso": (NONE, ACTIVE)}
    assert accounts(f"SQL> SELECT * FROM users;\n\n{pages}\n3 rows selected.\n\nSQL> spool off\n") == expected


def test_folded_rows_are_refused():
    with pytest.raises(InputError, match="SET LINESIZE"):
        loaded(f"\nNAME\n{'-' * 80}\nSPARE4\n{'-' * 80}\nANN\n{oracle11.hash(WORD)}\n")


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("password,who,h,seed\n", ("who", "H", "seed")),
        ("password,who,h,seed\n", ("2", "3", "4")),
        ("", ("2", "3", "4")),
    ],
)
def test_the_user_names_the_columns(header, columns):
    named = dict(zip(("account_column", "password_column", "salt_column"), columns, strict=True))
    text = f"{header}{md5(b'token')},ann,{sha('sha1', b'abc' + WORD)},abc\n"
    assert accounts(text, recipe="sha1(salt . pass)", **named) == {"ann": (RIGHT, ACTIVE)}


def test_a_missing_column_or_table_is_an_error():
    with pytest.raises(InputError, match="no table with the column 'secret'"):
        loaded(as_csv(TABLES["WordPress"][0]), password_column="secret")
    with pytest.raises(InputError, match="--table goes with SQL, SQLite or JSON"):
        loaded(as_csv(TABLES["WordPress"][0]), table_name="users")
