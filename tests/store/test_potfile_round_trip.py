"""Every password comes back from the potfile, under every separator."""

import hashlib
import random
from pathlib import Path

import pytest
from passlib import hash as schemes
from running import md5, write

from keysift.formats.registry import built_in
from keysift.inputs.accounts.potfile_entries import claims, entry_key
from keysift.job import Job
from keysift.jobs.targets import Targets
from keysift.native.strings import Strings
from keysift.store.potfile import Potfile

SEPARATORS = [chr(code) for code in range(128) if chr(code) not in "\r\n"]
MARK = "\ufeff".encode()
PIECES = [
    *(MARK, b"\xff\xfe", b"\xfe\xff", b"\x1a", b"\0", b"\r", b"\n", b" ", b"\t", b"\xe9", "é\u2028".encode()),
    *("oak".encode("utf-16-le"), "oak".encode("utf-16-be"), b"\x1f\x8b", b"$HEX[", b"$HEX[41]", b"]", b":", b"oak"),
    md5(b"").encode(),
]


def odd_passwords(rng, separator):
    pieces = [*PIECES, separator.encode(), separator.encode() * 15]
    mixed = (b"".join(rng.choices(pieces, k=rng.randrange(2, 5)))[:55] for _ in range(60))
    return list(dict.fromkeys([b"", *pieces, *mixed]))


def known(mode, separator):
    targets = Targets(Job("hashes", mode=mode, separator=separator, potfile="pot"), pytest.fail)
    targets.found_targets.verifier.close()
    return sorted(event.password for event in targets.known_events())


@pytest.mark.parametrize("separator", SEPARATORS, ids=ord)
def test_odd_passwords_come_back(separator):
    rng = random.Random(separator)
    passwords = odd_passwords(rng, separator)
    write("hashes", [rng.choice([str.lower, str.upper])(md5(word)) for word in passwords])
    Potfile("pot", separator).append((md5(word).encode(), word) for word in passwords)
    assert known("md5", separator) == sorted(passwords)


@pytest.mark.parametrize("separator", ":;a0xH$[]*/. ")
def test_salts_may_hold_the_separator(separator):
    passwords = odd_passwords(random.Random(separator), separator)
    salt = f"s{separator * 14}t".encode()
    write("hashes", [md5(word + salt).encode() + b":" + salt for word in passwords])
    entries = ((md5(word + salt).encode() + separator.encode() + salt, word) for word in passwords)
    Potfile("pot", separator).append(entries)
    assert known("md5-pass-salt", separator) == sorted(passwords)


def test_every_format_under_every_separator():
    examples = [format_.example for format_ in built_in().formats]
    passwords = [b"a0$word*%d" % n for n in range(len(examples))]
    keys = list(map(entry_key, examples, passwords))
    for separator in SEPARATORS:
        Path("pot").unlink(missing_ok=True)
        Potfile("pot", separator).append(zip(keys, passwords, strict=True))
        batches = claims("pot", Strings.of(examples), separator)
        claimed = {pair for places, words in batches for pair in zip(places.tolist(), words, strict=True)}
        assert set(enumerate(passwords)) <= claimed, separator


@pytest.mark.parametrize("separator", ":a0$")
def test_lm_halves_come_back(separator):
    lm = schemes.lmhash.hash("pa$$w0rd12")
    write("hashes", [lm]), write("pot", [f"{lm[:16]}{separator}$HEX[{b'PA$$W0R'.hex()}]", f"{lm[16:]}{separator}D12"])
    assert known("lm", separator) == [b"PA$$W0RD12"]


def test_entries_with_raw_marks_and_other_separators_are_read():
    """hashcat and the first release write a byte-order mark as it is."""
    passwords = [MARK + b"oak", b"oak" + MARK, b"o" + MARK * 2 + b"ak", MARK, b"elm \t"]
    digests = [hashlib.sha1(word).hexdigest().encode() for word in passwords]
    write("hashes", digests)
    for separator in (b":", b";"):
        write("pot", map(separator.join, zip(digests, passwords, strict=True)))
        assert known("sha1", ":") == sorted(passwords)
