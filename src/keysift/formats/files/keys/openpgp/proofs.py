"""The host's exact checks for OpenPGP."""

from __future__ import annotations

import hashlib
import io
import itertools
import zlib
from collections.abc import Iterator

from .....errors import Unprovable
from ...unpacking import Garbled
from . import packets
from .lines import CIPHERS, DSA, ELGAMAL, RSA, WITH_SHA1, Message, SecretKey

EXAMINED = 1 << 18  # of a message's plaintext, and of what that unpacks to
LITERAL_FORMATS = b"btul1m"
MDC = 20  # the bytes of SHA-1 that end protected data
OCB = 2


def key_opens(key: SecretKey, password: bytes) -> bool:
    plain = key.s2k.cipher.decryptor(key.s2k.key(password), key.iv)(key.data)
    if key.usage == WITH_SHA1:
        return hashlib.sha1(plain[:-20]).digest() == plain[-20:]
    file = io.BytesIO(plain[:-2])
    try:
        secret = [int.from_bytes(packets.take_number(file)) for _ in range(4 if key.algorithm in RSA else 1)]
    except Garbled:
        return False
    if file.read() or sum(plain[:-2]) % 65536 != int.from_bytes(plain[-2:]):
        return False
    public = [int.from_bytes(number) for number in key.public]
    if key.algorithm in RSA and public:
        return secret[1] * secret[2] == public[0]
    if key.algorithm in (DSA, *ELGAMAL) and len(public) >= 3 and public[0]:
        return pow(public[-2], secret[0], public[0]) == public[-1]
    raise Unprovable("the key has only a checksum of two bytes, which about one wrong password in 500 million passes")


def _unpacked(body: bytes) -> bytes | None:
    """Return the start of what a compressed packet holds; or None for bzip2, of which only whole blocks unpack."""
    if body[:4] == b"\3BZh" and body[5:11] == b"1AY&SY":
        return None
    if body[:1] not in (b"\0", b"\1", b"\2"):
        raise Garbled
    try:
        return zlib.decompressobj(-15 if body[0] == 1 else 15).decompress(body[1:], EXAMINED) if body[0] else body[1:]
    except zlib.error:
        raise Garbled from None


def _begins_a_message(plain: bytes, depth: int = 0) -> bool:
    """Return whether these are the first packets of a message, up to the header of its literal data."""
    try:
        for tag, pieces in itertools.islice(packets.packets(io.BytesIO(plain)), 100):
            body = packets.start_of(pieces, EXAMINED)
            if tag == packets.COMPRESSED and depth < 3:
                return (inner := _unpacked(body)) is None or _begins_a_message(inner, depth + 1)
            if tag == packets.LITERAL:
                return len(body) >= 6 and body[0] in LITERAL_FORMATS and len(body) >= 6 + body[1]
            if tag not in (packets.ONE_PASS, packets.SIGNATURE, packets.MARKER, packets.PADDING):
                break
    except Garbled:
        pass
    return False


def _is_whole_message(plain: bytes) -> bool:
    """Return whether what begins a message has enough structure to rule out chance."""
    if plain[0] in (0xA0, 0xA1, 0xA2, 0xA3, 0xC8):  # it is compressed, and has unpacked to a message
        return True
    try:  # the lengths must lead to the end, which says nothing if the packet simply runs there
        bodies = [(tag, b"".join(pieces)) for tag, pieces in packets.packets(io.BytesIO(plain))]
    except Garbled:
        return False
    names = [body[2 : 2 + body[1]] for tag, body in bodies if tag == packets.LITERAL and len(body) > 1]
    return plain[0] != 0xAF and len(names) == 1 and all(32 <= byte < 127 for byte in names[0])


def _has_its_hash(pieces: Iterator[bytes]) -> bool:
    running, tail = hashlib.sha1(), b""
    try:
        for piece in pieces:
            tail += piece
            running.update(tail[:-MDC])
            tail = tail[-MDC:]
    except Garbled:
        return False
    return running.digest() == tail


def associated_data(cipher_number: int) -> bytes:
    """Return what the tag of a session key in OCB mode also covers."""
    return bytes([0xC0 | packets.SESSION_KEY, 5, cipher_number, OCB])


def _session_key_opens(message: Message, key: bytes) -> bool:
    from cryptography.exceptions import InvalidTag
    from cryptography.hazmat.primitives.ciphers.aead import AESOCB3

    try:
        AESOCB3(key).decrypt(message.extra, message.data, associated_data(message.s2k.cipher_number))
    except InvalidTag:
        return False
    return True


def message_opens(message: Message, password: bytes, pieces: Iterator[bytes] | None = None) -> bool:
    """Check a password against the line's data, or against all of the file's if `pieces` gives that."""
    key, cipher = message.s2k.key(password), message.s2k.cipher
    if message.packet == packets.AEAD_DATA:
        return _session_key_opens(message, key)
    if message.extra:
        session = cipher.decryptor(key, bytes(16))(message.extra)
        if session[0] not in CIPHERS or CIPHERS[session[0]].key_size != len(session) - 1:
            return False
        key, cipher = session[1:], CIPHERS[session[0]]
    whole, pieces = message.whole or pieces is not None, pieces or iter([message.data])
    start, prefix, decrypt = packets.start_of(pieces, EXAMINED), cipher.block_size + 2, cipher.decryptor(key, bytes(16))
    plain = decrypt(start)
    if len(plain) <= prefix or plain[prefix - 4 : prefix - 2] != plain[prefix - 2 : prefix]:
        return False

    if message.packet == packets.UNPROTECTED_DATA:  # its cipher starts anew after the prefix
        plain = cipher.decryptor(key, start[2:prefix])(start[prefix:])
        if not (begins := _begins_a_message(plain)) or _is_whole_message(plain):
            return begins
        raise Unprovable("the message has no integrity check, and too little structure to rule out chance")
    begins = _begins_a_message(plain[prefix:])
    if whole and (begins or len(start) < EXAMINED) and _has_its_hash(itertools.chain([plain], map(decrypt, pieces))):
        return True
    if begins:
        why = "the message is damaged or cut short" if whole else "the line has only the start of the message"
        raise Unprovable(f"it gives a sound beginning, but {why}")
    return False
