"""The commands that have options of their own. Each one's module is imported only when it is asked for."""

from __future__ import annotations

import importlib
import os
from collections.abc import Container, Sequence
from typing import NamedTuple, Protocol, cast

from .parser import Parser


class Module(Protocol):
    """What the module of a command provides."""

    def parser(self) -> Parser:
        """Return the command's parser, for completion in a shell."""

    def main(self, words: Sequence[str]) -> int:
        """Run the command line, given without the command's name, and return the exit status."""


class Command(NamedTuple):
    """A command's module in this package, and its line in the usage."""

    module: str
    usage: str

    def load(self) -> Module:
        return cast(Module, importlib.import_module(f".{self.module}", __package__))


COMMANDS: dict[str, Command] = {
    "audit": Command("audit", "TARGET... [--time 10m] [--report FILE]"),
    "recover": Command("recover", "FILE [--hint TEXT]... [--unlock OUT]"),
    "stored": Command("stored", "[--remove AUDIT... | --remove-all]"),
    "train": Command("train", "-o MODEL FILE..."),
    "table": Command("table", "build|lookup|info ..."),
    "cluster": Command("cluster", "init|renew|serve|join DIR"),
}
FIRST_RELEASED = ("audit", "table", "cluster")


def split(words: Sequence[str], valued: Container[str]) -> tuple[Command | None, list[str]]:
    """Return the command that the first operand names, and the other words."""
    at = 0
    while at < len(words) and words[at].startswith("-") and words[at] not in ("-", "--"):
        at += 1 + (words[at] in valued)
    if at < len(words) and words[at] in COMMANDS and not _names_a_file(words[at], after_option=at > 0):
        return COMMANDS[words[at]], [*words[:at], *words[at + 1 :]]
    return None, list(words)


def _names_a_file(word: str, *, after_option: bool) -> bool:
    """Tell whether a file wins over the command of its name. A later command leaves old command lines as they were."""
    return (after_option or word not in FIRST_RELEASED) and os.path.isfile(word)
