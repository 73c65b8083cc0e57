"""Walks ASN.1 in DER or BER, and tells a decrypted private key from noise."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ... import parsing
from ...record import BadHash
from .ciphers import Cipher

INTEGER, OCTETS, OID, SEQUENCE, CONSTRUCTED, CONTEXT = 0x02, 0x04, 0x06, 0x30, 0x20, 0x80
INDEFINITE = 0x80  # in place of a length
LARGEST, MOST_ITEMS, DEEPEST = 1 << 20, 20_000, 16
LONGEST_KEY = 65_536
MADE_UP = b"\x30\x1b\x02\x01\x00\x04\x13this is no real key\x02\x01\x01"  # it has the shape of one


class Element(NamedTuple):
    """One value. Its methods raise ValueError or IndexError if it isn't what they expect."""

    tag: int  # with the bits for its class and for being constructed
    content: bytes
    encoded: bytes

    def items(self) -> list[Element]:
        """Return what a constructed value holds."""
        if not self.tag & CONSTRUCTED:
            raise ValueError("it isn't constructed")
        items, at, budget = list[Element](), 0, iter(range(MOST_ITEMS))
        while at < len(self.content):
            items.append(_element_at(self.content, at, budget))
            at += len(items[-1].encoded)
        return items

    def octets(self, depth: int = 0) -> bytes:
        """Return a string, which BER may hold in pieces."""
        if self.tag & ~CONSTRUCTED not in (OCTETS, CONTEXT) or depth > DEEPEST:
            raise ValueError("it is no string")
        return b"".join(item.octets(depth + 1) for item in self.items()) if self.tag & CONSTRUCTED else self.content

    def number(self) -> int:
        if self.tag != INTEGER or len(self.content) > 9:
            raise ValueError("it is no small integer")
        return int.from_bytes(self.content)

    def oid(self) -> str:
        from asn1crypto.core import ObjectIdentifier

        if self.tag != OID or len(self.content) > 32:
            raise ValueError("it is no object identifier")
        return str(ObjectIdentifier.load(self.encoded).dotted)


def _element_at(data: bytes, start: int, budget: Iterator[int], depth: int = 0) -> Element:
    """Parse one value, in time that grows only with its own size.

    The library sets no limit on the work for a long tag or an indefinite length, so it sees neither.
    """
    from asn1crypto import parser

    if next(budget, None) is None or depth > DEEPEST or data[start] & 0x1F == 0x1F:
        raise ValueError("it is too intricate")
    if data[start + 1] == INDEFINITE:
        at = start + 2
        while not data.startswith(bytes(2), at):
            at += len(_element_at(data, at, budget, depth + 1).encoded)
        return Element(data[start], data[start + 2 : at], data[start : at + 2])
    window = 4096
    while True:
        try:
            _, _, _, header, content, _ = parser.parse(data[start : start + window])
            return Element(header[0], content, header + content)
        except ValueError:
            if start + window >= len(data):
                raise
            window *= 4


def first_element(data: bytes) -> Element:
    """Return the value that the data begins with."""
    if len(data) > LARGEST:
        raise BadHash(f"it is larger than the limit of {LARGEST >> 20} MiB")
    return _element_at(data, 0, iter(range(MOST_ITEMS)))


def is_private_key(plain: bytes) -> bool:
    """Return whether this is, to its end, a key of PKCS#1, SEC 1 or PKCS#8, or OpenSSL's for DSA."""
    try:
        key = first_element(plain)
        version, second, *rest = key.items()
        known = second.items()[0].tag == OID if second.tag == SEQUENCE else second.tag in (INTEGER, OCTETS)
        return (
            (key.tag == SEQUENCE and version.number() in (0, 1) and known)
            and (bool(rest) or (second.tag == OCTETS and len(second.content) >= 14))
            and all(item.tag in (INTEGER, OCTETS, SEQUENCE, 0xA0, 0xA1, 0x81) for item in rest)
            and not plain[len(key.encoded) :].strip(b"\0")
        )
    except (ValueError, IndexError):
        return False


class EncryptedKey(NamedTuple):
    """A private key in ASN.1, encrypted as a whole."""

    cipher: Cipher
    data: bytes

    @staticmethod
    def parse(cipher: Cipher, size: bytes, text: bytes) -> EncryptedKey:
        """Read the last two fields of a line."""
        data = parsing.from_hex(text, "encrypted key", parsing.number(size, "key's size", 16, LONGEST_KEY))
        if cipher.pads and len(data) % cipher.block_size:
            raise BadHash("the encrypted key is cut short: it ends within a block")
        return EncryptedKey(cipher, data)

    def opens(self, key: bytes, iv: bytes) -> bool:
        plain = self.cipher.decryptor(key, iv)(self.data)
        if self.cipher.pads:
            if not 0 < plain[-1] <= self.cipher.block_size or not plain.endswith(plain[-1:] * plain[-1]):
                return False
            plain = plain[: -plain[-1]]
        return is_private_key(plain)
