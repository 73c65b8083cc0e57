"""Jobs on a real scheduler and real workers."""

import contextlib
import json
import shutil
import socket
import ssl
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
import running
from clusters import LOOPBACK_ONLY, crack, free_address, join, need_dask, serve, wait_until
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from handshakes import handshake
from passlib.hash import lmhash
from running import command, md5, vbulletin, write
from systems import needs_posix

import keysift
from keysift.cli.main import main
from keysift.cluster import channel, executor, folder, links, transport
from keysift.cluster.remote_worker import RemoteWorker
from keysift.errors import ClusterError, DeviceError
from keysift.events import Found, Notice, Outcome, Status
from keysift.store import checkpoint

DIGITS = sorted(b"%0*d" % (size, n) for size in (1, 2, 3) for n in range(10**size))
ON_FIRST_HIT = (
    "from keysift.cluster.range_queue import RangeQueue\n"
    "send = RangeQueue._note_hits\nRangeQueue._note_hits = lambda *a: "
)


@pytest.fixture(scope="module")
def cluster(request, tmp_path_factory):
    """A scheduler and one sound worker."""
    need_dask(request.config)
    path = tmp_path_factory.mktemp("cluster")
    with serve(path) as scheduler:
        (path / "authority.key").unlink()
        with join(path) as worker:
            yield SimpleNamespace(path=path, scheduler=scheduler, worker=worker)
            assert (scheduler.process.poll(), worker.process.poll()) == (None, None)
            said = (scheduler.log.read_text() + worker.log.read_text()).splitlines()
            assert all(line.startswith(("The scheduler listens", "The worker 127.0.0.1:", "Joined ")) for line in said)


@pytest.fixture(autouse=True)
def patient(request, monkeypatch):
    need_dask(request.config)
    monkeypatch.setattr(executor, "START_WAIT", 300)


@pytest.fixture
def both_begin(monkeypatch):
    """Keep either of two workers from doing the whole job before the other has a range."""

    def deal_together(worker):
        ranges = deal(worker)
        if worker not in begun and len(begun) < 2:
            begun.add(worker)
            barrier.wait(300)
        return ranges

    deal, begun, barrier = RemoteWorker._deal, set(), threading.Barrier(2)
    monkeypatch.setattr(RemoteWorker, "_deal", deal_together)


def crack_digits(cluster, **options):
    """Every candidate is a hit, and there is a range for each of two workers."""
    operands = write("h", map(md5, DIGITS)), write("w", [""]), "?d?d?d"  # a hybrid has a range for each length
    return crack(cluster, *operands, mode="md5", attack=6, increment=True, **options)


def listening(processes):
    connections = (each for process in processes for each in process.net_connections("inet"))
    return sorted(each.laddr.ip for each in connections if each.status == "LISTEN" or each.type == socket.SOCK_DGRAM)


@pytest.mark.parametrize(
    ("operands", "options", "passwords"),
    [
        (["w"], {}, [b"elm", b"oak"]),
        (["w"], {"skip": 2, "limit": 1}, [b"elm"]),
        (["w"], {"rules": ("r",)}, [b"elm1", b"oak1"]),
        (["w"], {"rules": ("r",), "loopback": True}, [b"elm1", b"oak1", b"oak11"]),
        (["w", "w"], {"attack": 1}, [b"oakelm"]),
        (["w", "?d"], {"attack": 6}, [b"elm1", b"oak1"]),
        (["?d", "w"], {"attack": 7}, [b"7oak"]),
    ],
)
def test_an_attack_needs_no_shared_disk(cluster, operands, options, passwords):
    write("w", ["oak", "x" * 300, "elm"]), write("r", ["$1"])
    write("h", map(md5, [b"oak", b"elm", b"oak1", b"elm1", b"oak11", b"oakelm", b"7oak"]))
    result = crack(cluster.path, "h", *operands, mode="md5", **options)
    assert (result.passwords, result.done.outcome, result.notices) == (passwords, Outcome.EXHAUSTED, "")
    here = running.crack("h", *operands, mode="md5", **options)
    assert {(e.password, e.origin) for e in result.of(Found)} == {(e.password, e.origin) for e in here.of(Found)}
    assert (result.done.tested, result.done.rejected) == (here.done.tested, here.done.rejected)


