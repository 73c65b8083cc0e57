"""Asks for hints on a terminal, so that they stay out of the shell's history."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator

from ..errors import InputError
from ..recovery.hints import checked
from . import terminal

INTRODUCTION = "What do you remember? Your answers stay on this machine. An empty line goes on to the next question."


def _as_it_is(answer: str) -> list[str]:
    return [answer]


def _words(answer: str) -> list[str]:
    return re.split(r"[\s,]+", answer)


QUESTIONS: tuple[tuple[str, Callable[[str], list[str]]], ...] = (
    ("What do you think the password was? Type each idea on a line, and passwords that you used then too.", _as_it_is),
    ("Which words or names may be in it?", _words),
    ("Which years, numbers or symbols may be in it?", str.split),
)


def ask_for_hints() -> tuple[str, ...]:
    """Return the answers to all questions."""
    hints: tuple[str, ...] = ()
    terminal.say("")
    terminal.say(INTRODUCTION)
    for question, split in QUESTIONS:
        terminal.say(question)
        for answer in _answers():
            try:
                hints = checked([*hints, *split(answer)])
            except InputError as error:
                terminal.say(f"That is left out: {error}.")
    return hints


def _answers() -> Iterator[str]:
    """Yield the lines that are typed, up to an empty one or Ctrl-D."""
    while True:
        print("> ", end="", file=sys.stderr, flush=True)
        answer = sys.stdin.buffer.readline().decode(sys.stdin.encoding, "surrogateescape").rstrip("\r\n")
        if not answer.strip():
            return
        yield answer
