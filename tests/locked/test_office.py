"""Office files and their hash lines. Apache POI and msoffcrypto-tool wrote the files."""

import contextlib
import hashlib
import io
import random
import struct
import tracemalloc
from pathlib import Path

import pytest
from msoffcrypto.method import ecma376_agile as agile
from msoffcrypto.method.container.ecma376_encrypted import ECMA376Encrypted
from running import crack, write

from keysift.errors import InputError
from keysift.events import Found
from keysift.inputs.locked import locks_of
from keysift.inputs.locked.office_container import Container
from keysift.job import Job

pytestmark = pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")  # from olefile

FILES = Path(__file__).parent / "files"
STORED = {
    "office2007-aes256.xlsx": "señoríañ€6ld",
    "office2010.xlsx": "зфэлп森雨風g5715",
    "office2013.xlsx": "9!TFIeEfSSisLACu*o3ve_iRhcveSHzj1m9+uLky",
}


def lock_of(data):
    Path("file").write_bytes(data)
    (lock,) = locks_of("file", Job())
    return lock


def info_of(name):
    with open(FILES / name, "rb") as file:
        return Container(file).beginning("EncryptionInfo", 10_000)


def wrapped(info, name="EncryptionInfo", package="EncryptedPackage"):
    """A compound file with a stream of this name and content."""
    container, out = ECMA376Encrypted(bytes(5000), info), io.BytesIO()
    container.write_to(out)
    data = bytearray(out.getvalue())
    for old, new in (("EncryptionInfo", name), ("EncryptedPackage", package)):
        struct.pack_into(
            "<64sH", data, data.index(old.encode("utf-16-le") + b"\0\0\0\0"), new.encode("utf-16-le"), 2 * len(new) + 2
        )
    return bytes(data)


