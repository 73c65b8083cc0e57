"""Digests from a format's independent reference, and how long it takes over one."""

from __future__ import annotations

import math
import time

from ...formats.definition import Format
from ...formats.record import Numbers

SLOWEST_BLOCK = 2e-6  # seconds for the work of one MD5 block, in a reference that is written in Python

_fastest: dict[tuple[Format, Numbers], float] = {}


def digests_of(format_: Format, password: bytes, salt: bytes, numbers: Numbers) -> tuple[bytes, ...]:
    """Return a digest of each kind that the password fits. Raise ValueError if the reference doesn't take it."""
    start = time.perf_counter()
    if format_.samples:
        digests = tuple(format_.samples(password, salt, numbers))
    else:
        digests = (format_.reference(password, salt, numbers),)
    _fastest[format_, numbers] = min(time.perf_counter() - start, _fastest.get((format_, numbers), math.inf))
    return digests


def reference_seconds(format_: Format, numbers: Numbers) -> float:
    """Estimate what `digests_of` takes, without calling it: from an earlier call, or from the self-test's."""
    if (known := _fastest.get((format_, numbers))) is not None:
        return known
    per_block = _fastest.get((format_, format_.cheapest), math.inf) / format_.cost(format_.cheapest)
    return format_.cost(numbers) * min(per_block, SLOWEST_BLOCK)
