"""Starts the command, both as `keysift` and as `python -m keysift`.

Nothing is imported before Ctrl-C is caught, so that it never prints a traceback.
"""

INTERRUPTED = 2  # as `Outcome.INTERRUPTED`


def run() -> None:
    """Run the command line, and end the process with its exit status."""
    try:
        _catch_interrupts()
        import gc

        gc.set_threshold(100_000)  # imports and tracing make many objects, and little garbage
        from .cli import main

        main.run()
    except KeyboardInterrupt:
        import os

        os._exit(INTERRUPTED)


def _catch_interrupts() -> None:
    """Make Ctrl-C end the process at once wherever a KeyboardInterrupt would not reach `main`.

    An import may print it or turn it into another error, and a finaliser prints it and goes on.
    """
    import os
    import signal
    import sys
    from types import FrameType

    def interrupt(_: int, frame: FrameType | None) -> None:
        while frame is not None:
            if frame.f_code.co_filename.startswith("<frozen importlib"):
                os._exit(INTERRUPTED)
            frame = frame.f_back
        raise KeyboardInterrupt

    def report_unraisable(unraisable: "sys.UnraisableHookArgs") -> None:
        if isinstance(unraisable.exc_value, KeyboardInterrupt):
            os._exit(INTERRUPTED)
        sys.__unraisablehook__(unraisable)

    sys.unraisablehook = report_unraisable
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)


if __name__ == "__main__":
    run()
