"""A file that any one of several locks opens."""

import hashlib
from dataclasses import replace

import pytest
from running import crack, pbkdf2_line, write

import keysift
from keysift.events import Found, Outcome
from keysift.inputs import locked
from keysift.inputs.locked.lock import Lock, Reader, any_of


def lock_for(password, line):
    return Lock("pbkdf2-sha256", line, prove=password.__eq__, remark=lambda _: f"lock {password.decode()}")


SHA1 = b"$pbkdf2-hmac-sha1$3.73616c74.%b" % hashlib.pbkdf2_hmac("sha1", b"c", b"salt", 3).hex().encode()
LOCKS = [lock_for(b"a", pbkdf2_line(b"a", b"one", 3)), lock_for(b"b", pbkdf2_line(b"b", b"two", 40))]
LOCKS.append(replace(lock_for(b"c", SHA1), format="pbkdf2-sha1", exported=b"for hashcat"))


@pytest.fixture(autouse=True)
def file(monkeypatch):
    reader = Reader("a safe", lambda head: head.startswith(b"\0safe"), lambda *_: [any_of(LOCKS, hint="try harder")])
    monkeypatch.setattr(locked, "readers", lambda: [reader])
    write("file", [b"\0safe"])


@pytest.mark.parametrize("password", "abc")
def test_each_password_ends_the_job_and_is_remembered(password):
    options = {"use_potfile": True, "potfile": "pot", "specialise": "never"}
    for words, known in ((["x", password], False), (["x"], True)):
        result = crack("file", write("words", words), **options)
        (found,) = result.of(Found)
        assert (found.password.decode(), found.notes, found.known) == (password, (f"lock {password}",), known)
        assert (result.done.outcome, result.done.targets, result.done.found) == (Outcome.CRACKED, 1, 1)


def test_a_mode_that_leaves_locks_out_is_mentioned():
    result = crack("file", write("words", ["c"]), mode="pbkdf2-sha256", specialise="never")
    assert result.done.outcome == Outcome.EXHAUSTED
    assert "not searched: a pbkdf2-sha1 hash" in result.notices and "try harder" in result.notices


def test_extract_gives_a_line_for_each():
    assert [each.hash.encode() for each in keysift.extract("file")] == [LOCKS[0].line, LOCKS[1].line, b"for hashcat"]
