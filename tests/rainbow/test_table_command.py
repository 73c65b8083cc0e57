"""`keysift table`, as its users run it."""

import os
import random
import subprocess
import time
from pathlib import Path

import pytest
from running import COMMAND, command, md5, write
from systems import is_private
from table_model import Model
from tabling import STORED

from keysift.cli.main import main

NTLM = STORED / "version-1-ntlm.table"


def of(process, kind):
    return [event for event in process.events if event["event"] == kind]


def test_build_then_look_up(home):
    built = command("table", "build", "-m", "0", "-o", "pins", "?d?d?d?d", "--coverage", "90%", "--json", status=0)
    assert [event["event"] for event in built.events] == ["forecast", "table", "done"]
    assert abs(of(built, "forecast")[0]["bytes"] / os.path.getsize("pins") - 1) < 0.1
    for words in ("Predicted build time", "Predicted lookup time", "mask attack"):
        assert words in built.errors
    assert "quicker" in built.errors and is_private("pins")
    assert command("table", "info", "--verify", "pins", "--json", status=0).events == of(built, "table")

    held = random.Random(1).sample(sorted(Model("pins").held()), 5)
    write("hashes", [*map(md5, held), md5(b"outside"), "$1$salt$qJH7.N4xYta3aEG/dfqo/0"])
    first = command("table", "lookup", "pins", "hashes", "--json", status=1)
    assert sorted(bytes.fromhex(event["password_hex"]) for event in of(first, "found")) == sorted(held)
    assert [event["line"] for event in of(first, "skipped")] == [7]
    assert of(first, "done")[0]["coverage"] == of(built, "table")[0]["coverage"]
    assert "Not in this table: 1 hash. Its coverage is 9" in first.errors
    assert "exhausted" not in (first.errors + first.stdout.decode()).lower()
    assert len((home / "keysift.potfile").read_bytes().splitlines()) == 5
    again = command("table", "lookup", "pins", md5(held[0]), "--json", status=0)
    assert [event["known"] for event in of(again, "found")] == [True]


def test_pwdump_from_standard_input_to_a_file():
    password = min((model := Model(NTLM)).held())
    digest, blank = model.hash(password).hex(), "aad3b435b51404eeaad3b435b51404ee"
    dump = f"ann:1001:{blank}:{digest}:::\nbob:1002:{'1' * 32}:{digest.upper()}:::\n".encode()
    options = "--backend-vector-width", 8, "--json", "-o", "out"
    process = command("table", "lookup", NTLM, "-", *options, input=dump, status=0)
    assert [event["accounts"] for event in of(process, "found")] == [["ann", "bob"]]
    assert Path("out").read_bytes() == digest.encode() + b":" + password + b"\n"


def test_restoring_after_a_kill(home):
    """The builds are slow enough to be caught, and not one is run to its end."""
    arguments = ["table", "build", "-m", "md5", "-o", "big", "?l" * 7, "--session", "big", "--threads", "1"]
    journal, process = Path("big.partial/chains"), subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.DEVNULL)
    try:
        while process.poll() is None and not (journal.exists() and journal.stat().st_size > 100_000):
            time.sleep(0.02)
    finally:
        process.kill()
        process.wait()
    for again in (arguments, ["--restore", "--session", "big"], ["table", "build", "--restore", "-o", "big"]):
        restored = command(*again, "--json", "--runtime", 0.01, status=4)
        assert of(restored, "forecast")[0]["restored"] > 0 and "To go on" in restored.errors


def test_a_dry_run_writes_nothing(home):
    process = command("table", "build", "-m", "md5", "?l" * 7, "--dry-run", "--json", status=0)
    assert of(process, "forecast")[0]["keyspace"] == 26**7 and of(process, "done")[0]["tested"] == 0
    assert not os.listdir()


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("", "one of build, lookup and info"),
        ("build ?d", "needs -m MODE, -o FILE and one mask"),
        ("build -m md5 -o t ?d ?l", "one mask"),
        ("build -m md5 -o t two.hcmask", "it has 2 masks"),
        ("build -m md5 -o t ?x", "no charset"),
        ("build -m md5 -o t --coverage 1 ?d", "from 0.01 to 0.9999"),
        ("build -m md5 -o t --coverage nan ?d", "from 0.01 to 0.9999"),
        ("build -m md5 -o t --chain-length 101 ?d?d?d?d", "from 16 to 100"),
        ("build -m md5 -o t -i ?d", "unrecognized arguments: -i"),
        ("build -m md5 -o no/t ?d", "no/t: can't write the table: "),
        ("build -m md5 -o . ?d", "overwrites nothing"),
        ("build --restore", "no unfinished table"),
        ("build --restore -o t", "no unfinished table"),
        ("build --restore -m md5 -o t ?d", "no unfinished table"),
        ("lookup hashes", "needs the table's FILE, then a TARGET"),
        ("lookup absent hashes", "absent: No such file"),
        ("lookup hashes table", "hashes: not a keysift table"),
        ("lookup table hashes -m md5", "is a table for ntlm"),
        ("lookup table hashes -o table", "table is an input"),
        ("lookup table hashes --potfile-path hashes", "hashes is an input"),
        ("lookup table two.hcmask", "no usable hash"),
    ],
)
def test_refusals(line, said, capsys, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    write("two.hcmask", ["?d", "?l"])
    write("hashes", ["0" * 32])
    Path("table").write_bytes(NTLM.read_bytes())
    assert main(["table", *line.split()]) == 255
    assert said in capsys.readouterr().err
    assert not Path("t").exists() and not Path("t.partial").exists()
