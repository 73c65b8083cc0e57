"""LM: halves, whole hashes, and the case that NT hashes give back."""

import hashlib
import random
import string
from pathlib import Path

import pytest
from passlib.hash import lmhash, nthash
from running import command, crack, write

from keysift.events import Found, Outcome
from keysift.jobs import parts


def whole(password):
    return lmhash.hash(password, encoding="cp850")


def half(password):
    return whole(password)[:16]


def pwdump(**accounts):
    return write("dump", (f"{name}:500:{whole(word)}:{nthash.hash(word)}:::" for name, word in accounts.items()))


def found(result):
    return sorted((event.format, event.password.decode()) for event in result.of(Found))


def test_a_word_is_tried_on_both_halves(backend):
    hashes = [whole("FourteenLetter"), half("OPQRS"), whole("ABCDEFGFourtee"), whole("short")]
    words = ["fourteenletter", "abcdefgopqrs", "fifteen letters", "SHORT"]
    result = crack(write("hashes", hashes), write("words", words), mode="lm", backend=backend)
    assert result.passwords == [b"ABCDEFGFOURTEE", b"FOURTEENLETTER", b"OPQRS", b"SHORT"]
    assert (result.done.targets, result.done.found, result.notices) == (4, 4, "")


def test_the_empty_password_needs_no_search():
    result = crack(write("hashes", [whole(""), half("")]), write("words", ["other"]), mode="lm")
    assert (result.passwords, result.done.outcome, result.done.tested) == ([b"", b""], Outcome.CRACKED, 0)


def test_longer_words_are_rejected():
    result = crack(half("fifteen"), write("words", ["fifteen letters", "other"]), mode="lm")
    assert (result.done.outcome, result.done.rejected) == (Outcome.EXHAUSTED, 1)


@pytest.mark.parametrize("specialise", ["never", "always"])
@pytest.mark.parametrize("mask", ["?d?d?d?dx?l-", "?d?dq{`z@?d?dx?l-"])
def test_a_mask_finds_halves(mask, specialise):
    password = "0912xq-9999xz-" if len(mask) == 12 else "09q{`z@12xq-"
    result = crack(whole(password), mask, attack=3, mode="lm", specialise=specialise)
    assert (result.passwords, result.notices) == ([password.upper().encode()], "")


@pytest.mark.parametrize("specialise", ["never", "always"])
def test_rules_move_words_across_the_halves(specialise):
    passwords = ["summer2024", "remmus", "abab", "winterwinter", "longestword", "ÉTÉ2024", "été"]
    words, rules = ["summer", "ab", "winter", "a-longestword-here", "été"], ["$2$0$2$4", "r", "d", "x2B", "@-"]
    hashes = write("hashes", map(whole, passwords))
    result = crack(hashes, write("words", words), rules=(write("rules", rules),), mode="lm", specialise=specialise)
    assert (result.passwords, result.notices) == (sorted(word.upper().encode("cp850") for word in passwords), "")


def test_many_hashes_share_halves():
    rng = random.Random(3)
    halves = ["".join(rng.choices(string.ascii_uppercase + string.digits, k=7)) for _ in range(30)]
    digests = {word: half(word) for word in halves}
    hashes = {digests[a] + digests[b]: (a + b).encode() for a in halves for b in halves}
    result = crack(write("hashes", hashes), write("words", halves), mode="lm")
    assert {event.hash.decode(): event.password for event in result.of(Found)} == hashes
    assert len(result.of(Found)) == result.done.targets == 900


def test_the_nt_hash_restores_the_case_and_is_found_too():
    result = crack(pwdump(ann="PassWord123aB", bob="PASSword123Ab"), write("words", ["passwor", "d123ab"]))
    assert found(result)[1:] == [("ntlm", "PASSword123Ab"), ("ntlm", "PassWord123aB")]
    assert (result.done.outcome, result.done.targets) == (Outcome.CRACKED, 3)
    assert not any(event.notes for event in result.of(Found))


def test_the_case_is_restored_when_only_lm_is_asked_for():
    assert found(crack(pwdump(ann="PassWord1"), write("words", ["password1"]), mode="lm")) == [("lm", "PassWord1")]


