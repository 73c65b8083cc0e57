import dataclasses
import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from running import COMMAND, command, crack, md5, pbkdf2_line, vbulletin, write
from systems import needs_posix

from keysift.backends import sensors, variants
from keysift.backends.device import DeviceInfo
from keysift.backends.host import read_text
from keysift.backends.machine import Machine
from keysift.engine.devices.selection import Selector
from keysift.engine.devices.session import DeviceSession
from keysift.errors import DeviceError, InputError
from keysift.job import Settings

CUDA = DeviceInfo("cuda", 0, "Card", "gpu", "d", ("sm_86", "compute_86"), 8, 1 << 30, 1 << 30, bus="0000:01:00.0")
CUDA = dataclasses.replace(CUDA, largest_work_group=1024, details={"compute capability": "8.6"})
TWIN = dataclasses.replace(CUDA, backend="opencl", bus="0000:01:06.0")
OTHER = dataclasses.replace(TWIN, index=1, bus="0000:02:00.0")
POCL = dataclasses.replace(TWIN, index=2, name="pthread", kind="cpu", bus=None)
CPU = dataclasses.replace(POCL, backend="cpu", index=0, name="Processor")


class Listed(Machine):
    def _list(self, backend):
        return [info for info in (CUDA, TWIN, OTHER, POCL, CPU) if info.backend == backend]


@pytest.mark.parametrize(
    ("settings", "work", "chosen"),
    [
        ({}, 1e12, [CUDA, OTHER]),
        ({}, None, [CUDA, OTHER]),
        ({}, 100, [CPU]),
        ({"backend": "opencl"}, 100, [TWIN, OTHER]),
        ({"ignored_backends": ("cuda",)}, 1e12, [TWIN, OTHER]),
        ({"devices": (1, 2, 5)}, 100, [CUDA, CPU]),
        ({"devices": (4,)}, 100, [POCL]),
        ({"device_kinds": ("cpu", "gpu")}, 100, [CUDA, OTHER, CPU]),
    ],
)
def test_choice_of_devices(settings, work, chosen):
    assert Selector(Listed(), Settings(**settings), print).first(work) == chosen


def test_a_tiny_job_wakes_no_card():
    machine = Listed()
    Selector(machine, Settings(), print).first(100)
    assert list(machine._listed) == ["cpu"]


def test_impossible_choices():
    with pytest.raises(InputError, match="-d 6: there are 5 devices"):
        Selector(Listed(), Settings(devices=(6,)), print).first(1)
    with pytest.raises(DeviceError, match="no device fits"):
        Selector(Listed(), Settings(backend="cuda", device_kinds=("cpu",)), print).first(1)


def test_a_failed_card_is_tried_through_opencl_and_then_left_to_the_cpu():
    selector = Selector(Listed(), Settings(devices=(1,)), print)
    assert selector.first(1) == [CUDA]
    assert selector.instead_of(CUDA, others_left=False) == [TWIN]
    assert selector.instead_of(TWIN, others_left=False) == [CPU]
    assert selector.instead_of(CPU, others_left=False) == []


def test_launches_are_shorter_under_a_watchdog():
    watched = dataclasses.replace(CUDA, watchdog=True)
    targets = [DeviceSession(Listed(), info, Settings(), print).speeds.launch_seconds for info in (CUDA, watched)]
    assert targets == [0.1, 0.02]
    assert DeviceSession(Listed(), watched, Settings(launch_ms=50), print).speeds.launch_seconds == 0.05


@pytest.mark.parametrize(("asked", "target"), [("sm_80", "sm_80"), ("sm_75", "compute_75"), (None, "sm_86")])
def test_cuda_arch_overrides_the_target(asked, target):
    assert variants.default_variant(CUDA, variants.KernelHints(), variants.Overrides(cuda_arch=asked)).target == target


