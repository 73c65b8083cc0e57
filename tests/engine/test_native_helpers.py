"""The compiled host helpers, against Python's own string handling."""

import random

import pytest

from keysift.native.packing import REFUSED, PasswordRules, encode, pack_by_length
from keysift.native.strings import Strings, concatenate

EDGES = [
    b"a",
    b"\0",
    b"\x7f",
    b"\x80",
    b"\xbf",
    b"\xc0",
    b"\xc2",
    b"\xe0",
    b"\xed",
    b"\xa0",
    b"\xf0",
    b"\xf4",
    b"\x90",
    b"\xff",
]
LETTERS = [letter.encode() for letter in "abcdé\u07ff\u0800€\uffff\U00010000🌳\U0010ffff"]


def random_words(seed):
    rng = random.Random(seed)
    return [
        b"".join(rng.choices(rng.choice([EDGES, LETTERS, LETTERS[:4]]), k=rng.choice([0, 1, 2, 3, 4, 9, 256, 257])))
        for _ in range(3000)
    ]


@pytest.mark.parametrize("seed", range(3))
def test_utf16_takes_exactly_what_python_takes(seed):
    words = random_words(seed)
    converted = encode(Strings.of(words), PasswordRules(utf16=True))
    for row, word in enumerate(words):
        try:
            expected = word.decode().encode("utf-16-le") if len(word) <= 256 else None
        except UnicodeDecodeError:
            expected = None
        assert (None if converted.lengths[row] == REFUSED else converted.item(row)) == expected


def test_packing_keeps_every_word_and_pads_with_zeros():
    words = random_words(4)
    packed, buckets, order = pack_by_length(encode(Strings.of(words), PasswordRules()))
    stored = [
        packed[offset + i * (size := (length + 3) // 4) :][:size].tobytes()
        for length, count, offset in buckets
        for i in range(count)
    ]
    assert stored == [words[row] + bytes(-len(words[row]) % 4) for row in order]
    assert sorted(order) == [row for row, word in enumerate(words) if len(word) <= 256]


def test_distinct_and_concatenate():
    words, others = random_words(5), random_words(6)
    numbers, firsts = Strings.of(words).distinct()
    assert [words[first] for first in firsts] == list(dict.fromkeys(words))
    assert [words[firsts[number]] for number in numbers] == words
    assert list(concatenate([Strings.of(words), Strings.of(others)])) == list(map(bytes.__add__, words, others))
