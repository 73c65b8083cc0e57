"""Decoders for the fields of a hash. Each names what is wrong with a bad one."""

from __future__ import annotations

import base64
import binascii
import functools
import operator
import string
from collections.abc import Callable, Iterable, Sequence

from .record import BadHash

BASE64 = (string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/").encode()
CRYPT64 = ("./" + string.digits + string.ascii_uppercase + string.ascii_lowercase).encode()
FROM_CRYPT64 = bytes.maketrans(CRYPT64, BASE64)
MOST_ROUNDS = 100_000_000  # a minute or so for each guess


def split(text: bytes, separator: bytes, *names: str) -> list[bytes]:
    parts = text.split(separator)
    if len(parts) != len(names):
        raise BadHash(f"{len(parts)} fields between '{separator.decode()}' where there should be {', '.join(names)}")
    return parts


def number(text: bytes, name: str, least: int, most: int) -> int:
    if not text.isdigit():
        raise BadHash(f"the {name} is not a number")
    if len(text) > 20 or not least <= int(text) <= most:
        raise BadHash(f"the {name} is {text[:20].decode()}; keysift takes {least:,} to {most:,}")
    return int(text)


def hex_number(text: bytes, name: str, least: int, most: int) -> int:
    check_letters(text, name, string.hexdigits.encode())
    if not 0 < len(text) <= 16 or not least <= int(text, 16) <= most:
        raise BadHash(f"the {name} is not a hexadecimal number from {least:x} to {most:x}")
    return int(text, 16)


def limited(text: bytes, name: str, longest: int, *, shortest: int = 0) -> bytes:
    if len(text) < shortest:
        raise BadHash(f"the {name} has {len(text)} bytes; it needs at least {shortest}")
    if len(text) > longest:
        raise BadHash(f"the {name} has {len(text)} bytes; the limit is {longest}")
    return text


def check_letters(text: bytes, name: str, alphabet: bytes, count: int | None = None) -> None:
    if count is not None and len(text) != count:
        raise BadHash(f"the {name} has {len(text)} characters; it should have {count}")
    if wrong := text.translate(None, alphabet):
        raise BadHash(f"the {name} holds {wrong[:1].decode('latin-1')!a}, which can't be in it")


def from_hex(text: bytes, name: str, size: int | None = None) -> bytes:
    check_letters(text, name, string.hexdigits.encode(), size and 2 * size)
    if len(text) % 2:
        raise BadHash(f"the {name} has an odd number of hex digits")
    return binascii.unhexlify(text)


def from_base64(text: bytes, name: str, size: int | None = None, alphabet: bytes = BASE64) -> bytes:
    """Decode base 64. Padding is optional."""
    text = text.rstrip(b"=")
    check_letters(text, name, alphabet, size and -(-size * 4 // 3))
    if len(text) % 4 == 1:
        raise BadHash(f"the {name} is cut short")
    return base64.b64decode(text.translate(bytes.maketrans(alphabet, BASE64)) + b"==")


def from_crypt64(text: bytes, name: str, order: Sequence[int]) -> bytes:
    """Decode crypt's little-endian base 64.

    `order[i]` is the place in the result of the i-th byte that the text holds.
    """
    check_letters(text, name, CRYPT64, -(-len(order) * 4 // 3))
    stored = binascii.a2b_base64((text + b"." * (-len(text) % 4))[::-1].translate(FROM_CRYPT64))[::-1]
    if any(stored[len(order) :]):
        raise BadHash(f"the {name} ends in a character that it can't end in")
    return bytes(_arranger(tuple(order))(stored))


@functools.cache
def _arranger(order: tuple[int, ...]) -> Callable[[bytes], Iterable[int]]:
    places = sorted(range(len(order)), key=order.__getitem__)
    return operator.itemgetter(*places) if len(places) > 1 else lambda stored: stored[: len(places)]
