"""Windows: the NT hash, and the domain credentials that a workstation caches."""

from __future__ import annotations

import hashlib
import re

from ...compiler import Bytes
from ...native.packing import PasswordRules
from ...primitives.hmac import pbkdf2
from ...primitives.md4 import md4
from ...primitives.sha1 import sha1
from .. import parsing, references
from ..definition import Format, Salt
from ..record import BadHash, Numbers, Record
from ..spellings import Bare, Prefixed, Tagged, Translated
from ..strength import Costs, Strength, of_rounds

LONGEST_NAME = 256  # in bytes of UTF-16
USUAL_ROUNDS = 10240
NAME_LIMIT = f"user name up to {LONGEST_NAME // 2} characters"
JOHN_MSCASH = rb"M\$([^:]*)#([0-9A-Fa-f]{32})(?![^:\s])"


def _nt_reference(password: bytes, *_: object) -> bytes:
    return references.digest("md4", references.utf16(password))


def _name_as_salt(name: bytes) -> bytes:
    try:
        lowered = "".join(letter.lower()[0] for letter in name.decode())  # Windows maps one letter to one
    except UnicodeDecodeError:
        raise BadHash("the user name is not UTF-8") from None
    return parsing.limited(lowered.encode("utf-16-le"), "user name, in UTF-16,", LONGEST_NAME)


def _from_john(text: bytes) -> bytes:
    """Turn `M$user#digest` into `digest:user`."""
    match = re.match(JOHN_MSCASH, text)
    assert match is not None
    return b"%b:%b" % (match[2], match[1])


def _mscash2_strength(costs: Costs) -> Strength:
    strength = of_rounds(costs["rounds"], USUAL_ROUNDS)
    if strength.rating == "weak":
        return strength
    cost = "" if costs["rounds"] == USUAL_ROUNDS else strength.cost
    return Strength("no_choice", "Windows' cached logons. Slower than NT hashes, but only long passwords help.", cost)


def _parse_mscash2(text: bytes) -> Record:
    rest, separator, digest = text.removeprefix(b"$DCC2$").rpartition(b"#")
    if not separator:
        raise BadHash("it should be $DCC2$rounds#user#digest")
    if b"#" not in rest and not rest.isdigit():  # John's older spelling
        rest = b"%d#%b" % (USUAL_ROUNDS, rest)
    rounds, separator, name = rest.partition(b"#")
    if not separator:
        raise BadHash("the user name is missing")
    count = parsing.number(rounds, "round count", 1, parsing.MOST_ROUNDS)
    return Record(parsing.from_hex(digest, "digest", 16), _name_as_salt(name), (count,))


def _mscash(password: Bytes, salt: Salt) -> Bytes:
    return md4(md4(password), salt.data)


def _mscash_reference(password: bytes, name: bytes, *_: object) -> bytes:
    return references.digest("md4", _nt_reference(password) + name)


def _mscash2(password: Bytes, salt: Salt) -> Bytes:
    return pbkdf2(sha1, _mscash(password, salt), salt.data, salt.numbers[0], 16)


def _mscash2_reference(password: bytes, name: bytes, numbers: Numbers) -> bytes:
    return hashlib.pbkdf2_hmac("sha1", _mscash_reference(password, name), name, numbers[0], 16)


FORMATS = [
    Format(
        name="ntlm",
        mode=1000,
        title="Windows NT hash",
        spellings=[Bare(), Prefixed(b"$NT$"), Prefixed(b"$3$$")],
        strength=Strength(
            "no_choice", "Quick to guess at and unsalted, but Windows offers nothing else. Only long passwords help."
        ),
        compute=lambda password, _: md4(password),
        digest_size=16,
        reference=_nt_reference,
        password_rules=PasswordRules(utf16=True),
        kernel_hints=md4.kernel_hints,
        cost=lambda _: md4.cost,
        example=b"5247a55741eab1aa3f1773efb4f648d5",
    ),
    Format(
        name="mscash",
        mode=1100,
        title="Windows domain cached credentials",
        spellings=[
            Bare(salted=True, convert_salt=_name_as_salt, account_is_salt=True),
            Translated(JOHN_MSCASH, _from_john),
        ],
        strength=Strength("weak", "The cached logons of Windows XP and Server 2003, which are quick to guess at."),
        compute=_mscash,
        digest_size=16,
        reference=_mscash_reference,
        password_rules=PasswordRules(utf16=True),
        kernel_hints=md4.kernel_hints,
        longest_salt=LONGEST_NAME,
        cost=lambda _: 2 * md4.cost,
        sample_salt=_name_as_salt(b"alice"),
        example=b"a4c184754eb06efd382be571766fb05e:alice",
        limits=NAME_LIMIT,
    ),
    Format(
        name="mscash2",
        mode=2100,
        title="Windows domain cached credentials 2",
        spellings=[Tagged(rb"\$DCC2\$", _parse_mscash2)],
        strength=_mscash2_strength,
        cost_names=("rounds",),
        compute=_mscash2,
        digest_size=16,
        reference=_mscash2_reference,
        password_rules=PasswordRules(utf16=True, by_length=False),
        kernel_hints=sha1.kernel_hints,
        longest_salt=LONGEST_NAME,
        slow=True,
        cost=lambda numbers: 2 * sha1.cost * (numbers[0] + 2),
        sample_salt=_name_as_salt(b"alice"),
        cheapest=(3,),
        usual=(USUAL_ROUNDS,),
        example=b"$DCC2$10240#alice#c7a68aff2c234413ba4863e85784aa15",
        limits=f"up to {parsing.MOST_ROUNDS:,} rounds; {NAME_LIMIT}",
    ),
]
