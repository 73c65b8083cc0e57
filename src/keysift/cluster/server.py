"""Runs Dask's scheduler or one of its workers as this process, with all that Dask leaves open shut."""

from __future__ import annotations

import asyncio
import contextlib
import gc
import pkgutil
import threading
import time
from collections.abc import Callable, Coroutine
from typing import Any

from ..errors import ClusterError
from . import identity
from .addresses import LOOPBACK, Address
from .folder import Credentials
from .transport import CONNECTION_LOST, PATIENCE, connect, load_dask, security_of
from .worker_options import WorkerOptions

TICK = 0.1
REJOIN_SECONDS, REJOIN_PAUSE = 600, 1  # how long a worker tries to join again, and the pause between tries
CLIENTS_AT_ONCE = 4  # each keeps one of a worker's threads waiting
# Dask opens this port whatever it is told, so it is kept on loopback and shut at once.
HTTP: dict[str, Any] = {"dashboard": False, "dashboard_address": f"{LOOPBACK}:0"}
CONFIG: dict[str, Any] = {
    "distributed.scheduler.http.routes": [],
    "distributed.scheduler.contact-address": None,
    "distributed.scheduler.work-stealing": False,
    "distributed.scheduler.active-memory-manager.start": False,
    "distributed.scheduler.worker-ttl": "60s",
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
    "distributed.diagnostics.nvml": False,
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.system-monitor.interval": "5s",
}
Announce = Callable[[Address], None]


class OtherVersion(ClusterError):
    """The scheduler has another version of keysift, so trying again is of no use."""


def serve(
    place: Address,
    credentials: Credentials,
    scratch: str,
    stop: threading.Event,
    announce: Announce,
    say: Callable[[str], None] = lambda _: None,
) -> None:
    """Run a scheduler until `stop` is set.

    `scratch` is the folder that Dask insists on; nothing of a job goes there.
    """
    security = security_of(credentials)

    async def main() -> None:
        scheduler = load_dask().Scheduler(
            host=place.url, port=place.port, security=security, local_directory=scratch, **HTTP
        )
        known: set[str] = set()

        def report_workers() -> None:
            for url in sorted(known.symmetric_difference(scheduler.workers)):
                say(f"The worker {url.rpartition('://')[2]} has {'left' if url in known else 'joined'}.")
                known.symmetric_difference_update([url])

        await _run(scheduler, place, stop, announce, report_workers)

    _in_loop(main())


def check_scheduler(scheduler: Address, credentials: Credentials, *, patient: bool = True) -> None:
    """Refuse a scheduler of another version, so that whoever starts a worker hears of it, and not only the clients."""
    with contextlib.closing(connect(scheduler, credentials, patient=patient)) as client:
        try:
            theirs = client.run_on_scheduler(pkgutil.resolve_name, identity.NAME)
        except CONNECTION_LOST:
            raise ClusterError(f"the scheduler at {scheduler} doesn't answer") from None
    if theirs != identity.IDENTITY:
        raise OtherVersion(
            f"the scheduler at {scheduler} has {theirs}, and this is {identity.IDENTITY}. "
            "Install the same version on every machine"
        )


def work(
    scheduler: Address,
    place: Address,
    credentials: Credentials,
    options: WorkerOptions,
    scratch: str,
    stop: threading.Event,
    announce: Announce,
    say: Callable[[str], None] = lambda _: None,
) -> None:
    """Run a worker until `stop` is set.

    Dask closes a worker that has lost its scheduler, or that was silent for too long. A new one then takes its place.
    Raise if the first can't join, or if no other can for `REJOIN_SECONDS`.
    """

    def join() -> None:
        _work_once(scheduler, place, credentials, options, scratch, stop, announce)

    join()
    while not stop.is_set():
        say(f"The scheduler at {scheduler} has stopped, or has dropped this worker. Trying to join it again.")
        deadline = time.monotonic() + REJOIN_SECONDS
        while not stop.wait(REJOIN_PAUSE):
            try:
                check_scheduler(scheduler, credentials, patient=False)
                join()
                break
            except ClusterError as error:
                if isinstance(error, OtherVersion) or time.monotonic() > deadline:
                    raise


def _work_once(
    scheduler: Address,
    place: Address,
    credentials: Credentials,
    options: WorkerOptions,
    scratch: str,
    stop: threading.Event,
    announce: Announce,
) -> None:
    """Run one of Dask's workers until it closes, and then drop what its clients left on it."""
    security, results = security_of(credentials), dict[str, object]()

    async def main() -> None:
        worker = load_dask().Worker(
            scheduler.url,
            host=place.url,
            port=place.port,
            security=security,
            local_directory=scratch,
            nthreads=CLIENTS_AT_ONCE,
            memory_limit=0,
            data=results,  # in memory only
            death_timeout=3 * PATIENCE,
            **HTTP,
        )
        options.attach(worker)
        await _run(worker, place, stop, announce)

    _in_loop(main())
    results.clear()
    gc.collect()


def _in_loop(main: Coroutine[Any, Any, None]) -> None:
    import dask

    with dask.config.set(CONFIG):
        asyncio.run(main)


async def _run(
    server: Any, place: Address, stop: threading.Event, announce: Announce, each_tick: Callable[[], None] = lambda: None
) -> None:
    try:
        await server
    except (OSError, RuntimeError, ValueError) as error:
        cause = error.__cause__ or error
        raise ClusterError(f"can't start at {place}: {getattr(cause, 'strerror', None) or cause}") from None
    server.http_server.stop()
    announce(Address.parse(server.address))
    finished = asyncio.ensure_future(server.finished())
    while not stop.is_set() and not finished.done():
        await asyncio.wait([finished], timeout=TICK)
        each_tick()
    await server.close()
