"""The one place where a file becomes lines, however it was saved. UTF-16 and UTF-32 become UTF-8; other bytes stay."""

from __future__ import annotations

import codecs
import contextlib
import re
import weakref
from collections import deque
from collections.abc import Generator, Iterator

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...native.lines import count_lines, split_lines
from ...native.strings import SLACK, padded
from .joints import PADDING, UNCLEAR, WIDE_LINE, next_wide_part, wide_part, wide_potfile_part
from .limits import HASH_LIST, SMALL_FILE, UNMEASURED, Limit, out_of_memory
from .sniffing import SAMPLE, binary_kind, marked_encoding
from .source import STANDARD_INPUT, Source, label

__all__ = ["STANDARD_INPUT", "Block", "TextFile", "check_readable", "label", "read_lines", "read_whole"]

Block = NDArray[np.uint8]
Step = tuple[Block, int, str | None]

FIRST_BLOCK, BLOCK = 1 << 16, 1 << 23
LONGEST_LINE = 1 << 24  # what follows on such a line is dropped; it is no password and no hash in any case
MARKS_INSIDE_A_LINE = re.compile(rb"(?<=[^\r\n])(?<!\xef\xbb\xbf)(?:\xef\xbb\xbf)++(?=[^\r\n])")
MARKS_BEFORE_A_LINE = re.compile(rb"(?<![^\r\n])(?:\xef\xbb\xbf)+")
MOST_SPARE = 8
MIXED = "some of it is in UTF-16 or UTF-32, but can't be told apart"