def test_an_nt_hash_of_another_password_is_left_alone():
    dump = write("dump", [f"ann:500:{whole('old')}:{nthash.hash('new')}:::"])
    result = crack(dump, write("words", ["old"]))
    assert found(result) == [("lm", "OLD")]
    assert "case" in result.of(Found)[0].notes[0]
    assert found(crack(dump, write("words", ["new", "old"]))) == [("lm", "OLD"), ("ntlm", "new")]


def test_letters_beyond_ascii():
    result = crack(pwdump(ann="Möwen Café àÉ"), write("words", ["möwen c", "afé àé"]))
    assert found(result) == [("lm", "Möwen Café àÉ"), ("ntlm", "Möwen Café àÉ")]
    assert crack(whole("año7"), "añ?l?d", attack=3, mode="lm").passwords == ["AÑO7".encode("cp850")]


def test_halves_are_saved_shown_and_joined_across_runs():
    write("hashes", [whole("FirstHalf2"), whole("untouched")])
    common = ["-m", "3000", "--potfile-path", "pot", "hashes"]
    first = command(*common, write("words", ["firstha"]), status=1)
    assert first.stdout == b"" and "--show" in first.errors
    assert Path("pot").read_text() == f"{half('FIRSTHA')}:FIRSTHA\n"
    assert command(*common, "--show", status=0).stdout.decode() == f"{whole('FirstHalf2')}:FIRSTHA[notfound]\n"
    assert len(command(*common, "--left", status=0).stdout.splitlines()) == 2

    result = crack("hashes", write("words", ["lf2"]), mode="lm", use_potfile=True, potfile="pot")
    assert [(event.password, event.known) for event in result.of(Found)] == [(b"FIRSTHALF2", False)]
    assert Path("pot").read_text() == f"{half('FIRSTHA')}:FIRSTHA\n{half('LF2')}:LF2\n"


@pytest.mark.parametrize(
    "entries",
    [
        [f"$LM${half('Tr0ub4d')}:TR0UB4D", f"{half('or')}:wrong", f"{half('or').upper()}:OR"],
        [f"{nthash.hash('Tr0ub4dor')}:Tr0ub4dor"],
        [f"{whole('Tr0ub4dor')}:tr0ub4dor"],
    ],
)
def test_any_kind_of_potfile_entry_gives_both_hashes(entries):
    shown = command("--show", "--potfile-path", write("pot", entries), pwdump(ann="Tr0ub4dor"), status=0).stdout
    assert [line.rpartition(b":")[2] for line in shown.splitlines()] == [b"Tr0ub4dor"] * 2


def test_bare_digests_are_tried_as_lm_while_they_are_few(monkeypatch):
    write("hashes", [hashlib.md5(b"plain").hexdigest(), whole("two halves"), whole("one")])
    write("words", ["plain", "two halves", "one"])
    assert found(crack("hashes", "words")) == [("lm", "ONE"), ("lm", "TWO HALVES"), ("md5", "plain")]
    monkeypatch.setattr(parts, "MOST_GUESSED", 1)
    result = crack("hashes", "words")
    assert found(result) == [("lm", "ONE"), ("md5", "plain")]
    assert "-m 3000" in result.notices


def test_a_mask_is_measured_after_conversion():
    """Fourteen letters, in sixteen bytes of UTF-8."""
    result = crack(whole("grüne-münchen1"), "grüne-münchen?d", attack=3, mode="lm")
    assert result.passwords == ["GRÜNE-MÜNCHEN1".encode("cp850")]
    assert crack(whole("a"), "?a" * 15, attack=3, mode="lm").done.rejected == 95**15


@pytest.mark.parametrize(
    ("attack", "operands"), [(6, ["long", "?d"]), (1, ["long", "one"]), (1, ["g", "rest"]), (7, ["?l", "rest"])]
)
def test_joined_words_are_measured_after_conversion(attack, operands):
    for name, word in {"long": "grüne-münchen", "one": "1", "g": "g", "rest": "rüne-münchen1"}.items():
        write(name, [word])
    result = crack(whole("grüne-münchen1"), *operands, attack=attack, mode="lm")
    assert result.passwords == ["GRÜNE-MÜNCHEN1".encode("cp850")]
