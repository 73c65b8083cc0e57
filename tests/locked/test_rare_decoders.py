"""The decoders of Deflate64 and LZMA, against 7-Zip's stored files, zlib and liblzma."""

import contextlib
import lzma
import random
import zipfile
import zlib
from pathlib import Path

import pytest

from keysift.formats.files import rare_decoders, unpacking
from keysift.formats.files.zip.zipcrypto_members import DECODERS, DEFLATE64, LZMA

FILES = Path(__file__).parent / "files"
NAMES = ["plain-deflate64.zip", "plain-lzma-lc8.zip"]


def member(name):
    with zipfile.ZipFile(FILES / name) as archive:
        (info,) = archive.infolist()
    data = (FILES / name).read_bytes()
    start = 30 + int.from_bytes(data[26:28], "little") + int.from_bytes(data[28:30], "little")
    return DECODERS[info.compress_type], data[start : start + info.compress_size], info


def text(rng):
    words = [rng.randbytes(rng.choice([1, 2, 5, 40, 200])) for _ in range(rng.randint(1, 30))]
    return b"".join(rng.choices(words, k=rng.randint(1, 150)))


@pytest.mark.parametrize("name", NAMES)
def test_what_7zip_wrote(name):
    decode, data, info = member(name)
    assert unpacking.has_crc(decode([data[:99], b"", data[99:]], info.file_size + 1), info.file_size, info.CRC)
    assert unpacking.is_sound(decode([data[:999]], info.file_size))
    assert not unpacking.has_crc(decode([data[:999]], info.file_size), info.file_size, info.CRC)


def test_deflate_without_its_longest_match_is_deflate64():
    rng = random.Random(1)
    for _ in range(40):
        packer = zlib.compressobj(rng.randint(0, 9), 8, -15, 8, rng.choice([0, zlib.Z_HUFFMAN_ONLY, zlib.Z_FIXED]))
        plain = b"".join(text(rng)[:200] * 2 + b"%d" % n for n in range(5))
        plain = b"".join(plain[n : n + 200] + rng.randbytes(2) for n in range(0, len(plain), 200))
        assert b"".join(rare_decoders.inflate64([packer.compress(plain) + packer.flush()], 10**6)) == plain


def test_the_longest_match_of_deflate64_has_16_more_bits():
    """7-Zip unpacks these bytes so, though it never writes the symbol."""
    assert b"".join(rare_decoders.inflate64([bytes.fromhex("4b1c451f0000")], 2000)) == b"a" * 1004


def test_lzma_as_liblzma_writes_it(monkeypatch):
    monkeypatch.setattr(unpacking, "takes_lzma", lambda _: False)
    rng = random.Random(2)
    for _ in range(40):
        plain, lc = text(rng), rng.randint(0, 4)
        settings = {"lc": lc, "lp": rng.randint(0, 4 - lc), "pb": rng.randint(0, 4), "dict_size": 1 << 16}
        data = lzma.compress(plain, lzma.FORMAT_ALONE, filters=[{"id": lzma.FILTER_LZMA1} | settings])
        assert b"".join(rare_decoders.unlzma([data[13:]], 10**6, data[:5])) == plain


@pytest.mark.parametrize(("method", "start"), [(DEFLATE64, b""), (LZMA, b"\x1a\2\5\0\x62\0\0\0\1\0")])
def test_noise_never_gets_far(monkeypatch, method, start):
    monkeypatch.setattr(rare_decoders, "ENOUGH_PACKED", 1000)
    rng = random.Random(method)
    for _ in range(500):
        assert not unpacking.has_crc(DECODERS[method]([start + rng.randbytes(2000)], 1 << 40), 1 << 40, 0)


@pytest.mark.parametrize("limit", ["ENOUGH_PACKED", "ENOUGH_UNPACKED"])
@pytest.mark.parametrize("name", NAMES)
def test_a_long_sound_start_is_enough(monkeypatch, name, limit):
    monkeypatch.setattr(rare_decoders, limit, 1000)
    decode, data, info = member(name)
    assert unpacking.has_crc(decode([data[:2500]], 1 << 40), 1 << 40, info.CRC)


@pytest.mark.parametrize("name", NAMES)
def test_a_mutated_stream_is_unpacked_or_refused(name):
    (decode, original, _), rng = member(name), random.Random(name)
    for _ in range(100):
        data = bytearray(original[:400])
        data[rng.randrange(100)] = rng.randrange(256)
        with contextlib.suppress(unpacking.Garbled):
            assert len(b"".join(decode([bytes(data)], 500))) <= 500
