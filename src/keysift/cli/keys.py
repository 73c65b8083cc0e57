"""The keys that steer a job on a terminal."""

from __future__ import annotations

import contextlib
import os
import sys
import threading
from collections.abc import Callable, Iterator

HINT = "[s]tatus  [p]ause  [r]esume  [q]uit"
POLL_SECONDS = 0.1


def available() -> bool:
    """Return whether keys can be read. A background job can't, as it would be stopped for touching the terminal."""
    if sys.platform == "win32":
        return os.isatty(0)
    try:
        return os.isatty(0) and os.tcgetpgrp(0) == os.getpgrp()
    except OSError:
        return False


@contextlib.contextmanager
def listening(actions: dict[str, Callable[[], None]]) -> Iterator[None]:
    """Run the action of each key that is pressed during the block, and then restore the terminal."""

    def listen(next_key: Callable[[], bytes | None]) -> None:
        with contextlib.suppress(OSError):
            while not over.is_set() and (key := next_key()) != b"":
                if key is not None:
                    actions.get(key.decode("latin-1").lower(), lambda: None)()

    over = threading.Event()
    with _keyboard(over) as next_key:
        threading.Thread(target=listen, args=(next_key,), daemon=True).start()
        try:
            yield
        finally:
            over.set()


@contextlib.contextmanager
def _keyboard(over: threading.Event) -> Iterator[Callable[[], bytes | None]]:
    """Yield a function that waits briefly for a key. It gives None if there was none, and b"" if there will be none."""
    if sys.platform == "win32":
        import msvcrt

        def next_key() -> bytes | None:
            if over.wait(POLL_SECONDS) or not msvcrt.kbhit():
                return None
            key = msvcrt.getch()
            return key + msvcrt.getch() if key in b"\x00\xe0" else key  # an arrow's second byte would read as a letter

        yield next_key
    else:
        import select
        import termios
        import tty

        saved = termios.tcgetattr(0)
        tty.setcbreak(0)
        try:
            yield lambda: os.read(0, 1) if select.select([0], [], [], POLL_SECONDS)[0] and not over.is_set() else None
        finally:
            with contextlib.suppress(termios.error):  # the terminal has hung up
                termios.tcsetattr(0, termios.TCSADRAIN, saved)
