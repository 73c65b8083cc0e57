"""Wordlists, streamed in constant memory. Every line is one word, even if it can't be used."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...attacks.words import gathered
from ...backends.host import usable_cores
from ...errors import InputError
from ...job import Job
from ...native.lines import decode_all_hex, decode_hex_words, split_lines
from ...native.packing import LONGEST_PASSWORD
from ...native.strings import Strings, concatenate, padded, repeated, stacked
from ..text.encodings import codec_name
from ..text.limits import Limit
from ..text.memory_file import MemoryFile
from ..text.snapshot import Snapshot
from ..text.sniffing import WIDE
from ..text.source import STANDARD_INPUT, label, unreadable
from ..text.textfile import Block, TextFile, check_readable
from .ahead import map_ahead

USUAL_LINE = 10  # bytes, until some lines have been seen
UNUSABLE = bytes(LONGEST_PASSWORD + 1)  # stands in for a word, so that it keeps its number and is counted as rejected
CONVERTED_AT_ONCE = 1 << 12
SAMPLE_WORDS = 100
WORTH_THREADS = 1 << 22  # bytes in a file
GATHERED_BYTES = 1 << 19  # of words from small files, in one chunk
MOST_AHEAD = 4  # blocks; more threads would only wait for the one that reads


@dataclass(frozen=True)
class _Chunk:
    """The words of one block of a file, and what is wrong with them."""

    words: Strings
    consumed: int  # bytes of the file, up to here
    spaced: bool  # its first words all end in a space
    unusable: dict[str, NDArray[np.bool_]]  # by the reason


class Wordlists:
    """Several files, read as one. A folder stands for all the files under it."""

    def __init__(self, paths: Sequence[str], job: Job, warn: Callable[[str], None], limit: Limit | None = None) -> None:
        self._job, self._warn, self._limit = job, warn, limit
        self._warned: set[str] = set()
        self._from = codec_name("--encoding-from", job.encoding_from)
        self._to = codec_name("--encoding-to", job.encoding_to)
        self._assumed = next((name for name in WIDE if name.startswith(self._from)), None)
        self.paths = [file for path in paths for file in files_of(path)]
        streams = {p for p in self.paths if p == STANDARD_INPUT or (os.path.exists(p) and not os.path.isfile(p))}
        for path in self.paths:
            if path not in streams:  # opening a named pipe would use it up
                check_readable(path)
        self._snapshots = {p: Snapshot(p) for p in self.paths if p not in streams and not isinstance(p, MemoryFile)}
        self.repeatable = not streams
        self._size = sum(map(_size, self.paths)) if self.repeatable else None
        self._words = None if self._size is None else -(-self._size // USUAL_LINE)
        self._counted = False

    def chunks(self) -> Iterator[Strings]:
        """Yield the words, many at a time. Small files share a chunk, unless a pipe could keep it waiting."""
        chunks = self._chunks()
        return gathered(chunks, GATHERED_BYTES) if self.repeatable and len(self.paths) > 1 else chunks

    def _chunks(self) -> Iterator[Strings]:
        words = size = 0
        for path in self.paths:
            self._check(path)
            length = self._snapshots[path].size if path in self._snapshots else None
            file, before = TextFile(path, self._assumed, length=length), words
            for chunk in self._read(file):
                self._report(path, chunk, words - before)
                words += len(chunk.words)
                if self._size is not None and not self._counted:
                    self._words = max(words * self._size // (size + chunk.consumed), words)
                yield chunk.words
            self._check(path)
            size += file.source.consumed
            if words == before:
                self._warn_once(path, f"{label(path)}: it holds no words")
        self._words, self._counted = words, True

    def estimate(self) -> int | None:
        return self._words

    def check_unchanged(self) -> None:
        """Raise InputError if a file no longer holds the words that it began with."""
        for path in self._snapshots:
            self._check(path)

    def _check(self, path: str) -> None:
        if path in self._snapshots and self._snapshots[path].check():
            self._warn_once(path + " grew", f"{path}: it grew during the run. The words that were added are not tried")

    def _checked_blocks(self, file: TextFile) -> Iterator[Block]:
        """Yield only blocks that were read before any change, so that no word gets another's number."""
        try:
            # No tile spans two blocks, and a small one would leave most of a card idle.
            for block in file.blocks(small_start=False) if self._limit is None else file.blocks_within(self._limit):
                self._refuse_change(file.path)
                yield block
        except InputError:
            self._refuse_change(file.path)  # the change is the cause, if there is one
            raise
        self._refuse_change(file.path)

    def _refuse_change(self, path: str) -> None:
        if path in self._snapshots:
            self._snapshots[path].check()

    def _read(self, file: TextFile) -> Iterator[_Chunk]:
        def encoding() -> str:  # what a file says of itself comes first
            return "utf-8" if file.encoding or file.marked or self._assumed else self._from

        blocks = ((block, encoding(), file.source.consumed) for block in self._checked_blocks(file))
        if (file.source.size or 0) < WORTH_THREADS:
            return map(self._decoded, blocks)
        return map_ahead(self._decoded, blocks, min(usable_cores(), MOST_AHEAD))

    def _decoded(self, block: tuple[Block, str, int]) -> _Chunk:
        text, encoding, consumed = block
        words, bad_hex, unusable = split_lines(text), np.zeros(0, bool), {}
        spaced = len(words) > 2 and all(words.item(n).endswith(b" ") for n in range(min(len(words), SAMPLE_WORDS)))
        if self._job.hex_wordlist:
            unusable["not pairs of hex digits, which --hex-wordlist needs"] = bad_hex = decode_all_hex(words)
        elif self._job.wordlist_autohex:
            decode_hex_words(words)
        if encoding != self._to:
            words, failed = _convert(words, encoding, self._to)
            unusable[f"it can't be converted from {encoding} to {self._to}"] = failed
        if bad_hex.any():
            words = stacked([words, Strings.of([UNUSABLE])])[np.where(bad_hex, len(words), np.arange(len(words)))]
        return _Chunk(words, consumed, spaced, unusable)

    def _report(self, path: str, chunk: _Chunk, first: int) -> None:
        if chunk.spaced and not first:
            self._warn_once(path, f"{label(path)}: its words end in spaces, which are tried as part of them")
        for why, flags in chunk.unusable.items():
            if flags.any():
                line = first + int(flags.argmax()) + 1
                self._warn_once(path + why, f"{label(path)}, line {line}: {why}. Such words count as rejected")

    def _warn_once(self, topic: str, message: str) -> None:
        if topic not in self._warned:
            self._warned.add(topic)
            self._warn(message)


