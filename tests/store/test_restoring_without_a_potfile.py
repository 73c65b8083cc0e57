"""Only the potfile would remember a lone half of an LM hash, or a password that `--loopback` has yet to feed."""

import contextlib
from pathlib import Path

import pytest
from passlib.hash import lmhash
from running import crack, md5, restore, write

from keysift.attacks.words import WordAttack
from keysift.errors import InputError
from keysift.store import checkpoint


@pytest.fixture
def stopped_after(monkeypatch):
    """Runs a job that ends in an error once the first of its two wordlists is done."""

    def run(target, **options):
        windows = WordAttack.windows

        def first_only(self, start):
            yield self.passes[0].window(0, next(windows(self, start)).words[:1])  # small files share a window
            raise InputError("stopped")

        with monkeypatch.context() as patch, contextlib.suppress(InputError):
            patch.setattr(WordAttack, "windows", first_only)
            crack(target, "first", "second", session=Path("s"), **options)
        return checkpoint.read(Path("s"))

    return run


def test_a_lone_half_is_found_again(stopped_after):
    write("first", ["PASSWOR"]), write("second", ["D12"])
    stopped_after(write("hashes", [lmhash.hash("password12")]), mode="lm")
    assert restore(Path("s")).passwords == [b"PASSWORD12"]


def test_with_no_half_in_hand_no_work_is_lost(stopped_after):
    write("first", ["OTHER"]), write("second", ["D12"])
    saved = stopped_after(write("hashes", [lmhash.hash("password12")]), mode="lm")
    assert [left.cursor for left in saved.left.values()] == [1]


def test_loopback_gets_what_was_found_before(stopped_after):
    write("first", ["a"]), write("second", ["b"]), write("rules", ["$1"])
    stopped_after(write("hashes", [md5(b"a1"), md5(b"a11")]), mode="md5", rules=("rules",), loopback=True)
    assert b"a11" in restore(Path("s")).passwords
