"""Tells the user why a command failed: in one line, and with the traceback if they ask for it."""

from __future__ import annotations

import itertools
import os
from collections.abc import Sequence

from ..errors import KeysiftError
from . import terminal

TRACEBACK_OPTION, TRACEBACK_VARIABLE = "--traceback", "KEYSIFT_TRACEBACK"
FRAMES_SHOWN = 4


def report(error: Exception, words: Sequence[str]) -> None:
    """Explain the error that ended the command line `words`, which may be one that can't be parsed."""
    options = itertools.takewhile(lambda word: word != "--", words)
    if TRACEBACK_OPTION in options or os.environ.get(TRACEBACK_VARIABLE, "") not in ("", "0"):
        import traceback

        for line in "".join(traceback.format_exception(error)).rstrip("\n").split("\n"):
            terminal.say(line)
    terminal.say(f"keysift: {_explanation(error)}")


def _explanation(error: Exception) -> str:
    """Return one line about an error. An unforeseen error's own text is left out, as it may quote a password."""
    if isinstance(error, KeysiftError):
        return str(error)
    if isinstance(error, MemoryError):
        return "this machine ran out of memory"
    if isinstance(error, OSError):
        return f"{error.filename or 'standard output'}: {error.strerror}"
    if str(error) == "can't start new thread":
        return "the system refuses another thread; lower --threads, or raise the limits that `ulimit -a` shows"
    import traceback

    frames = traceback.extract_tb(error.__traceback__)[::-1][:FRAMES_SHOWN]
    trail = ", from ".join(f"{os.path.basename(frame.filename)}:{frame.lineno}" for frame in frames)
    return f"a fault in keysift itself: {type(error).__name__} at {trail} ({TRACEBACK_OPTION} shows more)"
