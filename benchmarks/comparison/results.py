"""The figures of a comparison, as they are stored."""

from __future__ import annotations

import statistics
from dataclasses import dataclass, field

VERSION = 1
TITLES = {
    "jobs": "Real jobs on the card",
    "everyday": "Everyday attacks on the card",
    "long-words": "Phrases and Cyrillic words on the card",
    "peak": "Peak speed on the card",
    "other-peaks": "Other formats on the card",
    "modes": "More digests, and a recipe, on the card",
    "files": "More locked files on the card",
    "opencl": "OpenCL against CUDA",
    "agreement": "`-b` against a real job",
    "thread": "One thread",
    "other-threads": "Other formats on one thread",
    "file-threads": "More locked files on one thread",
    "thread-jobs": "A job on one thread",
    "cores": "Two cores against one",
}
SIDES = (
    dict.fromkeys(("jobs", "everyday", "long-words", "peak", "other-peaks", "modes", "files"), ("keysift", "hashcat"))
    | dict.fromkeys(("thread", "other-threads", "file-threads", "thread-jobs"), ("keysift", "John"))
    | {"opencl": ("OpenCL", "CUDA"), "agreement": ("`-b`", "job"), "cores": ("two threads", "one thread")}
)


@dataclass
class Result:
    part: str
    name: str
    note: str = ""
    metric: str = "rate"
    group: str = ""
    proved: bool = False  # a run of its own found a planted password
    sides: tuple[list[dict], list[dict]] = field(default_factory=lambda: ([], []))  # a `Measure` for each repeat
    errors: list[str] = field(default_factory=list)

    def values(self, side: int, key: str) -> list[float]:
        return [sample[key] for sample in self.sides[side] if sample[key]]

    def median(self, side: int, key: str) -> float | None:
        return statistics.median(values) if (values := self.values(side, key)) else None

    @property
    def ratios(self) -> list[float]:
        """For each repeat, how many times as fast the first side was."""
        pairs = zip(self.values(0, self.metric), self.values(1, self.metric), strict=False)
        return [ours / theirs if self.metric == "rate" else theirs / ours for ours, theirs in pairs]

    @property
    def ratio(self) -> float | None:
        return statistics.median(self.ratios) if self.ratios else None
