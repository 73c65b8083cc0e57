"""The databases of KeePass 1. File::KeePass 2.03 wrote the stored files."""

import contextlib
import hashlib
import random
import struct
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from opening import locks_in, verdicts
from running import crack, write

from keysift.errors import InputError, Unprovable
from keysift.formats.record import BadHash
from keysift.formats.registry import built_in
from keysift.inputs.locked import locks_of
from keysift.job import Job

FILES = Path(__file__).parent / "files"
STORED = {"1": "maple7", "1-western": "grüß€", "1-utf8": "grüß"}
KEY = bytes(range(32))
FORMAT = built_in().get("keepass-kdb")


def stored(name):
    return (FILES / f"keepass-{name}.kdb").read_bytes()


def database(plain, composite=hashlib.sha256(b"maple7").digest()):  # noqa: B008
    """A database with these contents, and one round."""
    header = bytearray(stored("1")[:124])
    header[56:88], header[120:] = hashlib.sha256(plain).digest(), struct.pack("<I", 1)
    transformed = Cipher(algorithms.AES(header[88:120]), modes.ECB()).encryptor().update(composite)
    key, count = hashlib.sha256(header[16:32] + hashlib.sha256(transformed).digest()).digest(), 16 - len(plain) % 16
    cipher = Cipher(algorithms.AES(key), modes.CBC(header[32:48]))
    return bytes(header) + cipher.encryptor().update(plain + bytes([count]) * count)


def test_the_stored_files_lines_are_cracked_in_either_encoding():
    lines = [locks_in(stored(name))[0].line for name in STORED]
    result = crack(
        write("hashes", lines), write("words", ["maple", *STORED.values()]), mode="13400", specialise="never"
    )
    assert result.passwords == sorted(each.encode() for each in STORED.values())


@pytest.mark.matrix
def test_on_every_back_end(backend):
    words = write("words", ["maple", "grüß", "grüß€"])
    assert crack(str(FILES / "keepass-1-western.kdb"), words, backend=backend).passwords == ["grüß€".encode()]


def test_a_key_file_joins_the_password():
    Path("key").write_text(KEY.hex())
    path, words = str(FILES / "keepass-1-keyfile.kdb"), write("words", ["maple", "maple7"])
    assert crack(path, words, keyfile="key", specialise="never").passwords == [b"maple7"]
    assert "--keyfile" in crack(path, words, specialise="never").notices


def test_a_key_file_in_xml_is_read_both_ways():
    xml = f"<KeyFile><Meta><Version>2.0</Version></Meta><Key><Data>{KEY.hex()}</Data></Key></KeyFile>".encode()
    Path("key").write_bytes(xml)
    for key in (KEY, hashlib.sha256(xml).digest()):
        Path("file").write_bytes(database(b"", hashlib.sha256(hashlib.sha256(b"maple7").digest() + key).digest()))
        (lock,) = locks_of("file", Job(keyfile="key"))
        assert lock.prove(b"maple7") and not lock.prove(b"")


@pytest.mark.parametrize("size", [0, 15, 16, 45])
def test_the_kernel_passes_any_padding(size):
    (lock,) = locks_in(database(struct.pack("<HI40x", 1, 4)[:size]))
    record = FORMAT.first_spelling.parse(lock.line)
    assert lock.prove(b"maple7") and verdicts(FORMAT, b"maple7", record, [record.digest]) == [True]


def test_only_the_contents_hash_is_proof():
    data = stored("1")
    (lock,) = locks_in(data[:200] + bytes(16) + data[216:])
    assert not lock.prove(b"maple7")


def test_a_large_database_is_proven_from_its_file():
    (lock,) = locks_in(database(struct.pack("<HI", 1, 4) + bytes(5 << 20)))
    record = FORMAT.first_spelling.parse(lock.line)
    assert len(lock.line) < 500 and verdicts(FORMAT, b"maple7", record, [record.digest]) == [True]
    assert lock.prove(b"maple7") and not lock.prove(b"maple8")
    with pytest.raises(Unprovable):
        FORMAT.confirm(b"maple7", lock.line)


def test_a_database_is_refused_with_its_cause():
    data = stored("1")
    cases = {
        "Twofish": data[:8] + b"\x09" + data[9:],
        "neither AES nor Twofish": data[:8] + b"\1" + data[9:],
        "early test version": data[:14] + b"\2" + data[15:],
        "round count is 4294967295": data[:120] + b"\xff" * 4 + data[124:],
    }
    for message, changed in [*cases.items(), *(("cut short", data[:size]) for size in (20, 124, 200))]:
        with pytest.raises(InputError, match=f"^file: a KeePass database, but .*{message}"):
            locks_in(changed)
    with pytest.raises(BadHash, match="only points to"):
        FORMAT.first_spelling.parse(b"*".join([*FORMAT.example.split(b"*")[:8], b"0", b"vault.kdb"]))


def test_a_damaged_file_is_read_or_refused():
    rng, original, read = random.Random(1), stored("1"), 0
    for _ in range(400):
        at, size = rng.randrange(8, 140), rng.choice([1, 1, 4])
        with contextlib.suppress(InputError):
            read += bool(locks_in(original[:at] + rng.randbytes(size) + original[at + rng.choice([size, size, 0]) :]))
    assert 0 < read < 400
