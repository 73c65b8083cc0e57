"""Failing devices, kills and damaged files: each ends in a clean run's result, or in a clear refusal."""

import hashlib
import re
import shutil
import struct
from pathlib import Path

import pytest
from faults import FaultyMachine
from table_model import Model
from tabling import STORED, build, look_up, usual_plan

from keysift.errors import DeviceError, StorageError
from keysift.events import Outcome
from keysift.rainbow import checker, table_file
from keysift.rainbow.events import Forecast, Sorting
from keysift.rainbow.keyspace import Keyspace
from keysift.rainbow.partial_table import PartialTable, folder_of
from keysift.rainbow.table_file import TableFile

ALWAYS = 10**9
SAMPLE = STORED / "version-1-md5.table"


@pytest.fixture
def plan(monkeypatch):
    """In some forty batches."""
    monkeypatch.setattr("keysift.rainbow.walker.MOST_CHAINS", 128)
    return usual_plan("md5", "?d?d?d?d")


def assert_clean(path="made"):
    assert (model := Model(path)).stored() == model.computed()
    assert not folder_of(path).exists()


@pytest.mark.parametrize(
    ("fault", "after", "said"),
    [
        ("one blind launch", 0, r"failed a self-test: it missed \d+ of \d+ known answers"),
        ("one blind launch", 20, "gave wrong results: .*walked again ended elsewhere"),
        ("death", 20, "Starting a new process"),
    ],
)
def test_a_build_gets_past_a_fault(plan, faulty, monkeypatch, fault, after, said):
    machine = FaultyMachine(monkeypatch, faulty, fault, after)
    assert re.search(said, build("made", plan, backend=faulty, machine=machine, work_group=8).notices)
    assert_clean()


def test_a_device_that_is_always_wrong(plan, faulty, monkeypatch):
    with pytest.raises(DeviceError, match="no md5 kernel works"):
        build("made", plan, backend=faulty, machine=FaultyMachine(monkeypatch, faulty, "blind", times=ALWAYS))
    assert not Path("made").exists() and not folder_of("made").exists()
    machine = FaultyMachine(monkeypatch, faulty, "blind", times=ALWAYS).with_a_sound_cpu()
    options = {"backend": None, "devices": (1,), "ignored_backends": ("cuda",)}
    if machine.devices()[0].backend == faulty:
        assert "Going on with" in build("made", plan, machine=machine, **options).notices
        assert_clean()


def test_a_lookup_misses_nothing_for_a_fault(plan, faulty, monkeypatch):
    held = sorted((model := Model(SAMPLE)).held())[::10]
    machine = FaultyMachine(monkeypatch, faulty, "one blind launch", after=20)
    result = look_up(SAMPLE, model.write_hashes("hashes", held), backend=faulty, machine=machine, work_group=8)
    assert "gave wrong results" in result.notices and result.passwords == held


def test_an_independent_library_checks_whole_chains(plan, monkeypatch):
    """As if every kernel shared a bug that the self-test doesn't reach."""
    walk = Keyspace.walk
    monkeypatch.setattr(
        Keyspace, "walk", lambda self, point, at: walk(self, point, at) + (len(at) > checker.TEST_STEPS)
    )
    monkeypatch.setattr(checker, "FREE_SECONDS", ALWAYS)
    with pytest.raises(DeviceError, match="independent library"):
        build("made", plan, vector_width=1)


def test_the_device_s_memory_is_respected():
    done = build("made", usual_plan("md5", "?d?d?d?d", coverage=0.9999), device_memory=1 << 12).done
    assert 0 < done.devices[0].peak_bytes <= 1 << 12


