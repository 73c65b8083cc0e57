"""7z archives, written by 7-Zip, or by py7zr where the name says so."""

import contextlib
import hashlib
import random
import struct
import zlib
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from running import crack, write, write_words

from keysift.backends.machine import Machine
from keysift.errors import InputError, Unprovable
from keysift.events import Candidate
from keysift.formats.files.sevenzip.streams import read_stream
from keysift.formats.record import BadHash
from keysift.formats.registry import built_in
from keysift.inputs.locked import locks_of, sevenzip
from keysift.job import Job

FILES = Path(__file__).parent / "files"
NOTE = b"".join(b"line %d of a made-up diary\n" % n for n in range(300))
PASSWORDS = {
    "lzma2": "Telirumo18",
    "copy": "4@ZBod5:jeVwAvx",
    "header": "Dabozede99",
    "header-several": "гщяэб山月鳥04nR8",
} | dict.fromkeys(["bcj-solid", "bcj2", "delta", "bzip2", "deflate", "noise", "one-byte", "blocks"], "maple7")
PASSWORDS |= dict.fromkeys(["py7zr-empty-first", "tiny-first"], "maple7")


@pytest.fixture(scope="module")
def machine():
    with contextlib.closing(Machine()) as machine:
        yield machine


def stored(name):
    return (FILES / f"7z-{name}.7z").read_bytes()


def lock_of(data):
    Path("a.7z").write_bytes(data)
    return locks_of("a.7z", Job("a.7z", ()))[0]


def search(machine, target, *words):
    return crack(str(target), write_words("words", words), machine=machine, specialise="never")


def with_header(data, change):
    """The archive with its header changed, and its checksums right."""
    end = 32 + int.from_bytes(data[12:20], "little")
    header = change(data[end:])
    start = data[12:20] + struct.pack("<QI", len(header), zlib.crc32(header))
    return data[:8] + struct.pack("<I", zlib.crc32(start)) + start + data[32:end] + header


def line_of(password, salt, power, text, padding=b"\0"):
    unit = salt + password.encode("utf-16-le")
    key = hashlib.sha256(b"".join(unit + struct.pack("<Q", n) for n in range(1 << power))).digest()
    data = Cipher(algorithms.AES(key), modes.CBC(bytes(16))).encryptor().update(text + padding * (-len(text) % 16))
    sizes = f"{zlib.crc32(text)}${len(data)}${len(text)}"
    return f"$7z$0${power}${len(salt)}${salt.hex()}$8${'0' * 32}${sizes}${data.hex()}"


@pytest.mark.parametrize("name", PASSWORDS)
def test_a_file_is_cracked_and_its_line_proves_the_password(machine, name):
    password, lock = PASSWORDS[name].encode(), lock_of(stored(name))
    assert search(machine, "a.7z", password[::-1].decode("ascii", "ignore").encode(), password).passwords == [password]
    assert built_in().get("7z").confirm(password, lock.line)
    assert not built_in().get("7z").confirm(b"wrong", lock.line)
    assert not lock.prove(b"wrong")


def test_salts_costs_and_lengths(machine):
    rng = random.Random(7)
    words = ["".join(rng.choices("aZ9é", k=length)) for length in (0, 1, 12, 28, 29, 100)]
    cases = [(word, rng.randbytes(rng.choice([0, 3, 16])), power) for word in words for power in (0, 1, 5, 6, 9)]
    lines = [line_of(*case, rng.randbytes(rng.randint(4, 900)), b"\7") for case in cases]
    result = search(machine, write("lines", lines), *map(str.encode, words))
    assert result.passwords == sorted(word.encode() for word, *_ in cases)


def test_a_codec_that_we_lack_gives_a_candidate(machine):
    result = search(machine, FILES / "7z-ppmd.7z", b"maple6", b"maple7")
    assert (result.passwords, [event.found.password for event in result.of(Candidate)]) == ([], [b"maple7"])


@pytest.mark.parametrize("name", ["lzma-lc8", "deflate64", "py7zr-zstd", "py7zr-header"])
def test_what_a_kernel_checks_by_its_padding_is_proven_on_the_host(machine, name):
    lock = lock_of(stored(name))
    assert search(machine, "a.7z", b"maple6", b"maple7").passwords == [b"maple7"]
    assert (lock.prove(b"maple6"), lock.remark(b"maple7")) == (False, "")


def test_a_first_file_of_one_byte_is_checked_with_the_next():
    """Alone, its CRC would let 1 wrong key in 65,536 pass for right."""
    stream = read_stream(lock_of(stored("tiny-first")).line)
    assert (stream.size, stream.crc) == (1 + len(NOTE), zlib.crc32(b"\n" + NOTE))


@pytest.mark.parametrize("name", ["two-passwords", "two-passwords-header"])
def test_blocks_with_different_passwords(name):
    assert "another password, such as those in block 0" in lock_of(stored(name)).remark(b"maple7")


def test_blocks_with_one_password():
    assert lock_of(stored("blocks")).remark(b"maple7") == lock_of(stored("header")).remark(b"Dabozede99") == ""


