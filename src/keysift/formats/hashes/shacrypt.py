"""Ulrich Drepper's "Unix crypt using SHA-256 and SHA-512"."""

from __future__ import annotations

from collections.abc import Sequence

from ...compiler import Bytes, Value, Var, join, loop, loop_while, when, word
from ...primitives.merkle import Hash, Stream
from ...primitives.sha2 import sha256, sha512
from .. import parsing, references
from ..definition import Format, Salt
from ..record import Numbers, Record
from ..spellings import CRYPT_LABEL, Tagged
from ..strength import least_rounds
from .crypt_rounds import stretch

LONGEST_SALT, FEWEST_ROUNDS, USUAL_ROUNDS = 16, 1000, 5000
SHA256_ORDER = [i + 10 * ((2 - i - k) % 3) for i in range(10) for k in range(3)] + [30, 31]


def _repeated(hash_: Hash, string: Bytes, times: Value) -> Bytes:
    """Return the digest of many copies of `string`, stretched or cut to its length."""
    stream = Stream(hash_, string.capacity)
    for _ in loop(times):
        stream.update(string)
    return stream.digest().cycled(string.length, string.capacity)


def sha_crypt(hash_: Hash, password: Bytes, setting: Salt) -> Bytes:
    """Return the digest. The setting's first number is the rounds, and its salt is no longer than a digest."""
    password, salt = password.copy(), setting.data.copy()
    alternate = hash_(password, salt, password)
    stream = Stream(hash_, 2 * password.capacity + max(LONGEST_SALT, hash_.size))
    stream.update(join(password, salt, alternate.cycled(password.length, password.capacity)))
    bits = Var(word(password.length))
    with loop_while(lambda: bits.value != 0):
        for bit, part in enumerate((password, alternate)):
            with when(bits.value & 1 == bit):
                stream.update(part)
        bits.value >>= 1
    digest = stream.digest()
    p, s = _repeated(hash_, password, password.length), _repeated(hash_, salt, 16 + digest.byte(0))
    return stretch(hash_, digest, p, s, setting.numbers[0])


def _format(hash_: Hash, mode: int, tag: str, order: Sequence[int], blocks: float, example: bytes) -> Format:
    """Return the format for one hash function.

    `blocks` is what a round takes on average, with a typical password and salt.
    """

    def parse(text: bytes) -> Record:
        rest, rounds = text[3:], USUAL_ROUNDS
        if rest.startswith(b"rounds="):
            count, _, rest = rest.removeprefix(b"rounds=").partition(b"$")
            rounds = max(parsing.number(count, "round count", 0, parsing.MOST_ROUNDS), FEWEST_ROUNDS)
        salt, digest = parsing.split(rest, b"$", "a salt", "a digest")
        return Record(
            parsing.from_crypt64(digest, "digest", order), parsing.limited(salt, "salt", LONGEST_SALT), (rounds,)
        )

    def reference(password: bytes, salt: bytes, numbers: Numbers) -> bytes:
        return parse(references.crypt(f"{hash_.name}_crypt", password, salt, rounds=numbers[0])).digest

    return Format(
        name=f"{hash_.name}crypt",
        mode=mode,
        title=f"{hash_.name}crypt, ${tag}$",
        spellings=[Tagged(rb"\$%b\$" % tag.encode(), parse), CRYPT_LABEL],
        strength=least_rounds(USUAL_ROUNDS),
        cost_names=("rounds",),
        compute=lambda password, salt: sha_crypt(hash_, password, salt),
        digest_size=hash_.size,
        reference=reference,
        kernel_hints=hash_.kernel_hints,
        longest_salt=LONGEST_SALT,
        slow=True,
        cost=lambda numbers: blocks * hash_.cost * numbers[0],
        sample_salt=b"saltsaltsaltsalt",
        cheapest=(FEWEST_ROUNDS,),
        usual=(USUAL_ROUNDS,),
        example=example,
        limits=f"up to {parsing.MOST_ROUNDS:,} rounds; salt up to {LONGEST_SALT} bytes",
    )


FORMATS = [
    _format(
        sha256,
        7400,
        "5",
        SHA256_ORDER,
        1.7,
        b"$5$saltsalt$4rxUmHbRJTh4BgNvW4hBcbf146FJfwNIRFm5GOm10KC",
    ),
    _format(
        sha512,
        1800,
        "6",
        [i + 21 * ((i + 2 - k) % 3) for i in range(21) for k in range(3)] + [63],
        1.2,
        b"$6$saltsalt$PFLhGejkeUs4YYBuuD8byVVRLmR8yo7BEhx2XUkD.mfZZJrW653jAIOg/pmI7gmblWJhtOwvzWc5qQ64g2MWG0",
    ),
]
