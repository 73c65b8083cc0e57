"""Compiles the plan's kernels side by side, into the cache. A card would otherwise stand idle for each in turn."""

from __future__ import annotations

import contextlib
import functools
import itertools
import threading
from collections import deque
from collections.abc import Iterator, Sequence

from ... import background_threads
from ...attacks.words import words_batch
from ...backends import build, variants
from ...backends.device import Device, DeviceInfo
from ...engine.devices.kernel_set import KernelBuilder, compilers_at_once
from ...engine.devices.pool import DevicePool
from ...engine.devices.selection import is_users_choice
from ...engine.executor import Executor
from ...errors import DeviceError
from ...job import Settings
from ...kernels.search import SearchSpec
from ...native.strings import Strings
from ..hash_groups import HashGroup
from ..plan.word_sources import MemoryWords
from .policy import TaskGroup

ROOM = 1 << 20


class Precompiler:
    """Compiles for a card in the background.

    The CPU's compiler does one kernel at a time, and would take cores from the search, so it is left alone.
    """

    def __init__(self, executor: Executor, groups: Sequence[TaskGroup]) -> None:
        self._executor, self._groups = executor, sorted(groups, key=lambda group: group.hash_group.scheme.work)
        self._cold: set[SearchSpec] = set()
        self._waiting: deque[SearchSpec] = deque()
        self._firsts: dict[HashGroup, SearchSpec] | None = None

    def is_ready(self, hash_group: HashGroup) -> bool:
        """Return whether a group's first kernel is at hand, or not being compiled here.

        The first call starts the compilers.
        """
        if self._firsts is None:
            self._firsts = {}
            if (
                isinstance(self._executor, DevicePool)
                and (builder := self._executor.at_work[0].builder).info.backend != "cpu"
            ):
                self._firsts = self._start(builder)
        return self._firsts.get(hash_group) not in self._cold

    def _start(self, builder: KernelBuilder) -> dict[HashGroup, SearchSpec]:
        groups = [group for group in self._groups if group.hash_group.remaining]
        firsts = {group.hash_group: _for_words(group.hash_group) for group in groups}
        later = (spec for group in groups if builder.info.kind != "cpu" for spec in _general_kernels(group))
        specs = dict.fromkeys([*firsts.values(), *later])
        self._waiting += (spec for spec in specs if build.cached(builder.key(spec, _variant(builder, spec))) is None)
        self._cold.update(self._waiting)
        for _ in range(min(compilers_at_once(), len(self._waiting))):
            thread = threading.Thread(target=self._compile, args=(builder,), daemon=True)
            thread.start()
            background_threads.leave(thread)
        return firsts

    def _compile(self, builder: KernelBuilder) -> None:
        """Build kernels until none is waiting.

        What fails here is built again where it is needed, which deals with the fault.
        """
        try:
            with contextlib.suppress(DeviceError, IndexError), contextlib.closing(builder.open_device()) as device:
                while True:
                    self._build(builder, self._waiting.popleft(), device)
        finally:
            if self._waiting:
                self.close()

    def _build(self, builder: KernelBuilder, spec: SearchSpec, device: Device) -> None:
        try:
            builder.build(spec, _variant(builder, spec), device)
        finally:
            self._cold.discard(spec)

    def close(self) -> None:
        self._waiting.clear()
        self._cold.clear()


def compile_first_kernel(executor: Executor, settings: Settings, hash_groups: Sequence[HashGroup]) -> None:
    """Start to compile the kernel with which the CPU will begin, so that it is ready by the time that the plan is.

    If that fails, the search builds the kernel again, and deals with the fault.
    """
    groups = [each for each in hash_groups if each.remaining and each.format.memory is None]
    if not groups or not isinstance(executor, DevicePool) or (is_users_choice(settings) and settings.backend != "cpu"):
        return
    machine, cheapest = executor.machine, min(groups, key=lambda each: each.scheme.work)

    def build_on(info: DeviceInfo) -> None:
        builder, spec = KernelBuilder(info, settings, lambda: machine.open(info), lambda _: None), _for_words(cheapest)
        with contextlib.closing(builder.open_device()) as device:
            builder.build(spec, _variant(builder, spec), device)

    for info in machine.devices(["cpu"]):
        background_threads.start(functools.partial(build_on, info))


def runs_on_cpu(executor: Executor) -> bool:
    """Tell whether a search that has started runs on this machine's CPU, and not on a card or a cluster."""
    return isinstance(executor, DevicePool) and all(each.builder.info.kind == "cpu" for each in executor.at_work)


def _variant(builder: KernelBuilder, spec: SearchSpec) -> variants.Variant:
    return variants.default_variant(builder.info, spec.kernel_hints, builder.overrides)


def _for_words(hash_group: HashGroup) -> SearchSpec:
    """Return the kernel that tries plain words on a hash group."""
    return SearchSpec(hash_group.format, words_batch(Strings.of([]), hash_group.format.password_rules).general)


def _general_kernels(group: TaskGroup) -> Iterator[SearchSpec]:
    """Yield the kernels that a corner of each built-in step needs, and then those of the grammars to be learnt."""
    from ...attacks.grammar.kernel import GrammarGenerator, kernel_sizes

    format_ = group.hash_group.format
    for task in group.tasks:
        ours = task.step.basis is not None and isinstance(task.step.source, MemoryWords | None)
        for window in itertools.islice(task.step.attack.windows(0), int(ours)):
            for items, steps in ((2, 1), (1, 2)):
                corner = range(window.start, window.stop)[:items], range(window.steps)[:steps]
                batches = window.batches(*corner, format_.password_rules, ROOM, slow=format_.slow)
                yield from (SearchSpec(format_, batch.general) for batch in batches if batch.items)
    for size in () if format_.slow else kernel_sizes(format_.password_rules):
        yield SearchSpec(format_, GrammarGenerator(size))