def test_hwmon(tmp_path):
    for folder, name, reading in (
        ("bus/pci/devices/0000:ff:1f.0/hwmon/hwmon3", "amdgpu", 71500),
        ("class/hwmon/hwmon0", "k10temp", 48000),
        ("class/hwmon/hwmon1", "nvme", 99000),
    ):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "name").write_text(f"{name}\n")
        (tmp_path / folder / "temp1_input").write_text(f"{reading}\n")
    assert sensors.temperature(dataclasses.replace(OTHER, bus="0000:ff:1f.0"), tmp_path) == 71
    assert sensors.temperature(CPU, tmp_path) == 48
    assert sensors.temperature(dataclasses.replace(OTHER, bus="0000:fe:1f.0"), tmp_path) is None


def test_two_devices_share_a_job(need):
    need("opencl")
    words = [b"%08d" % n for n in range(0, 10**8, 333_331)]
    write("hashes", [*map(md5, words), "0" * 32])
    two = os.environ | {"POCL_DEVICES": "pthread pthread"}
    run = command("-m0", "-a3", "--backend=opencl", "-D1", "--json", "hashes", "?d" * 8, env=two, status=1)
    *found, done = run.events
    assert sorted(bytes.fromhex(event["password_hex"]) for event in found) == words
    assert len(done["devices"]) >= 2 and all(device["tested"] for device in done["devices"])
    assert done["tested"] == 10**8


@pytest.mark.parametrize("limit", ["total", "largest buffer"])
def test_a_list_larger_than_the_device(backend, limit):
    """Many salts, and many digests under one of them."""
    words = [b"word%d" % n for n in range(50)]
    planted = [vbulletin(word, b"%05x" % (n * 1200 * (n % 2))) for n, word in enumerate(words)]
    write("hashes", [*planted, *(f"{md5(b'%d' % n)}:{max(n - 40_000, 0):05x}" for n in range(100_000))])
    sizes = []

    class Small(Machine):
        def _list(self, backend):
            largest = {} if limit == "total" else {"largest_buffer": 200_000}
            return [dataclasses.replace(info, **largest) for info in super()._list(backend)]

        def open(self, info):
            device = super().open(info)
            allocate = device.allocate
            device.allocate = lambda size: sizes.append(size) or allocate(size)
            return device

    memory = 600_000 if limit == "total" else None
    result = crack("hashes", write("words", words), mode="2611", backend=backend, device_memory=memory, machine=Small())
    assert result.passwords == sorted(words) and not result.notices
    assert result.done.devices[0].peak_bytes <= 600_000 if memory else max(sizes) <= 200_000


def test_tuning_is_measured_once_and_remembered(backend, tmp_path, monkeypatch):
    monkeypatch.setenv("KEYSIFT_CACHE", str(tmp_path / "cache"))  # in the shared one, another test's job may have tuned
    monkeypatch.setattr("keysift.engine.devices.speeds.TILE_SECONDS", 0.05)
    job = {"mode": "md5", "attack": 3, "backend": backend, "specialise": "always", "launch_ms": 50}
    before = crack("0" * 32, "?a" * 9, **job, limit=1000).done.devices[0]
    tuned = crack("0" * 32, "?a" * 9, **job, tune="always", until=lambda status: status.devices[0].tuned).done.devices[
        0
    ]
    after = crack("0" * 32, "?a" * 9, **job, limit=1000).done.devices[0]
    assert not before.tuned and after.tuned
    assert (after.vector_width, after.work_group) == (tuned.vector_width, tuned.work_group)
    forced = crack("0" * 32, "?a" * 9, **job, limit=1000, vector_width=4, work_group=64).done.devices[0]
    assert (forced.vector_width, forced.work_group, forced.tuned) == (4, 1 if backend == "cpu" else 64, False)


