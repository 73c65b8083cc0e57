"""OpenSSH's own format of private keys, after its PROTOCOL.key.

A line is John's: `$sshng$kind$salt's size$salt$file's size$file$rounds$offset`. The file says all that is needed.
The kind is 2 for aes256-cbc, 6 for aes256-ctr, and `openssh` for the ciphers that John lacks.
"""

from __future__ import annotations

from typing import NamedTuple

from ....compiler import Array, Bytes, Word, select, when, word
from ....native.packing import PasswordRules
from ....primitives import bcrypt_pbkdf, blowfish
from ....primitives.chacha import chacha20
from ....primitives.xor import xor
from ... import parsing
from ...definition import Filter, Format, first_of
from ...record import BadHash, Numbers, Record
from ...spellings import Tagged
from ...strength import least_rounds
from . import first_block
from .ciphers import CIPHERS, Cipher, printable
from .der import LONGEST_KEY
from .examples import EXAMPLES

MAGIC = b"openssh-key-v1\0"
MOST_ROUNDS, LONGEST_SALT = 16_384, 64  # the first is as dear as bcrypt's highest cost
GCM_COUNTER = b"\0\0\0\2"  # GCM is CTR from this number, after an IV of 12 bytes
CHACHA20 = Cipher("ChaCha20", 64, "")  # the second half of its key is for the lengths of packets
SSH_CIPHERS = {  # each with the size of its IV
    **{
        f"aes{bits}-{mode}".encode(): (CIPHERS[f"aes-{bits}-{mode}"], 16)
        for bits in (256, 192, 128)
        for mode in ("ctr", "cbc")
    },
    **{b"aes%d-gcm@openssh.com" % bits: (CIPHERS[f"aes-{bits}-ctr"], 12) for bits in (128, 256)},
    b"rijndael-cbc@lysator.liu.se": (CIPHERS["aes-256-cbc"], 16),
    b"3des-cbc": (CIPHERS["des-ede3-cbc"], 8),
    b"chacha20-poly1305@openssh.com": (CHACHA20, 0),
}
SAMPLED = b"aes256-ctr", b"aes192-cbc", b"aes128-gcm@openssh.com", b"3des-cbc", b"chacha20-poly1305@openssh.com"


class KeyFile(NamedTuple):
    """What a password is checked against."""

    cipher: bytes
    salt: bytes
    rounds: int
    key_type: bytes  # with its length before it
    encrypted: bytes
    offset: int  # of `encrypted`


class _Cursor:
    """Reads the numbers and strings of SSH's encoding."""

    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def take(self, size: int) -> bytes:
        self.at += size
        if self.at > len(self.data):
            raise BadHash("it is cut short")
        return self.data[self.at - size : self.at]

    def number(self) -> int:
        return int.from_bytes(self.take(4))

    def string(self) -> bytes:
        return self.take(self.number())


def ssh_string(data: bytes) -> bytes:
    return len(data).to_bytes(4) + data


def read_key(data: bytes) -> KeyFile | None:
    """Parse a decoded key file. Return None if it has no password."""
    file = _Cursor(data)
    if file.take(len(MAGIC)) != MAGIC:
        raise BadHash("it is damaged: it doesn't begin as an OpenSSH key does")
    cipher, kdf, options = file.string(), file.string(), _Cursor(file.string())
    if cipher == b"none":
        return None
    if kdf != b"bcrypt" or cipher not in SSH_CIPHERS:
        raise BadHash(f"it uses {printable(cipher if kdf == b'bcrypt' else kdf)}, which keysift doesn't support")
    salt = parsing.limited(options.string(), "salt", LONGEST_SALT, shortest=1)
    rounds = parsing.number(b"%d" % options.number(), "round count", 1, MOST_ROUNDS)
    if file.number() != 1:
        raise BadHash("it doesn't hold exactly one key, as OpenSSH requires")
    key_type, encrypted = ssh_string(_Cursor(file.string()).string()), file.string()
    if len(encrypted) < 16 + len(key_type) or len(encrypted) % 8:
        raise BadHash("it is damaged: its encrypted part has an impossible size")
    return KeyFile(cipher, salt, rounds, key_type, encrypted, file.at - len(encrypted))


def line_of(key: KeyFile, data: bytes) -> bytes:
    kind = {b"aes256-cbc": 2, b"aes256-ctr": 6}.get(key.cipher) if len(key.salt) == 16 else None
    fields = kind or "openssh", len(key.salt), key.salt.hex(), len(data), data.hex(), key.rounds, key.offset
    return "$".join(["$sshng", *map(str, fields)]).encode()


