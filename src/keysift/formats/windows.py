"""Windows: the NT hash, and the domain credentials that a workstation caches."""

from __future__ import annotations

import hashlib

from ..compiler import Bytes
from ..native.packing import Intake
from ..primitives.hmac import pbkdf2
from ..primitives.md4 import md4
from ..primitives.sha1 import sha1
from . import parsing, references
from .definition import BadHash, Bare, Format, Numbers, Record, Salt, Tagged

LONGEST_NAME = 256  # in bytes of UTF-16


def _nt_reference(password: bytes, *_: object) -> bytes:
    return references.digest("md4", references.utf16(password))


def _name_as_salt(name: bytes) -> bytes:
    try:
        lowered = "".join(letter.lower()[0] for letter in name.decode())  # Windows maps one letter to one
    except UnicodeDecodeError:
        raise BadHash("the user name is not UTF-8") from None
    return parsing.limited(lowered.encode("utf-16-le"), "user name, in UTF-16,", LONGEST_NAME)


def _parse_mscash2(text: bytes) -> Record:
    rounds, _, rest = text.removeprefix(b"$DCC2$").partition(b"#")
    name, separator, digest = rest.rpartition(b"#")
    if not separator:
        raise BadHash("it should be $DCC2$rounds#user#digest")
    count = parsing.number(rounds, "round count", 1, parsing.MOST_ROUNDS)
    return Record(parsing.from_hex(digest, "digest", 16), _name_as_salt(name), (count,))


def _mscash2(password: Bytes, salt: Salt) -> Bytes:
    return pbkdf2(sha1, md4(md4(password), salt.data), salt.data, salt.numbers[0], 16)


def _mscash2_reference(password: bytes, name: bytes, numbers: Numbers) -> bytes:
    return hashlib.pbkdf2_hmac("sha1", references.digest("md4", _nt_reference(password) + name), name, numbers[0], 16)


FORMATS = [
    Format(
        name="ntlm",
        mode=1000,
        title="Windows NT hash",
        syntax=Bare(),
        compute=lambda password, _: md4(password),
        digest_size=16,
        reference=_nt_reference,
        intake=Intake(utf16=True),
        layout=md4.layout,
        cost=lambda _: 0.7,
    ),
    Format(
        name="mscash2",
        mode=2100,
        title="Windows domain cached credentials 2",
        syntax=Tagged(rb"\$DCC2\$", _parse_mscash2),
        compute=_mscash2,
        digest_size=16,
        reference=_mscash2_reference,
        intake=Intake(utf16=True, by_length=False),
        layout=sha1.layout,
        longest_salt=LONGEST_NAME,
        slow=True,
        cost=lambda numbers: 6 * (numbers[0] + 2),
        sample_salt=_name_as_salt(b"alice"),
        cheapest=(3,),
        usual=(10240,),
    ),
]
