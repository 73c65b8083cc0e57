"""Oracle Database. Each account has a verifier for every version of the login protocol that the server accepts.

16 hex digits       of Oracle 7 to 10g, in the column `password` of sys.user$; hashcat calls it the H type
S:<digest><salt>    of 11g, in the column `spare4`, as are the next two, with `;` between them
H:<digest>          of 12c, for the HTTP server of XML DB
T:<digest><salt>    of 12c

All are of one password. So a whole `spare4` is read as its S part, which is the quickest, or else as its T part.
"""

from __future__ import annotations

import hashlib
import re

from ...compiler import Array, Bytes, Word, join, loop, rotl
from ...native.packing import PasswordRules
from ...primitives import des_tables
from ...primitives.capitals import capital, upper_utf16
from ...primitives.des_tables import Des, final_permutation, initial_permutation
from ...primitives.hmac import pbkdf2
from ...primitives.md5 import md5
from ...primitives.sha1 import sha1
from ...primitives.sha2 import sha512
from ...primitives.xor import xor
from .. import parsing, references
from ..definition import Format, Salt
from ..record import BadHash, Numbers, Record
from ..spellings import AS_MATCHED, Bare, Tagged, Translated
from ..strength import Strength, fast_hash

FIRST_KEY = bytes.fromhex("0123456789ABCDEF")
LONGEST_NAME = 256  # in bytes of UTF-16
S_SALT, T_SALT, T_ROUNDS, T_LABEL = 10, 16, 4096, b"AUTH_PBKDF2_SPEEDY_KEY"
REALM = b":XDB:"
END = rb"(?![^:\s])"
MORE_PARTS = rb"(?:;[SHT]:\w*+)*+(?:;[0-9A-Fa-f]{16}\b)?"  # IDENTIFIED BY VALUES puts the oldest verifier last
JOHN_ORACLE7 = rb"O\$([^:]+)#([0-9A-Fa-f]{16})" + END


def _capitals(text: bytes) -> str:
    return "".join(map(capital, text.decode()))


