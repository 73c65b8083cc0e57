"""Measures a format by running a real mask job against a hash that it won't find."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Callable

from ..attacks.charsets import parse_mask
from ..attacks.mask import MaskAttack
from ..backends.machine import Machine
from ..events import Controls, Done, Event
from ..formats.definition import Format
from ..formats.record import Record
from ..formats.targets import TargetSet
from ..job import Settings
from .local import LocalExecutor
from .search import search
from .work.found_targets import FoundTargets, Verifier
from .work.ledger import Ledger
from .work.remaining import RemainingTargets
from .work.scheduler import Scheduler
from .work.tiles import Part

SECONDS, LENGTH = 3, 7
OUTSIDE = b"\x01 not in the mask"


def sample_record(format_: Format) -> Record:
    """Return a hash at the format's usual cost, whose password no mask of the benchmark has.

    A slow format's digest need not be of that cost. A fast one's may hold the very data that makes the work.
    """
    numbers = format_.cheapest if format_.slow else format_.usual
    digest = format_.reference(OUTSIDE[: format_.password_rules.longest], format_.sample_salt, numbers)
    return Record(digest, format_.sample_salt, format_.usual)


def benchmark(
    format_: Format, settings: Settings, machine: Machine, emit: Callable[[Event], None], controls: Controls
) -> tuple[Done, float]:
    """Return the job's result and its hashes a second.

    Generation, comparison and self-tests all count; the first tile doesn't.
    """
    targets = TargetSet.of_records(format_, [sample_record(format_)])
    found_targets = FoundTargets(1, Verifier(lambda _: b"", lambda _: None), lambda *_: None)
    attack = MaskAttack(
        [parse_mask("?a" * min(max(LENGTH, format_.password_rules.shortest), format_.password_rules.longest))]
    )
    scheduler = Scheduler([Part(RemainingTargets(targets, found_targets.found), Ledger(0))], attack, 0, None, lambda: 0)
    specialise = "always" if settings.specialise == "auto" else settings.specialise
    settings = dataclasses.replace(settings, specialise=specialise, runtime=settings.runtime or SECONDS)
    with contextlib.closing(LocalExecutor(machine)) as executor:
        done = search(scheduler, found_targets, settings, executor, emit, controls)
    return done, sum(session.counters.rate for session in executor.at_work)
