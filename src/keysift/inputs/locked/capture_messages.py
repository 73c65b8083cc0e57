"""What an 802.11 frame says of a network's name, or of its key."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import NamedTuple

from ...formats.files.wpa.handshakes import KEY_DATA, LONGEST_ESSID, LONGEST_FRAME, MIC, NONCE
from .capture_frames import Frame

HEADER_SIZE = 24
# By a management frame's first byte, the size of its fixed fields.
ASSOCIATION, REASSOCIATION, PROBE_RESPONSE, BEACON = 0x00, 0x20, 0x50, 0x80
FIXED_FIELDS = {ASSOCIATION: 4, REASSOCIATION: 10, PROBE_RESPONSE: 12, BEACON: 12}
DATA, QOS = 0x08, 0x80  # in the first byte
FOUR_ADDRESSES, PROTECTED, ORDERED = 0x03, 0x40, 0x80  # in the second
EAPOL, EAPOL_KEY = bytes.fromhex("aaaa03000000888e"), 3
VERSION, PAIRWISE, ACK, HAS_MIC, REQUEST = 0x07, 0x08, 0x80, 0x100, 0x800  # bits of the key information
ESSID, RSN, VENDOR = 0, 48, 221  # elements
WPA_ELEMENT, PMKID_ELEMENT = bytes.fromhex("0050f201"), bytes.fromhex("000fac04")
PASSPHRASE_SUITES = {bytes.fromhex(suite) for suite in ("000fac02", "000fac06", "0050f202")}


class Announcement(NamedTuple):
    """A frame that names a network: a beacon, a probe response or a request to join."""

    access_point: bytes
    client: bytes | None  # that asks to join
    essid: bytes  # empty if it is hidden
    suites: frozenset[bytes]  # of key management


class Message(NamedTuple):
    """One of a handshake's four messages."""

    access_point: bytes
    client: bytes
    number: int
    version: int
    counter: int
    eapol: bytes
    time: float
    damaged: bool
    place: int = 0  # in the capture's order

    @property
    def nonce(self) -> bytes:
        return self.eapol[NONCE]

    @property
    def mic(self) -> bytes:
        return self.eapol[MIC]

    @property
    def pmkid(self) -> bytes | None:
        elements = _elements(self.eapol[KEY_DATA:])
        found = (body[4:] for kind, body in elements if kind == VENDOR and body.startswith(PMKID_ELEMENT))
        return next((pmkid for pmkid in found if len(pmkid) == 16 and any(pmkid)), None)

    @property
    def suites(self) -> frozenset[bytes]:
        return _suites(self.eapol[KEY_DATA:])


def lacks_passphrase(suites: frozenset[bytes]) -> bool:
    """Return whether suites of key management are known, and keysift can test a passphrase for none of them."""
    return bool(suites) and suites.isdisjoint(PASSPHRASE_SUITES)


def _elements(data: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield the type and the body of each information element."""
    place = 0
    while place + 2 <= len(data) and (end := place + 2 + data[place + 1]) <= len(data):
        yield data[place], data[place + 2 : end]
        place = end


def _suites(elements: bytes) -> frozenset[bytes]:
    """Return the suites of key management that the elements list.

    They are counted, and follow a version, the group's cipher, and a counted list of other ciphers.
    """
    suites = []
    for kind, body in _elements(elements):
        if kind == RSN or (kind == VENDOR and body.startswith(WPA_ELEMENT)):
            ciphers = body[6 if kind == RSN else 10 :]
            rest = ciphers[2 + 4 * int.from_bytes(ciphers[:2], "little") :]
            end = min(2 + 4 * int.from_bytes(rest[:2], "little"), len(rest) - 3)
            suites += [rest[place : place + 4] for place in range(2, end, 4)]
    return frozenset(suites[:16])


def _announcement(data: bytes) -> Announcement:
    elements = data[HEADER_SIZE + 4 * bool(data[1] & ORDERED) + FIXED_FIELDS[data[0]] :]
    essid = next((body for kind, body in _elements(elements) if kind == ESSID), b"")
    client = data[10:16] if data[0] in (ASSOCIATION, REASSOCIATION) else None
    return Announcement(data[16:22], client, essid * (any(essid) and len(essid) <= LONGEST_ESSID), _suites(elements))


def _message(frame: Frame) -> Message | None:
    data = frame.data
    size = HEADER_SIZE + 6 * (data[1] & FOUR_ADDRESSES == FOUR_ADDRESSES)
    size += (6 if data[1] & ORDERED else 2) if data[0] & QOS else 0
    start = data.find(EAPOL, size, size + 2 + len(EAPOL)) + len(EAPOL)  # some radios pad the header
    if start < size or len(data) < start + KEY_DATA:
        return None
    kind, length, information, counter = struct.unpack_from(">xBHxHxxQ", data, start)
    eapol = data[start : start + 4 + length]
    whole = KEY_DATA <= len(eapol) == 4 + length <= 4 * LONGEST_FRAME
    if kind != EAPOL_KEY or not whole or information & (PAIRWISE | REQUEST) != PAIRWISE:
        return None
    receiver, sender, has_data = data[4:10], data[10:16], any(eapol[KEY_DATA - 2 : KEY_DATA])
    if information & ACK:
        ends, number = (sender, receiver), 3 if information & HAS_MIC else 1
    elif information & HAS_MIC:
        ends, number = (receiver, sender), 2 if has_data else 4
    else:
        return None
    return Message(*ends, number, information & VERSION, counter, eapol, frame.time, frame.damaged)


def content(frame: Frame) -> Announcement | Message | None:
    """Return the announcement or the handshake message in a frame, or None if it has neither."""
    data = frame.data
    if len(data) < HEADER_SIZE or data[1] & PROTECTED:
        return None
    if data[0] in FIXED_FIELDS:
        return _announcement(data)
    return _message(frame) if data[0] & 0x0F == DATA else None
