"""`checkpoint` and `restore` in the Python API."""

import os
import threading
from pathlib import Path

import pytest
from running import command, md5, write
from systems import needs_posix

import keysift
from keysift import InputError, Outcome, StorageError
from keysift.store import checkpoint

OPTIONS = {"format": "md5", "backend": "cpu", "checkpoint": "job"}
HASHES = [md5(b"oak1"), md5(b"elm1"), md5(b"absent")]


def cancelled():
    (cancel := threading.Event()).set()
    return cancel


def left():
    return checkpoint.read(Path("job")).left["md5"]


def test_a_restore_goes_on_where_the_call_stopped():
    def watch(event):
        if isinstance(event, keysift.Progress) and left().cursor:
            cancel.set()

    cancel = threading.Event()
    result = keysift.crack(HASHES, mask="?a" * 12, **OPTIONS, on_event=watch, cancel=cancel)
    assert result.outcome == Outcome.INTERRUPTED
    before = left().cursor
    keysift.crack(HASHES, mask="?a" * 12, **OPTIONS, restore=True, cancel=cancelled())
    assert left().cursor >= before > 0


@pytest.mark.parametrize("rules", [["$1"], "likely"])
def test_lists_are_restored_in_any_folder_and_never_written(rules, monkeypatch):
    options = OPTIONS | {"checkpoint": (path := Path("job").absolute()), "rules": rules}
    first = keysift.crack(HASHES, ["oak", "elm"], **options, cancel=cancelled())
    assert not any(secret in path.read_text() for secret in ("oak", HASHES[0]))
    assert not any("To go on" in notice for notice in first.notices)
    os.mkdir("elsewhere"), monkeypatch.chdir("elsewhere")
    result = keysift.crack(HASHES, ["oak", "elm"], **options, restore=True)
    assert (result.outcome, sorted(each.password for each in result.found)) == (Outcome.EXHAUSTED, [b"elm1", b"oak1"])
    with pytest.raises(StorageError, match="no such checkpoint"):
        keysift.crack(HASHES, ["oak", "elm"], **options, restore=True)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"wordlist": ["ash"]}, "<wordlist> has changed"),
        ({"target": HASHES[1:]}, "<target> has changed"),
        ({"rules": "likely"}, "its rules can't change"),
        ({"format": "ntlm"}, "its format can't change"),
        ({"checkpoint": None}, "restore needs the checkpoint"),
        ({"potfile": False}, "checkpoint needs a potfile"),
    ],
)
def test_another_job_is_refused_and_the_checkpoint_stays(changes, message):
    call = OPTIONS | {"target": HASHES, "wordlist": ["oak1"]}
    keysift.crack(**call, cancel=cancelled())
    saved = Path("job").read_bytes()
    with pytest.raises(InputError, match=message):
        keysift.crack(**call | changes, restore=True)
    assert Path("job").read_bytes() == saved


@needs_posix
def test_the_command_line_restores_a_calls_checkpoint():
    keysift.crack(write("hashes", HASHES), write("words", ["oak1"]), **OPTIONS, cancel=cancelled())
    assert Path("job").stat().st_mode & 0o777 == 0o600
    events = command("--restore", "--restore-file-path=job", "--json", status=1).events
    assert [event["password_hex"] for event in events if event["event"] == "found"] == [b"oak1".hex()]


def test_a_checkpoint_replaces_no_other_file():
    with pytest.raises(StorageError, match="it is not a checkpoint"):
        keysift.crack(HASHES, write("job", ["oak1"]), **OPTIONS)


def test_an_audit_is_restored(monkeypatch):
    def watch(event):
        if isinstance(event, keysift.Found):
            cancel.set()

    accounts, cancel = [f"ann:{md5(b'Acme')}", f"bob:{md5(bytes(9))}"], threading.Event()
    options = OPTIONS | {"checkpoint": Path("job").absolute(), "words": ["Acme"]}
    first = keysift.audit(accounts, **options, on_event=watch, cancel=cancel)
    os.mkdir("elsewhere"), monkeypatch.chdir("elsewhere")
    second = keysift.audit(accounts, **options, restore=True, cancel=cancelled())
    assert second.seconds > first.seconds
    assert [each.found_by for each in second.accounts] == [each.found_by for each in first.accounts]
    assert keysift.audit(accounts, **options, restore=True, no_guess=True).summary.cracked == 1
    with pytest.raises(InputError, match="<words> has changed"):
        keysift.audit(accounts, **options | {"words": ["Other"]}, restore=True)
    with pytest.raises(InputError, match="no_guess writes no checkpoint"):
        keysift.audit(accounts, **options, no_guess=True)
