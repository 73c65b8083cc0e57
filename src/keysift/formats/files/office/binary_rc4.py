"""Office 97 to 2003: RC4 with MD5, and RC4 with CryptoAPI's SHA-1, after [MS-OFFCRYPTO] 2.3.6 and 2.3.5.

A line is `$oldoffice$type*salt*verifier*verifier's hash`, the last two encrypted. Types 0 and 1 use MD5. Types 3, 5 and
4 use CryptoAPI with 40, 56 and 128 bits; for other sizes, keysift writes the bits as the type. After type 3 may come 32
bytes from the start of the document's second block.

A record's salt is the salt and the encrypted verifier. Its digest is the start of the encrypted hash.
"""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from ....compiler import Array, Bytes, Word, join, loop, select, when, word
from ....errors import Unprovable
from ....native.packing import PasswordRules
from ....primitives import rc4
from ....primitives.md5 import md5
from ....primitives.merkle import Hash
from ....primitives.sha1 import sha1
from ....primitives.xor import xor
from ... import parsing, references
from ...definition import Confirmed, Format, Salt, first_of
from ...either import matches_either
from ...record import BadHash, Numbers, Record
from ...spellings import Tagged
from ...strength import OUTDATED_LOCK

TAG = b"$oldoffice$"
SIZE = 16  # of the salt, the verifier, the digest and the longest key
SHORT_KEY = 5  # 40 bits
KEPT_BY_WORD = 30  # bytes of UTF-16: with MD5, Word drops all but 15 characters of a password without saying so
MD5_TYPES = (0, 1)  # Excel's, and Word's
KEY_SIZES = {3: 5, 5: 7, 4: 16} | {8 * size: size for size in (6, *range(8, 16))}  # by CryptoAPI's types
SECOND_BLOCK = 32  # bytes in a line
# The structures that start a document have many zeros. Random bytes have so many less than once in 10 ** 8 times.
FEWEST_ZEROS, BYTES_FOR_A_ZERO = 6, 32
COLLISION = "it fits the short key of the first block, but doesn't decrypt the next one, so it is probably a collision"


class Verifier(NamedTuple):
    """What a password is checked against in one document."""

    kind: int  # the line's type
    salt: bytes
    verifier: bytes
    verifier_hash: bytes
    second_block: bytes = b""

    def line(self) -> bytes:
        return TAG + "*".join([str(self.kind), *(field.hex() for field in self[1:] if field)]).encode()

    def record(self) -> Record:
        numbers = () if self.kind in MD5_TYPES else (KEY_SIZES[self.kind],)
        return Record(self.verifier_hash[:SIZE], self.salt + self.verifier, numbers)

    def key(self, password: bytes, block: int) -> bytes:
        """Return the key of a block of the document, for a password in UTF-16."""
        number = block.to_bytes(4, "little")
        if self.kind in MD5_TYPES:
            spread = hashlib.md5((hashlib.md5(password).digest()[:SHORT_KEY] + self.salt) * 16).digest()
            return hashlib.md5(spread[:SHORT_KEY] + number).digest()
        key = hashlib.sha1(hashlib.sha1(self.salt + password).digest() + number).digest()[: KEY_SIZES[self.kind]]
        return key.ljust(SIZE, b"\0") if len(key) == SHORT_KEY else key

    def answers(self, password: bytes) -> list[bytes]:
        """Return the encrypted hash that a password calls for: as it is, and as Word may have cut it."""
        if len(self.salt + self.verifier) != 2 * SIZE:
            raise ValueError("the salt and the verifier have 16 bytes each")
        text, with_md5, answers = references.utf16(password), self.kind in MD5_TYPES, []
        for spelling in dict.fromkeys([text, text[:KEPT_BY_WORD]] if with_md5 else [text]):
            key = self.key(spelling, 0)
            plain = references.rc4(key, self.verifier)
            answers.append(references.rc4(key, plain + references.digest("md5" if with_md5 else "sha1", plain))[SIZE:])
        return answers

    def accepts(self, password: bytes) -> bool:
        return self.verifier_hash in self.answers(password)

    def proves(self, password: bytes, block: int, data: bytes) -> bool:
        """Return whether a password is the document's own, given the start of a further block.

        Each block's key is cut from a hash of the whole password. So one that fits the first by chance fails another.
        """
        if not self.accepts(password):
            return False
        zeros = references.rc4(self.key(references.utf16(password), block), data).count(0)
        if zeros < FEWEST_ZEROS + len(data) // BYTES_FOR_A_ZERO - 1:
            raise Unprovable(COLLISION)
        return True


def _read(text: bytes) -> Verifier:
    fields = text.removeprefix(TAG).split(b"*")
    kind = parsing.number(fields[0], "type", 0, 8 * SIZE)
    if kind not in MD5_TYPES and kind not in KEY_SIZES:
        raise BadHash(f"there is no type {kind}")
    sizes = {"salt": SIZE, "verifier": SIZE, "verifier's hash": md5.size if kind in MD5_TYPES else sha1.size}
    if len(fields) == 5 and kind == 3:
        sizes["second block"] = SECOND_BLOCK
    _, *digits = parsing.split(text, b"*", "a type", *(f"the {name}" for name in sizes))
    return Verifier(kind, *map(parsing.from_hex, digits, sizes, sizes.values()))


