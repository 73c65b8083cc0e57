"""The host's side of a job: reading ahead, staging arrays, and the threads that feed a device."""

import dataclasses
import gzip
import itertools
import random
import threading
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from running import crack, md5, vbulletin, write

from keysift import background_threads
from keysift.backends import shared_memory
from keysift.backends.build import Module
from keysift.backends.device import DeviceInfo, Entry, Loaded
from keysift.backends.machine import Machine
from keysift.backends.variants import Variant
from keysift.engine.devices.counters import Counters
from keysift.engine.devices.feeder_limit import FeederLimit
from keysift.engine.devices.kernel import Kernel
from keysift.engine.devices.kernel_set import KernelBuilder, KernelSet
from keysift.engine.devices.memory import Budget
from keysift.engine.devices.speeds import Speeds
from keysift.engine.work.tiles import Tile
from keysift.errors import InputError
from keysift.events import Found
from keysift.formats.registry import built_in
from keysift.inputs.candidates.ahead import map_ahead
from keysift.inputs.candidates.wordlist import Wordlists
from keysift.job import Job, Settings


@pytest.fixture
def small_blocks(monkeypatch):
    """Any wordlist is read ahead, in many blocks."""
    monkeypatch.setattr("keysift.inputs.candidates.wordlist.WORTH_THREADS", 1)
    monkeypatch.setattr("keysift.inputs.candidates.wordlist.usable_cores", lambda: 4)
    monkeypatch.setattr("keysift.inputs.text.textfile.FIRST_BLOCK", 1 << 12)
    monkeypatch.setattr("keysift.inputs.text.textfile.BLOCK", 1 << 12)


def test_results_keep_their_order_when_a_later_one_is_ready_first():
    second_made = threading.Event()

    def make(number):
        if number == 0:
            assert second_made.wait(60)
        second_made.set()
        return -number

    assert list(map_ahead(make, iter(range(9)), 3)) == [-number for number in range(9)]


def test_reading_ahead_is_bounded_and_leaves_no_thread():
    numbers, before = itertools.count(), set(threading.enumerate())
    results = map_ahead(str, numbers, 3)
    assert next(results) == "0"
    background_threads.wait()
    assert next(numbers) == 4 and set(threading.enumerate()) <= before


def test_a_list_that_is_read_ahead_keeps_its_lines_and_their_encodings(small_blocks):
    words = [f"clé{n}" for n in range(9000)]
    first, second = ("".join(f"{word}\n" for word in half) for half in (words[:5000], words[5000:]))
    Path("words").write_bytes(first.encode("cp1252") + b"\x81\n" + second.encode("utf-16"))
    warnings = []
    chunks = list(Wordlists(["words"], Job(encoding_from="cp1252"), warnings.append).chunks())
    read = [word for chunk in chunks for word in chunk]
    assert len(chunks) > 9 and read[:5000] + read[5001:] == [word.encode() for word in words]
    assert len(warnings) == 1 and warnings[0].startswith("words, line 5001: ")


def test_a_wordlist_of_a_few_megabytes_is_one_window():
    """A small first one would leave most of a card idle, for as long as a slow hash takes."""
    words = [b"%07d" % n for n in range(200_000)]
    assert [len(chunk) for chunk in Wordlists([write("words", words)], Job(), print).chunks()] == [len(words)]


def test_a_block_that_is_kept_is_not_overwritten(small_blocks):
    words = [b"%07d" % n for n in range(30_000)]
    chunks = Wordlists([write("words", words)], Job(), print).chunks()
    kept = [(list(chunk[:3]), chunk[:3]) for chunk in itertools.islice(chunks, 0, None, 5)]
    assert len(kept) > 9 and all(list(chunk) == before for before, chunk in kept)


def test_damage_comes_after_the_words_before_it(small_blocks):
    words, read = [b"w%d" % n for n in range(9000)], []
    Path("words").write_bytes(gzip.compress(b"".join(word + b"\n" for word in words))[:-3])
    with pytest.raises(InputError, match="cut short"):
        for chunk in Wordlists(["words"], Job(), print).chunks():
            read += chunk
    assert read == words


@pytest.mark.parametrize("shared", [True, False])
def test_writes_reach_a_device_process_in_order(need, monkeypatch, shared):
    """Some fit the shared memory, and some go through the pipe."""
    info, rng = need("opencl"), np.random.default_rng(1)
    monkeypatch.setattr(shared_memory, "SIZE", 1000)
    if not shared:
        monkeypatch.setattr(shared_memory.Staging, "create", lambda: None)
    device = Machine().open(info)
    buffers = {device.allocate(1200): np.zeros(1200, np.uint8) for _ in range(3)}
    for buffer, content in buffers.items():
        device.write(buffer, content)
    for _ in range(20):
        for buffer in rng.choice(list(buffers), 5).tolist():
            data = rng.integers(0, 1 << 32, (rng.choice([1, 17, 60, 150]), 2), np.uint32)
            buffers[buffer][: data.nbytes] = data.reshape(-1).view(np.uint8)
            device.write(buffer, data)
            data[:] = 0
        assert all(device.read(buffer, 1200) == content.tobytes() for buffer, content in buffers.items())
    device.close()


def test_a_large_read_comes_back_whole(need):
    device, data = Machine().open(need("opencl")), np.random.default_rng(2).integers(0, 256, 3 << 20, np.uint8)
    device.write(buffer := device.allocate(data.nbytes), data[::-1].copy())
    device.write(buffer, data)
    assert device.read(buffer, data.nbytes) == data.tobytes()
    device.close()


