"""The two attacks whose candidates depend on the targets: association, and `--loopback`."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..attacks.space import Attack
from ..engine.work.pairs import AssociatedTargets
from ..errors import InputError
from ..events import Done
from ..native.strings import Strings
from .targets import Targets


def associate(targets: Targets, attack: Attack) -> list[AssociatedTargets]:
    """Pair word i with the i-th line that holds a hash. If the words are as many, lines with a bad hash count too."""
    if not attack.repeatable:
        raise InputError("-a 9 needs its words in a file, one for each hash")
    hashes, words = targets.hashes, attack.keyspace()
    lines = good = np.unique(hashes.entry_lines)
    if words != len(lines):
        lines = np.union1d(good, np.fromiter((skipped.line - 1 for skipped in hashes.skipped), good.dtype))
    if words != len(lines):
        raise InputError(
            f"-a 9 needs a word for each hash, but has {words:,} word{'s' * (words != 1)} for {len(good):,} lines"
        )
    order = np.argsort(hashes.entry_lines, kind="stable")
    items, ids = np.searchsorted(lines, hashes.entry_lines[order]), hashes.entry_targets[order]
    return [AssociatedTargets(each, targets.found_targets.found, items, ids) for each in targets.sets]


@dataclass(frozen=True)
class Passwords:
    """A word source of the passwords that were found."""

    words: list[bytes]
    repeatable = True

    def chunks(self) -> Iterator[Strings]:
        yield Strings.of(self.words)

    def estimate(self) -> int:
        return len(self.words)


def added(first: Done, then: Done) -> Done:
    """Return the totals of two searches of the same targets, as if they were one."""
    devices = {(device.backend, device.name, number): device for number, device in enumerate(first.devices)}
    for number, new in enumerate(then.devices):
        if (old := devices.get(key := (new.backend, new.name, number))) is not None:
            peaks = {name: max(getattr(old, name), getattr(new, name)) for name in ("longest_launch_ms", "peak_bytes")}
            new = replace(new, launches=old.launches + new.launches, tested=old.tested + new.tested, **peaks)
        devices[key] = new
    sums = {name: getattr(first, name) + getattr(then, name) for name in ("tested", "rejected", "seconds")}
    return replace(then, devices=list(devices.values()), **sums)
