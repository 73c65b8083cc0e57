"""The keys that steer a job on a terminal."""

from __future__ import annotations

import contextlib
import os
import sys
import threading
from collections.abc import Callable, Iterator

HINT = "[s]tatus  [p]ause  [r]esume  [q]uit"


def available() -> bool:
    """Return whether keys can be read. A background job can't, as it would be stopped for touching the terminal."""
    try:
        return sys.platform != "win32" and os.isatty(0) and os.tcgetpgrp(0) == os.getpgrp()
    except OSError:
        return False


@contextlib.contextmanager
def listening(actions: dict[str, Callable[[], None]]) -> Iterator[None]:
    """Run the action of each key that is pressed during the block, and then restore the terminal."""
    import select
    import termios
    import tty

    def listen() -> None:
        with contextlib.suppress(OSError):
            while not over.is_set():
                if select.select([0], [], [], 0.2)[0] and not over.is_set():
                    if not (key := os.read(0, 1)):
                        return
                    actions.get(key.decode("latin-1").lower(), lambda: None)()

    over, saved = threading.Event(), termios.tcgetattr(0)
    tty.setcbreak(0)
    threading.Thread(target=listen, daemon=True).start()
    try:
        yield
    finally:
        over.set()
        with contextlib.suppress(termios.error):  # the terminal has hung up
            termios.tcsetattr(0, termios.TCSADRAIN, saved)
