"""What a Wi-Fi capture proves about a key, after IEEE 802.11: read from a line, and checked on the host."""

from __future__ import annotations

import hmac
import re
import struct
from typing import NamedTuple

from ... import parsing
from ...record import BadHash

PMKID = 0  # stands where a handshake has its key version
PMKID_LABEL, KEY_LABEL = b"PMK Name", b"Pairwise key expansion"
LONGEST_ESSID, LONGEST_FRAME, NONCE_ERROR = 32, 512, 8
# Places in an EAPOL-Key frame.
KEY_INFORMATION, NONCE, MIC, KEY_DATA = 6, slice(17, 49), slice(81, 97), 99
FAST_TRANSITION = re.compile(rb"\x30.\x01\x00.{4}\x01\x00.{4}\x01\x00\x00\x0f\xac\x04", re.DOTALL)  # as key data
JOHNS_TAG = b"$WPAPSK$"
LINE_STARTS = rb"WPA\*", rb"\$WPAPSK\$", rb"[0-9A-Fa-f]{32}\*[0-9A-Fa-f]{12}\*"
HCCAP = struct.Struct("<6s6s32s32s256sII16s")  # both addresses, both nonces, the frame, its size, key version, MIC
# Bits of the message pair.
EXACT_NONCE, LITTLE_ENDIAN, BIG_ENDIAN, REPLAY_COUNT_UNCHECKED = 0x10, 0x20, 0x40, 0x80


class Handshake(NamedTuple):
    """A PMKID or an EAPOL handshake, with all that checking a key takes."""

    version: int
    tag: bytes  # the PMKID or the MIC
    access_point: bytes
    client: bytes
    essid: bytes
    nonce: bytes = b""  # the one that isn't in the frame
    frame: bytes = b""  # with its MIC zeroed
    message_pair: int = 0
    nonce_error: int | None = None  # the user's, which holds even for a nonce that is said to be exact

    @property
    def addresses(self) -> bytes:
        """Return both addresses, in the order in which they are hashed."""
        both = [self.access_point, self.client]
        return b"".join(both if self.version == PMKID else sorted(both))

    def nonces(self) -> list[bytes]:
        """Return the captured nonce, then its neighbours.

        Many access points count up in a nonce's last four bytes, and a capture that lost frames may pair one
        attempt's nonce with another attempt's MIC.
        """
        pair, found = self.message_pair, [self.nonce]
        if pair & EXACT_NONCE and not pair & REPLAY_COUNT_UNCHECKED and not self.nonce_error:
            return found
        most = self.nonce_error or NONCE_ERROR
        orders = pair & (LITTLE_ENDIAN | BIG_ENDIAN) or LITTLE_ENDIAN | BIG_ENDIAN
        for direction in [step for bit, step in ((LITTLE_ENDIAN, -1), (BIG_ENDIAN, 1)) if orders & bit]:
            count = int.from_bytes(self.nonce[-4:][::direction])
            errors = range(-most, most + 1)
            found += (self.nonce[:-4] + ((count + error) % 2**32).to_bytes(4)[::direction] for error in errors)
        return list(dict.fromkeys(found))

    def tags(self, master_key: bytes) -> list[bytes]:
        """Return all the tags that would prove this key."""
        if self.version == PMKID:
            return [hmac.digest(master_key, PMKID_LABEL + self.addresses, name)[:16] for name in ("sha1", "sha256")]
        return [self._mic(master_key, nonce) for nonce in self.nonces()]

    def _mic(self, master_key: bytes, nonce: bytes) -> bytes:
        context = self.addresses + b"".join(sorted([nonce, self.frame[NONCE]]))
        if self.version < 3:
            key = hmac.digest(master_key, KEY_LABEL + b"\0" + context + b"\0", "sha1")[:16]
            return hmac.digest(key, self.frame, "md5" if self.version == 1 else "sha1")[:16]

        from cryptography.hazmat.primitives.ciphers.algorithms import AES
        from cryptography.hazmat.primitives.cmac import CMAC

        mac = CMAC(AES(hmac.digest(master_key, b"\x01\x00" + KEY_LABEL + context + b"\x80\x01", "sha256")[:16]))
        mac.update(self.frame)
        return mac.finalize()


def read_handshake(text: bytes) -> Handshake:
    """Read hashcat's line, or one of John's two kinds."""
    if text.startswith(JOHNS_TAG):
        return _read_johns(text)
    if not text.startswith(b"WPA*"):  # John's PMKID has just the middle fields
        parsing.split(text, b"*", "PMKID", "access point", "client", "ESSID")
        text = b"WPA*01*%b***" % text
    names = "WPA", "type", "PMKID or MIC", "access point", "client", "ESSID", "nonce", "EAPOL frame", "message pair"
    _, kind, tag, access_point, client, essid, nonce, frame, pair = parsing.split(text, b"*", *names)
    if kind not in (b"01", b"02"):
        raise BadHash("the type is neither 01 (PMKID) nor 02 (EAPOL)")
    handshake = Handshake(
        PMKID,
        parsing.from_hex(tag, "PMKID" if kind == b"01" else "MIC", 16),
        parsing.from_hex(access_point, "access point's address", 6),
        parsing.from_hex(client, "client's address", 6),
        parsing.limited(parsing.from_hex(essid, "ESSID"), "ESSID", LONGEST_ESSID),
    )
    if kind == b"01":
        return handshake
    frame = _checked(parsing.from_hex(frame, "EAPOL frame"))
    return handshake._replace(
        version=frame[KEY_INFORMATION] & 7,
        nonce=parsing.from_hex(nonce, "nonce", 32),
        frame=without_mic(frame),
        message_pair=parsing.from_hex(pair, "message pair", 1)[0],
    )


def _read_johns(text: bytes) -> Handshake:
    """Read `$WPAPSK$ESSID#`, then the rest of an hccap record in base 64."""
    essid, _, encoded = text.removeprefix(JOHNS_TAG).rpartition(b"#")
    access_point, client, *nonces, room, size, _, mic = HCCAP.unpack(
        parsing.from_base64(encoded, "handshake", HCCAP.size, parsing.CRYPT64)
    )
    frame = _checked(room[:size])
    if frame[NONCE] not in nonces:
        raise BadHash("the EAPOL frame holds neither of the line's nonces; give keysift the capture itself")
    nonces.remove(frame[NONCE])
    essid = parsing.limited(essid, "ESSID", LONGEST_ESSID)
    return Handshake(frame[KEY_INFORMATION] & 7, mic, access_point, client, essid, nonces[0], without_mic(frame))


def without_mic(frame: bytes) -> bytes:
    return frame[: MIC.start] + bytes(16) + frame[MIC.stop :]


def _checked(frame: bytes) -> bytes:
    """Check a frame, and return it without any padding that follows it."""
    length = max(4 + int.from_bytes(frame[2:4]), KEY_DATA)
    if len(frame) < length:
        raise BadHash(f"the EAPOL frame is cut short: it has {len(frame)} of {length} bytes")
    if (version := frame[KEY_INFORMATION] & 7) not in (1, 2, 3):
        raise BadHash(f"the key version is {version}; keysift takes 1 to 3" + " (WPA3 uses 0)" * (version == 0))
    if FAST_TRANSITION.match(frame, KEY_DATA):
        raise BadHash("a fast-transition (802.11r) handshake, whose keys need more than this line holds")
    return parsing.limited(frame[:length], "EAPOL frame", LONGEST_FRAME)
