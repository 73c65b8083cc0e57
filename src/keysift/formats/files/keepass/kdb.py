"""The databases of KeePass 1. A kernel checks the padding and the first field's size, and the host the contents' hash.

KeePass 1 hashes a password in Windows' code page, and some other programs in UTF-8. So a word beyond ASCII is tried
both as it is and in the Western code page.
"""

from __future__ import annotations

import contextlib
import hashlib
import struct
from collections.abc import Callable, Iterable

from ....compiler import Array, Bytes, Value, Var, Word, loop, select, when, word
from ....errors import Unprovable
from ....native.packing import LONGEST_PASSWORD, PasswordRules
from ....primitives.aes import RolledAes
from ....primitives.code_page import in_code_page
from ....primitives.sha2 import sha256
from ....primitives.xor import xor
from ... import references
from ...definition import Filter, Format, Salt, first_of
from ...record import Numbers, Record
from ...spellings import Tagged
from ...strength import least_rounds
from .key_derivation import KERNEL_HINTS, aes_kdf, seed_and_key_file, split_salt, transformed_key
from .lines import BLOCK, MOST_ROUNDS, SEED, Kdb, read_kdb

# The words of a record's digest. The last block and the first are each after the one that is chained to them.
LAST_PAIR, FIRST_PAIR, MASTER_SEED, SIZE = 0, 8, 16, 20
WESTERN = {letter: code for code in range(0x80, 0x100) if (letter := bytes([code]).decode("cp1252", "ignore"))}


def _compute(password: Bytes, salt: Salt) -> Bytes:
    """Return the transformed keys of both spellings. The second takes no time if it is the same."""
    (seed, key_file), rounds = seed_and_key_file(salt.data), salt.numbers[0]
    western, is_whole = in_code_page(password, WESTERN, LONGEST_PASSWORD)
    keys: list[Word] = []
    for spelling, count in (
        (password, rounds),
        (western, select(is_whole & (western.length != password.length), rounds, 0)),
    ):
        composite = Array.of(sha256(spelling).words())
        with when(word(salt.data.length) > SEED):
            composite.write(sha256(Bytes.of_words(composite.all()), key_file).words())
        keys += aes_kdf(Bytes.of_words(composite.all()), seed, count).words()
    return Bytes.of_words(keys)


def _matches(transformed: Bytes, read: Callable[[Value], Word]) -> Word:
    keys, fits, plain = Array.of(transformed.words()), Var(word(0, 1)), Array(8)
    for start in loop(0, 16, 8):
        key = sha256(Bytes.of_words([read(MASTER_SEED + i) for i in range(4)] + keys.read(8, start)))
        cipher = RolledAes(key, SEED)
        for block in loop(2):
            pair = [read(8 * block + i) for i in range(8)]
            plain.write(xor(cipher.decrypt(pair[4:]), pair[:4]), 4 * block)
        last = Bytes(plain.__getitem__, BLOCK, BLOCK)
        count = last.byte(BLOCK - 1)
        is_padded = Var((count != 0) & (count <= BLOCK))
        for i in loop(BLOCK):
            is_padded.value &= (i + count < BLOCK) | (last.byte(i) == count)
        field_size = plain[4] >> 16 | plain[5] << 16  # after the field's type
        fits.value |= is_padded.value & ((field_size < read(SIZE)) | (read(SIZE) == BLOCK))
    return fits.value


def _record(target: Kdb) -> Record:
    chained = target.iv + target.contents
    digest = chained[-2 * BLOCK :] + chained[: 2 * BLOCK] + target.master_seed + struct.pack("<I", target.size)
    return Record(digest, target.seed + target.key_file, target.numbers)


def _composites(password: bytes, key_file: bytes) -> list[bytes]:
    """Return the composite key for each spelling of the password."""
    spellings = [password]
    with contextlib.suppress(UnicodeError):
        spellings.append(password.decode().encode("cp1252"))
    hashes = (hashlib.sha256(each).digest() for each in dict.fromkeys(spellings))
    return [hashlib.sha256(each + key_file).digest() if key_file else each for each in hashes]


def _key(composite: bytes, target: Kdb) -> bytes:
    return hashlib.sha256(target.master_seed + transformed_key(composite, target.seed, target.numbers)).digest()


def _padding(key: bytes, target: Kdb) -> int:
    """Return the size of the padding, or 0 if there is none under this key."""
    pair = (target.iv + target.contents[-2 * BLOCK :])[-2 * BLOCK :]
    last = references.cbc_decryptor(key, pair[:BLOCK])(pair[BLOCK:])
    return last[-1] if last.endswith(last[-1:] * last[-1]) else 0


Contents = Callable[[], Iterable[bytes]]  # gives the encrypted contents in pieces


def fits(composite: bytes, target: Kdb, contents: Contents | None = None) -> bool:
    """Return whether a composite key gives the contents their hash. Without `contents`, the line must have them."""
    if not (padding := _padding(key := _key(composite, target), target)):
        return False
    if contents is None and len(target.contents) < target.size:
        raise Unprovable("the line holds too little of the data; give keysift the database itself")
    decrypt, digest, left = references.cbc_decryptor(key, target.iv), hashlib.sha256(), target.size - padding
    for piece in contents() if contents else [target.contents]:
        digest.update(plain := decrypt(piece)[:left])
        left -= len(plain)
    return digest.digest() == target.digest


def opens(password: bytes, text: bytes, contents: Contents | None = None) -> bool:
    target = read_kdb(text)
    return any(fits(each, target, contents) for each in _composites(password, target.key_file))


def _samples(password: bytes, salt: bytes, numbers: Numbers) -> list[bytes]:
    """Return made-up targets, one for each spelling of the password."""
    (seed, key_file), plain = split_salt(salt), struct.pack("<HI42x", 1, 4) + bytes([BLOCK]) * BLOCK
    target = Kdb(seed, key_file, numbers, bytes(range(16)), bytes(range(16, 32)), b"", len(plain), b"")
    keys = (_key(each, target) for each in _composites(password, key_file))
    return [_record(target._replace(contents=references.cbc_encryptor(key, target.iv)(plain))).digest for key in keys]


FORMATS = [
    Format(
        name="keepass-kdb",
        mode=13400,
        shares_mode=True,
        title="KeePass 1",
        spellings=[Tagged(rb"\$keepass\$\*1\*", lambda text: _record(read_kdb(text)))],
        strength=least_rounds(600_000),
        cost_names=("rounds",),
        compute=_compute,
        digest_size=4 * (SIZE + 1),
        reference=first_of(_samples),
        matches=_matches,
        samples=_samples,
        check=Filter(opens),
        password_rules=PasswordRules(by_length=False),
        kernel_hints=KERNEL_HINTS,
        longest_salt=2 * SEED,
        slow=True,
        cost=lambda numbers: 10 * numbers[0] + 200,
        sample_salt=bytes(range(2 * SEED)),
        cheapest=(3,),
        usual=(50_000,),
        example=(
            b"$keepass$*1*6000*0*62c66a7a5dd70c3146618063c344e531*043a718774c572bd8a25adbeb1bfcd5c0256ae11cecf9f9c3f92"
            b"5d0e52beaf89*de7d1b721a1e0632b7cf04edf5032c8e*fd63cfca8f3d5e782b5fd76588e41ee345a6d279c4e31e19febc92c078"
            b"dae6f7*1*32*5eacd13eb137cfb045cd20325a09964ddfe9c0f69f8f225a8caf38ba98944442"
        ),
        limits=f"AES; up to {MOST_ROUNDS:,} rounds",
    )
]
