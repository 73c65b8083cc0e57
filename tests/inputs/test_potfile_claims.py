"""What hashcat or John wrote about a hash is recognised, however we spell that hash."""

import gzip
import hashlib
import random
from pathlib import Path

import pytest
from passlib import hash as schemes
from running import crack, md5, write

from keysift.formats.registry import built_in
from keysift.inputs.accounts.potfile_entries import claims, entry_key
from keysift.native.strings import Strings

NT = schemes.nthash.hash
VBULLETIN = md5(md5(b"a:b").encode() + b"x:!")
BCRYPT = "$2b$04$abcdefghijklmnopqrstuuxFbLrWTfjMKU4SU0zOHGIgVI6w9SqAG"
LONG = "maple7-birch8-cedar9" * 5
SHA512CRYPT = schemes.sha512_crypt.using(salt="salt", rounds=5000).hash("oak")


def claimed(hashes, separator=":"):
    batches = claims("pot", Strings.of(hashes), separator)
    return [pair for places, words in batches for pair in zip(places.tolist(), words, strict=True)]


@pytest.mark.parametrize(
    ("mode", "ours", "theirs", "password"),
    [
        ("ntlm", NT("oak").upper(), f"$NT${NT('oak')}:oak", "oak"),
        ("ntlm", f"$NT${NT('oak')}", f"{NT('oak')}:oak", "oak"),
        ("ntlm", NT("été"), f"{NT('été')}:$HEX[e974e9]", "été"),
        ("md5", f"0x{md5(b'a:b')}", f"$dynamic_0${md5(b'a:b')}:a:b", "a:b"),
        ("md5", md5(b"$HEX[61]"), f"{md5(b'$HEX[61]')}:$HEX[61]", "$HEX[61]"),
        ("md5", md5(b"a:b"), f"{md5(b'a:b')}:$HEX[613a62] \t", "a:b"),
        ("md5", md5(b"oak "), f"{md5(b'oak ')}:oak ", "oak "),
        ("md5", md5(b""), f"0123abc{md5(b'')}:", ""),
        ("vbulletin", f"{VBULLETIN}:x:!", f"$dynamic_6${VBULLETIN}$x:!:a:b", "a:b"),
        ("vbulletin", f"{VBULLETIN}:x:!", f"{VBULLETIN}:783a21:$HEX[613a62]", "a:b"),
        ("bcrypt", BCRYPT, f"$2a{BCRYPT[3:]}:{LONG}", LONG),
        ("sha512crypt", SHA512CRYPT.replace("$6$", "$6$rounds=5000$"), f"{SHA512CRYPT}:oak", "oak"),
    ],
)
def test_other_spellings(mode, ours, theirs, password):
    write("pot", [theirs])
    result = crack(write("hashes", [ours]), write("words", ["wrong"]), mode=mode, use_potfile=True, potfile="pot")
    assert [found.password for event in result.events if hasattr(event, "known_count") for found in event.known()] == [
        password.encode()
    ]


def test_every_format_reads_its_own_entry():
    examples = [format_.example for format_ in built_in().formats]
    for separator in ":;":
        write("pot", [example + f"{separator}word{n}".encode() for n, example in enumerate(examples)])
        assert {(n, b"word%d" % n) for n in range(len(examples))} <= set(claimed(examples, separator))


def test_wpa_entries_of_hashcat():
    example = built_in().get("wpa").example
    network = example.split(b"*")[5]
    key = hashlib.pbkdf2_hmac("sha1", b"keysift1", bytes.fromhex(network.decode()), 4096, 32)
    write("pot", [b"%b*%b:keysift1" % (key.hex().encode(), network)])
    assert claimed([example]) == [(0, b"keysift1")]
    assert Path("pot").read_bytes() == entry_key(example, b"keysift1") + b":keysift1\n"


def test_no_content_is_refused():
    entry, noise = f"{md5(b'oak')}:oak\r\n", random.Random(1).randbytes(5000)
    for data in [
        entry.encode("utf-16"),
        entry.encode("utf-16") + b"\x00\xd8x",
        "other:line\r\n".encode("utf-16") + entry.encode(),
        b"PK\x03\x04" + noise + b"\n" + entry.encode(),
        bytes(4000) + entry.encode() + entry[:20].encode(),
        gzip.compress(entry.encode())[:-2],
    ]:
        Path("pot").write_bytes(data)
        assert claimed([md5(b"oak").encode()]) == [(0, b"oak")]
