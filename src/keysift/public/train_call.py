"""The function `keysift.train`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ..attacks.grammar import default, training
from ..errors import InputError
from ..inputs.candidates.examples import ExampleReader
from ..inputs.candidates.models import check_replaceable, write_model
from . import arguments
from .arguments import File, Input


@dataclass(frozen=True)
class TrainResult:
    """What a model was learned from."""

    passwords: int
    distinct: int
    skipped: int  # lines that gave no password
    notices: tuple[str, ...]


def train(
    passwords: Input,
    model: File,
    *,
    blend: bool = False,
    input: Literal["passwords", "potfile"] | None = None,
    separator: str = ":",
    encoding_from: str | None = None,
) -> TrainResult:
    """Learn a model for `crack(grammar=...)` from passwords or potfiles, and write it to the file `model`.

    With `blend`, the default model is mixed in, which suits a short list. The file gives the passwords away, so only
    its owner can read it.
    """
    if not arguments.is_separator(separator):
        raise InputError(f"separator is {separator!r}; it must be one ASCII character")
    if input not in (None, "passwords", "potfile"):
        raise InputError(f"input is {input!r}; it must be 'passwords' or 'potfile'")
    if not (files := arguments.inputs("passwords", passwords, words=True)):
        raise TypeError("passwords must be a file's name or a list of lines, not None")
    notices: list[str] = []
    reader = ExampleReader(notices.append, input, separator, encoding_from)
    counts = train_on_files(files, arguments.new_path("model", model), reader, blend=bool(blend))
    return TrainResult(*counts, tuple(notices))


def train_on_files(files: Sequence[str], path: str, reader: ExampleReader, *, blend: bool) -> tuple[int, int, int]:
    """Write the model of these files. Return the numbers of passwords, of distinct ones, and of lines left out."""
    check_replaceable(path)
    examples = reader.read(files)
    write_model(path, (default.adapted if blend else training.train)(examples.counts))
    return examples.counts.total(), len(examples.counts), examples.skipped
