"""The user's shell and terminal, for the commands and keys that keysift suggests."""

from __future__ import annotations

import sys

END_OF_INPUT = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"


def quoted(word: str) -> str:
    """Return a word as it must be typed in a command: for cmd.exe on Windows, and for a POSIX shell elsewhere."""
    if sys.platform == "win32":
        from mslex import quote
    else:
        from shlex import quote
    return quote(word)
