"""Office 97 to 2003, and the locks of sheets. LibreOffice 25.2 wrote the files, and Apache POI those with CryptoAPI."""

import base64
import io
import struct

import pytest
from documents import FILES, count_readable, locks_in, mutated, opens, stored, zipped
from msoffcrypto.method import rc4_cryptoapi, xor_obfuscation
from running import crack, write
from test_office import wrapped

from keysift.errors import InputError, Unprovable
from keysift.events import Found
from keysift.formats.files.office import binary_rc4
from keysift.formats.registry import built_in
from keysift.inputs.locked import zipped_documents

PASSWORDS = {
    "office97.doc": "Mäple-42€",
    "office97-long.doc": "a password of more than fifteen",
    "office97.xls": "Birch 7",
    "office97-cryptoapi.doc": "Röwan 40",
    "office97-cryptoapi.xls": "Röwan 40",
    "office97-cryptoapi.ppt": "Röwan 40",
}
# Apache POI's hashes of "Cédar1", with 10 spins, and its 16-bit hashes.
SPUN = {
    "SHA-1": "Np+1Plst2iZGdjblA2YP1RdJOyo=",
    "SHA-256": "VhWJZa85lhLS1GyOspAVe0MICvSEXn6uCsYbF6RY4hw=",
    "SHA-384": "5kuEzgFMug7AhpxBJGL5YYxPR+GQAlEUu3qyhQQoCcwiwTFUNT3uaVv+EBAU0H3X",
    "SHA-512": "cOuI56ovC0w0fEQ7OxRUDWI3nJC4FdstLV+dVAh3vZZL4b3XA2XZ8qnE1Um+9aVnQtac6/1M48PNsIkG4iL5DQ==",
}
SALT = base64.b64encode(b"salt" * 4).decode()
LEGACY = {"Cédar": "ba1f", "longer than fifteen characters": "cf77", "пароль": "db73"}


def workbook(sheet="", book=""):
    return zipped({"xl/workbook.xml": f"<workbook>{book}</workbook>", "xl/worksheets/sheet1.xml": f"<a>{sheet}</a>"})


def spun(name, spins=10):
    settings = f'algorithmName="{name}" saltValue="{SALT}" spinCount="{spins}"'
    return f'<sheetProtection {settings} hashValue="{SPUN.get(name, "AA==")}"/>'


def with_key_of(size, password):
    """A CryptoAPI line, made with msoffcrypto's keys."""
    verifier = binary_rc4.Verifier(binary_rc4.kind_of(size), b"salt" * 4, bytes(range(16)), b"")
    verifier = verifier._replace(verifier_hash=verifier.answers(password.encode())[0])
    assert rc4_cryptoapi._makekey(password, verifier.salt, 8 * size, 3) == verifier.key(password.encode("utf-16-le"), 3)
    return verifier.line()


@pytest.mark.parametrize("name", PASSWORDS)
def test_a_stored_file_opens_with_its_password_alone(name):
    (lock,) = locks_in(stored(name))
    assert lock.format == ("office97-cryptoapi" if "cryptoapi" in name else "office97")
    assert opens(lock, PASSWORDS[name])
    assert not opens(lock, "x" + PASSWORDS[name])


@pytest.mark.parametrize("on", ["cpu", *(pytest.param(b, marks=pytest.mark.matrix) for b in ("opencl", "cuda"))])
def test_the_kernels_find_them_and_every_key_size(need, on):
    need(on)
    wanted = {locks_in(stored(name))[0].line: password for name, password in PASSWORDS.items()}
    wanted |= {with_key_of(size, f"size {size}"): f"size {size}" for size in range(5, 17)}
    wanted |= {b"$office$97$" + digits.zfill(16).encode(): password for password, digits in LEGACY.items()}
    result = crack(write("hashes", wanted), write("words", ["maple", *wanted.values()]), backend=on, specialise="never")
    assert {found.hash: found.password.decode() for found in result.of(Found)} == wanted


@pytest.mark.parametrize("name", [name for name in PASSWORDS if "cryptoapi" in name])
def test_a_collision_of_the_first_key_is_not_the_password(name, monkeypatch):
    """A true collision takes 2 ** 40 guesses, so this gives a wrong password the right one's first key."""
    (lock,), key = locks_in(stored(name)), binary_rc4.Verifier.key
    right = PASSWORDS[name].encode("utf-16-le")
    monkeypatch.setattr(
        binary_rc4.Verifier, "key", lambda self, word, block: key(self, word if block else right, block)
    )
    assert lock.prove(PASSWORDS[name].encode())
    with pytest.raises(Unprovable, match="collision"):
        lock.prove(b"another")