@pytest.mark.parametrize("harm", ["none", "cut", "flip"])
def test_restoring_keeps_the_whole_records(plan, harm):
    stopped = build("made", plan, until=lambda event: isinstance(event, Sorting))
    assert stopped.done.outcome == Outcome.INTERRUPTED and "--restore -o made" in stopped.notices
    assert not Path("made").exists()
    content = bytearray((journal := folder_of("made") / "chains").read_bytes())
    content[len(content) // 2] ^= harm == "flip"
    journal.write_bytes(content[: len(content) // 2 + 3] if harm == "cut" else content)
    result = build("made", None)
    if harm == "none":
        assert result.done.tested == 0
    else:
        assert 0.4 < result.of(Forecast)[0].restored <= 0.51
        assert result.done.tested == round(plan.build_steps * (1 - result.of(Forecast)[0].restored))
    assert_clean()


def test_a_stored_build_of_version_1_still_restores():
    shutil.copytree(STORED / "version-1.partial", "made.partial")
    assert build("made", None).of(Forecast)[0].restored == 0.5
    assert Path("made").read_bytes() == SAMPLE.read_bytes()


def test_nothing_is_overwritten(plan):
    Path("notes").write_text("mine")
    Path("other.partial").mkdir()
    Path("other.partial/chains").write_text("mine")
    shutil.copy(SAMPLE, "table")
    for path, said in [("notes", "overwrites nothing"), ("other", "not an unfinished"), ("table", "different table")]:
        with pytest.raises(StorageError, match=said):
            build(path, plan)
    assert Path("notes").read_text() == Path("other.partial/chains").read_text() == "mine"
    assert Path("table").read_bytes() == SAMPLE.read_bytes()

    def intrude(event):
        return isinstance(event, Sorting) and not Path("made").write_text("mine")

    with pytest.raises(StorageError, match="has appeared during the build"):
        build("made", plan, until=intrude)
    assert Path("made").read_text() == "mine"


def test_one_build_at_a_time_and_of_one_plan(plan):
    running = PartialTable(folder_of("made"), plan)
    with pytest.raises(StorageError, match="another keysift is building"):
        build("made", plan)
    running.close()
    with pytest.raises(StorageError, match="a different, unfinished table"):
        build("made", usual_plan("sha1", "?d?d?d?d"))
    build("made", plan)
    assert "built already" in build("made", plan).notices
    assert_clean()


def test_too_little_disk(plan, monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(StorageError, match="too little disk space"):
        build("made", plan)
    assert not folder_of("made").exists()


def test_every_cut_and_every_flipped_bit_is_refused():
    content = SAMPLE.read_bytes()
    for at in [*range(100), *range(100, len(content), 7), len(content) - 1]:
        for harmed in (content[:at], content[:at] + bytes([content[at] ^ 1 << at % 8]) + content[at + 1 :]):
            Path("table").write_bytes(harmed)
            with pytest.raises(StorageError, match=r"^table: .*(not a keysift table|cut short|damaged|newer keysift)"):
                TableFile("table")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (b"\r\n\0\1", b"\r\n\0\2", "version 2, which needs a newer keysift"),
        (b'"md5"', b'"md4"', "makes no sense"),
        (b'"tables": 2', b'"tables": 0', "makes no sense"),
        (b'"starts": 70', b'"starts": []', "makes no sense"),
        (b'"shift"', b'"shaft"', "makes no sense"),
    ],
)
def test_headers_with_a_good_checksum(old, new, said):
    content = SAMPLE.read_bytes().replace(old, new)
    end = 24 + struct.unpack_from("<I", content, 20)[0]
    Path("table").write_bytes(content[:end] + hashlib.sha256(content[:end]).digest() + content[end + 32 :])
    with pytest.raises(StorageError, match=said):
        TableFile("table")


def test_a_large_table_is_checked_as_it_is_read(monkeypatch):
    monkeypatch.setattr(table_file, "STRETCH_BYTES", 100)
    content = bytearray(SAMPLE.read_bytes())
    content[-20] ^= 1
    Path("table").write_bytes(content)
    file = TableFile("table")
    with pytest.raises(StorageError, match=r"damaged: block \d+"):
        file.verify()
    with pytest.raises(StorageError, match=r"damaged: block \d+"):
        look_up("table", "0" * 32, vector_width=8)