@pytest.mark.parametrize(
    ("operands", "options", "password"),
    [
        (["w", "w"], {"attack": 1, "rules": ("r",)}, b"oakelm1"),
        (["oa?l"], {"attack": 3, "rules": ("r",)}, b"oak1"),
        (["model"], {"attack": 4, "rules": ("r",), "limit": 500}, b"elm11"),
        (["w", "?d"], {"attack": 6, "rules": ("r",)}, b"elm71"),
        (["?d", "w"], {"attack": 7, "rules": ("r",)}, b"7elm1"),
        (["w"], {"rules": ("likely",)}, b"Oak1"),
        (["w", "lengths"], {"attack": 1}, b"elm" + b"y" * 40),
        (["masks.hcmask"], {"attack": 3}, b"b7"),
    ],
)
def test_a_worker_tries_what_this_machine_does(cluster, operands, options, password):
    write("w", ["oak", "elm"]), write("r", ["$1"]), write("lengths", ["y" * size for size in (40, 1, 20, 70)])
    write("masks.hcmask", ["a?d", "b?d", "?d?d"]), write("h", map(md5, [password, b"absent"]))
    keysift.train(["oak1", "Elm22"], "model")
    result = crack(cluster.path, "h", *operands, mode="md5", **options)
    assert (result.passwords, result.done.outcome, result.notices) == ([password], Outcome.EXHAUSTED, "")
    here = running.crack("h", *operands, mode="md5", **options)
    assert (result.of(Found)[0].origin, result.done.tested) == (here.of(Found)[0].origin, here.done.tested)


@pytest.mark.matrix
def test_nonce_error_corrections_reach_a_worker(cluster):
    lines = [handshake(-30, 0), handshake(33, 0)]
    result = crack(cluster.path, write("h", lines), write("w", ["keysift1"]), nonce_error=32)
    assert [event.hash.decode() for event in result.of(Found)] == lines[:1]


@pytest.mark.matrix
def test_a_key_file_reaches_a_worker(cluster):
    path, key = Path(__file__).parent.parent / "locked/files/keepass-1-keyfile.kdb", Path("key")
    key.write_text(bytes(range(32)).hex())
    assert crack(cluster.path, str(path), write("w", ["maple", "maple7"]), keyfile="key").passwords == [b"maple7"]


@pytest.mark.matrix
@pytest.mark.parametrize("form", [serialization.PrivateFormat.PKCS8, serialization.PrivateFormat.OpenSSH])
def test_a_locked_private_key_reaches_a_worker(cluster, form):
    locking = serialization.BestAvailableEncryption(b"maple7")
    Path("key").write_bytes(Ed25519PrivateKey.generate().private_bytes(serialization.Encoding.PEM, form, locking))
    assert crack(cluster.path, "key", write("w", ["maple", "maple7"])).passwords == [b"maple7"]


def test_a_grammar_runs_on_a_worker(cluster):
    keysift.train(["oak1", "Elm22"], "model")
    write("h", map(md5, [b"elm1", b"Oak22", b"absent"]))
    result = crack(cluster.path, "h", "model", mode="md5", attack=4, limit=5000)
    assert (result.passwords, result.done.tested, result.notices) == ([b"Oak22", b"elm1"], 5000, "")


def test_association(cluster):
    write("h", [vbulletin(b"oak", b"abc"), vbulletin(b"elm", b"def"), vbulletin(b"ash", b"ghi")])
    assert crack(cluster.path, "h", write("w", ["oak", "ash", "elm"]), mode="2611", attack=9).passwords == [b"oak"]


def test_a_found_salt_is_retired_on_the_worker(cluster):
    write("h", [vbulletin(b"oak", b"abc"), vbulletin(b"elm", b"def"), vbulletin(b"ash", b"ghi")])
    crack(cluster.path, "h", write("w", ["elm"]), mode="2611", use_potfile=True)
    assert crack(cluster.path, "h", write("w", ["fir"]), mode="2611", use_potfile=True).done.tested == 2


def test_halves_of_lm(cluster):
    result = crack(cluster.path, lmhash.hash("MAPLETREE7"), write("w", ["mapletr", "ee7"]), mode="3000")
    assert result.passwords == [b"MAPLETREE7"]


def test_a_locked_file_is_proven_on_the_client(cluster):
    path = Path(__file__).parent.parent / "locked/files/zipcrypto-zip64.zip"
    assert crack(cluster.path, str(path), write("w", [*DIGITS, "maple7"])).passwords == [b"maple7"]


