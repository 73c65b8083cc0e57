"""Builds and searches tables in this process. By default on the CPU, and without a potfile."""

from pathlib import Path

from running import Result

from keysift.attacks.charsets import Notation
from keysift.backends.machine import Machine
from keysift.events import Controls
from keysift.job import Job, Output, Settings
from keysift.rainbow import builder, lookup
from keysift.rainbow.keyspace import Keyspace
from keysift.rainbow.plan import Plan
from keysift.rainbow.runner import RunContext

STORED = Path(__file__).parent / "stored"


def keyspace(mode, mask, *charsets):
    return Keyspace.of(mode, Notation().mask(mask.encode(), [charset.encode() for charset in charsets]))


def usual_plan(mode, mask, *charsets, **options):
    return Plan.choose(keyspace(mode, mask, *charsets), mask, **options)


def small_plan(mode, mask, *charsets):
    """A few short chains, however large the keyspace is."""
    return Plan(keyspace(mode, mask, *charsets), 12, 2, 70, mask)


def _run(work, machine=None, until=lambda event: False, **settings):
    events, controls = [], Controls()

    def emit(event):
        events.append(event)
        if until(event):
            controls.cancelled.set()

    work(RunContext(Settings(**{"backend": "cpu"} | settings), emit, controls, machine or Machine()))
    return Result(events)


def build(path, plan, **options):
    return _run(lambda context: builder.build(path, plan, context), **options)


def look_up(path, target, **options):
    job = Job(target, use_potfile=False)
    return _run(lambda context: lookup.look_up(str(path), job, Output(), context), **options)
