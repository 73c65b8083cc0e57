"""Known answers inside real tiles, for faults that show only at full size.

The host hashes a few candidates of a batch with the format's reference, and the device must report them. There are
three ways, best first:

1. Their digests join the targets, and the real launches must find them.
2. A launch is repeated at its real size, with such a digest in place of the targets, and at the format's cheapest
   cost. This serves kernels that have no room for another digest, and hashes too dear for the reference.
3. The same, for just the group of lanes that holds the answer.
"""

from __future__ import annotations

import random
import time
import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ...attacks.space import Batch
from ...errors import WrongResults
from ...formats.definition import Format
from ...formats.record import Numbers, Record
from ...formats.targets import TargetSet
from ...kernels.search import SearchSpec
from ...kernels.table import Table
from .answers import digests_of, reference_seconds
from .kernel import Kernel
from .launcher import Launcher, Planted, Result

SHARE = 0.004  # of a device's time, for each of the two allowances
MOST_SAVED, MOST_AHEAD = 1.0, 30  # seconds: of an allowance, so also for a reference; and of work to borrow against
UNNOTICED, NEW_SIZE_SHARE = 0.005, 0.05  # a new size is checked in any case, if that takes these seconds or this share
GROWTH = 1.25  # a workload is of a new size if it is so much larger on some axis than any that was checked
SECONDS_EACH, SECONDS_PER_BYTE = 3e-4, 1e-9  # for any check; and to copy a table, or to send it there and back
MOST_ADDED = 0.05  # to the work, by an answer among targets that a kernel checks one by one
FEWEST_GROUPS = 2  # the self-test is as large as that
MOST_ANSWERS, NEAR_THE_END = 4, 4
SAMPLE, FEW_HITS = 256, 1 << 14  # candidates

SecondOpinion = Callable[[Format, Record, bytes], bool]


@dataclass(frozen=True)
class Workload:
    """One batch against one table, on one kernel."""

    kernel: Kernel
    batch: Batch
    table: Table
    targets: TargetSet
    paired: bool

    @property
    def format(self) -> Format:
        return self.targets.format

    @property
    def size(self) -> tuple[int, int, int, int]:
        """The items, steps, salts for an item, and all their combinations."""
        items, steps, salts = self.batch.items, self.batch.steps, 1 if self.paired else self.table.salt_count
        return items, steps, salts, items * steps * salts


@dataclass(frozen=True)
class Answer:
    """A candidate whose digest the host has computed, and its place in a workload."""

    item: int
    step: int
    salt: int  # its place in the table
    password: bytes
    record: Record


class Allowance:
    """The seconds that checks may still take. It grows with the work, and may be overdrawn."""

    def __init__(self) -> None:
        self.seconds = UNNOTICED

    def earn(self, worked: float) -> None:
        self.seconds = min(self.seconds + SHARE * worked, MOST_SAVED)


