"""PDF files, and their hash lines. qpdf wrote or opened the stored files, and pypdf writes the rest."""

import contextlib
import hashlib
import io
import random
import re
import unicodedata
from pathlib import Path

import pypdf
import pytest
from Cryptodome.Cipher import ARC4
from running import crack, write, write_words

from keysift.backends.machine import Machine
from keysift.errors import InputError
from keysift.events import Found
from keysift.formats.files.pdf import rc4_checks
from keysift.formats.record import BadHash
from keysift.formats.registry import built_in
from keysift.inputs.locked import locks_of
from keysift.job import Job

FILES = Path(__file__).parent / "files"
PASSWORDS = {
    "r2": "Gepodanu66",
    "r3": "6ZqkulD:H5mvzT4",
    "r3-latin": "grüßgött€WOG",
    "r3-72-bits": "nine bytes",
    "r4-rc4": " h6&*K&MXRk2hJ2 ",
    "r4-aes": "Ic=&Owm8AFWr#7J#dILNm-x0-kF3@11",
    "r4-clear-metadata": "Gabanafo36",
    "r4-linearized": "linear",
    "r5": "Dabomavo14",
    "r6": "Vopenase89",
    "r6-utf8": "цэфшг海月海85PkL",
}
ALGORITHMS = ["RC4-40", "RC4-128", "AES-128", "AES-256-R5", "AES-256"]


@pytest.fixture(scope="module")
def machine():
    with contextlib.closing(Machine()) as machine:
        yield machine


def stored(name):
    return (FILES / f"pdf-{name}.pdf").read_bytes()


def written(algorithm, user, owner="the owner"):
    writer, file = pypdf.PdfWriter(), io.BytesIO()
    writer.add_blank_page(10, 10)
    writer.encrypt(user, owner, algorithm=algorithm)
    writer.write(file)
    return file.getvalue()


def locks_in(data):
    Path("file").write_bytes(data)
    return locks_of("file", Job("file", ()))


def line_of(data):
    (lock,) = locks_in(data)
    return lock.line


def cracked(machine, lines, words, **options):
    words = write_words("words", [word.encode() if isinstance(word, str) else word for word in ["wrong", *words]])
    result = crack(write("hashes", lines), words, machine=machine, specialise="never", **options)
    assert not result.skipped
    return {found.hash: found.password for found in result.of(Found)}


@pytest.mark.parametrize("on", ["cpu", *(pytest.param(b, marks=pytest.mark.matrix) for b in ("opencl", "cuda"))])
def test_stored_files(need, machine, on):
    need(on)
    wanted = {line_of(stored(name)): password.encode() for name, password in PASSWORDS.items()}
    assert cracked(machine, wanted, PASSWORDS.values(), backend=on) == wanted


@pytest.mark.parametrize("name", PASSWORDS)
def test_the_format_is_named_by_the_revision(name):
    assert locks_in(stored(name))[0].format == f"pdf-{name[:2]}"


def test_without_a_user_password_the_owners_is_sought(machine):
    wanted = {line_of(written(each, "", f"owns {each}")): f"owns {each}".encode() for each in ALGORITHMS}
    assert cracked(machine, wanted, ["", *wanted.values()]) == wanted


def test_a_file_is_a_target_and_says_which_password_is_sought(machine):
    Path("report").write_bytes(written("AES-128", ""))
    result = crack("report", write("words", ["wrong", "the owner"]), machine=machine, specialise="never")
    assert result.passwords == [b"the owner"]
    assert "opens without a password" in result.notices


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_owner_password_counts_beside_a_user_password(algorithm):
    (lock,) = locks_in(written(algorithm, "the user", "thé owner"))
    owners = built_in().get(*lock.also)
    assert [owners.confirm(word.encode(), lock.line) for word in ("thé owner", "the user", "")] == [True, False, False]
    assert "is the owner password" in lock.remark("thé owner".encode())
    assert "is the user password" in lock.remark(b"the user")


@pytest.mark.parametrize(
    "algorithm", [pytest.param(each, marks=() if each == "AES-128" else pytest.mark.matrix) for each in ALGORITHMS]
)
def test_either_password_ends_the_search_of_a_file(machine, algorithm):
    Path("report").write_bytes(written(algorithm, "the user"))
    for word in ("the user", "the owner"):
        result = crack("report", write("words", ["wrong", word]), machine=machine, specialise="never")
        assert [(found.password.decode(), word in found.notes[0]) for found in result.of(Found)] == [(word, True)]


def test_mode_25400_finds_the_owners_password_whatever_the_users_is(machine):
    users = [*("u" * size for size in range(33)), "ü€" * 2 + "u" * 28, "я".encode() * 16, "海".encode() * 11]
    wanted = {line_of(written("AES-128", user, f"öwner {n}")): f"öwner {n}".encode() for n, user in enumerate(users)}
    wanted[line_of(written("AES-128", "known", "its owner")) + b"*known"] = b"its owner"
    assert cracked(machine, wanted, ["u", *wanted.values()], mode="25400") == wanted


