"""The guesses that hints give, and how early each kind of slip comes. The slips are made here, independently."""

import functools
import hashlib
import itertools
import random
import unicodedata

import pytest

from keysift.errors import InputError
from keysift.recovery.guesses import order
from keysift.recovery.hints import checked, read_hints

YEAR = 2026
ROWS = ("1234567890", "qwertyuiop", "asdfghjkl", "zxcvbnm")
HINTS = ("Bafuko2018!", "rex", "My-Dog-Rex-Was-Born-In-2009!")
WORDS = ("otter", "Marigold", "river", "NASA", "tulip", "bella")


@functools.cache
def ranks(*hints, most=2000):
    texts = list(itertools.islice(order.guesses(hints, YEAR), most))
    assert len(set(texts)) == len(texts)
    return {text: rank for rank, text in enumerate(texts, 1)}


def one_slip(text):
    for at, key in enumerate(text):
        beside = [
            row[place + way]
            for row in ROWS
            for way in (-1, 1)
            if (place := row.find(key.lower())) >= 0 and 0 <= place + way < len(row)
        ]
        for instead in ("", key + key, key.swapcase(), *(each.upper() if key.isupper() else each for each in beside)):
            yield text[:at] + instead + text[at + 1 :]
        yield text[:at] + text[at + 1 : at + 2] + key + text[at + 2 :]
    for year in (year for year in (2009, 2018) if str(year) in text):
        yield from (text.replace(str(year), str(other)) for other in range(year - 10, year + 11))
    yield from (text[:-1] + symbol for symbol in "?#.$@*~" if text.endswith("!"))
    yield from (text + "7", text.swapcase(), text.upper())


@pytest.mark.parametrize("hint", [*HINTS[:2], pytest.param(HINTS[2], marks=pytest.mark.matrix)])
def test_the_bounds_for_one_hint(hint):
    rank = ranks(hint, most=200_000)
    assert rank[hint] == 1
    assert max(rank[hint.swapcase()], rank[hint.upper()]) <= 100
    singles = sorted(set(one_slip(hint)))
    assert max(map(rank.__getitem__, singles)) <= 2000
    assert not {second for first in singles for second in one_slip(first)} - rank.keys()


@pytest.mark.parametrize(
    ("hint", "password"),
    [
        ("Пароль1", "Gfhjkm1"),
        ("Secret#1", "Ыускуе№1"),
        ("Secret#1", "Ыускуе#1"),
        ("Пароль", "Папроль"),
        ("Пароль", "Парлль"),
        ("crazy-zebra", "crayzßyebra"),
        ("crazy-zebra", "crayz-yebra"),
        ("maze2020", ",qweéàéà"),
        ("été2020", "2T2éàéà"),
        ("Bücher1", "Bpcher1"),
        ("Bücher1", "Buecher1"),
        ("Bücher1", "Bucher1"),
        ("Bücher1", unicodedata.normalize("NFD", "Bücher1")),
        (unicodedata.normalize("NFD", "Bücher1"), "BÜCHER1"),
        ("Straße", "sTRAßE"),
        ("cafe", "café"),
        ("Ann’s dog", "Ann's dog"),
        ("Summer2018!", "SUmmer2018!"),
        ("Summer2018!", "Summer20181"),
        ("Summer2018!", "Summer1975!"),
        ("Summer2018!", "Summer18!"),
        ("Summer2018!", "Summer!2018"),
        ("Summer2018!", "Summer_2018!"),
        ("Summer18", "Summer2018"),
        ("Summer18", "Summer73"),
        ("Summer09", "Summer10"),
        ("Password", "P@ssw0rd"),
        ("Password", "PSSWORD"),
        ("secret", "drvtry"),
        (" secret ", "secret"),
        ("correct horse battery", "correct-horse-battery"),
        ("correct horse battery", "CorrectHorseBattery"),
    ],
)
def test_what_people_get_wrong_comes_within_2000(hint, password):
    assert password in ranks(hint)


def test_any_two_or_three_of_six_words_come_within_100_000():
    rank = ranks(*WORDS, most=100_000)
    capitals = (str, str.lower, str.capitalize, str.upper)
    for chosen in (*itertools.permutations(WORDS, 2), *itertools.permutations(WORDS, 3)):
        for separator in ("", " ", "-", "_", "."):
            texts = [separator.join(map(change, chosen)) for change in capitals]
            for text in (*texts, texts[1].capitalize()):
                assert all(text + ending in rank for ending in ("", "1", "7", "!", "123", "1!", str(YEAR)))


def test_a_remembered_number_ends_a_phrase_without_a_separator():
    assert "Rex-Bella1987" in ranks("rex", "bella", "1987", most=5000)


def test_any_hints_give_distinct_guesses_that_can_be_passwords():
    rng = random.Random(20)
    for _ in range(5):
        alphabet = rng.choice(["aA1 !", "ßİŉǅ²٣", "漢字🙂\u200b\u0301", " \t", "0", "{}%\\$"])
        hints = checked("".join(rng.choices(alphabet, k=rng.choice([1, 2, 9, 64]))) for _ in range(rng.randint(1, 3)))
        texts = list(ranks(*hints, most=500))
        assert texts[: len(hints)] == list(hints)
        assert all(0 < len(text.encode()) <= 256 for text in texts)


def test_phrases_that_are_all_too_long_are_given_up(monkeypatch):
    monkeypatch.setattr(order, "MOST_GUESSES", 1000)
    texts = list(order.guesses([letter * 256 for letter in "abcdefgh"], YEAR))
    assert len(texts) == 1000 and max(map(len, texts)) == 256


def test_other_guesses_need_another_version():
    """A finished search is not repeated while `order.VERSION` stays the same."""
    texts = [*ranks(HINTS[0], most=200_000), *ranks(*WORDS, most=100_000)]
    assert (order.VERSION, hashlib.sha256("\n".join(texts).encode()).hexdigest()[:12]) == (1, "47330d1bba9b")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_file_of_hints_is_read_however_it_is_saved(tmp_path, encoding, end):
    (path := tmp_path / "hints").write_bytes(end.join(["Grüße ", "", "  ", "#1 fan"]).encode(encoding))
    assert read_hints(str(path)) == ["Grüße ", "#1 fan"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"ok\nsecret\xfc\n", "line 2: the hint is not in UTF-8"), (b"secret" * 50, "256 bytes"), (b"\n \n", "no hints")],
)
def test_a_bad_file_of_hints_is_refused_without_quoting_it(tmp_path, content, cause):
    (path := tmp_path / "hints").write_bytes(content)
    with pytest.raises(InputError, match=cause) as caught:
        read_hints(str(path))
    assert "secret" not in str(caught.value)
