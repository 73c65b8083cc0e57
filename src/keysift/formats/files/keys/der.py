"""Walks ASN.1 in DER or BER, and tells a decrypted private key from noise."""

from __future__ import annotations

from typing import NamedTuple

from ... import parsing
from ...record import BadHash
from .ciphers import Cipher

INTEGER, OCTETS, OID, SEQUENCE, CONSTRUCTED, CONTEXT = 0x02, 0x04, 0x06, 0x30, 0x20, 0x80
MOST_ITEMS, DEEPEST = 10_000, 8
LONGEST_KEY = 65_536
MADE_UP = b"\x30\x1b\x02\x01\x00\x04\x13this is no real key\x02\x01\x01"  # it has the shape of one


class Element(NamedTuple):
    """One value. Its methods raise ValueError if it isn't what they expect."""

    tag: int  # with the bits for its class and for being constructed
    content: bytes
    encoded: bytes

    def items(self) -> list[Element]:
        """Return what a constructed value holds."""
        if not self.tag & CONSTRUCTED:
            raise ValueError("it isn't constructed")
        items, rest = list[Element](), self.content
        while rest:
            if len(items) == MOST_ITEMS:
                raise ValueError("it has too many items")
            items.append(first_element(rest))
            rest = rest[len(items[-1].encoded) :]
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


def first_element(data: bytes) -> Element:
    from asn1crypto import parser

    _, _, _, header, content, trailer = parser.parse(data)
    return Element(header[0], content, header + content + trailer)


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
