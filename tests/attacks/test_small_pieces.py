"""Many small files or masks share a window, and their candidates keep the numbers that they have alone."""

import gzip
import itertools
from pathlib import Path

import pytest
from running import crack, md5, write
from spelling import attack_of, batched, printed, spelled

from keysift.attacks import mask
from keysift.errors import InputError
from keysift.inputs.candidates import wordlist
from keysift.job import Job
from keysift.native.packing import PasswordRules

MASKS = ["?d", "ab?l?d", "é€x,?1?d?1", "x", "?d?d?d?d?d", "?l?l?l", "long-enough?d", "?h?h", "?d"]


def test_small_masks_share_a_window_and_keep_their_numbers(monkeypatch):
    joined = attack_of(write("m.hcmask", MASKS), attack=3)
    monkeypatch.setattr(mask, "MOST_JOINED", 1)
    apart = attack_of("m.hcmask", attack=3)
    assert [len(list(each.windows(0))) for each in (joined, apart)] == [3, len(MASKS)]
    assert (joined.order, joined.keyspace(), spelled(joined)) == (apart.order, apart.keyspace(), spelled(apart))
    for start, stop in itertools.combinations([0, 9, 10, 300, 361, 362, 5000, 20_000, joined.keyspace()], 2):
        assert joined.estimate(start, stop) == apart.estimate(start, stop)


def test_skip_and_limit_cut_through_small_masks():
    write("m.hcmask", MASKS[:4])
    assert printed("m.hcmask", attack=3, skip=7, stop=275) == printed("m.hcmask", attack=3)[7:275]


@pytest.mark.parametrize("password_rules", [PasswordRules(utf16=True), PasswordRules(shortest=2, longest=7)])
def test_batches_of_small_masks_hold_what_the_format_takes(password_rules):
    attack = attack_of(write("m.hcmask", [*MASKS[:4], *MASKS[6:]]), attack=3)
    every = list(enumerate(spelled(attack)))
    taken = [pair for pair in every if password_rules.shortest <= len(pair[1]) <= password_rules.longest]
    assert batched(attack, password_rules, room=1 << 12) == (taken, len(every) - len(taken))


def test_a_password_is_found_in_any_of_many_small_masks():
    passwords = [b"0a", b"1024z", b"2499q"]
    write("m.hcmask", [f"{number}?l" for number in range(2500)])
    result = crack(write("hashes", map(md5, [*passwords, b"none"])), "m.hcmask", attack=3, mode="0")
    assert (result.passwords, result.done.tested) == (passwords, 2500 * 26)


def test_small_files_share_a_chunk_in_their_order(monkeypatch):
    monkeypatch.setattr(wordlist, "GATHERED_BYTES", 1000)
    files = [[b"w%d-%d" % (number, n) for n in range(300 if number == 7 else 5)] for number in range(40)]
    paths = [write(f"list{number}", words) for number, words in enumerate(files)]
    chunks = list(wordlist.Wordlists(paths, Job(), print).chunks())
    assert [word for chunk in chunks for word in chunk] == [word for words in files for word in words]
    assert len(chunks) == 4


def test_the_words_before_a_damaged_file_come_before_its_error():
    Path("cut.gz").write_bytes(gzip.compress(b"ash\n")[:12])
    chunks = wordlist.Wordlists([write("a", ["oak"]), write("b", ["elm"]), "cut.gz"], Job(), print).chunks()
    assert list(next(chunks)) == [b"oak", b"elm"]
    with pytest.raises(InputError, match="cut short"):
        next(chunks)
