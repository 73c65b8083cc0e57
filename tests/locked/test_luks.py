"""LUKS volumes and their hash lines. cryptsetup wrote the stored ones."""

import contextlib
import dataclasses
import hashlib
import json
import random
import struct
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from made_disks import luks
from opening import locks_in, verdicts
from running import crack, write

import keysift
from keysift.backends.machine import Machine
from keysift.engine.benchmark import benchmark
from keysift.engine.devices import launcher
from keysift.errors import InputError
from keysift.events import Controls, Found, Outcome
from keysift.formats.files.disks import luks_host, luks_lines
from keysift.formats.record import Record
from keysift.formats.registry import built_in
from keysift.job import Settings

SLOTS = {  # each slot's password, number and format
    "1-sha1": [(b"maple7", 0, "luks-sha1")],
    "1-sha512": [(b"maple7", 0, "luks-sha512")],
    "1-ripemd160": [(b"maple7", 0, "luks-ripemd160")],
    "2-default": [(b"maple7", 0, "luks-argon2")],
    "2-two-slots": [(b"maple7", 0, "luks-sha256"), (b"birch8", 5, "luks-argon2")],
    "2-mixed": [(b"maple7", 0, "luks-sha512"), (b"birch8", 1, "luks-mixed"), (b"cedar9", 2, "luks-argon2-mixed")],
}
HEADER = 16384


def metadata_of(data):
    return json.loads(data[4096:HEADER].rstrip(b"\0"))


def with_metadata(data, metadata, places=(0, HEADER), updates=100):
    """A volume of LUKS 2 with other metadata, and checksums that fit."""
    data, text = bytearray(data), metadata if isinstance(metadata, bytes) else json.dumps(metadata).encode()
    for place in places:
        header = data[place : place + 4096] + text.ljust(HEADER - 4096, b"\0")
        header[16:24], header[448:512] = updates.to_bytes(8), bytes(64)
        header[448:480] = hashlib.sha256(header).digest()
        data[place : place + HEADER] = header
    return bytes(data)


@pytest.mark.parametrize("name", SLOTS)
def test_each_slots_password_opens_the_volume(name):
    (lock,) = locks_in(luks(name))
    assert [each.format for each in lock.ways_in] == [format_ for *_, format_ in SLOTS[name]]
    for password, number, _ in SLOTS[name]:
        assert lock.prove(password) and lock.remark(password) == f"it opens key slot {number}"
    assert not lock.prove(b"maple8")


@pytest.mark.parametrize(
    ("name", "password", "number"),
    [
        pytest.param(name, password, number, marks=() if name == "2-two-slots" else pytest.mark.matrix)
        for name, slots in SLOTS.items()
        for password, number, _ in slots
    ],
)
def test_a_search_ends_at_any_slots_password(name, password, number):
    Path("disk").write_bytes(luks(name))
    result = crack("disk", write("words", [b"maple", password]), specialise="never")
    assert [(f.password, f.notes) for f in result.of(Found)] == [(password, (f"it opens key slot {number}",))]
    assert (result.done.outcome, result.done.targets) == (Outcome.CRACKED, 1)


@pytest.mark.matrix
@pytest.mark.parametrize(("name", "password"), [("1-sha1", b"maple7"), ("2-default", b"maple7")])
def test_on_every_back_end(backend, name, password):
    Path("disk").write_bytes(luks(name))
    assert crack("disk", write("words", [b"maple", password]), backend=backend).passwords == [password]


@pytest.mark.parametrize(
    ("name", "mode", "key_size", "volume_key_size", "hashes"),
    [
        ("luks-sha1", luks_lines.XTS, 48, 48, (0, 0, 0)),
        ("luks-sha1", luks_lines.CBC_PLAIN, 24, 24, (0, 0, 0)),
        ("luks-mixed", luks_lines.CBC_ESSIV, 16, 96, (3, 2, 0)),
    ],
)
def test_the_interpreted_kernel_agrees_with_the_host(name, mode, key_size, volume_key_size, hashes):
    format_, stripes = built_in().get(name), 6 if volume_key_size > 64 else 2
    numbers = hashes[0], 2, mode, key_size, volume_key_size, stripes, *hashes[1:], 2
    record = Record(b"", random.Random(name).randbytes(64 + stripes * volume_key_size), numbers)
    ours, theirs = (format_.samples(each, record.salt, numbers) for each in (b"maple7", b"maple8"))
    assert verdicts(format_, b"maple7", record, ours + theirs[:1]) == [True] * len(ours) + [False]


