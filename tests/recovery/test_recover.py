"""Whole recoveries. Most are of one slow hash, so that they share a kernel."""

import base64
import hashlib
import itertools
import json
import os
import shutil
import subprocess
import threading
from datetime import date
from pathlib import Path

import pytest
from running import COMMAND, command, pbkdf2_line, write
from systems import is_private

import keysift
from keysift.cli.main import main
from keysift.engine.devices.proofs import Proofs
from keysift.engine.work.ledger import Box, Ledger
from keysift.recovery import outlook, steps
from keysift.recovery.guesses.order import guesses
from keysift.recovery.journal import Journal, digests_of
from keysift.recovery.kinds import CODE_PAGES, KINDS
from keysift.recovery.session import path_for
from keysift.recovery.spelling import is_plain, readings, spelled_out

STORED = Path(__file__).with_name("stored")


@pytest.fixture
def quick(monkeypatch):
    """Skips the measuring, and proves each tile at once, so that a test need not wait for guesses to count."""
    monkeypatch.setattr(outlook, "measured_rate", lambda *_: 1e6)
    monkeypatch.setattr(Proofs, "_proof_due", lambda _: True)


def locked(password, name="locked"):
    return write(name, [pbkdf2_line(password.encode(), b"salt", 5000)])


def recover(*arguments, **options):
    return keysift.recover(*arguments, **{"backend": "cpu", "seconds": 300} | options)


def tried(file):
    records = map(json.loads, path_for(file).with_suffix(".hints").read_text().splitlines())
    data = b"".join(base64.b64decode(record.get("tried", "")) for record in records)
    return [data[at : at + 8] for at in range(0, len(data), 8)]


def digest(text):
    return hashlib.blake2b(text.encode(), digest_size=8).digest()


def interrupted(file, hints):
    """Stops once more guesses are stored than before."""
    cancel, before = threading.Event(), len(tried(file)) if path_for(file).exists() else 0

    def watch(event):
        if isinstance(event, keysift.Progress) and len(tried(file)) > before:
            cancel.set()

    result = recover(file, hints, cancel=cancel, on_event=watch)
    assert result.outcome == keysift.Outcome.INTERRUPTED
    return result


def test_the_command_gives_the_outlook_and_spells_the_password_out(home):
    done = command("recover", locked("Ol1 vé2019"), "--hint", "Ol1 ve2019", "--backend", "cpu", status=0)
    assert all(words in done.errors for words in ("guesses a second", "In an hour", "In a day"))
    text = done.stdout.decode()
    assert "\n    Ol1 vé2019\n" in text
    assert all(name in text for name in ("capital letter O", "small letter L", "digit one", "space", "e with acute"))
    assert not list((home / "sessions").iterdir())  # the hints are gone

    outlook_event, found, unlock, last = command("recover", "locked", "--json", "--unlock", "out", status=0).events
    assert (outlook_event["event"], unlock["path"], last["status"], last["tested"]) == ("outlook", None, 0, 0)
    assert (bytes.fromhex(found["password_hex"]).decode(), found["known"]) == ("Ol1 vé2019", True)


def test_more_hints_repeat_no_guess_and_are_kept_as_secrets(home, quick):
    first = interrupted(locked("TulipOtter1"), ["otter"])
    earlier = tried("locked")
    assert digest("otter") in earlier and f"{len(earlier):,} guesses" in "".join(first.ruled_out)
    assert set(map(is_private, (home / "sessions").iterdir())) == {True}

    os.rename("locked", "moved")
    interrupted("moved", ["badger"])
    assert digest("badger") in (every := tried("moved")) and len(set(every)) == len(every)

    assert recover("moved", ["tulip"]).passwords == (b"TulipOtter1",)  # with a hint of the first run


def test_a_ledger_shows_only_proven_guesses_as_tried():
    texts = [text.encode() for text in itertools.islice(guesses(["otter"], 2026), 12)]
    earlier = digests_of(texts[1:3]).copy()
    earlier.sort()
    source = steps.UntriedGuesses(steps.Guesses(["otter"], 2026, ()), range(steps.BEFORE_THE_PLAN), earlier)
    left = [texts[0], *texts[3:]]
    assert list(next(source.chunks()))[:10] == left
    running = Box(range(2, 5), range(1), range(1))
    assert list(source.newly_done(Ledger(6, issued=[running]))) == list(digests_of([*left[:2], left[5]]))
    assert list(source.newly_done(Ledger(7))) == list(digests_of([*left[2:5], left[6]]))


def test_an_archive_gets_each_guess_in_the_old_code_pages_too():
    words, _ = next(steps.Guesses(["Grüße"], 2026, CODE_PAGES).between(0, steps.BEFORE_THE_PLAN))
    assert list(words)[:3] == ["Grüße".encode(each) for each in ("utf-8", "cp850", "cp1252")]


def test_it_goes_on_with_the_plan_and_can_keep_nothing(home, quick):
    assert recover(locked("password"), store=False).passwords == (b"password",)
    assert not home.exists() or not list(home.iterdir())


def test_a_password_that_was_not_saved_is_found_again(quick):
    write("two", [pbkdf2_line(word, b"salt", 5000) for word in (b"oTTER", b"kx8#Vq2!mmZ0")])
    for hints in (["Otter"], []):
        assert b"oTTER" in interrupted_without_potfile("two", hints).passwords


