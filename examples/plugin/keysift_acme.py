"""A keysift plug-in for the two password hashes of a made-up product."""

import base64

import keysift


def parse_old(text: bytes) -> tuple[bytes, bytes]:
    """Read `$acme1$salt$digest`."""
    _, _, salt, digest = text.split(b"$")
    return bytes.fromhex(digest.decode()), salt


def translate_new(text: bytes) -> bytes:
    """Rewrite `$acme2$rounds$salt$key` as hashcat spells PBKDF2."""
    _, _, rounds, salt, key = text.split(b"$")
    return b":".join([b"sha256", rounds, base64.b64encode(salt), base64.b64encode(bytes.fromhex(key.decode()))])


FORMATS = [
    keysift.Scheme(
        name="acme1",
        title="Acme's first password hash",
        recipe='sha256("pepper" . sha1(pass) . salt)',
        tag=b"$acme1$",
        parse=parse_old,
        example=b"$acme1$x7Qa$2411bf4c59fdfad64f230e234f1200a792a01b2deb45f5e0de19383e27e45308",
    ),
    keysift.Spelling(
        format="pbkdf2-sha256",
        tag=b"$acme2$",
        translate=translate_new,
        example=b"$acme2$1000$x7Qa$18fdc97ab70cdb8dcfd0451a806c6d3ae228d524887876528f6648bbfadc5a35",
    ),
]
