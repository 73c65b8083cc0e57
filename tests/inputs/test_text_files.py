"""However a file is saved, packed or joined, it gives the same lines, or an error that names it."""

import bz2
import codecs
import gzip
import io
import itertools
import lzma
import random
import re
import sys
import tarfile
import zipfile
import zlib
from pathlib import Path

import lz4.frame
import pytest

from keysift.errors import InputError
from keysift.inputs.accounts.rewrite import without_lines
from keysift.inputs.text import source, textfile
from keysift.inputs.text.limits import Limit
from keysift.native.lines import split_lines
from keysift.native.strings import padded

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

PACKERS = {"gzip": gzip.compress, "xz": lzma.compress, "zstd": zstd.compress, "bzip2": bz2.compress}
PACKERS["lz4"] = lz4.frame.compress
LIMIT = Limit(1 << 20, 1000)
ENCODINGS = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


def read(data):
    Path("file").write_bytes(data)
    return textfile.read_lines("file")


def some_lines(rng, count):
    letters = rng.choice(["abc 19$:", "abcdé€ ", "ключ", "木上🌳水火土金日月"])
    return ["".join(rng.choices(letters, k=rng.randint(2, 12))) for _ in range(count)]


@pytest.fixture(params=[False, True], ids=["whole", "small blocks"])
def blocks(request, monkeypatch):
    if request.param:
        monkeypatch.setattr(textfile, "FIRST_BLOCK", 301)
        monkeypatch.setattr(textfile, "BLOCK", 37)


def test_lines_end_as_a_regular_expression_says():
    rng = random.Random(1)
    for _ in range(500):
        data = bytes(rng.choices(b"\r\n\r\nab\x8a\x0b\x0c\x8d", k=rng.randrange(200)))
        expected = re.split(rb"\r*\n|\r", data)
        assert list(split_lines(padded(data))) == expected[: -1 if expected[-1] == b"" else None]


def test_any_way_of_saving_gives_the_same_lines(blocks):
    rng = random.Random(2)
    for _ in range(400):
        lines = ["first", *some_lines(rng, rng.randint(1, 60))]
        ends = rng.choice([["\n"], ["\r\n"], ["\r"], ["\r\r\n"], ["\n", "\r\n", "\r"]])
        content = "".join(line + rng.choice(ends) for line in lines)
        content = rng.choice(["", "\ufeff"]) + rng.choice([content, content.rstrip("\r\n")])
        data = (content + rng.choice(["", "\x1a", "\0" * 9])).encode(rng.choice(ENCODINGS))
        data = rng.choice([bytes, bytes, *PACKERS.values()])(data)
        assert read(data) == [line.encode() for line in lines]