def _confirm(password: bytes, text: bytes) -> bool:
    verifier = _read(text)
    return verifier.proves(password, 1, verifier.second_block) if verifier.second_block else verifier.accepts(password)


def _encrypted_hash(hash_: Hash, key: Sequence[Word], key_size: Word, salt: Salt) -> list[Word]:
    stream = rc4.key_stream(key, key_size, SIZE, 8)
    verifier = Bytes.of_words(xor(salt.data.words(8)[4:], stream[:4]))
    return list(xor(hash_(verifier).words(4), stream[4:]))


def _with_md5(digest: Bytes, salt: Salt) -> list[Word]:
    piece = join(digest.prefix(SHORT_KEY), Bytes.of_words(salt.data.words(4)))
    key = md5(md5(*[piece] * 16).prefix(SHORT_KEY), bytes(4))
    return _encrypted_hash(md5, [key.byte(i) for i in range(SIZE)], word(SIZE), salt)


def _compute_md5(password: Bytes, salt: Salt) -> Bytes:
    """Compute two digests: of the whole password, and of what Word keeps. Only a long one is hashed twice."""
    if password.capacity <= KEPT_BY_WORD:
        return Bytes.of_words(_with_md5(md5(password), salt) * 2)
    digest, first, last = Array.of(md5(password).words()), Array.of([0] * 4), Array.of([0] * 4)
    is_long = word(password.length) > KEPT_BY_WORD
    for spelling in loop(select(is_long, 2, 1)):
        last.write(_with_md5(Bytes.of_words(digest.all()), salt))
        with when(spelling == 0):
            first.write(last.all())
        with when(is_long, rare=True):
            digest.write(md5(Bytes.of_words(password.words(8), KEPT_BY_WORD)).words())
    return Bytes.of_words(first.all() + last.all())


def _compute_cryptoapi(password: Bytes, salt: Salt) -> Bytes:
    size, key = salt.numbers[0], sha1(sha1(Bytes.of_words(salt.data.words(4)), password), bytes(4))
    kept = [key.byte(i) & select(size > i, 0xFF, 0) for i in range(SIZE)]
    return Bytes.of_words(_encrypted_hash(sha1, kept, select(size == SHORT_KEY, SIZE, size), salt))


def kind_of(key_size: int) -> int | None:
    """Return the type of a line for CryptoAPI with a key of so many bytes, if there is one."""
    return next((kind for kind, size in KEY_SIZES.items() if size == key_size), None)


def _samples(password: bytes, salt: bytes, numbers: Numbers) -> list[bytes]:
    verifier = Verifier(kind_of(numbers[0]) or 0 if numbers else 0, salt[:SIZE], salt[SIZE:], b"")
    return [answer[:SIZE] for answer in verifier.answers(password)]


def _parse(text: bytes) -> Record:
    return _read(text).record()


FORMATS = [
    Format(
        name="office97",
        mode=9700,
        title="Office 97 to 2003, RC4 with MD5",
        spellings=[Tagged(rb"\$oldoffice\$[01]\*", _parse)],
        strength=OUTDATED_LOCK,
        compute=_compute_md5,
        digest_size=SIZE,
        reference=first_of(_samples),
        matches=matches_either,
        samples=_samples,
        check=Confirmed(_confirm),
        password_rules=PasswordRules(utf16=True),
        kernel_hints=rc4.KERNEL_HINTS,
        longest_salt=2 * SIZE,
        cost=lambda _: 9 + rc4.COST,
        sample_salt=b"salt" * 8,
        example=b"$oldoffice$1*457c769f39d8644199c0e5bdbcfbc85b*37ce91cbde1fc1b0ea6b44f130436dd7*899801902df07ccb2e47d558c"
        b"21d96f0",
        limits="a word is tried whole, and by its first 15 characters",
    ),
    Format(
        name="office97-cryptoapi",
        mode=9800,
        title="Office XP and 2003, RC4 with CryptoAPI's SHA-1",
        spellings=[Tagged(rb"\$oldoffice\$(?![01]\*)", _parse)],
        strength=OUTDATED_LOCK,
        cost_names=("key_size",),
        compute=_compute_cryptoapi,
        digest_size=SIZE,
        reference=first_of(_samples),
        check=Confirmed(_confirm),
        password_rules=PasswordRules(utf16=True),
        kernel_hints=rc4.KERNEL_HINTS,
        longest_salt=2 * SIZE,
        cost=lambda _: 3 * sha1.cost + rc4.COST,
        sample_salt=b"salt" * 8,
        cheapest=(SHORT_KEY,),
        usual=(SHORT_KEY,),
        example=b"$oldoffice$3*29fe69bd9e8ceba6a07d1dec25b1b087*efe26c07ff0d21d7db0b33777738a5c6*06555bb5942a2ff11bab4a86f"
        b"13a8684f547878c",
        limits="keys of 40 to 128 bits",
    ),
]
