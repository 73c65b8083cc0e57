"""ZIP archives. Info-ZIP, 7-Zip, bsdtar and pyzipper wrote the stored files; zipfile opens those made here."""

import contextlib
import io
import itertools
import random
import struct
import sys
import zipfile
import zlib
from pathlib import Path

import pytest
from running import crack, write, write_words

from keysift.backends.machine import Machine
from keysift.engine.work.found_targets import Verifier
from keysift.errors import InputError, Unprovable
from keysift.events import Candidate, Found
from keysift.formats.files.zip import zipcrypto
from keysift.formats.files.zip.zipcrypto_members import HostCipher, Member, Totals, read_members, spell
from keysift.formats.registry import built_in
from keysift.inputs.locked import locks_of
from keysift.inputs.locked import zip as reader
from keysift.job import Job

FILES = Path(__file__).parent / "files"
PASSWORDS = {
    "zipcrypto-tiny": "Sukumevi97",
    "zipcrypto-several": " 68z?6#q8TBnn!u ",
    "zipcrypto-utf8": "señoríañ€5cC",
    "zipcrypto-streamed": "Zevufeva24",
    "zipcrypto-7zip": "Kisavapo87",
    "zipcrypto-bzip2": "maple7",
    "zipcrypto-lzma": "maple7",
    "zipcrypto-zip64": "maple7",
    "zipcrypto-deflate64": "maple7",
    "zipcrypto-lzma-lc8": "maple7",
    "zipcrypto-lzma-no-end-mark": "maple7",
    "zipcrypto-xz": "maple7",
    "zipcrypto-bsdtar": "maple7",
    "winzip-aes128": "Mofinefo90",
    "winzip-aes192": "eA%Z?0-:3U7vWMp",
    "winzip-aes256": "baQAM%8HWrRf&M2OyEIWKpw+HdQusodYVZbGBmv4QtDrULua.vTRf7k1uK9y&HGpIHNSJq",
    "winzip-aes256-utf8": "цыкмб花鳥花V1O9s",
}
TEXT = b" ".join(b"%d" % (n * n) for n in range(300))


@pytest.fixture(scope="module")
def machine():
    with contextlib.closing(Machine()) as machine:
        yield machine


def stored(name):
    return (FILES / f"{name}.zip").read_bytes()


def lock_of(data):
    Path("a.zip").write_bytes(data)
    return locks_of("a.zip", Job("a.zip", ()))[0]


def encrypted(password, text, packed):
    return HostCipher(password).encrypt(struct.pack("<3I", len(text), len(packed), zlib.crc32(text)) + packed)


def archive(*members, flags=1):
    """Each member is a password, a method and a text."""
    body = directory = b""
    for number, (password, method, text) in enumerate(members):
        data, name = encrypted(password, text, zlib.compress(text, wbits=-15) if method else text), b"m%d" % number
        common = struct.pack("<5H3I2H", 20, flags, method, 0, 33, zlib.crc32(text), len(data), len(text), len(name), 0)
        directory += b"PK\1\2\x14\0" + common + struct.pack("<10xI", len(body)) + name
        body += b"PK\3\4" + common + name + data
    whole = body + directory + b"PK\5\6" + struct.pack("<4x2H2I2x", *[len(members)] * 2, len(directory), len(body))
    for number, (password, _, text) in enumerate(members if flags == 1 else ()):
        assert zipfile.ZipFile(io.BytesIO(whole)).read(f"m{number}", password) == text
    return whole


def search(machine, data, words, **options):
    Path("a.zip").write_bytes(data)
    return crack("a.zip", write_words("words", words), machine=machine, specialise="never", **options)


def impostor(data):
    """A wrong password that zipfile takes for the first member."""
    opened = zipfile.ZipFile(io.BytesIO(data))
    for word in (b"%d" % n for n in itertools.count()):
        with contextlib.suppress(RuntimeError, zipfile.BadZipFile):
            opened.read("m0", word)
            return word


@pytest.mark.parametrize("name", PASSWORDS)
def test_a_file_and_its_line_are_cracked(machine, name):
    password = PASSWORDS[name].encode()
    assert search(machine, stored(name), [b"%d" % n for n in range(600)] + [password]).passwords == [password]
    line = write("line", [lock_of(stored(name)).line])
    assert crack(line, "words", machine=machine, specialise="never").passwords == [password]


