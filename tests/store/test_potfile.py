import os
import subprocess
from pathlib import Path

import pytest
from running import COMMAND, command, crack, md5, write, write_words
from systems import is_private, needs_linux

from keysift.events import Found
from keysift.store.potfile import spell

POT = {"potfile": "pot", "use_potfile": True}


@pytest.mark.parametrize(
    ("password", "spelled"),
    [
        ("Grüße ".encode(), None),
        (b"", None),
        (b"$HEX[zz]", None),
        (b"a:b", b"$HEX[613a62]"),
        (b"\xe9", b"$HEX[e9]"),
        (b"a\tb", b"$HEX[610962]"),
        ("\u0085".encode(), b"$HEX[c285]"),
        (b"$HEX[41]", b"$HEX[244845585b34315d]"),
    ],
)
def test_passwords_are_spelled_as_hashcat_does_and_read_back(password, spelled):
    assert spell(password) == (spelled or password)
    crack(md5(password).upper(), write_words("words", [password]), mode="md5", **POT)
    assert Path("pot").read_bytes() == b"%b:%b\n" % (md5(password).encode(), spelled or password)
    assert is_private("pot")
    again = crack(md5(password), write("words", ["other"]), mode="md5", **POT)
    assert [(event.password, event.known) for event in again.of(Found)] == [(password, True)]


def test_an_entry_counts_only_for_a_format_that_it_verifies_against():
    write("pot", [f"{md5(b'oak')}:oak", f"{md5(b'oak')}:wrong", f"{md5(b'elm')}:wrong"])
    hashes, words = write("hashes", [md5(b"oak"), md5(b"elm")]), write("words", ["ash"])
    assert crack(hashes, words, mode="md5", **POT).passwords == [b"oak"]
    assert crack(hashes, words, mode="ntlm", **POT).passwords == []


def test_a_torn_last_line_harms_nothing():
    Path("pot").write_text(f"{md5(b'oak')}:oak\n{md5(b'maple7')}:map")
    hashes = write("hashes", [md5(b"oak"), md5(b"maple7")])
    result = crack(hashes, write("words", ["maple7"]), mode="md5", **POT)
    assert [(event.password, event.known) for event in result.of(Found)] == [(b"oak", True), (b"maple7", False)]
    assert crack(hashes, write("words", []), mode="md5", **POT).passwords == [b"maple7", b"oak"]


def test_two_runs_share_a_potfile(home):
    lists = [[b"%b%05d" % (letter, n) for n in range(20_000)] for letter in (b"a", b"b")]
    commands = [
        [*COMMAND, "-m0", "-a3", write(f"h{n}", map(md5, words)), "ab"[n] + "?d" * 5] for n, words in enumerate(lists)
    ]
    processes = [subprocess.Popen(words, stdout=subprocess.DEVNULL) for words in commands]
    assert [process.wait() for process in processes] == [0, 0]
    lines = sorted((home / "keysift.potfile").read_bytes().splitlines())
    assert lines == sorted(md5(word).encode() + b":" + word for words in lists for word in words)


@needs_linux
def test_a_full_disk_is_a_loud_error_and_loses_nothing():
    os.symlink("/dev/full", "pot")
    run = command("--potfile-path=pot", md5(b"oak"), write("words", ["oak"]), status=255)
    assert run.stdout == b"" and "pot: can't write the potfile: No space left on device" in run.errors
    os.unlink("pot")
    assert command("--restore", status=0).stdout.endswith(b":oak\n")
