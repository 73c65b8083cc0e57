"""Private, durable and locked files. What is imitated here is real when the tests run on that system."""

import errno
import json
import os
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
from running import crack, md5, write
from systems import is_private, needs_posix

import keysift
from keysift.events import Outcome
from keysift.paths import replace_file
from keysift.store.appended_file import AppendedFile
from keysift.store.checkpoint import Session
from keysift.store.locks import lock
from keysift.store.potfile import Potfile
from keysift.system import files


@pytest.fixture
def held_open(monkeypatch):
    """Gives a function that opens a file as another program would. Off Windows, its refusals are imitated."""
    held = []

    def refusing(action):
        def attempt(*paths):
            if any(not file.closed and os.path.abspath(file.name) == os.path.abspath(paths[-1]) for file in held):
                error = PermissionError(errno.EACCES, "Access is denied")
                error.winerror = files.ACCESS_DENIED
                raise error
            action(*paths)

        return attempt

    def hold(path):
        held.append(open(path, "rb"))  # noqa: SIM115
        return held[-1]

    if sys.platform != "win32":
        imitation = vars(os) | {"replace": refusing(os.replace), "unlink": refusing(os.unlink)}
        monkeypatch.setattr(files, "os", SimpleNamespace(**imitation))
    monkeypatch.setattr(files, "PATIENCE", 0.05)
    yield hold
    for file in held:
        file.close()


def test_a_file_is_private_before_anything_is_written():
    with open("secret", "xb", opener=files.open_private) as file:
        assert is_private("secret")
        file.write(b"a\nb\x1a")
    assert Path("secret").read_bytes() == b"a\nb\x1a"
    with pytest.raises(FileExistsError):
        open("secret", "xb", opener=files.open_private)  # noqa: SIM115
    with pytest.raises(FileNotFoundError):
        files.open_private("no folder/secret", os.O_RDWR)


def test_what_is_replaced_or_added_to_is_private():
    replace_file(Path(write("report", ["old"])), b"new", durable=True)
    for line in (b"one\n", b"two\n"):
        AppendedFile(Path("out"), "the results").append(line)
    assert is_private("report") and is_private("out")
    assert (Path("report").read_bytes(), Path("out").read_bytes()) == (b"new", b"one\ntwo\n")
    AppendedFile(Path(os.devnull), "the results").prepare().append(b"gone\n")


def test_replacing_waits_for_a_brief_reader(held_open):
    threading.Timer(0.1, held_open(write("report", ["old"])).close).start()
    replace_file(Path("report"), b"new", patience=60)
    assert Path("report").read_bytes() == b"new"


def test_a_file_that_stays_open_is_unchanged(held_open):
    held_open(write("report", ["old"]))
    with pytest.raises(files.InUse, match="another program has it open"):
        replace_file(Path("report"), b"new")
    assert os.listdir() == ["report"] and Path("report").read_bytes() == b"old\n"


def test_an_open_checkpoint_is_mentioned_once_and_catches_up(held_open):
    session, said = Session.claim(path := Path("state")), []
    session.notify = said.append
    session.write("keysift test", 1, SimpleNamespace(step=0))
    with held_open(path):
        for step in (1, 2):
            session.write("keysift test", 1, SimpleNamespace(step=step))
    assert len(said) == 1 and json.loads(path.read_bytes())["step"] == 0
    session.write("keysift test", 1, SimpleNamespace(step=3))
    session.close()
    assert json.loads(path.read_bytes())["step"] == 3


def test_an_open_checkpoint_does_not_end_a_job(held_open):
    held_open(write("state", []))
    result = crack(md5(b"oak"), write("words", ["elm", "oak"]), mode="md5", session=Path("state"))
    assert result.done.outcome == Outcome.CRACKED and "another program has it open" in result.notices


def test_an_open_report_gets_a_neighbour(held_open):
    held_open(write("audit.csv", ["last month"]))
    write("audit-2.csv", ["not ours"])
    Path("accounts").write_bytes(b"ann:500:aad3b435b51404eeaad3b435b51404ee:31d6cfe0d16ae931b73c59d7e0c089c0:::\n")
    events = []
    keysift.audit("accounts", seconds=60, report="audit.csv", on_event=events.append)
    assert any("audit-3.csv" in getattr(event, "text", "") for event in events)
    assert b"ann" in Path("audit-3.csv").read_bytes() and is_private("audit-3.csv")
    assert (Path("audit.csv").read_bytes(), Path("audit-2.csv").read_bytes()) == (b"last month\n", b"not ours\n")


def test_a_lock_waits_and_keeps_no_reader_out():
    first, second = (files.open_private(write("pot", ["line"]), os.O_RDWR) for _ in range(2))
    assert lock(first, wait=False) and not lock(second, wait=False)
    assert Path("pot").read_bytes() == b"line\n"
    (waiter := threading.Thread(target=lock, args=(second,), kwargs={"wait": True})).start()
    waiter.join(12 if sys.platform == "win32" else 0.1)  # there, the C library's own lock gives up after ten seconds
    assert waiter.is_alive()
    os.close(first)
    waiter.join()
    os.close(second)


def test_a_password_found_during_a_rewrite_is_kept():
    potfile = Potfile(write("pot", ["a:1", "b:2"]))
    finder = threading.Thread(target=Potfile("pot").append, args=([(b"c", b"3")],))

    def without_the_first():
        rest = Path("pot").read_bytes()[4:]
        finder.start()
        finder.join(0.2)
        return rest

    potfile.replace(without_the_first)
    finder.join()
    assert Path("pot").read_bytes() == b"b:2\nc:3\n"


@needs_posix
@pytest.mark.parametrize(("refusal", "calls"), [(None, ["full"]), (errno.ENOTSUP, ["full", "fsync"]), (errno.EIO, [])])
def test_macos_is_asked_to_empty_the_drives_cache(monkeypatch, refusal, calls):
    made = []

    def control(_, request):
        made.append(request)
        if refusal:
            raise OSError(refusal, os.strerror(refusal))

    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr("fcntl.F_FULLFSYNC", "full", raising=False)
    monkeypatch.setattr("fcntl.fcntl", control)
    monkeypatch.setattr(os, "fsync", lambda _: made.append("fsync"))
    if calls:
        replace_file(Path("state"), b"new", durable=True)
        assert made == calls
    else:
        with pytest.raises(OSError, match="Input/output"):
            replace_file(Path("state"), b"new", durable=True)


def test_linux_starts_without_other_systems_libraries():
    program = "import sys, keysift.cli.main, keysift.jobs.crack_job as _, keysift.backends.cpu as c; c.describe()"
    program += "; assert sys.platform != 'linux' or not {'psutil', 'mslex'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
