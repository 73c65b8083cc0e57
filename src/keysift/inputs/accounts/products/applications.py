"""The tables of applications that keep a hash's salt, its algorithm or an account's state in their own way."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Callable

from ..account import Absence, Cleartext, Hash, Secret, Status
from ..recogniser import HashRecogniser
from .product import UNKNOWN_ALGORITHM, Product, Row, status_when
from .servers import has_passed

Secrets = list[Secret] | None

GRAFANA_DIGITS = 100
GRAFANA_ROUNDS, DISCOURSE_ROUNDS = b"10000", b"64000"  # Gogs has Grafana's
# What Gitea means by an algorithm's name alone.
GITEA_DEFAULTS = {
    b"": b"pbkdf2$10000$50",
    b"pbkdf2": b"pbkdf2$10000$50",
    b"pbkdf2_v1": b"pbkdf2$10000$50",
    b"pbkdf2_v2": b"pbkdf2$50000$50",
    b"pbkdf2_hi": b"pbkdf2$320000$50",
    b"argon2": b"argon2$2$65536$8$50",
    b"scrypt": b"scrypt$65536$16$2$50",
}
GITEA_PLAIN_SALT = 10  # characters; a longer salt is in hex
KEYCLOAK_DIGESTS = {"pbkdf2": b"sha1", "pbkdf2-sha256": b"sha256", "pbkdf2-sha512": b"sha512"}
KEYCLOAK_VERSIONS = {"1.0": 16, "1.3": 19}  # of Argon2
GUACAMOLE_SIZE = 32  # bytes of a digest or a salt that is not in hex
METEOR_HASHES = "servicespasswordbcrypt servicespasswordargon2"
RABBITMQ_SALT = 4  # bytes


def _is_hex(text: bytes, digits: int) -> bool:
    return len(text) == digits and re.fullmatch(rb"[0-9A-Fa-f]+", text) is not None


def _unhexed(text: bytes) -> bytes:
    return bytes.fromhex(re.sub(rb"^(?:0|\\+)x", b"", text).decode())


def _pbkdf2(digest: bytes, rounds: bytes, salt: bytes, key: bytes) -> bytes:
    return b":".join([digest, rounds, base64.b64encode(salt), base64.b64encode(key)])


def _argon2(costs: bytes, salt: bytes, key: bytes, kind: bytes = b"id", version: int = 19) -> bytes:
    salt, key = (base64.b64encode(field).rstrip(b"=") for field in (salt, key))
    return b"$argon2%b$v=%d$%b$%b$%b" % (kind, version, costs, salt, key)


def _also_as(name: str, digest: bytes, salt: bytes, recogniser: HashRecogniser) -> Secrets:
    """Read a salted digest in this format and in the usual ones, since another program may have the same columns."""
    text = digest + b":" + salt
    own, usual = recogniser.read(text, name=name), recogniser.read(text)
    if isinstance(own, Hash) and isinstance(usual, Hash) and own.kind[1:] == usual.kind[1:]:
        formats = tuple(dict.fromkeys(own.kind.formats + usual.kind.formats))
        return [own._replace(kind=own.kind._replace(formats=formats))]
    return [own]


def _grafana(row: Row, recogniser: HashRecogniser) -> Secrets:
    if not _is_hex(key := row["password"], GRAFANA_DIGITS):
        return None
    return [recogniser.read(_pbkdf2(b"sha256", GRAFANA_ROUNDS, row["salt"], _unhexed(key)))]


def _gitea(row: Row, recogniser: HashRecogniser) -> Secrets:
    key, salt, algorithm = row["passwd"], row["salt"], row.get("passwdhashalgo", b"")
    if not key or algorithm.startswith(b"bcrypt") or not (algorithm or _is_hex(key, GRAFANA_DIGITS)):
        return None
    if "passwdhashalgo" not in row and len(salt) != GITEA_PLAIN_SALT:
        return ["Gitea's hashes can't be read without the column passwd_hash_algo"]
    salt = salt if len(salt) == GITEA_PLAIN_SALT else _unhexed(salt)
    match GITEA_DEFAULTS.get(algorithm, algorithm).split(b"$"):
        case b"pbkdf2", rounds, _:
            return [recogniser.read(_pbkdf2(b"sha256", rounds, salt, _unhexed(key)))]
        case b"argon2", time, memory, lanes, _:
            return [recogniser.read(_argon2(b"m=%b,t=%b,p=%b" % (memory, time, lanes), salt, _unhexed(key)))]
        case b"scrypt", n, r, p, _:
            return [recogniser.read(b":".join([b"SCRYPT", n, r, p, *map(base64.b64encode, (salt, _unhexed(key)))]))]
    return [UNKNOWN_ALGORITHM]


def _redmine(row: Row, recogniser: HashRecogniser) -> Secrets:
    digest, salt = row["hashedpassword"], row["salt"]
    return _also_as("redmine", digest, salt, recogniser) if salt and _is_hex(digest, 40) else None


def _discourse(row: Row, recogniser: HashRecogniser) -> Secrets:
    if not _is_hex(key := row["passwordhash"], 64):
        return None
    algorithm = row.get("passwordalgorithm") or b"$pbkdf2-sha256$i=%b,l=32$" % DISCOURSE_ROUNDS
    if not (found := re.fullmatch(rb"\$pbkdf2-(sha\d+)\$i=(\d+),l=32\$", algorithm)):
        return None if recogniser.only else [UNKNOWN_ALGORITHM]
    return [recogniser.read(_pbkdf2(found[1], found[2], row.get("salt") or row["passwordsalt"], _unhexed(key)))]


def _keycloak(row: Row, recogniser: HashRecogniser) -> Secrets:
    """Read a credential in any of its forms. A file for importing a realm may give the password itself."""
    if row.get("credentialsvalue"):
        return [Cleartext(row["credentialsvalue"])]
    if row.get("hashedsaltedvalue"):
        return _old_keycloak(row, recogniser)
    if not row.get("secretdata") or row.get("type", b"password") != b"password":
        return [Absence.NOT_STORED]
    secret, credential = json.loads(row["secretdata"]), json.loads(row["credentialdata"])
    if "algorithm" not in credential or "hashIterations" not in credential:  # a one-time password's key
        return [Absence.NOT_STORED]
    key, salt = base64.b64decode(secret["value"]), base64.b64decode(secret.get("salt") or "")
    algorithm, rounds = credential["algorithm"], b"%d" % credential["hashIterations"]
    if algorithm in KEYCLOAK_DIGESTS:
        return [recogniser.read(_pbkdf2(KEYCLOAK_DIGESTS[algorithm], rounds, salt, key))]
    if algorithm != "argon2":
        return [UNKNOWN_ALGORITHM]
    given = {name: values[0] for name, values in credential["additionalParameters"].items()}
    costs = b"m=%d,t=%b,p=%d" % (int(given["memory"]), rounds, int(given["parallelism"]))
    return [recogniser.read(_argon2(costs, salt, key, given["type"].encode(), KEYCLOAK_VERSIONS[given["version"]]))]


def _old_keycloak(row: Row, recogniser: HashRecogniser) -> Secrets:
    if (digest := KEYCLOAK_DIGESTS.get(row["algorithm"].decode())) is None:
        return [UNKNOWN_ALGORITHM]
    return [recogniser.read(b":".join([digest, row["hashiterations"], row["salt"], row["hashedsaltedvalue"]]))]


def _keycloak_status(row: Row) -> int:
    roles = b";".join([row.get("realmroles", b""), row.get("clientrolesrealmmanagement", b"")]).split(b";")
    return Status.PRIVILEGED * (b"admin" in roles or b"realm-admin" in roles)


def _drupal_status(row: Row) -> int:
    return Status.DISABLED * (row.get("status") == b"0") | Status.PRIVILEGED * (row["uid"] == b"1")


def _phpbb_status(row: Row) -> int:
    return {b"1": Status.DISABLED, b"2": Status.DISABLED, b"3": Status.PRIVILEGED}.get(row.get("usertype", b""), 0)


def _moodle(row: Row, _: HashRecogniser) -> Secrets:
    return [Absence.ELSEWHERE] if row["password"] == b"not cached" else None


def _aspnet_status(row: Row) -> int:
    return Status.LOCKED * (has_passed(row["lockoutend"]) is False)


def _sonarqube(row: Row, recogniser: HashRecogniser) -> Secrets:
    if row["hashmethod"] != b"PBKDF2" or not row["cryptedpassword"]:
        return None
    rounds, key = row["cryptedpassword"].split(b"$")
    return [recogniser.read(b":".join([b"sha512", rounds, row["salt"], key]))]


def _guacamole(row: Row, recogniser: HashRecogniser) -> Secrets:
    """Read SHA-256 of the password and the salt, which is appended in capital hex digits."""
    values = row["passwordhash"], row["passwordsalt"]
    digest, salt = ((value if len(value) == GUACAMOLE_SIZE else _unhexed(value)).hex().encode() for value in values)
    if not digest:
        return None
    if not salt:
        return [recogniser.read(digest, name="sha256")]
    return [recogniser.read(digest + b":" + salt.upper(), name="sha256-pass-salt")]


def _rabbitmq(row: Row, recogniser: HashRecogniser) -> Secrets:
    if not (stored := base64.b64decode(row["passwordhash"])):
        return None
    if not (algorithm := re.fullmatch(rb"rabbit_password_hashing_(md5|sha256|sha512)", row["hashingalgorithm"])):
        return [UNKNOWN_ALGORITHM]
    text = f"{stored[RABBITMQ_SALT:].hex()}:$HEX[{stored[:RABBITMQ_SALT].hex()}]"
    return [recogniser.read(text.encode(), name=f"{algorithm[1].decode()}-salt-pass")]


def _meteor(row: Row, recogniser: HashRecogniser) -> Secrets:
    """Read bcrypt of the password's SHA-256 in hex, which Django has a spelling for."""
    if row.get("servicespasswordargon2"):
        return [UNKNOWN_ALGORITHM]
    stored = row.get("servicespasswordbcrypt")
    return [recogniser.read(b"bcrypt_sha256$" + stored)] if stored else None