def _fields(text: bytes) -> KeyFile:
    names = "a tag", "a kind", "the salt's size", "a salt", "the file's size", "a file", "rounds", "an offset"
    size, data = parsing.split(text[1:], b"$", *names)[4:6]
    if key := read_key(parsing.from_hex(data, "file", parsing.number(size, "file's size", 1, LONGEST_KEY))):
        return key
    raise BadHash("the key has no password")


def _blocks(name: bytes) -> int:
    cipher, iv_size = SSH_CIPHERS[name]
    return -(-(cipher.key_size + iv_size) // bcrypt_pbkdf.BLOCK)


def _packed(name: bytes, encrypted: bytes) -> bytes:
    """Return a record's digest. Its IV holds only GCM's counter."""
    cipher, iv_size = SSH_CIPHERS[name]
    return first_block.packed(cipher, bytes(12) + GCM_COUNTER * (iv_size == 12), encrypted)


def _parse(text: bytes) -> Record:
    key = _fields(text)
    return Record(_packed(key.cipher, key.encrypted), key.salt, (key.rounds, _blocks(key.cipher)))


def _matches(derived: Bytes, read: first_block.Read) -> Word:
    """Return whether the plaintext begins with the same number twice."""
    key, counter = derived.prefix(32), read(first_block.IV + 3)
    iv = Array.of(derived.words(20)).read(4, read(first_block.KEY_SIZE) >> 2)
    plain = Array.of(first_block.decrypted(key, read, [*iv[:3], select(counter == 0, iv[3], counter)]))
    with when(read(first_block.ALGORITHM) == first_block.CHACHA20):
        plain.write(xor(chacha20(key, [word(0)] * 3, 1)[:2], first_block.words_at(read, first_block.BLOCK, 2)))
    return plain[0] == plain[1]


def _derived(password: bytes, salt: bytes, numbers: Numbers) -> bytes:
    import bcrypt

    return bcrypt.kdf(password, salt, bcrypt_pbkdf.BLOCK * numbers[1], numbers[0], ignore_few_rounds=True)


def _applied(name: bytes, derived: bytes, data: bytes, *, decrypts: bool) -> bytes:
    from cryptography.hazmat.primitives import ciphers

    cipher, iv_size = SSH_CIPHERS[name]
    if cipher is CHACHA20:
        return (
            ciphers.Cipher(ciphers.algorithms.ChaCha20(derived[:32], b"\1" + bytes(15)), None).encryptor().update(data)
        )
    iv = derived[cipher.key_size :][:iv_size] + GCM_COUNTER
    return (cipher.decryptor if decrypts else cipher.encryptor)(derived, iv)(data)


def _confirm(password: bytes, text: bytes) -> bool:
    """Check the two numbers, and that the private key has the public one's type: over 100 bits in all."""
    key = _fields(text)
    derived = _derived(password, key.salt, (key.rounds, _blocks(key.cipher)))
    plain = _applied(key.cipher, derived, key.encrypted, decrypts=True)
    return plain[:4] == plain[4:8] and plain[8:].startswith(key.key_type)


def _samples(password: bytes, salt: bytes, numbers: Numbers) -> list[bytes]:
    derived, names = _derived(password, salt, numbers), (name for name in SAMPLED if _blocks(name) <= numbers[1])
    return [_packed(name, _applied(name, derived, b"samesame is here", decrypts=False)) for name in names]


FORMATS = [
    Format(
        name="openssh",
        title="OpenSSH private key, with bcrypt-pbkdf",
        spellings=[Tagged(rb"\$sshng\$(?:2|6(?!\$8\$)|openssh)\$", _parse)],
        strength=least_rounds(16),
        cost_names=("rounds", "blocks"),
        compute=lambda password, salt: bcrypt_pbkdf.bcrypt_pbkdf(password, salt.data, *salt.numbers),
        digest_size=first_block.DIGEST_SIZE,
        reference=first_of(_samples),
        matches=_matches,
        samples=_samples,
        check=Filter(_confirm),
        password_rules=PasswordRules(shortest=1, by_length=False),
        kernel_hints=blowfish.KERNEL_HINTS,
        longest_salt=LONGEST_SALT,
        slow=True,
        cost=lambda numbers: 390_000 * numbers[0] * numbers[1],
        sample_salt=b"saltsaltsaltsalt",
        cheapest=(2, 2),
        usual=(16, 2),
        example=EXAMPLES["openssh"],
        limits=f"up to {MOST_ROUNDS:,} rounds; salt up to {LONGEST_SALT} bytes",
    )
]
