"""The host's own cores, through llvmlite. Kernels run on threads, without the GIL."""

from __future__ import annotations

import ctypes
import functools
import itertools
import time
import weakref
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import llvmlite.binding as llvm
import numpy as np
from numpy.typing import NDArray

from ..errors import BuildError, DeviceError, OutOfMemory
from . import host
from .device import DeviceInfo, Entry, Loaded

KERNEL = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p)
ALIGNMENT = 64


@functools.cache
def _host() -> tuple[str, str]:
    """Return this processor's name and features, as LLVM spells them."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # on some systems LLVM can't ask, and the processor's name implies them
        features = ""
    return llvm.get_host_cpu_name(), features


def _machine(target: str) -> Any:
    name, features = _host()
    cpu, features = (name, features) if target == name else (target, "")
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(cpu, features, opt=2, jit=True)


@functools.cache
def describe() -> list[DeviceInfo]:
    name, features = _host()
    present = {feature[1:] for feature in features.split(",") if feature.startswith("+")}
    x86 = llvm.get_process_triple().startswith("x86")
    bits, kind = (128, "SSE2" if x86 else "NEON")
    for feature, size, title in (("avx2", 256, "AVX2"), ("avx512f", 512, "AVX-512")):
        if feature in present:
            bits, kind = size, title
    memory = host.usable_memory()
    return [
        DeviceInfo(
            "cpu",
            index=0,
            name=host.processor_name() or name,
            kind="cpu",
            driver=f"LLVM {'.'.join(map(str, llvm.llvm_version_info))}",
            targets=(name, "x86-64" if x86 else "generic"),
            units=host.usable_cores(),
            memory=memory,
            largest_buffer=memory,
            vector_bits=bits,
            details={"vectors": kind, "features": " ".join(sorted(present))},
        )
    ]


def open_device(info: DeviceInfo) -> CpuDevice:
    return CpuDevice(info.units)


def compile_object(source: str, target: str) -> bytes:
    """Compile LLVM IR to object code."""
    machine = _machine(target)
    try:
        module = llvm.parse_assembly(source, llvm.create_context())
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        module.verify()
    except RuntimeError as error:
        raise BuildError("LLVM refused a kernel", str(error)) from None
    # We have hoisted, merged and ordered the code already. LLVM's full pipeline would take longer, and reorder sums.
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
    passes = llvm.create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.add_instruction_combine_pass()
    passes.add_simplify_cfg_pass()
    passes.add_loop_rotate_pass()
    passes.add_aggressive_instcombine_pass()
    passes.run(module, builder)
    return bytes(machine.emit_object(module))


class _Code:
    """The owner of loaded code. It frees the engine before its context, since the cycle collector keeps to no order."""

    def __init__(self, engine: Any, context: Any) -> None:
        weakref.finalize(self, lambda: (engine.close(), context.close())).atexit = False


def load_object(binary: bytes, names: Sequence[str]) -> list[Callable[[int, int], None]]:
    """Load object code, and return its functions.

    Each takes the addresses of its arguments and of the group counter.
    """
    context = llvm.create_context()
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly("", context), _machine(_host()[0]))
    owner = _Code(engine, context)
    engine.add_object_file(llvm.ObjectFileRef.from_data(binary))
    engine.finalize_object()
    functions: list[Any] = [KERNEL(engine.get_function_address(name)) for name in names]
    for function in functions:
        function.owner = owner
    return functions


class CpuDevice:
    """The `Device` that runs kernels on a pool of this process's threads."""

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self._pool = ThreadPoolExecutor(max(threads - 1, 1), "keysift-cpu")
        self._kernels: list[Callable[[int, int], None]] = []
        self._buffers: dict[int, NDArray[np.uint8]] = {}
        self._handles = itertools.count()

    def compile(self, source: str, target: str) -> bytes:
        return compile_object(source, target)

    def load(self, binary: bytes, entries: Sequence[Entry]) -> list[Loaded]:
        first = len(self._kernels)
        self._kernels += load_object(binary, [entry.name for entry in entries])
        return [Loaded(first + i, self.threads, 1) for i in range(len(entries))]

    def allocate(self, size: int) -> int:
        try:
            block = np.empty(size + ALIGNMENT, np.uint8)
        except MemoryError:
            raise OutOfMemory(f"no room for {size} bytes") from None
        handle = next(self._handles)
        self._buffers[handle] = block[-block.ctypes.data % ALIGNMENT :][:size]
        return handle

    def free(self, buffer: int) -> None:
        del self._buffers[buffer]

    def write(self, buffer: int, data: NDArray[Any]) -> None:
        self._buffers[buffer][: data.nbytes] = data.reshape(-1).view(np.uint8)

    def read(self, buffer: int, size: int) -> bytes:
        return self._buffers[buffer][:size].tobytes()

    def launch(
        self, kernel: int, groups: range, work_group: int, buffers: Sequence[int], scalars: Sequence[int]
    ) -> float:
        threads = min(self.threads, len(groups))
        share = max(len(groups) // (64 * self.threads), 1)
        arrays = [self._buffers[buffer] for buffer in buffers]  # held, in case another thread closes the device
        addresses = [array.ctypes.data for array in arrays]
        arguments = np.array([groups.start, len(groups), share, *addresses, *scalars], np.uint64)
        counter = np.zeros(1, np.uint32)
        call = functools.partial(self._kernels[kernel], arguments.ctypes.data, counter.ctypes.data)
        start = time.perf_counter()
        try:
            others = [self._pool.submit(call) for _ in range(threads - 1)]
        except RuntimeError:
            self._pool.shutdown(cancel_futures=True)  # no call may outlive its arguments
            raise DeviceError(f"the system refuses {self.threads} threads; lower --threads") from None
        call()
        for other in others:
            other.result()
        return time.perf_counter() - start

    def close(self) -> None:
        self._pool.shutdown()
        self._buffers.clear()
