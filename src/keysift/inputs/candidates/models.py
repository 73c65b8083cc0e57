"""The file that holds a grammar's model, and the builder of `-a 4`. The file is JSON: strings and whole numbers."""

from __future__ import annotations

import json
import os
import re
from dataclasses import fields
from pathlib import Path
from typing import Any

from ...attacks.grammar.attack import GrammarAttack
from ...attacks.grammar.default import default_grammar
from ...attacks.grammar.grammar import Grammar
from ...attacks.grammar.model import MOST_ENTRIES, MOST_SLOTS, MOST_WEIGHT, OTHER_SLOTS, WHOLE, WORD_SLOTS, Model
from ...attacks.space import Attack
from ...errors import InputError, StorageError
from ...job import Job
from ...native.packing import LONGEST_PASSWORD
from ...paths import replace_file
from ..text.encodings import joinable_codec
from ..text.limits import MIB, out_of_memory
from ..text.source import unreadable
from .attack import Warn

MARK, VERSION = "keysift_model", 1
LARGEST = 256 * MIB
OPENING = 256  # bytes, in which the mark must stand
KEYS = {
    "structures": re.compile(f"[{WORD_SLOTS}{OTHER_SLOTS}]{{1,{MOST_SLOTS}}}|{WHOLE}"),
    "digits": re.compile("[0-9]*"),
    "lengths": re.compile("[0-9]{0,3}"),
}


def build_grammar(job: Job, folder: str, warn: Warn) -> tuple[Attack, list[str]]:
    """Build the attack that guesses from the job's model, or from the default one."""
    encoding, plain = joinable_codec(job.encoding_to), bytes(range(128))
    if plain.decode().encode(encoding, "replace") != plain:
        raise InputError(f"--encoding-to {job.encoding_to}: -a 4 needs an encoding that keeps ASCII as it is")
    if not job.operands:
        return GrammarAttack(default_grammar(encoding)), []
    grammar = Grammar.of(read_model(path := os.path.join(folder, job.operands[0])), encoding)
    if not any(grammar.band_sizes):
        raise InputError(f"{path}: the model gives no candidates")
    return GrammarAttack(grammar), [path]


def _is_model(opening: bytes) -> bool:
    return MARK.encode() in opening.replace(b"\0", b"")


def read_model(path: str) -> Model:
    """Return the model in a file, or raise InputError that says what is wrong with it."""
    try:
        with open(path, "rb") as file:
            if not _is_model(opening := file.read(OPENING)):
                raise InputError(f"{path}: not a model; make one from passwords with keysift train -o MODEL FILE")
            too_large = os.fstat(file.fileno()).st_size > LARGEST
            if too_large or len(data := opening + file.read(LARGEST)) > LARGEST:
                raise InputError(f"{path}: it has more than {LARGEST // MIB} MiB, which is the limit for a model")
        return _checked(json.loads(data))
    except OSError as error:
        raise unreadable(path, error) from None
    except MemoryError:
        raise out_of_memory(path) from None
    except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
        line = f", line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(f"{path}{line}: the model is damaged or cut short; train it again") from None
    except ValueError as error:
        raise InputError(f"{path}: the model can't be used: {error}") from None


def _checked(content: Any) -> Model:
    """Return the model of a file's content. An error quotes no entry, as that may be a password."""
    if not isinstance(content, dict) or type(version := content.get(MARK)) is not int or version < 1:
        raise ValueError("it has no version")
    if version > VERSION:
        raise ValueError(f"it is of version {version}, and this keysift reads up to {VERSION}; upgrade it")
    names = [field.name for field in fields(Model)]
    for name in names:
        if not isinstance(weights := content.get(name), dict):
            raise ValueError(f"it lacks the table '{name}'")
        if len(weights) > MOST_ENTRIES:
            raise ValueError(f"'{name}' has more than {MOST_ENTRIES:,} entries")
        if not all(type(weight) is int and weight > 0 for weight in weights.values()):
            raise ValueError(f"a weight in '{name}' is not a whole number above 0")
        if sum(weights.values()) > MOST_WEIGHT:
            raise ValueError(f"the weights in '{name}' add up to more than 2^{MOST_WEIGHT.bit_length() - 1}")
        if max(map(len, map(str.encode, weights)), default=0) > LONGEST_PASSWORD:
            raise ValueError(f"an entry of '{name}' has more than {LONGEST_PASSWORD} bytes")
        if name in KEYS and not all(map(KEYS[name].fullmatch, weights)):
            raise ValueError(f"an entry of '{name}' doesn't belong there")
    return Model(**{name: content[name] for name in names})


def check_replaceable(path: str) -> None:
    """Refuse to put a model in the place of anything but a model or an empty file."""
    if not os.path.isdir(folder := os.path.dirname(os.path.realpath(path))):
        raise StorageError(f"{path}: the model can't be written, as there is no folder {folder}")
    if not os.path.exists(path):
        return
    if not os.path.isfile(path):
        raise InputError(f"{path}: a model must go to an ordinary file")
    try:
        with open(path, "rb") as file:
            opening = file.read(OPENING)
    except OSError as error:
        raise unreadable(path, error) from None
    if opening and not _is_model(opening):
        raise InputError(f"{path}: the file exists and is no model, so it is left as it is; name another")


def write_model(path: str, model: Model) -> None:
    """Write a model that only its owner can read."""
    data = json.dumps({MARK: VERSION, **model.by_name()}, ensure_ascii=False, indent=0).encode() + b"\n"
    if len(data) > LARGEST:
        raise InputError(f"{path}: the model would have more than {LARGEST // MIB} MiB; train on fewer passwords")
    try:
        replace_file(Path(os.path.realpath(path)), data, durable=True)
    except OSError as error:
        raise StorageError(f"{path}: the model can't be written: {error.strerror}") from None
