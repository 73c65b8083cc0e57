"""Evaluates a recipe on the host, with Python's own strings and independent libraries."""

from __future__ import annotations

import base64
import binascii
import re
import string
from collections.abc import Callable

from .. import references
from .expression import Node
from .hash_functions import HASH_FUNCTIONS
from .syntax import parse_recipe

_LOWER, _UPPER = string.ascii_lowercase.encode(), string.ascii_uppercase.encode()
_ROT13 = bytes.maketrans(_LOWER + _UPPER, _LOWER[13:] + _LOWER[:13] + _UPPER[13:] + _UPPER[:13])
_OUTPUTS: dict[str, Callable[[bytes], bytes]] = {"bin": bytes, "hex": binascii.hexlify, "uc": base64.b16encode}


def digest(recipe: str, password: bytes, salt: bytes) -> bytes:
    """Return the bytes that a recipe's hex digits stand for."""

    def value(node: Node) -> bytes:
        if node.op in ("pass", "salt"):
            return password if node.op == "pass" else salt
        return OPERATIONS[node.op](*map(value, node.args), *node.settings)

    return value(parse_recipe(recipe).digest)


def _repeat(value: bytes, name: str, output: str, rounds: int) -> bytes:
    function, write = HASH_FUNCTIONS[name].name, _OUTPUTS[output]
    for _ in range(rounds):
        value = references.digest(function, write(value))
    return value


def _utf16le(text: bytes) -> bytes:
    try:
        return references.utf16(text)
    except UnicodeDecodeError:
        return text.decode("latin-1").encode("utf-16-le")


def _rotate(text: bytes, by: int) -> bytes:
    kept = -by % max(len(text), 1)
    return text[kept:] + text[:kept]


def _cap(text: bytes, position: int | None = None) -> bytes:
    if position is None:
        return re.sub(b"[a-z]", lambda letter: letter[0].upper(), text, count=1)
    return text[:position] + text[position : position + 1].upper() + text[position + 1 :]


def _wperm(text: bytes, *order: int) -> bytes:
    return b"".join(text[4 * index : 4 * index + 4].ljust(4, b"\0") for index in order)


# Each takes the values of a node's arguments, and then its settings.
OPERATIONS: dict[str, Callable[..., bytes]] = {
    "string": bytes,
    "join": lambda *parts: b"".join(parts),
    "hash": lambda message, name: references.digest(HASH_FUNCTIONS[name].name, message),
    "hmac": lambda key, message, name: references.hmac(HASH_FUNCTIONS[name].name, key, message),
    "repeat": _repeat,
    "hex": binascii.hexlify,
    "unhex": binascii.unhexlify,
    "base64": base64.b64encode,
    "upper": bytes.upper,
    "lower": bytes.lower,
    "rot13": lambda text: text.translate(_ROT13),
    "cut": lambda text, start, length=None: text[start:][:length],
    "rev": lambda text: text[::-1],
    "rotate": _rotate,
    "cap": _cap,
    "pad": lambda text, length: text[:length].ljust(length, b"\0"),
    "bswap32": lambda text: re.sub(b"(?s).{4}", lambda word: word[0][::-1], text),
    "wperm": _wperm,
    "utf16le": _utf16le,
}
