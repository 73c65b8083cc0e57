"""Builds a file of tables: walks every chain into a journal, then sorts them."""

from __future__ import annotations

import contextlib
import dataclasses
import os
import shutil
from collections.abc import Iterable, Iterator
from typing import TypeVar

from ..errors import StorageError
from ..events import Outcome
from ..system.shell import quoted
from . import sessions, sort
from .chain_launcher import Stopped, UniformChains
from .chain_source import ChainSource
from .events import Forecast, Sorting, TableDone
from .file_layout import Layout
from .partial_table import END_BYTES, PartialTable, bytes_in, folder_of, saved_plan
from .plan import Plan
from .runner import RunContext, run_chains
from .table_file import TableFile
from .table_writer import TableWriter
from .walker import Walker

SORTING_SECONDS = 8e-8  # for a chain, roughly
SPARE_DISK = 16 << 20

T = TypeVar("T")


def forecast(path: str, plan: Plan | None, context: RunContext) -> None:
    """Time the devices and emit a build's forecast, without writing anything. The last event is `TableDone`."""
    layout = Layout.expected(_required(path, plan or saved_plan(folder_of(path))))
    context.emit(TableDone(**vars(run_chains(_Build(path, layout, context, None), context)), coverage=layout.coverage))


def build(path: str, plan: Plan | None, context: RunContext, session: str | None = None) -> None:
    """Build a table, going on with what an earlier run left.

    Without a `plan` it needs that. The last event is `TableDone`.
    """
    saved = saved_plan(folder := folder_of(path))
    if saved and plan and saved != plan:
        raise StorageError(f"{folder} holds a different, unfinished table. Delete it, or finish it: {_restoring(path)}")
    try:
        if _is_taken(path):
            _accept_existing(path, plan or saved, saved, context)
        else:
            layout = Layout.expected(_required(path, plan or saved))
            _refuse_too_little_disk(path, layout)
            sessions.remember(session, path)
            with contextlib.closing(PartialTable(folder, layout.plan)) as partial_table:
                _build(path, layout, context, partial_table)
    except BrokenPipeError:
        raise
    except OSError as error:
        go_on = f". To go on: {_restoring(path)}" * bool(bytes_in(folder))
        raise StorageError(f"{path}: can't write the table: {error.strerror}{go_on}") from None
    finally:
        if not os.path.exists(folder):
            sessions.forget(session, path)


def _required(path: str, plan: Plan | None) -> Plan:
    if plan is None:
        raise StorageError(f"{folder_of(path)}: there is no unfinished table to restore")
    return plan


def _restoring(path: str) -> str:
    return f"keysift table build --restore -o {quoted(path)}"


def _is_taken(path: str) -> bool:
    """Return whether writing to this path would destroy something.

    An empty file, such as mktemp makes, holds nothing to lose.
    """
    return os.path.lexists(path) and (os.path.islink(path) or not os.path.isfile(path) or os.path.getsize(path) > 0)


def _accept_existing(path: str, plan: Plan | None, saved: Plan | None, context: RunContext) -> None:
    """Report the table that is there already, if it is the one asked for. Refuse any other file."""
    refusal = "keysift overwrites nothing: delete it, or change -o"
    try:
        layout = TableFile(path).layout
    except StorageError as error:
        raise StorageError(f"{error}. It exists, and {refusal}") from None
    if plan not in (None, layout.plan):
        raise StorageError(f"{path} is a different table, and {refusal}")
    if saved:  # the build was killed just after it had finished
        PartialTable(folder_of(path), saved).discard()
    context.notify(f"{path} is built already.")
    context.emit(layout.describe(path))
    context.emit(TableDone(Outcome.CRACKED, 0, 0, 0, 0, 0.0, [], layout.coverage))


def _disk_bytes(layout: Layout) -> int:
    return layout.plan.tables * layout.plan.starts * END_BYTES + sort.spill_bytes(layout) + layout.size


def _refuse_too_little_disk(path: str, layout: Layout) -> None:
    need = _disk_bytes(layout) * 101 // 100 + SPARE_DISK - bytes_in(folder_of(path))
    if need > (free := shutil.disk_usage(os.path.dirname(os.path.abspath(path))).free):
        raise StorageError(
            f"{path}: too little disk space: the build needs {need / 2**30:,.2f} GiB, and {free / 2**30:,.2f} is free. "
            "A greater --chain-length or a lower --coverage makes a smaller table"
        )


def _build(path: str, layout: Layout, context: RunContext, partial_table: PartialTable) -> None:
    try:
        done = run_chains(_Build(path, layout, context, partial_table), context)
    except BaseException:
        if not bytes_in(partial_table.folder):
            partial_table.discard()
        raise
    try:
        if done.outcome == Outcome.CRACKED:
            layout = _sort(layout, context, partial_table)
            if _is_taken(path):
                raise StorageError(f"{path} has appeared during the build. Move it away, then: {_restoring(path)}")
            partial_table.deliver(path)
            context.emit(layout.describe(path))
    except Stopped:
        done = dataclasses.replace(done, outcome=Outcome.INTERRUPTED)
    if done.outcome != Outcome.CRACKED:
        context.notify(f"To go on: {_restoring(path)}")
    context.emit(TableDone(**vars(done), coverage=layout.coverage))


def _sorting_seconds(plan: Plan) -> float:
    return plan.tables * plan.starts * SORTING_SECONDS


def _sort(layout: Layout, context: RunContext, partial_table: PartialTable) -> Layout:
    def stoppable(items: Iterable[T]) -> Iterator[T]:
        for item in items:
            if context.controls.cancelled.is_set():
                raise Stopped
            yield item

    context.emit(Sorting(_sorting_seconds(layout.plan)))
    with partial_table.new_table() as file:
        writer = TableWriter(file, layout)
        for table in range(layout.plan.tables):
            batches = stoppable(partial_table.chains(table))
            for blocks, chains in stoppable(sort.in_order(batches, layout, partial_table.folder)):
                writer.add(table, blocks, chains)
        return writer.finish()


class _Build(ChainSource):
    """The chains of a build. Without a partial table, it only gives the forecast."""

    ragged, at_the_end = False, Outcome.CRACKED

    def __init__(self, path: str, layout: Layout, context: RunContext, partial_table: PartialTable | None) -> None:
        plan, self._context = layout.plan, context
        self._path, self._layout, self._partial_table, self._announced = path, layout, partial_table, False
        work = partial_table.missing() if partial_table else map(plan.chains_of, range(plan.tables))
        super().__init__(plan, work, plan.build_steps)

    def announce(self, rate: float) -> None:
        plan, layout, self._announced = self.plan, self._layout, True
        seconds = self.steps_left() / rate + _sorting_seconds(plan)
        times = seconds, plan.lookup_steps / rate, self.mask_seconds(rate)
        self._context.emit(Forecast(layout.describe(self._path), _disk_bytes(layout), self.fraction(), *times))

    def walk(self, piece: range, walker: Walker) -> None:
        assert self._partial_table is not None
        table, length, size = piece.start // self.plan.starts, self.plan.length, self.plan.keyspace.size
        self._partial_table.add(piece.start, walker.walk(UniformChains(piece, table * length, length, size)))

    def fraction(self) -> float:
        return 1 - self.left / (self.plan.tables * self.plan.starts)

    def outcome(self) -> Outcome | None:
        only_forecast = self._partial_table is None
        return self.at_the_end if only_forecast and self._announced else super().outcome()