def test_a_word_that_came_along_with_a_launch_is_never_stale(need):
    """Every word here is a hit, and there is room for few, so the counter is read, cleared and made anew."""
    need("opencl")
    words = [b"w%d" % n for n in range(5000)]
    options = {"mode": "md5", "backend": "opencl", "device_memory": 1 << 18, "launch_ms": 0.1, "specialise": "never"}
    assert crack(write("hashes", map(md5, words)), write("words", words), **options).passwords == sorted(words)


def test_feeders_come_and_go_with_the_share_of_the_host(need):
    feeder_limit = FeederLimit(dataclasses.replace(need("cpu"), units=16))
    feeder_limit.learn(host_seconds=1, device_seconds=0.9)
    with feeder_limit.taken(), feeder_limit.taken(), feeder_limit.taken():
        assert not feeder_limit.crowded
        feeder_limit.learn(host_seconds=0, device_seconds=1)
        assert feeder_limit.crowded


def test_no_tile_is_lost_as_threads_come_and_go(small_blocks, monkeypatch):
    rng, learn = random.Random(1), FeederLimit.learn
    monkeypatch.setattr(FeederLimit, "learn", lambda self, *_: learn(self, rng.choice([0] * 7 + [9]), 1))
    words = [b"w%d" % n for n in range(100_000)]
    hashes = write("hashes", [*map(md5, words[::997]), "0" * 32])
    result = crack(hashes, write("words", words), mode="md5", threads=16)
    assert result.passwords == sorted(words[::997]) and result.done.tested == len(words)


def test_a_long_job_gives_common_lengths_their_own_kernels(backend, monkeypatch, small_blocks):
    monkeypatch.setattr("keysift.engine.devices.tile_run.LONG_JOB", 0)
    monkeypatch.setattr("keysift.engine.devices.tile_run.SHORTEST_PART", 0)
    monkeypatch.setattr("keysift.engine.devices.speeds.Speeds.fill", lambda *_: 5000)
    lengths, record = set(), KernelSet.record

    def noting(self, kernel, *rest):
        lengths.add(kernel.spec.generator.length)
        record(self, kernel, *rest)

    monkeypatch.setattr(KernelSet, "record", noting)
    words = [b"%0*d" % (7 if n % 100 == 0 else 12 if n % 100 == 1 else 6 + n % 2 * 3, n) for n in range(9000)]
    planted = [*range(0, 9000, 299), 8801, 8900]
    lines = [vbulletin(words[n], b"%04d" % n) for n in planted] + [vbulletin(b"no", b"x%03d" % n) for n in range(50)]
    options = {"mode": "vbulletin", "backend": backend, "specialise": "always", "tune": "never"}
    result = crack(write("hashes", lines), write("words", words), **options)
    assert {event.origin.number: event.password for event in result.of(Found)} == {n: words[n] for n in planted}
    assert lengths == {None, 6, 9}


@pytest.mark.parametrize(
    ("groups", "expected"), [(4, 128), (16, 128), (100, 128), (800, 256), (1600, 512), (1590, 512), (1700, 128)]
)
def test_large_work_groups_are_used_where_they_load_the_units_evenly(groups, expected):
    module = Module([Entry("search", (), (), 32, False)], {}, b"")
    kernel = Kernel(None, Variant(1, 512, ""), module, [Loaded(0, 2800, 896, {128: 2800, 512: 1600})])
    assert kernel.fill == 1600 and kernel.work_group_for(0, groups, units=100) == expected
    assert kernel.work_group_for(0, groups, units=100, is_test=True) == (512 if groups <= 16 else expected)


def test_a_rate_leaves_out_the_start_only_if_enough_came_after():
    assert Counters(tested=900, under_way=10, began=1, ended=5, steady=(2, 10)).rate == 300
    assert Counters(tested=900, began=1, ended=5, steady=(4.5, 10)).rate == 225
    assert Counters().rate == 0


@pytest.mark.parametrize(
    ("name", "runtime", "pairs"),
    [
        ("office2013", None, 102_400),
        ("office2013", 9, 102_400),
        ("office2013", 7.9, 89_600),  # 1.9 s are left after the tile that waits
        ("office2013", 6.9, 38_400),
        ("office2013", 6.5, 102_400),  # too few to be quick, so there is nothing to save
        ("bcrypt", 7.9, 102_400),
    ],
)
def test_a_cards_last_tile_of_a_slow_hash_ends_before_the_time_limit(monkeypatch, name, runtime, pairs):
    """A card of 100 units does a wave of 102,400 pairs in 2 s, and 4 s of the job are gone."""
    monkeypatch.setattr("keysift.engine.devices.speeds.time", SimpleNamespace(monotonic=lambda: 14))
    info, format_ = DeviceInfo("cuda", 0, "", "gpu", "", ("sm_90",), 100, 1 << 30, 1 << 30), built_in().get(name)
    builder = KernelBuilder(info, Settings(runtime=runtime), None, print)
    speeds = Speeds(builder, Budget.of(info, None), Counters(began=10))
    speeds.learn(SimpleNamespace(spec=SimpleNamespace(format=format_)), 102_400, work=102_400 * 500, seconds=2)
    part, box = SimpleNamespace(format=format_), SimpleNamespace(candidates=102_400)
    with speeds.booked(tile := Tile(part, box, None, SimpleNamespace(salts=1, cost=500))):
        assert speeds.tile_size(format_).fill == 102_400  # the rate may be of a scrap
    with speeds.booked(tile):
        assert speeds.tile_size(format_).fill == pairs
    assert speeds.tile_size(format_).fill == 102_400
