"""Chooses who does a job's work: this machine, or a cluster."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, TypeAlias

from ..backends.machine import Machine
from ..engine.executor import Executor
from ..engine.local import LocalExecutor
from ..system.shell import quoted

if TYPE_CHECKING:
    from distributed import Client

ClusterChoice: TypeAlias = "str | os.PathLike[str] | Client | None"


def open_executor(cluster: ClusterChoice, machine: Machine | None = None) -> Executor:
    """Return this machine's executor, or a cluster's.

    `cluster` is `local:N`, a folder of credentials, or the caller's own client, which is left open.
    """
    if cluster is None:
        return LocalExecutor(machine or Machine())
    from ..cluster.executor import ClusterExecutor
    from ..cluster.links import link_to

    return ClusterExecutor(link_to(cluster))


def cluster_option(cluster: ClusterChoice) -> str:
    """Return the option that names a cluster on a command line, after a space. No checkpoint holds it."""
    return f" --cluster={quoted(os.fspath(cluster))}" if isinstance(cluster, str | os.PathLike) else ""
