"""Result lines in hashcat's formats, and the files of `-o` and `--debug-file`."""

from __future__ import annotations

import contextlib
import json
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ..events import Found, Origin
from ..job import Job, Output
from .appended_file import NOT_SAVED, AppendedFile
from .potfile import spell

HASH, PLAIN, HEX, NUMBER, CLOCK, ELAPSED = range(1, 7)
ORDER = (CLOCK, ELAPSED, HASH, PLAIN, HEX, NUMBER)  # whatever order they were asked for in


class ResultFormatter:
    """The formatter of output lines, as the user's options ask for them."""

    def __init__(self, job: Job, output: Output) -> None:
        self._output, self._separator, self._start = output, job.separator.encode(), time.time()
        self._fields = [field for field in ORDER if field in output.fields]
        self._source = job.operands[0] if len(job.operands) == 1 else "<wordlists>" if job.operands else "<stdin>"

    def _plain(self, text: bytes) -> bytes:
        return spell(text, self._separator) if self._output.autohex else text

    def _hash(self, found: Found) -> bytes:
        return found.hash if self._output.hash_copy else found.canonical

    def _field(self, field: int, found: Found) -> bytes:
        if field in (HASH, PLAIN):
            return self._hash(found) if field == HASH else self._plain(found.password)
        if field == HEX:
            return found.password.hex().encode()
        if field == NUMBER:
            return b"%d" % found.origin.number if found.origin else b""
        return b"%d" % (time.time() - self._start * (field == ELAPSED))

    def result(self, found: Found, account: bytes | None = None) -> bytes:
        """Return the line for a found password."""
        if self._output.outfile_json:
            return self._json(account, hash_hex=self._hash(found), password_hex=found.password)
        if self._fields == [HASH, PLAIN]:
            return self._join(account, self._hash(found), self._plain(found.password))
        return self._join(account, *(self._field(field, found) for field in self._fields))

    @property
    def names_the_hash(self) -> bool:
        return self._output.outfile_json or HASH in self._fields

    def identity(self, line: bytes) -> bytes:
        """Return a result's line without the times and the number, which may differ when it is written again."""
        before, after = (CLOCK in self._fields) + (ELAPSED in self._fields), NUMBER in self._fields
        if self._output.outfile_json or not (before or after):
            return line
        parts = line.split(self._separator)
        return self._separator.join(parts[before : len(parts) - after])

    def left(self, written: bytes, canonical: bytes, account: bytes | None) -> bytes:
        """Return the line for a hash that is not found."""
        text = written if self._output.hash_copy else canonical
        return self._json(account, hash_hex=text) if self._output.outfile_json else self._join(account, text)

    def debug(self, found: Found) -> bytes:
        """Return the line for the debug file: as much of word, rule, password and wordlist as its mode asks for."""
        origin = found.origin or Origin(0)
        word, rule = self._plain(origin.word), origin.rule or b":"
        whole = [word, rule, self._plain(found.password), self._source.encode(errors="surrogateescape")]
        return b":".join([rule] if self._output.debug_mode == 1 else whole[: (self._output.debug_mode or 0) - 1])

    def _join(self, account: bytes | None, *parts: bytes) -> bytes:
        return self._separator.join(parts if account is None else (account, *parts))

    def _json(self, account: bytes | None, **parts: bytes) -> bytes:
        named = parts if account is None else {"username_hex": account, **parts}
        return json.dumps({name: part.hex() for name, part in named.items()}).encode()


class ResultFiles:
    """The output file and the debug file. They are opened at once, so that a bad path fails before the search."""

    def __init__(self, job: Job, output: Output, folder: str, *, restorable: bool = False) -> None:
        def opened(path: str | None, role: str, advice: str) -> AppendedFile | None:
            return AppendedFile(Path(folder, path), role, advice).prepare() if path else None

        unsaved = NOT_SAVED if restorable else "What was just found is not saved"
        remedy = "make room, and --restore adds it" if restorable else "--show prints it"
        advice = f"What was just found is in the potfile; {remedy}" if job.use_potfile else unsaved
        self._speller = ResultFormatter(job, output)
        self._outfile = opened(output.outfile, "the output file", advice)
        self._debug_file = opened(output.debug_file, "the debug file", unsaved)
        self._restoring = False
        self._written: Counter[bytes] = Counter()  # by the runs before a restore

    @property
    def stores_results(self) -> bool:
        """Whether the results go to a regular file, rather than to a pipe, a device or nowhere."""
        return self._outfile is not None and self._outfile.path.is_file()

    def complete(self, known: Iterable[Found]) -> None:
        """On a restore, add the potfile's results that the output file lacks, and from now on add none that it has."""
        if self._outfile is None:
            return
        self._restoring, self._written = True, Counter(map(self._speller.identity, self._outfile.whole_lines()))
        self.write(known)
        if not self._speller.names_the_hash:  # the same line may be another hash's
            self._written.clear()

    def write(self, found: Iterable[Found]) -> None:
        """Add results to the output file."""
        if self._outfile is not None:
            lines: Iterable[bytes] = map(self._speller.result, found)
            if block := b"\n".join([*(filter(self._is_new, lines) if self._written else lines), b""]):
                self._outfile.append(block, mend=self._restoring)

    def _is_new(self, line: bytes) -> bool:
        if not self._written[identity := self._speller.identity(line)]:
            return True
        self._written[identity] -= 1
        return False

    @contextlib.contextmanager
    def debugging(self, found: Sequence[Found]) -> Iterator[None]:
        """Add results to the debug file, and take them back if the body fails.

        This comes before the potfile, which would keep a restore from finding the word and the rule again.
        """
        if self._debug_file is None:
            yield
            return
        place = self._debug_file.append(b"".join(self._speller.debug(event) + b"\n" for event in found))
        try:
            yield
        except BaseException:
            self._debug_file.take_back(place)
            raise
