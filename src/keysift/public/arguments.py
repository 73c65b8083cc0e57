"""Checks a caller's values, and turns them into those that the command line would give."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeAlias

from ..errors import InputError
from ..inputs.text.memory_file import MemoryFile
from ..job import Settings

if TYPE_CHECKING:
    from distributed import Client
else:
    Client = object  # Dask is optional, and slow to import

File: TypeAlias = str | os.PathLike[str]
# A file; several files, as path objects; or the lines that a file would hold.
Input: TypeAlias = File | Iterable[str | bytes | os.PathLike[str]]
Cluster: TypeAlias = File | Client  # "local:N", a folder of credentials, or the caller's own client

BACKENDS = ("cpu", "cuda", "opencl")
MOST_THREADS, MOST_SECONDS, LEAST_MEMORY = 4096, 1e9, 1 << 18
FEW = 100  # so many lines are checked for being files' names
# What a reader of text would not give back as it is.
NOT_PLAIN = re.compile(rb"[\x00-\x1f]|\xef\xbb\xbf|\xff\xfe|\xfe\xff")
HEX_WORD = re.compile(rb"\$HEX\[(?:[0-9a-fA-F]{2})*\]")


def path(option: str, value: File) -> str:
    """Return the name of a file to read. `-` is a file's name here, as a library leaves standard input alone."""
    if not isinstance(value, str | os.PathLike):
        raise TypeError(f"{option} must be a str or a path, not {type(value).__name__}")
    if not (name := os.fsdecode(value)) or "\0" in name:
        raise InputError(f"{option}: {name!r} can't be a file's name")
    if not isinstance(value, str) and not os.path.exists(name):  # or it would be taken for a hash, or for a word
        raise InputError(f"{name}: No such file or directory")
    return os.path.join(".", name) if name == "-" else name


def new_path(option: str, value: File) -> str:
    """Return the name of a file that need not exist yet."""
    return path(option, os.fsdecode(value) if isinstance(value, os.PathLike) else value)


def inputs(option: str, value: Input | None, *, words: bool = False) -> tuple[str, ...]:
    """Return the files that a value stands for. A list of lines becomes a file in memory.

    With `words`, a line may hold any bytes.
    """
    if value is None:
        return ()
    if isinstance(value, str | os.PathLike):
        return (path(option, value),)
    if isinstance(value, bytes | bytearray) or not isinstance(value, Iterable):
        raise TypeError(f"{option} must be a file's name or a list of lines, not {type(value).__name__}")
    items: list[Any] = list(value)
    if items and all(isinstance(item, os.PathLike) for item in items):
        return tuple(path(option, item) for item in items)
    if 0 < len(items) <= FEW and all(isinstance(item, str) and "." in item and os.path.isfile(item) for item in items):
        raise InputError(f"{option}: a list of str holds lines, but these name files; pass each as a pathlib.Path")
    lines = [_line(option, item) for item in items]
    if words:  # the first is put in hex, so that it can't be taken for the signature of some kind of file
        lines = [_as_hex(line) if not at or NOT_PLAIN.search(line) else line for at, line in enumerate(lines)]
    return (MemoryFile(f"<{option}>", b"\n".join([*lines, b""])),)


def one_input(option: str, value: Input, *, words: bool = False) -> str:
    if len(given := inputs(option, value, words=words)) != 1:
        raise InputError(f"{option} takes one file, or a list of lines")
    return given[0]


def _line(option: str, item: object) -> bytes:
    if isinstance(item, str):
        try:
            item = item.encode(errors="surrogateescape")
        except UnicodeEncodeError:
            raise InputError(f"{option}: a line holds half of a surrogate pair, which no encoding can write") from None
    if not isinstance(item, bytes):
        raise TypeError(f"each line of {option} must be str or bytes, not {type(item).__name__}")
    return item[:-1].removesuffix(b"\r") if item.endswith(b"\n") else item


def _as_hex(word: bytes) -> bytes:
    return word if HEX_WORD.fullmatch(word) else b"$HEX[%b]" % word.hex().encode()


def whole(option: str, value: int, least: int, most: float = math.inf) -> int:
    """Return a whole number, after checking its type and range."""
    if not isinstance(value, int) or isinstance(value, bool):
        raise TypeError(f"{option} must be an int, not {type(value).__name__}")
    if not least <= value <= most:
        raise InputError(f"{option} is {value}; it must be at least {least}" + f", and at most {most}" * (value > most))
    return value


def duration(value: float) -> float:
    """Return a number of seconds, after checking its type and range."""
    if not isinstance(value, int | float) or isinstance(value, bool):
        raise TypeError(f"seconds must be a number, not {type(value).__name__}")
    if not 0 < value <= MOST_SECONDS:
        raise InputError(f"seconds is {value}; it must be above 0, and at most {MOST_SECONDS:g}")
    return float(value)


def is_separator(text: str) -> bool:
    return len(text) == 1 and text.isascii() and text not in "\r\n"


def reading(
    format: str | int | None, username: bool, hex_salt: bool, separator: str, keyfile: File | None, recipe: str | None
) -> dict[str, Any]:
    """Return the fields of a job, or of an audit, that say how its targets are read."""
    if not is_separator(separator):
        raise InputError(f"separator is {separator!r}; it must be one ASCII character")
    if not isinstance(recipe, str | None):
        raise InputError(f"recipe is {recipe!r}; it must be a text such as 'sha1(salt . pass)'")
    return {
        "mode": None if format is None else str(format),
        "recipe": recipe,
        "username": bool(username),
        "hex_salt": bool(hex_salt),
        "separator": separator,
        "keyfile": None if keyfile is None else path("keyfile", keyfile),
    }


def columns(table: str | None, account: object, password: object, salt: object) -> dict[str, Any]:
    """Return the fields of a job, or of an audit, that say where a table has its accounts."""
    if not isinstance(table, str | None):
        raise InputError(f"table is {table!r}; it must be a table's name")
    given = {"account_column": account, "password_column": password, "salt_column": salt}
    for name, column in given.items():
        if isinstance(column, bool) or not isinstance(column, str | int | None):
            raise InputError(f"{name} is {column!r}; it must be a column's name, or its number from 1")
    return {"table_name": table} | {name: None if column is None else str(column) for name, column in given.items()}


def storing(potfile: File | bool) -> dict[str, Any]:
    """Return the fields of a job, or of an audit, that choose its potfile."""
    return {"use_potfile": potfile} if isinstance(potfile, bool) else {"potfile": new_path("potfile", potfile)}


def settings(backend: str | None, devices: Iterable[int], threads: int | None, device_memory: int | None) -> Settings:
    if backend is not None and backend not in BACKENDS:
        raise InputError(f"backend is {backend!r}; there are {', '.join(BACKENDS)}")
    return Settings(
        backend=backend,
        devices=tuple(whole("each of devices", number, 1) for number in devices),
        threads=None if threads is None else whole("threads", threads, 1, MOST_THREADS),
        device_memory=None if device_memory is None else whole("device_memory", device_memory, LEAST_MEMORY),
    )
