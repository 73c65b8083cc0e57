"""What the audit makes of cracked passwords, without hashing anything."""

import itertools
import random

import pytest

from keysift.attacks.grammar import default
from keysift.attacks.grammar.attack import GrammarAttack
from keysift.attacks.grammar.brute_force import markov_families
from keysift.attacks.grammar.fragments import fragment_families
from keysift.attacks.grammar.grammar import Grammar
from keysift.attacks.grammar.training import train
from keysift.attacks.rules.attack import Rules
from keysift.attacks.rules.tiers import rule_file
from keysift.attacks.words import WordAttack
from keysift.auditing.plan import vocabulary
from keysift.auditing.plan.learnt import attacks
from keysift.auditing.plan.learnt.rules import one_edit, word_and_rule
from keysift.auditing.plan.word_sources import MemoryWords
from keysift.native.strings import Strings

WORDS = ["zorblat", "quaxwell", "vrenmik", "oltrapu", "skivvol", "dwemlor"]
HABITS = [f"#{word.title()}_{number}x".encode() for word, number in zip(WORDS, range(71, 77), strict=True)]
AWKWARD = [b"", b"\xff\xfe", b"a\0b", b"x" * 200, "пароль1".encode(), "🙂🙂🙂abc".encode(), b" ", b"a\nb"]


@pytest.fixture
def few_words(monkeypatch):
    """Puts a few words in the place of zxcvbn's lists."""
    common, words = ["password", "dragon", "letmein1", "123456"], ["mary", "harbour"]
    monkeypatch.setattr(vocabulary, "common", lambda: common)
    monkeypatch.setattr(vocabulary, "dictionary", lambda: words)
    monkeypatch.setattr(default, "default_model", lambda: train(dict.fromkeys([*common, *words], 1)))


def first(attack, count):
    """Return about so many of the first candidates."""
    made = []
    for window in attack.windows(0):
        items = range(window.start, window.stop)[: (count - len(made)) // window.steps + 1]
        made += itertools.chain.from_iterable(window.candidates(items, range(window.steps)))
        if len(made) >= count:
            break
    return made


def of_families(families):
    return GrammarAttack(Grammar.of_families(list(families), {}))


def with_rules(words, rules):
    return first(WordAttack(MemoryWords(Strings.of(words)), [rules]), 10**6)


def test_a_rule_makes_the_password_of_its_word():
    assert word_and_rule(b"Dr@g0n24!")[0] == b"dragon"
    assert word_and_rule(b"123456") is None
    chance = random.Random(1)
    for _ in range(300):
        password = bytes(chance.choices(b"aoesAOZ@0$41 \\\xc3\xa9\n\0", k=chance.randrange(3, 14)))
        if parsed := word_and_rule(password):
            assert with_rules([parsed[0]], Rules([rule_file([parsed[1]])])) == [password]


def test_one_edit():
    assert {b"zorbxat", b"zor_blat", b"zrblat", b"zOrblat", b"zobrlat"} <= set(with_rules([b"zorblat"], one_edit()))


def test_fragments_are_every_beginning_with_every_end_and_cut_no_character():
    passwords = ["märlin77", "xxtigerxx", "é"]
    two, three = fragment_families(dict.fromkeys(passwords, 1))
    heads = {each[:cut] for each in passwords for cut in range(1, len(each) + 1)}
    tails = {each[cut:] for each in passwords for cut in range(len(each))}
    assert sorted(first(of_families([two]), 10**6)) == sorted((a + b).encode() for a in heads for b in tails)
    assert {"märlinxx".encode(), b"xxtiger77"} <= set(first(of_families([two]), 10**6))
    assert "ärli".encode() in set(three.lists[1].strings)


def test_brute_force_follows_its_examples_and_repeats_nothing():
    chance = random.Random(2)
    made_up = ["".join(chance.choice("kz") + chance.choice("uo") for _ in range(4)) + "7" for _ in range(150)]
    unseen = {"".join(each) + "7" for each in itertools.product(["ku", "ko", "zu", "zo"], repeat=4)} - set(made_up)
    candidates = first(of_families(markov_families(made_up, 1 << 12)), 20_000)
    assert {each.encode() for each in unseen} <= set(candidates)
    assert len(set(candidates)) == len(candidates) and min(map(min, candidates)) >= ord(" ")


def test_long_numbers_keep_their_beginning():
    family = next(markov_families(["07700123456", "07700987654", "07713555555"], 1 << 12))
    assert next(iter(family.lists[0].strings)) == b"07700"
    assert [len(each) for each in family.lists[1:]] == [1000, 1000]


@pytest.mark.parametrize(
    ("make", "expected", "within"),
    [
        (attacks.rules, b"#Dragon_73x", 1000),
        (attacks.fragments, b"#Zorblat_76x", 10_000),
        (attacks.grammar, b"#Vrenmik_71x", 50_000),
    ],
)
@pytest.mark.usefixtures("few_words")
def test_a_habit_leads_to_a_password_that_was_not_seen(make, expected, within):
    assert expected in first(make(attacks.Examples([*HABITS, *AWKWARD], [["müller"]], "utf-8", 1 << 12)), within)


def test_the_mask_of_a_habit_comes_first_with_its_likeliest_characters():
    chance = random.Random(3)
    passwords = [f"{chance.randrange(100):02}Q{chance.randrange(100):02}Z!".encode() for _ in range(60)]
    (window, *others) = attacks.masks(attacks.Examples([*passwords, *AWKWARD], [], "utf-8", 1 << 12)).windows(0)
    positions = window.head.positions + window.tail.positions
    assert [len(each) for each in positions] == [10, 10, 26, 10, 10, 26, 33]
    assert set(positions[2][:2]) == {b"Q", b"Z"} and positions[6][0] == b"!"
    assert len(others) > 100


@pytest.mark.usefixtures("few_words")
def test_the_same_passwords_give_the_same_orders():
    """A stored round is made again on a restore. If this must change, raise VERSION in plan/learnt/steps.py."""
    examples = attacks.Examples([*HABITS, *AWKWARD, b"07700123456"], [["müller"]], "utf-8", 1 << 12)
    makers = attacks.fragments, attacks.markov, attacks.rules, attacks.grammar, attacks.masks
    assert [make(examples).order.split()[-1] for make in makers] == [
        "7592e318dd2afdf7",
        "77f14d8a8f239885",
        "cf4f4f04a5c4ed41",
        "508ba81eb743786c",
        "04832465152a060b",
    ]
