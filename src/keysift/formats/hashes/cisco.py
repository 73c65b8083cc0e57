"""The fast hashes of Cisco's routers and firewalls. None has a tag of its own, so only -m or John's tag shows it.

enable secret 4 <43 letters>                   IOS type 4; John's tag is `$cisco4$`
enable password <16 letters> encrypted         PIX and ASA; John's tag is `$dynamic_19$`
username ann password <16 letters> encrypted   the same, salted with the name: `digest:ann` or `$dynamic_20$digest$ann`

Types 5, 8 and 9 are spellings of md5crypt, PBKDF2 and scrypt.
"""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Callable

from ...compiler import Bytes, Part, join, maximum, select
from ...primitives.md5 import md5
from ...primitives.sha2 import sha256
from .. import parsing, references
from ..definition import Format, Salt
from ..record import Numbers, Record
from ..spellings import Spelling, Tagged, Translated
from ..strength import fast_hash

PADDED_TO = 16  # a multiple of this many bytes is hashed
NAME_BYTES = 4  # of the account's name are the salt
UNSALTED_FROM = 28  # an ASA adds no name to a password of this many bytes
LETTERS = rb"[./0-9A-Za-z]"


def _parse_type4(text: bytes) -> Record:
    return Record(parsing.from_base64(text.removeprefix(b"$cisco4$"), "digest", sha256.size, parsing.CRYPT64))


def _padded_md5(*parts: Part, longest: int | None = None) -> Bytes:
    """Return the MD5 of the parts and enough zeros, with only the three bytes of each word that are stored."""
    message = join(*parts)
    if longest:
        padded = Bytes.of_words(message.words(longest // 4))
    elif message.fixed:
        padded = join(message, bytes(-message.capacity % PADDED_TO if message.capacity else PADDED_TO))
    else:
        length = maximum(message.length + PADDED_TO - 1, PADDED_TO) // PADDED_TO * PADDED_TO
        padded = Bytes(message.word_or_zero, length, message.capacity + PADDED_TO)
    return Bytes.of_words([item & 0xFFFFFF for item in md5(padded).words()])


def _padded_reference(message: bytes) -> bytes:
    digest = references.digest("md5", message.ljust(-(-max(len(message), 1) // PADDED_TO) * PADDED_TO, b"\0"))
    return bytes(0 if i % 4 == 3 else byte for i, byte in enumerate(digest))


def _asa(password: Bytes, salt: Salt) -> Bytes:
    if isinstance(password.length, int):
        return _padded_md5(password, salt.data if password.length < UNSALTED_FROM else b"")
    return _padded_md5(password, salt.data.prefix(select(password.length < UNSALTED_FROM, NAME_BYTES, 0)))


def _asa_reference(password: bytes, name: bytes, _: Numbers) -> bytes:
    return _padded_reference(password + name * (len(password) < UNSALTED_FROM))


def _digest(text: bytes) -> bytes:
    stored = parsing.from_crypt64(text, "digest", range(12))
    return b"".join(stored[i : i + 3] + b"\0" for i in range(0, 12, 3))


def _parse_pix(text: bytes) -> Record:
    return Record(_digest(text.removeprefix(b"$dynamic_19$")))


def _with_name(salt_of: Callable[[bytes], bytes]) -> list[Spelling]:
    """Return the spellings of a digest and an account's name, of which `salt_of` makes the salt."""

    def parse(text: bytes) -> Record:
        digest, name = re.split(rb"[:$]", text.removeprefix(b"$dynamic_20$"), maxsplit=1)
        return Record(_digest(digest), salt_of(parsing.limited(name, "user name", 256, shortest=1))[:NAME_BYTES])

    return [
        Tagged(LETTERS + b"{16}:", parse, fields=2, by_default=False),
        Translated(LETTERS + rb"{16}(?!\S)", bytes, needs_account=True, by_default=False),
        Tagged(rb"\$dynamic_20\$[^$:]*\$", parse),
    ]


_PIX = Format(
    name="cisco-pix",
    mode=2400,
    title="Cisco PIX and ASA, enable password",
    spellings=[
        Tagged(LETTERS + rb"{12,20}(?![^:\s])", _parse_pix, by_default=False),
        Tagged(rb"\$dynamic_19\$", _parse_pix),
    ],
    strength=fast_hash(salted=False),
    compute=lambda password, _: _padded_md5(password),
    digest_size=md5.size,
    reference=lambda password, *_: _padded_reference(password),
    kernel_hints=md5.kernel_hints,
    cost=lambda _: md5.cost,
    example=b"U3eLonyHGJTLUxuc",
)
_ASA = dataclasses.replace(
    _PIX,
    name="cisco-asa",
    mode=2410,
    family="cisco-asa",
    title="Cisco ASA, an account's password",
    spellings=_with_name(lambda name: name * NAME_BYTES),
    strength=fast_hash(salted=True),
    compute=_asa,
    reference=_asa_reference,
    longest_salt=NAME_BYTES,
    sample_salt=b"admi",
    example=b"hqtYJ89cwmV/PydG:admi",
    limits="the salt is the account's name",
)
FORMATS = [
    Format(
        name="cisco4",
        mode=5700,
        title="Cisco IOS type 4",
        spellings=[
            Tagged(LETTERS + rb"{41,45}(?![^:\s])", _parse_type4, by_default=False),
            Tagged(rb"\$cisco4\$", _parse_type4),
        ],
        strength=fast_hash(salted=False),
        compute=lambda password, _: sha256(password),
        digest_size=sha256.size,
        reference=lambda password, *_: references.digest("sha256", password),
        kernel_hints=sha256.kernel_hints,
        cost=lambda _: sha256.cost,
        example=b"eoNUswRiznfJe095Ma5QciWjFoJGjRoze3u7hzcOoIc",
    ),
    _PIX,
    _ASA,
    # A hash doesn't show which firewall made it, so it is searched both ways.
    dataclasses.replace(
        _ASA,
        name="cisco-asa-16",
        shares_mode=True,
        title="Cisco PIX, an account's password: cut to 16 bytes with the name",
        spellings=_with_name(bytes),
        compute=lambda password, salt: _padded_md5(password, salt.data, longest=PADDED_TO),
        reference=lambda password, name, _: _padded_reference((password + name)[:PADDED_TO]),
        truncates=PADDED_TO,
    ),
]
