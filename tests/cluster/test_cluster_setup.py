import datetime
import importlib.util
import json
import shutil
from pathlib import Path

import pytest
import systems
from clusters import need_dask

from keysift.backends.device import DeviceInfo
from keysift.cli.main import main
from keysift.cluster import certificates, folder
from keysift.cluster.addresses import Address, is_private
from keysift.cluster.worker_options import WorkerOptions
from keysift.engine.devices.selection import Share
from keysift.errors import ClusterError, DeviceError, InputError, KeysiftError
from keysift.job import Settings
from keysift.jobs.executors import open_executor

HERE = Path("c")


def contents():
    return {path.name: path.read_bytes() for path in HERE.iterdir()}


@pytest.fixture
def made():
    assert main(["cluster", "init", "c"]) == 0
    return contents()


def test_credentials_are_private_and_on_loopback(made):
    assert sorted(made) == [
        "authority.crt",
        "authority.key",
        "client.pem",
        "cluster.json",
        "scheduler.pem",
        "worker.pem",
    ]
    assert set(map(systems.is_private, HERE.iterdir())) == {True}
    assert folder.address_in(HERE) == Address("127.0.0.1", 8786)


def test_init_overwrites_nothing(made, capsys):
    assert main(["cluster", "init", "c"]) == 255
    assert "holds a cluster already" in capsys.readouterr().err
    assert contents() == made


def test_renewing_keeps_the_authority_and_needs_its_key(made, capsys):
    assert main(["cluster", "renew", "c", "--address", "127.0.0.1:9"]) == 0
    changed = {name for name, data in contents().items() if data != made[name]}
    assert changed == {"client.pem", "cluster.json", "scheduler.pem", "worker.pem"}
    (HERE / "authority.key").unlink()
    assert folder.credentials_in(HERE, "worker").authority.encode() == made["authority.crt"]
    assert main(["cluster", "renew", "c"]) == 255
    assert "authority.key is missing" in capsys.readouterr().err


def test_expired_credentials_are_named(made, monkeypatch):
    monkeypatch.setattr(folder, "now", lambda: certificates.now() + datetime.timedelta(1000))
    with pytest.raises(ClusterError, match=r"client\.pem expired on .* `keysift cluster renew`"):
        folder.credentials_in(HERE, "client")


def test_credentials_of_another_authority_are_named(made):
    main(["cluster", "init", "other"])
    shutil.copy("other/client.pem", HERE)
    with pytest.raises(ClusterError, match=r"client\.pem is from another authority"):
        folder.credentials_in(HERE, "client")


@pytest.mark.parametrize("name", ["cluster.json", "authority.crt", "client.pem"])
@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[: len(data) // 3], lambda data: b"[]"])
def test_a_damaged_file_is_named(made, name, damage):
    (HERE / name).write_bytes(damage(made[name]))
    with pytest.raises(KeysiftError, match=name):
        folder.address_in(HERE), folder.credentials_in(HERE, "client")


def test_files_that_went_through_windows_still_open(made):
    before = folder.address_in(HERE), folder.credentials_in(HERE, "client")
    for name, data in made.items():
        (HERE / name).write_bytes(data.decode().replace("\n", " \r\n").encode("utf-16"))
    assert (folder.address_in(HERE), folder.credentials_in(HERE, "client")) == before


def test_the_stored_description_opens_and_a_newer_one_is_refused(made):
    assert folder.address_in(Path(__file__).parent / "stored") == Address("127.0.0.1", 8786)
    (HERE / "cluster.json").write_text(json.dumps(json.loads(made["cluster.json"]) | {"version": 2}))
    with pytest.raises(KeysiftError, match="needs a newer keysift"):
        folder.address_in(HERE)


def test_addresses():
    assert [str(Address.parse(text)) for text in ("a.test", "tls://a.test:9", "[::1]")] == [
        "a.test:8786",
        "a.test:9",
        "[::1]:8786",
    ]
    for text in ("", ":80", "0.0.0.0", "0", "[::]:1", "a:99999", "tcp://a:1", "a b"):
        with pytest.raises(InputError):
            Address.parse(text)
    assert all(map(is_private, ["tls://a.test:1", "tcp://127.0.0.1:1", "tcp://[::1]:1", "inproc://a/1/1"]))
    assert not any(map(is_private, ["tcp://a.test:1", "tcp://192.0.2.1:1", "tcp://127.0.0.1.a.test:1"]))


@pytest.mark.parametrize("choice", ["local:0", "local:", "local:two", "local:9999", "nowhere", 3])
def test_a_wrong_choice_of_cluster_is_refused(request, choice):
    need_dask(request.config)
    with pytest.raises(InputError):
        open_executor(choice)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(ClusterError, match="extra 'cluster'"):
        open_executor("local:2")


@pytest.mark.parametrize("words", [[], ["start", "c"], ["init"], ["init", "c", "--listen", "a"], ["serve", "c"]])
def test_a_wrong_command_is_refused(words):
    assert main(["cluster", *words]) == 255
    assert not HERE.exists()


def test_local_workers_share_out_cores_and_cards():
    cpu = DeviceInfo("cpu", 0, "processor", "cpu", "", ("x",), 8, 900, 900)
    cards = [DeviceInfo("cuda", index, "card", "gpu", "", ("x",), 10, 900, 900) for index in range(3)]

    def shares(devices, count):
        return [[(d.index, d.units, d.memory) for d in Share(n, count).of(devices)] for n in range(count)]

    assert shares([cpu], 3) == [[(0, 3, 300)], [(0, 3, 300)], [(0, 2, 300)]]
    assert shares(cards, 2) == [[(0, 10, 900), (2, 10, 900)], [(1, 10, 900)]]
    assert shares(cards, 4) == [[(0, 10, 450)], [(1, 10, 900)], [(2, 10, 900)], [(0, 10, 450)]]


def test_a_worker_keeps_its_own_devices_and_the_lower_limit():
    options = WorkerOptions(Settings(backend="cpu", threads=4, device_memory=100))
    settled = options.combine(Settings(threads=2, device_memory=200, vector_width=1))
    assert settled == Settings(backend="cpu", threads=2, device_memory=100, vector_width=1)
    with pytest.raises(DeviceError, match="--backend cuda"):
        options.combine(Settings(backend="cuda"))