def with_short_key(user, owner, whole_digests):
    """Version 4 with RC4 and 40 bits, by ISO 32000-1, 7.6.3. Acrobat doesn't hash whole digests for the owner's key."""

    def padded(password):
        return (password + rc4_checks.PADDING)[:32]

    def encrypted(data, key_from, rehashed):
        digest = hashlib.md5(key_from).digest()
        for _ in range(50):
            digest = hashlib.md5(digest[:rehashed]).digest()
        for number in range(20):
            data = ARC4.new(bytes(byte ^ number for byte in digest[:5])).encrypt(data)
        return data

    owners = encrypted(padded(user), padded(owner), 16 if whole_digests else 5)
    users = encrypted(hashlib.md5(padded(b"") + b"id").digest(), padded(user) + owners + b"\xfc\xff\xff\xffid", 5)
    return b"/Filter/Standard/V 4/R 4/P -4/StmF/StdCF/U<%b>/O<%b>" % (users.hex().encode(), owners.hex().encode())


def with_dictionary(entries):
    body = b"%%PDF-1.5\n1 0 obj\n<<%b>>\nendobj\n" % entries
    table = b"xref\n0 2\n0000000000 65535 f \n0000000009 00000 n \ntrailer<</Size 2/Encrypt 1 0 R/ID[(id)(id)]>>"
    return body + table + b"\nstartxref\n%d\n%%%%EOF\n" % len(body)


@pytest.mark.parametrize(
    ("lengths", "bits"),
    [
        (b"/Length 40/CF<</StdCF<</CFM/V2/Length 5>>>>", [40]),
        (b"/CF<</StdCF<</CFM/V2/Length 40>>>>", [128, 40]),
        (b"/Length 40/CF<</StdCF<</CFM/V2/Length 16>>>>", [128, 40]),
        (b"/Length 40/CF<</StdCF<</CFM/AESV2/Length 5>>>>", [128]),
        (b"/CF<</StdCF<</CFM/V2>>>>", [128]),
    ],
)
def test_version_4_is_searched_with_each_key_length_that_it_may_mean(lengths, bits):
    (lock,) = locks_in(with_dictionary(with_short_key(b"user", b"owner", True) + lengths))
    assert [int(each.line.split(b"*")[2]) for each in lock.ways_in] == bits


@pytest.mark.parametrize("whole_digests", [False, True])
@pytest.mark.parametrize("user", [b"", b"user"])
def test_both_passwords_of_a_short_key_are_found(machine, user, whole_digests):
    entries = with_short_key(user, b"owner", whole_digests) + b"/Length 40/CF<</StdCF<</CFM/V2>>>>"
    Path("report").write_bytes(with_dictionary(entries))
    for word in filter(None, (user, b"owner")):
        assert crack("report", write("words", ["wrong", word]), machine=machine, specialise="never").passwords == [word]


def test_revision_6_tries_a_word_as_it_is_and_after_saslprep(machine):
    raw = ["cafe\u0301", "\u2168\u00a0x", "soft\u00adhyphen", "\ufb01" * 60]
    stored_as = [*(unicodedata.normalize("NFKC", word.replace("\xad", "")).encode() for word in raw), raw[0].encode()]
    words = [word.encode() for word in [*raw, raw[0]]] + [b"\xff\2abcd"]
    wanted = {
        line_of(written("AES-256", kept)): word for kept, word in zip([*stored_as, words[-1]], words, strict=True)
    }
    assert cracked(machine, wanted, words) == wanted


def test_the_table_is_pdfdocencoding():
    ours = {letter: code for letter, code in rc4_checks.CODES.items() if letter not in "\xa0\xad"}
    assert pypdf.generic.encode_pdfdocencoding("".join(ours)) == bytes(ours.values())
    assert len(ours) == 8 + 31 + 95


def test_every_letter_is_converted_and_cut_after_conversion(machine):
    letters = "".join(letter for letter in rc4_checks.CODES if letter not in "\xa0\xad")
    words = [letters[start : start + 32] for start in range(0, len(letters), 32)] + ["€" * 32, "a" * 31 + "é"]
    wanted = {line_of(written("RC4-40", pypdf.generic.encode_pdfdocencoding(word))): word for word in words}
    wanted = {line: (word + "中" * (len(word) == 32)).encode() for line, word in wanted.items()}
    assert cracked(machine, wanted, wanted.values()) == wanted


def test_a_password_that_was_not_converted_is_found(machine):
    words = ["grüß".encode(), "пароль".encode(), "grüß".encode("cp850"), b"cut\xe2\x82", b"cut\xc3"]
    wanted = {line_of(written("RC4-128", word)): word for word in words}
    assert cracked(machine, wanted, words) == wanted


def test_only_127_bytes_count(machine):
    wanted = {line_of(written(each, each.ljust(127, "x"))): each.ljust(200, "x").encode() for each in ALGORITHMS[3:]}
    assert cracked(machine, wanted, [*(word[:126] for word in wanted.values()), *wanted.values()]) == wanted


