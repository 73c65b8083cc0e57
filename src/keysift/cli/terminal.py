"""Writing to the user: safely, and in units that people read."""

from __future__ import annotations

import re
import select
import sys
from typing import TextIO

# Control characters, bytes that aren't UTF-8, and the marks that reverse the direction of text.
UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\udc80-\udcff]")


def safe(text: str | bytes) -> str:
    """Return the text with anything that could steer a terminal written as an escape."""
    decoded = text.decode(errors="surrogateescape") if isinstance(text, bytes) else text
    return UNSAFE.sub(lambda match: "".join(f"\\x{b:02x}" for b in match[0].encode(errors="surrogateescape")), decoded)


def say(text: str) -> None:
    """Print a message on standard error."""
    print(safe(text), file=sys.stderr, flush=True)


def is_blocked(stream: TextIO) -> bool:
    """Return whether a write would have to wait for the stream's reader."""
    try:
        return not select.select([], [stream], [], 0)[1]
    except (OSError, ValueError):  # it has no descriptor, or the system can't tell
        return False


def count(number: int, noun: str, plural: str = "") -> str:
    """Return a number with its noun, such as "1,024 hashes"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def speed(per_second: float) -> str:
    for prefix in ("", "k", "M", "G"):
        if per_second < 999.5:
            return f"{per_second:.3g} {prefix}H/s"
        per_second /= 1000
    return f"{per_second:.3g} TH/s"


def size(number: int) -> str:
    return f"{number / (1 << 30):.1f} GiB" if number >= 1 << 30 else f"{number / (1 << 20):.4g} MiB"


def duration(seconds: float) -> str:
    for unit, length in (("years", 365.25 * 86400), ("days", 86400)):
        if seconds >= 2 * length:
            return f"{seconds / length:.3g} {unit}"
    if seconds < 60:
        return f"{seconds:.1f} s"
    return f"{int(seconds // 3600)}:{int(seconds // 60 % 60):02}:{int(seconds % 60):02}"
