"""The compiled host helpers, against Python's own string handling."""

import random
import re
import string

import numpy as np
import pytest

from keysift.native.hash_lines import fields, hex_digits, starts_with
from keysift.native.lines import SHORT_TEXT, decode_hex_rows, split_lines
from keysift.native.packing import REFUSED, PasswordRules, encode, pack_by_length
from keysift.native.sorting import FEWEST_ROWS, sorted_by
from keysift.native.strings import FEW, HASHED_AHEAD, Strings, concatenate, padded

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


@pytest.mark.parametrize("count", [0, 1, FEW, FEW + 1, HASHED_AHEAD, HASHED_AHEAD + 1])
def test_distinct_is_the_same_for_few_strings_and_many(count):
    words = random.Random(count).choices([b"", b"\0", b"a", b"a\0", b"abcdefgh", b"abcdefghi"], k=count)
    numbers, firsts = Strings.of(words).distinct()
    assert firsts.tolist() == [words.index(word) for word in dict.fromkeys(words)]
    assert [words[firsts[number]] for number in numbers] == words


def test_a_run_of_hex_digits_ends_at_any_other_byte():
    texts = [b"09afAF3c5"[:place] + bytes([byte]) + b"12" for place in (0, 3, 7, 8, 9) for byte in range(256)]
    assert hex_digits(Strings.of(texts)).tolist() == [re.match(rb"[0-9a-fA-F]*", text).end() for text in texts]


@pytest.mark.parametrize("count", [FEW, 200])
@pytest.mark.parametrize("size", [3, 8, 16, 22])
def test_rows_of_hex_decode_as_in_python(count, size):
    rng = random.Random(size)
    texts = ["".join(rng.choices(string.hexdigits, k=2 * size)) for _ in range(count)]
    column, rows = Strings.of(map(str.encode, texts)), np.zeros((count, 24), np.uint8)
    decode_hex_rows(column.text, column.starts, rows, size)
    assert list(map(bytes, rows)) == [bytes.fromhex(text).ljust(24, b"\0") for text in texts]


def test_fields_and_prefixes_are_those_of_python():
    rng = random.Random(7)
    texts = [bytes(rng.choices(b"aaaaa:\0", k=rng.randrange(24))) for _ in range(2000)]
    found = zip(*fields(Strings.of(texts), ord(":"), 3), strict=True)
    assert list(found) == [(*text.split(b":"), b"", b"")[:3] for text in texts]
    for prefix in (b"", b"a", b"a\0", b"a" * 8, b"a" * 9):
        assert starts_with(Strings.of(texts), prefix).tolist() == [text.startswith(prefix) for text in texts]


@pytest.mark.parametrize("count", [2, FEWEST_ROWS + 3])
def test_rows_are_sorted_by_every_bit_of_their_keys(count):
    rng = np.random.default_rng(count)
    keys, rows = rng.choice(rng.integers(0, 1 << 32, count, np.uint32), count), rng.permutation(count)
    assert np.array_equal(sorted_by(keys, rows), rows[np.argsort(keys, kind="stable")])


@pytest.mark.parametrize("size", [0, 1, 2, 64, SHORT_TEXT, SHORT_TEXT + 1])
def test_short_and_long_texts_split_as_in_python(size):
    for seed in range(8):
        text = bytes(random.Random(seed).choices(b"a\n", k=size))
        assert list(split_lines(padded(text))) == text.splitlines()
