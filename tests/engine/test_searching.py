"""Whole jobs, on each back end."""

import hashlib
import random

import pytest
from passlib import hash as schemes
from running import crack, md5, pbkdf2_line, vbulletin, write, write_words

from keysift.errors import InputError
from keysift.events import Found, Outcome


def test_a_mixed_shadow_file(backend):
    hashes = {
        "ann": schemes.sha512_crypt.using(rounds=1000).hash("maple7"),
        "bob": schemes.md5_crypt.hash("grün"),
        "cy": "!" + schemes.bcrypt.using(rounds=4).hash("birch8"),
        "di": schemes.md5_crypt.hash("not in the list"),
    }
    write("shadow", [f"{name}:{text}:20000:0:99999:7:::" for name, text in hashes.items()])
    result = crack("shadow", write("words", ["oak", "birch8", "grün", "maple7"]), backend=backend)
    found = {(event.accounts[0], event.format, event.password.decode()) for event in result.of(Found)}
    assert found == {(b"ann", "sha512crypt", "maple7"), (b"bob", "md5crypt", "grün"), (b"cy", "bcrypt", "birch8")}
    assert result.done.outcome == Outcome.EXHAUSTED


@pytest.mark.parametrize("specialise", ["never", "always"])
@pytest.mark.parametrize("width", [None, 1, 3])
def test_no_hit_is_lost_when_every_candidate_is_one(backend, width, specialise):
    """The hit buffer holds under a thousand."""
    words = [b"%04d" % n for n in range(10_000)]
    options = {"backend": backend, "vector_width": width, "specialise": specialise, "device_memory": 1 << 18}
    result = crack(write("hashes", map(md5, words)), "?d?d?d?d", mode="md5", attack=3, **options)
    assert result.passwords == words and result.done.outcome == Outcome.CRACKED


@pytest.mark.parametrize("name", ["md5", "sha1", "sha256", "sha512", "ntlm"])
def test_a_lone_target_is_found_with_its_last_steps_undone(name):
    for word in (b"q7", b"5x3a1z8", b"Summer-" * 7 + b"42c17"):
        digest = schemes.nthash.hash(word) if name == "ntlm" else hashlib.new(name, word).hexdigest()
        mask = "".join("?d" if chr(byte).isdigit() else "?h" if byte in b"ac" else chr(byte) for byte in word)
        assert crack(digest, mask, mode=name, attack=3, specialise="always").passwords == [word]


def test_a_long_job_moves_to_a_specialised_kernel(monkeypatch):
    from keysift.engine.devices.launcher import Launcher

    shapes, run = set(), Launcher.run

    def watched(self, kernel, *rest, **options):
        shapes.add((kernel.spec.lone, options.get("is_test", False)))
        return run(self, kernel, *rest, **options)

    monkeypatch.setattr(Launcher, "run", watched)
    monkeypatch.setattr("keysift.backends.cache.get", lambda key: None)
    crack("0" * 32, "?a" * 9, mode="md5", attack=3, until=lambda _: (True, False) in shapes, runtime=120)
    assert shapes == {(False, False), (False, True), (True, False), (True, True)}


def test_few_words_fill_the_lanes_across_many_salts(backend):
    rng, words = random.Random(1), [b"a", b"bb", b"c" * 70]
    planted = [(rng.choice(words), rng.randbytes(rng.randrange(20)).hex().encode()) for _ in range(3000)]
    lines = {vbulletin(*pair) for pair in planted}
    result = crack(write("hashes", [*lines, "0" * 32 + ":x"]), write("words", words), mode="2611", backend=backend)
    assert {event.hash for event in result.of(Found)} == lines
    assert result.done.tested <= 3 * (len({salt for _, salt in planted}) + 1)
    assert result.done.devices[0].launches < 100


def test_a_long_loop_is_cut_into_launches_and_costs_can_mix(backend):
    lines = [pbkdf2_line(b"maple7", b"salt%d" % rounds, rounds) for rounds in (1, 2, 3, 700, 900, 50_000)]
    result = crack(write("hashes", lines), write("words", ["oak", "maple7"]), backend=backend, launch_ms=0.1)
    assert len(result.passwords) == 6
    assert result.done.devices[0].launches > 50


def test_a_speed_is_known_before_any_slow_guess_is_finished():
    line = pbkdf2_line(b"x", b"salt", 1).replace(b":1:", b":99999999:").decode()
    result = crack(line, write("words", ["oak"]), until=lambda status: status.speed > 0, runtime=60)
    assert (result.done.outcome, result.done.tested) == (Outcome.INTERRUPTED, 0)


def test_a_bare_digest_is_tried_as_each_format_that_it_fits():
    result = crack(write("hashes", [md5(b"oak"), schemes.nthash.hash("elm")]), write("words", ["elm", "oak"]))
    assert {(event.format, event.password) for event in result.of(Found)} == {("md5", b"oak"), ("ntlm", b"elm")}
    assert (result.done.targets, result.done.outcome) == (2, Outcome.CRACKED)


def test_hashes_that_differ_only_at_the_end_are_told_apart():
    right = hashlib.sha512(b"oak").hexdigest()
    key = pbkdf2_line(b"oak", b"salt", 5)
    wrong = [right[:-1] + "01"[right[-1] == "0"], key[:-6] + b"AAAAA="]
    result = crack(write("hashes", [*wrong, right, key]), write("words", ["oak"]))
    assert {event.hash for event in result.of(Found)} == {right.encode(), key} and not result.notices


def test_candidates_that_were_not_tested_are_counted():
    words = [b"x" * 256, b"x" * 257, b"\xff", b"oak"]
    done = crack("0" * 32, write_words("words", words), mode="ntlm").done
    assert (done.tested, done.rejected) == (2, 2)


def test_a_huge_mask_that_one_format_cant_take_starves_no_other():
    result = crack(md5(b"a" * 15), "?l" * 15, attack=3, markov=False, runtime=60)
    assert result.passwords == [b"a" * 15]
    done = crack("0123456789abcdef", "?l" * 15, mode="lm", attack=3, runtime=60).done
    assert (done.outcome, done.rejected) == (Outcome.EXHAUSTED, 26**15)


def test_skip_and_limit_cover_the_keyspace_once():
    words = [b"w" * (n % 9) + b"%d" % n for n in range(500)]
    files = write("hashes", map(md5, words)), write("words", words)
    for first, end in ((0, 1), (1, 333), (333, 700)):
        assert crack(*files, mode="md5", skip=first, limit=end - first).passwords == sorted(words[first:end])
    with pytest.raises(InputError, match="--skip 500 is past the end: the keyspace is 500"):
        crack(*files, mode="md5", skip=500)


def test_once_hits_are_many_the_cpu_kernel_confirms_them(monkeypatch):
    monkeypatch.setattr("keysift.engine.work.found_targets.FREE_SECONDS", -100)
    words = [b"w" * (n % 70) + b"%d" % n for n in range(300)]
    lines = [vbulletin(word, b"s" * (n % 5) + b"%d" % (n % 40)) for n, word in enumerate(words)]
    write(
        "pot",
        [line + b":" + (word if n % 3 else b"wrong") for n, (line, word) in enumerate(zip(lines, words, strict=True))],
    )
    result = crack(write("hashes", lines), write("words", words), mode="2611", potfile="pot", use_potfile=True)
    assert sorted(event.password for event in result.of(Found) if not event.known) == sorted(words[::3])
    assert result.passwords == sorted(words)
