"""LAN Manager: the password in upper case, cut into two DES keys of seven bytes."""

from __future__ import annotations

import re

from ....compiler import Bytes, Word, funnel
from ....native.packing import PasswordRules
from ....primitives import des
from ...bitsliced import Bitsliced
from ...definition import Salt
from ...parts import Parts
from ...spellings import Bare, Prefixed
from ...strength import Strength
from . import code_page
from .code_page import capitals

HALF_BYTES = 7
PLAINTEXT = b"KGS!@#$%"
LATIN = re.compile(rb"[\xc2\xc3][\x80-\xbf]")  # in UTF-8
EMPTY_HALF = bytes.fromhex("aad3b435b51404ee")


def _upper(four: Word) -> Word:
    """Turn four bytes to upper case. Adding carries into a byte's top bit from `a` on, and then from past `z` on."""
    low = four & 0x7F7F7F7F
    return four ^ (low + 0x1F1F1F1F & ~(low + 0x05050505) & ~four & 0x80808080) >> 2


def _keys(password: Bytes, _: Salt) -> Bytes:
    a, b, c, d = map(_upper, password.words(4))
    return Bytes.of_words([a, b, funnel(c, b, 8), funnel(d, c, 8)])


def _reference(password: bytes, *_: object) -> bytes:
    """Return the digest of the first half."""
    from passlib.crypto.des import des_encrypt_block

    password = LATIN.sub(lambda sign: capitals(sign[0].decode()).encode("cp850", "ignore") or sign[0], password)
    return bytes(des_encrypt_block(password[:HALF_BYTES].upper().ljust(HALF_BYTES, b"\0"), PLAINTEXT))


_MASKS = [each * length for length in range(1, HALF_BYTES + 1) for each in ("?d", "?u", "?1", "?2")]
_MASKS += ["?u" * (HALF_BYTES - digits) + "?d" * digits for digits in range(1, 5)]

HALVES = Parts(
    count=2,
    size=HALF_BYTES,
    empty=EMPTY_HALF,
    normalised=bytes.upper,
    hashed_as=code_page.hashed_as,
    typed_as=code_page.typed_as,
    companion="ntlm",
    doubt=code_page.doubt,
    masks=_MASKS,
    charsets=(b"?u?d", b"?u?d?s"),
    title="LM",
    masks_title="Every half of an LM password",
    incomplete="only one half of this LM hash is found",
    lone_part_saved="Half of an LM hash is found and saved. --show prints such halves.",
    lone_part_lost="Half of an LM hash is found, but only a potfile keeps such halves for --show.",
)

LM = Bitsliced(
    name="lm",
    mode=3000,
    title="Windows LAN Manager hash",
    spellings=[Bare(), Prefixed(b"$LM$")],
    strength=Strength("weak", "Ignores case and cuts the password into two short halves, so any password falls."),
    compute=_keys,
    key_bits=[(byte, bit) for byte in range(HALF_BYTES) for bit in range(7, -1, -1)],
    cipher=lambda keys, *_: des.encrypt(keys, int.from_bytes(PLAINTEXT, "big")),
    parts=HALVES,
    digest_size=8,
    reference=_reference,
    password_rules=PasswordRules(longest=code_page.LONGEST, code_page=code_page.OEM),
    kernel_hints=des.KERNEL_HINTS,
    cost=lambda _: 0.7,
    example=b"585e1c582c6eb763c2265b23734e0dac",
    limits="a whole hash of 32 digits, or a half of 16; case doesn't count; code page 850",
)

FORMATS = [LM]
