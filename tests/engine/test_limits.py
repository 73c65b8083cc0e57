"""Jobs on a machine that refuses something, or on an input that keeps them waiting."""

import os
import threading

import pytest
from running import crack, md5, write

from keysift.backends import host
from keysift.errors import DeviceError
from keysift.events import Outcome


@pytest.mark.skipif(not os.path.isdir("/dev/fd"), reason="names a pipe by its descriptor")
def test_a_silent_pipe_holds_up_no_device_thread_at_the_end(monkeypatch):
    left, (reading, writing) = [], os.pipe()
    monkeypatch.setattr("keysift.engine.devices.pool.background_threads.leave", lambda *threads: left.extend(threads))
    os.write(writing, b"one\nword\n")
    try:
        assert crack(md5(b"word"), f"/dev/fd/{reading}", mode="md5").done.outcome == Outcome.CRACKED
        assert not [thread for thread in left if "_work" in thread.name]
    finally:
        os.close(writing)
        os.close(reading)


def test_a_refused_thread_is_one_clear_error(monkeypatch):
    start = threading.Thread.start

    def refuse(thread):
        if thread.name.startswith("keysift-cpu"):
            raise RuntimeError("can't start new thread")
        start(thread)

    monkeypatch.setattr(threading.Thread, "start", refuse)
    with pytest.raises(DeviceError, match="lower --threads"):
        crack(write("hashes", ["0" * 32]), "?d?d?d?d?d", attack=3, mode="md5", threads=4)


@pytest.mark.parametrize(
    "files",
    [
        {"cpu.max": "50000 100000\n", "memory.max": "4096\n"},
        {
            "cpu/cpu.cfs_quota_us": "50000\n",
            "cpu/cpu.cfs_period_us": "100000\n",
            "memory/memory.limit_in_bytes": "4096\n",
        },
    ],
    ids=["v2", "v1"],
)
def test_a_containers_limits_are_kept(monkeypatch, files):
    monkeypatch.setattr(host, "read_text", lambda path: files.get(path.removeprefix("/sys/fs/cgroup/"), ""))
    assert (host.usable_cores(), host.usable_memory()) == (1, 4096)
