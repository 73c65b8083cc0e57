"""Shows a recovery's events in plain words. The ending goes to standard output, and the rest to standard error."""

from __future__ import annotations

import dataclasses
import sys
import unicodedata
from collections.abc import Iterator

from ..auditing.request import Request
from ..events import Candidate, Done, Event, Found, Outcome, Status
from ..job import Output
from ..recovery import spelling
from ..recovery.ending import Ending
from ..recovery.outlook import DAY, HOUR, Outlook, in_words, sentences, span
from ..recovery.unlock import Unlocked
from ..store.potfile import spell
from ..system.shell import quoted
from .display import Display, JsonDisplay, Style, write_json
from .terminal import count, safe

WIDEST_PIECE = 16  # that the names of characters are aligned after
NOT_FOUND = {
    Outcome.EXHAUSTED: ", and nothing is left that keysift would try by itself",
    Outcome.INTERRUPTED: " before the search was stopped",
    Outcome.TIME_LIMIT: " in the time",
}


class RecoverDisplay(Display):
    """The display of a recovery for people."""

    def __init__(self, request: Request, style: Style) -> None:
        super().__init__(request.job, Output(), style)
        self._is_saved = request.use_potfile and request.store
        options = {"--keyfile": request.keyfile, "--potfile-path": request.potfile}
        reading = [f"{option}={path}" for option, path in options.items() if path]
        self._removal = " ".join(map(quoted, ["keysift", "stored", "--remove", *request.targets, *reading]))
        self._done = Done(Outcome.INTERRUPTED, 0, 0, 0, 0, 0.0, ())

    def show(self, event: Event | Outlook | Ending) -> None:
        match event:
            case Outlook():
                self.outlook(event)
            case Ending():
                self.ended(event)
            case _:
                super().show(event)

    def remark(self, text: str) -> None:
        """Say what a quiet run leaves out."""
        if not self.style.quiet:
            self.say(text)

    def outlook(self, event: Outlook) -> None:
        for sentence in sentences(event):
            self.remark(sentence)

    def starting(self, seconds: float, keep: bool) -> None:
        self.remark(f"Searching for up to {span(seconds)}. Ctrl-C stops it{', and keeps the progress' * keep}.")

    def found(self, event: Found) -> None:
        """Leave the password to the ending."""
        self.remark("A password was found earlier." if event.known else "Found a password.")

    def status(self, event: Status) -> None:
        if 0 < event.found < event.targets and event.outcome is None and not self.style.quiet:
            self._note("the search goes on for the file's other passwords. Ctrl-C stops it, and shows what is found")
        super().status(event)

    def candidate(self, event: Candidate) -> None:
        super().candidate(event)
        self.remark("Try it in the file's own program now. If it works, stop the search with Ctrl-C.")

    def done(self, event: Done) -> None:
        self.report_skipped()
        self._done = event
        if event.tested:
            self.remark(f"This run made {in_words(event.tested)} guesses.")

    def ended(self, ending: Ending) -> None:
        if not self.style.quiet:
            print("", *map(safe, self._lines(ending)), sep="\n")
        for password in ending.passwords if self.style.quiet else ():
            sys.stdout.buffer.write(spell(password, b"\n") + b"\n")
        sys.stdout.flush()

    def _lines(self, ending: Ending) -> Iterator[str]:
        for password in ending.passwords:
            yield from _shown("The password" if len(ending.passwords) == 1 else "A password", password)
        for password in ending.candidates:
            yield from _shown("A possible password, which can't be proven here,", password)
        if ending.outcome != Outcome.CRACKED:
            which = "No further" if ending.passwords or ending.candidates else "No"
            yield f"{which} password was found{NOT_FOUND[ending.outcome]}."
            yield from ["A part of the file is still locked."] * bool(ending.passwords)
            for heading, lines in (("Ruled out:", ending.ruled_out()), ("What to try next:", ending.next_steps())):
                yield from ("", heading, *(f"  - {line}" for line in lines or ["Nothing yet"]))
            yield ""

    def unlocked(self, unlocked: Unlocked) -> None:
        if unlocked.path is not None:
            self.remark(f"An opened copy is in {unlocked.path}. Only you can read it, and the original is unchanged.")
            return
        self.say(unlocked.advice)
        if unlocked.command:
            print(f"    {safe(unlocked.command)}", file=sys.stderr if self.style.quiet else sys.stdout, flush=True)

    def finish(self, ending: Ending) -> None:
        """Say which secrets stay on this machine."""
        stays = ["the password"] * (self._is_saved and bool(ending.passwords))
        stays += ["your hints"] * (ending.kept and ending.hints > 0)
        if stays:
            self.remark(f"keysift keeps {' and '.join(stays)} until you run: {self._removal}")


def _shown(title: str, password: bytes) -> Iterator[str]:
    """Yield the lines that show a password, and spell it out if any of it could be mistaken."""
    if not password:
        yield from (f"{title} is empty: leave the field blank.", "")
        return
    text = password.decode(errors="surrogateescape")
    yield from (f"{title} is:", "", f"    {text}", "")
    if readings := spelling.readings(password):
        yield "It is in an old code page. As you typed it, it was one of these:"
        yield from (f"    {reading}  ({', '.join(pages)})" for reading, pages in readings.items())
        yield ""
    elif not spelling.is_plain(password):
        yield f"It has {count(len(text), 'character')}. From left to right:"
        pieces = [(safe(_visible(piece)), name) for piece, name in spelling.spelled_out(password)]
        width = min(max(len(piece) for piece, _ in pieces), WIDEST_PIECE)
        yield from (f"    {piece:{width}}   {name}".rstrip() for piece, name in pieces)
        yield ""


def _visible(piece: str) -> str:
    """Give a lone accent something to stand on."""
    return "◌" + piece if unicodedata.combining(piece[0]) else piece


class JsonRecoverDisplay(RecoverDisplay, JsonDisplay):
    """The display of a recovery with `--json`. `done` comes last, once the copy is written."""

    def outlook(self, event: Outlook) -> None:
        super().outlook(event)
        spans = {"in_an_hour": HOUR, "in_a_day": DAY}
        reach = {name: event.speed and int(event.speed * seconds) for name, seconds in spans.items()}
        write_json(
            "outlook", file=event.file, kind=event.kind.what, speed=event.speed, **reach, hopeless=event.hopeless
        )

    def found(self, event: Found, kind: str = "found") -> None:
        JsonDisplay.found(self, event, kind)

    def ended(self, ending: Ending) -> None:
        """Leave the ending to `finish`."""

    def unlocked(self, unlocked: Unlocked) -> None:
        write_json("unlock", **dataclasses.asdict(unlocked))

    def finish(self, ending: Ending) -> None:
        fields = dataclasses.asdict(self._done)
        fields |= {"candidates_hex": [password.hex() for password in ending.candidates]}
        fields |= {"ruled_out": ending.ruled_out(), "next_steps": ending.next_steps()}
        write_json("done", status=int(fields.pop("outcome")), **fields)
