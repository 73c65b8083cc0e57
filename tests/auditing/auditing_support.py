"""Runs audits that end by what they find, never by the clock."""

import contextlib
import datetime

from passlib.hash import lmhash, nthash

from keysift.auditing import state
from keysift.auditing.report_job import Reported, audit_and_report
from keysift.auditing.request import Reporting, Request
from keysift.events import Controls, Found
from keysift.job import Settings

YEAR = datetime.date.today().year
AMPLE = 400  # seconds
STRONG = "q8#Vr2-mXz!7Lp0wK"
BLANK_LM = "aad3b435b51404ee" * 2


def pwdump(name, password, lm=False, remark=""):
    return f"{name}:1000:{lmhash.hash(password) if lm else BLANK_LM}:{nthash.hash(password)}:::{remark}"


class Run:
    """It is cancelled once `until` accepts the finds so far."""

    def __init__(self, *targets, until=None, session=False, restored=None, seconds=AMPLE, reporting=None, **request):
        self.events, self.found, controls = [], [], Controls()
        request, settings = restored.request if restored else Request(targets, **request), Settings(backend="cpu")
        options = {"session": session, "restored": restored, "controls": controls}
        with contextlib.closing(
            audit_and_report(request, settings, reporting or Reporting(), seconds, **options)
        ) as all_:
            for event in all_:
                self.events.append(event)
                self.found += [event] * isinstance(event, Found)
                if until and until(self.found):
                    controls.cancelled.set()
        assert isinstance(self.events[-1], Reported)
        self.result, self.report = self.events[-1].result, self.events[-1].report
        self.entries = {entry.name: entry for entry in self.result.entries}

    @staticmethod
    def restore(path, **options):
        return Run(session=path, restored=state.read(path), **options)

    def steps(self, format_):
        return {
            step.step: step for each in self.result.coverage if each.scheme.format == format_ for step in each.steps
        }