def test_words_from_standard_input(cluster):
    process = command("-m0", "--json", "--cluster", cluster.path, md5(b"elm"), input=b"oak\nelm\n", status=0)
    assert [event["password_hex"] for event in process.events if event["event"] == "found"] == [b"elm".hex()]


def test_two_workers_share_a_job_and_listen_only_on_loopback(cluster, both_begin):
    import psutil

    with join(cluster.path) as second:
        result = crack_digits(cluster.path)
        processes = [psutil.Process(each.process.pid) for each in (cluster.scheduler, cluster.worker, second)]
        assert listening(processes) == ["127.0.0.1"] * 3  # and so no HTTP port
    assert (result.passwords, result.done.tested) == (DIGITS, len(DIGITS))
    assert [device.tested > 0 for device in result.done.devices] == [True, True]


@needs_posix
@pytest.mark.parametrize(
    ("prelude", "notice"),
    [
        (ON_FIRST_HIT + "os.kill(os.getpid(), signal.SIGKILL)", "has left"),
        (ON_FIRST_HIT + "send(a[0], a[1][::-1], *a[2:])", "a password that is wrong"),
        (
            "from keysift.backends.cpu import CpuDevice\nCpuDevice.launch = lambda *_: 0.001",
            "no md5 kernel works on it",
        ),
    ],
    ids=["dies", "lies", "has a blind device"],
)
def test_a_faulty_worker_loses_nothing(cluster, both_begin, prelude, notice):
    with join(cluster.path, prelude):
        result = crack_digits(cluster.path)
    assert result.passwords == DIGITS
    assert notice in result.notices


def test_a_liar_is_named_though_the_job_ends_before_the_next_poll(cluster, both_begin, monkeypatch):
    poll = executor.ClusterExecutor.poll
    monkeypatch.setattr(executor.ClusterExecutor, "poll", lambda self: self._go.is_set() or poll(self))
    with join(cluster.path, ON_FIRST_HIT + "send(a[0], a[1][::-1], *a[2:])"):
        result = crack_digits(cluster.path)
    assert result.passwords == DIGITS
    assert "a password that is wrong" in result.notices


@needs_posix
def test_a_worker_that_hangs_loses_nothing(cluster, both_begin, monkeypatch):
    def impatient(self, task, seconds):
        sound = self._address.removeprefix("tls://") + "," in cluster.worker.log.read_text()
        return result_of(self, task, seconds if sound or seconds >= channel.OPENING else 2)

    result_of = channel.Channel._result
    monkeypatch.setattr(channel.Channel, "_result", impatient)
    with join(cluster.path, ON_FIRST_HIT + "os.kill(os.getpid(), signal.SIGSTOP)"):
        result = crack_digits(cluster.path)
    assert result.passwords == DIGITS
    assert "has not answered" in result.notices


def test_another_version_is_refused(cluster):
    older = "import keysift\nkeysift.__version__ = '0.0.1'\n"
    with join(cluster.path, older) as worker:
        assert worker.process.wait() == 255
        assert "this is keysift 0.0.1" in worker.log.read_text()
    with join(
        cluster.path, older + "from keysift.cluster import server\nserver.check_scheduler = lambda *_, **__: None"
    ):
        result = crack_digits(cluster.path)
    assert (result.passwords, len(result.done.devices)) == (DIGITS, 1)
    assert "it has keysift 0.0.1" in result.notices


def test_strangers_are_refused(cluster):
    address = folder.address_in(cluster.path)
    main(["cluster", "init", "other", "--address", str(address)])
    with pytest.raises(ClusterError, match="another cluster's"):
        crack_digits("other")
    for certificate in (None, "other/client.pem"):
        context = ssl.create_default_context(cafile=cluster.path / "authority.crt")
        context.check_hostname, context.verify_flags = False, ssl.VERIFY_DEFAULT
        if certificate:
            context.load_cert_chain(certificate)
        with context.wrap_socket(socket.create_connection((address.host, address.port))) as secure:
            with contextlib.suppress(OSError):
                assert secure.recv(1) == b""  # to a worker, the scheduler would speak first


def test_an_unreachable_scheduler_is_one_error(cluster, monkeypatch):
    monkeypatch.setattr(transport, "PATIENCE", 0.2)
    main(["cluster", "init", "c", "--address", free_address()])
    with pytest.raises(ClusterError, match=r"can't reach the scheduler at 127\.0\.0\.1"):
        crack_digits("c")


