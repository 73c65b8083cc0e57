"""The tables in which database servers keep their own accounts."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from ..account import Absence, Attributes, Secret, Status
from ..recogniser import HashRecogniser
from .product import Product, Row, status_when

PASSWORD_PLUGINS = rb"|mysql_(?:native|old)_password|(?:caching_sha2|sha256)_password|ed25519|parsec"
BATCH_ESCAPES = {b"n": b"\n", b"t": b"\t", b"0": b"\0", b"\\": b"\\"}  # of `mysql --batch`
IN_HEX = rb"(?i)0x(?:[\da-f]{2})+|2a(?:[\da-f]{2}){40}|24(?:41|35)24(?:[\da-f]{2}){60,}"  # `*`, `$A$` or `$5$` first
SHA2_LENGTHS = {b"$A$": 70, b"$5$": 67}  # by the tag. The salt may hold any of those characters
SUPER = 1 << 15  # in MariaDB's `access`
ORACLE_LOCKED = 0b1100  # in `astatus`
MONGODB_ADMINISTRATORS = rb"root|__system|(?:userAdmin|dbAdmin)AnyDatabase|clusterAdmin"


def has_passed(date: bytes) -> bool | None:
    """Return whether a date as SQL writes it lies in the past, or None if it is no date."""
    try:
        moment = datetime.fromisoformat(date.decode())
    except ValueError:
        return True if date == b"-infinity" else None
    return moment.replace(tzinfo=moment.tzinfo or UTC) <= datetime.now(UTC)


def _postgres_status(row: Row) -> int:
    return Status.DISABLED * bool(has_passed(row.get("rolvaliduntil") or row.get("valuntil", b"")))


def mysql_secret(plugin: bytes, stored: bytes, recogniser: HashRecogniser) -> Secret:
    """Return what one of an account's ways to log in stores."""
    if not re.fullmatch(PASSWORD_PLUGINS, plugin):
        return Absence.NOT_STORED if plugin == b"mysql_no_login" else Absence.ELSEWHERE
    if stored in (b"", b"0x"):
        return Absence.NO_PASSWORD
    if stored == b"invalid" or re.search(rb"THISISNOTAVALID|THISISACOMBINATIONOFINVALID", stored):
        return Absence.NOT_STORED
    if plugin in (b"ed25519", b"parsec"):
        return f"the plug-in {plugin.decode()} is not supported"
    if re.fullmatch(IN_HEX, stored):
        return mysql_secret(plugin, bytes.fromhex(stored.removeprefix(b"0x").decode()), recogniser)
    if len(stored) > SHA2_LENGTHS.get(stored[:3], len(stored)):
        stored = re.sub(rb"\\([nt0\\])", lambda escape: BATCH_ESCAPES[escape[1]], stored)
    is_old = len(stored) == 16 and not stored.startswith(b"*")
    return recogniser.read(stored, name="mysql323" if is_old else None, sure=True)


def mysql_secrets(ways: Sequence[tuple[bytes, bytes]], recogniser: HashRecogniser) -> list[Secret]:
    """Return the secrets of an account that may log in by any of these plug-ins, each with what it stores."""
    secrets = [mysql_secret(plugin, stored, recogniser) for plugin, stored in dict.fromkeys(ways)]
    if Absence.NO_PASSWORD in secrets:
        return [Absence.NO_PASSWORD]
    return [secret for secret in secrets if not isinstance(secret, Absence)] or secrets[:1]


def _mysql_user(row: Row, recogniser: HashRecogniser) -> list[Secret]:
    if row.get("isrole") == b"Y":
        return [Absence.NOT_STORED]
    unhexed = bytes.fromhex(row.get("hexauthenticationstring", b"").decode())
    stored = row.get("authenticationstring") or unhexed or row.get("password", b"")
    ways = [(row.get("plugin", b""), stored)]
    if b'"additional_password"' in row.get("userattributes", b""):  # kept by RETAIN CURRENT PASSWORD
        ways.append((ways[0][0], json.loads(row["userattributes"])["additional_password"].encode()))
    return mysql_secrets(ways, recogniser)


