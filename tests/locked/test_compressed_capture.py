"""Compressed captures. The lz4 command packed the stored one, in independent blocks as Wireshark does."""

import gzip
import importlib
import lzma
import random
import struct
import sys
from pathlib import Path

import lz4.frame
import pytest

from keysift.errors import InputError
from keysift.inputs.locked import compressed_capture, locks_of
from keysift.inputs.text.limits import Limit
from keysift.job import Job

zstd = importlib.import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
FILES = Path(__file__).parent / "files"
PACKERS = {"gzip": gzip.compress, "xz": lzma.compress, "zstd": zstd.compress, "lz4": lz4.frame.compress}
PCAP, PCAPNG = (FILES / "wpa1.pcap").read_bytes(), (FILES / "wpa2.pcapng").read_bytes()


def locks_in(data):
    Path("air").write_bytes(data)
    return locks_of("air", Job())


def lines_of(data):
    return [lock.line for lock in locks_in(data)]


def custom_block(body):
    size = struct.pack("<I", len(body) + 12)
    return struct.pack("<I", 0xBAD) + size + body + size


@pytest.mark.parametrize("name", PACKERS)
def test_it_gives_the_lines_of_the_plain_capture(name):
    pack, section = PACKERS[name], int.from_bytes(PCAPNG[4:8], "little")
    with_gap = PCAPNG[:section] + custom_block(bytes(900_000)) + PCAPNG[section:]
    assert lines_of(pack(PCAP)) == lines_of(pack(PCAP[:5]) + pack(PCAP[5:])) == lines_of(PCAP)
    assert lines_of(pack(with_gap)) == lines_of(PCAPNG)
    assert not locks_in(pack(with_gap))[0].note


def test_the_stored_file():
    assert lines_of((FILES / "wpa2.pcapng.lz4").read_bytes()) == lines_of(PCAPNG)


@pytest.mark.parametrize("name", PACKERS)
def test_one_that_is_cut_short_is_good_as_far_as_it_goes(name):
    data = PACKERS[name](PCAPNG + custom_block(random.Random(1).randbytes(300_000)))[:-99]
    assert lines_of(data) == lines_of(PCAPNG)
    assert locks_in(data)[0].note == f"the {name} data is cut short, so only what comes before is used"


@pytest.mark.parametrize("name", PACKERS)
def test_a_compressed_list_is_no_capture(name):
    assert locks_in(PACKERS[name](b"0" * 32 + b"\n")) is None


def test_one_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(compressed_capture, "HASH_LIST", Limit(1 << 20, 1))
    with pytest.raises(InputError, match="more than 1 MiB"):
        locks_in(gzip.compress(PCAPNG + custom_block(bytes(1 << 20))))


def test_zeros_are_not_read_as_millions_of_packets():
    (lock,) = locks_in(gzip.compress(PCAP + bytes(1 << 20)))
    assert f"damaged near byte {len(PCAP):,}" in lock.note


@pytest.mark.parametrize("name", PACKERS)
def test_a_mutated_file_is_read_or_refused(name):
    rng, original, read = random.Random(name), PACKERS[name](PCAPNG), 0
    for round_ in range(60):
        data = bytearray(original if round_ % 2 else PCAPNG)
        data[rng.randrange(len(data))] = rng.randrange(256)
        try:
            read += bool(locks_in(data if round_ % 2 else PACKERS[name](data)))
        except InputError as error:
            assert str(error).startswith("air: ")
    assert 0 < read < 60
