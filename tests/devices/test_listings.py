"""What drivers say about their devices, and what is made of it. The drivers are imitated."""

import dataclasses
import sys
from types import SimpleNamespace

import pytest
from running import crack, md5

from keysift.backends import sensors
from keysift.backends.device import DeviceInfo
from keysift.backends.machine import Machine
from keysift.engine.devices.selection import Selector
from keysift.errors import DeviceLost
from keysift.job import Settings

CARD = DeviceInfo("opencl", 0, "Card", "gpu", "one driver", ("optimised",), 8, 1 << 30, 1 << 30, bus="0000:01:00.0")
AGAIN = dataclasses.replace(CARD, index=1, name="Chip", driver="another driver")
SECOND = dataclasses.replace(CARD, index=2, bus="0000:01:01.0")
EMULATOR = dataclasses.replace(CARD, index=3, name="FPGA emulation", kind="other", bus=None)
POCL = dataclasses.replace(EMULATOR, index=4, name="pthread", kind="cpu")
RUNTIME = dataclasses.replace(POCL, index=5, driver="another driver")
CPU = dataclasses.replace(POCL, backend="cpu", index=0, name="Processor")


@pytest.mark.parametrize(
    ("listed", "settings", "chosen"),
    [
        ([EMULATOR, POCL, CPU], {}, [CPU]),
        ([CARD, EMULATOR, CPU], {}, [CARD]),
        ([EMULATOR, CPU], {"backend": "opencl"}, [EMULATOR]),
        ([EMULATOR, CPU], {"device_kinds": ("other",)}, [EMULATOR]),
        ([CARD, AGAIN, SECOND, CPU], {}, [CARD, SECOND]),
        ([POCL, RUNTIME, CPU], {"backend": "opencl"}, [POCL]),
    ],
)
def test_emulators_and_repeated_listings(listed, settings, chosen):
    machine = Machine()
    machine._list = lambda backend: [info for info in listed if info.backend == backend]
    assert Selector(machine, Settings(**settings), print).first(None) == chosen


@pytest.fixture
def opencl():
    pytest.importorskip("pyopencl")
    from keysift.backends import opencl

    return opencl


def nvidia(bus, slot):
    place = {"pci_domain_id_nv": 0, "pci_bus_id_nv": bus, "pci_slot_id_nv": slot}
    return SimpleNamespace(name="Card", extensions="cl_nv_device_attribute_query", **place)


def test_nvidias_slot_holds_device_and_function(opencl):
    assert [opencl._bus(nvidia(0x3B, slot)) for slot in (0, 0x30, 0xF1)] == [
        "0000:3b:00.0",
        "0000:3b:06.0",
        "0000:3b:1e.1",
    ]


def test_nvidias_slot_may_be_the_device_alone(opencl, monkeypatch):
    monkeypatch.setattr(opencl.sensors, "is_nvidia", lambda bus: bus in ("0000:00:06.0", "0000:00:08.0"))
    assert [opencl._bus(nvidia(0, slot)) for slot in (6, 8, 0x30)] == ["0000:00:06.0", "0000:00:08.0", "0000:00:06.0"]


def test_a_platform_that_is_listed_twice_counts_once(opencl, monkeypatch):
    def platform(*buses):
        return SimpleNamespace(name="P", version="3.0", get_devices=lambda: [nvidia(bus, 0) for bus in buses])

    monkeypatch.setattr(opencl.cl, "get_platforms", lambda: [platform(1, 2), platform(1, 2), platform(3)])
    assert [device.pci_bus_id_nv for device in opencl._devices()] == [1, 2, 3]


@pytest.mark.parametrize("code", [226, 700, 710, 721, 810, 911])
def test_errors_after_which_cuda_needs_a_new_process(code):
    driver = pytest.importorskip("cuda.bindings.driver")
    from keysift.backends import cuda

    with pytest.raises(DeviceLost, match=str(code)):
        cuda._check((driver.CUresult(code),))


class NvmlError(Exception):
    pass


def not_in_the_driver(*_):
    raise NvmlError


@pytest.mark.parametrize(
    ("readers", "degrees"),
    [
        ({"nvmlDeviceGetTemperatureV": lambda *_: 61}, 61),
        ({"nvmlDeviceGetTemperatureV": not_in_the_driver, "nvmlDeviceGetTemperature": lambda *_: 62}, 62),
        ({"nvmlDeviceGetTemperature": lambda *_: 63}, 63),
        ({"nvmlDeviceGetTemperatureV": not_in_the_driver}, None),
    ],
)
def test_new_and_old_nvml(monkeypatch, readers, degrees):
    common = {"nvmlInit": tuple, "nvmlDeviceGetHandleByPciBusId": str, "NVML_TEMPERATURE_GPU": 0}
    monkeypatch.setitem(sys.modules, "pynvml", SimpleNamespace(NVMLError=NvmlError, **common, **readers))
    assert sensors._nvml.__wrapped__(CARD.bus)() == degrees


@pytest.mark.parametrize(
    ("settings", "times"),
    [({"stop_temperature": 80}, 1), ({"pause_temperature": 70}, 1), ({}, 0), ({"watch_temperature": False}, 0)],
)
def test_a_guard_that_cannot_work_says_so_once(monkeypatch, settings, times):
    monkeypatch.setattr("keysift.engine.devices.pool.SENSOR_SECONDS", 0)
    machine = Machine()
    machine.temperature = lambda _: None
    options = {"mode": "md5", "attack": 3, "threads": 1, "until": lambda status: status.tested} | settings
    result = crack(md5(b"oak"), "?b" * 9, machine=machine, **options)
    assert result.notices.count("its temperature is not guarded") == times
