"""Runs `keysift`, and logs each find with its time, its guesses and its step.

    traced_audit.py LOG cpu|wall ARGUMENT...

It works with the source of the first release too. A find counts at the end of its tile, in the order of dealing.
"""

import importlib
import importlib.util
import json
import runpy
import sys
import threading
import time
from typing import Any


def scheduler_class() -> Any:
    if importlib.util.find_spec("keysift.auditing.scheduling"):
        return importlib.import_module("keysift.auditing.scheduling.scheduler").AuditScheduler
    return importlib.import_module("keysift.auditing.dealer").Dealer


def main() -> None:
    log_path, clock = sys.argv[1:3]
    del sys.argv[1:3]
    if clock == "cpu":
        time.monotonic = time.perf_counter = time.process_time
    began, log = time.monotonic(), open(log_path, "w", buffering=1)  # noqa: SIM115 (the command ends the process)
    scheduler, crack = scheduler_class(), importlib.import_module("keysift.auditing.result").Crack
    take, recording, make_crack = scheduler.take, scheduler.recording, crack.__init__
    thread, lock, ends, dealt = threading.local(), threading.Lock(), {}, [0]

    def traced_take(self: Any, *arguments: Any, **options: Any) -> Any:
        if (tile := take(self, *arguments, **options)) is not None:
            with lock:
                ends[tile.part, tile.box] = dealt[0] = dealt[0] + tile.box.candidates
                print(json.dumps([time.monotonic() - began, dealt[0], None]), file=log)
        return tile

    def traced_recording(self: Any, tile: Any) -> None:
        thread.tile = tile.part, tile.box
        recording(self, tile)

    def traced_crack(self: Any, *arguments: Any, **options: Any) -> None:
        make_crack(self, *arguments, **options)
        with lock:
            print(
                json.dumps([time.monotonic() - began, ends.get(getattr(thread, "tile", None), 0), self.step]), file=log
            )

    scheduler.take, scheduler.recording, crack.__init__ = traced_take, traced_recording, traced_crack
    runpy.run_module("keysift", run_name="__main__")


if __name__ == "__main__":
    main()