def with_first_sector(name, offset, plain):
    """The volume with data, which another implementation of its cipher has encrypted."""
    (lock,) = locks_in(data := luks(name))
    key = luks_host.volume_key(b"maple7", slot := luks_lines.read_slot(lock.line))
    if slot.layout.mode == luks_lines.XTS:
        mode = modes.XTS(bytes(16))
    else:
        mode = modes.CBC(
            Cipher(algorithms.AES(hashlib.sha256(key).digest()), modes.ECB()).encryptor().update(bytes(16))
        )
    return data.ljust(offset, b"\0") + Cipher(algorithms.AES(key), mode).encryptor().update(plain)


def test_extract_gives_hashcats_line_where_the_volume_has_data():
    offset = int(metadata_of(luks("2-two-slots"))["segments"]["0"]["offset"])
    Path("disk").write_bytes(with_first_sector("2-two-slots", offset, b"a boot sector".ljust(512, b"\0")))
    first, second = keysift.extract("disk")
    assert first.hash.startswith("$luks$1$sha256$aes$cbc-essiv:sha256$128$1000$") and first.mode == 29521
    assert (
        second.hash.startswith("$luks$2$argon2i$sha256$aes$cbc-essiv:sha256$128$m=64,t=4,p=") and second.mode == 34100
    )
    hashes, words = write("hashes", [first.hash, f"name:{second.hash}"]), write("words", ["birch8", "x", "maple7"])
    for _ in range(2):  # and then from the potfile
        result = crack(hashes, words, use_potfile=True, potfile="pot", specialise="never")
        assert result.passwords == [b"birch8", b"maple7"]
        write("words", ["x"])


def test_a_volume_whose_data_looks_random_still_opens():
    offset = int(metadata_of(luks("2-default"))["segments"]["0"]["offset"])
    (lock,) = locks_in(with_first_sector("2-default", offset, random.Random(0).randbytes(512)))
    assert lock.prove(b"maple7") and not luks_host.opens(b"maple7", lock.exported)
    assert "misses the password" in lock.caveat
    words = write("words", ["x"])
    assert lock.caveat in crack(write("hashes", [lock.exported]), words, specialise="never").notices
    assert not crack("file", words, specialise="never").notices


def test_a_header_alone_gives_a_line_with_the_digest():
    Path("header").write_bytes(luks("1-sha512"))
    (line,) = keysift.extract("header")
    assert "keysift's own" in line.notes[0] and built_in().get("luks-sha512").confirm(b"maple7", line.hash.encode())


@pytest.mark.parametrize(("start", "damage"), [(0, bytes(4096)), (0, b"\xff" * HEADER), (6, b"\0\7"), (4200, b"x")])
def test_the_second_header_stands_in_for_a_damaged_first(start, damage):
    data = luks("2-two-slots")
    (lock,) = locks_in(data[:start] + damage + data[start + len(damage) :])
    assert lock.prove(b"birch8") and "first header is damaged" in lock.note


def test_the_newer_header_counts():
    metadata = metadata_of(data := luks("2-two-slots"))
    del metadata["keyslots"]["0"]
    (lock,) = locks_in(with_metadata(data, metadata, places=[HEADER]))
    assert lock.prove(b"birch8") and not lock.prove(b"maple7")


def test_a_slot_that_holds_no_key_to_the_data_is_no_way_in():
    metadata = metadata_of(data := luks("2-two-slots"))
    metadata["digests"]["1"] = metadata["digests"]["0"] | {"keyslots": ["5"], "segments": []}
    metadata["digests"]["0"]["keyslots"] = ["0"]
    (lock,) = locks_in(with_metadata(data, metadata))
    assert lock.prove(b"maple7") and not lock.prove(b"birch8")


