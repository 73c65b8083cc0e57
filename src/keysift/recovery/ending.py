"""How a recovery ended: the password, or what is ruled out and what to try next."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..auditing.result import Coverage
from ..events import Found, Outcome
from .outlook import Outlook
from .steps import FIRST_STEP, LATER_STEP

MOST_NAMED = 12  # steps
TAKEN_FOR_GRANTED = ("defaults", "empty", FIRST_STEP, LATER_STEP)  # steps that get no line from their title


@dataclass(frozen=True)
class Ending:
    """The last event of a recovery. Its counts are over all runs."""

    outcome: Outcome
    outlook: Outlook
    found: tuple[Found, ...] = field(repr=False)
    candidates: tuple[bytes, ...] = field(repr=False)  # passwords that may be right, but can't be proven here
    hints: int
    tried: int  # guesses from those
    coverage: tuple[Coverage, ...]
    advice: tuple[str, ...]  # of the file's reader
    kept: bool  # another run can go on from here

    @property
    def passwords(self) -> tuple[bytes, ...]:
        return tuple(dict.fromkeys(found.password for found in self.found))

    def _finished_steps(self) -> dict[str, str]:
        """Return the titles of the steps that are done for every lock that is still shut, by key."""
        shut = [each.steps for each in self.coverage if each.left]
        unfinished = {step.step for steps in shut for step in steps if step.share < 1}
        return {step.step: step.title for steps in shut for step in steps if step.step not in unfinished}

    def ruled_out(self) -> list[str]:
        """Return what the password is not. Only what was tried in full is named."""
        if self.outcome == Outcome.CRACKED:
            return []
        finished = self._finished_steps()
        lines = ["The empty password"] * ("defaults" in finished)
        if self.tried:
            which = "" if finished.keys() >= {FIRST_STEP, LATER_STEP} else "the likeliest "
            lines.append(f"Your hints, and what they suggest: {which}{self.tried:,} guesses")
        titles = [
            title.replace("account's", "file's") for key, title in finished.items() if key not in TAKEN_FOR_GRANTED
        ]
        rest = len(titles) - MOST_NAMED
        return [*lines, *titles[:MOST_NAMED], *[f"{rest} more such sets of passwords"] * (rest > 0)]

    def next_steps(self) -> list[str]:
        """Return what to try next, the most promising first."""
        if self.outcome == Outcome.CRACKED:
            return []
        lines = ["Type the possible password into the program that made the file"] * bool(self.candidates)
        if self.hints:
            lines.append("Give more hints: other passwords of yours from that time, and names, places and years")
        else:
            lines.append("Give hints: what you think the password was, and words or years that may be in it")
        if self.outcome != Outcome.EXHAUSTED:
            lines.append("Go on for longer, such as with --time 8h" + ": keysift recover --restore" * self.kept)
        lines += (text[:1].upper() + text[1:].removesuffix(".") for text in self.advice)
        lines.append("Look for it where it may be saved: a browser, a password manager, a keychain, an old e-mail")
        return [*lines, "If you know its shape, such as six letters and two digits, try a mask: keysift -a 3"]