def interrupted_without_potfile(file, hints):
    cancel, found = threading.Event(), []

    def watch(event):
        found.extend([event] * isinstance(event, keysift.Found))
        if found and digest("OTTER") in tried(file):
            cancel.set()

    return recover(file, hints, potfile=False, cancel=cancel, on_event=watch)


@pytest.fixture
def version_1(home):
    shutil.copy(STORED / "version-1.hash", ".")
    (home / "sessions").mkdir(parents=True)
    for ending in (".hints", ".recovery"):
        shutil.copy(STORED / f"version-1{ending}", home / "sessions" / f"recover-b28cfea3aa1bd997{ending}")
    return home / "sessions" / "recover-b28cfea3aa1bd997.hints"


def test_version_1_opens_whole(version_1, quick):
    journal = Journal(version_1)
    assert journal.hints == ("Marigold", "2021") and digests_of([b"Marigold2021"]) in journal.tried("dd3860909bb7504a")
    (cancel := threading.Event()).set()
    assert "244 guesses" in "".join(recover("version-1.hash", cancel=cancel).ruled_out)


def test_a_torn_line_is_passed_over_and_a_newer_version_refused(version_1):
    version_1.write_bytes(version_1.read_bytes() + b'{"hints": ["ot')
    Journal(version_1).add_hints(["otter"])
    assert Journal(version_1).hints == ("Marigold", "2021", "otter")
    version_1.write_text(version_1.read_text().replace('"version": 1', '"version": 2'))
    with pytest.raises(keysift.StorageError, match="newer keysift"):
        Journal(version_1)


@pytest.mark.parametrize("how", [{"everything": True}, {"name": "recover-b28cfea3aa1bd997"}])
def test_hints_are_listed_and_removed_even_if_the_file_is_gone(version_1, home, how):
    write(home / "keysift.potfile", ["a:b"])
    assert [item.path for item in keysift.stored() if item.kind == "recovery"] == [str(version_1)]
    keysift.remove_stored(*filter(None, [how.get("name")]), everything="everything" in how)
    assert not list(version_1.parent.iterdir())


def test_restore_takes_the_latest_recovery_from_any_folder(quick):
    (cancel := threading.Event()).set()
    assert not recover(locked("oTTER"), ["Otter"], cancel=cancel).passwords
    assert command("recover", "--restore", "--quiet", cwd="/", status=0).stdout == b"oTTER\n"


def test_a_terminal_is_asked_for_hints():
    pty, fcntl, termios = map(pytest.importorskip, ("pty", "fcntl", "termios"))
    ours, theirs = pty.openpty()
    os.write(ours, b"\notter, tulip\n\n1987\n\n")
    done = subprocess.run(
        [*COMMAND, "recover", locked("TulipOtter1987"), "--backend", "cpu", "--time", "5m"],
        stdin=theirs,
        stderr=theirs,
        stdout=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        timeout=600,
    )
    shown = os.read(ours, 1 << 16)
    for descriptor in (ours, theirs):
        os.close(descriptor)
    assert done.returncode == 0 and b"TulipOtter1987" in done.stdout
    assert shown.index(b"guesses a second") < shown.index(b"What do you remember?")


def test_stdout_prints_the_guesses_in_order(capsysbinary):
    assert main(["recover", "--stdout", "--limit", "50", "--hint", "-Otter"]) == 0
    expected = itertools.islice(guesses(["-Otter"], date.today().year), 50)
    assert capsysbinary.readouterr().out.decode().splitlines() == list(expected)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "name the locked file"),
        (["missing"], "no such file"),
        (["."], "a folder"),
        (["notes"], "no kind of locked file"),
        (["notes", "--hint", "two", "words"], "its own --hint"),
        (["notes", "--unlock", "notes"], "overwrites nothing"),
        (["notes", "--unlock", "nowhere/out"], "a folder that exists"),
        (["notes", "--limit", "5"], "goes with --stdout"),
        (["--stdout"], "needs a --hint"),
        (["--stdout", "--hint", "a", "--json"], "--json has no effect"),
        (["--stdout", "--hint", "a\nb"], "line break"),
        (["--restore"], "no recovery to restore"),
    ],
)
def test_a_mistake_is_explained(capsys, words, cause):
    write("notes", ["nothing is locked here"])
    assert main(["recover", *words]) == 255
    assert cause in capsys.readouterr().err


def test_a_hopeless_outlook_is_said_first():
    slow, fast = (outlook.sentences(outlook.Outlook("a.docx", KINDS[0], speed)) for speed in (0.5, 3e7))
    assert "hopeless" in slow[0] and "one guess every 2 s" in slow[2] and "1,800 guesses" in slow[3]
    assert "hopeless" not in "".join(fast) and "30 million guesses a second" in fast[1]
    assert fast[3].endswith("up to 12 digits, or 8 small letters, or 6 characters of any kind.")


def test_what_could_be_mistaken_is_spelled_out():
    assert is_plain(b"Secret7!") and not is_plain(b"Secret ")
    assert spelled_out("ab  а".encode()) == [
        ("ab", ""),
        ("  ", "space, 2 times"),
        ("а", "cyrillic small letter a (U+0430)"),
    ]
    assert "cp866" in readings("пароль".encode("cp866"))["пароль"] and not readings("пароль".encode())