class Planter:
    """Decides which of a device's workloads get known answers, and checks them. Its caller holds the device."""

    def __init__(self, notify: Callable[[str], None]) -> None:
        self._notify, self._random = notify, random.Random()
        # Apart, so that cheap checks don't use up the time that a better one must save for.
        self._thorough, self._routine = Allowance(), Allowance()
        self._checked: weakref.WeakKeyDictionary[Kernel, tuple[int, ...]] = weakref.WeakKeyDictionary()
        self._suspect = False  # the device has missed an answer, so time is no reason to trust it
        self._disputed: set[Format] = set()

    def run(self, launcher: Launcher, workload: Workload, seconds_ahead: float, fits: SecondOpinion) -> Result:
        """Run the workload, and raise WrongResults if it misses a known answer. The result has only real hits.

        `fits` is a second opinion on an answer that was missed.
        """
        checked = self._checked.get(workload.kernel, (0, 0, 0, 0))
        new = any(now > GROWTH * before for now, before in zip(workload.size, checked, strict=True))
        worth = workload.size[-1] > FEWEST_GROUPS * workload.kernel.lanes
        room = self._thorough.seconds
        if new:
            room = MOST_SAVED if self._suspect else max(room + SHARE * min(seconds_ahead, MOST_AHEAD), UNNOTICED)
        cost = _cost_of_joining(workload, launcher)
        answers, planted = self._join(workload, new) if worth and cost <= min(room, MOST_SAVED) else ([], None)

        result = launcher.run(workload.kernel, workload.batch, workload.table, paired=workload.paired, planted=planted)
        self._thorough.earn(result.held)
        self._routine.earn(result.held)
        if not worth or not result.complete:
            return result
        missed = None
        if planted is not None and planted.crowded:
            self._thorough.seconds -= result.seconds
        elif planted is not None:
            if workload.format.matches:  # the last stage has checked each guess once more
                self._thorough.seconds -= result.last_stage_seconds / (len(workload.table.rows) + 1)
            missed = [answer for n, answer in enumerate(answers) if (answer.item, answer.step, n) not in planted.found]
        if missed is None:
            missed = self._repeat(launcher, workload, result, new, room if cost > MOST_SAVED else 0)
        if missed is not None:
            self._judge(workload.format, missed, fits)
            self._checked[workload.kernel] = tuple(map(max, workload.size, checked))
        return result

    def _join(self, workload: Workload, new: bool) -> tuple[list[Answer], Planted | None]:
        """Choose answers, and make a table that has their digests too."""
        start, planted = time.perf_counter(), None
        count = MOST_ANSWERS if reference_seconds(workload.format, _numbers(workload)[-1]) < SECONDS_EACH else 1
        if answers := self._answers(workload, 1 if workload.format.matches else count, new, lambda numbers: numbers):
            digests = np.array([_words(workload.format, answer) for answer in answers])
            planted = Planted(
                *workload.table.with_more([answer.salt for answer in answers], digests, workload.kernel.key)
            )
        self._thorough.seconds -= time.perf_counter() - start + workload.table.bytes * SECONDS_PER_BYTE
        return answers, planted

    def _repeat(
        self, launcher: Launcher, workload: Workload, result: Result, new: bool, room: float
    ) -> list[Answer] | None:
        """Repeat a launch or a group, if there is time. Return the answers that it missed, or None if it says nothing.

        `room` is the seconds that a whole launch may take of the thorough allowance.
        """
        if not new and not self._suspect and max(room, self._routine.seconds) < SECONDS_EACH:
            return None
        format_, table, dearest = workload.format, workload.table, _numbers(workload)[-1]

        def cheaper(numbers: Numbers) -> Numbers:
            fits = format_.memory is None or format_.memory(format_.cheapest) <= format_.memory(numbers)
            less = format_.slow and format_.cost(format_.cheapest) < format_.cost(numbers)
            return format_.cheapest if less and fits else numbers

        host = SECONDS_EACH + reference_seconds(format_, cheaper(dearest))
        host += table.salt_count * 8 * (format_.digest_words + table.scalars["salt_stride"]) * SECONDS_PER_BYTE
        groups = result.parts[-1].stop
        each = result.seconds / groups * format_.cost(cheaper(dearest)) / format_.cost(dearest)
        launch, group = host + each * max(map(len, result.parts)), host + each * min(workload.kernel.fill, groups)
        spare = self._routine.seconds
        if new:
            spare = max(spare, UNNOTICED, NEW_SIZE_SHARE * result.seconds)
        if launch <= room:
            allowance, whole = self._thorough, True
        elif group <= spare or (self._suspect and host <= MOST_SAVED):
            allowance, whole = self._routine, launch <= group + SHARE * result.seconds
        else:
            return None

        start, missed = time.perf_counter(), None
        for answer in self._answers(workload, 1, new, cheaper):
            runs = table.runs.copy()
            runs[:, 3:] = [cheaper(numbers) for numbers in _numbers(workload)]
            decoy = replace(table.with_only(answer.salt, _words(format_, answer), workload.kernel.key), runs=runs)
            place = answer.item, answer.step, answer.salt
            found = launcher.repeat(
                workload.kernel, workload.batch, decoy, result, place, paired=workload.paired, whole=whole
            )
            missed = None if found is None else [answer] * (not found)
        allowance.seconds -= time.perf_counter() - start
        return missed

    def _answers(
        self, workload: Workload, count: int, new: bool, cheaper: Callable[[Numbers], Numbers]
    ) -> list[Answer]:
        """Hash up to `count` candidates. The first is at the end of every axis, but a lone one only half the time."""
        ends = [True, *[False] * (count - 1)] if new or count > 1 else [self._random.random() < 0.5]
        answers = (next(self._hashed(workload, self._places(workload, end), cheaper), None) for end in ends)
        return [answer for answer in answers if answer is not None]

    def _places(self, workload: Workload, at_the_end: bool) -> Iterator[tuple[int, int, int]]:
        """Yield an item, a step and a salt, and then others in case that candidate is of no use."""
        sizes = workload.size[:3]
        for reach in (1, NEAR_THE_END, NEAR_THE_END**3, None, None) if at_the_end else (None, None):
            item, step, salt = (size - 1 - self._random.randrange(min(reach or size, size)) for size in sizes)
            yield item, step, item if workload.paired else salt

    def _hashed(
        self, workload: Workload, places: Iterator[tuple[int, int, int]], cheaper: Callable[[Numbers], Numbers]
    ) -> Iterator[Answer]:
        for item, step, salt in places:
            if (password := _plain_password(workload, item, step)) is None or _is_common(
                workload, password, self._random
            ):
                continue
            real = workload.targets.record(int(workload.table.rows[workload.table.first_row(salt)]))
            try:
                digests = digests_of(workload.format, password, real.salt, numbers := cheaper(real.numbers))
            except ValueError:
                continue
            yield Answer(item, step, salt, password, Record(digests[0], real.salt, numbers))

    def _judge(self, format_: Format, missed: list[Answer], fits: SecondOpinion) -> None:
        if any(fits(format_, answer.record, answer.password) for answer in missed):
            self._suspect = True
            raise WrongResults("it missed known answers that were planted in its work")
        if missed and format_ not in self._disputed:  # no other kernel or device would do better
            self._disputed.add(format_)
            self._notify(
                f"keysift's {format_.name} kernels and the library that checks them disagree about a candidate, "
                "so a password like it could be missed. Please report this."
            )


