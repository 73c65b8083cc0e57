"""The three ways to a Dask scheduler: a folder of credentials, processes of our own, or the caller's client."""

from __future__ import annotations

import contextlib
import os
import re
import sys
import threading
from abc import ABC, abstractmethod
from pathlib import Path

from ..errors import ClusterError, InputError
from . import folder, transport
from .addresses import is_private
from .processes import Processes
from .transport import CONNECTION_LOST, DaskClient

MOST_LOCAL = 64
CLOSING_SECONDS, SCHEDULER_SILENCE = 2, 60


class SchedulerLost(ClusterError):
    """The connection to the scheduler has broken."""

    def __init__(self) -> None:
        super().__init__(
            "lost the cluster's scheduler. Nothing that was found is lost, and a checkpoint still restores"
        )


class Link(ABC):
    """A way to a Dask scheduler.

    It is made at once, so that a wrong choice is refused before any work, and connects when it is first asked to.
    """

    warning: str | None = None

    def __init__(self) -> None:
        self._client: DaskClient | None = None
        self._closed = False
        self._connecting = threading.Lock()  # so that one thread connects; `close` doesn't wait for it

    @abstractmethod
    def _connect(self) -> DaskClient: ...

    def client(self) -> DaskClient:
        with self._connecting:
            client = self._client = self._client or self._connect()
        if self._closed:  # meanwhile
            self.close()
            raise ClusterError("the job is over")
        return client

    def workers(self) -> tuple[DaskClient, set[str]]:
        """Return a client, and the addresses of the workers that it reaches. After `SchedulerLost`, connect anew."""
        client = self.client()
        with contextlib.suppress(*CONNECTION_LOST):
            if client.status == "running":
                return client, set(client.nthreads(callback_timeout=SCHEDULER_SILENCE))
        self._disconnect()
        raise SchedulerLost

    @property
    def may_return(self) -> bool:
        """Return whether a lost scheduler is worth waiting for."""
        return True

    @property
    def workers_expected(self) -> int | None:
        """Return how many workers there will be, or None if any number may join."""
        return None

    def close(self) -> None:
        self._closed = True
        self._disconnect()

    def _disconnect(self) -> None:
        client, self._client = self._client, None
        if client is not None:
            with contextlib.suppress(*CONNECTION_LOST):
                client.close(timeout=CLOSING_SECONDS)


class FolderLink(Link):
    """The scheduler that a cluster's folder describes."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._address, self._credentials = folder.address_in(path), folder.credentials_in(path, "client")

    def _connect(self) -> DaskClient:
        return transport.connect(self._address, self._credentials)


class LocalLink(Link):
    """A scheduler and workers that run as this process's children."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self._processes = Processes(count)  # they start while the inputs load

    def _connect(self) -> DaskClient:
        transport.load_dask()
        return transport.connect(self._processes.assemble(), self._processes.credentials("client"))

    @property
    def may_return(self) -> bool:
        return False

    @property
    def workers_expected(self) -> int:
        return self._processes.workers_alive

    def close(self) -> None:
        super().close()
        self._processes.close()


class BorrowedLink(Link):
    """The scheduler of a Dask client that the caller made."""

    def __init__(self, client: DaskClient) -> None:
        super().__init__()
        if client.asynchronous or client.status != "running":
            raise ClusterError("the Dask client must be connected, and not asynchronous")
        self._borrowed, address = client, client.scheduler.address
        if not is_private(address):
            raise ClusterError(f"the Dask client reaches {address} without TLS, so the hashes would travel in clear")
        if address.startswith(("tcp://", "ws://")):
            self.warning = f"The Dask cluster at {address} has no TLS: any user of this machine can run code in it."

    def _connect(self) -> DaskClient:
        return self._borrowed

    @property
    def may_return(self) -> bool:
        """Return whether Dask is still trying to connect again. It closes the client when it gives up."""
        return self._borrowed.status in ("running", "connecting")

    def _disconnect(self) -> None:
        """Do nothing: the client is the caller's to close."""


def link_to(cluster: object) -> Link:
    """Return the link for `local:N`, a folder or a Dask client."""
    transport.require_dask()
    if isinstance(cluster, str) and cluster.startswith("local:"):
        if not re.fullmatch(r"local:[0-9]{1,4}", cluster) or not 1 <= (count := int(cluster[6:])) <= MOST_LOCAL:
            raise InputError(f"--cluster {cluster}: the number of local workers is from 1 to {MOST_LOCAL}")
        return LocalLink(count)
    if isinstance(cluster, str | os.PathLike):
        return FolderLink(Path(cluster))
    if "distributed" in sys.modules and isinstance(cluster, sys.modules["distributed"].Client):
        return BorrowedLink(cluster)
    raise InputError(f"a cluster is a folder, 'local:N' or a distributed.Client, not a {type(cluster).__name__}")
