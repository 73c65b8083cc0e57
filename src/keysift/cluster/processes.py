"""`local:N`: a scheduler and workers as child processes on loopback, under an authority that is never stored."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import subprocess
import tempfile
import threading
from typing import Any

from ..backends.processes import spawn
from ..engine.devices.selection import Share
from ..errors import ClusterError, KeysiftError
from ..job import Settings
from ..system.processes import take_standard_input
from .addresses import LOOPBACK, Address
from .certificates import Authority, certificate_text
from .folder import Credentials
from .transport import load_dask
from .worker_options import WorkerOptions

DAYS = 3650  # they end with the processes
EXIT_SECONDS = 2


class Processes:
    """The child processes of a local cluster.

    Each child reads its orders from standard input, and exits when that closes: however this process ends.
    """

    def __init__(self, count: int) -> None:
        self._authority = Authority.new()
        self._scheduler = self._start()
        self._workers = [self._start() for _ in range(count)]
        self._tell(self._scheduler, "scheduler")

    def credentials(self, role: str) -> Credentials:
        return Credentials(certificate_text(self._authority.certificate), self._authority.issue(role, DAYS))

    def _start(self) -> subprocess.Popen[bytes]:
        try:
            return spawn(f"{__name__}:run", stderr=subprocess.DEVNULL, bufsize=0)
        except OSError as error:
            raise ClusterError(f"a local cluster's process can't be started: {error.strerror}") from None

    def _tell(self, child: subprocess.Popen[bytes], role: str, **more: object) -> None:
        assert child.stdin is not None
        with contextlib.suppress(OSError, ValueError):  # it has ended, which shows elsewhere
            child.stdin.write(json.dumps({"credentials": vars(self.credentials(role)), **more}).encode() + b"\n")

    def assemble(self) -> Address:
        """Wait for the scheduler, and send the workers to it."""
        assert self._scheduler.stdout is not None
        said = self._scheduler.stdout.readline().decode(errors="replace").strip()
        if not said.startswith("tls://"):
            raise ClusterError(f"the local scheduler didn't start: {said or 'its process ended'}")
        for number, worker in enumerate(self._workers):
            self._tell(worker, "worker", scheduler=said, share=[number, len(self._workers)])
        return Address.parse(said)

    @property
    def workers_alive(self) -> int:
        return sum(worker.poll() is None for worker in self._workers)

    def close(self) -> None:
        children = [*self._workers, self._scheduler]
        for child in children:
            assert child.stdin is not None
            child.stdin.close()
        for child in children:
            with child:
                try:
                    child.wait(EXIT_SECONDS)
                except subprocess.TimeoutExpired:
                    child.kill()


def run() -> None:
    """Be a local cluster's scheduler or worker. It is the entry point of a child process."""
    scratch, orders, told = tempfile.mkdtemp(prefix="keysift-"), dict[str, Any](), threading.Event()

    def leave() -> None:
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(0)

    def listen() -> None:
        try:
            for line in lines:
                orders.update(json.loads(line))
                told.set()
        finally:
            leave()

    tempfile.tempdir, lines = scratch, take_standard_input()
    threading.Thread(target=listen, daemon=True).start()
    try:
        load_dask()
        told.wait()
        _run_role(orders, scratch)
    except Exception as error:
        print(error if isinstance(error, KeysiftError) else repr(error), flush=True)
    finally:
        leave()


def _run_role(orders: dict[str, Any], scratch: str) -> None:
    from . import server

    place, credentials, never = Address(LOOPBACK, 0), Credentials(**orders["credentials"]), threading.Event()
    if "scheduler" in orders:
        options = WorkerOptions(Settings(), Share(*orders["share"]))
        server.work(Address.parse(orders["scheduler"]), place, credentials, options, scratch, never, lambda _: None)
    else:
        server.serve(place, credentials, scratch, never, lambda address: print(address.url, flush=True))