def test_the_client_waits_for_a_worker_and_outlives_its_scheduler(tmp_path, monkeypatch):
    monkeypatch.setattr(executor, "RETURN_WAIT", 1)
    monkeypatch.setattr(transport, "PATIENCE", 3)

    def start_one(event, _):
        if isinstance(event, Notice) and "no worker" in event.text:
            cleanup.enter_context(join(tmp_path / "c"))

    def end_it(event, _):
        if isinstance(event, Status) and event.tested:
            scheduler.process.kill()

    with serve(tmp_path / "c") as scheduler, contextlib.ExitStack() as cleanup:
        assert crack_digits("c", runtime=0.1).done.outcome == Outcome.TIME_LIMIT
        assert crack_digits("c", watch=start_one).passwords == DIGITS
        with pytest.raises(ClusterError, match="lost the cluster's scheduler"):
            crack("c", md5(b"\1"), "?a" * 9, mode="md5", attack=3, watch=end_it, session=Path("s"))
    assert checkpoint.read(Path("s")).left


def test_a_checkpoint_restores_with_or_without_the_cluster(cluster):
    def interrupt(event, controls):
        if isinstance(event, Status):
            controls.cancelled.set()

    options = {"session": Path("s"), "use_potfile": True}
    assert crack_digits(cluster.path, watch=interrupt, **options).done.outcome == Outcome.INTERRUPTED
    saved = checkpoint.read(Path("s"))
    assert running.restore(Path("s")).passwords == DIGITS
    shutil.rmtree("home")
    assert crack(cluster.path, "", restored=saved, session=Path("s")).passwords == DIGITS


def test_local_workers_end_with_a_killed_client(tmp_path, monkeypatch):
    import psutil

    monkeypatch.setenv("TMPDIR", str(scratch := tmp_path / "scratch"))
    scratch.mkdir()
    Path("script.py").write_text(f"{LOOPBACK_ONLY}\nfrom keysift.cli.main import run\nrun()")  # no __main__ guard
    words = ["-m0", "--json", "--backend=cpu", "--session=s", "--cluster=local:2", "-a3", "-i", "--increment-max=9"]
    write("h", [md5(b"a"), md5(b"\1")])
    with subprocess.Popen([sys.executable, "script.py", *words, "h", "?a" * 9], stdout=subprocess.PIPE) as client:
        assert json.loads(client.stdout.readline())["password_hex"] == b"a".hex()
        children = psutil.Process(client.pid).children(recursive=True)
        addresses = listening([psutil.Process(client.pid), *children])
        client.kill()
    assert addresses == ["127.0.0.1"] * 3
    for child in children:
        with contextlib.suppress(psutil.NoSuchProcess):
            wait_until(lambda child=child: child.status() == psutil.STATUS_ZOMBIE)
    assert not list(scratch.iterdir())
    assert command("--restore", "--session=s", "--json", "--runtime=0.1", status=4).events[0]["known"]


def test_local_workers_without_a_device_are_one_error():
    with pytest.raises(DeviceError, match="no local worker is left: no device fits"):
        crack_digits("local:1", device_kinds=("gpu",))


def test_a_callers_client_stays_open_and_its_workers_forget_the_job(cluster):
    with contextlib.closing(
        transport.connect(folder.address_in(cluster.path), folder.credentials_in(cluster.path, "client"))
    ) as client:
        result = crack_digits(client)
        assert (result.passwords, result.notices) == (DIGITS, "")
        threads = "__import__('threading').enumerate()"
        wait_until(lambda: not any(client.has_what().values()))
        wait_until(lambda: "_work" not in str(client.run(eval, f"repr({threads})")))


def test_a_callers_client_without_tls_must_stay_on_this_machine(monkeypatch):
    distributed = transport.load_dask()
    here = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    options = {"n_workers": 1, "threads_per_worker": 1, "processes": False, "worker_dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**here, **options) as plain, distributed.Client(plain) as client:
        result = crack_digits(client)
        assert result.passwords == DIGITS and "has no TLS" in result.notices
        with monkeypatch.context() as patch, pytest.raises(ClusterError, match="without TLS"):
            patch.setattr(links, "is_private", lambda _: False)
            crack_digits(client)
