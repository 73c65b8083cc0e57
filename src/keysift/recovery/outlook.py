"""Looks at a locked file before the search: what it is, and how fast this machine can guess its password."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass

from ..auditing.hash_groups import HashGroup, hash_groups_of
from ..auditing.request import Request
from ..auditing.scheduling.forecast import measured_rate
from ..backends.machine import Machine
from ..errors import InputError
from ..events import Controls, Event
from ..inputs.locked import locks_of
from ..inputs.text.encodings import rule_codec
from ..job import Settings
from ..jobs.event_stream import streamed
from ..jobs.targets import Targets
from ..paths import is_block_device
from .kinds import Kind, kind_of

HOUR, DAY = 3600, 86400
HOPELESS_BELOW = 36**6  # guesses in a day: every password of six small letters and digits
ALPHABETS = ((10, "digits"), (26, "small letters"), (95, "characters of any kind"))


@dataclass(frozen=True)
class Outlook:
    """What a file is, and the guesses a second that this machine manages against it."""

    file: str
    kind: Kind
    speed: float | None  # None if the password is known already, or if nothing could be measured
    known: bool = False

    @property
    def hopeless(self) -> bool:
        """Whether a search without hints reaches no more than weak passwords."""
        return self.speed is not None and self.speed * DAY < HOPELESS_BELOW


def look(request: Request, settings: Settings, controls: Controls) -> Generator[Event | Outlook, None, None]:
    """Read the file and measure its formats. The last event is the `Outlook`."""

    def job(send: Callable[[Iterable[Event | Outlook]], None], cleanup: contextlib.ExitStack) -> None:
        targets = _load(request)
        cleanup.callback(targets.found_targets.verifier.close)
        file, kind = request.targets[0], kind_of(targets.hashes)
        if targets.cracked.all() or (kind.any_password and targets.cracked.any()):
            send([Outlook(file, kind, None, known=True)])
            return
        machine = cleanup.enter_context(contextlib.closing(Machine()))

        def seconds_a_guess(group: HashGroup) -> float:
            rate = measured_rate(group.format, settings, machine, lambda event: send([event]), controls)
            return group.salts * group.scheme.work / rate if rate else 0

        seconds = [seconds_a_guess(group) for group in hash_groups_of(targets) if group.salts]
        send([Outlook(file, kind, 1 / sum(seconds) if seconds and all(seconds) else None)])

    return streamed(job, controls)


def _load(request: Request) -> Targets:
    file = request.targets[0]
    if not os.path.exists(file):
        raise InputError(f"{file}: there is no such file")
    if not (os.path.isfile(file) or is_block_device(file)):
        raise InputError(f"{file}: it is a folder, a pipe or the like. Name the locked file itself")
    rule_codec(request.encoding_to)
    try:
        targets = Targets(request.job, lambda _: None, request.targets)  # the search gives the notices
    except InputError as error:
        if locks_of(file, request.job) is not None:
            raise
        raise InputError(f"{file} is no kind of locked file that keysift knows. As a list of hashes: {error}") from None
    targets.check_keyfile(request.job)
    return targets


def in_words(number: float) -> str:
    """Return a number to two figures, such as "4,300" or "12 million"."""
    number = float(f"{number:.2g}")
    for size, name in ((1e15, "quadrillion"), (1e12, "trillion"), (1e9, "billion"), (1e6, "million")):
        if number >= size:
            return f"{number / size:,g} {name}"
    return f"{number:,g}"


def span(seconds: float) -> str:
    """Return a length of time to two figures, such as "40 minutes"."""
    for length, unit in ((365 * DAY, "year"), (DAY, "day"), (HOUR, "hour"), (60, "minute"), (1, "second")):
        if seconds >= 1.5 * length:
            return f"{in_words(round(seconds / length))} {unit}s"
        if seconds == length:
            return f"1 {unit}"
    return "1 second"


def _reach(guesses: float) -> str:
    """Say which whole sets of passwords so many guesses would cover."""
    parts = []
    for size, name in ALPHABETS:
        length = count = 0
        while (count := count + size ** (length + 1)) <= guesses:
            length += 1
        if length > 1:
            parts.append(f"{length} {name}")
    enough = f", enough for every password of up to {', or '.join(parts)}" if parts else ""
    return f"{in_words(int(guesses))} guesses{enough}"


def sentences(outlook: Outlook) -> list[str]:
    """Return the outlook in plain words, the bad news first."""
    lines = [f"{outlook.file} is {outlook.kind.what}."]
    if (speed := outlook.speed) is None:
        return lines
    if outlook.hopeless:
        lines.insert(0, "Without hints the outlook is hopeless, unless the password is a common or very short one.")
    pace = f"{in_words(speed)} guesses a second" if speed >= 1.05 else f"one guess every {max(1 / speed, 1):.3g} s"
    return [
        *lines,
        f"This machine manages about {pace}.",
        f"  In an hour: {_reach(speed * HOUR)}.",
        f"  In a day: {_reach(speed * DAY)}.",
        f"  With a hint: one slip from it within {span(2000 / speed)}, and two within {span(200_000 / speed)}.",
    ]
