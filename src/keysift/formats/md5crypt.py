"""Poul-Henning Kamp's MD5-based crypt."""

from __future__ import annotations

from ..compiler import Array, Bytes, Value, Var, join, long_loop, loop_while, select, word
from ..primitives.md5 import md5
from ..primitives.merkle import Hash, Stream
from . import parsing, references
from .definition import Format, Record, Salt, Tagged

ORDER = (12, 6, 0, 13, 7, 1, 14, 8, 2, 15, 9, 3, 5, 10, 4, 11)
ROUNDS = 1000


def stretch(hash_: Hash, digest: Bytes, password: Bytes, salt: Bytes, rounds: Value) -> Bytes:
    """The main loop, which SHA-crypt took over unchanged."""
    latest = Array.of(hash_.words(digest))

    def parts(odd: bool, salted: bool, doubled: bool) -> list[Bytes]:
        middle = [salt] * salted + [password] * doubled
        return [password, *middle, digest] if odd else [digest, *middle, password]

    for i in long_loop(rounds):
        digest = hash_.digest(latest.all())
        latest.write(hash_.words(hash_.one_of([i & 1 == 1, i % 3 != 0, i % 7 != 0], parts)))
    return hash_.digest(latest.all())


def _compute(password: Bytes, setting: Salt) -> Bytes:
    password, salt = password.copy(), setting.data.copy()
    stream = Stream(md5, 2 * password.capacity + 16)
    stream.update(
        join(password, b"$1$", salt, md5(password, salt, password).cycled(password.length, password.capacity))
    )
    first, bits = password.words(1)[0] & 0xFF, Var(word(password.length))
    with loop_while(lambda: bits.value != 0):
        stream.update(Bytes.of_words([select(bits.value & 1 == 1, 0, first)], 1))
        bits.value >>= 1
    return stretch(md5, stream.digest(), password, salt, ROUNDS)


def _parse(text: bytes) -> Record:
    salt, digest = parsing.split(text.removeprefix(b"$1$"), b"$", "a salt", "a digest")
    return Record(parsing.from_crypt64(digest, "digest", ORDER), parsing.limited(salt, "salt", 8))


FORMATS = [
    Format(
        name="md5crypt",
        mode=500,
        title="md5crypt, $1$",
        syntax=Tagged(rb"\$1\$", _parse),
        compute=_compute,
        digest_size=16,
        reference=lambda password, salt, _: _parse(references.crypt("md5_crypt", password, salt)).digest,
        layout=md5.layout,
        longest_salt=8,
        slow=True,
        cost=lambda _: 2 * ROUNDS,
        sample_salt=b"saltsalt",
    )
]
