"""One worker's part in one search, on the client: it deals out ranges, and confirms what comes back."""

from __future__ import annotations

import dataclasses
import itertools
import math
import threading
import time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..attacks.words import WordWindow
from ..engine.executor import Activity, SearchContext
from ..engine.work.tiles import Tile
from ..errors import WrongResults
from ..events import DeviceReport
from ..formats.targets import TargetSet
from .channel import Channel, Lost, Unfit
from .messages import Hits, Opening, Order, Range, Reply, Speed

AHEAD = 2.0  # seconds of work that a worker holds, so that its devices never wait for the client
LONG_RANGE = 10.0  # seconds; a device gets the next one early unless a range is this long
MOST_HELD = 64  # ranges for each device, however short they are
MOST_WORDS = 1 << 19  # an order takes no further range once it carries so many
STALL = 600  # answers in a row, of half a second each, without a launch. The longest compile takes less


class TooLittleMemory(Unfit):
    """This worker can't hold one of this search's hashes. It may serve the next search."""


class RemoteWorker:
    """The client's stand-in for one worker. Its own thread changes it; others only read it, and set `grace`."""

    def __init__(self, name: str, channel: Channel, context: SearchContext, go: threading.Event) -> None:
        """Prepare to serve a search. It takes no range before `go` is set."""
        self.name, self.channel, self._context, self._go = name, channel, context, go
        self.grace: float | None = None  # set to end the search
        self.end: BaseException | None = None  # why its thread ended early
        self.most_memory: int | None = None  # known once its devices are
        self.activity, self.started = Activity(), math.inf  # by our clock
        self._held: dict[int, Tile] = {}
        self._numbers = itertools.count()
        self._speeds: dict[str, Speed] = {}
        self._told, self._told_count = np.zeros_like(context.found_targets.found), 0
        self._clock_offset, self._stalled = math.inf, 0

    def run(self) -> None:
        """Exchange messages until the search ends, and then give back the tiles that are still held."""
        context = self._context
        try:
            formats = [each.targets.format for each in context.source.remaining]
            self._tell_of_limit(self._exchange(Order(Opening(context.settings, len(self._told), formats))))
            self._go.wait()
            while self.grace is None and not context.found_targets.all_found.is_set():
                ranges = [] if (paused := context.paused.is_set()) else self._deal()
                if not self._held and not paused:
                    break
                self._exchange(Order(None, self._newly_found(), ranges, paused, more=_is_large(ranges)))
            self._exchange(Order(grace=1 if self.grace is None else self.grace))
        except BaseException as error:
            self.end = error.with_traceback(None) if isinstance(error, Lost | Unfit) else error
        finally:
            while self._held:
                context.source.settle(self._held.popitem()[1], done=False)
            context.wake.set()

    def _tell_of_limit(self, reply: Reply) -> None:
        """Name the worker's `memory_limit` if it has one, and no room for some hash."""
        if reply.memory_limit is None:
            return
        needs = (_memory_for(each.targets, slice(None)) for each in self._context.source.remaining)
        if (need := max(needs, default=0)) > reply.most_memory:
            self._context.notify(
                f"Worker {self.name}: one guess needs up to {need / 2**20:,.1f} MiB. With a memory_limit of "
                f"{reply.memory_limit / 2**20:,.0f} MiB, it can give {reply.most_memory / 2**20:,.1f}."
            )

    def _deal(self) -> list[Range]:
        """Take tiles for the worker. With none held, wait until there is work, or never will be."""
        source, ranges = self._context.source, list[Range]()
        while self._has_room() and not _is_large(ranges):
            tile = source.take(lambda format_: self._speeds[format_.name].tile_size, wait=not self._held)
            if tile is None:
                break
            self._held[number := next(self._numbers)] = tile
            if (need := _memory_for(tile.part.remaining.targets, tile.rows.numbers)) > (self.most_memory or 0):
                raise TooLittleMemory(
                    f"one {tile.part.format.name} guess needs {need / 2**20:,.1f} MiB of memory, "
                    f"and it can give {(self.most_memory or 0) / 2**20:,.1f}"
                )
            ranges.append(self.channel.packer.range_of(number, tile, source.end_of(tile.window)))
        return ranges

    def _has_room(self) -> bool:
        """Return whether the worker needs another range to stay busy."""
        devices, count = len(self.activity.at_work), len(self._held)
        seconds = sum(map(self._seconds_for, self._held.values()))
        wanted = count < devices or seconds < (LONG_RANGE if count < 2 * devices else AHEAD)
        return wanted and count < MOST_HELD * devices

    def _seconds_for(self, tile: Tile) -> float:
        rate = self._speeds[tile.part.format.name].rate
        return tile.box.candidates * tile.rows.salts * tile.rows.cost / rate if rate else math.inf

    def _newly_found(self) -> NDArray[np.int32]:
        found_targets = self._context.found_targets
        if found_targets.count == self._told_count:
            return np.empty(0, np.int32)
        self._told_count = found_targets.count
        self._told[new := np.flatnonzero(found_targets.found > self._told).astype(np.int32)] = True
        return new

    def _exchange(self, order: Order) -> Reply:
        reply = self.channel.exchange(order)
        if self.channel.closed.is_set():
            raise Lost("has left")
        self._watch(reply, idle=order.paused or not self._held)
        for text in reply.notices:
            self._context.notify(f"Worker {self.name}: {text}")
        for hits in reply.hits:
            self._confirm(hits)
        for finished in reply.finished:
            tile = self._tile(finished.number)
            del self._held[finished.number]
            tile.part.seconds += finished.seconds
            self._context.source.settle(tile, done=True, rejected=finished.rejected)
        if reply.hits or order.opening:
            self._context.wake.set()
        return reply

    def _watch(self, reply: Reply, *, idle: bool) -> None:
        """Take in a reply's measurements. Raise `Lost` if the worker has stalled."""
        activity, launches = reply.activity, sum(device.launches for device in self.activity.devices)
        moved = reply.finished or sum(device.launches for device in activity.devices) != launches
        self._stalled = 0 if moved or idle else self._stalled + 1
        if self._stalled > STALL:
            raise Lost("makes no progress")
        offset = self._clock_offset = min(self._clock_offset, time.monotonic() - reply.now)
        self.activity = dataclasses.replace(
            activity,
            devices=self._named(activity.devices),
            at_work=self._named(activity.at_work),
            began=activity.began + offset,
            ended=activity.ended + offset,
        )
        if reply.started is not None:
            self.started = min(self.started, reply.started + offset)
        self._speeds = reply.speeds
        self.most_memory = reply.most_memory

    def _named(self, devices: list[DeviceReport]) -> list[DeviceReport]:
        return [dataclasses.replace(device, name=f"{device.name} on {self.name}") for device in devices]

    def _tile(self, number: int) -> Tile:
        if number not in self._held:
            raise Unfit("it reported on a range that it wasn't given")
        return self._held[number]

    def _confirm(self, hits: Hits) -> None:
        tile, found_targets = self._tile(hits.number), self._context.found_targets
        targets, rows, origins = tile.part.remaining.targets, hits.rows, hits.origins
        if len(rows) != len(hits.passwords) or not ((rows >= 0) & (rows < len(targets))).all():
            raise Unfit("it reported a hit that is out of range")
        if len(news := found_targets.news(targets, rows)):
            self._context.source.recording(tile)
            try:
                found_targets.record(
                    targets, rows[news], hits.passwords[news], origins and [origins[i] for i in news.tolist()]
                )
            except WrongResults:
                raise Unfit("it reported a password that is wrong") from None


def _is_large(ranges: list[Range]) -> bool:
    return sum(len(each.box.items) for each in ranges if isinstance(each.window, WordWindow)) >= MOST_WORDS


def _memory_for(targets: TargetSet, rows: NDArray[Any] | slice) -> int:
    """Return the bytes that the largest of these hashes needs."""
    if targets.format.memory is None:
        return 0
    places = np.unique(targets.numbers_of[targets.salt_of[rows]])
    return max(targets.format.memory(targets.numbers[place]) for place in places.tolist())