def test_a_line_may_end_with_the_second_block():
    line, confirm = with_key_of(5, "maple"), built_in().get("office97-cryptoapi").confirm
    zeros = rc4_cryptoapi.DocumentRC4CryptoAPI.decrypt("maple", b"salt" * 4, 40, io.BytesIO(bytes(1024))).read()
    assert confirm(b"maple", line + b"*" + zeros[512:544].hex().encode())
    with pytest.raises(Unprovable):
        confirm(b"maple", line + b"*" + zeros[:32].hex().encode())


def test_the_locks_behind_the_default_password_are_named():
    (lock,) = locks_in(stored("sheet-locks.xls"))
    assert opens(lock, "VelvetSweatshop")
    lines = [line.encode() for line in lock.note.split("'") if line.startswith("$office$")]
    inner = [type(lock)("office-sheet-16bit", line) for line in lines]
    assert [opens(each, word) for each, word in zip(inner, ["Larch22", "Cedar1"], strict=True)] == [True, True]


def test_a_sheet_lock_of_an_old_workbook_is_read():
    def record(kind, body=b""):
        return struct.pack("<HH", kind, len(body)) + body

    book = record(0x809, bytes(16)) + record(0x13, bytes(2)) + record(0x85, struct.pack("<I", 2000)) + record(0x0A)
    sheet = record(0x809, bytes(16)) + record(0x13, bytes.fromhex("1fba")) + record(0x0A)
    (lock,) = locks_in(wrapped(book.ljust(2000, b"\0") + sheet, "Workbook", "Data"))
    assert opens(lock, "Cédar")
    assert "sheet 1" in lock.remark(b"")


def test_a_16_bit_lock_may_take_bytes_as_unsigned():
    format_ = built_in().get("office-sheet-16bit")
    digest = format_.reference("Cédar".encode(), b"", ())[:2]
    assert xor_obfuscation.DocumentXOR.verifypw("Cédar", int.from_bytes(digest, "little"))


def test_a_16_bit_lock_is_found_once_and_says_that_many_passwords_fit():
    (found,) = crack(str(FILES / "sheet-locks.xlsx"), write("words", ["maple", "Cedar1"]), specialise="never").of(Found)
    assert found.password == b"Cedar1"
    assert all(part in found.notes[0] for part in ("sheet1", "sheet2", "many passwords"))


@pytest.mark.parametrize("name", SPUN)
def test_a_sheet_lock_with_each_hash(name):
    (lock,) = locks_in(workbook(spun(name)))
    assert opens(lock, "Cédar1")
    assert not opens(lock, "Cedar1")


def test_every_kind_of_lock_in_any_writers_xml():
    book = f"""<x:fileSharing userName="a>b" reservationPassword='BA1F'></x:fileSharing><x:workbookProtection
        revisionsPassword="db73" workbookAlgorithmName="SHA-1" workbookHashValue="{SPUN["SHA-1"].replace("+", "&#43;")}"
        workbookSaltValue = "{SALT}" workbookSpinCount="10"/>"""
    locks = locks_in(workbook('<t>sheetProtection password="1234"</t><protectedRange password="CF77"/>', book))
    words = ["Cédar", "Cédar1", "пароль", "longer than fifteen characters"]
    assert all(opens(lock, word) for lock, word in zip(locks, words, strict=True))


@pytest.mark.parametrize("before", [0, 1, 10, 20, 100, 250])
def test_a_lock_between_two_pieces_is_seen(before):
    (lock,) = locks_in(workbook(" " * (zipped_documents.PIECE - 3 - before) + spun("SHA-512")))
    assert opens(lock, "Cédar1")


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ('<sheetProtection sheet="1" password="0000"/>', "not encrypted"),
        ('<sheetProtection password="xyz"/>', "damaged"),
        (spun("WHIRLPOOL"), "WHIRLPOOL"),
        (spun("SHA-1", 10**7 + 1), "spin count is 10000001"),
        ("".join(f'<protectedRange password="{n:x}"/>' for n in range(300)), "over 256 different locks"),
    ],
    ids=range(5),
)
def test_a_workbook_is_refused_with_its_cause(sheet, message):
    with pytest.raises(InputError, match=message):
        locks_in(workbook(sheet))


@pytest.mark.parametrize("name", ["office97.doc", "sheet-locks.xls", "office97-cryptoapi.ppt", "sheet-locks.xlsx"])
def test_a_damaged_file_is_read_or_refused(name):
    assert 0 < count_readable(name, lambda rng: mutated(rng, stored(name)), 150) < 150


def test_a_damaged_lock_is_read_or_refused():
    def damage(rng):
        return zipped({"xl/worksheets/a.xml": mutated(rng, spun("SHA-1").encode())})

    assert 0 < count_readable("lock", damage, 150) < 150
