"""What a client hands to a worker in one Dask task, and what the task returns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..attacks.space import Window
from ..engine.executor import Activity
from ..engine.work.found_targets import Origins
from ..engine.work.ledger import Box
from ..engine.work.tiles import TileSize
from ..formats.definition import Format
from ..formats.targets import TargetSet
from ..job import Settings
from ..native.strings import Strings

ANSWER_SECONDS = 0.5  # a task returns after so long, even with no range finished


@dataclass(frozen=True, eq=False, repr=False)
class TargetSpec:
    """What a worker makes its own `RemainingTargets` from."""

    targets: TargetSet
    pairs: tuple[NDArray[Any], NDArray[Any]] | None  # if they are `AssociatedTargets`


@dataclass(frozen=True, repr=False)
class Range:
    """A tile of the client's ledger."""

    number: int
    wanted: TargetSpec
    box: Box
    window: Window  # perhaps only the piece that the box lies in
    end: int  # of the whole window, which tells how much work of this shape is ahead
    spent: float  # the seconds that its part has had so far


@dataclass(frozen=True)
class Opening:
    """What a worker must know at the start of a search."""

    settings: Settings
    targets: int
    formats: Sequence[Format] = ()  # those whose speeds the client will need


@dataclass(frozen=True, repr=False)
class Order:
    """A message from the client to a worker."""

    opening: Opening | None = None  # begins a search
    found: NDArray[np.int32] = field(default_factory=lambda: np.empty(0, np.int32))  # since the last order
    ranges: Sequence[Range] = ()
    paused: bool = False
    more: bool = False  # the client has further ranges ready, so it wants the reply at once
    grace: float | None = None  # ends the search, within so many seconds


@dataclass(frozen=True, repr=False)
class Hits:
    """Passwords that a worker found in a range, which the client has yet to confirm."""

    number: int  # of the range
    rows: NDArray[Any]
    passwords: Strings
    origins: Origins


@dataclass(frozen=True)
class Finished:
    """A range whose every tile has passed the self-test after it. Its hits have all been sent."""

    number: int
    rejected: int
    seconds: float


@dataclass(frozen=True)
class Speed:
    """A worker's speed on one format."""

    tile_size: TileSize  # of its fastest device
    rate: float  # of all its devices, in MD5 blocks a second; 0 until it is measured


@dataclass(frozen=True, repr=False)
class Reply:
    """A worker's answer to an order."""

    failure: str | None = None  # the worker is of no more use, and why
    hits: Sequence[Hits] = ()
    finished: Sequence[Finished] = ()
    notices: Sequence[str] = ()
    speeds: dict[str, Speed] = field(default_factory=dict)  # by the format's name
    most_memory: int = 0  # for one hash
    activity: Activity = field(default_factory=Activity)
    started: float | None = None  # as the activity's times and `now`, by the worker's clock
    now: float = 0
    memory_limit: int | None = None  # Dask's, for the worker's whole process