class TextFile:
    """A text file. It may have been joined from several: its encoding may change, and a mark begins a new line."""

    def __init__(
        self,
        path: str,
        encoding: str | None = None,
        *,
        lenient: bool = False,
        length: int | None = None,
        long_lines: bool = False,
    ) -> None:
        """Open the file.

        `encoding` is one of `sniffing.WIDE`, for a file that doesn't show its own.
        `lenient` is for potfiles. It passes over all damage, and leaves what is inside a line as it is.
        `length` is how many bytes of the file to read, if not all.
        `long_lines` keeps all of a line that is longer than `LONGEST_LINE`, and hands it out in several blocks.
        """
        self.path, self._lenient, self._assumed = path, lenient, encoding
        self._long_lines = long_lines
        self.encoding: str | None = None  # that the latest block was converted from
        self.marked = False  # whether it began with the byte-order mark of UTF-8
        self.uniform = True  # whether the lines so far have one encoding, and end only in CR and LF
        self.source = Source(path, length)
        self._spare: deque[bytearray] = deque(maxlen=MOST_SPARE)

    def blocks(self, *, small_start: bool = True) -> Generator[Block, None, None]:
        """Yield whole lines, some megabytes at a time, each block followed by the slack that `split_lines` needs.

        With `small_start` the first block is small, for a caller that may want no more.
        A damaged file raises InputError after the lines that could be read.
        """
        with contextlib.closing(self.source) as source:
            rest, first = bytearray(), True
            size = FIRST_BLOCK if small_start else max(min((source.size or 0) + 1, BLOCK), FIRST_BLOCK)
            while not source.ended:
                data = self._buffer(len(rest) + size + SLACK)
                data[: len(rest)] = rest
                with memoryview(data) as view:
                    end = len(rest) + source.fill(view[len(rest) : len(rest) + size])
                data[end : end + SLACK] = bytes(SLACK)
                full = end - len(rest) == size
                size = BLOCK if full else min(max(2 * end, FIRST_BLOCK), BLOCK)
                # What follows a line may show that it is in another encoding. Only a waiting pipe can't be asked.
                horizon = max(end - SAMPLE, 0) if full and not source.ended else end
                if first and horizon:
                    self._begin(data, end)
                    first = False
                start, tried, array = 0, set(), np.frombuffer(data, np.uint8)
                weakref.finalize(array, self._spare.append, data).atexit = False
                while start < horizon:
                    if before := self.encoding:
                        block, start, after = self._wide(data, start, horizon, end, before)
                    else:
                        block, start, after = self._plain(data, array, start, horizon, end)
                    if len(block) > SLACK:
                        yield block
                    if after == before:
                        break
                    if after == UNCLEAR or (start, after) in tried:
                        raise self._unclear()
                    tried.add((start, after))
                    self.encoding, self.uniform = after, False
                rest = data[start:end]
                if len(rest) > LONGEST_LINE and self._long_lines:
                    yield self._start_of_long_line(rest)
                elif len(rest) > LONGEST_LINE:
                    del rest[LONGEST_LINE // 2 : (len(rest) - 2 * SAMPLE) // 4 * 4]
        if source.damage and not self._lenient:
            raise source.damage

    def _start_of_long_line(self, line: bytearray) -> Block:
        """Take most of an unfinished line out of it, and return that."""
        if self.encoding:
            cause = f"a line of {self.encoding.upper()} may have at most {LONGEST_LINE >> 20} MiB"
            raise InputError(f"{label(self.path)}: {cause}. Save it as UTF-8")
        block = self._unmarked(bytes(line[: -2 * SAMPLE]))
        del line[: -2 * SAMPLE]
        return block

    def _buffer(self, size: int) -> bytearray:
        """Return a buffer, if possible one that no block uses any more: clearing a new one holds up other threads."""
        while self._spare:
            if len(data := self._spare.pop()) >= size:
                return data
        return bytearray(size + size // 64)

    @property
    def _complete(self) -> bool:
        return self.source.ended and not self.source.damage

    def _begin(self, data: bytearray, end: int) -> None:
        """Find the encoding that the file begins in, or refuse it if it is no text."""
        sample = bytes(data[: min(end, SAMPLE)])
        self.marked, self.encoding = sample.startswith(codecs.BOM_UTF8), marked_encoding(sample)
        if self.encoding:
            return
        size, encoding = next_wide_part(data, 0, min(end, 2 * SAMPLE), mid_line=not self._lenient) or (SAMPLE, None)
        self.encoding = encoding if not size else None if self.marked else self._assumed
        if not self._lenient and not self.encoding and (kind := binary_kind(sample[:size])):
            raise InputError(f"{label(self.path)}: this is {kind}, not a text file")

    def _plain(self, data: bytearray, array: Block, start: int, horizon: int, end: int) -> Step:
        """Return the whole lines from `start` on that are plain, where they end, and the encoding that follows.

        The block may be a view of `array`, which is `data`, and so keeps it from being used again.
        """
        joint = next_wide_part(data, start, end, mid_line=not self._lenient)
        cut, after = joint if joint and joint[0] < horizon else (end, None)
        stop = cut
        if not after and not self._complete:
            stop = cut = _after_last_line(data, start, horizon, self.source.ended)
        elif not after and data[end - 1] in PADDING:
            stop = start + len(data[start:end].rstrip(PADDING))
            if self._lenient and data[stop - 1] not in b"\r\n":  # it may be the end of a password
                stop = end
        if not self._lenient and (zero := data.find(0, start, stop)) >= 0 and WIDE_LINE.search(data, zero, stop):
            raise self._unclear()
        if data.find(0xBB, start, stop) >= 0 and data.find(codecs.BOM_UTF8, start, stop) >= 0:
            return self._unmarked(bytes(data[start:stop])), cut, after
        return array[start : stop + SLACK], cut, after

    def _wide(self, data: bytearray, start: int, horizon: int, end: int, encoding: str) -> Step:
        """Return the same as `_plain` for UTF-16 and UTF-32, converted to UTF-8."""
        part, complete = data[start:end], self._complete
        if self._lenient:
            text, size, after = wide_potfile_part(part, encoding, complete=complete)
        else:
            text, size, after = wide_part(part, encoding, complete=complete, trusted=encoding == self._assumed)
        settled = complete or start + size < horizon  # or else it is judged again when more has been read
        return self._unmarked(text.encode()), start + size, after if settled else encoding

    def _unclear(self) -> InputError:
        what = f"the {self.encoding.upper()} text is damaged, or runs into another encoding" if self.encoding else MIXED
        return InputError(f"{label(self.path)}: {what}. Save all of it as UTF-8")

    def _unmarked(self, text: bytes) -> Block:
        """Return the UTF-8 text as a block, without its byte-order marks."""
        if self._lenient:
            return padded(MARKS_BEFORE_A_LINE.sub(b"", text) if codecs.BOM_UTF8 in text else text)
        if text.find(codecs.BOM_UTF8, 1) >= 0:
            text, joints = MARKS_INSIDE_A_LINE.subn(b"\n", text)
            self.uniform &= not joints
        return padded(text.replace(codecs.BOM_UTF8, b""))

    def whole(self, limit: Limit = HASH_LIST) -> Block:
        """Return all the lines as one block. A file past the limit is refused before it takes the memory."""
        content, size = np.empty(SLACK, np.uint8), 0
        try:
            for block in self.blocks_within(limit):
                if not size:  # all at once, which lets the system give it large pages
                    content = np.empty(max(self.source.size or 0, len(block)) + SLACK, np.uint8)
                elif int(content[size - 1]) not in b"\r\n":  # the encoding changed in mid-line
                    content[size], size = ord("\n"), size + 1
                if size + len(block) > len(content):
                    content.resize((size + len(block)) * 17 // 16, refcheck=False)
                content[size : size + len(block)], size = block, size + len(block) - SLACK
        except MemoryError:
            del content
            raise out_of_memory(label(self.path)) from None
        content[size : size + SLACK] = 0
        return content[: size + SLACK]

    def blocks_within(self, limit: Limit, *, measured: bool = False) -> Iterator[Block]:
        """Yield the blocks, or refuse the file. A large compressed one is first read to its end with nothing kept."""
        source, name, lines = self.source, label(self.path), 0
        source.limit = limit
        measurable = source.size is not None and self.path != STANDARD_INPUT
        for block in self.blocks():
            if source.compression or source.size is None or source.size > limit.lines:
                limit.check(name, lines=(lines := lines + count_lines(block)))
            if measurable and not measured and source.compression and source.unpacked > UNMEASURED:
                measured = True
                deque(TextFile(self.path, self._assumed).blocks_within(limit, measured=True), maxlen=0)
            yield block


def _after_last_line(data: bytearray, start: int, end: int, last: bool) -> int:
    """Return where the last whole line ends. CRs at the very end wait, as an LF may follow them."""
    cut = max(data.rfind(b"\n", start, end) + 1, start)
    if data.find(b"\r", cut, end) < 0:
        return cut
    tail = data[cut:end]
    return cut + (tail if last else tail.rstrip(b"\r")).rfind(b"\r") + 1


def check_readable(path: str) -> None:
    """Raise InputError if the file can't be opened."""
    Source(path).close()


def read_whole(path: str) -> Block:
    """Return all the lines of a hash list or a report as one block."""
    return TextFile(path).whole(HASH_LIST)


def read_lines(path: str, limit: Limit = SMALL_FILE) -> list[bytes]:
    """Return the lines of a small file, such as rules, masks or a charset."""
    try:
        return list(split_lines(TextFile(path).whole(limit)))
    except MemoryError:
        raise out_of_memory(label(path)) from None
