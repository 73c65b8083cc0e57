"""A search: a source of tiles, run by an executor under the supervisor."""

from __future__ import annotations

from collections.abc import Callable

from ..events import Controls, Done, Event, Notice
from ..job import Settings
from .executor import Executor, Refuse, SearchContext
from .supervisor import GRACE, Supervisor
from .work.found_targets import FoundTargets
from .work.source import TileSource


def search(
    source: TileSource,
    found_targets: FoundTargets,
    settings: Settings,
    executor: Executor,
    emit: Callable[[Event], None],
    controls: Controls,
    save: Callable[[], None] = lambda: None,
    refuse: Refuse = lambda *_: None,
    *,
    grace: float = GRACE,
) -> Done:
    """Run a search to its end. The executor stays open for the next.

    `save` writes a checkpoint. `refuse` reports targets that can't be searched here, and why. Launches have `grace`
    seconds to end, once the search is over.
    """
    supervisor = Supervisor(source, executor, found_targets, emit, controls, settings.runtime, save)
    context = SearchContext(
        source, found_targets, settings, lambda text: emit(Notice(text)), controls.paused, refuse, supervisor.wake
    )
    return supervisor.run(lambda: executor.start(context), grace)
