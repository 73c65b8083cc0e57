"""Any OpenCL 1.2 device, through pyopencl. Runs in a device process."""

from __future__ import annotations

import contextlib
import itertools
import os
import time
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, Literal

# We keep our own cache, and PoCL must not compile again inside a launch, once for each work-group size.
os.environ["PYOPENCL_NO_CACHE"] = "1"
os.environ.setdefault("POCL_WORK_GROUP_SPECIALIZATION", "0")

import numpy as np
import pyopencl

from ..errors import BuildError, DeviceError, DeviceLost, OutOfMemory
from . import sensors
from .device import DeviceInfo, Entry, Loaded

cl: Any = pyopencl
NO_PLATFORM, NO_DEVICE = -1001, -1
NO_ROOM = frozenset({-4, -6, -61})  # allocation failure, out of host memory, invalid buffer size
OUT_OF_RESOURCES = -5  # some drivers' word for a failed allocation, and others' for a crashed kernel
THREADS_PER_GPU_UNIT = 1024
SOFTWARE_RENDERER = "Microsoft Basic Render Driver"  # it may call itself a GPU


@contextlib.contextmanager
def _device_errors(otherwise: type[DeviceError], no_room: frozenset[int] = NO_ROOM) -> Iterator[None]:
    """Turn pyopencl's errors into `OutOfMemory` for the codes in `no_room`, and into `otherwise` for the rest."""
    try:
        yield
    except cl.Error as error:
        raise (OutOfMemory if error.code in no_room else otherwise)(str(error)) from None


def _devices() -> list[Any]:
    def listed(query: Any) -> list[Any]:
        try:
            return list(query())
        except cl.Error as error:
            if error.code in (NO_PLATFORM, NO_DEVICE):
                return []
            raise DeviceError(str(error)) from None

    platforms: dict[object, list[Any]] = {}  # one that is registered twice is listed twice, with the same devices
    for platform in listed(cl.get_platforms):
        devices = listed(platform.get_devices)
        platforms.setdefault((platform.name, platform.version, *((each.name, _bus(each)) for each in devices)), devices)
    return [device for devices in platforms.values() for device in devices]


def _kind(device: Any) -> Literal["cpu", "gpu", "other"]:
    if device.type & cl.device_type.CPU:
        return "cpu"
    return "gpu" if device.type & cl.device_type.GPU and SOFTWARE_RENDERER not in device.name else "other"


def _bus(device: Any) -> str | None:
    """Return the device's PCI address, if its driver tells it."""
    with contextlib.suppress(cl.Error, AttributeError):
        if "cl_nv_device_attribute_query" in device.extensions:
            return _nvidia_address(f"{device.pci_domain_id_nv:04x}:{device.pci_bus_id_nv:02x}", device.pci_slot_id_nv)
        if "cl_amd_device_attribute_query" in device.extensions:
            place = device.topology_amd
            return f"0000:{place.bus & 0xFF:02x}:{place.device:02x}.{place.function}"
    return None


def _nvidia_address(bus: str, slot: int) -> str:
    """Return a card's PCI address. Some drivers give device and function as the slot, and others the device alone."""
    together, alone = f"{bus}:{slot // 8:02x}.{slot % 8}", f"{bus}:{slot:02x}.0"
    return alone if together != alone and not sensors.is_nvidia(together) and sensors.is_nvidia(alone) else together


def _watchdog(device: Any) -> bool:
    """Return whether a long launch may be killed.

    Only NVIDIA's driver says; any other card may be driving a display.
    """
    if "cl_nv_device_attribute_query" in device.extensions:
        return bool(device.kernel_exec_timeout_nv)
    return bool(device.type & cl.device_type.GPU)


def _capability(device: Any) -> dict[str, str]:
    if "cl_nv_device_attribute_query" not in device.extensions or "NVIDIA" not in device.platform.name:
        return {}
    return {"compute capability": f"{device.compute_capability_major_nv}.{device.compute_capability_minor_nv}"}


def describe() -> list[DeviceInfo]:
    return [
        DeviceInfo(
            "opencl",
            index,
            name=device.name.strip(),
            kind=_kind(device),
            driver=f"{device.platform.name.strip()} {device.driver_version.strip()}",
            targets=("optimised", "unoptimised") if device.compiler_available and device.endian_little else (),
            units=device.max_compute_units,
            memory=device.global_mem_size,
            largest_buffer=device.max_mem_alloc_size,
            shared_memory=max(device.local_mem_size - 1024, 0),
            largest_work_group=min(device.max_work_group_size, device.max_work_item_sizes[0]),
            watchdog=_watchdog(device),
            bus=_bus(device),
            details={
                "vendor": device.vendor,
                "platform": device.platform.version,
                "language": device.opencl_c_version,
                "clock": f"{device.max_clock_frequency} MHz",
                "preferred vector width": str(device.preferred_vector_width_int),
                "extensions": " ".join(device.extensions.split()),
            }
            | _capability(device),
        )
        for index, device in enumerate(_devices())
    ]


