"""Shows an audit's events. A terminal gets no password or hash without `--reveal`."""

from __future__ import annotations

import dataclasses
import sys
from collections.abc import Iterator

from ..auditing.entries import ABSENCES
from ..auditing.report.model import with_cost
from ..auditing.report.schemes import judge
from ..auditing.report_job import Reported
from ..auditing.request import Reporting, Request
from ..auditing.result import Coverage, Planned, Routine, StepCoverage
from ..events import Candidate, Done, Event, Found, Loaded, Outcome, Skipped, text_of
from ..inputs.accounts.layouts.windows import DUMP_FILLER
from ..job import Output
from . import audit_summary
from .display import Display, JsonDisplay, Style, write_json
from .terminal import count, duration, safe, speed

OVER_THE_LIMIT, INCOMPLETE = 3, 5
LEAST_SHOWN = 0.001  # of a step, for a dry run to list it
PLANNED_FIELDS = ("step", "title", "candidates", "share", "seconds")


class AuditDisplay(Display):
    """The display of an audit for people. It also works out the exit status."""

    def __init__(self, request: Request, reporting: Reporting, style: Style) -> None:
        super().__init__(request.job, Output(), style)
        self.reporting, self.exit_status = reporting, 0
        self.ending: Done | None = None

    def show(self, event: Event | Planned | Reported) -> None:
        match event:
            case Planned():
                self.close()
                self.planned(event)
            case Reported():
                self.exit_status = _exit_status(event, self.reporting.fail_over)
                self.reported(event)
            case Found():
                self.found(event)  # its notes would tell of the password
            case Routine() if self.style.quiet:
                pass
            case _:
                super().show(event)

    def skipped(self, event: Skipped) -> None:
        """Show a skipped line, unless the report has it as an account or it is a dump's filler.

        Filler would bury the lines that matter.
        """
        if event.reason not in ABSENCES and event.reason not in DUMP_FILLER:
            Display.skipped(self, event)

    def loaded(self, event: Loaded) -> None:
        if not self.style.quiet:
            formats = ", ".join(f"{number:,} as {name}" for name, number in event.formats.items())
            known = f" {event.known_count:,} already in the potfile." * bool(event.known_count)
            self.say(f"{event.file}: {count(event.targets, 'hash', 'hashes')} ({formats}).{known}")
        for found in event.known():
            self.found(found)

    def found(self, event: Found) -> None:
        if self.reporting.reveal and not (self.style.quiet and self.reporting.reports):
            self.close()
            print(f"{safe(b', '.join(event.accounts) or event.hash[:200])}: {safe(event.password)}", flush=True)

    def candidate(self, event: Candidate) -> None:
        if self.reporting.reveal:
            super().candidate(event)
        else:
            self._note(f"a password passed every check that can run here, and --reveal would show it: {event.why}")

    def done(self, event: Done) -> None:
        self.report_skipped()
        self.ending = event

    def reported(self, event: Reported) -> None:
        if not self.style.quiet:
            audit_summary.show(event.report, sys.stdout)
        self._conclude(event)

    def _conclude(self, event: Reported) -> None:
        sys.stdout.flush()
        if self.style.quiet:
            for warning in event.report.warnings:
                self.say(warning)
        else:
            asked = self.reporting
            written = {
                "Report": asked.reports,
                "Without names": asked.anonymous_reports,
                "Reset list": asked.reset_lists,
            }
            for title, paths in written.items():
                if paths:
                    self.say(f"{title}: {', '.join(paths)}")
        if self.exit_status == OVER_THE_LIMIT:
            self.say(f"More than {self.reporting.fail_over:g}% of the accounts are cracked (--fail-over).")
        elif self.exit_status == INCOMPLETE:
            untested = count(event.report.summary.judged.untested, "untested account")
            self.say(f"The audit is incomplete, with {untested} (--fail-over).")

    def planned(self, event: Planned) -> None:
        print(f"The plan for {duration(event.seconds)}, if nothing is found on the way. Times are estimates.")
        for coverage in event.coverage:
            print("", *map(safe, _plan_lines(coverage)), sep="\n")


class JsonAuditDisplay(AuditDisplay, JsonDisplay):
    """The display of an audit with `--json`, which has the events of `crack`.

    `done` comes last, once the report is written, and its status is the exit status.
    """

    def found(self, event: Found, kind: str = "found") -> None:
        if self.reporting.reveal or not sys.stdout.isatty():
            JsonDisplay.found(self, event, kind)
        else:
            self.close()
            accounts = list(map(text_of, event.accounts))
            write_json(kind, format=event.format, hash=None, accounts=accounts, password_hex=None, known=event.known)

    def skipped(self, event: Skipped) -> None:
        JsonDisplay.skipped(self, event)

    def candidate(self, event: Candidate) -> None:
        JsonDisplay.candidate(self, event)

    def reported(self, event: Reported) -> None:
        assert self.ending is not None
        if not self.style.quiet:
            audit_summary.show(event.report, sys.stderr)
        self._conclude(event)
        fields = dataclasses.asdict(self.ending) | {"outcome": self.ending.outcome.name.lower()}
        write_json("done", status=self.exit_status, **fields, summary=dataclasses.asdict(event.report.summary))

    def planned(self, event: Planned) -> None:
        for each in event.coverage:
            facts = {"format": each.scheme.format, "cost": judge(each.scheme).cost, "hashes": each.left}
            steps = [{name: getattr(step, name) for name in PLANNED_FIELDS} for step in each.steps]
            write_json("plan", **facts, speed=each.speed, steps=steps)


def _exit_status(event: Reported, fail_over: float | None) -> int:
    if event.result.outcome == Outcome.INTERRUPTED:
        return int(Outcome.INTERRUPTED)
    if fail_over is None:
        return 0
    if event.report.summary.exceeds(fail_over):
        return OVER_THE_LIMIT
    return INCOMPLETE if event.report.summary.incomplete else 0


def _plan_lines(coverage: Coverage) -> Iterator[str]:
    scheme = with_cost(coverage.scheme.format, judge(coverage.scheme).cost)
    if not coverage.left or coverage.speed is None:
        yield f"{scheme}: nothing is left to find"
        return
    seconds = duration(sum(step.seconds for step in coverage.steps))
    yield f"{scheme}: {count(coverage.left, 'hash', 'hashes')} at {speed(coverage.speed)}, for {seconds}"
    yield f"  {'Time':>8}  {'Tried':>6}  {'Guesses':>9}  Step"
    reached = [step for step in coverage.steps if step.share >= LEAST_SHOWN or step.seconds >= 0.05]
    yield from map(_step_line, reached)
    if rest := len(coverage.steps) - len(reached):
        yield f"  The time doesn't reach {count(rest, 'more step')}; --json lists every step."


def _step_line(step: StepCoverage) -> str:
    size = f"{step.candidates:,}" if step.candidates < 10**7 else f"{step.candidates:.1e}"
    share = "all" if step.share >= 1 else f"{min(step.share, 0.999):.1%}" if step.share >= LEAST_SHOWN else "<0.1%"
    return f"  {duration(step.seconds):>8}  {share:>6}  {size:>9}  {step.title}"
