"""Each fault must end with exactly a clean run's passwords, and a line that says what happened."""

import re
import time
from pathlib import Path

import pytest
from faults import FaultyMachine
from running import crack, md5, restore, write

from keysift.backends.machine import PACKAGES, Machine
from keysift.backends.remote import Deadlines
from keysift.engine.devices.launcher import _BatchRun
from keysift.engine.devices.pool import DevicePool
from keysift.errors import DeviceError
from keysift.events import Outcome, Status

ALWAYS = 10**9
WORDS = [b"w%d" % n for n in range(2000)]
PLANTED = sorted(word + b"%03d" % (n * 7 % 1000) for n, word in enumerate(WORDS))


@pytest.fixture
def job(faulty):
    """Two million candidates in many short launches, with a password in every thousand."""
    write("hashes", [*map(md5, PLANTED), "0" * 32])
    write("words", WORDS)

    def run(machine, **options):
        options = {"backend": faulty, "launch_ms": 0.1, "specialise": "never", "tune": "never"} | options
        return crack("hashes", "words", "?d?d?d", mode="md5", attack=6, machine=machine, **options)

    return run


def assert_clean(result, said):
    assert result.passwords == PLANTED
    assert result.done.outcome == Outcome.EXHAUSTED
    assert result.done.tested >= 2_000_000
    assert re.search(said, result.notices), result.notices


def test_without_a_fault_nothing_is_said_or_redone(job, faulty, monkeypatch):
    result = job(FaultyMachine(monkeypatch, faulty))
    assert_clean(result, r"\A\Z")
    assert result.done.tested == 2_000_000


@pytest.mark.parametrize("after", [0, 1])
def test_failed_allocation(job, faulty, monkeypatch, after):
    machine = FaultyMachine(monkeypatch, faulty, "no memory", after, ALWAYS, memory=150_000)
    assert_clean(job(machine), "an allocation failed .* smaller pieces")


def test_failed_build(job, faulty, monkeypatch, tmp_path, need):
    monkeypatch.setenv("KEYSIFT_CACHE", str(tmp_path / "empty cache"))
    result = job(FaultyMachine(monkeypatch, faulty, "bad build"), vector_width=2)
    assert_clean(result, "didn't build")
    assert need(faulty).name in result.notices and need(faulty).driver in result.notices
    complaint, kernel = {"cpu": ("parsing error", "define "), "opencl": ("error.*['\"]this['\"]", "__kernel")}[faulty]
    assert re.search(complaint, result.notices), result.notices
    folder = Path(re.search(r"source and log are in (.*?)\)", result.notices)[1])
    assert kernel in (folder / "source.txt").read_text() and "error" in (folder / "log.txt").read_text()
    assert result.done.devices[0].vector_width == 1


def test_wrong_from_the_start(job, faulty, monkeypatch):
    result = job(FaultyMachine(monkeypatch, faulty, "one blind launch"), vector_width=2)
    assert_clean(result, r"failed a self-test: it missed \d+ of \d+ known answers. Not using .*width 2")
    assert result.done.devices[0].vector_width == 1


@pytest.mark.parametrize(("fault", "said"), [("blind", "known answers"), ("false hit", "host refused")])
def test_wrong_from_mid_run(job, faulty, monkeypatch, fault, said):
    monkeypatch.setattr("keysift.engine.devices.proofs.PROOF_SECONDS", 100)
    machine = FaultyMachine(monkeypatch, faulty, fault, after=20)
    if fault == "false hit":  # in a self-test it would count as a missed answer, before the host could refuse it
        read_hits = _BatchRun._hits

        def hits(run, count):
            machine.amend(after=ALWAYS if run.is_test else 20)
            return read_hits(run, count)

        monkeypatch.setattr(_BatchRun, "_hits", hits)
    assert_clean(job(machine), f"gave wrong results: .*{said}.* Redoing its work since the last good check")


@pytest.mark.parametrize(("fault", "said"), [("hang", "it hung"), ("death", "its process ended")])
def test_a_lost_process_is_replaced(job, faulty, monkeypatch, fault, said):
    machine = FaultyMachine(monkeypatch, faulty, fault, after=20, deadlines=Deadlines(launching=3))
    result = job(machine)
    assert_clean(result, f"{said}.* Starting a new process")
    assert [device.backend for device in result.done.devices] == [faulty]


@pytest.mark.parametrize("fault", ["blind", "death", "no memory"])
def test_a_hopeless_device_gives_way_to_the_cpu(job, faulty, monkeypatch, need, fault):
    monkeypatch.setattr("keysift.engine.devices.selection.Selector.first", lambda self, _: self._use([need(faulty)]))
    machine = FaultyMachine(monkeypatch, faulty, fault, times=ALWAYS).with_a_sound_cpu()
    result = job(machine, backend=None, ignored_backends=("cuda",))
    assert_clean(result, r"Going on with .*\(cpu\)")


def test_with_backend_the_last_rung_is_an_error(job, faulty, monkeypatch):
    with pytest.raises(DeviceError, match=r"no md5 kernel works on it.*self-test"):
        job(FaultyMachine(monkeypatch, faulty, "blind", times=ALWAYS))


@pytest.mark.parametrize("faulty", ["cpu"], indirect=True)
def test_listing_has_a_deadline(job, monkeypatch):
    monkeypatch.setitem(PACKAGES, "opencl", "json")  # as if it were installed: it hangs before it is imported
    machine = FaultyMachine(monkeypatch, "opencl", "hang when listing", deadlines=Deadlines(listing=1))
    result = job(machine, backend=None, device_kinds=("cpu",))
    assert_clean(result, "opencl: it hung: no answer to 'describe' in 1 s")


def test_building_has_a_deadline(job, faulty, monkeypatch, tmp_path):
    monkeypatch.setenv("KEYSIFT_CACHE", str(tmp_path / "empty cache"))

    class Impatient(FaultyMachine):
        def open(self, info):
            device = super().open(info)
            device.deadlines = Deadlines() if self.fired else Deadlines(building=1)
            return device

    assert_clean(job(Impatient(monkeypatch, faulty, "hang when building"), vector_width=2), "didn't build.*hung")


class Warming(Machine):
    def __init__(self, *degrees):
        super().__init__()
        self.degrees = list(degrees)

    def temperature(self, info):
        return self.degrees.pop(0) if len(self.degrees) > 1 else self.degrees[0]


def test_a_hot_device_pauses_until_it_cools(job):
    result = job(Warming(85, 84, 78, 60), pause_temperature=80)
    assert_clean(result, "at 85 °C. Pausing.*\n.*at 60 °C. Going on")
    paused = [status for status in result.of(Status) if status.paused]
    assert [status.devices[0].temperature for status in paused] == [85, 84, 78]
    assert paused[-1].tested == 0


def test_an_overheated_device_does_no_work_and_leaves_a_checkpoint(job, monkeypatch):
    start = DevicePool.start_devices
    with monkeypatch.context() as late:  # the feeders are ready long before the first reading
        late.setattr(DevicePool, "start_devices", lambda *arguments: (start(*arguments), time.sleep(1)))
        first = job(Warming(95), stop_temperature=90, session=Path("saved"), use_potfile=True)
    assert (first.done.outcome, first.done.tested) == (Outcome.INTERRUPTED, 0)
    assert "at 95 °C, and --hwmon-temp-abort is 90" in first.notices
    assert restore(Path("saved")).passwords == PLANTED
