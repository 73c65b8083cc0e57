"""NVIDIA cards, through the driver and NVRTC. Runs in a device process; `compile_source` needs no card."""

from __future__ import annotations

import ctypes
import time
from collections.abc import Sequence
from typing import Any

from cuda.bindings import driver, nvrtc

from ..errors import BuildError, DeviceError, DeviceLost, OutOfMemory
from .device import DeviceInfo, Entry, Loaded
from .variants import WARP

# After these, the context is dead, and only a new process gets another.
FATAL = frozenset({226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911, 999})
OUT_OF_MEMORY, NO_DEVICE = 2, 100
WORTH_PINNING = 1 << 27  # bytes written


def _check(result: tuple[Any, ...]) -> Any:
    """Return the values of a driver or NVRTC call, or raise the error that its status stands for."""
    status, *values = result
    if int(status):
        message = f"{status.name} ({int(status)})"
        if isinstance(status, driver.CUresult) and int(status) == OUT_OF_MEMORY:
            raise OutOfMemory(message)
        raise (DeviceLost if int(status) in FATAL else DeviceError)(message)
    return values[0] if len(values) == 1 else values


def architectures() -> list[int]:
    """Return the architectures that this NVRTC can compile for, oldest first."""
    return sorted(_check(nvrtc.nvrtcGetSupportedArchs()))


def targets_for(card: int, known: Sequence[int]) -> tuple[str, ...]:
    """Return the targets to compile for, best first.

    Machine code for the card, or for the nearest older one of its generation, comes before PTX, which the driver
    finishes.
    """
    older = [arch for arch in known if arch <= card]
    if not older:
        return ()
    machine_code = [f"sm_{older[-1]}"] if older[-1] // 10 == card // 10 else []
    return tuple(dict.fromkeys([*machine_code, f"compute_{older[-1]}", f"compute_{older[0]}"]))


def compile_source(source: str, target: str) -> bytes:
    """Compile CUDA C to a cubin for an `sm_` target, or to PTX for a `compute_` one."""
    program = _check(nvrtc.nvrtcCreateProgram(source.encode(), b"kernel.cu", 0, [], []))
    try:
        options = [f"--gpu-architecture={target}".encode(), b"--disable-warnings"]
        (status,) = nvrtc.nvrtcCompileProgram(program, len(options), options)
        if int(status):
            log = bytearray(_check(nvrtc.nvrtcGetProgramLogSize(program)))
            _check(nvrtc.nvrtcGetProgramLog(program, log))
            raise BuildError(status.name, log.rstrip(b"\0").decode(errors="replace"))
        kind = "CUBIN" if target.startswith("sm_") else "PTX"
        binary = bytearray(_check(getattr(nvrtc, f"nvrtcGet{kind}Size")(program)))
        _check(getattr(nvrtc, f"nvrtcGet{kind}")(program, binary))
        return bytes(binary)
    finally:
        nvrtc.nvrtcDestroyProgram(program)


def _attribute(card: Any, name: str) -> int:
    attribute = getattr(driver.CUdevice_attribute, f"CU_DEVICE_ATTRIBUTE_{name}")
    return int(_check(driver.cuDeviceGetAttribute(attribute, card)))