def test_long_data_stays_out_of_the_line(machine, monkeypatch):
    monkeypatch.setattr(sevenzip, "LONGEST_INLINE", 100)
    monkeypatch.setattr(sevenzip, "ROOM", 32)
    lock = lock_of(stored("lzma2"))
    assert len(lock.line) < 200
    assert search(machine, "a.7z", b"Telirumo18").passwords == [b"Telirumo18"]
    with pytest.raises(Unprovable):
        built_in().get("7z").confirm(b"Telirumo18", lock.line)


def test_damaged_data_proves_nothing():
    data = bytearray(stored("copy"))
    data[700] ^= 1
    assert not lock_of(data).prove(PASSWORDS["copy"].encode())


def test_a_self_extractor():
    assert lock_of(b"MZ" + bytes(99) + sevenzip.SIGNATURE + bytes(99) + stored("delta")).prove(b"maple7")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (stored("plain"), "not encrypted"),
        (stored("header")[:-1], "cut short"),
        (stored("header")[:20], "cut short"),
        (stored("header")[:-1] + b"!", "damaged"),
        (with_header(stored("lzma2"), lambda header: header.replace(b"\x12\x53\x0f", b"\x12\x68\x0f")), r"2\^40"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_says_why(data, message):
    with pytest.raises(InputError, match=f"a.7z: .*{message}"):
        lock_of(data)


def test_a_line_past_the_cost_limit():
    with pytest.raises(BadHash, match="cost"):
        built_in().get("7z").first_spelling.parse(line_of("a", b"", 0, b"text").replace("$0$0$", "$0$25$", 1).encode())


@pytest.mark.parametrize("name", ["copy", "header-several", "bcj-solid", "bcj2", "delta", "tiny-first", "py7zr-zstd"])
def test_a_damaged_header_is_read_or_refused(name):
    rng, refused = random.Random(name), 0

    def mutate(header):
        header = bytearray(header.replace(b"\x12\x53\x0f", b"\x12\x41\x0f"))  # a cheap key
        for _ in range(rng.randint(1, 2)):
            place = rng.randrange(len(header))
            header[place : place + rng.randint(0, 2)] = rng.choice([rng.randbytes(1), b"\0", b"\1", b"\xff" * 9, b""])
        return bytes(header)

    for _ in range(600):
        try:
            lock = lock_of(with_header(stored(name), mutate))
        except InputError:
            refused += 1
            continue
        if built_in().get("7z").first_spelling.parse(lock.line).numbers < (10,):
            with contextlib.suppress(Unprovable):
                assert lock.prove(b"wrong") in (True, False)
    assert 0 < refused < 600


@pytest.mark.parametrize("name", ["noise", "lzma2", "deflate"])
def test_a_line_may_give_the_files_size_as_its_length(machine, name):
    """As 7z2john does when it picks a later block."""
    fields, password = lock_of(stored(name)).line.split(b"$"), PASSWORDS[name].encode()
    fields[10] = fields[12]
    assert search(machine, write("line", [b"$".join(fields)]), b"wrong", password).passwords == [password]


def truncated_line(kind, padding):
    """The last two blocks of a stream, as 7z2john spells them. The CRC is that of the whole file."""
    fields = line_of("maple7", b"", 3, random.Random(padding).randbytes(160 - padding)).split("$")
    iv, last = fields[-1][-64:-32], fields[-1][-32:]
    return f"$7z${kind}$3$0$$16${iv}${fields[8]}$16${16 - padding}${last}"


@pytest.mark.parametrize("kind", [128, 0])
@pytest.mark.parametrize("padding", [4, 5, 6, 15])
def test_a_truncated_line_is_checked_by_its_padding(machine, kind, padding):
    result = search(machine, write("line", [truncated_line(kind, padding)]), b"maple6", b"maple7", b"maple8")
    candidates = [event.found.password for event in result.of(Candidate)]
    assert (result.passwords, candidates) == (([b"maple7"], []) if padding >= 6 else ([], [b"maple7"]))
    assert all("truncated 7z line" in event.why for event in result.of(Candidate))


@pytest.mark.parametrize("size", [108, 111, 112])
def test_a_line_of_the_truncated_type_that_is_whole_is_proven_by_its_crc(machine, size):
    line = line_of("maple7", b"", 3, random.Random(size).randbytes(size)).replace("$7z$0$", "$7z$128$")
    assert search(machine, write("line", [line]), b"maple6", b"maple7").passwords == [b"maple7"]


def test_a_stored_file_of_one_block_needs_no_zeros_for_padding(machine):
    line = line_of("maple7", b"", 3, b"short", b"\x0b").replace("$$8$", "$$16$")
    assert search(machine, write("line", [line]), b"maple6", b"maple7").passwords == [b"maple7"]


def test_johns_number_for_the_delta_filter():
    fields = lock_of(stored("delta")).line.split(b"$")
    fields[2] = b"%d" % (int(fields[2]) - 16)
    assert read_stream(b"$".join(fields)).provable and built_in().get("7z").confirm(b"maple7", b"$".join(fields))
