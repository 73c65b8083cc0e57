"""The CPU begins an audit while the cards get ready, unless the user has chosen the devices."""

import contextlib
import dataclasses
import threading

from auditing_support import AMPLE, STRONG, pwdump
from running import write

from keysift.auditing.report_job import audit_and_report
from keysift.auditing.request import Reporting, Request
from keysift.backends import cpu
from keysift.backends.machine import Machine
from keysift.errors import DeviceError
from keysift.events import Controls, Done, Found, Status
from keysift.job import Settings

PATIENCE = 120  # seconds


class SlowCard(Machine):
    """Its card is the CPU under another name. The card is listed once `listed` is set."""

    def __init__(self):
        super().__init__()
        self.listed, self.opened = threading.Event(), set()
        self.card = dataclasses.replace(cpu.describe()[0], index=1, kind="gpu")

    def _list(self, backend):
        if backend == "cuda":
            assert self.listed.wait(PATIENCE)
        return {"cuda": [self.card], "opencl": [], "cpu": cpu.describe()}[backend]

    def open(self, info):
        self.opened.add(info.kind)
        return cpu.open_device(info)


class EndlessCompile(SlowCard):
    """Its card is listed at once, and compiles until `released` is set."""

    def __init__(self):
        super().__init__()
        self.card = dataclasses.replace(self.card, backend="cuda", name="Card", targets=("sm_86",))
        self.compiling, self.released = threading.Event(), threading.Event()
        self.listed.set()

    def open(self, info):
        device = super().open(info)
        if info == self.card:
            device.compile = self._compile
        return device

    def _compile(self, source, target):
        self.compiling.set()
        self.released.wait(PATIENCE)
        raise DeviceError("the test is over")


def audit(machine, is_enough, **settings):
    """Run an audit, and cancel it once `is_enough` accepts an event."""
    request = Request((write("dump", [pwdump("ann", "password"), pwdump("bob", STRONG)]),))
    options = {"session": False, "controls": (controls := Controls()), "machine": machine}
    with contextlib.closing(audit_and_report(request, Settings(**settings), Reporting(), AMPLE, **options)) as events:
        for event in events:
            if is_enough(event):
                controls.cancelled.set()


def test_a_password_is_found_while_the_card_compiles():
    machine, found = EndlessCompile(), []

    def is_enough(event):
        found.extend([event.password] if isinstance(event, Found) else [])
        return found and machine.compiling.is_set()

    audit(machine, is_enough)
    machine.released.set()
    assert found == [b"password"]


def test_the_card_takes_over_and_the_cpu_still_counts():
    machine, endings = SlowCard(), []

    def is_enough(event):
        if isinstance(event, Found):
            machine.listed.set()
        endings.extend([event] if isinstance(event, Done) else [])
        return isinstance(event, Status) and any(each.kind == "gpu" and each.tested for each in event.devices)

    audit(machine, is_enough)
    assert [(each.kind, each.tested > 0) for each in endings[0].devices] == [("cpu", True), ("gpu", True)]


def test_a_chosen_back_end_works_alone():
    machine = EndlessCompile()
    audit(machine, lambda _: machine.compiling.is_set(), backend="cuda")
    machine.released.set()
    assert machine.opened == {"gpu"}
