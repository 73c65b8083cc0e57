"""The files in GnuPG's private-keys-v1.d, after its keyformat.txt: an S-expression, alone or as the value of `Key:`."""

from __future__ import annotations

import re
from typing import BinaryIO, TypeAlias

from ...formats.files.keys.ciphers import printable
from ...formats.files.keys.openpgp import lines
from ...formats.files.keys.openpgp.lines import S2k, SecretKey
from ...job import Job
from .key_files import NO_PASSWORD, has_line, lock_for, refusing_damage, whole
from .lock import BadFile, CutShort, Lock, Reader
from .openpgp import count_of, lock_of

Expression: TypeAlias = "bytes | list[Expression]"

KINDS = rb"(?:protected-|shadowed-)?private-key"
TOKEN = rb'(?s)\s*+(?:([()])|(\d{1,9}):|#([\s0-9A-Fa-f]*+)#|"((?:[^"\\]|\\.)*+)"|([^\s()"#]++))'
ESCAPES = dict(zip(b"btvnfr", b"\b\t\v\n\f\r", strict=True))
MOST_TOKENS, DEEPEST = 10_000, 16
MODES = {  # each with its cipher and the line's usage
    b"openpgp-s2k3-ocb-aes": (lines.AES128, lines.WITH_SHA1),
    b"openpgp-s2k3-sha1-aes-cbc": (lines.AES128, lines.AGENT_CBC),
    b"openpgp-s2k3-sha1-aes256-cbc": (lines.AES256, lines.AGENT_CBC),
}
CIPHERS = b"- IDEA 3DES CAST5 BLOWFISH - - AES AES192 AES256 TWOFISH CAMELLIA128 CAMELLIA192 CAMELLIA256".split()
HASHES = {hash_.name.upper().encode(): number for number, hash_ in lines.HASHES.items()}
ALGORITHMS = {b"RSA": 1, b"ELG": 16, b"DSA": lines.DSA}
ON_A_CURVE = 22
_is_extended = has_line(rb"Key: *\(" + KINDS)


def _unescaped(escape: re.Match[bytes]) -> bytes:
    if escape[1] or escape[2]:
        return bytes([int(escape[1], 16) if escape[1] else int(escape[2], 8)])
    return bytes([ESCAPES.get(escape[3][0], escape[3][0])])


def _parsed(text: bytes) -> list[Expression]:
    """Parse an S-expression, in its canonical form or in that for people."""
    stack: list[list[Expression]] = [[]]
    at, pattern = 0, re.compile(TOKEN)
    for _ in range(MOST_TOKENS):
        if not (token := pattern.match(text, at)) or len(stack) > DEEPEST:
            break
        at, (bracket, size, in_hex, quoted, plain) = token.end(), token.groups()
        if bracket == b"(":
            stack.append([])
        elif bracket:
            finished = stack.pop()
            if len(stack) == 1:
                return finished
            stack[-1].append(finished)
        elif size:
            stack[-1].append(text[at : (at := at + int(size))])
        elif in_hex is not None:
            stack[-1].append(bytes.fromhex(b"".join(in_hex.split()).decode()))
        else:
            stack[-1].append(plain or re.sub(rb"(?s)\\(?:x([0-9A-Fa-f]{2})|([0-3][0-7]{2})|(.))", _unescaped, quoted))
    raise CutShort


def _named(expression: list[Expression], name: bytes) -> list[Expression]:
    """Return what follows the name in the first list that begins with it, at any depth; or nothing."""
    if expression[:1] == [name]:
        return expression[1:]
    return next(filter(None, (_named(item, name) for item in expression if isinstance(item, list))), [])


def _strings(expression: Expression) -> list[bytes]:
    return [expression] if isinstance(expression, bytes) else [each for item in expression for each in _strings(item)]


def _imported(key: list[Expression]) -> Lock:
    """Return the lock of a key that was imported and hasn't been used since, which still has OpenPGP's protection."""
    check, cipher, iv, kind, hash_, salt, count = _strings(_named(key, b"protection"))
    numbers, (algorithm,) = _strings(_named(key, b"skey"))[1::2], _strings(_named(key, b"algo"))
    if _strings(_named(key, b"version")) != [b"4"] or hash_ not in HASHES or check not in (b"sha1", b"sum"):
        raise BadFile("it is a key of PGP 2, or has a protection that keysift doesn't support")
    s2k = S2k(int(kind), HASHES[hash_], CIPHERS.index(cipher), count_of(int(count) & 0xFF), salt)
    usage, bits = lines.WITH_SHA1 if check == b"sha1" else lines.WITH_CHECKSUM, int.from_bytes(numbers[0]).bit_length()
    public = numbers[: 1 if algorithm == b"RSA" else -1] if check == b"sum" else []
    return lock_of(SecretKey(s2k, ALGORITHMS.get(algorithm, ON_A_CURVE), bits, usage, iv, numbers[-1], tuple(public)))


def _locks(file: BinaryIO, _path: str, _job: Job) -> list[Lock]:
    text = whole(file)
    if not text.startswith(b"("):  # a line that begins with a blank goes on with the one before it
        text = re.sub(rb"\r?\n[ \t]", b"", text).partition(b"Key:")[2]
    with refusing_damage():
        key = _parsed(text)
        if key[0] != b"protected-private-key":
            raise BadFile(NO_PASSWORD + ": its secret part is on a smart card" * (key[0] == b"shadowed-private-key"))
        mode, *fields = _strings(_named(key, b"protected"))
        if mode == b"openpgp-native":
            return [_imported(key)]
        if mode not in MODES:
            raise BadFile(f"it has the protection {printable(mode)}, which keysift doesn't support")
        (cipher, usage), (_, salt, count, iv, data) = MODES[mode], fields
        s2k = S2k(lines.SALTED if usage else lines.ITERATED, 2, cipher, int(count), salt)  # so hashcat's lines have it
    caveat = "" if usage else "hashcat takes gpg-agent's keys only in OCB mode"
    return [lock_for("gpg-agent", SecretKey(s2k, 1, 4096, usage, iv, data).line(), caveat=caveat)]


READER = Reader(
    "a key of gpg-agent", lambda head: bool(re.match(rb"\((?:\d\d:)?" + KINDS, head)) or _is_extended(head), _locks
)