def _words(format_: Format, answer: Answer) -> NDArray[np.uint32]:
    return np.frombuffer(answer.record.digest.ljust(4 * format_.digest_words, b"\0"), np.uint32)


def _numbers(workload: Workload) -> list[Numbers]:
    """Return the numbers of each run of salts. The dearest are last."""
    return list(map(tuple, workload.table.runs[:, 3:].tolist()))


def _cost_of_joining(workload: Workload, launcher: Launcher) -> float:
    """Estimate the seconds that it takes to add a digest to the real table. They are infinite if that can't be done."""
    format_, spec = workload.format, workload.kernel.spec
    assert isinstance(spec, SearchSpec)
    dearest = tuple(workload.table.runs[-1, 3:].tolist())
    per_target = _share_of_each_target(workload.kernel, dearest) > MOST_ADDED
    if spec.lone or per_target or 32 * format_.digest_words > launcher.budget.table_room:
        return float("inf")
    return SECONDS_EACH + reference_seconds(format_, dearest) + 2 * workload.table.bytes * SECONDS_PER_BYTE


def _share_of_each_target(kernel: Kernel, numbers: Numbers) -> float:
    """Return the share of a hash's work that another target of the same salt adds, as far as the format says."""
    format_ = kernel.spec.format
    if format_.matches is None:
        return 0
    return sum(kernel.shares(numbers)[len(kernel.stages) // 2 :]) if format_.slow else 1


def _plain_password(workload: Workload, item: int, step: int) -> bytes | None:
    """Return what is hashed of a candidate, or None if a reference may read it otherwise than a kernel does."""
    password_rules, candidate = (
        workload.format.password_rules,
        workload.batch.recall(np.array([item]), np.array([step])),
    )
    if not password_rules.shortest <= candidate.longest <= password_rules.longest:
        return None
    text = candidate.item(0)
    if b"\0" in text or (not text.isascii() and _guesses_encoding(workload)):
        return None
    return workload.format.hashed(candidate)[1].item(0)


def _guesses_encoding(workload: Workload) -> bool:
    """Return whether the kernel or its format must guess if a candidate is UTF-8."""
    from ...attacks.rules.kernel import RuleGenerator

    password_rules = workload.format.password_rules
    return bool(password_rules.code_page) or (
        password_rules.utf16 and isinstance(workload.batch.general, RuleGenerator)
    )


def _is_common(workload: Workload, password: bytes, pick: random.Random) -> bool:
    """Say whether a sample has another candidate with the same digest, as the format reads only a part of each.

    All of `password?d?d?d?d` are one to descrypt, and a hit in every lane would make a launch many times as long.
    """
    format_, batch = workload.format, workload.batch
    size = format_.truncates or (format_.parts.size if format_.parts else None)
    if size is None or len(password) < size or batch.items * batch.steps < FEW_HITS:
        return False
    items, steps = (np.array(pick.choices(range(count), k=SAMPLE)) for count in (batch.items, batch.steps))
    start = password[:size].upper()
    return any(other[:size].upper() == start for other in format_.hashed(batch.recall(items, steps))[1])
