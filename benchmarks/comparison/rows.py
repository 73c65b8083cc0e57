"""What a comparison is made of."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from .commands import Failed
from .tools import Hashcat, John, Keysift, Measure


@dataclass
class Bench:
    folder: Path
    keysift: Keysift
    hashcat: Hashcat | None
    john: John | None
    backend: str  # the card's
    rules: Path | None
    few_rules: Path | None
    scale: float  # of the inputs' sizes
    seconds: float  # for a peak speed
    job_seconds: float  # for a job that would take longer
    long_seconds: float  # for the job that `-b` must agree with

    def sized(self, count: int) -> int:
        return max(round(count * self.scale), 10)

    def rule_file(self) -> Path:
        if self.rules is None:
            raise Failed("it needs --rules")
        return self.rules


@dataclass
class Row:
    name: str
    ours: Callable[[], Measure]
    theirs: Callable[[], Measure] | None
    note: str = ""
    metric: str = "rate"  # or "wall": what the ratio is of
    group: str = ""  # rows of one group share a geometric mean
    planted: int = 0
    warm_ups: Sequence[Callable[[], object]] = ()  # they run first, in parallel
    proof: Callable[[], Measure] | None = None  # a run among those, on one hash that it must find


def check_planted(measure: Measure, planted: int) -> None:
    """A finished run must find all, and one that was cut short at least one."""
    if planted and (measure.found != planted if measure.finished else not measure.found):
        raise Failed(f"it found {measure.found} of {planted} planted passwords")


def at_cost(measure: Measure, cost: Sequence[int] | None) -> Measure:
    """Guards a row's claim of equal costs against a change in what our `-b` runs."""
    if cost is not None and measure.details["cost"] != list(cost):
        raise Failed(f"-b ran with the cost {measure.details['cost']}, not {cost}")
    return measure