def test_a_slot_that_is_not_searched_is_named_before_and_after():
    metadata = metadata_of(data := luks("2-two-slots"))
    metadata["keyslots"]["5"]["area"]["encryption"] = "serpent-xts-plain64"
    for changed, why in ((with_metadata(data, metadata), "it uses the cipher serpent"), (data[:-1], "it is cut short")):
        (lock,) = locks_in(changed)
        assert lock.prove(b"maple7")
        assert all(f"Key slot 5 is not searched: {why}" in text for text in (lock.note, lock.hint))


def test_a_volume_is_refused_with_its_cause():
    old, new = luks("1-sha1"), luks("2-default")
    text = new[4096:HEADER].rstrip(b"\0")
    cases = {
        "cipher twofish": old.replace(b"aes\0\0\0\0", b"twofish", 1),
        "hash whirlpool": old.replace(b"sha1\0\0\0\0\0", b"whirlpool", 1),
        "cipher mode lrw-benbi": old.replace(b"cbc-plain", b"lrw-benbi", 1),
        "round count is 4294967295": old[:212] + b"\xff" * 4 + old[216:],
        "impossible size": old[:252] + b"\xff" * 4 + old[256:],
        "no key slot in use": old[:208] + struct.pack(">I", 0xDEAD) + old[212:],
        "version 3": old[:7] + b"\3" + old[8:],
        "memory cost m, in KiB, is 999999999": with_metadata(new, text.replace(b'"memory":64', b'"memory":999999999')),
        "neither of its headers": new.replace(b"argon2id", b"argon2xx"),
        "can't be read": with_metadata(new, b"[" * 12000),
    }
    for message, data in cases.items():
        with pytest.raises(InputError, match=f"^file: a LUKS volume, but .*{message}"):
            locks_in(data)


@pytest.mark.parametrize("name", ["1-sha1", "2-default"])
def test_a_short_file_is_called_so(name):
    for size in (6, 100, 600, 5000, 20_000, len(luks(name)) - 1000):
        with pytest.raises(InputError, match="cut short"):
            locks_in(luks(name)[:size])


def damaged_luks1(rng):
    data, at, size = luks("1-ripemd160"), rng.randrange(6, 300), rng.choice([1, 1, 4])
    return data[:at] + rng.randbytes(size) + data[at + size :]


def damaged_luks2(rng):
    parent = metadata = metadata_of(data := luks("2-two-slots"))
    while isinstance(child := parent[key := rng.choice(list(parent))], dict) and child and rng.random() < 0.9:
        parent = child
    parent[key] = rng.choice([None, -1, 0, 1 << 70, 1e999, "", "-5", "$", "\ud800", "9" * 5000, [], [[]], {}, True])
    return with_metadata(data, metadata)


@pytest.mark.parametrize("damaged", [damaged_luks1, damaged_luks2])
def test_a_damaged_file_is_read_or_refused(damaged):
    rng, read = random.Random(1), 0
    for _ in range(300):
        with contextlib.suppress(InputError):
            read += bool(locks_in(damaged(rng)))
    assert 0 < read < 300


@pytest.mark.parametrize("name", ["luks-sha256", "luks-mixed"])
def test_a_guess_that_is_through_the_key_derivation_counts_as_nearly_done(name, monkeypatch):
    """Otherwise the speed of a disk, whose guesses take seconds, would be a fraction of the truth."""
    format_, shares, iterate = built_in().get(name), [], launcher._BatchRun._iterate
    format_ = dataclasses.replace(format_, usual=(format_.cheapest[0], 20_000, *format_.cheapest[2:]))

    def spy(run, stage, groups):
        iterate(run, stage, groups)
        if not run.is_test and run.launcher.counters.under_way:
            shares.append(run.launcher.counters.under_way / run._pairs(groups))
            controls.cancelled.set()

    monkeypatch.setattr(launcher._BatchRun, "_iterate", spy)
    benchmark(format_, Settings("cpu", runtime=300, specialise="never"), Machine(), print, controls := Controls())
    assert 0.99 < shares[0] < 1