def _size(path: str) -> int:
    return len(path.data) if isinstance(path, MemoryFile) else os.path.getsize(path)


def files_of(path: str) -> list[str]:
    """Return the files that a path stands for, in an order that depends on the names alone.

    Hidden files in a folder are some program's, and are left out.
    """
    if path == STANDARD_INPUT or not os.path.isdir(path):
        return [path]

    def refuse(error: OSError) -> None:
        raise unreadable(error.filename, error)

    files, seen = [], set()
    for folder, folders, names in os.walk(path, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        files += [os.path.join(folder, name) for name in sorted(names) if not name.startswith(".")]
    if not files:
        raise InputError(f"{path}: the folder holds no wordlists")
    return files


def _convert(words: Strings, source: str, target: str) -> tuple[Strings, NDArray[np.bool_]]:
    """Return the words in another encoding, and which of them could not be converted."""
    parts, failed = [], np.zeros(len(words), bool)
    for first in range(0, len(words), CONVERTED_AT_ONCE):
        some = words[first : first + CONVERTED_AT_ONCE]
        if (part := _convert_together(some, source, target)) is None:
            converted = []
            for place, word in enumerate(some, first):
                try:
                    converted.append(word.decode(source).encode(target))
                except UnicodeError:
                    converted.append(UNUSABLE)
                    failed[place] = True
            part = Strings.of(converted)
        parts.append(part)
    return stacked(parts), failed


def _convert_together(words: Strings, source: str, target: str) -> Strings | None:
    """Convert the words as lines of one text. Return None if a word can't be converted or holds a line end."""
    joined = concatenate([words, repeated(b"\n", len(words))])
    text = joined.text[: int(joined.lengths.sum())].tobytes()
    try:
        if b"\r" in text or "\n".encode(source) != b"\n" or "\n".encode(target) != b"\n":
            return None
        lines = split_lines(padded(text.decode(source).encode(target)))
    except UnicodeError:
        return None
    return lines if len(lines) == len(words) else None
