"""What this machine, or the container around us, lets us use."""

from __future__ import annotations

import math
import os
import re
from pathlib import Path


def read_text(path: str | Path) -> str:
    """Return a file of /proc or /sys, or "" on a system that lacks it."""
    try:
        return Path(path).read_text("utf-8", "replace")
    except OSError:
        return ""


def _cgroup(name: str) -> str:
    """Return a file of our control group, or "". Versions 2 and 1 name their files differently."""
    return read_text(f"/sys/fs/cgroup/{name}").strip()


def processor_name() -> str | None:
    match = re.search(r"^model name\s*: (.+)$", read_text("/proc/cpuinfo"), re.MULTILINE)
    return match[1] if match else None


def usable_cores() -> int:
    """Return the number of cores that our affinity and CPU quota allow."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    limit = _cgroup("cpu.max") or f"{_cgroup('cpu/cpu.cfs_quota_us')} {_cgroup('cpu/cpu.cfs_period_us')}"
    if quota := re.fullmatch(r"(\d+) (\d+)", limit):
        cores = min(cores, math.ceil(int(quota[1]) / int(quota[2])))
    return cores


def usable_memory() -> int:
    """Return the bytes of memory that are available, within the container's limit."""
    if available := re.search(r"MemAvailable:\s*(\d+) kB", read_text("/proc/meminfo")):
        size = int(available[1]) << 10
    else:
        import psutil  # on Linux it would only delay the start

        size = psutil.virtual_memory().available
    limit = _cgroup("memory.max") or _cgroup("memory/memory.limit_in_bytes")
    return min(size, int(limit)) if limit.isdigit() else size
