"""Rules on the candidates of masks, joins and the grammar."""

import pytest
from running import crack, md5, restore, write
from spelling import attack_of, printed

import keysift
from keysift.events import Found
from keysift.inputs.candidates import ruled

ATTACKS = {1: ("left", "right"), 3: ("?d?d?d?d?d?d", "x?l"), 6: ("left", "?d?l"), 7: ("?l", "right")}


@pytest.fixture(autouse=True)
def files():
    write("left", ["oak", "", "Elm"]), write("right", map(str, range(41))), write("rules", ["c $!", "r"])


def by_the_rules(words):
    return [result for word in words for result in (word.capitalize() + b"!", word[::-1])]


@pytest.mark.parametrize("number", ATTACKS)
def test_each_candidate_meets_each_rule_from_any_start(number, monkeypatch):
    monkeypatch.setattr(ruled, "MOST_EXPANDED", 70_001 if number == 3 else 37)
    plain = printed(*ATTACKS[number], attack=number)
    options = {"attack": number, "rules": ("rules",)}
    attack = attack_of(*ATTACKS[number], **options)
    assert attack.keyspace() == len(plain) and attack.estimate(3, 10) == 14
    for skip in (0, 1, 37, len(plain) - 30):
        assert printed(*ATTACKS[number], skip=skip, stop=skip + 90, **options) == by_the_rules(plain[skip : skip + 90])


def test_a_far_place_in_a_mask_is_reached_at_once():
    options = {"attack": 3, "rules": ("rules",), "markov": False, "skip": 10**25 - 1}
    assert printed("?d" * 25, **options) == [b"9" * 25 + b"!", b"9" * 25]


def test_a_job_its_origins_and_its_restore(tmp_path):
    hashes = write("hashes", [md5(b"Oak7q!"), md5(b"a0mlE"), "0" * 32])
    options = {"attack": 6, "mode": "0", "rules": ("rules",)}
    origins = {(each.origin.word, each.origin.rule) for each in crack(hashes, "left", "?d?l", **options).of(Found)}
    assert origins == {(b"oak7q", b"c $!"), (b"Elm0a", b"r")}
    first = crack(hashes, "left", "?d?l", session=tmp_path / "saved", runtime=1e-9, **options)
    later = restore(tmp_path / "saved").passwords if (tmp_path / "saved").exists() else []
    assert {*first.passwords, *later} == {b"Oak7q!", b"a0mlE"}


def test_the_python_api():
    result = keysift.crack([md5(b"Ab7!")], mask="?l?l?d", rules="rules", format=0, backend="cpu", potfile=False)
    assert [each.password for each in result.found] == [b"Ab7!"]
