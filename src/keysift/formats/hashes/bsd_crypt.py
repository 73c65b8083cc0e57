"""The crypts of BSD systems.

_J9..salt<digest>            BSDi's extended DES: the rounds and a salt of 24 bits, in four letters each
$sha1$rounds$salt$digest     NetBSD's sha1crypt, which Junos uses too
"""

from __future__ import annotations

import hmac

from ...compiler import Array, Bytes, Word, bswap, long_loop, loop
from ...native.packing import PasswordRules
from ...primitives import des
from ...primitives.des_tables import Des
from ...primitives.hmac import Hmac
from ...primitives.sha1 import sha1
from ...primitives.xor import xor
from .. import parsing
from ..bitsliced import Bitsliced
from ..definition import Format, Salt
from ..record import BadHash, Numbers, Record
from ..spellings import CRYPT_LABEL, Lookalike, Tagged
from ..strength import Strength, least_rounds
from .pbkdf2 import LEAST_ROUNDS

BSDI_SALT, BSDI_ROUNDS = 3, 725
# A letter in the fifth place would stand for more than three million rounds.
LIKE_A_NAME = Lookalike(rb"_...[A-Za-z].*", "20 characters that read as a name; if they are a hash, give -m bsdicrypt")
SHA1_TAG, LONGEST_SHA1_SALT = b"$sha1$", 64
SHA1_ORDER = [group + i for group in range(0, 21, 3) for i in (2, 1, 0)]  # the last byte only fills the last group


def _bsdi_key(password: Bytes, _: Salt) -> Bytes:
    """Fold a password into one key: each piece of 8 bytes is XORed with the key so far, encrypted under itself."""

    def piece(number: Word | int) -> list[Word]:
        return [bswap(text.word_or_zero(2 * number + half)) << 1 & 0xFEFEFEFE for half in (0, 1)]

    text = password.in_array()
    key = Array.of(piece(0))
    for number in loop(1, text.length + 7 >> 3):
        key.write(xor(Des(key.all()).encrypt(key.all()), piece(number)))
    return Bytes.of_words([half >> 1 for half in key.all()], big_endian=True)


def _bsdi_reference(password: bytes, salt: bytes, numbers: Numbers) -> bytes:
    from passlib.crypto.des import des_encrypt_int_block

    if len(salt) > BSDI_SALT:
        raise ValueError("the salt is too long")
    shifted = bytes(byte << 1 & 0xFF for byte in password)
    key, *pieces = (int.from_bytes(shifted[i : i + 8].ljust(8, b"\0")) for i in range(0, len(shifted) or 1, 8))
    for piece in pieces:
        key = des_encrypt_int_block(key, key) ^ piece
    return int(des_encrypt_int_block(key, 0, int.from_bytes(salt, "little"), numbers[0])).to_bytes(8)


def _parse_bsdi(text: bytes) -> Record:
    setting = parsing.from_crypt64(text[1:9], "rounds and salt", range(6))
    if not (rounds := int.from_bytes(setting[:3], "little")):
        raise BadHash("the round count is 0")
    return Record(parsing.from_base64(text[9:], "digest", 8, parsing.CRYPT64), setting[3:], (rounds,))


def _sha1crypt(password: Bytes, salt: Salt) -> Bytes:
    mac = Hmac(sha1, password)
    latest = Array.of(sha1.words(mac(salt.data)))
    for _ in long_loop(salt.numbers[0] - 1):
        mac.apply(latest)
    return sha1.digest(latest.all())


def _sha1crypt_reference(password: bytes, salt: bytes, numbers: Numbers) -> bytes:
    latest = salt
    for _ in range(numbers[0]):
        latest = hmac.digest(password, latest, "sha1")
    return latest


def _parse_sha1crypt(text: bytes) -> Record:
    """Read a hash. The record's salt is all of the first message: the salt, the tag and the rounds."""
    count, salt, digest = parsing.split(text.removeprefix(SHA1_TAG), b"$", "a round count", "a salt", "a digest")
    rounds = parsing.number(count, "round count", 1, parsing.MOST_ROUNDS)
    message = b"%b%b%d" % (parsing.limited(salt, "salt", LONGEST_SHA1_SALT), SHA1_TAG, rounds)
    return Record(parsing.from_crypt64(digest, "digest", SHA1_ORDER)[: sha1.size], message, (rounds,))


FORMATS = [
    Bitsliced(
        name="bsdicrypt",
        mode=12400,
        title="BSDi crypt, extended DES",
        spellings=[Tagged(rb"_[./0-9A-Za-z]{19}(?![^:\s])", _parse_bsdi, lookalike=LIKE_A_NAME), CRYPT_LABEL],
        strength=Strength("weak", "Folds the password into 56 bits, and is quick to guess at."),
        cost_names=("rounds",),
        compute=_bsdi_key,
        key_bits=des.LOW_BITS,
        salt_bits=lambda salt: [salt.data.words(1)[0] >> bit & 1 for bit in range(8 * BSDI_SALT)],
        cipher=lambda keys, salt, numbers: des.encrypt(keys, 0, numbers[0], salt),
        digest_size=8,
        reference=_bsdi_reference,
        password_rules=PasswordRules(by_length=False),
        kernel_hints=des.KERNEL_HINTS,
        longest_salt=BSDI_SALT,
        slow=True,
        cost=lambda numbers: des.COST * (numbers[0] + 3),
        sample_salt=b"slt",
        cheapest=(3,),
        usual=(BSDI_ROUNDS,),
        example=b"_J9..salt0i3cPgbK.K.",
        limits="7 bits of each byte count",
    ),
    Format(
        name="sha1crypt",
        mode=15100,
        title="NetBSD and Junos sha1crypt, $sha1$",
        spellings=[Tagged(rb"\$sha1\$\d+\$", _parse_sha1crypt), CRYPT_LABEL],
        strength=least_rounds(LEAST_ROUNDS["sha1"]),
        cost_names=("rounds",),
        compute=_sha1crypt,
        digest_size=sha1.size,
        reference=_sha1crypt_reference,
        password_rules=PasswordRules(by_length=False),
        kernel_hints=sha1.kernel_hints,
        longest_salt=LONGEST_SHA1_SALT + len(b"%b%d" % (SHA1_TAG, parsing.MOST_ROUNDS)),
        slow=True,
        cost=lambda numbers: 2 * sha1.cost * (numbers[0] + 1),
        sample_salt=b"saltsalt$sha1$20000",
        cheapest=(3,),
        usual=(20_000,),
        example=b"$sha1$2000$saltsalt$dcdJldms0XF0/o41wMO5XhaaKxum",
        limits=f"up to {parsing.MOST_ROUNDS:,} rounds; salt up to {LONGEST_SHA1_SALT} bytes",
    ),
]