def _role_status(column: str, role: bytes) -> Callable[[Row], int]:
    """Return a function that makes a row privileged if its column lists this role."""
    return lambda row: Status.PRIVILEGED * (role in re.split(rb"[;,]", row.get(column, b"")))


APPLICATIONS = [
    Product("Grafana", "login salt", "password", secrets=_grafana, digits=GRAFANA_DIGITS),
    Product("Gitea", "name salt", "passwd", "name", _gitea),
    Product("Gitea", "salt", "passwd", "lowername", _gitea),
    Product("Redmine", "login salt", "hashedpassword", "", _redmine, status_when("status", b"3", Status.LOCKED)),
    Product("Discourse", "passwordalgorithm", "passwordhash", secrets=_discourse),
    Product("Discourse", "usernamelower salt", "passwordhash", secrets=_discourse),
    Product("Keycloak", "credentialdata", "secretdata", secrets=_keycloak, status=_keycloak_status),
    Product("Keycloak", "hashiterations algorithm salt", "hashedsaltedvalue", "", _keycloak, _keycloak_status),
    Product("Keycloak", "", "credentialsvalue", secrets=_keycloak, status=_keycloak_status),
    Product("Drupal", "uid name", "pass", "name", status=_drupal_status),
    Product("Nextcloud", "uid uidlower", "password", "uid"),
    Product("phpBB", "username usertype", "userpassword", status=_phpbb_status, has_salt=False),
    Product("Moodle", "username auth", "password", secrets=_moodle),
    Product("ASP.NET Identity", "lockoutend", "passwordhash", status=_aspnet_status),
    Product("Jira", "username directoryid", "credential"),
    Product("SonarQube", "hashmethod salt", "cryptedpassword", secrets=_sonarqube),
    Product("Guacamole", "entityid passwordsalt", "passwordhash", secrets=_guacamole),
    Product("RabbitMQ", "hashingalgorithm", "passwordhash", "", _rabbitmq, _role_status("tags", b"administrator")),
    Product("Meteor", "", METEOR_HASHES, "", _meteor, _role_status("roles", b"admin")),
]
