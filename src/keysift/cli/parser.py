"""The argument parser that every command builds on."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import Any, NoReturn

from ..errors import InputError
from . import terminal
from .failures import TRACEBACK_OPTION

ON: dict[str, Any] = {"action": "store_const", "const": True}
OFF: dict[str, Any] = {"action": "store_const", "const": False}


class _Single(argparse.Action):
    """The action that stores a value, or a switch's constant, and lets no second one take its place unseen."""

    def __init__(self, *names: Any, last_wins: bool = False, **more: Any) -> None:
        super().__init__(*names, **more)
        self.last_wins = last_wins

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: str | None = None) -> None:
        value = self.const if self.nargs == 0 else values
        if getattr(namespace, self.dest) not in (self.default, value):
            twice = f"{parser.flags[self.dest]} is given twice, with different values"
            if not self.last_wins:
                raise InputError(f"{twice}; give it once")
            terminal.say(f"Note: {twice}; the last one counts.")
        setattr(namespace, self.dest, value)


class Parser(argparse.ArgumentParser):
    """A parser of options and operands in any order. The operands are `words`, and an option left out is None."""

    def __init__(self, name: str, usage: str, description: str, epilog: str | None = None) -> None:
        style = argparse.RawDescriptionHelpFormatter
        super().__init__(name, usage, description, epilog, formatter_class=style, allow_abbrev=False)
        self.valued: dict[str, str] = {}  # each spelling of an option that takes a value, and its long one
        self.flags: dict[str, str] = {}  # each option's `dest`, and the first long spelling that sets it
        self.add_argument("words", nargs="*", help=argparse.SUPPRESS)
        self.add_argument(TRACEBACK_OPTION, **ON, help="show an error's traceback, which may quote a password")

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} ({self.prog} --help lists the options)")

    def section(self, title: str, *, exclusive: bool = False) -> Any:
        """Return the function that adds an option under `title`. With no `value` or keywords, it is a switch.

        Two different values for one option are refused, unless it is added with `last_wins`.
        """
        group: Any = self.add_argument_group(title)
        group = group.add_mutually_exclusive_group() if exclusive else group

        def add(names: str, dest: str | None, help: str, value: str | None = None, **more: Any) -> None:
            if value is not None:
                self.valued |= dict.fromkeys(names.split(), names.split()[-1])
                more["metavar"] = value
            elif not more:
                more = dict(ON)
            if more.get("action") == "store_const":
                more |= {"action": _Single, "nargs": 0}
            more.setdefault("action", _Single)
            action = group.add_argument(*names.split(), dest=dest, help=help, **more)
            self.flags.setdefault(action.dest, next(name for name in names.split() if name.startswith("--")))

        return add

    def read(self, arguments: Sequence[str]) -> argparse.Namespace:
        """Parse a command line. Every word after `--` is an operand."""
        rest, words = iter(arguments), []
        for word in rest:
            if word == "--":
                break
            # A rule or charset may begin with a dash, which argparse would take for the next option.
            value = next(rest, None) if word in self.valued else None
            words.append(word if value is None else f"{self.valued[word]}={value}")
        options = self.parse_intermixed_args(words)
        options.words += rest
        return options
