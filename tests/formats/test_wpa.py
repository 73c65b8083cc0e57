"""The lines in wpa_lines.txt are synthetic: a PMKID, then key versions 1 to 3, each after its password in hex."""

import hashlib
import hmac
import random
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.ciphers.algorithms import AES
from cryptography.hazmat.primitives.cmac import CMAC
from running import crack, write, write_words

from keysift.events import Found
from keysift.formats.record import BadHash
from keysift.formats.registry import built_in

KNOWN = {
    line: bytes.fromhex(password)
    for password, line in map(str.split, Path(__file__).with_name("wpa_lines.txt").read_text().splitlines())
}
PMKID, *HANDSHAKES = KNOWN
MIC, NONCE, FRAME, PAIR = 2, 6, 7, 8
ON = ["cpu", *(pytest.param(name, marks=pytest.mark.matrix) for name in ("opencl", "cuda"))]


def changed(line, fields):
    return "*".join(fields.get(number, field) for number, field in enumerate(line.split("*")))


def off_by(line, error, order, pair):
    nonce = bytes.fromhex(line.split("*")[NONCE])
    count = (int.from_bytes(nonce[-4:], order) + error) % 2**32
    return changed(line, {NONCE: (nonce[:-4] + count.to_bytes(4, order)).hex(), PAIR: f"{pair:02x}"})


def cracked(lines, words, **options):
    result = crack(write("hashes", lines), write_words("words", words), **options)
    assert not result.skipped and not result.notices
    return {found.hash.decode(): found.password for found in result.of(Found)}, result.done


@pytest.mark.parametrize("on", ON)
def test_nonces_are_corrected_as_the_message_pair_says(need, on):
    need(on)
    fitting = [
        (0, "big", 0x10),
        (8, "big", 0),
        (-8, "little", 2),
        (3, "little", 0xA0),
        (-1, "big", 0xC0),
        (1, "big", 0x90),
    ]
    others = [(9, "big", 0x80), (-9, "little", 0x80), (1, "big", 0x10), (1, "big", 0xA0), (1, "little", 0xC0)]
    wanted = KNOWN | {off_by(line, *how): KNOWN[line] for line in HANDSHAKES for how in fitting}
    lines = [*wanted, *(off_by(line, *how) for line in HANDSHAKES for how in others)]
    assert cracked(lines, KNOWN.values(), backend=on)[0] == wanted


def handshake(rng, key, version, length):
    access_point, client, theirs, ours = map(rng.randbytes, (6, 6, 32, 32))
    head = b"\x01\x03" + (length - 4).to_bytes(2) + b"\x02\x01" + bytes([8 + version]) + bytes(10)
    frame = head + ours + bytes(48) + (length - 99).to_bytes(2) + rng.randbytes(length - 99)
    context = min(access_point, client) + max(access_point, client) + min(theirs, ours) + max(theirs, ours)
    if version == 3:
        mac = CMAC(AES(hmac.digest(key, b"\1\0Pairwise key expansion" + context + b"\x80\1", "sha256")[:16]))
        mac.update(frame)
        mic = mac.finalize()
    else:
        derived = hmac.digest(key, b"Pairwise key expansion\0" + context + b"\0", "sha1")
        mic = hmac.digest(derived[:16], frame, ["md5", "sha1"][version - 1])[:16]
    sent = frame[:81] + mic + frame[97:] + bytes(length % 3)  # captures may keep the MIC, and padding
    return "*".join(["WPA", "02", *(part.hex() for part in (mic, access_point, client, b"net", theirs, sent)), "00"])


@pytest.mark.parametrize("on", ON)
def test_one_key_serves_a_network_with_frames_of_any_length(need, on):
    need(on)
    rng, key = random.Random(2), hashlib.pbkdf2_hmac("sha1", b"maple-syrup", b"net", 4096, 32)
    lines = [handshake(rng, key, version, length) for version in (1, 2, 3) for length in (*range(99, 164), 511, 512)]
    tag = hmac.digest(key, b"PMK Name" + bytes(range(12)), "sha256")[:16]
    lines.append(f"WPA*01*{tag.hex()}*000102030405*060708090A0B*{b'net'.hex()}***01")
    unknown = changed(lines[0], {MIC: "00" * 16})
    found, done = cracked([*lines, unknown], [b"seven77", b"not-this-one", b"maple-syrup", b"x" * 64], backend=on)
    assert found == dict.fromkeys(lines, b"maple-syrup")
    assert (done.tested, done.rejected) == (2, 2)


def with_frame(old, new):
    frame = HANDSHAKES[1].split("*")[FRAME]
    assert old in frame
    return changed(HANDSHAKES[1], {FRAME: frame.replace(old, new)})


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (PMKID[:-1], "8 fields"),
        (changed(PMKID, {1: "03"}), "neither 01"),
        (changed(PMKID, {5: "41" * 33}), "the ESSID has 33 bytes"),
        (changed(HANDSHAKES[0], {NONCE: "00"}), "the nonce has 2 characters"),
        (changed(HANDSHAKES[0], {FRAME: ""}), "cut short"),
        (with_frame("01030075", "01030076"), "it has 121 of 122 bytes"),
        (with_frame("02010a", "020108"), "the key version is 0"),
        (with_frame("000fac020000", "000fac040000"), "fast-transition"),
        (handshake(random.Random(3), bytes(32), 2, 513), "the limit is 512"),
    ],
    ids=lambda value: value[:24],
)
def test_a_refusal_names_its_cause(line, cause):
    with pytest.raises(BadHash, match=cause):
        built_in().get("wpa").first_spelling.parse(line.encode())
