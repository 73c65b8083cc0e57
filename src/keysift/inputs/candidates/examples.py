"""Reads the passwords that a model is trained on, from lists and potfiles."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ...errors import InputError
from ...formats.installed import installed
from ...job import Job
from ...native.lines import decode_hex_words
from ...native.packing import LONGEST_PASSWORD
from ...native.strings import Strings
from ..accounts.recogniser import HashRecogniser
from ..text.encodings import codec_name
from ..text.source import label
from .attack import Warn
from .wordlist import Wordlists, files_of

SAMPLE = 100  # lines that tell what a file holds
LIKE_A_HASH = re.compile(rb"[0-9A-Fa-f]{16,}(?:\*\S+)?|\$\w+\$\S{16,}")  # also of a format that keysift lacks
LM_HALF = re.compile(rb"(?:\$LM\$)?[0-9A-Fa-f]{16}.[^a-z]{0,7}")


@dataclass
class Examples:
    """Passwords with how often each was seen, and the number of lines that gave none."""

    counts: Counter[str] = field(default_factory=Counter)
    skipped: int = 0


@dataclass(frozen=True)
class ExampleReader:
    """Reads files that each hold passwords or a potfile's entries."""

    warn: Warn
    kind: str | None = None  # "passwords" or "potfile"; by default, each file's first lines tell
    separator: str = ":"
    encoding: str | None = None

    def read(self, paths: Sequence[str]) -> Examples:
        examples = Examples()
        for path in (file for each in paths for file in files_of(each)):
            self._read_file(path, examples)
        if not examples.counts:
            raise InputError(f"{', '.join(map(label, paths))}: there are no passwords to learn from")
        return examples

    def _read_file(self, path: str, examples: Examples) -> None:
        kind, left_out, seen = self.kind, Counter[str](), Counter[bytes]()
        for lines in Wordlists([path], Job(encoding_from=self.encoding), self.warn).chunks():
            lines = lines[lines.lengths > 0]
            kind = kind or self._kind_of(path, list(lines[:SAMPLE]))
            seen.update(self._of_entries(lines, left_out) if kind == "potfile" else lines)
        for password, count in seen.items():
            if len(password) > LONGEST_PASSWORD:
                left_out[f"over {LONGEST_PASSWORD} bytes, or not in the file's encoding"] += count
            elif password:
                try:
                    examples.counts[password.decode()] += count
                except UnicodeError:
                    left_out["not UTF-8; name their encoding with --encoding-from"] += count
        for reason, count in left_out.items():
            self.warn(f"{label(path)}: {count:,} of its lines are left out: {reason}")
        examples.skipped += left_out.total()

    def _kind_of(self, path: str, lines: list[bytes]) -> str | None:
        """Return what most of these lines are. Refuse hashes that have no passwords."""
        separator, recogniser = self.separator.encode(), HashRecogniser(installed())

        def is_hash(text: bytes, sure: bool) -> bool:
            return bool(sure and LIKE_A_HASH.fullmatch(text)) or not isinstance(recogniser.read(text, sure=sure), str)

        rows = [line.split(separator) for line in lines]
        entries = sum(len(row) > 1 and (is_hash(row[0], True) or is_hash(b":".join(row[:-1]), True)) for row in rows)
        if 2 * entries > len(rows):
            return "potfile"
        if 2 * sum(any(is_hash(cell, False) for cell in row[:4]) for row in rows) > len(rows):
            raise InputError(
                f"{label(path)}: it seems to hold hashes, not passwords or a potfile's hash:password. "
                "If it does hold those, add --input passwords or --input potfile"
            )
        return "passwords" if rows else None

    def _of_entries(self, lines: Strings, left_out: Counter[str]) -> Iterator[bytes]:
        """Yield the passwords of a potfile's lines.

        hashcat's hashes may hold the separator, and its passwords never do. John's are the other way round, and
        begin with `$`.
        """
        separator, written = self.separator.encode(), []
        for line in lines:
            _, found, password = line.partition(separator) if line.startswith(b"$") else line.rpartition(separator)
            if not found:
                left_out[f"no {self.separator!r} stands before a password"] += 1
            elif LM_HALF.fullmatch(line):
                left_out["halves of LM hashes, which are no whole passwords"] += 1
            else:
                written.append(password)
        decode_hex_words(passwords := Strings.of(written))
        encoding = codec_name("--encoding-from", self.encoding)
        for text, password in zip(written, passwords, strict=True):
            yield password if text == password else _in_utf8(password, encoding)


def _in_utf8(password: bytes, encoding: str) -> bytes:
    """Convert what was written in hex, which the conversion of the file didn't reach."""
    try:
        return password.decode(encoding).encode()
    except UnicodeError:
        return password
