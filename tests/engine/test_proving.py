"""What becomes of a hit whose target has an exact check of its own, or more than one row."""

from pathlib import Path

import pytest
from passlib.hash import des_crypt
from running import crack, md5, write

from keysift.errors import Unprovable
from keysift.events import Candidate, Found, Outcome
from keysift.inputs.locked.lock import Lock
from keysift.job import Job
from keysift.jobs.targets import Targets

LINE = des_crypt.using(salt="ab").hash("password").encode()  # every word below gets past its kernel
WORDS = ["password1", "password2", "password3", "password1"]


@pytest.fixture
def locked(monkeypatch):
    def make(prove):
        monkeypatch.setattr(
            "keysift.inputs.accounts.readers.locked.locks_of",
            lambda *_: [Lock("descrypt", LINE, prove, hint="try harder")],
        )
        return crack(write("box", ["x"]), write("words", WORDS), use_potfile=True, potfile="pot")

    return make


def test_refused_hits_are_no_fault_and_hide_no_later_one(locked):
    asked = []
    result = locked(lambda password: asked.append(password) or password == b"password2")
    assert [(event.hash, event.canonical, event.password) for event in result.of(Found)] == [
        (b"box", LINE, b"password2")
    ]
    assert (asked, result.notices) == ([b"password1", b"password2"], "")
    assert Targets(Job("box", potfile="pot"), print).hints() == []


def test_what_cannot_be_proven_is_a_candidate_once(locked):
    def prove(_):
        raise Unprovable("it needs a decoder")

    entry = Path(write("pot", [LINE + b":password1"])).read_bytes()
    result = locked(prove)
    assert [event.found.password.decode() for event in result.of(Candidate)] == WORDS[:3]
    assert (result.passwords, result.done.outcome, Path("pot").read_bytes()) == ([], Outcome.EXHAUSTED, entry)
    assert Targets(Job("box", potfile="pot"), print).hints() == ["try harder"]


@pytest.mark.parametrize("salt", [b"x", b"x  "])
def test_the_potfile_knows_either_reading_of_a_salt(salt):
    files = write("hashes", [md5(b"oak" + salt) + ":x  "]), write("words", ["oak"])
    runs = [crack(*files, mode="10", use_potfile=True, potfile="pot") for _ in range(2)]
    assert [[event.known for event in run.of(Found)] for run in runs] == [[False], [True]]