def test_the_kernel_refuses_no_deflate_stream(machine):
    rng, lines = random.Random(1), set()
    for _ in range(600):
        letters = rng.randbytes(rng.choice([1, 2, 5, 40, 256]))
        packer = zlib.compressobj(rng.randint(0, 9), 8, -15, rng.randint(1, 9), rng.randint(0, zlib.Z_FIXED))
        text = packed = b""
        for _ in range(rng.randint(1, 4)):
            part = bytes(rng.choices(letters, k=rng.choice([0, 4, 30, 700]))) * rng.choice([1, 1, 3, 50])
            text, packed = text + part, packed + packer.compress(part) + packer.flush(rng.choice([0, 1, 2, 3, 5]))
        text, packed = text + b"tail", packed + packer.compress(b"tail") + packer.flush()
        data, crc = encrypted(b"pw", text, packed), zlib.crc32(text)
        whole = Member(8, (crc >> 16,) * 2, 1, data, Totals(len(text), crc))
        lines |= {spell([whole]), spell([Member(8, whole.checks, 1, data[: rng.randint(13, 600)])] * 6)}
    result = crack(write("lines", sorted(lines)), write("words", ["pw"]), machine=machine, specialise="never")
    assert len(result.passwords) == len(lines)


@pytest.mark.parametrize("name", ["zipcrypto-several", "zipcrypto-tiny", "zipcrypto-deflate64"])
def test_wrong_passwords_seldom_reach_the_host(machine, monkeypatch, name):
    hits, check = [], Verifier.check
    monkeypatch.setattr(Verifier, "check", lambda *given: hits.extend(given[2]) or check(*given))
    result = crack(str(FILES / f"{name}.zip"), "?l?l?l?l?d", attack=3, machine=machine, specialise="never")
    assert result.done.tested == 26**4 * 10
    assert len(hits) <= 1


def test_a_tiny_member_is_backed_by_others(machine):
    data = archive((b"right", 0, b"x"), (b"right", 0, b"yz"), (b"right", 0, b"abc"))
    assert search(machine, data, [impostor(data), b"right"]).passwords == [b"right"]


def test_a_tiny_member_alone_proves_nothing(machine):
    data = archive((b"right", 0, b"x"))
    result = search(machine, data, [impostor(data), b"right"])
    assert (result.passwords, len(result.of(Candidate))) == ([], 2)


def test_members_with_different_passwords(machine):
    data = archive((b"other", 8, TEXT * 2 + b"!"), (b"right", 8, TEXT), (b"other", 0, b"stored"))
    result = search(machine, data, [b"right"])
    assert result.passwords == [b"right"]
    assert "another password, such as 'm0'" in result.of(Found)[0].notes[0]
    assert "Only the member 'm1' was tried" in search(machine, data, [b"other"]).notices


def test_a_stored_member_that_no_other_backs_is_a_candidate():
    with pytest.raises(Unprovable, match="fits only 'm0'"):
        lock_of(archive((b"one", 0, b"short"), (b"two", 0, b"longer"))).prove(b"one")


def test_long_members_are_proven_from_the_file(machine, monkeypatch):
    monkeypatch.setattr(reader, "LONGEST_INLINE", 2000)
    texts = [random.Random(n).randbytes(70_000 + n) for n in range(3)]
    for data in (archive(*((b"right", 0, text) for text in texts)), archive((b"right", 8, texts[0].hex().encode()))):
        assert search(machine, data, [b"%d" % n for n in range(600)] + [b"right"]).passwords == [b"right"]
        assert len(lock_of(data).line) < 10_000
        assert not lock_of(data[:60_000] + bytes([data[60_000] ^ 1]) + data[60_001:]).prove(b"right")


def test_the_mac_decides_for_aes(monkeypatch):
    monkeypatch.setattr(reader, "LONGEST_AES_INLINE", 100)
    data, password = bytearray(stored("winzip-aes128")), PASSWORDS["winzip-aes128"].encode()
    assert lock_of(data).prove(password)
    data[500] ^= 1
    assert not lock_of(data).prove(password)


def test_a_code_page(machine):
    data = archive(("grüß".encode("cp437"), 8, TEXT))
    assert "--encoding-to cp437" in search(machine, data, ["grüß".encode()]).notices
    assert search(machine, data, ["grüß".encode()], encoding_to="cp437").passwords


def test_a_self_extractor():
    assert lock_of(b"MZ" + bytes(5000) + stored("zipcrypto-zip64")).prove(b"maple7")


def with_field(data, place, value):
    """The archive with some bytes of its directory's last entry replaced."""
    place += data.rindex(b"PK\1\2")
    return data[:place] + value + data[place + len(value) :]


def with_extra(data, extra):
    """The archive with these bytes as the extra fields of its directory's last entry."""
    data = with_field(data, 30, struct.pack("<H", len(extra)))
    size = int.from_bytes(data[-10:-6], "little") + len(extra)
    return data[:-22] + extra + data[-22:-10] + struct.pack("<I", size) + data[-6:]


