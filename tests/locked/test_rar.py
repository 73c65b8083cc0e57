"""RAR archives. unrar opened the stored files; the rest are written here, from the formats' descriptions."""

import contextlib
import hashlib
import hmac
import itertools
import random
import struct
import zlib
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from running import crack, write, write_words

from keysift.backends.machine import Machine
from keysift.errors import InputError
from keysift.events import Candidate, Found
from keysift.formats.files.rar import libarchive, rar3
from keysift.formats.files.rar.rar3_host import key_and_iv
from keysift.formats.registry import built_in
from keysift.inputs.locked import locks_of
from keysift.inputs.locked.volumes import other_volumes
from keysift.job import Job

FILES = Path(__file__).parent / "files"
STORED_FILES = {
    "rar3-p-stored-long.rar": "8EnpORsvIZUvZUwJqaoGyV=k4WQeuY0h0%ery.%f",
    "rar3-p-stored-utf8.rar": "señoríañ€bLo",
    "rar3-hp-stored.rar": "эжкмы海鳥月8u9B8",
    "rar5-p-stored-utf8.rar": "Ft7p🚀umK",
}
PASSWORD, SALT, IV = b"open sesame", b"pepper!!", bytes(range(16))
TEXT = b"The quick brown fox jumps over the lazy dog.\n" * 20
COUNTING = bytes(range(250)) * 6
COUNTING_BLAKE2 = bytes.fromhex("4a2566e4c770fda9d242e3d30b3938c0ff17497773d11f29daa3504093ae39f4")  # by rarfile


@pytest.fixture(scope="module")
def machine():
    with contextlib.closing(Machine()) as machine:
        yield machine


@pytest.fixture
def unpacker():
    if libarchive.library() is None:
        pytest.skip("libarchive is not installed")


def encrypted(key, iv, data):
    return Cipher(algorithms.AES(key), modes.CBC(iv)).encryptor().update(data + bytes(-len(data) % 16))


