"""Reads a device's temperature, from NVML or Linux's hwmon. It never changes a setting."""

from __future__ import annotations

import functools
from collections.abc import Callable
from pathlib import Path

from .device import DeviceInfo
from .host import read_text

PROCESSOR_SENSORS = ("coretemp", "k10temp", "zenpower", "cpu_thermal")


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
        try:
            return int(pynvml.nvmlDeviceGetTemperature(card, pynvml.NVML_TEMPERATURE_GPU))
        except pynvml.NVMLError:
            return None

    return read
