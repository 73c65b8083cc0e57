"""The built-in tiers of rules, as `-r NAME` takes them."""

import datetime
import json
import os
from pathlib import Path

import pytest
from running import command, md5, write

import keysift
from keysift.attacks.rules.tiers import RuleTiers
from keysift.errors import InputError
from keysift.inputs.candidates.attack import load_attack
from keysift.inputs.candidates.rule_names import TIER_NAMES
from keysift.job import Job

YEAR = datetime.date.today().year
FIRST_IN = {
    "usual": f"pass Pass Pass123! pass{YEAR}",
    "likely": "P@ss pass007",
    "numbers": "Pass84",
    "endings": "Pass#42",
    "disguised": "P@$$1! 123pass",
    "both": "P@$$1984!",
}


def candidates(*rules, folder=""):
    write("words", ["pass"])
    attack, _ = load_attack(Job("", ("words",), rules=rules), folder, print)
    pieces = (piece for window in attack.windows(0) for piece in window.candidates(range(1), range(window.steps)))
    return [candidate.decode() for piece in pieces for candidate in piece]


def test_each_tier_goes_on_from_the_one_before():
    before = []
    for name in TIER_NAMES:
        made = candidates(name)
        assert made[: len(before)] == before
        assert set(FIRST_IN[name].split()) <= set(made) - set(before)
        before = made


def test_the_last_tier_has_every_rule_of_an_audit():
    tiers = RuleTiers(YEAR)
    every = (tiers.usual, tiers.likely, tiers.numbers, tiers.endings, tiers.disguises, tiers.both)
    texts = {tier.text(step).strip() for tier in every for step in range(tier.steps)}
    assert set(tiers.up_to("both").texts) == texts | {b":"}


def test_a_file_of_the_name_wins_but_a_folder_does_not():
    write("usual", ["$x"])
    os.mkdir("likely")
    assert candidates("usual") == ["passx"]
    assert {"passx", "P@ssx"} <= set(candidates("likely", "usual"))


def test_a_stored_job_keeps_its_year_and_its_files():
    write("usual", ["$x"])
    made = candidates("usual@2019", folder=os.getcwd())
    assert "Pass2019" in made and f"Pass{YEAR}" not in made
    with pytest.raises(InputError, match="likely: No such file"):
        candidates("likely", folder=os.getcwd())


def test_an_unknown_name_gets_the_known_ones():
    with pytest.raises(InputError, match=r"best64: No such file.*usual, likely"):
        candidates("best64")


def test_a_checkpoint_has_the_year_and_is_restored_elsewhere():
    write("hashes", [md5(b"never")])
    write("words", (f"word{number}" for number in range(300_000)))
    job = ["hashes", "words", "-m", "md5", "-r", "both", "--backend", "cpu", "--runtime", "0.001"]
    command(*job, "--restore-file-path", "saved", status=4)
    assert json.loads(Path("saved").read_bytes())["job"]["rules"] == [f"both@{YEAR}"]
    os.mkdir("elsewhere")
    command("--restore", "--restore-file-path", "../saved", cwd="elsewhere", status=4)


def test_the_python_api_takes_a_name():
    options = {"format": "md5", "potfile": False, "backend": "cpu"}
    result = keysift.crack([md5(b"Quorp123!")], ["quorp"], rules="usual", **options)
    assert [found.password for found in result.found] == [b"Quorp123!"]
    assert keysift.audit([md5(b"dragon")], rules="usual", **options).summary.cracked == 1


def test_a_mask_takes_a_name_too():
    attack, files = load_attack(Job("", ("?d",), attack=3, rules=("usual",)), "", print)
    assert (attack.estimate(0, None), files) == (10 * len(candidates("usual")), [])
