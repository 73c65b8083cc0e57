"""Tells an account's name from the other text that may stand before a hash: a label, or the name of a scheme."""

from __future__ import annotations

import re
from collections.abc import Sequence

from . import columns

UNKNOWN_SCHEME = "a digest that is only one part of a hash, in a scheme that is not supported"
LONGEST_NAME = 128
SHORTEST_PART = 20  # random letters and digits in a row, which are taken for a salt or a digest and not for a name

# Schemes that no format reads when they are spelled as a field of their own before the digest.
DERIVATIONS = (b"pbkdf", b"pph", b"hmac", b"scram", b"scrypt", b"bcrypt", b"argon")
OTHER_DIGESTS = (b"ripemd", b"sha3", b"sha224", b"keccak", b"blake2", b"blake3", b"whirlpool", b"streebog", b"sm3")
SCHEME_NAME = re.compile(
    rb"(?:v\d++;)?(?:(?:%b)\d?(?:id|i|d)?(?:[-_/]?(?:with)?(?:hmac)?[-_]?(?:md|sha)-?\d++)?|(?:%b)[bs]?[-_]?\d*+)"
    % (b"|".join(DERIVATIONS), b"|".join(OTHER_DIGESTS)),
    re.IGNORECASE,
)
DIGEST_NAME = re.compile(rb"(?:.*:)?(?:md[45]|sha-?\d++)", re.IGNORECASE)

LABEL_WORD = re.compile(rb"(?i:hash|hashes|digest|checksum|passw(?:or)?d|secret|rootpw)")
SHORT_LABEL = re.compile(rb"nt|lm|ntlm|md[45]|sha\d+|key|salt|token|pass|pw|pwd")
GLUED_LABEL = re.compile(rb"(?i:(?:nt|lm|ntlm|md[45]|sha\d++|pass|passwd|password|pwd?)[-_]?hash)")
WORD = re.compile(rb"[A-Z]?[a-z]++|[A-Z]+(?![a-z])")

TOKEN = re.compile(rb"[+0-9A-Za-z]{12,}+")
PROSE_TOKEN = re.compile(rb"(?:[A-Z]{0,5}[a-z]{2,}+)++\d{0,4}|[A-Z]++|\d{1,19}")
TAG = re.compile(rb"\$[\w-]{1,16}\$\S|\{[\w.-]{2,24}\}\S|[/+0-9A-Za-z]{18}=")
ROUNDS = re.compile(rb"[1-9]\d{0,5}00|128|256|512|1024|2048|4096|8192|10240|16384|32768|65536")


def is_label(text: bytes, *, spaced: bool) -> bool:
    """Return whether the text says what follows it, as `NTHash` or `enable secret 5` does.

    `spaced` says that a blank follows it. Without one, `secret` and `password.reset` are accounts.
    """
    if len(text) > LONGEST_NAME or b"@" in text or b"\\" in text:
        return False
    if not spaced and b" " not in text:
        return GLUED_LABEL.fullmatch(text) is not None
    name = columns.normalised(text)
    is_word = any(map(LABEL_WORD.fullmatch, WORD.findall(text)))
    return is_word or bool(SHORT_LABEL.fullmatch(name) or GLUED_LABEL.fullmatch(name))


def scheme_name(text: bytes) -> bytes | None:
    """Return the name of a scheme that the text ends in, such as `PBKDF1` or `v1;PPH1_MD4`."""
    last = re.split(rb"[\s,:|\"]|(?<!\bv\d);", text[-LONGEST_NAME:].strip())[-1]
    return last if SCHEME_NAME.fullmatch(last) else None


def has_secret(text: bytes) -> bool:
    """Return whether the text holds something like a hash, of whatever scheme."""
    tokens = (match[0] for match in TOKEN.finditer(text))
    return any(len(token) > 40 or not PROSE_TOKEN.fullmatch(token) for token in tokens) or bool(TAG.search(text))


def are_parameters(cells: Sequence[bytes], *, salt_expected: bool) -> bool:
    """Return whether the cells before a digest are the rest of its hash: a scheme's name, a salt, a round count."""
    if any(map(scheme_name, cells)):
        return True
    if salt_expected or not cells:
        return False
    salted = any(map(has_secret, cells[-2:]))
    if salted and any(map(ROUNDS.fullmatch, cells[-2:])):
        return True
    return any(map(DIGEST_NAME.fullmatch, cells[-3:-1])) and (salted or not cells[-1].isalpha())


def shown_name(text: bytes) -> bytes:
    """Return the first field of an unreadable line as its account's name, unless it may be a part of the hash."""
    is_part = TAG.search(text) or any(
        len(token) >= SHORTEST_PART and has_secret(token) for token in TOKEN.findall(text)
    )
    return b"" if len(text) > LONGEST_NAME or is_part or scheme_name(text) or DIGEST_NAME.fullmatch(text) else text
