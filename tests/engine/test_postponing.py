"""A card goes on with other tiles while the kernel for a few of a tile's batches is still being compiled."""

import dataclasses
import threading
from pathlib import Path

import pytest
from running import crack, md5, restore, write

from keysift.backends import cpu
from keysift.backends.machine import Machine
from keysift.engine.devices.kernel_set import KernelBuilder, KernelSet
from keysift.engine.devices.launcher import Launcher
from keysift.engine.devices.speeds import Speeds
from keysift.engine.devices.tile_run import TileRun
from keysift.engine.work.tiles import TileSize
from keysift.errors import DeviceLost

PATIENCE = 120  # seconds
WORDS = [b"w%05d" % number for number in range(4096 * 30)]
RULES = [":", "$1", "d d d"]  # the last needs the kernel for long candidates
PASSWORDS = sorted(password for word in WORDS[::1000] for password in (word + b"1", word * 8))


class Card(Machine):
    """Its card is the CPU under another name."""

    def _list(self, backend):
        return [dataclasses.replace(cpu.describe()[0], kind="gpu")] if backend == "cpu" else []


@pytest.fixture
def compile_ends(monkeypatch):
    """The event that the long candidates' kernel waits for. Tiles have 4,096 words, and every job counts as long."""
    ends, build, at_hand = threading.Event(), KernelBuilder.build, KernelSet._at_hand

    def is_held(spec):
        return getattr(spec.generator, "size", 0) == 256 and not ends.is_set()

    def slowly(self, spec, *rest):
        assert not is_held(spec) or ends.wait(PATIENCE)
        return build(self, spec, *rest)

    monkeypatch.setattr(KernelBuilder, "build", slowly)
    monkeypatch.setattr(KernelSet, "_at_hand", lambda self, spec: not is_held(spec) and at_hand(self, spec))
    monkeypatch.setattr(Speeds, "tile_size", lambda *_: TileSize(0, 4096 * len(RULES), 1 << 20))
    monkeypatch.setattr("keysift.engine.devices.speeds.WORD_SECONDS", 0)
    monkeypatch.setattr("keysift.engine.devices.kernel_set.WORTH_SPECIALISING", 0)
    monkeypatch.setattr("keysift.engine.devices.kernel_set.compilers_at_once", lambda: 4)
    yield ends
    ends.set()


def after_postponing(monkeypatch, count, then):
    """Call `then` once so many tiles have been postponed. Return the list of all that were."""
    postponed, run, lock = [], TileRun.run, threading.Lock()

    def noting(self):
        finished = run(self)
        with lock:
            postponed.extend([self] * self.is_postponed)
            if self.is_postponed and len(postponed) == count:
                then()
        return finished

    monkeypatch.setattr(TileRun, "run", noting)
    return postponed


def search(**options):
    files = write("hashes", [*map(md5, PASSWORDS), "0" * 32]), write("words", WORDS)
    return crack(*files, rules=(write("rules", RULES),), mode="md5", machine=Card(), **options)


def test_later_tiles_run_meanwhile_and_nothing_is_left_out(compile_ends, monkeypatch):
    postponed = after_postponing(monkeypatch, 5, compile_ends.set)
    result = search()
    assert len(postponed) >= 5 and not any(run.is_postponed for run in postponed)
    assert (result.passwords, result.done.tested) == (PASSWORDS, len(WORDS) * len(RULES))


def test_a_trial_of_a_long_job_compiles_the_kernel_that_the_job_will_use(monkeypatch):
    built, build = [], KernelBuilder.build
    monkeypatch.setattr(
        KernelBuilder, "build", lambda self, spec, *rest: built.append(spec) or build(self, spec, *rest)
    )
    monkeypatch.setattr(KernelSet, "_at_hand", lambda *_: False)
    crack(write("hashes", ["0" * 32]), "?a" * 9, attack=3, mode="md5", runtime=0.2, machine=Card())
    assert {spec.generator.length for spec in built} == {2}


def test_a_fault_gives_the_postponed_tiles_back(compile_ends, monkeypatch):
    faults, launch = [], Launcher.launch

    def failing(*arguments):
        if faults:
            compile_ends.set()
            raise faults.pop()
        return launch(*arguments)

    monkeypatch.setattr(Launcher, "launch", failing)
    after_postponing(monkeypatch, 3, lambda: faults.append(DeviceLost("injected")))
    result = search()
    assert "injected" in result.notices and result.passwords == PASSWORDS


def test_a_postponed_tile_is_not_saved_as_done(compile_ends, monkeypatch):
    enough = threading.Event()
    after_postponing(monkeypatch, 3, enough.set)
    first = search(session=Path("job").absolute(), until=lambda _: enough.is_set())
    assert first.passwords and not any(len(password) > 7 for password in first.passwords)
    compile_ends.set()
    assert sorted({*first.passwords, *restore(Path("job").absolute()).passwords}) == PASSWORDS


@pytest.mark.parametrize(
    "first", [md5(b"aaaaaa" + b"x") + ":x", md5(b"aaaaaa" + b"salt") + ":salt"], ids=["salt", "lone"]
)
def test_after_a_find_the_kernel_from_before_works_until_the_next_is_compiled(monkeypatch, first):
    """The find leaves salts of one length, or one hash for each salt. The kernel for that is never ready here."""
    built, ends, build = [], threading.Event(), KernelBuilder.build

    def only_the_first(self, spec, *rest):
        built.append(spec)
        assert spec == built[0] or ends.wait(PATIENCE)
        return build(self, spec, *rest)

    monkeypatch.setattr(KernelBuilder, "build", only_the_first)
    monkeypatch.setattr(KernelSet, "_at_hand", lambda *_: False)
    monkeypatch.setattr(Speeds, "tile_size", lambda *_: TileSize(0, 1 << 20, 1 << 20))
    monkeypatch.setattr("keysift.engine.devices.kernel_set.WORTH_SPECIALISING", 0)
    hashes = write("hashes", [first, md5(b"zzzzzz" + b"salt") + ":salt"])
    try:
        result = crack(
            hashes, "?l?l?l?l?1?1", attack=3, charsets=("abcdefgz",), markov=False, mode="10", machine=Card()
        )
    finally:
        ends.set()
    assert result.passwords == [b"aaaaaa", b"zzzzzz"]
    assert (built[1].generator, built[1].salt_length, built[1].lone) == (built[0].generator, 4, True)
