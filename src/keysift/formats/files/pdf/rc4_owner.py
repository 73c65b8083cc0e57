"""The check of the owner's password in PDF revisions 2 to 4, whatever the user's is (ISO 32000-1, algorithm 7).

The owner's entry is the user's password, padded to 32 bytes and encrypted. The kernel decrypts it, and lets pass what
looks like such a password. The host then tries that against the user's entry.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterator, Sequence

from ....compiler import Array, Bytes, Value, Var, Word, cast, loop, select, when, word
from ...definition import Salt
from ...record import Numbers
from . import rc4_checks
from .rc4_checks import KEPT, LONGEST_KEY, PADDING

WORDS = KEPT // 4
LEAST_PADDING = 3  # bytes that tell it from chance. With fewer, the password itself must look like text
MOST_ACCENTS = 5  # bytes beyond ASCII in such a text, unless it is UTF-8


def digest_of(entry: bytes) -> bytes:
    """Return an owner's entry as a record holds it: with its last word, which decides, in front."""
    return entry[-4:] + entry[:-4]


def compute(revision: int, password: Bytes, salt: Salt) -> Bytes:
    """Compute a key stream for each spelling of the password, and each way to hash a short key. Their count is last.

    The standard hashes all of each digest again, but Acrobat and qpdf hash only the key's bytes.
    """
    size, (current, other, spellings) = salt.numbers[0], rc4_checks.padded_spellings(password)
    ways = select(size < LONGEST_KEY, 2, 1) if revision > 2 else word(1)
    streams = Array.of([0] * WORDS * (4 if revision > 2 else 2))
    for number in loop(spellings.value * ways):
        with when(number == ways):
            current.write(other.all())
        rehashed = select(number & ways - 1 == 0, size, LONGEST_KEY)
        stream = rc4_checks.streams(revision, [Bytes.of_words(current.all())], size, rehashed, WORDS)
        streams.write(stream, WORDS * number)
    return Bytes.of_words([*streams.all(), spellings.value * ways])


def _is_padded(last: Word) -> Word:
    """Return whether this word can end a padded password."""
    ends = (last == int.from_bytes(PADDING[at : at + 4], "little") for at in range(KEPT - 3))
    return functools.reduce(operator.or_, ends, last >> 8 == int.from_bytes(PADDING[:LEAST_PADDING], "little"))


def _is_text(words: Sequence[Word]) -> Word:
    """Return whether the bytes before any padding have no control character, and are mostly ASCII or else UTF-8."""
    text, fits = Bytes.of_words(words), Var(0)
    controls = (item - 0x18181818 & ~item & 0x80808080 for item in words[:-1])  # accents start at 0x18
    with when(functools.reduce(operator.or_, controls) == 0):
        accents, owed, faults = word(0), word(0), word(0)
        for byte in map(text.byte, range(KEPT - LEAST_PADDING + 1)):
            accents += byte >> 7
            faults |= cast((byte >> 6 == 2) != (owed != 0), 32)
            owed = select(byte >= 0xF0, 3, select(byte >= 0xE0, 2, select(byte >= 0xC0, 1, owed - cast(owed != 0, 32))))
        fits.value = cast((accents <= MOST_ACCENTS) | (faults == 0), 32)
    return fits.value != 0


def matches(result: Bytes, read: Callable[[Value], Word]) -> Word:
    *words, count = result.words()
    streams, fits = Array.of(words), Var(0)
    for number in loop(count):
        plain = [item ^ read((i + 1) % WORDS) for i, item in enumerate(streams.read(WORDS, WORDS * number))]
        fits.value |= cast(_is_padded(plain[-1]) | _is_text(plain), 32)
    return fits.value != 0


def key_streams(revision: int, password: bytes, size: int) -> Iterator[bytes]:
    """Yield the key streams that `compute` gives."""
    for spelling in rc4_checks.spellings_of(password):
        for rehashed in dict.fromkeys([size, LONGEST_KEY if revision > 2 else size]):
            yield rc4_checks.key_stream(revision, (spelling + PADDING)[:KEPT], size, rehashed)


def samples(revision: int, password: bytes, _salt: bytes, numbers: Numbers) -> list[bytes]:
    """Return the owner's entries of a file whose user's password is "user"."""
    padded = (b"user" + PADDING)[:KEPT]
    return [digest_of(rc4_checks.xor(stream, padded)) for stream in key_streams(revision, password, numbers[0])]
