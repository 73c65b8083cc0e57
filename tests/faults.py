"""A wrapper around a real back end that misbehaves to order.

The device process imports this module in place of the back end. The order is a file, so a fault can outlast a
process, or happen only once. The CPU gets such a process too, so that every fault is tested on any machine.
"""

import dataclasses
import importlib
import json
import os
import time
from pathlib import Path

import numpy as np

from keysift.backends.machine import Machine
from keysift.backends.remote import Deadlines, RemoteDevice
from keysift.errors import OutOfMemory

ORDER = "KEYSIFT_TEST_FAULT"


class FaultyMachine(Machine):
    """`fault` begins at the device's launch number `after`, and happens `times` times."""

    def __init__(self, monkeypatch, backend, fault=None, after=0, times=1, deadlines=None, **more):
        super().__init__(deadlines or Deadlines())
        self.backend, self.path = backend, Path("fault.json").absolute()
        self.path.write_text(json.dumps({"backend": backend, "fault": fault, "after": after, "times": times, **more}))
        monkeypatch.setenv(ORDER, str(self.path))

    def module(self, backend):
        return __name__ if backend == self.backend else super().module(backend)

    def with_a_sound_cpu(self):
        """Give a faulty CPU a sound twin, for a job to fall back on."""
        if self.backend == "cpu":
            (cpu,) = self.devices(["cpu"])
            self._listed["cpu"] = [cpu, dataclasses.replace(cpu, index=1)]
        return self

    def open(self, info):
        if self.backend != "cpu" or (info.backend, info.index) != ("cpu", 0):
            return super().open(info)
        process = RemoteDevice(__name__, self.deadlines)
        process.call(self.deadlines.listing, "open_device", info)
        return process

    def amend(self, **changes):
        """Change the order, between two calls to the device."""
        self.path.write_text(json.dumps(json.loads(self.path.read_text()) | changes))

    @property
    def fired(self):
        return json.loads(self.path.read_text()).get("fired", 0)


def _order():
    return json.loads(Path(os.environ[ORDER]).read_text())


def _backend():
    return importlib.import_module(f"keysift.backends.{_order()['backend']}")


def _fires(fault, launches):
    order = _order()
    if order["fault"] != fault or launches < order["after"] or order.get("fired", 0) >= order["times"]:
        return False
    Path(os.environ[ORDER]).write_text(json.dumps(order | {"fired": order.get("fired", 0) + 1}))
    return True


def describe():
    if _fires("hang when listing", 0):
        time.sleep(600)
    return _backend().describe()[:1]


def open_device(info):
    return Faulty(_backend().open_device(info))


class Faulty:
    def __init__(self, device):
        self.device, self.launches, self.sizes, self.blind = device, 0, {}, False

    def __getattr__(self, name):
        return getattr(self.device, name)

    def compile(self, source, target):
        if _fires("hang when building", 0):
            time.sleep(600)
        return self.device.compile(source + "\nthis is not C;" * _fires("bad build", 0), target)

    def allocate(self, size):
        if sum(self.sizes.values()) + size > _order().get("memory", 0) and _fires("no memory", self.launches):
            raise OutOfMemory("injected")
        self.sizes[handle := self.device.allocate(size)] = size
        return handle

    def free(self, buffer):
        del self.sizes[buffer]
        self.device.free(buffer)

    def write(self, buffer, data):
        if _fires("failed write", self.launches):
            raise OutOfMemory("injected")
        self.device.write(buffer, np.asarray(data))

    def read_into(self, buffer, place):
        place[:] = self.device.read(buffer, len(place))

    def launch(self, kernel, groups, *rest):
        self.launches += 1
        if _fires("hang", self.launches):
            time.sleep(600)
        if _fires("death", self.launches):
            os.abort()
        self.blind = self.blind or _fires("blind", self.launches)  # for the rest of this process's life
        skipped = self.blind or _fires("one blind launch", self.launches)
        return self.device.launch(kernel, range(0) if skipped else groups, *rest)

    def read(self, buffer, size):
        data = self.device.read(buffer, size)
        if size % 12 == 0 and data[:4] != bytes(4) and _fires("false hit", self.launches):
            return bytes(4) + data[4:]  # credits the first item
        return data
