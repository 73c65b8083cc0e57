"""The AES keys in the database of a Kerberos server, derived from the password as RFC 3962 says.

$krb5db$18$user$REALM$key    hashcat's; 17 is AES-128, and 18 is AES-256
$krb18$salt$key              John's, which can hold any salt
"""

from __future__ import annotations

import hashlib
import re

from ...compiler import Bytes
from ...native.packing import PasswordRules
from ...primitives.aes import Aes
from ...primitives.hmac import pbkdf2
from ...primitives.sha1 import sha1
from .. import parsing, references
from ..definition import Format, Salt
from ..record import BadHash, Numbers, Record
from ..spellings import Tagged
from ..strength import Strength

ROUNDS, LONGEST_SALT = 4096, 256
FOLDED_LABEL = bytes.fromhex("6b65726265726f737b9b5b2b93132b93")  # "kerberos", n-folded to a block (RFC 3961, A.1)


def _salt_of_principal(text: bytes) -> bytes:
    """Return the default salt of `user$REALM`, which a service's name between asterisks may follow."""
    user, _, realm = re.sub(rb"\$\*.*\*$", b"", text).rpartition(b"$")
    if not (user and realm):
        raise BadHash("it needs a user and a realm before the key")
    if user.endswith(b"$"):  # a computer of Active Directory
        user = b"host%b.%b" % (user[:-1].lower(), realm.lower())
    return realm.upper() + user.replace(b"/", b"")


def _kerberos(etype: int, mode: int, size: int, example: bytes) -> Format:
    tag, johns_tag = b"$krb5db$%d$" % etype, b"$krb%d$" % etype

    def parse(text: bytes) -> Record:
        is_johns = text.startswith(johns_tag)
        setting, _, key = text.removeprefix(johns_tag if is_johns else tag).rpartition(b"$")
        salt = parsing.limited(setting if is_johns else _salt_of_principal(setting), "salt", LONGEST_SALT, shortest=1)
        return Record(parsing.from_hex(key, "key", size), salt, (ROUNDS,))

    def compute(password: Bytes, salt: Salt) -> Bytes:
        cipher = Aes(pbkdf2(sha1, password, salt.data, salt.numbers[0], size))
        first = cipher.encrypt(Bytes.of(FOLDED_LABEL).words())
        return Bytes.of_words([*first, *cipher.encrypt(first)] if size > 16 else first)

    def reference(password: bytes, salt: bytes, numbers: Numbers) -> bytes:
        key = hashlib.pbkdf2_hmac("sha1", password, salt, numbers[0], size)
        return references.cbc_encryptor(key, bytes(16))(FOLDED_LABEL.ljust(size, b"\0"))

    return Format(
        name=f"kerberos-aes{8 * size}",
        mode=mode,
        title=f"Kerberos 5 key, AES-{8 * size} (type {etype})",
        spellings=[Tagged(re.escape(each), parse) for each in (tag, johns_tag)],
        strength=Strength("no_choice", "Kerberos needs this key, which is enough to log in. Only long passwords help."),
        cost_names=("rounds",),
        compute=compute,
        digest_size=size,
        reference=reference,
        password_rules=PasswordRules(by_length=False),
        kernel_hints=sha1.kernel_hints,
        longest_salt=LONGEST_SALT,
        slow=True,
        cost=lambda numbers: size // 8 * sha1.cost * (numbers[0] + 5),
        sample_salt=b"EXAMPLE.COMalice",
        cheapest=(3,),
        usual=(ROUNDS,),
        example=example,
        limits=f"the default {ROUNDS:,} rounds; realm and user up to {LONGEST_SALT} bytes together",
    )


FORMATS = [
    _kerberos(17, 28800, 16, b"$krb5db$17$alice$EXAMPLE.COM$fd6245240a23720c24fa3b2307733194"),
    _kerberos(
        18, 28900, 32, b"$krb5db$18$alice$EXAMPLE.COM$cfe63029b6c627480d1e4d67f421241a81f943375dc493fd250fa520fb70570d"
    ),
]
