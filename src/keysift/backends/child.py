"""The inside of a `ChildProcess`: it runs the calls that it reads from standard input."""

from __future__ import annotations

import importlib
import os
import pickle
from typing import Any

from ..errors import DeviceError
from ..system.processes import exit_with, take_standard_input
from .shared_memory import Staging


def serve(module: str, parent: int, shared: int | None = None) -> None:
    """Answer the parent's calls to `module`, and after a back end's `open_device` those to the device.

    `shared` is the descriptor of the memory that the two processes share.
    """
    staging: Any = None if shared is None else Staging(shared)
    requests, replies = take_standard_input(), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a driver prints stays out of the replies
    exit_with(parent)
    callee: Any = None
    while True:
        try:
            staged, method, arguments, peek = pickle.load(requests)
        except EOFError:
            return
        try:
            callee = callee or importlib.import_module(module)
            for buffer, place in staged:
                callee.write(buffer, staging[place])
            if method == "read_into":  # the shared memory, at this place
                arguments = arguments[0], staging[arguments[1]]
            result = getattr(callee, method)(*arguments)
            if peek is not None:
                result = result, callee.read(*peek)
            if method == "open_device":
                callee, result = result, None
        except DeviceError as error:
            result = error
        except Exception as error:  # a missing library, most often
            result = DeviceError(f"{type(error).__name__}: {error}")
        pickle.dump(result, replies, pickle.HIGHEST_PROTOCOL)
        replies.flush()
