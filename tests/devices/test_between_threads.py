"""A device's threads take turns, so another may come between a failure and the recovery from it."""

import contextlib
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from faults import FaultyMachine
from programs import random_program, variant_of
from running import crack, md5, write

from keysift.backends import build
from keysift.backends.machine import Machine
from keysift.backends.variants import KernelHints
from keysift.engine.devices.proofs import UnprovenTile
from keysift.engine.devices.session import DeviceSession
from keysift.errors import DeviceError, OutOfMemory, WrongResults
from keysift.job import Settings


def test_a_failed_proof_is_not_made_good_by_the_next(need):
    session, scheduler, tile = (
        DeviceSession(Machine(), need("cpu"), Settings(), lambda _: None),
        mock.Mock(),
        object(),
    )
    session.builder.self_test = mock.Mock(side_effect=[WrongResults("once"), None])
    with session.using() as kernel_set:
        session.proofs.add(kernel_set, UnprovenTile(tile, frozenset([mock.Mock()]), 0))
    with pytest.raises(WrongResults) as failure:
        session.proofs.prove(scheduler, now=True)
    with contextlib.suppress(WrongResults):
        session.proofs.prove(scheduler, now=True)
    session.recovery.recover(failure.value, kernel_set, lambda: session.proofs.give_back(scheduler))
    scheduler.settle.assert_called_once_with(tile, done=False)
    with session.using() as fresh:
        assert fresh is not kernel_set
    session.close()


def test_an_array_that_never_arrived_is_written_again(need, faulty, monkeypatch):
    """A write's error comes only with the next call."""
    info, table = need(faulty), np.arange(1, 1000, dtype=np.uint32)
    session = DeviceSession(FaultyMachine(monkeypatch, faulty, "failed write"), info, Settings(), lambda _: None)

    def on_the_device():
        with session.using() as kernel_set:
            kernel_set.launcher.memory.arrange({"table": table}, {})
            return kernel_set.launcher.device.read(kernel_set.launcher.memory["table"], table.nbytes)

    with contextlib.closing(session):
        with pytest.raises(OutOfMemory):
            on_the_device()
        assert on_the_device() == table.tobytes()


def test_a_device_that_opens_after_the_job_is_closed_again(need):
    session, device = DeviceSession(Machine(), need("cpu"), Settings(), lambda _: None), mock.Mock()

    def open_late():
        session.process.abandoned = "the job is over"
        session.close()
        return device

    session.builder.open_device = open_late
    with pytest.raises(DeviceError), session.using():
        pass
    device.close.assert_called_once()


def test_a_device_process_starts_whatever_is_in_the_callers_path(need, monkeypatch):
    need("opencl")
    monkeypatch.setattr(sys, "path", [*sys.path, Path("elsewhere")])
    with contextlib.closing(Machine()) as machine:
        assert machine.devices(["opencl"])


def test_without_a_process_for_a_card_the_cpu_goes_on(need, monkeypatch):
    need("opencl")
    monkeypatch.setattr("keysift.engine.devices.selection.TINY_WORK", 0)
    monkeypatch.setattr(subprocess, "Popen", mock.Mock(side_effect=OSError(24, "Too many open files")))
    result = crack(md5(b"word"), write("words", ["word"]), mode="md5", backend=None)
    assert result.passwords == [b"word"] and "Too many open files" in result.notices


def test_threads_that_want_one_kernel_at_once_compile_it_once(need, monkeypatch, tmp_path):
    monkeypatch.setenv("KEYSIFT_CACHE", str(tmp_path / "empty"))
    info, device = need("cpu"), mock.Mock(**{"compile.return_value": b"code"})
    start = threading.Barrier(4)

    def recipe(lanes):
        return [random_program(1, lanes)], {}

    def binary(_):
        start.wait()
        return build.build("ab" * 16, recipe, KernelHints(), device, info, variant_of(info, 1)).binary

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(binary, range(4))) == [b"code"] * 4
    assert device.compile.call_count == 1
