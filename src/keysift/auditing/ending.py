"""The time that the end of an audit takes, which `--time` includes."""

from __future__ import annotations

import contextlib
import gc
from collections.abc import Iterator

from .request import Reporting

# Processor seconds, as measured at 200,000 accounts, times `MARGIN`.
ENDING_SECONDS = 0.5
ROW_SECONDS, WRITING_SECONDS, MATCHING_SECONDS = 5.5e-5, 1e-5, 1e-5  # for a row; in each file; in each comparison
MARGIN, MOST_STRAIN = 1.4, 8
MOST_SPARE = 0.1  # of the time, in case the machine gets busier during the search
LEAST_SEARCH = 0.2  # of the time
NOTICEABLE = 1.0  # seconds


def time_to_keep(
    rows: int, reporting: Reporting, strain: float, allowed: float, gone: float, lookups: float = 0.0
) -> tuple[float, bool]:
    """Return the seconds to keep back from the search, and whether the report will overrun the time all the same.

    `strain` is how much longer than its processor time the loading took, as on a busy machine. `lookups` is the
    seconds that the lists of breached hashes will take.
    """
    strain = min(max(strain, 1), MOST_STRAIN)
    comparisons = (reporting.since is not None) + bool(reporting.privileged_lists or reporting.groups)
    writing = WRITING_SECONDS * len(reporting.written) * (1 + reporting.reveal)
    for_rows = rows * (ROW_SECONDS + writing + MATCHING_SECONDS * comparisons) * strain + lookups
    needed = min(ENDING_SECONDS * strain, 2, allowed / 3) + for_rows + min(for_rows / 2, allowed * MOST_SPARE)
    kept = min(needed, max(allowed * (1 - LEAST_SEARCH) - gone, min(needed, allowed / 3)))
    return kept, for_rows / MARGIN > kept + NOTICEABLE


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """Pause the cycle collector, which would walk through a large report again and again, and find nothing."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