def _name_in_capitals(name: bytes) -> str:
    try:
        return _capitals(parsing.limited(name, "user name", LONGEST_NAME // 2, shortest=1))
    except UnicodeDecodeError:
        raise BadHash("the user name is not UTF-8") from None


def _last_cbc_block(key: list[Word], message: Bytes) -> list[Word]:
    """Return the last block of DES-CBC over a string of UTF-16, which it reads as big-endian and pads with zeros."""
    cipher, state = Des(key), Array.of([0, 0])
    for i in loop(message.length + 7 >> 3):
        block = [rotl(message.word_or_zero(2 * i + half), 16) for half in (0, 1)]
        state.write(cipher.rounds(xor(state.all(), initial_permutation(block))))
    return final_permutation(state.all())


def _oracle7(password: Bytes, salt: Salt) -> Bytes:
    message = join(salt.data, upper_utf16(password)).in_array()
    key = _last_cbc_block(Bytes.of(FIRST_KEY).words(big_endian=True), message)
    return Bytes.of_words(_last_cbc_block(key, message), big_endian=True)


def _oracle7_reference(password: bytes, name: bytes, _: Numbers) -> bytes:
    from Cryptodome.Cipher import DES

    message, key = (name.decode("utf-16-le") + _capitals(password)).encode("utf-16-be"), FIRST_KEY
    for _pass in range(2):
        key = DES.new(key, DES.MODE_CBC, iv=bytes(8)).encrypt(message + bytes(-len(message) % 8))[-8:]
    return key


def _from_john(text: bytes) -> bytes:
    """Turn `O$user#digest` into `digest:user`."""
    name, _, digest = text.removeprefix(b"O$").rpartition(b"#")
    return digest + b":" + name


def _verifier(text: bytes, letter: bytes, digest_size: int, salt_size: int) -> Record:
    """Read the part of `spare4` that has this letter, or a verifier that stands without its letter."""
    part = re.search(rb"%b:(\w*)" % letter, text)
    data = parsing.from_hex(part[1] if part else text, "verifier", digest_size + salt_size)
    if not any(data):
        raise BadHash("the verifier is all zeros: the account has no password, and nobody can log in to it")
    return Record(data[:digest_size], data[digest_size:])


def _parse_s(text: bytes) -> Record:
    return _verifier(text, b"S", sha1.size, S_SALT)


def _parse_t(text: bytes) -> Record:
    return _verifier(text.removeprefix(b"$oracle12c$"), b"T", sha512.size, T_SALT)._replace(numbers=(T_ROUNDS,))


def _oracle12(password: Bytes, salt: Salt) -> Bytes:
    return sha512(pbkdf2(sha512, password, join(salt.data, T_LABEL), salt.numbers[0], sha512.size), salt.data)


def _oracle12_reference(password: bytes, salt: bytes, numbers: Numbers) -> bytes:
    return hashlib.sha512(hashlib.pbkdf2_hmac("sha512", password, salt + T_LABEL, numbers[0]) + salt).digest()


# No plain digest has as many digits as these ask for, so an account may still be named S or T.
_S_PART, _T_PART, _H_PART = rb"S:[0-9A-Fa-f]{57,63}\b", rb"T:[0-9A-Fa-f]{129}\w*+", rb"H:[0-9A-Fa-f]{32};"
_NO_S_PART = rb"(?!\S*;S:)"
FORMATS = [
    Format(
        name="oracle7",
        mode=3100,
        title="Oracle 7 to 10g, DES",
        spellings=[
            Bare(
                salted=True,
                convert_salt=lambda name: _name_in_capitals(name).encode("utf-16-le"),
                by_default=False,
                account_is_salt=True,
            ),
            Translated(JOHN_ORACLE7, _from_john),
        ],
        strength=Strength("weak", "Ignores case, is salted only with the account's name, and is quick to guess at."),
        compute=_oracle7,
        digest_size=8,
        reference=_oracle7_reference,
        password_rules=PasswordRules(utf16=True),
        kernel_hints=des_tables.KERNEL_HINTS,
        longest_salt=LONGEST_NAME,
        cost=lambda _: 9 * des_tables.COST,
        sample_salt="SCOTT".encode("utf-16-le"),
        example=b"fac11c9c62393b6c:scott",
        limits="the salt is the account's name; case doesn't count",
    ),
    Format(
        name="oracle11",
        mode=112,
        title="Oracle 11g, S:",
        spellings=[
            Tagged(_S_PART + MORE_PARTS, _parse_s, AS_MATCHED),
            *(Tagged(first + _S_PART + MORE_PARTS, _parse_s, AS_MATCHED) for first in (_H_PART, _T_PART + b";")),
            Tagged(rb"[0-9A-Fa-f]{60}" + END, _parse_s, by_default=False),
            Bare(salted=True, convert_salt=lambda salt: parsing.from_hex(salt, "salt", S_SALT), by_default=False),
        ],
        strength=fast_hash(salted=True),
        compute=lambda password, salt: sha1(password, salt.data),
        digest_size=sha1.size,
        reference=lambda password, salt, _: references.digest("sha1", password + salt),
        kernel_hints=sha1.kernel_hints,
        longest_salt=S_SALT,
        cost=lambda _: sha1.cost,
        sample_salt=b"saltsaltsa",
        example=b"S:09D5D957E956A6C9BE6BC4709BE3784F051DDE1E73616C7473616C747361",
    ),
    Format(
        name="oracle12",
        mode=12300,
        title="Oracle 12c, T:",
        spellings=[
            *(Tagged(first + _T_PART + _NO_S_PART + MORE_PARTS, _parse_t, AS_MATCHED) for first in (b"", _H_PART)),
            Tagged(rb"[0-9A-Fa-f]{160}" + END, _parse_t),
            Tagged(rb"\$oracle12c\$", _parse_t),
        ],
        strength=Strength("no_choice", "The strongest that Oracle has. Its rounds are few, so long passwords matter."),
        cost_names=("rounds",),
        compute=_oracle12,
        digest_size=sha512.size,
        reference=_oracle12_reference,
        password_rules=PasswordRules(by_length=False),
        kernel_hints=sha512.kernel_hints,
        longest_salt=T_SALT,
        slow=True,
        cost=lambda numbers: 2 * sha512.cost * (numbers[0] + 3),
        sample_salt=b"saltsaltsaltsalt",
        cheapest=(3,),
        usual=(T_ROUNDS,),
        example=b"T:17FF891AA61EACFAE8A526AF0A9CE2E10094B2BC5426A051E5C59A1521F0643FFCB9A844741445694CE68CA418404CBD2B"
        b"80FC7F079DB82F2683B1D11132F25173616C7473616C7473616C7473616C74",
    ),
    Format(
        name="oracle-xdb",
        title="Oracle 12c's HTTP digest, H:",
        spellings=[
            Bare(
                salted=True,
                convert_salt=lambda name: _name_in_capitals(name).encode(),
                by_default=False,
                account_is_salt=True,
            ),
            Translated(rb"H:[0-9A-Fa-f]{32}" + END, lambda text: text.removeprefix(b"H:"), 2, needs_account=True),
        ],
        strength=Strength("weak", "Quick to guess at, and the hash itself is enough to log in over HTTP."),
        compute=lambda password, salt: md5(salt.data, REALM, password),
        digest_size=md5.size,
        reference=lambda password, name, _: references.digest("md5", name + REALM + password),
        kernel_hints=md5.kernel_hints,
        longest_salt=LONGEST_NAME,
        cost=lambda _: md5.cost,
        sample_salt=b"SCOTT",
        example=b"da0e02b9e87c4f003d36030a7c75cdee:scott",
        limits="the salt is the account's name",
    ),
]
