"""The geometry of the charts, in percent of their width and height, so that their text keeps its size on any screen."""

from __future__ import annotations

import bisect
import math
from collections.abc import Sequence
from typing import NamedTuple

from .advice import crack_times
from .model import Report, TrendPoint
from .wording import cracked_share, percent, span

TIME_TICKS = {
    0.1: "0.1 s",
    1: "1 s",
    10: "10 s",
    60: "1 min",
    600: "10 min",
    3600: "1 h",
    36_000: "10 h",
    604_800: "1 week",
}
EARLIEST, POINTS = 0.1, 240
LONGEST_SHOWN = 16


class Tick(NamedTuple):
    """A label on an axis."""

    at: float
    label: str


class Curve(NamedTuple):
    """A line chart, with its ticks and a text for screen readers."""

    path: str  # in a box of 100 by 100
    across: list[Tick]
    up: list[Tick]
    description: str
    drawn: int  # accounts


class Bar(NamedTuple):
    """One bar of a chart."""

    label: str
    accounts: int
    size: float  # the largest has 100
    marked: bool = False


def over_time(report: Report) -> Curve | None:
    """Return the share of the tested accounts that this audit's guesses cracked over time, if they cracked any.

    The scale is logarithmic, as most fall early. A password that was known before has no time, and is not drawn.
    """
    if not (times := crack_times(report)):
        return None
    judged = report.summary.judged
    total, end = max(judged.accounts - judged.untested, 1), max(report.audit.seconds, *times[-1:], 1)
    top = next(top for top in (4, 8, 20, 40, 60, 80, 100) if 100 * len(times) <= top * total)

    def share_by(seconds: float) -> int:
        return bisect.bisect_right(times, seconds)

    moments = [*(EARLIEST * (end / EARLIEST) ** (point / POINTS) for point in range(POINTS)), end]
    heights = [100 - 100 * 100 * share_by(moment) / total / top for moment in moments]
    rises = [(point, height) for point, height in enumerate(heights) if point and height != heights[point - 1]]
    path = f"M0 {heights[0]:.2f}" + "".join(f"H{100 * point / POINTS:.2f}V{height:.2f}" for point, height in rises)
    ticks = {seconds: label for seconds, label in TIME_TICKS.items() if seconds <= end}
    told = [*(seconds for seconds in ticks if 1 <= seconds < end), end]
    return Curve(
        path + "H100",
        [Tick(round(100 * math.log(at / EARLIEST, end / EARLIEST), 2), label) for at, label in ticks.items()],
        [Tick(100 - 25 * quarter, f"{top * quarter // 4}%") for quarter in range(5)],
        "; ".join(f"{percent(share_by(seconds), total)} after {span(seconds)}" for seconds in told),
        len(times),
    )


def trend(points: Sequence[TrendPoint]) -> list[float]:
    """Return the size of a bar for each audit's share of cracked accounts. The largest has 100."""
    shares = [cracked_share(point.accounts, point.cracked, point.untested)[0] for point in points]
    return [100 * share / (max(shares) or 1) for share in shares]


def lengths(report: Report) -> list[Bar]:
    """Return a bar for each length of password. Those below the policy's minimum are marked."""
    least = report.audit.min_length or 0
    counts = [0] * (LONGEST_SHOWN + 1)
    for length, count in report.lengths.items():
        counts[min(length, LONGEST_SHOWN)] += count
    first, most = min(4, *report.lengths), max(counts)
    return [
        Bar(str(length), count, round(100 * count / most, 1), length < least)
        for length, count in enumerate(counts[:-1])
        if length >= first
    ] + [Bar(f"{LONGEST_SHOWN}+", counts[-1], round(100 * counts[-1] / most, 1))]


def patterns(report: Report) -> list[Bar]:
    """Return a bar for each kind of password, with "Other" last."""
    most = max(report.patterns.values())
    bars = [Bar(name, count, round(100 * count / most, 1)) for name, count in report.patterns.items()]
    return sorted(bars, key=lambda bar: bar.label == "Other")