ODDITIES = {
    "a name that is no UTF-8": lambda data: with_field(with_field(data, 8, b"\1\x08"), 46, b"\xe9\xff"),
    "an unknown version": lambda data: with_field(data, 6, b"\x14\3"),
    "a broken extra field": lambda data: with_extra(data, b"\x35\xd9\x40\0\0"),
    "the end's signature in the comment": lambda data: data[:-2] + b"\x1e\0PK\5\6" + b"!" * 26,
    "bytes after the end": lambda data: data + bytes(5000),
    "bytes before the end": lambda data: data[:-22] + bytes(9) + data[-22:],
}


@pytest.mark.parametrize("oddity", ODDITIES)
def test_an_odd_directory_changes_nothing(oddity):
    data = archive((b"right", 8, TEXT))
    assert lock_of(ODDITIES[oddity](data)).line == lock_of(data).line


def test_a_folder_that_is_only_flagged_as_encrypted():
    data = with_field(archive((b"right", 8, TEXT), (b"right", 0, b"")), 20, bytes(4))
    lock = lock_of(with_field(data, 46, b"d/"))
    assert (lock.prove(b"right"), lock.remark(b"right")) == (True, "")


def test_one_member_of_hundreds_with_another_password(monkeypatch):
    members = [(b"other" if n == 151 else b"right", 8, TEXT[: 99 + n]) for n in range(300)]
    assert "such as 'm151'" in lock_of(archive(*members, flags=3)).remark(b"right")
    monkeypatch.setattr(reader, "MOST_COMPARED", 5)
    assert "Not all members could be checked" in lock_of(archive(*members, flags=3)).remark(b"right")


def test_zstandard_in_several_frames():
    zstd = pytest.importorskip("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    data, crc = encrypted(b"pw", TEXT, zstd.compress(TEXT[:99]) + zstd.compress(TEXT[99:])), zlib.crc32(TEXT)
    line = spell([Member(93, (crc >> 16,) * 2, 1, data, Totals(len(TEXT), crc))])
    assert built_in().get("zipcrypto").confirm(b"pw", line)


def test_johns_older_spelling():
    old = b"$pkzip$1*2*1*0*8*c*abcd*" + b"00" * 12 + b"*$/pkzip$"
    assert read_members(old) == (Member(8, (0xABCD, 0xABCD), 2, bytes(12)),)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (archive((b"pw", 8, TEXT), flags=0), "not encrypted"),
        (archive(), "not encrypted"),
        (archive((b"pw", 8, TEXT), flags=0x41), "strong encryption"),
        (archive((b"pw", 0, b"")), "empty"),
        (stored("zipcrypto-ppmd"), "PPMd"),
        (stored("winzip-aes128")[:-30], "cut short"),
        (b"PK\7\x08" + stored("zipcrypto-tiny")[:60], "a volume of a split archive"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_says_why(data, message):
    with pytest.raises(InputError, match=f"a.zip: .*{message}"):
        lock_of(data)


@pytest.mark.parametrize(
    "name",
    ["zipcrypto-several", "zipcrypto-zip64", "zipcrypto-lzma", "zipcrypto-xz", "winzip-aes192"],
)
def test_a_damaged_file_is_read_or_refused(name):
    rng, refused, password = random.Random(name), 0, PASSWORDS[name].encode()
    for _ in range(500):
        data = bytearray(stored(name))
        for _ in range(rng.randint(1, 3)):
            place, size = rng.choice([rng.randrange(4, 70), -rng.randrange(9, 140)]), rng.choice([1, 1, 2, 4, 8])
            data[place : place + size] = rng.choice([rng.randbytes(size), bytes(size), b"\xff" * size])
        try:
            lock = lock_of(data)
            built_in().get(lock.format).first_spelling.parse(lock.line)
            with contextlib.suppress(Unprovable):
                assert not lock.prove(password) or isinstance(lock.remark(password), str)
        except InputError:
            refused += 1
    assert 0 < refused < 500


def test_in_association_each_archive_meets_only_its_own_word(backend):
    """The lanes of a group go through all of the group's targets, and must keep to their own."""
    passwords = [b"word%03d" % number for number in range(70)]
    lines = [spell([zipcrypto._deflated(each, b"some text, and some more text")]).decode() for each in passwords]
    words = [passwords[number ^ (number % 4 < 2)].decode() for number in range(70)]
    result = crack(write("lines", lines), write("words", words), attack=9, backend=backend)
    assert sorted(result.passwords) == [each for number, each in enumerate(passwords) if number % 4 >= 2]
