"""Starts one of keysift's functions in a new Python process."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from typing import Any

from ..system.processes import detached

BOOTSTRAP = (
    "import json, pkgutil, sys; sys.path[:], name, arguments = json.loads(sys.argv[1]); "
    "pkgutil.resolve_name(name)(*arguments)"
)


def spawn(function: str, *arguments: object, **options: Any) -> subprocess.Popen[bytes]:
    """Call `function`, given as `module:name`, in a new process whose standard input and output are pipes.

    `options` go to `Popen`.
    """
    path = [entry for entry in sys.path if isinstance(entry, str)]  # imports pass over anything else
    return subprocess.Popen(
        [sys.executable, "-P", "-c", BOOTSTRAP, json.dumps([path, function, arguments])],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        **detached(),
        **options,
    )