def literals(data, symbols, before="", after=""):
    """A compressed block without matches, and its bit count. A byte takes nine bits, and the end symbol one."""
    bits = before + "".join(f"{length:04b}" for length in [1, 2, *[0] * 7, 2, *[0] * 10])
    bits += "11" * 256 + "10" + "0" * (symbols - 257) + "".join(f"1{byte:08b}" for byte in data) + after
    return int(bits + "0" * (-len(bits) % 8), 2).to_bytes(-(-len(bits) // 8)), len(bits)


def header3(kind, flags, body=b""):
    covered = struct.pack("<BHH", kind, flags, 7 + len(body)) + body
    return struct.pack("<H", zlib.crc32(covered) & 0xFFFF) + covered


def member3(data, method=0x30, flags=0x404, version=29, password=PASSWORD):
    packed = data if method == 0x30 else literals(data, 404, "00", "000")[0]
    packed = encrypted(*key_and_iv(password, SALT), packed) if flags & 4 else packed
    fields = struct.pack("<IIBIIBBHI", len(packed), len(data), 3, zlib.crc32(data), 0, version, method, 1, 0o100644)
    return header3(0x74, 0x8000 | flags, fields + b"a" + SALT * bool(flags & 0x400)), packed


def archive3(*members, flags=0, end=True):
    def hidden(header):
        return SALT + encrypted(*key_and_iv(PASSWORD, SALT), header) if flags & 0x80 else header

    last = header3(0x7B, 0x400F, bytes(13)) if flags & 1 else header3(0x7B, 0x4000)
    body = b"".join(hidden(header) + data for header, data in members)
    return b"Rar!\x1a\x07\x00" + header3(0x73, flags, bytes(6)) + body + hidden(last) * end


def numbers(*values):
    return b"".join(bytes([v]) if v < 128 else bytes([v & 127 | 128]) + numbers(v >> 7) for v in values)


def header5(body):
    covered = numbers(len(body)) + body
    return struct.pack("<I", zlib.crc32(covered)) + covered


def key5(more=0):
    return hashlib.pbkdf2_hmac("sha256", PASSWORD, SALT * 2, 16 + more)


def archive5(data, *, compressed=False, keyed=False, blake2=b"", log=4, locked=True):
    """Without a check value."""
    packed, checksum = data, blake2 or struct.pack("<I", zlib.crc32(data))
    if compressed:
        block, bits = literals(data, 430)
        flags, (low, high) = 0xC8 | (bits - 1) % 8, len(block).to_bytes(2, "little")
        packed = bytes([flags, 0x5A ^ flags ^ low ^ high, low, high]) + block
    if keyed:
        mac = hmac.digest(key5(16), checksum, "sha256")
        checksum = (
            mac
            if blake2
            else bytes(sum((sum(b >> i & 1 for b in mac[k::4]) % 2) << i for i in range(8)) for k in range(4))
        )
    records = [numbers(1, 0, 2 * keyed, log) + SALT * 2 + IV] * locked + [numbers(2, 0) + checksum] * bool(blake2)
    extra, packed = b"".join(numbers(len(record)) + record for record in records), encrypted(key5(), IV, packed)
    body = numbers(2, 3, len(extra), len(packed), 0 if blake2 else 4, len(data), 0) + checksum * (not blake2)
    member = header5(body + numbers(0x180 * compressed, 1, 1) + b"a" + extra)
    return b"Rar!\x1a\x07\x01\x00" + header5(numbers(1, 0, 0)) + member + packed + header5(numbers(5, 0, 0))


def hidden5():
    first = IV + encrypted(key5(), IV, header5(numbers(1, 0, 0)))
    return b"Rar!\x1a\x07\x01\x00" + header5(numbers(4, 0, 0, 0, 4) + SALT * 2) + first


def saved(data):
    Path("locked.rar").write_bytes(data)
    return "locked.rar"


def search(machine, target, password=PASSWORD, wrong=3):
    words = write_words("words", [*(b"wrong %05d" % n for n in range(wrong)), password])
    return crack(target, words, machine=machine, specialise="never")


def line_of(data):
    (lock,) = locks_of(saved(data), Job("locked.rar", ()))
    return lock.line


@pytest.mark.parametrize("name", STORED_FILES)
def test_a_stored_file_is_cracked(machine, name):
    password = STORED_FILES[name].encode()
    assert search(machine, str(FILES / name), password).passwords == [password]


WRITTEN = {
    "tiny": lambda: archive3(member3(b"x")),
    "large": lambda: archive3(member3(TEXT * 401)),
    "large, unpadded": lambda: archive3(member3(TEXT * 40)),
    "after plain, empty and split": lambda: archive3(
        member3(TEXT, flags=0), member3(b""), member3(TEXT, flags=0x405), member3(TEXT)
    ),
    "cut in a later member": lambda: archive3(member3(TEXT), member3(TEXT))[:-100],
    "hidden, a volume": lambda: archive3(member3(TEXT), flags=0x81),
    "hidden, without an end": lambda: archive3(member3(TEXT), flags=0x80, end=False),
    "5, hidden": hidden5,
    "5, stored": lambda: archive5(TEXT),
    "5, keyed CRC": lambda: archive5(TEXT[:32], keyed=True),
    "5, keyed BLAKE2": lambda: archive5(COUNTING, keyed=True, blake2=COUNTING_BLAKE2),
}
COMPRESSED = {
    "LZ": lambda: archive3(member3(TEXT, 0x33)),
    "solid": lambda: archive3(member3(TEXT * 400, 0x33), member3(TEXT, 0x33, 0x414), flags=8),
    "5": lambda: archive5(TEXT, compressed=True, keyed=True),
}


@pytest.mark.parametrize("kind", WRITTEN)
def test_a_variant_is_cracked(machine, kind):
    result = search(machine, saved(WRITTEN[kind]()))
    assert [(found.format, found.password) for found in result.of(Found)] == [
        ("rar5" if kind.startswith("5") else "rar3", PASSWORD)
    ]


@pytest.mark.parametrize("kind", COMPRESSED)
def test_a_compressed_member_is_proven(machine, unpacker, kind):
    assert search(machine, saved(COMPRESSED[kind]())).passwords == [PASSWORD]


def test_the_search_goes_on_after_false_positives(machine, unpacker):
    """With the best method, one wrong password in eight looks like PPMd."""
    result = search(machine, saved(archive3(member3(TEXT, 0x35))), wrong=40)
    assert (result.passwords, result.of(Candidate)) == ([PASSWORD], [])


def test_without_an_unpacker_a_password_is_a_candidate(machine, monkeypatch):
    monkeypatch.setattr(libarchive, "library", lambda: None)
    result = search(machine, saved(COMPRESSED["LZ"]()))
    (candidate,) = result.of(Candidate)
    assert (candidate.found.password, result.passwords) == (PASSWORD, [])
    assert "libarchive" in candidate.why


def test_wrong_data_is_no_proof(machine):
    damaged = bytearray(WRITTEN["large"]())
    damaged[1000] ^= 1
    assert not search(machine, saved(damaged)).passwords


def test_a_password_of_a_damaged_compressed_member_is_a_candidate(machine, unpacker):
    damaged = bytearray(COMPRESSED["LZ"]())
    damaged[500] ^= 1
    result = search(machine, saved(damaged))
    assert ([each.found.password for each in result.of(Candidate)], result.passwords) == ([PASSWORD], [])


def test_only_127_characters_count():
    assert key_and_iv(b"a" * 127, SALT, 8) == key_and_iv(b"a" * 200, SALT, 8) != key_and_iv(b"a" * 126, SALT, 8)


def test_a_small_stored_member_is_preferred():
    line = line_of(archive3(member3(TEXT, 0x35), member3(TEXT * 40), member3(TEXT[:50]), member3(TEXT, 0x33)))
    assert line.split(b"*")[4:6] == [b"64", b"50"]


def checked5(*passwords):
    """An archive with an empty member for each password, and their check values."""
    members = b""
    for number, password in enumerate(passwords):
        key = struct.unpack("<4Q", hashlib.pbkdf2_hmac("sha256", password, SALT * 2, 16 + 32))
        check = struct.pack("<Q", key[0] ^ key[1] ^ key[2] ^ key[3])
        record = numbers(1, 0, 1, 4) + SALT * 2 + IV + check + hashlib.sha256(check).digest()[:4]
        members += header5(
            numbers(2, 1, 1 + len(record), 0, 0, 0, 0, 1, 2) + b"m%d" % number + numbers(len(record)) + record
        )
    return b"Rar!\x1a\x07\x01\x00" + header5(numbers(1, 0, 0)) + members + header5(numbers(5, 0, 0))


@pytest.mark.parametrize(
    "make",
    [
        lambda other: archive3(member3(TEXT[:50]), member3(TEXT, password=other)),
        lambda other: archive3(member3(TEXT[:50]), member3(TEXT * 99, password=other)),
        lambda other: checked5(PASSWORD, PASSWORD, other),
    ],
    ids=["3", "3, large", "5"],
)
def test_members_with_different_passwords(machine, make):
    assert search(machine, saved(make(PASSWORD))).of(Found)[0].notes == ()
    assert "Some members have another password" in search(machine, saved(make(b"other"))).of(Found)[0].notes[0]
    assert "others may have another password" in search(machine, saved(make(b"other")), b"other").notices


def test_a_large_compressed_member_with_another_password(unpacker):
    for password, said in ((PASSWORD, False), (b"other", True)):
        (lock,) = locks_of(saved(archive3(member3(TEXT), member3(TEXT * 99, 0x33, password=password))), Job())
        assert ("have another password" in lock.remark(PASSWORD)) == said


def volumes3(text, cuts):
    """The volumes of one member, which is cut at these places. Only the last part has the CRC of the text."""
    packed, made = member3(text)[1], []
    for start, end in itertools.pairwise([0, *cuts, len(packed)]):
        part, more = packed[start:end], end < len(packed)
        fields = struct.pack(
            "<IIBIIBBHI", len(part), len(text), 3, zlib.crc32(part if more else text), 0, 29, 0x30, 1, 0
        )
        member = header3(0x74, 0x8404 | bool(start) | 2 * more, fields + b"a" + SALT), part
        made.append(archive3(member, flags=1, end=False) + header3(0x7B, 0x4000 | more))
    return made


def volumes5(text, cuts):
    """The same in RAR 5, without a check value."""
    packed, record, made = encrypted(key5(), IV, text), numbers(1, 0, 0, 4) + SALT * 2 + IV, []
    for start, end in itertools.pairwise([0, *cuts, len(packed)]):
        part, more = packed[start:end], end < len(packed)
        body = numbers(2, 3 | 8 * bool(start) | 16 * more, 1 + len(record), len(part), 4, len(text), 0)
        body += struct.pack("<I", zlib.crc32(part if more else text)) + numbers(0, 1, 1) + b"a" + numbers(len(record))
        start = b"Rar!\x1a\x07\x01\x00" + header5(numbers(1, 0, 1))
        made.append(start + header5(body + record) + part + header5(numbers(5, 0, more)))
    return made


NAMINGS = [
    ["a.part1.rar", "a.part2.rar", "a.part3.rar"],
    ["a.b.part01.exe", "a.b.part02.rar", "a.b.part03.rar"],
    ["a.rar", "a.r00", "a.r01"],
    ["A.RAR", "A.R00", "A.R01"],
]


def save_volumes(names, volumes):
    for name, data in zip(names, volumes, strict=True):
        Path(name).write_bytes((b"MZ" + bytes(99)) * name.endswith(".exe") + data)


@pytest.mark.parametrize("split", [volumes3, volumes5])
@pytest.mark.parametrize("names", NAMINGS, ids=lambda names: names[0])
def test_a_member_is_read_across_volumes_whichever_is_named(machine, names, split):
    save_volumes(names, split(TEXT, [7, 890]))
    for name in names:
        assert search(machine, name).passwords == [PASSWORD]
        assert other_volumes(name) == [each for each in names if each != name]


@pytest.mark.parametrize("split", [volumes3, volumes5])
@pytest.mark.parametrize("names", [NAMINGS[0], NAMINGS[2]], ids=lambda names: names[0])
@pytest.mark.parametrize(("named", "gone"), list(itertools.permutations(range(3), 2)))
def test_a_missing_volume_is_named(names, split, named, gone):
    save_volumes(names, split(TEXT, [300, 600]))
    Path(names[gone]).unlink()
    with pytest.raises(InputError, match=f"its volume {names[gone]} is missing$"):
        locks_of(names[named], Job())


def test_a_volume_with_a_whole_member_needs_no_other():
    save_volumes(["a.part2.rar"], [archive3(member3(TEXT), flags=1, end=False)])
    (lock,) = locks_of("a.part2.rar", Job())
    assert (lock.prove(PASSWORD), lock.note) == (True, "its volume a.part1.rar is missing")


@pytest.mark.parametrize("split", [volumes3, volumes5])
def test_mutated_volumes_are_read_or_refused(monkeypatch, split):
    monkeypatch.setattr("keysift.inputs.locked.rar3.header_is_sound", lambda _: True)
    monkeypatch.setattr("keysift.formats.files.rar.rar5.is_sound", lambda *_: True)
    rng, refused, originals = random.Random(8), 0, split(TEXT, [300, 600])
    for _ in range(300):
        volumes, place = list(map(bytearray, originals)), rng.randrange(8, 80)
        rng.choice(volumes)[place : place + rng.choice([1, 1, 4, 2000])] = rng.choice([rng.randbytes(1), b"\xff" * 4])
        save_volumes(NAMINGS[0], volumes)
        try:
            (lock,) = locks_of(rng.choice(NAMINGS[0]), Job())
            built_in().get(lock.format).first_spelling.parse(lock.line)
        except InputError:
            refused += 1
    assert 0 < refused < 300


def test_johns_lines_load(machine):
    lines = [
        b"c:\\a.rar:" + line_of(archive3(member3(TEXT))) + b":1::a.txt",
        b"b.rar:" + line_of(archive3(member3(TEXT), flags=0x80)) + b":0::::b.rar",
    ]
    assert search(machine, write("hashes", lines)).passwords == [PASSWORD] * 2


def test_a_line_with_a_part_of_a_member_gives_a_candidate(machine):
    line = line_of(WRITTEN["large"]())
    assert len(line) < rar3.ROOM
    assert [each.found.password for each in search(machine, write("hashes", [line])).of(Candidate)] == [PASSWORD]


@pytest.mark.parametrize(
    ("make", "why"),
    [
        (lambda: archive3(member3(TEXT, flags=0)), "not encrypted"),
        (lambda: archive3(member3(TEXT))[:500], "cut short"),
        (lambda: archive3(member3(TEXT), flags=0x80)[:44], "cut short"),
        (lambda: archive3(member3(TEXT, flags=4, version=20)), "RAR 2"),
        (lambda: archive3(member3(TEXT, flags=0x406), flags=1), "another volume"),
        (lambda: archive3(member3(b"")), "empty"),
        (lambda: archive3(member3(TEXT)).replace(b"a" + SALT, b"b" + SALT), "damaged"),
        (lambda: archive5(TEXT, locked=False), "not encrypted"),
        (lambda: archive5(TEXT)[:200], "cut short"),
        (lambda: archive5(TEXT, log=40), "limit"),
    ],
)
def test_a_refusal_says_why(make, why):
    with pytest.raises(InputError, match=f"locked.rar: a RAR . archive, but .*{why}"):
        line_of(make())


def test_a_mutated_archive_is_read_or_refused(monkeypatch):
    """Half of the time, with its headers' CRCs ignored, so that the damage gets past them."""
    rng, refused = random.Random(6), 0
    originals = [*((FILES / name).read_bytes() for name in STORED_FILES), hidden5(), COMPRESSED["5"]()]
    for round_ in range(800):
        if round_ == 400:
            monkeypatch.setattr("keysift.inputs.locked.rar3.header_is_sound", lambda _: True)
            monkeypatch.setattr("keysift.formats.files.rar.rar5.is_sound", lambda *_: True)
        data = bytearray(rng.choice(originals))
        for _ in range(rng.randint(1, 3)):
            place = rng.randrange(8, 110)
            data[place : place + rng.choice([1, 1, 4, 2000])] = rng.choice([rng.randbytes(1), b"\0", b"\xff" * 4])
        try:
            assert line_of(data).startswith((b"$RAR3$", b"$rar5"))
        except InputError:
            refused += 1
    assert 0 < refused < 800


@pytest.mark.parametrize(
    "archive",
    [archive3(member3(TEXT)), archive3(member3(TEXT), flags=0x80), archive5(TEXT), hidden5()],
    ids=["rar3", "rar3 headers", "rar5", "rar5 headers"],
)
def test_a_self_extractor_is_cracked(machine, archive):
    program = b"MZ" + bytes(99) + b"Rar!\x1a\x07\x00" + bytes(99) + b"Rar!\x1a\x07\x01\x00" + bytes(99)
    assert search(machine, saved(program + archive + b"a signature")).passwords == [PASSWORD]
