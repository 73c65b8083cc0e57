"""Real schedulers and workers as processes on loopback, and jobs that run on them."""

import contextlib
import importlib.util
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from running import Result

from keysift.cli.main import main
from keysift.events import Controls, Loaded
from keysift.job import Job, Settings
from keysift.jobs.crack_job import crack as crack_job

# Ends a process that so much as looks up a route to anything but loopback.
LOOPBACK_ONLY = """
import os, signal, sys
def guard(event, arguments):
    if event in ("socket.bind", "socket.connect") and arguments[1][0] != "127.0.0.1":
        os._exit(99)
sys.addaudithook(guard)
"""


def need_dask(config):
    if importlib.util.find_spec("distributed") is None:
        (pytest.fail if "cluster" in config.getoption("--require").split(",") else pytest.skip)("no extra 'cluster'")


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return f"127.0.0.1:{server.getsockname()[1]}"


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Daemon:
    """`keysift cluster VERB`, after `prelude`. It starts in the cluster's folder, where no job's file is."""

    def __init__(self, verb, folder, *options, prelude=""):
        code = f"{LOOPBACK_ONLY}\n{prelude}\nfrom keysift.cli.main import run\nrun()"
        self.log = Path(folder, f"{verb}-{time.monotonic_ns()}.log")
        with self.log.open("wb") as log:
            command = [sys.executable, "-c", code, "cluster", verb, str(folder), *options]
            self.process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, stdin=subprocess.DEVNULL)

    def __enter__(self):
        wait_until(lambda: self.log.read_text().endswith("\n") or self.process.poll() is not None)
        return self

    def __exit__(self, *_):
        self.process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(2)
        self.process.kill()
        self.process.wait()


def serve(folder, prelude=""):
    assert main(["cluster", "init", str(folder), "--address", free_address()]) == 0
    return Daemon("serve", folder, prelude=prelude)


def join(folder, prelude=""):
    return Daemon("join", folder, "--backend", "cpu", "--threads", "1", prelude=prelude)


def crack(cluster, target, *operands, watch=lambda event, controls: None, session=False, restored=None, **options):
    """As `running.crack`. `watch` sees each event as it comes."""
    options = {"backend": "cpu", "use_potfile": False} | options
    job = Job(target, operands, **{name: options.pop(name) for name in Job.__annotations__ if name in options})
    events, controls = [], Controls()
    stream = crack_job(job, Settings(**options), session=session, restored=restored, controls=controls, cluster=cluster)
    with contextlib.closing(stream):
        for event in stream:
            events += [event, *event.known()] if isinstance(event, Loaded) else [event]
            watch(event, controls)
    return Result(events)