def open_device(info: DeviceInfo) -> OpenclDevice:
    with _device_errors(DeviceError):
        return OpenclDevice(info)


class OpenclDevice:
    """The `Device` for one OpenCL device, with a context and a queue of its own."""

    def __init__(self, info: DeviceInfo) -> None:
        warnings.simplefilter("ignore", cl.CompilerWarning)
        self._info, self._device = info, _devices()[info.index]
        self._context = cl.Context([self._device])
        self._queue = cl.CommandQueue(self._context)
        self._kernels: list[tuple[Any, Entry]] = []
        self._buffers: dict[int, Any] = {}
        self._handles = itertools.count()

    def _build(self, program: Any, options: list[str]) -> Any:
        # Program.build would add pyopencl's own include path, which breaks some drivers when it has spaces.
        inner = program._get_prg()
        try:
            inner._build(options=" ".join(options).encode(), devices=[self._device])
        except cl.Error as error:
            log = inner.get_build_info(self._device, cl.program_build_info.LOG)
            raise BuildError(f"the driver refused a kernel: {error}", log) from None
        return inner

    def compile(self, source: str, target: str) -> bytes:
        options = ["-cl-std=CL1.2", *(["-cl-opt-disable"] if target == "unoptimised" else [])]
        with _device_errors(BuildError):
            return bytes(self._build(cl.Program(self._context, source), options).get_info(cl.program_info.BINARIES)[0])

    def load(self, binary: bytes, entries: Sequence[Entry]) -> list[Loaded]:
        loaded = []
        with _device_errors(BuildError):
            program = self._build(cl.Program(self._context, [self._device], [binary]), [])
            for entry in entries:
                kernel = cl.Kernel(program, entry.name)
                largest = kernel.get_work_group_info(cl.kernel_work_group_info.WORK_GROUP_SIZE, self._device)
                per_unit = THREADS_PER_GPU_UNIT // entry.threads if self._info.kind == "gpu" else 1
                if entry.whole_work_group:
                    per_unit = min(per_unit, 6)
                loaded.append(Loaded(len(self._kernels), per_unit * self._info.units, largest))
                self._kernels.append((kernel, entry))
                # Drivers put off some of their compiling until the first launch.
                no_buffers, zeros = [-1] * len(entry.buffers), [0] * len(entry.scalars)
                self.launch(loaded[-1].handle, range(0), entry.threads, no_buffers, zeros)
        return loaded

    def allocate(self, size: int) -> int:
        with _device_errors(DeviceError, NO_ROOM | {OUT_OF_RESOURCES}):
            buffer = cl.Buffer(self._context, cl.mem_flags.READ_WRITE, size)
            cl.enqueue_copy(self._queue, buffer, bytes(1), dst_offset=size - 1)  # only its first use places it
        handle = next(self._handles)
        self._buffers[handle] = buffer
        return handle

    def free(self, buffer: int) -> None:
        self._buffers.pop(buffer).release()

    def write(self, buffer: int, data: Any) -> None:
        with _device_errors(DeviceLost):
            cl.enqueue_copy(self._queue, self._buffers[buffer], data)

    def read(self, buffer: int, size: int) -> bytes:
        self.read_into(buffer, data := bytearray(size))
        return bytes(data)

    def read_into(self, buffer: int, data: Any) -> None:
        with _device_errors(DeviceLost):
            cl.enqueue_copy(self._queue, data, self._buffers[buffer])

    def launch(
        self, kernel: int, groups: range, work_group: int, buffers: Sequence[int], scalars: Sequence[int]
    ) -> float:
        function, entry = self._kernels[kernel]
        types = (np.uint64 if bits == 64 else np.uint32 for _, bits in entry.scalars)
        numbers = [type_(value) for type_, value in zip(types, scalars, strict=True)]
        arguments = [np.uint32(groups.start), np.uint32(len(groups)), *map(self._buffers.get, buffers), *numbers]
        size = max(-(-len(groups) * entry.threads // work_group), 1) * work_group
        with _device_errors(DeviceLost):
            for position, argument in enumerate(arguments):
                function.set_arg(position, argument)
            start = time.perf_counter()
            cl.enqueue_nd_range_kernel(self._queue, function, (size,), (work_group,)).wait()
            return time.perf_counter() - start

    def close(self) -> None:
        """Do nothing. The context ends with the process."""
