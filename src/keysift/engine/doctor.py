"""Examines each device as a job would use it."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..attacks.words import Words
from ..backends.device import DeviceInfo
from ..backends.machine import Machine
from ..errors import DeviceError
from ..formats.definition import Format
from ..formats.installed import installed
from ..job import Settings
from ..kernels.search import SearchSpec
from .devices.session import DeviceSession


@dataclass(frozen=True)
class SelfTest:
    """The result of one format's self-test on one device."""

    format: str
    passed: bool
    variant: str | None  # that passed
    failures: list[str]
    next_step: str | None


def typical_formats() -> list[Format]:
    """Return the cheapest format of each kind of kernel."""
    kinds: dict[object, Format] = {}
    for format_ in sorted(installed().formats, key=lambda format_: format_.cost(format_.cheapest)):
        kinds.setdefault((format_.slow, dataclasses.replace(format_.kernel_hints, chains=1)), format_)
    return list(kinds.values())


def self_tests(machine: Machine, info: DeviceInfo, settings: Settings, formats: Sequence[Format]) -> Iterator[SelfTest]:
    """Build and self-test each format's general kernel on a device, and yield how it went."""
    failures: list[str] = []
    session = DeviceSession(machine, info, settings, failures.append)
    try:
        for format_ in formats:
            variant = step = None
            try:
                with session.using() as kernel_set:
                    spec = SearchSpec(
                        format_, Words(format_.password_rules.capacity, ragged=not format_.password_rules.by_length)
                    )
                    variant = str(kernel_set.general(spec).variant)
            except DeviceError as error:
                failures.append(str(error))
                session.close()
            if failures:
                meanwhile = "jobs use the plainer variant by themselves" if variant else "leave this device out with -d"
                step = f"update the driver, and report this output if that doesn't help; meanwhile, {meanwhile}"
            yield SelfTest(format_.name, variant is not None, variant, failures.copy(), step)
            failures.clear()
    finally:
        session.close()