def agile_file(password, hash_="SHA512", bits=256, spins=10, salt_size=16):
    """The library has fixed settings, and leaves out the padding of keys and IVs that these don't need."""
    start, derive, encrypt = (
        agile.ECMA376AgileCipherParams.__init__,
        agile.ECMA376Agile._derive_encryption_key,
        agile._encrypt_aes_cbc,
    )

    def settings(self):
        start(self)
        self.hashName, self.hashSize, self.keyBits, self.saltSize = (
            hash_,
            hashlib.new(hash_).digest_size,
            bits,
            salt_size,
        )

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(agile, "_random_buffer", random.Random(password).randbytes)
        patch.setattr(agile.ECMA376AgileCipherParams, "__init__", settings)
        patch.setattr(
            agile.ECMA376Agile, "_derive_encryption_key", lambda *given: derive(*given).ljust(bits // 8, b"6")
        )
        patch.setattr(
            agile, "_encrypt_aes_cbc", lambda data, key, iv: encrypt(data + bytes(-len(data) % 16), key, iv[:16])
        )
        return agile.ECMA376Agile.encrypt(password, io.BytesIO(bytes(5000)), spin_count=spins)


@pytest.mark.parametrize("name", STORED)
def test_a_stored_file_is_cracked(name):
    result = crack(str(FILES / name), write("words", ["maple", STORED[name][:-1], STORED[name]]), specialise="never")
    assert [(found.format, found.password.decode()) for found in result.of(Found)] == [(name[:10], STORED[name])]


@pytest.mark.parametrize("hash_", ["SHA1", "SHA256", "SHA384", "SHA512"])
def test_every_key_size_with_any_spin_count_and_salt(hash_):
    cases = {"": (128, 0, 16), "ключ😀": (192, 1, 32), "long" * 64: (256, 1001, 64)}
    lines = [b"C:\\a:b.docx:" + lock_of(agile_file(word, hash_, *case)).line for word, case in cases.items()]
    result = crack(write("hashes", lines), write("words", ["maple", *cases]), specialise="never")
    assert result.passwords == sorted(map(str.encode, cases))


def test_a_file_is_cracked_on_each_back_end(backend):
    Path("a.docx").write_bytes(agile_file("maple7", "SHA1", 192))
    assert crack("a.docx", write("words", ["maple", "maple7"]), backend=backend).passwords == [b"maple7"]


def test_headers_as_other_programs_write_them():
    info = info_of("office2013.xlsx")
    assert lock_of(wrapped(info + b"\0\xffleft over")).line == lock_of(wrapped(info)).line
    info = info_of("office2007-aes256.xlsx")
    by_flags, by_name = (info[:20] + struct.pack("<I", cipher) + info[24:] for cipher in (0, 0x660E))
    assert lock_of(wrapped(by_flags)).line == lock_of(wrapped(by_name)).line


def test_the_default_password_and_unusual_settings_are_mentioned():
    unusual, usual = lock_of(agile_file("VelvetSweatshop")), lock_of((FILES / "office2010.xlsx").read_bytes())
    assert "VelvetSweatshop" in unusual.hint
    assert "hashcat" in unusual.caveat
    assert usual.hint == usual.caveat == ""


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'spinCount="100000"', b'spinCount="10000001"', "spin count is 10000001; keysift takes 0 to 10,000,000"),
        (b'spinCount="100000"', b"", "damaged"),
        (b'keyBits="256"', b'keyBits="64"', "key size"),
        (b'"AES"', b'"3DES"', "the cipher '3DES'"),
        (b'"SHA512"', b'"WHIRLPOOL"', "the hash 'WHIRLPOOL'"),
        (b"ModeCBC", b"ModeCFB", "ChainingModeCFB"),
        (b"p:encryptedKey", b"c:encryptedKey", "certificate"),
        (b"</encryption>", b"", "damaged"),
        (b"\4\0\4\0", b"\4\0\3\0", "extensible"),
    ],
)
def test_an_agile_header_is_refused_with_its_cause(old, new, message):
    with pytest.raises(InputError, match=f"^file: .*{message}"):
        lock_of(wrapped(info_of("office2013.xlsx").replace(old, new)))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("WordDocument", bytes(12), "not encrypted"),
        ("WordDocument", bytes(11) + b"\x01", "legacy XOR"),  # Word 95
        ("WordDocument", struct.pack("<2xH6xH", 0xC1, 0x100), "damaged"),
        ("WordDocument", bytes(11) + b"\x81" + bytes(5000), "legacy XOR"),
        ("Workbook", struct.pack("<HH16xHHH", 0x809, 16, 0xE1, 2, 1), "not encrypted"),
        ("Workbook", struct.pack("<HH16xHHH", 0x809, 16, 0x2F, 54, 1), "damaged"),
        ("Workbook", struct.pack("<HH16xHHH", 0x809, 16, 0x2F, 6, 0), "legacy XOR"),
        ("Current User", struct.pack("<12xI", 0xF3D1C4DF), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_old_document_is_refused_with_its_cause(name, content, message):
    with pytest.raises(InputError, match=message):
        lock_of(wrapped(content, name, "Data"))


@pytest.mark.parametrize("name", ["office2007-aes256.xlsx", "office2013.xlsx"])
def test_a_short_file_is_called_so_unless_it_holds_enough(name, monkeypatch):
    monkeypatch.setattr("keysift.inputs.locked.office.USUAL_SPINS", 0)  # no time on the default password
    data = (FILES / name).read_bytes()
    whole, outcomes = lock_of(data).line, set()
    for size in range(8, len(data), 97):
        try:
            outcomes.add(lock_of(data[:size]).line)
        except InputError as error:
            outcomes.add(str(error))
    assert outcomes - {whole} == {"file: an Office file, but it is cut short"}


@pytest.mark.parametrize("name", ["office2007-aes256.xlsx", "office2013.xlsx"])
def test_a_damaged_file_is_read_or_refused_in_little_memory(name, monkeypatch):
    monkeypatch.setattr("keysift.inputs.locked.office.USUAL_SPINS", 0)
    rng, original, read = random.Random(name), (FILES / name).read_bytes(), 0
    tracemalloc.start()
    try:
        for _ in range(300):
            data = bytearray(original)
            for _ in range(rng.choice([1, 3, 30])):
                at = rng.randrange(8, rng.choice([80, len(data)]), 4)
                data[at : at + 4] = struct.pack("<I", rng.choice([rng.randrange(24), rng.getrandbits(32), 2**31 - 1]))
            with contextlib.suppress(InputError):
                read += bool(lock_of(data))
        assert tracemalloc.get_traced_memory()[1] < 200 << 20
    finally:
        tracemalloc.stop()
    assert 0 < read < 300
