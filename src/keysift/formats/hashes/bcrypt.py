"""bcrypt: $2a$, $2b$ and $2y$."""

from __future__ import annotations

import base64

from ...compiler import Array, Bytes, Var, Word, join, long_loop, loop, select
from ...native.packing import PasswordRules
from ...primitives.blowfish import KERNEL_HINTS, SUBKEYS, Blowfish
from .. import parsing
from ..definition import Format, Salt
from ..record import BadHash, Numbers, Record
from ..spellings import CRYPT_LABEL, Tagged, Wrapper
from ..strength import of_cost

ALPHABET = b"./" + parsing.BASE64[:-2]
KEY_BYTES, HIGHEST_COST = 4 * SUBKEYS, 20
LEAST_COST = 10  # that is adequate
TAG = rb"\$2[abxy]\$"
LABELS = [
    CRYPT_LABEL,  # which takes in Dovecot's {BLF-CRYPT} and Spring Security's {bcrypt}
    Wrapper(rb"bcrypt\$(?=\$)"),  # Django
    Wrapper(rb"\$shiro2(?=%b)" % TAG),
    Wrapper(rb"1\|(?=%b)" % TAG),  # Nextcloud
]


def _key(password: Bytes) -> list[Word]:
    """Return the password and its closing zero, over and over."""
    text, key, at = join(password.prefix(KEY_BYTES), b"\0").in_array(), Array.of([0] * SUBKEYS), Var(0)
    for i in loop(KEY_BYTES):
        key[i >> 2] = key[i >> 2] << 8 | text.byte(at.value)
        at.value = select(at.value + 1 == text.length, 0, at.value + 1)
    return key.all()


def _compute(password: Bytes, setting: Salt) -> Bytes:
    key, salt, cipher = _key(password), setting.data.words(4, big_endian=True), Blowfish()
    cipher.expand(key, salt)
    both = Array.of(key + (salt * 5)[:SUBKEYS])
    for i in long_loop(2 << setting.numbers[0]):
        cipher.expand(both.read(SUBKEYS, (i & 1) * SUBKEYS))
    text = Array.of(Bytes.of(b"OrpheanBeholderScryDoubt").words(big_endian=True))
    for i in loop(3 * 64):
        text.write(cipher.encrypt(*text.read(2, i % 3 * 2)), i % 3 * 2)
    return Bytes.of_words(text.all(), 23, big_endian=True)


def parse(text: bytes) -> Record:
    """Parse `$2b$cost$`, the salt and the digest."""
    version, cost, rest = parsing.split(text[1:], b"$", "a version", "a cost", "salt and digest")
    if version == b"2x":
        raise BadHash("$2x$ marks a hash made with a sign bug, which keysift doesn't reproduce")
    parsing.check_letters(rest, "salt and digest", ALPHABET, 53)
    salt, digest = (
        parsing.from_base64(rest[:22], "salt", 16, ALPHABET),
        parsing.from_base64(rest[22:], "digest", 23, ALPHABET),
    )
    return Record(digest, salt, (parsing.number(cost, "cost", 4, HIGHEST_COST),))


def spelled_salt(salt: bytes) -> bytes:
    """Return a salt as the 22 characters that stand for it in a hash."""
    return base64.b64encode(salt)[:22].translate(bytes.maketrans(parsing.BASE64, ALPHABET))


def _reference(password: bytes, salt: bytes, numbers: Numbers) -> bytes:
    import bcrypt

    return parse(bcrypt.hashpw(password[:KEY_BYTES], b"$2b$%02d$%b" % (numbers[0], spelled_salt(salt)))).digest


BCRYPT = Format(
    name="bcrypt",
    mode=3200,
    title="bcrypt, $2a$ $2b$ $2y$",
    spellings=[Tagged(TAG, parse), *LABELS],
    strength=lambda costs: of_cost(f"cost {costs['cost']}", f"cost {LEAST_COST}", enough=costs["cost"] >= LEAST_COST),
    cost_names=("cost",),
    compute=_compute,
    digest_size=23,
    reference=_reference,
    password_rules=PasswordRules(by_length=False),
    kernel_hints=KERNEL_HINTS,
    longest_salt=16,
    slow=True,
    cost=lambda numbers: 6000 << numbers[0],
    sample_salt=b"saltsaltsaltsalt",
    cheapest=(4,),
    usual=(5,),
    example=b"$2b$05$saltsaltsaltsaltsaltsOVGD71Y0bO5OoLQAecYPHofMr.THaCha",
    limits=f"cost 4 to {HIGHEST_COST}",
    truncates=KEY_BYTES,
)
FORMATS = [BCRYPT]