def test_every_key_length(machine):
    wanted = {}
    for revision in (2, 3):
        for size in range(5, 17):
            key = rc4_checks.reference(revision, b"size %d" % size, b"", (size,))
            owner = rc4_checks.xor(key + bytes(16), rc4_checks.PADDING).hex()
            wanted[f"$pdf$2*{revision}*{8 * size}*-4*1*0**32*{'0' * 64}*32*{owner}*".encode()] = b"size %d" % size
    assert cracked(machine, wanted, wanted.values()) == wanted


@pytest.mark.parametrize("name", ["r3", "r4-linearized", "r6-utf8"])
def test_bytes_around_the_file(name):
    data = stored(name)
    assert line_of(b"HTTP/1.1 200 OK\r\n\r\n" + data + bytes(5000)) == line_of(data)


def test_an_update_replaces_the_dictionary():
    old, new = stored("r3"), stored("r2")
    dictionary, ids = re.search(rb"<< /Filter /Standard.*?>>", new)[0], re.search(rb"/ID \[.*?\]", new)[0]
    body = old + b"9 0 obj\n%b\nendobj\n" % dictionary
    trailer = b"/Root 1 0 R /Size 10 /Encrypt 9 0 R %b /Prev %d" % (ids, int(old.split()[-2]))
    table = b"xref\n9 1\n%010d 00000 n \ntrailer << %b >>\nstartxref\n%d\n%%%%EOF\n" % (len(old), trailer, len(body))
    assert line_of(body + table) == line_of(new)


def test_wrong_offsets_are_repaired(capfd):
    assert line_of(stored("r3").replace(b"1 0 obj", b"%padding\n1 0 obj", 1)) == line_of(stored("r3"))
    assert not capfd.readouterr().err


def test_a_huge_file_is_not_read():
    with open("huge", "wb") as file:
        file.write(b"%PDF-1.4\n")
        file.seek(5 << 30)
        file.write(b"\nstartxref\n20\n%%EOF\n")
    with pytest.raises(InputError, match=r"past a limit|damaged"):
        locks_of("huge", Job("huge", ()))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ((FILES / "plain.pdf").read_bytes(), "not encrypted"),
        (stored("r6")[:200], "cut short"),
        (stored("r3")[:-100], "cut short"),
        (stored("r3").replace(b"/Standard", b"/Adobe.PubSec"), "certificate.*Adobe.PubSec"),
        (stored("r3").replace(b"/Standard", b"/EBX_HANDLER"), "EBX_HANDLER.*lacks"),
        (stored("r3").replace(b"/R 3", b"/R 7"), "revision 7.*lacks"),
        (stored("r3").replace(b"/U <", b"/X <"), "damaged.*/U"),
        (stored("r3").replace(b"/Length 128", b"/Length 999"), "damaged.*key length"),
        (written("RC4-128", "", ""), "opens without a password"),
    ],
    ids=range(9),
)
def test_refusals(data, message):
    with pytest.raises(InputError, match=f"file: a PDF file, but .*{message}"):
        locks_in(data)


def test_other_files_are_left_alone():
    assert locks_in(b"%b:%%PDF-1.4\n%b:salt\n" % (b"1" * 32, b"2" * 32)) is None


def test_lines_of_other_programs():
    parse, line = built_in().get("pdf-r4").first_spelling.parse, line_of(stored("r4-aes"))
    permissions = line.split(b"*")[3]
    assert parse(line.replace(permissions, b"%d" % (int(permissions) + (1 << 32)))) == parse(line)
    assert parse(line.replace(b"*128*", b"*40*")) == parse(line)  # pdf2john's default, if only the filter has a length
    with pytest.raises(BadHash, match="permissions"):
        parse(line.replace(permissions, b"-3000000000"))
    parse, line = built_in().get("pdf-r6").first_spelling.parse, line_of(stored("r6"))
    padded = re.sub(rb"\*48\*(\w+)", rb"*127*\g<1>" + b"00" * 79, line)
    assert parse(padded) == parse(line.rsplit(b"*", 4)[0]) == parse(line)
    assert line.count(b"*") == 14  # hashcat takes no fewer


@pytest.mark.parametrize("name", ["r2", "r4-linearized", "r5", "r6-utf8"])
def test_a_damaged_file_is_read_or_refused(name):
    rng, refused = random.Random(name), 0
    for _ in range(150):
        data = bytearray(stored(name))
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(10, len(data))
            pieces = [rng.randbytes(1), b"9" * 12, b"-", b"[" * 2000, b" 1 0 R ", b"<<", b""]
            data[at : at + rng.choice([0, 1, 1, 9])] = rng.choice(pieces)
        try:
            (lock,) = locks_in(data)
            built_in().get(lock.format).first_spelling.parse(lock.line)
        except InputError:
            refused += 1
    assert 0 < refused < 150
