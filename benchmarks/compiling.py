#!/usr/bin/env python3
"""Times the build of each format's general kernel, from tracing to a loaded module, with no cache.

benchmarks/compiling.py cpu|cuda|opencl [FORMAT...]
"""

from __future__ import annotations

import contextlib
import os
import sys
import time

from keysift.attacks.words import words_batch
from keysift.backends import build, variants
from keysift.backends.machine import Machine
from keysift.formats.registry import built_in
from keysift.kernels.search import SearchSpec
from keysift.native.strings import Strings

if __name__ == "__main__":
    os.environ |= {"CUDA_CACHE_DISABLE": "1", "POCL_KERNEL_CACHE": "0"}
    machine = Machine()
    info = machine.devices([sys.argv[1]])[0]
    with contextlib.closing(machine.open(info)) as device:
        for format_ in list(map(built_in().get, sys.argv[2:])) or built_in().formats:
            spec = SearchSpec(format_, words_batch(Strings.of([]), format_.password_rules).general)
            variant, start = (
                variants.default_variant(info, format_.kernel_hints, variants.Overrides()),
                time.perf_counter(),
            )
            source, entries, _ = build.emit(spec.recipe, format_.kernel_hints, info, variant)
            device.load(device.compile(source, variant.target), entries)
            print(f"{time.perf_counter() - start:6.2f} s  {format_.name}, on {info}", flush=True)