def _mysql_name(row: Row) -> bytes:
    return row["user"] + b"@" + row["host"] if row.get("host") else row["user"]


def _global_priv(row: Row, recogniser: HashRecogniser) -> list[Secret]:
    priv = json.loads(row["priv"])
    if priv.get("is_role"):
        return [Absence.NOT_STORED]
    ways = [way or priv for way in priv.get("auth_or", [priv])]  # an empty one stands for the main one
    pairs = [(way.get("plugin", "").encode(), way.get("authentication_string", "").encode()) for way in ways]
    return mysql_secrets(pairs, recogniser)


def _global_priv_status(row: Row) -> int:
    priv: dict[str, Any] = json.loads(row["priv"])
    return Status.LOCKED * bool(priv.get("account_locked")) | Status.PRIVILEGED * bool(priv.get("access", 0) & SUPER)


def _global_priv_facts(row: Row) -> Attributes:
    changed = json.loads(row["priv"]).get("password_last_changed")
    return [] if changed is None else [(b"password_last_changed", b"%d" % changed)]


def _oracle(row: Row, recogniser: HashRecogniser) -> list[Secret]:
    """Read every verifier of the account, since the server may accept any."""
    old, verifiers = row.get("password", b""), re.findall(rb"[ST]:(?!0+\b)[0-9A-Fa-f]+", row["spare4"])
    secrets: list[Secret] = [recogniser.read(verifier) for verifier in verifiers]
    if re.fullmatch(rb"(?!0+$)[0-9A-Fa-f]{16}", old):
        secrets.append(recogniser.read(old, name="oracle7", account=row["name"]))
    if not secrets and row["spare4"].strip(b"STH:;0 "):
        return [recogniser.read(row["spare4"])]
    return secrets or [Absence.ELSEWHERE if old in (b"EXTERNAL", b"GLOBAL") else Absence.NOT_STORED]


def _oracle_status(row: Row) -> int:
    is_locked = bool(int(row.get("astatus") or 0) & ORACLE_LOCKED)
    return Status.LOCKED * is_locked | Status.PRIVILEGED * (row["name"] in (b"SYS", b"SYSTEM"))


def _mongodb(row: Row, recogniser: HashRecogniser) -> list[Secret] | None:
    """Read the cheaper of the account's verifiers. Both are of one password."""
    for number, mechanism in enumerate(("credentialsscramsha1", "credentialsscramsha256")):
        if key := row.get(mechanism + "serverkey"):
            fields = base64.b64encode(row["user"]), row[mechanism + "iterationcount"], row[mechanism + "salt"], key
            return [recogniser.read(b"$mongodb-scram$*%d*%b" % (number, b"*".join(fields)))]
    return None


def _mongodb_status(row: Row) -> int:
    roles = row.get("roles", b"").split(b";")
    return Status.PRIVILEGED * any(re.fullmatch(MONGODB_ADMINISTRATORS, role) for role in roles)


SERVERS = [
    Product("PostgreSQL", "rolname", "rolpassword", status=_postgres_status),
    Product("PostgreSQL", "usename", "passwd", status=_postgres_status),
    Product("MariaDB", "user host", "priv", "user", _global_priv, _global_priv_status, _mysql_name, _global_priv_facts),
    Product("MySQL", "user", "authenticationstring hexauthenticationstring", "user", _mysql_user, name=_mysql_name),
    Product("MySQL", "user host", "password", "user", _mysql_user, name=_mysql_name),
    Product(
        "SQL Server", "name principalid", "passwordhash", status=status_when("principalid", b"1", Status.PRIVILEGED)
    ),
    Product("Oracle", "name", "spare4", "name", _oracle, _oracle_status),
    Product(
        "MongoDB",
        "user",
        "credentialsscramsha1serverkey credentialsscramsha256serverkey",
        "user",
        _mongodb,
        _mongodb_status,
    ),
]
