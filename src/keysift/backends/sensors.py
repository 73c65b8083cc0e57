"""Reads a device's temperature, from NVML or Linux's hwmon. It never changes a setting."""

from __future__ import annotations

import contextlib
import functools
import importlib.util
import sys
from collections.abc import Callable
from pathlib import Path

from .device import DeviceInfo
from .host import read_text

PROCESSOR_SENSORS = ("coretemp", "k10temp", "zenpower", "cpu_thermal")
NVML_READERS = ("nvmlDeviceGetTemperatureV", "nvmlDeviceGetTemperature")  # older drivers have only the second


def temperature(info: DeviceInfo, sysfs: Path = Path("/sys")) -> int | None:
    """Return the device's temperature in degrees Celsius, or None if no sensor gives it."""
    if info.bus and (read := _nvml(info.bus)) is not None:
        return read()
    if info.bus:
        folders = list(sysfs.glob(f"bus/pci/devices/{info.bus}/hwmon/hwmon*"))
    elif info.kind == "cpu":
        folders = [f for f in sysfs.glob("class/hwmon/hwmon*") if read_text(f / "name").strip() in PROCESSOR_SENSORS]
    else:
        return None
    readings = [read_text(folder / "temp1_input").strip() for folder in folders]
    return max((int(reading) // 1000 for reading in readings if reading.isdigit()), default=None)


def why_unread(info: DeviceInfo) -> str:
    """Return why a device has given no temperature."""
    if info.kind != "cpu" and not info.bus:
        return "its driver gives no PCI address"
    if info.backend == "cuda" or "NVIDIA" in info.driver:
        return "NVML gives none" if importlib.util.find_spec("pynvml") else "nvidia-ml-py is not installed"
    return "hwmon has no sensor for it" if sys.platform == "linux" else "on this system, only NVIDIA's sensors are read"


def is_nvidia(bus: str) -> bool:
    """Return whether NVML knows a card at this PCI address."""
    return _nvml(bus) is not None


@functools.cache
def _nvml(bus: str) -> Callable[[], int | None] | None:
    """Return a function that reads this card's temperature, or None if NVML doesn't know the card."""
    try:
        import pynvml
    except ImportError:
        return None
    try:
        pynvml.nvmlInit()
        card = pynvml.nvmlDeviceGetHandleByPciBusId(bus)
    except pynvml.NVMLError:
        return None

    def read() -> int | None:
        for name in NVML_READERS:
            with contextlib.suppress(AttributeError, pynvml.NVMLError):
                return int(getattr(pynvml, name)(card, pynvml.NVML_TEMPERATURE_GPU))
        return None

    return read
