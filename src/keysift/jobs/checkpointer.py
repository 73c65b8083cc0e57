"""Ties a job to its checkpoint."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Callable, Sequence
from pathlib import Path

from ..attacks.space import Attack
from ..engine.work.ledger import Box, Ledger
from ..engine.work.remaining import RemainingTargets
from ..engine.work.scheduler import Scheduler
from ..engine.work.tiles import Part
from ..errors import InputError
from ..formats.definition import Format
from ..formats.targets import TargetSet
from ..inputs.locked.volumes import other_volumes
from ..inputs.text.memory_file import MemoryFile
from ..store import checkpoint
from ..store.checkpoint import Checkpoint, RemainingWork, Session
from .delivery import Delivery
from .event_stream import Receipt
from .input_watch import InputWatch, fingerprints_of


class Checkpointer:
    """Reads and writes one job's checkpoint. `state` is the one that was restored, or a new one with no inputs yet."""

    def __init__(self, state: Checkpoint, where: Path | bool, files: Sequence[str], *, restoring: bool) -> None:
        self._state, self._restoring, self._files = state, restoring, files
        self._orders: dict[str, tuple[str, str]] = {}
        self._waiting: tuple[dict[str, RemainingWork], Receipt] | None = (
            None  # progress whose results are not delivered yet
        )
        self._left = state.left  # the progress that may be written
        self._watch = InputWatch()
        self.session: Session | None = None
        self.unsaved: Callable[[Format], bool] = lambda _: False  # whether results that it needs are only in memory
        if where:
            self.session = Session.claim(where) if isinstance(where, Path) else Session.unnamed(state.job, state.folder)

    def check_inputs(self, target: str) -> None:
        """Fingerprint the inputs, and refuse a restore if they differ from the checkpoint's.

        The other volumes of a split `target` count too. One may be new, as the first release listed none.
        """
        if not self.session and not self._restoring:
            return
        volumes = fingerprints_of(other_volumes(target))
        before, inputs = volumes | self._state.inputs, fingerprints_of(self._files)
        self._state = dataclasses.replace(self._state, inputs=inputs | volumes)
        for path in before | self._state.inputs if self._restoring else ():
            if before.get(path) != self._state.inputs.get(path):
                change = "is new" if path not in before else "has changed" if path in self._state.inputs else "is gone"
                raise InputError(
                    f"{path} {change} since the checkpoint, so restoring could skip candidates. Start the job again"
                )

    def option(self) -> str | None:
        """Return the option that names the checkpoint on a command line, if one could restore it."""
        if self.session is None or any(isinstance(path, MemoryFile) for path in self._files):
            return None
        return checkpoint.option_for(self.session.path)

    def watch(self, files: Sequence[str], read_since: int, notify: Callable[[str], None]) -> None:
        """Stop recording progress once one of the attack's files changes. Call it before `check_inputs`.

        `read_since` is when the job began to read them, in nanoseconds of Unix time.
        """
        if self.session is not None:
            self._watch, self.session.notify = InputWatch(files, read_since, notify), notify

    def renew_fingerprint(self, hash_file: str) -> None:
        """Accept the hash file as `--remove` has left it, unless the attack reads it too."""
        if self.session is not None and (path := os.path.abspath(hash_file)) not in self._watch:
            inputs = self._state.inputs | {path: checkpoint.fingerprint(path)}
            self._state = dataclasses.replace(self._state, inputs=inputs)

    def part(self, remaining: RemainingTargets, attack: Attack, notify: Callable[[str], None]) -> Part:
        """Return a format's share of the job, as the checkpoint left it."""
        left = self._state.left.get(remaining.targets.format.name)
        return Part(
            remaining, self._ledger(remaining.targets, attack, notify), too_large=left.too_large if left else None
        )

    def _ledger(self, targets: TargetSet, attack: Attack, notify: Callable[[str], None]) -> Ledger:
        """Return a format's ledger. Work that the checkpoint doesn't surely cover is done again."""
        name, start = targets.format.name, self._state.job.skip
        self._orders[name] = order, rows = attack.order, targets.fingerprint()
        if (left := self._state.left.get(name)) is None:
            return Ledger(start)
        if left.order != order:
            notify(f"{name}: the checkpoint is from a release that ordered the candidates differently. Starting again.")
            return Ledger(start)
        boxes = [Box.of_bounds(bounds) for bounds in left.boxes]
        if left.rows != rows:
            return Ledger(min([left.cursor, *(box.items.start for box in boxes)]))
        return Ledger(left.cursor, boxes)

    def save(self, scheduler: Scheduler, delivery: Delivery) -> None:
        """Write the latest progress whose results are all safe. It never waits for the consumer."""
        if self.session is None:
            return
        self._take_delivered()
        if self._waiting is None:
            left = self._progress(scheduler)  # first, as results are sent before their work counts as done
            if self._watch.unchanged(self._state.inputs):
                if delivery.stored:
                    self._left = left
                else:
                    self._waiting = left, delivery.receipt()
                    self._take_delivered()
        self.session.save(dataclasses.replace(self._state, left=self._left))

    def _take_delivered(self) -> None:
        if self._waiting is not None and self._waiting[1].confirmed:
            self._left, self._waiting = self._waiting[0], None

    def _progress(self, scheduler: Scheduler) -> dict[str, RemainingWork]:
        """Return the work that is left. A format that is missing starts again."""
        snapshot, left = scheduler.snapshot(), {}
        for part in (part for part in scheduler.parts if not self.unsaved(part.format)):
            cursor, boxes = snapshot[name := part.format.name]
            left[name] = RemainingWork(
                *self._orders[name], cursor, tuple(box.bounds() for box in boxes), part.too_large
            )
        return left

    def close(self) -> None:
        if self.session is not None:
            self.session.close()
