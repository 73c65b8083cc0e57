"""The three searches of a list of breached hashes. None may clear a hash that it can't speak for."""

import gzip
import random
from pathlib import Path

import pytest

from keysift.auditing.breached import lists, sorted_file
from keysift.auditing.breached.lines import Wanted
from keysift.auditing.breached.lists import BreachList
from keysift.errors import InputError


def digests(count, seed, size=16):
    chance = random.Random(seed)
    return sorted(chance.randbytes(size) for _ in range(count))


LISTED, OTHERS = digests(30_000, 1), digests(300, 2)
SOME = [*LISTED[::100], LISTED[-1]]


def text(hashes, ending="\r\n"):
    return "".join(f"{each.hex().upper()}:{1 + each[5] ** 2}{ending}" for each in hashes).encode()


def search(data, wanted=(*SOME, *OTHERS), stop=lambda: False):
    if data is not None:
        Path("list").write_bytes(data)
    return BreachList.open("list").search(Wanted(wanted), stop)


def assert_exact(answer, listed=SOME, absent=OTHERS):
    assert (answer.listed, answer.absent, answer.faults) == (set(listed), set(absent), [])


@pytest.fixture
def as_if_large(monkeypatch):
    monkeypatch.setattr(lists, "READ_WHOLE", 0)
    monkeypatch.setattr(sorted_file, "SAMPLES", 16)


SAVED = {
    "as downloaded": text,
    "in lower case": lambda hashes: text(hashes, "\n").lower(),
    "without counts": lambda hashes: b"\n".join(each.hex().encode() for each in hashes),
    "with a byte-order mark": lambda hashes: b"\xef\xbb\xbf" + text(hashes),
    "with a heading": lambda hashes: b"Hash:Count\r\n" + text(hashes) + b"\r\n",
    "with blank lines": lambda hashes: text(hashes[:9]) + b"  \r\n# part 2\n" + text(hashes[9:]) + b"\x1a",
    "as UTF-16": lambda hashes: text(hashes).decode().encode("utf-16"),
    "compressed": lambda hashes: gzip.compress(text(hashes), 1),
}


@pytest.mark.parametrize("is_large", [False, True])
@pytest.mark.parametrize("saved", SAVED)
def test_a_list_as_people_save_it(request, saved, is_large):
    if is_large:
        request.getfixturevalue("as_if_large")
    assert_exact(search(SAVED[saved](LISTED)))


@pytest.mark.parametrize("size", [16, 20])
def test_a_sorted_list_has_every_one_of_its_hashes(as_if_large, size):
    listed, others = digests(5000, 3, size), [bytes(size), b"\xff" * size, *digests(500, 4, size)]
    answer = search(text(listed), [*listed, *others])
    assert answer.sampled
    assert_exact(answer, listed, others)


def test_a_sorted_list_is_not_read_whole(as_if_large, monkeypatch):
    places, read = [], sorted_file._read
    monkeypatch.setattr(sorted_file, "_read", lambda path, at, *bounds: places.extend(at) or read(path, at, *bounds))
    assert_exact(search(text(LISTED), [*SOME[:5], *OTHERS[:5]]), SOME[:5], OTHERS[:5])
    assert len(places) * sorted_file.WINDOW < len(text(LISTED)) / 8


ORDERS = {
    "by count": sorted(LISTED, key=lambda each: -each[5]),
    "backwards": LISTED[::-1],
    "two lists joined": LISTED[::2] + LISTED[1::2],
    "one added at the end": [*LISTED[:100], *LISTED[101:], LISTED[100]],
    "one added at the start": [LISTED[900], *LISTED[:900], *LISTED[901:]],
    "only the start is sorted": LISTED[:20_000] + sorted(LISTED[20_000:], key=lambda each: each[5]),
    "by the first digits only": sorted(LISTED, key=lambda each: (each[0], each[5])),
}


@pytest.mark.parametrize("order", ORDERS)
def test_any_other_order_is_read_whole(as_if_large, order):
    answer = search(text(ORDERS[order]))
    assert not answer.sampled
    assert_exact(answer)


def test_a_small_list_is_not_trusted_to_be_sorted():
    assert_exact(search(text([*LISTED[:100], *LISTED[101:7777], LISTED[100], *LISTED[7777:]])))


@pytest.mark.parametrize("is_large", [False, True])
def test_half_a_download_clears_only_its_half(request, is_large):
    if is_large:
        request.getfixturevalue("as_if_large")
    answer = search(text(LISTED[:15_000]))
    assert answer.listed == set(LISTED[:15_000:100]) and "missing" in answer.faults[0]
    assert answer.absent == {each for each in OTHERS if each < LISTED[15_000]}


@pytest.mark.parametrize("data", [text(LISTED)[:-20], gzip.compress(text(LISTED), 1)[:-20]], ids=["plain", "gzip"])
def test_a_damaged_list_clears_nothing(data):
    try:
        answer = search(data)
    except InputError as error:
        assert "list" in str(error)
    else:
        assert answer.faults and not answer.absent and answer.listed <= set(SOME)


def test_a_search_that_is_stopped_clears_nothing():
    answer = search(text(LISTED), stop=lambda: True)
    assert not answer.absent and "stopped" in answer.faults[0]


def test_padding_and_near_misses_are_not_breached():
    near, padding = SOME[3][:-1] + bytes([SOME[3][-1] ^ 1]), OTHERS[0]
    assert_exact(search(text(LISTED) + padding.hex().encode() + b":0\n", [near, padding]), [], [near, padding])


@pytest.mark.parametrize("data", [b"password\n123456\n", b"", b"0" * 64 + b":1\n"])
def test_another_kind_of_file_is_refused(data):
    with pytest.raises(InputError, match="list"):
        search(data)


def write_folder(hashes, name="{:05X}.txt", skipped=5):
    Path("list").mkdir()
    for each in hashes:
        with Path("list", name.format(int(each.hex()[:5], 16))).open("ab") as file:
            file.write(text([each])[skipped:])


@pytest.mark.parametrize(("name", "skipped"), [("{:05X}.txt", 5), ("{:05x}", 5), ("{:05X}.txt", 0)])
@pytest.mark.parametrize("size", [16, 20])
def test_a_prefix_folder(name, skipped, size):
    listed, others = digests(150, 5, size), digests(150, 6, size)
    write_folder([*listed, *(each[:3] + bytes(size - 3) for each in others)], name, skipped)
    assert_exact(search(None, [*listed, *others]), listed, others)


def test_a_missing_or_damaged_prefix_file_clears_nothing():
    write_folder([SOME[0], OTHERS[0][:3] + bytes(13)])
    Path("list", f"{OTHERS[1].hex()[:5].upper()}.txt").write_bytes(b"")
    Path("list", f"{OTHERS[2].hex()[:5].upper()}.txt").write_bytes(b"<html>Too many requests</html>\n")
    answer = search(None, [SOME[0], *OTHERS[:4]])
    assert (answer.listed, answer.absent) == ({SOME[0]}, {OTHERS[0]})
    assert answer.faults == ["3 of the 5 files needed from it are missing, empty or damaged"]


def test_a_folder_without_prefix_files_is_refused():
    Path("list").mkdir()
    Path("list/pwned-passwords.txt").write_bytes(text(SOME))
    with pytest.raises(InputError, match="named by a prefix"):
        search(None)
