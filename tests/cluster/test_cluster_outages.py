"""A scheduler that restarts, a worker that is dropped, and a worker with a memory limit."""

import contextlib
from types import SimpleNamespace

import pytest
from argon2.low_level import Type, hash_secret
from clusters import Daemon, crack, join, need_dask, serve, wait_until
from running import md5, write
from systems import needs_posix

from keysift.cluster import executor, folder, memory_limit, transport
from keysift.cluster.memory_limit import LimitedMachine, MemoryLimit
from keysift.engine.devices.memory import Budget
from keysift.errors import InputError
from keysift.events import Notice, Outcome, Skipped

MIB = 1 << 20
WORDS = [b"%d" % number for number in range(100)]
# Once, the worker keeps its first hit to itself, and so holds a range until the file `go` is there.
HOLDS_A_RANGE = """
import time
from keysift.cluster.range_queue import RangeQueue
def hold(*arguments, send=RangeQueue._note_hits):
    if not os.path.exists("holding"):
        open("holding", "w").close()
        while not os.path.exists("go"):
            time.sleep(0.05)
    send(*arguments)
RangeQueue._note_hits = hold
"""


@pytest.fixture(autouse=True)
def patient(request, monkeypatch):
    need_dask(request.config)
    monkeypatch.setattr(executor, "RETURN_WAIT", 200)


def client_of(path):
    return contextlib.closing(transport.connect(folder.address_in(path), folder.credentials_in(path, "client")))


def crack_through(path, fault):
    """Run a job in which every word is a hit, and cause the fault while the worker holds a range."""

    def watch(*_):
        if (path / "holding").exists() and not (path / "go").exists():
            fault()
            (path / "go").touch()

    return crack(path, write("h", map(md5, WORDS)), write("w", WORDS), mode="md5", watch=watch)


def test_a_job_and_its_worker_outlast_a_restart_of_the_scheduler(tmp_path):
    def restart():
        scheduler.process.kill(), scheduler.process.wait()
        cleanup.enter_context(Daemon("serve", path))

    with serve(path := tmp_path / "c") as scheduler, contextlib.ExitStack() as cleanup:
        worker = cleanup.enter_context(join(path, HOLDS_A_RANGE))
        result = crack_through(path, restart)
        assert worker.log.read_text().count("Joined ") == 2
    assert result.passwords == sorted(WORDS)
    assert "Lost the cluster's scheduler" in result.notices and "The scheduler is back" in result.notices


@needs_posix
def test_a_worker_that_is_dropped_for_stalling_starts_afresh_and_forgets_the_job(tmp_path):
    import psutil

    def stall():
        (process := psutil.Process(worker.process.pid)).suspend()
        wait_until(lambda: "has left" in scheduler.log.read_text())
        process.resume()

    impatient = "from keysift.cluster.server import CONFIG\nCONFIG['distributed.scheduler.worker-ttl'] = '5s'"
    with serve(path := tmp_path / "c", impatient) as scheduler, join(path, HOLDS_A_RANGE) as worker:
        assert crack_through(path, stall).passwords == sorted(WORDS)
        assert "Trying to join it again" in worker.log.read_text()
        with client_of(path) as client:
            sessions = "[each for each in __import__('gc').get_objects() if type(each).__name__ == 'Endpoint']"
            wait_until(lambda: list(client.run(eval, f"len({sessions})").values()) == [0])


def test_waiting_for_a_scheduler_ends(tmp_path):
    def watch(event, controls):
        if (path / "holding").exists():
            scheduler.process.kill()
        if isinstance(event, Notice) and "Lost the cluster's scheduler" in event.text:
            controls.cancelled.set()

    impatient = HOLDS_A_RANGE + "from keysift.cluster import server\nserver.REJOIN_SECONDS = 0"
    with serve(path := tmp_path / "c") as scheduler, join(path, impatient) as worker:
        result = crack(path, write("h", map(md5, WORDS)), write("w", WORDS), mode="md5", watch=watch)
        (path / "go").touch()
        assert (result.done.outcome, worker.process.wait()) == (Outcome.INTERRUPTED, 255)
        assert "can't reach the scheduler" in worker.log.read_text()


def dask_worker(limit, in_use):
    manager = SimpleNamespace(memory_limit=limit, memory_pause_fraction=0.8)
    return SimpleNamespace(memory_manager=manager, monitor=SimpleNamespace(get_process_memory=lambda: in_use))


def test_kernels_get_half_of_what_a_memory_limit_leaves():
    assert MemoryLimit.of(dask_worker(None, 100 * MIB)) is None
    assert MemoryLimit.of(dask_worker(600 * MIB, 900 * MIB)).room == memory_limit.LEAST_ROOM
    room = MemoryLimit.of(dask_worker(600 * MIB, 160 * MIB)).room
    assert Budget.of(LimitedMachine(room).devices(["cpu"])[0], None).total == 128 * MIB


def test_a_hash_beyond_a_workers_memory_limit_is_refused_by_that_name():
    small = md5(b"oak")
    large = hash_secret(b"oak", bytes(16), 1, 8, 1, 32, Type.ID).decode().replace("m=8,", "m=262144,")
    distributed = transport.load_dask()
    here = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    options = {"n_workers": 1, "threads_per_worker": 2, "memory_limit": "600MiB"}
    with distributed.LocalCluster(**here, **options) as own, distributed.Client(own) as client:
        workers = client.nthreads()
        with pytest.raises(InputError, match=r"no hash fits the memory at hand.*needs 256\.0 MiB"):
            crack(client, large, write("w", ["oak"]))
        result = crack(client, write("h", [small, large]), "w")
        assert client.nthreads() == workers
    assert (result.passwords, [each.line for each in result.of(Skipped)]) == ([b"oak"], [2])
    assert "With a memory_limit of 600 MiB" in result.notices
