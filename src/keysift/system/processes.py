"""Child processes that a terminal's Ctrl-C doesn't reach, and that end with their parent."""

from __future__ import annotations

import contextlib
import os
import sys
import threading
import time
from typing import Any, BinaryIO

POLL_SECONDS = 0.2


def detached() -> dict[str, Any]:
    """Return the options of `Popen` that keep Ctrl-C for the parent, which then stops its children in good order."""
    if sys.platform == "win32":
        import subprocess

        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
    return {"start_new_session": True}


def take_standard_input() -> BinaryIO:
    """Return standard input, and leave an empty one to the rest of the process.

    On Windows, a library that looks at standard input as it loads would wait for any read that is under way.
    """
    taken = os.fdopen(os.dup(0), "rb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return taken


def exit_with(ancestor: int) -> None:
    """End this process once the one that started it has ended, even while the main thread is stuck in a driver."""

    def watch() -> None:
        try:
            _wait_for(ancestor)
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _wait_for(ancestor: int) -> None:
    # A launcher may stand between the two, as in a virtual environment on Windows, where no orphan gets a new parent.
    if sys.platform == "win32" or os.getppid() != ancestor:
        import psutil

        with contextlib.suppress(psutil.NoSuchProcess):
            psutil.Process(ancestor).wait()
    else:
        while os.getppid() == ancestor:
            time.sleep(POLL_SECONDS)
