"""Tells from the name of a column, or of a directory's attribute, what it holds."""

from __future__ import annotations

import re
from collections.abc import Sequence

# The patterns are for names as `normalised` gives them.
ALGORITHM = rb"md[45]|sha\d+"
PASSWORD = re.compile(
    rb"(?!(?:user|account)?(?:has(?!h)|is|can|must|need|force|require|bad|last|temp|tmp|old|prev|former|new))"
    rb"(?!.*(?:change|reset|forgot|expire|confirm|app(?:lication)?pass|api))"
    rb"(?:.*(?:passwor[dt]|passwd|passphrase|pwd|kennwort|motdepasse|contrasen?a|wachtwoord)"
    rb"|(?:user|usr|member|login|account|hashed|crypt(?:ed)?|enc(?:rypted)?)?(?:pass|pw|psw)"
    rb"|senha|hasl?o|nt|lm|ntlm|lanman|authenticationstring)"
    rb"(?:hash(?:ed)?|digest|b?crypt(?:ed)?|enc(?:rypted)?|%b|value|data)?" % ALGORITHM
)
PLAIN_HASH = re.compile(rb"hash|digest|(?:%b)(?:hash)?" % ALGORITHM)
NEAR_PASSWORD = re.compile(rb"passw|pwd|kennwort|ntlm")  # such as `old_password`
ANY_HASH = re.compile(rb"hash|passw|pwd|userpass|digest|crypt|^md[45]|^sha\d|ntlm|kennwort")
NO_PASSWORD = re.compile(rb"token|reset|session|avatar|mail|file|cookie|activation")
RANDOM_VALUE = re.compile(rb"token|session|cookie|nonce|apikey|[gu]uid$|securitystamp|(?:activation|auth|secret)key")
HEADING = re.compile(rb"[a-z]*(md5|sha\d+)?hash(es)?|password|md5|sha\d+")
SALT = re.compile(rb"salt(?!ed)|salz|^sel$")
FORMATS = {"lm": re.compile(rb"(lm|lanman)(hash|password)?"), "ntlm": re.compile(rb"(nt|ntlm)(hash|password)?")}
ABOUT_LOGGING_IN = (  # such as `last_login`, which is a date, and `is_service_account`
    rb".*(?:last|first|previous|current|failed|successful|can|allow|prohibit|disabled?|enabled?|auto)login$"
    rb"|(?:is|has).*(?:login|account)$"
)
ACCOUNTS = [  # the best first
    re.compile(rb"(user|login|logon|account|samaccount|member|nick|rol|use|benutzer)(name|login)?|utilisateur|usuario"),
    re.compile(rb"(?!%b).*(username|login|loginid|account|accountname)|uname|usr" % ABOUT_LOGGING_IN),
    re.compile(rb"name|cn"),
    re.compile(rb".*mail(address)?|upn|userprincipalname"),
]
KEYS = (b"uid", b"userid", b"accountid", b"memberid", b"id", b"pk")  # the best first


def normalised(name: bytes) -> bytes:
    """Return the name in lower case and without punctuation. psql centres it over a column that may be very wide."""
    return re.sub(rb"[^a-z0-9]", b"", name.strip()[:64].lower())


def may_hold_hashes(name: bytes) -> bool:
    return bool(ANY_HASH.search(name) or PASSWORD.fullmatch(name))


def is_known(name: bytes) -> bool:
    return may_hold_hashes(name) or bool(SALT.search(name)) or any(each.fullmatch(name) for each in ACCOUNTS)


def is_heading(line: bytes) -> bool:
    """Return whether the line only names the one column of a list."""
    first, colon, _ = line.partition(b":")
    is_pair = colon and account_column([normalised(first)]) is None  # such as `bo:myhash`
    return len(line) < 32 and not is_pair and HEADING.fullmatch(normalised(line)) is not None


def format_of(name: bytes) -> str | None:
    """Return the format that a name such as `NTHash` settles."""
    return next((format_ for format_, pattern in FORMATS.items() if pattern.fullmatch(name)), None)


def account_column(names: Sequence[bytes]) -> int | None:
    return next((column for pattern in ACCOUNTS for column, name in enumerate(names) if pattern.fullmatch(name)), None)


def key_column(names: Sequence[bytes]) -> int | None:
    """Return the column that tells the rows apart, for a table that doesn't name its accounts."""
    return next((names.index(key) for key in KEYS if key in names), None)


def salt_column(names: Sequence[bytes]) -> int | None:
    return next((column for column, name in enumerate(names) if SALT.search(name)), None)


def password_columns(names: Sequence[bytes]) -> list[int]:
    """Return the columns that are named as the password or, failing those, simply as a hash."""
    named = [column for column, name in enumerate(names) if PASSWORD.fullmatch(name) and not SALT.search(name)]
    return named or [column for column, name in enumerate(names) if PLAIN_HASH.fullmatch(name)]


def hash_columns(names: Sequence[bytes]) -> list[int]:
    """Return every column whose name says that it may hold a password's hash, such as an earlier password's."""
    has_password = any(map(PASSWORD.fullmatch, names))

    def fits(name: bytes) -> bool:
        if PASSWORD.fullmatch(name) or PLAIN_HASH.fullmatch(name):
            return True
        return bool((NEAR_PASSWORD if has_password else ANY_HASH).search(name)) and not NO_PASSWORD.search(name)

    return [column for column, name in enumerate(names) if fits(name)]