@pytest.mark.parametrize("first", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("second", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_joined_files(first, second):
    data = "oak\r\nélan\r\n".encode(first) + "maple\r\nключ\r\n".encode(second)
    assert read(data) == [word.encode() for word in ("oak", "élan", "maple", "ключ")]


SCRIPTS = ["abcdefsecret19$: ", "abcdé€ ", "ключЊ", "木上🌳水火土金日月一😊", "ਸਤਿਅਕਾਲ", "비밀번호", "ഊമലയാളം"]


def joined_file(rng):
    """A part without a mark shows its encoding by a first line in ASCII or, as PowerShell writes it, by CRLF."""
    lines, data = [], b""
    for _ in range(rng.randint(2, 5)):
        encoding, mark = rng.choice(["utf-8"] * 3 + ENCODINGS), rng.choice(["\ufeff", ""])
        letters, end = rng.choice(SCRIPTS[:1] * 3 + SCRIPTS), rng.choice(["\n", "\r\n"])
        if encoding == "utf-16-be":  # any two plain bytes and their LF could be ideographs among others
            letters = rng.choice(SCRIPTS[:3])
        longest = rng.choice([2, 12, 12])
        part = ["".join(rng.choices(letters, k=rng.randint(1, longest))) for _ in range(rng.choice([1, 2, 3, 20, 700]))]
        shown = mark or encoding == "utf-8" or (encoding, end) == ("utf-16-le", "\r\n")
        part = ["first"] * (not shown) + part
        lines += [line.encode() for line in part]
        data += (mark + "".join(line + end for line in part)).encode(encoding)
    return lines, data


def is_undecidable(lines):
    """A plain line of one letter, with its LF, is also a letter of Gurmukhi."""
    return any(len(line) == 1 for line in lines) and any("\u0a00" <= line.decode()[0] <= "\u0aff" for line in lines)


def test_any_joining_gives_all_its_lines_or_an_error(monkeypatch):
    rng, refused = random.Random(5), 0
    for _ in range(1000):
        lines, data = joined_file(rng)
        if is_undecidable(lines):
            continue
        monkeypatch.setattr(textfile, "FIRST_BLOCK", rng.randrange(1, 9000))
        monkeypatch.setattr(textfile, "BLOCK", rng.choice([rng.randrange(50, 500), 1 << 16]))
        try:
            assert read(data) == lines
        except InputError as error:
            assert re.match("file: .*UTF-(16|32)", str(error))
            refused += 1
    assert refused < 30


@pytest.mark.parametrize("plain", ["secret\n", "secrets\n", "secret\r\n", "secrets\r\n", "oak\nash\n", "ключ\n"])
@pytest.mark.parametrize("encoding", ENCODINGS[1:])
@pytest.mark.parametrize("mark", ["\ufeff", ""])
def test_plain_lines_between_wide_ones(plain, encoding, mark):
    data = b"alpha\n" + f"{mark}bravo\r\n".encode(encoding) + plain.encode() + f"{mark}delta\r\n".encode(encoding)
    assert read(data) == f"alpha bravo {plain} delta".encode().split()


@pytest.mark.parametrize("plain", ["a\n", "ab\n", "a\r\n", "ab\r\n", "a\nb\n", "ab\ncd\n", "\n", "\n\n", "é\n"])
@pytest.mark.parametrize("first", ENCODINGS[1:3])
@pytest.mark.parametrize("second", ENCODINGS[1:3])
def test_short_plain_lines_between_wide_ones_are_read_or_refused(plain, first, second):
    for mark, end in itertools.product(["\ufeff", ""], ["\n", "\r\n"]):
        data = f"\ufeffbravo{end}".encode(first) + plain.encode() + f"{mark}delta{end}".encode(second)
        try:
            assert read(data) == f"bravo\n{plain}delta".encode().splitlines()
        except InputError as error:
            assert re.match("file: .*UTF-16.*Save all of it as UTF-8", str(error))


@pytest.mark.parametrize("letters", SCRIPTS)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_utf16_without_a_mark_in_any_script(letters, end):
    rng = random.Random(6)
    lines = ["".join(rng.choices(letters, k=rng.randint(1, 12))) for _ in range(200)]
    assert read((end.join(lines) + end).encode("utf-16-le")) == [line.encode() for line in lines]


def test_a_named_encoding_settles_an_ambiguous_line():
    with pytest.raises(InputError, match="UTF-16-LE"):
        read("oak\nਸ123\n".encode("utf-16"))
    assert list(split_lines(textfile.TextFile("file", "utf-16-le").whole())) == [b"oak", "ਸ123".encode()]


def test_stray_zeros_change_nothing():
    rng = random.Random(7)
    for _ in range(200):
        lines = [b"first"]
        for line in some_lines(rng, rng.choice([2, 5, 300])):
            place, word = rng.choice([0, 1, 99]), line.encode()
            lines.append(word[:place] + b"\0" * (rng.random() < 0.2) + word[place:])
        end = rng.choice([b"\n", b"\r\n"])
        assert read(end.join(lines) + end) == lines


def test_a_last_line_that_reads_both_ways_is_refused():
    with pytest.raises(InputError, match=r"^file: the UTF-16-LE text .* another encoding"):
        read("bravo\r\n".encode("utf-16") + b"secret")


@pytest.mark.parametrize("saved", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
@pytest.mark.parametrize(("end", "torn"), [("\r\n", b""), ("\r\n", b"\n"), ("", b"\n")])
def test_a_potfile_keeps_its_passwords(saved, end, torn, blocks):
    old = ["1234:\ufeffoak", "2345:oak\ufeff", "3456:o\ufeffak", "0123:木ਸ上"]
    new = [b"4567:\xef\xbb\xbfelm", b"5678:\xff\xfeo\0a\0k\0", b"6789:o\0a\0k\0s\0", b"7890:oak\x1a"]
    new = [b"0" * 28 + line for line in new]
    Path("file").write_bytes(("\r\n".join(old) + end).encode(saved) + torn + b"\n".join(new))
    lines = split_lines(textfile.TextFile("file", lenient=True).whole())
    assert list(filter(None, lines)) == [line.encode() for line in old] + new


@pytest.mark.parametrize("pack", [bytes, lzma.compress])
@pytest.mark.parametrize(
    ("line", "most"), [(b"\n", "1,000 lines"), (b"\r", "1,000 lines"), (b"x" * 2000 + b"\r\n", "1 MiB of text")]
)
def test_a_file_past_its_limit_is_refused(monkeypatch, pack, line, most):
    monkeypatch.setattr(textfile, "UNMEASURED", 100)
    Path("file").write_bytes(pack(line * 500))
    assert len(textfile.read_lines("file", LIMIT)) == 500
    Path("file").write_bytes(pack(line * (1001 if len(line) == 1 else 600)))
    with pytest.raises(InputError, match=f"^file: it has more than {most}"):
        textfile.read_lines("file", LIMIT)


def test_a_compressed_file_is_measured_before_it_is_kept(monkeypatch):
    monkeypatch.setattr(textfile, "UNMEASURED", 100)
    Path("file").write_bytes(gzip.compress((b"x" * 2000 + b"\n") * 600))
    with pytest.raises(InputError, match="1 MiB"):
        next(textfile.TextFile("file").blocks_within(LIMIT))


def test_a_bomb_is_refused_by_its_beginning(monkeypatch):
    monkeypatch.setattr(source, "UNMEASURED", 100)
    monkeypatch.setattr(source, "BOMB_RATIO", 2)
    Path("file").write_bytes(lzma.compress(b"oak\n" * 100_000) * 5000)
    with pytest.raises(InputError, match="1 MiB"):  # reading on would reach the limit on lines first
        textfile.read_lines("file", Limit(1 << 20, 100_000))


def test_the_limit_counts_what_is_dropped_of_an_endless_line(monkeypatch):
    monkeypatch.setattr(textfile, "LONGEST_LINE", 1 << 15)
    Path("file").write_bytes(gzip.compress(b"x" * (2 << 20)))
    with pytest.raises(InputError, match="1 MiB"):
        textfile.read_lines("file", LIMIT)


def test_a_window_past_the_limit_is_refused():
    data = bytearray(lzma.compress(b"oak\n"))
    data[16] = 40  # the first block's dictionary is 4 GiB; then comes its header's checksum
    data[20:24] = zlib.crc32(data[12:20]).to_bytes(4, "little")
    with pytest.raises(InputError, match=r"^file: the xz data needs a window of more than 2 GiB"):
        read(data)


def test_a_mark_separates_files_that_lack_their_last_line_end():
    assert read(b"oak" + codecs.BOM_UTF8 + b"elm\n") == [b"oak", b"elm"]
    assert read("\ufeffoak".encode("utf-16-le") + "\ufeffelm".encode("utf-16-be")) == [b"oak", b"elm"]
    assert read(b"oak\nash\n" + "elm\nfir\n".encode("utf-16-be")) == [b"oak", b"ash", b"elm", b"fir"]


def test_other_bytes_stay_as_they_are():
    lines = [b" a ", b"\xe9t\xe9", b"a\0b", b"", b"\x1a", b"\tz\x0c", b"\0", b"end"]
    assert read(b"\n".join(lines)) == lines


def test_an_endless_line_hides_nothing(monkeypatch):
    monkeypatch.setattr(textfile, "LONGEST_LINE", 1 << 15)
    monkeypatch.setattr(textfile, "BLOCK", 1 << 14)
    first, long, last = read(b"oak\n" + b"x" * 500_000 + b"\nelm\n")
    assert (first, last) == (b"oak", b"elm") and 256 < len(long) < 100_000


@pytest.mark.parametrize("name", PACKERS)
def test_members_follow_each_other(name):
    pack = PACKERS[name]
    assert read(pack(b"oak\nma") + pack(b"") + pack(b"ple\n" * 200_000) + bytes(8)) == [
        *(b"oak", b"maple"),
        *[b"ple"] * 199_999,
    ]


@pytest.mark.parametrize("name", PACKERS)
def test_damage_is_an_error_after_the_good_part(name):
    good, second = PACKERS[name](b"oak\nelm\n"), PACKERS[name](b"maple\n")
    for bad in [*(second[:size] for size in range(1, len(second))), b"junk" + second, b"\xff" + second[1:]]:
        Path("file").write_bytes(good + bad)
        lines = []
        with pytest.raises(InputError, match=f"^file: the {name} data is (cut short|damaged)"):
            for block in textfile.TextFile("file").blocks():
                lines += split_lines(block)
        assert lines[:2] == [b"oak", b"elm"]


@pytest.mark.parametrize("tail", [b"m", b"\x00\xd8a\x00\n\x00"])
def test_damaged_utf16(tail):
    with pytest.raises(InputError, match="file: the UTF-16-LE text is damaged"):
        read("oak\nel".encode("utf-16") + tail)


def test_binary_files_are_refused_by_name():
    zipped, tarred = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr("words", "oak\n")
    with tarfile.open(fileobj=tarred, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("words"))
    noise = random.Random(3).randbytes(3000)
    for data, kind in [(zipped.getvalue(), "ZIP"), (tarred.getvalue(), "tar"), (noise, "binary")]:
        with pytest.raises(InputError, match=f"^file: this is .*{kind}.*not a text file"):
            read(data)


def test_rewriting_changes_nothing_else():
    rng = random.Random(4)
    for _ in range(200):
        lines = [line + rng.choice(["\n", "\r\n", "\r"]) for line in ["first", *some_lines(rng, 8)]] + ["last"]
        mark, padding, encoding = rng.choice(["", "\ufeff"]), rng.choice(["", "\x1a"]), rng.choice(ENCODINGS)
        gone = rng.sample(range(len(lines)), rng.randint(0, len(lines)))
        Path("file").write_bytes((mark + "".join(lines) + padding).encode(encoding))
        left = "".join(line for number, line in enumerate(lines) if number not in gone)
        assert without_lines("file", gone) == (mark + left + padding).encode(encoding)


@pytest.mark.parametrize(
    ("data", "why"),
    [(gzip.compress(b"oak\n"), "gzip"), (b"oak\n" + "elm\n".encode("utf-16"), "joined"), (b"", "changed")],
    ids=["compressed", "joined", "changed"],
)
def test_rewriting_refuses(data, why):
    Path("file").write_bytes(data)
    with pytest.raises(InputError, match=f"^file: .*{why}"):
        without_lines("file", [0])
