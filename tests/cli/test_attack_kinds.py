"""The table of attack kinds is all that the command line knows of them."""

import json
import subprocess
import sys

import pytest
from running import md5, write

from keysift.cli.main import main
from keysift.inputs.candidates import kinds

NO_MASK = 0xFFFFFFFF


@pytest.fixture(autouse=True)
def files(home, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    write("hashes", [md5(b"absent")]), write("left", ["oak"]), write("right", ["elm"]), write("rules", ["u"])


def test_kinds_differ_in_number_and_name():
    assert len({kind.number for kind in kinds.KINDS}) == len({kind.name for kind in kinds.KINDS}) == len(kinds.KINDS)


@pytest.mark.parametrize(
    ("attack", "mode", "base", "modifier", "mask_length"),
    [
        ("-a0 left", 1, "left", None, NO_MASK),
        ("-a0 left -r rules", 2, "left", "rules", NO_MASK),
        ("-a1 left right", 7, "left", "right", NO_MASK),
        ("-a3 ?d?d", 9, "?d?d", None, 2),
        ("-a3 -1 ab ?1", 10, "?1", None, 1),
        ("-a6 left right ?d", 11, "left", "?d", 1),
        ("-a7 ?d?d left", 13, "left", "?d?d", 2),
        ("-a9 left", 1, "left", None, NO_MASK),
    ],
)
def test_the_status_describes_each_kind(capsys, attack, mode, base, modifier, mask_length):
    assert main(["-m0", "hashes", *attack.split(), "--status", "--status-json", "--backend=cpu"]) == 1
    guess = json.loads(capsys.readouterr().out.splitlines()[-1])["guess"]
    shown = [guess[f"guess_{name}"] for name in ("mode", "base", "mod", "mask_length")]
    assert shown == [mode, base, modifier, mask_length]


def test_a_new_kind_is_one_entry(capsys, monkeypatch):
    new = kinds.AttackKind(
        42, "new", "a new kind", "attack.build_mask", (), lambda _: 0, "a mask", 1, wordlists=kinds.NO_OPERAND
    )
    monkeypatch.setattr(kinds, "KINDS", (*kinds.KINDS, new))
    assert main(["--stdout", "-a42", "x?d"]) == 0
    assert sorted(capsys.readouterr().out.split()) == [f"x{digit}" for digit in range(10)]
    for words, message in (
        (["-a42"], "-a 42 needs a mask"),
        (["-a42", "x", "-j", "u"], "-j has no use in -a 42; it is for -a 0, 1, 6, 7, 9"),
        (["-a43"], "9 (association), 42 (new)"),
    ):
        assert main(["--stdout", *words]) == 255
        assert message in capsys.readouterr().err


@pytest.mark.parametrize(("option", "answer"), [("--help", "7 mask + words"), ("--atack-mode", "unrecognized")])
def test_help_and_a_mistyped_option_need_no_numpy(option, answer):
    run = subprocess.run([sys.executable, "-Ximporttime", "-m", "keysift", option], capture_output=True, text=True)
    assert answer in " ".join((run.stdout + run.stderr).split())
    assert "candidates.kinds" in run.stderr and "numpy" not in run.stderr
