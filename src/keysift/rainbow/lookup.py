"""Looks hashes up in a file of tables.

Suppose that a hash's password stands in some column. Reducing the hash there and walking to the last column gives an
end. If a table has that end, it is an *alarm*, and the chain is walked again from its start to that column. Most alarms
are false: two chains have merely merged.
"""

from __future__ import annotations

import contextlib
import dataclasses
import os
from collections.abc import Sequence

import numpy as np

from ..engine.work.found_targets import FoundTargets
from ..errors import InputError
from ..events import Candidate, Found, Outcome
from ..formats.installed import installed
from ..formats.targets import TargetSet
from ..job import Job, Output
from ..jobs.targets import Targets
from ..store.potfile import Potfile
from ..store.results import ResultFiles
from .chain_launcher import VariableChains
from .chain_source import ChainSource
from .events import LookupForecast, TableDone
from .runner import RunContext, run_chains
from .table_file import TableFile
from .walker import Walker

LARGEST_PIECE = 1 << 19  # it bounds the host's memory


def look_up(path: str, job: Job, output: Output, context: RunContext) -> None:
    """Look up the job's target, read as `-m` with the table's format reads it. The last event is `TableDone`."""
    file, emit = TableFile(path), context.emit
    format_ = file.layout.plan.keyspace.format
    if job.mode is not None and installed().get(job.mode) is not format_:
        raise InputError(f"-m {job.mode}: {path} is a table for {format_.name}")
    job = dataclasses.replace(job, mode=format_.name)
    _refuse_writing_to([path, job.target], [output.outfile, job.potfile])
    if job.use_potfile:
        Potfile(job.potfile).prepare()
    result_files, targets = ResultFiles(job, output, ""), Targets(job, context.notify)

    def report(events: Sequence[Found | Candidate]) -> None:
        result_files.write([event for event in events if isinstance(event, Found)])
        for event in events:
            emit(event)

    with contextlib.closing(targets.found_targets.verifier):
        emit(file.layout.describe(path))
        for skipped in targets.hashes.skipped:
            emit(skipped)
        emit(targets.loaded())
        for note in targets.hashes.notes:
            context.notify(note)
        targets.go_live(report)
        (rows,) = (each for each in targets.sets if each.format is format_)
        done = run_chains(_Lookup(file, rows, targets.found_targets, context), context, targets.found_targets)
    emit(TableDone(**vars(done), coverage=file.layout.coverage))


def _refuse_writing_to(inputs: Sequence[str], outputs: Sequence[str | None]) -> None:
    for path in filter(None, outputs):
        if os.path.isfile(path) and any(os.path.isfile(each) and os.path.samefile(path, each) for each in inputs):
            raise InputError(f"{path} is an input of this lookup, so results can't go there")


class _Lookup(ChainSource):
    """The chains of a lookup.

    It numbers (steps to the end, table, hash), so the cheap columns come first, for all hashes at once.
    """

    ragged, at_the_end = True, Outcome.EXHAUSTED

    def __init__(self, file: TableFile, targets: TargetSet, found_targets: FoundTargets, context: RunContext) -> None:
        plan, self._context = file.layout.plan, context
        self._file, self._targets, self._found_targets = file, targets, found_targets
        self._rows = np.flatnonzero(~found_targets.found[targets.ids])
        self._size = plan.length * plan.tables * len(self._rows)
        super().__init__(plan, [range(self._size)], plan.lookup_steps * len(self._rows))

    def announce(self, rate: float) -> None:
        self._context.emit(LookupForecast(self.steps / rate, self.mask_seconds(rate)))

    def walk(self, piece: range, walker: Walker) -> None:
        plan, keyspace, targets = self.plan, self.plan.keyspace, self._targets
        rest, places = np.divmod(np.arange(piece.start, piece.stop), len(self._rows))
        wanted = ~self._found_targets.found[targets.ids[rows := self._rows[places]]]
        rows, (steps, tables) = rows[wanted], np.divmod(rest[wanted], plan.tables)
        columns = (tables + 1) * plan.length - 1 - steps
        nexts = keyspace.reduce(list(targets.digests[rows].T.astype(np.uint64)), columns.astype(np.uint64))
        alarms, chains = self._file.find(tables, walker.advance(VariableChains(nexts, columns + 1, steps)))

        tables, columns = tables[alarms], columns[alarms]
        starts = (chains + tables.astype(np.uint64) * plan.starts) % keyspace.size
        points = walker.advance(VariableChains(starts, tables * plan.length, columns % plan.length))
        # One more step tells nearly every false alarm; the host's check of the whole digest tells the rest.
        likely = walker.advance(VariableChains(points, columns, np.ones_like(columns))) == nexts[alarms]
        if likely.any():
            self._found_targets.accept(targets, rows[alarms[likely]], keyspace.passwords(points[likely]))

    def fraction(self) -> float:
        return (1 - self.left / max(self._size, 1)) ** 2

    def piece_size(self, chains: int) -> int:
        targets, found = self._found_targets.tally()
        return min(chains * len(self._rows) // max(targets - found, 1), LARGEST_PIECE)