def describe() -> list[DeviceInfo]:
    if int((started := driver.cuInit(0))[0]) == NO_DEVICE:
        return []
    _check(started)
    version = _check(driver.cuDriverGetVersion())
    software = "CUDA {}.{}, NVRTC {}.{}".format(version // 1000, version % 1000 // 10, *_check(nvrtc.nvrtcVersion()))
    devices = []
    for index in range(_check(driver.cuDeviceGetCount())):
        card = _check(driver.cuDeviceGet(index))
        major, minor = (_attribute(card, f"COMPUTE_CAPABILITY_{part}") for part in ("MAJOR", "MINOR"))
        domain, bus, slot = (_attribute(card, f"PCI_{part}_ID") for part in ("DOMAIN", "BUS", "DEVICE"))
        memory = int(_check(driver.cuDeviceTotalMem(card)))
        info = DeviceInfo(
            "cuda",
            index,
            name=_check(driver.cuDeviceGetName(256, card)).split(b"\0")[0].decode(errors="replace"),
            kind="gpu",
            driver=software,
            targets=targets_for(10 * major + minor, architectures()),
            units=_attribute(card, "MULTIPROCESSOR_COUNT"),
            memory=memory,
            largest_buffer=memory,
            shared_memory=_attribute(card, "MAX_SHARED_MEMORY_PER_BLOCK"),
            largest_work_group=_attribute(card, "MAX_THREADS_PER_BLOCK"),
            watchdog=bool(_attribute(card, "KERNEL_EXEC_TIMEOUT")),
            bus=f"{domain:04x}:{bus:02x}:{slot:02x}.0",
            details={
                "compute capability": f"{major}.{minor}",
                "clock": f"{_attribute(card, 'CLOCK_RATE') // 1000} MHz",
            },
        )
        devices.append(info)
    return devices


def open_device(info: DeviceInfo) -> CudaDevice:
    return CudaDevice(info)


class CudaDevice:
    """The `Device` for one card, through CUDA's driver API."""

    def __init__(self, info: DeviceInfo) -> None:
        self._info = info
        self._kernels: list[tuple[Any, Entry]] = []
        self._packings: dict[int, dict[int, int]] = {}  # for pooled kernels: the fill, by the groups in a work-group
        self._started, self._staged = False, 0

    def _start(self) -> None:
        """Create the context at its first use, so that a process that only compiles takes nothing of the card."""
        if not self._started:
            _check(driver.cuInit(0))
            card = _check(driver.cuDeviceGet(self._info.index))
            _check(driver.cuDevicePrimaryCtxSetFlags(card, driver.CUctx_flags.CU_CTX_SCHED_BLOCKING_SYNC))
            _check(driver.cuCtxSetCurrent(_check(driver.cuDevicePrimaryCtxRetain(card))))
            self._started = True

    def compile(self, source: str, target: str) -> bytes:
        return compile_source(source, target)

    def load(self, binary: bytes, entries: Sequence[Entry]) -> list[Loaded]:
        self._start()
        try:
            module = _check(driver.cuModuleLoadData(binary))
        except (OutOfMemory, DeviceLost):
            raise
        except DeviceError as error:
            raise BuildError(f"the driver refused a kernel: {error}") from None
        loaded = []
        for entry in entries:
            function = _check(driver.cuModuleGetFunction(module, entry.name.encode()))
            limit = driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK
            largest = int(_check(driver.cuFuncGetAttribute(limit, function)))
            usual = entry.threads if entry.whole_work_group else min(128, largest)
            if entry.pooled_bytes:
                self._packings[len(self._kernels)] = packings = self._fills_by_packing(function, entry, largest)
                fills = {usual: max(packings.values())}
            else:
                fills = {size: self._fill(function, entry, size) for size in {usual, *range(32, largest + 1, 32)}}
            loaded.append(Loaded(len(self._kernels), fills[usual], largest, fills))
            self._kernels.append((function, entry))
        return loaded

    def _fill(self, function: Any, entry: Entry, work_group: int) -> int:
        """Return how many groups the card runs at once with this size of work-group."""
        blocks = int(_check(driver.cuOccupancyMaxActiveBlocksPerMultiprocessor(function, work_group, 0)))
        return max(blocks * work_group // entry.threads, 1) * self._info.units

    def _fills_by_packing(self, function: Any, entry: Entry, largest: int) -> dict[int, int]:
        """Return how many groups the card runs at once, for each number of them that a work-group can hold."""
        card = _check(driver.cuDeviceGet(self._info.index))
        room = max(_attribute(card, "MAX_SHARED_MEMORY_PER_BLOCK_OPTIN"), self._info.shared_memory)
        limit = driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
        _check(driver.cuFuncSetAttribute(function, limit, room))
        fills, occupancy = {}, driver.cuOccupancyMaxActiveBlocksPerMultiprocessor
        for count in range(1, max(min(room // entry.pooled_bytes, largest // WARP), 1) + 1):
            blocks = int(_check(occupancy(function, count * WARP, count * entry.pooled_bytes)))
            fills[count] = max(blocks * count, 1) * self._info.units
        return fills

    def allocate(self, size: int) -> int:
        self._start()
        return int(_check(driver.cuMemAlloc(size)))

    def free(self, buffer: int) -> None:
        _check(driver.cuMemFree(buffer))

    def write(self, buffer: int, data: Any) -> None:
        if isinstance(data, memoryview):  # of the memory that we share with the parent
            before, self._staged = self._staged, self._staged + data.nbytes
            if before < WORTH_PINNING <= self._staged:  # copies are then several times as fast; a refusal is harmless
                driver.cuMemHostRegister(whole := memoryview(data.obj), whole.nbytes, 0)
        _check(driver.cuMemcpyHtoD(buffer, memoryview(data), data.nbytes))

    def read(self, buffer: int, size: int) -> bytes:
        self.read_into(buffer, data := bytearray(size))
        return bytes(data)

    def read_into(self, buffer: int, data: Any) -> None:
        _check(driver.cuMemcpyDtoH(data, buffer, len(data)))

    def launch(
        self, kernel: int, groups: range, work_group: int, buffers: Sequence[int], scalars: Sequence[int]
    ) -> float:
        function, entry = self._kernels[kernel]
        types: list[Any] = [ctypes.c_uint32] * 2 + [ctypes.c_void_p] * len(buffers)
        types += [ctypes.c_uint64 if bits == 64 else ctypes.c_uint32 for _, bits in entry.scalars]
        arguments = ((groups.start, len(groups), *buffers, *scalars), tuple(types))
        work_group += -work_group % entry.threads  # a kernel counts on each group lying within one warp
        blocks, pooled = max(-(-len(groups) * entry.threads // work_group), 1), 0
        if fills := self._packings.get(kernel):  # the smallest work-groups that run the most groups at once
            count = max(fills, key=lambda count: min(fills[count], len(groups)))
            blocks, work_group, pooled = max(-(-len(groups) // count), 1), count * WARP, count * entry.pooled_bytes
        start = time.perf_counter()
        _check(driver.cuLaunchKernel(function, blocks, 1, 1, work_group, 1, 1, pooled, 0, arguments, 0))
        _check(driver.cuStreamSynchronize(0))
        return time.perf_counter() - start

    def close(self) -> None:
        """Do nothing. The context ends with the process."""
