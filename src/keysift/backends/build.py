"""Takes programs through the passes, an emitter and a device's compiler, or finds the result in the cache."""

from __future__ import annotations

import dataclasses
import json
import re
import tempfile
import threading
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..compiler.ir import Program, interface
from ..compiler.stages import inlining_long_loops
from ..errors import BuildError
from ..paths import cache_folder, replace_file
from . import cache
from .device import Device, DeviceInfo, Entry
from .variants import WARP, KernelHints, Variant, has_multiply_pipe, power_of_two_within

# Given the lanes in a group, a recipe traces its programs, and says what their user must know about them.
Recipe = Callable[[int], tuple[list[Program], dict[str, int]]]

# Each key's lock guards the compiling of its module.
_building: weakref.WeakValueDictionary[str, threading.Lock] = weakref.WeakValueDictionary()


@dataclass(frozen=True)
class Module:
    """Compiled kernels, with their entry points and the facts of their recipe."""

    entries: list[Entry]
    facts: dict[str, int]
    binary: bytes


def emit(
    recipe: Recipe, kernel_hints: KernelHints, info: DeviceInfo, variant: Variant
) -> tuple[str, list[Entry], dict[str, int]]:
    """Return the source text, its kernels, and the recipe's facts."""
    from ..compiler import dialects, emit_c, emit_llvm
    from ..compiler.banked import banked_table
    from ..compiler.instructions import offering
    from ..compiler.passes import Lowering, lower

    if info.backend == "cpu":
        vector = 1 if kernel_hints.scalar else variant.width & -variant.width  # always a power of two
        features = info.details["features"].split() if variant.target == info.targets[0] else []
        avx512 = info.vector_bits == 512 and variant.target == info.targets[0]
        aes = {"aes", "sse2"} <= set(features) and vector >= 4
        with offering(aes=aes, vectors=vector > 1, gates=avx512 and 32 * vector >= 512):
            programs, facts = recipe(variant.width)
        programs = lower(programs, Lowering(vector, variant.width // vector))
        aes_bits = info.vector_bits if "vaes" in features else 128
        source = emit_llvm.emit_llvm(programs, avx512=avx512, aes_bits=aes_bits)
        needs = [(False, 0)] * len(programs)
    else:
        opencl = dialects.OPENCL_PTX if has_multiply_pipe(info) else dialects.OPENCL
        dialect = dialects.CUDA if info.backend == "cuda" else opencl
        room = info.shared_memory // max(kernel_hints.shared_bytes * variant.width, 1)
        threads = (
            variant.team if kernel_hints.team else power_of_two_within(WARP, info.largest_work_group, room or WARP)
        )
        # PoCL compiles a kernel's body three times, a function once.
        # OpenCL keeps tables in constant memory, which serves one address at a time.
        offers = offering(aes=False, tables=info.backend == "cuda", gates=dialect is not dialects.OPENCL)
        with inlining_long_loops(info.kind != "cpu"), offers:
            programs, facts = recipe(threads * variant.width)
        programs = lower(programs, Lowering(threads, variant.width, lockstep=False, balance=variant.balance))
        banked = banked_table(programs, info.shared_memory) if kernel_hints.banked and dialect.banks else None
        source = emit_c.emit_c(programs, dialect, use_shared=room > 0, resident=kernel_hints.resident, banked=banked)
        needs = [
            (emit_c.needs_whole_work_group(program, dialect), emit_c.pooled_bytes(program, dialect) if room else 0)
            for program in programs
        ]
    entries = []
    for program, (whole, pooled) in zip(programs, needs, strict=True):
        buffers, scalars = interface(program)
        entries.append(Entry(program.name, tuple(buffers), tuple(scalars.items()), program.lanes, whole, pooled))
    return source, entries, facts


def module_key(identity: object, info: DeviceInfo, variant: Variant) -> str:
    """Return a module's key in the cache.

    `identity` must tell apart, by its `repr`, any two recipes that trace differently.
    """
    machine = (info.backend, info.kind, info.name, info.driver, info.shared_memory, info.largest_work_group)
    return cache.key_of(identity, machine, variant.width, variant.target, variant.balance, variant.team)


def cached(key: str) -> Module | None:
    """Return the module that the cache holds under this key, if any."""
    if (data := cache.get(key)) is None:
        return None
    head, _, binary = data.partition(b"\n")
    entries, facts = json.loads(head)
    return Module([Entry(n, tuple(b), tuple(map(tuple, s)), *rest) for n, b, s, *rest in entries], facts, binary)


def build(
    key: str, recipe: Recipe, kernel_hints: KernelHints, device: Device, info: DeviceInfo, variant: Variant
) -> Module:
    """Return the recipe's module from the cache, or else compile it and store it there.

    If another thread is compiling the same module, this one waits for it.
    """
    with _building.setdefault(key, threading.Lock()):
        return cached(key) or _compile(key, recipe, kernel_hints, device, info, variant)


def _compile(
    key: str, recipe: Recipe, kernel_hints: KernelHints, device: Device, info: DeviceInfo, variant: Variant
) -> Module:
    source, entries, facts = emit(recipe, kernel_hints, info, variant)
    try:
        binary = device.compile(source, variant.target)
    except BuildError as error:
        lines = error.log.splitlines()
        first = next((line for line in lines if re.search(r"(?i)\berror\b", line)), lines[0] if lines else error)
        message = f"a kernel didn't build for {info}, driver {info.driver}: {str(first).strip()}"
        raise BuildError(message + _save_failure(key, source, error.log or str(error)), error.log) from None
    cache.put(key, json.dumps([[dataclasses.astuple(entry) for entry in entries], facts]).encode() + b"\n" + binary)
    return Module(entries, facts, binary)


def _save_failure(key: str, source: str, log: str) -> str:
    for in_cache in (True, False):
        try:
            place = cache_folder() / "failed" / key[:12] if in_cache else Path(tempfile.mkdtemp(prefix="keysift-"))
            replace_file(place / "source.txt", source.encode())
            replace_file(place / "log.txt", log.encode(errors="replace"))
        except OSError:
            continue
        return f" (source and log are in {place})"
    return ""
