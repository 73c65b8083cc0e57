"""The masks that operands stand for: `.hcmask` and `.hcchr` files, and `--increment`."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence

from ...attacks.charsets import Notation, Position
from ...errors import InputError
from ...job import Job
from ..text.encodings import codec_name, joinable_codec
from ..text.limits import MASK_FILE
from ..text.textfile import read_lines
from .kinds import MOST_CHARSETS
from .statements import Statements

Positions = Sequence[Position]


class Masks:
    """The masks that some operands stand for. `paths` are the files that were read."""

    def __init__(self, operands: Sequence[str], job: Job, folder: str, warn: Callable[[str], None]) -> None:
        self._job, self._folder, self._warn = job, folder, warn
        self._notation = Notation(job.hex_charset, job.markov, joinable_codec(job.encoding_to))
        self._from = codec_name("--encoding-from", job.encoding_from)
        self._charset_files: dict[str, bytes] = {}
        self.paths: list[str] = []
        masks = [mask for operand in operands for mask in self._read(os.fsencode(operand))]
        self.masks = self._incremented(masks) if job.increment else masks

    def _file(self, name: bytes, ending: str) -> str | None:
        """Return the file that a mask or charset names, if any. A name with the usual ending is always a file's."""
        try:
            path = os.path.join(self._folder, os.fsdecode(name))
        except UnicodeDecodeError:  # on Windows, no file has such a name
            return None
        found = bool(name) and os.path.exists(path) and not os.path.isdir(path)
        return path if found or (path.lower().endswith(ending) and b"?" not in name) else None

    def _charset(self, text: bytes | None) -> bytes | None:
        """Return a charset's text in UTF-8, from the file that it names if there is one."""
        if text is None or (path := self._file(text, ".hcchr")) is None:
            return text and self._as_utf8(text)
        if path not in self._charset_files:
            self._charset_files[path] = self._as_utf8(b"".join(read_lines(path, MASK_FILE)), path)
            self._check_code_page(path, self._charset_files[path])
            self.paths.append(path)
        if not self._charset_files[path]:
            raise InputError(f"{path}: the charset is empty")
        return self._charset_files[path]

    def _as_utf8(self, text: bytes, name: str = "a mask or charset") -> bytes:
        """Convert text that isn't UTF-8 from `--encoding-from`. Without that option, it stays bytes."""
        if self._from == "utf-8" or text.decode(errors="ignore").encode() == text:
            return text
        try:
            return text.decode(self._from).encode()
        except UnicodeError:
            raise InputError(f"{name} is neither in UTF-8 nor in {self._from}, which --encoding-from names") from None

    def _check_code_page(self, path: str, charset: bytes) -> None:
        """Warn if two neighbours in an 8-bit code page happen to be a character of UTF-8."""
        letters = charset.decode(errors="ignore")
        if letters.encode() != charset and (joined := next((each for each in letters if not each.isascii()), "")):
            self._warn(
                f"{path}: it isn't UTF-8, but the bytes {joined.encode().hex()} read as UTF-8, and so count as one "
                "character. Move them apart, or use --hex-charset."
            )

    def _read(self, operand: bytes) -> list[Positions]:
        given = [None if charset is None else os.fsencode(charset) for charset in self._job.charsets]
        if (path := self._file(operand, ".hcmask")) is None:
            return [self._notation.mask(self._as_utf8(operand), list(map(self._charset, given)))]
        self.paths.append(path)
        if any(given):
            self._warn(f"{path}: -1 to -8 don't apply to a mask file, whose lines define their own charsets.")
        file, masks, faults = Statements(path, "mask", MASK_FILE), list[Positions](), dict[int, str]()
        for place, line in enumerate(file.lines):
            try:
                *own, mask = _fields(self._as_utf8(line, "it"))
                masks.append(self._notation.mask(mask, list(map(self._charset, own))))
            except InputError as error:
                faults[place] = str(error)
        file.report(list(faults), faults.__getitem__, self._warn)
        return masks

    def _incremented(self, masks: list[Positions]) -> list[Positions]:
        """Return the starts of the masks that `--increment` tries, or the ends for `--increment-inverse`."""
        least, most = self._job.increment_min, self._job.increment_max
        least = 1 if least is None else least
        if least < 0 or (most is not None and most < least):
            raise InputError(f"--increment-min is {least} and --increment-max is {most}; no length lies between them")
        parts = [
            mask[len(mask) - length :] if self._job.increment_inverse else mask[:length]
            for mask in masks
            for length in range(least, (len(mask) if most is None else min(most, len(mask))) + 1)
        ]
        if not parts:
            raise InputError(f"--increment-min is {least}, but no mask has more than {max(map(len, masks))} positions")
        if short := sum(len(mask) < least for mask in masks):
            self._warn(f"Skipping {short:,} of {len(masks):,} masks, which are shorter than --increment-min.")
        return parts


def _fields(line: bytes) -> list[bytes]:
    """Split a mask file's line at its commas. A backslash escapes the next byte."""
    fields = [b""]
    for escaped, comma, plain in re.findall(rb"\\(.)|(,)|([^\\,]+|\\)", line):
        if comma:
            fields.append(b"")
        else:
            fields[-1] += escaped + plain
    if len(fields) > MOST_CHARSETS + 1:
        raise InputError(f"it has {len(fields) - 1} charsets; a line can have {MOST_CHARSETS}. Write a comma as '\\,'")
    if not fields[-1]:
        raise InputError("there is no mask after the last comma. Write a comma as '\\,'")
    return fields
