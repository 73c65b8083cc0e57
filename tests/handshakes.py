"""WPA handshakes, made with the standard library."""

import hashlib
import hmac


def handshake(off_by, message_pair):
    """A line for the passphrase `keysift1`, whose access point's nonce is written down wrongly."""
    addresses, nonce, clients = b"\x02" * 6 + b"\x04" * 6, 1000, b"\xee" * 32
    frame = b"\x01\x03\x00\x5f\x02\x01\x0a" + bytes(10) + clients + bytes(50)
    master = hashlib.pbkdf2_hmac("sha1", b"keysift1", b"home", 4096, 32)
    key = hmac.digest(master, b"Pairwise key expansion\0" + addresses + nonce.to_bytes(32) + clients + b"\0", "sha1")
    fields = [hmac.digest(key[:16], frame, "sha1")[:16], addresses[:6], addresses[6:], b"home"]
    fields += [(nonce + off_by).to_bytes(32), frame, bytes([message_pair])]
    return "WPA*02*" + "*".join(field.hex() for field in fields)