@needs_posix
def test_awkward_paths_and_caches(backend, tmp_path):
    """The package, the cache and the job all lie under a name with spaces, quotes and another script."""
    import keysift

    place = tmp_path / "my files" / "树 ü 'x' \"$y\""
    shutil.copytree(Path(keysift.__file__).parent, place / "keysift", ignore=shutil.ignore_patterns("__pycache__"))
    write(place / "wörds", ["oak", "maple7"])
    environment = os.environ | {"KEYSIFT_CACHE": str(place / "cache"), "TMPDIR": str(place)}

    def run():
        arguments = ["-m0", "--backend", backend, "--potfile-disable", "--quiet", md5(b"maple7"), "wörds"]
        process = command(*arguments, cwd=place, env=environment, status=0)
        assert (process.stdout, process.errors) == (f"{md5(b'maple7')}:maple7\n".encode(), "")

    run()
    entries = list((place / "cache/kernels").iterdir())
    assert entries and not any(b"maple7" in entry.read_bytes() for entry in entries)
    for number, entry in enumerate(entries):
        data = entry.read_bytes()
        entry.write_bytes([b"", data[: len(data) // 2], data[:-99] + bytes(99 * [7])][number % 3])
    run()
    environment["KEYSIFT_CACHE"] = str(place / "wörds" / "beneath a file")  # unwritable, even for root
    run()


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="reads /proc")
def test_device_processes_end_with_their_parent(need):
    need("opencl")
    arguments = [
        "-m0",
        "-a3",
        "--backend=opencl",
        "--status",
        "--status-json",
        "--status-timer=0.1",
        "0" * 32,
        "?a" * 9,
    ]
    with subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE) as process:
        next(line for line in process.stdout if json.loads(line)["progress"][0])
        states = {path: read_text(path).rpartition(")")[2].split() for path in Path("/proc").glob("[0-9]*/stat")}
        children = [path for path, state in states.items() if state[1:2] == [str(process.pid)]]
        process.kill()
    assert children
    for _ in range(300):
        if not (alive := [path for path in children if path.exists() and ") Z" not in read_text(path)]):
            break
        time.sleep(0.1)
    assert not alive


def test_doctor(backend):
    run = command("doctor", "--json", "--backend", backend, "-m", "md5", status=0)
    kinds = [event["event"] for event in run.events]
    assert kinds[:3] == ["system", "device", "self_test"]
    assert run.events[1]["driver"] and run.events[1]["memory"] and run.events[2]["passed"]


@needs_posix
def test_doctor_gives_a_next_step_for_each_problem(tmp_path):
    environment = os.environ | {"KEYSIFT_HOME": "/dev/null/home", "OCL_ICD_VENDORS": str(tmp_path)}
    text = command("doctor", "-m", "md5", env=environment, status=1).stdout.decode()
    assert "passwords can't be saved\n  Next step: set KEYSIFT_HOME" in text
    assert text.count("Next step:") == text.count("Problem:") + text.count("Note:")


def test_kernels_make_no_bad_access_under_oclgrind(need, request, tmp_path):
    need("opencl")
    if not shutil.which("oclgrind"):
        (pytest.fail if "oclgrind" in request.config.getoption("--require") else pytest.skip)("no oclgrind")
    long = "é" * 128
    write("words", ["", "oak", "x" * 255, long])
    write("salted", [vbulletin(b"x" * 255 + b"7", b"s" * 256), vbulletin(b"oak3", b"")])
    write("slow", [pbkdf2_line(long.encode(), b"s" * 256, 2)])
    for arguments in (
        ["-m2611", "-a6", "salted", "words", "?d"],
        ["-m0", "-a3", "--specialise=always", "--backend-vector-width=2", md5(b"a7b"), "a?d?l"],
        ["slow", "words"],
    ):
        log = tmp_path / "oclgrind.log"
        grind = ["oclgrind", "--log", log, *COMMAND, "--backend=opencl", "--json", "--device-memory=1M"]
        process = subprocess.run([*grind, *arguments], capture_output=True, timeout=600)
        assert process.returncode == 0, process.stderr
        assert "Oclgrind" in json.loads(process.stdout.splitlines()[-1])["devices"][0]["name"]
        assert log.read_text() == ""
