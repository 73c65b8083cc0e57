"""Files with one rule or mask a line, where a bad line is reported and the rest are used."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from ...errors import InputError
from ..text.limits import SMALL_FILE, Limit
from ..text.textfile import label, read_lines

MOST_REPORTED = 10


class Statements:
    """The lines of a rule or mask file that aren't empty or comments."""

    def __init__(self, path: str, kind: str, limit: Limit = SMALL_FILE) -> None:
        self._name, self._kind, everything = label(path), kind, read_lines(path, limit)
        self._numbers = [number for number, line in enumerate(everything, 1) if line and line[0] != ord("#")]
        self.lines = [everything[number - 1] for number in self._numbers]

    def report(self, bad: Sequence[int], cause: Callable[[int], str], warn: Callable[[str], None]) -> None:
        """Warn of the lines at the places `bad` in `lines`, or raise InputError if no other is left."""
        faults = [f"line {self._numbers[place]}: {cause(place)}" for place in bad[:MOST_REPORTED]]
        if len(bad) == len(self.lines):
            raise InputError("; ".join([f"{self._name}: it has no usable {self._kind}", *faults[:1]]))
        for fault in faults:
            warn(f"{self._name}, {fault}. Skipping that {self._kind}.")
        if more := len(bad) - len(faults):
            warn(f"{self._name}: skipping {more:,} more bad {self._kind}{'s' * (more > 1)}, {len(bad):,} in all.")
