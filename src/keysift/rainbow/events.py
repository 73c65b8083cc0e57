"""What tables add to the stream of events."""

from __future__ import annotations

from dataclasses import dataclass

from ..events import Done, Event


@dataclass(frozen=True)
class Description:
    """The facts of a file of tables, or of the one that a plan is expected to give."""

    file: str
    format: str
    mask: str
    keyspace: int
    tables: int
    chain_length: int
    chains: int  # in all the tables, without those that merged
    coverage: float
    bytes: int


@dataclass(frozen=True)
class Forecast:
    """What a build will take. It comes before the first chain, and its times are for the devices at hand."""

    table: Description
    disk_bytes: int  # at the build's peak
    restored: float  # the share of the chains that an earlier run left
    build_seconds: float  # for the rest
    lookup_seconds: float  # for each hash that isn't found
    mask_seconds: float


@dataclass(frozen=True)
class Sorting:
    """All the chains are walked."""

    seconds: float  # roughly


@dataclass(frozen=True)
class LookupForecast:
    """What a lookup will take on the devices at hand."""

    seconds: float  # if nothing is found
    mask_seconds: float


@dataclass(frozen=True)
class TableDone(Done):
    """The last event of a build or a lookup. `tested` counts the steps of chains."""

    coverage: float  # predicted, if a build didn't finish


TableEvent = Event | Description | Forecast | Sorting | LookupForecast
