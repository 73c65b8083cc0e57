"""The one place where a file becomes lines, however it was saved. UTF-16 and UTF-32 become UTF-8; other bytes stay."""

from __future__ import annotations

import codecs
import contextlib
import re
import weakref
from collections import deque
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...native.lines import count_lines, split_lines
from ...native.strings import SLACK, padded
from .joints import MARK, PLAIN_LINE, WIDE_LINE, decode_part, encoding_at, next_wide_part, whole_lines
from .limits import HASH_LIST, SMALL_FILE, Limit, out_of_memory
from .sniffing import SAMPLE, binary_kind, count_controls, marked_encoding
from .source import STANDARD_INPUT, Source, label

__all__ = ["STANDARD_INPUT", "Block", "TextFile", "check_readable", "label", "read_lines", "read_whole"]

Block = NDArray[np.uint8]
Step = tuple[Block, int, str | None]

FIRST_BLOCK, BLOCK = 1 << 16, 1 << 23
LONGEST_LINE = 1 << 24  # what follows on such a line is dropped; it is no password and no hash in any case
PADDING = b"\0\x1a"  # at the end of a file
MARKS_INSIDE_A_LINE = re.compile(rb"(?<=[^\r\n])(?<!\xef\xbb\xbf)(?:\xef\xbb\xbf)++(?=[^\r\n])")
MARKS_BEFORE_A_LINE = re.compile(rb"(?<![^\r\n])(?:\xef\xbb\xbf)+")
PLAIN_ENTRY = re.compile(rb"(?:\n\0{0,3}|\xff\xfe)([!-~]{13})")  # no hash is shorter
IDEOGRAPH = re.compile(r"[\u2020-\ud7ff]")  # or anything else that two bytes of ASCII read as
ASCII_LINES = re.compile(rb"(?:[ -~]{2})+[ -MO-~]\n|[ -~][ -~\n]{5,}\Z")  # N and LF are a common ideograph
MOST_SPARE = 8
UNMEASURED = 256 << 20  # bytes that are kept of a file before it is known to be within its limit
ADVICE = "Save all of it as UTF-8"


class TextFile:
    """Files may have been joined: the encoding may change, and a byte-order mark inside a line begins a new one."""

    def __init__(
        self, path: str, encoding: str | None = None, *, lenient: bool = False, length: int | None = None
    ) -> None:
        """`encoding` is one of `sniffing.WIDE`, for a file that doesn't show its own.

        `lenient` is for potfiles. It passes over all damage, and leaves what is inside a line as it is.
        `length` is how many bytes of the file to read, if not all.
        """
        self.path, self._lenient, self._assumed = path, lenient, encoding
        self.encoding: str | None = None  # that the latest block was converted from
        self.marked = False  # whether it began with the byte-order mark of UTF-8
        self.uniform = True  # whether the lines so far have one encoding, and end only in CR and LF
        self.source = Source(path, length)
        self._damage: InputError | None = None
        self._ideographs = False  # whether the current wide part has had any
        self._spare: deque[bytearray] = deque(maxlen=MOST_SPARE)

    def blocks(self) -> Iterator[Block]:
        """Whole lines, some megabytes at a time, each block followed by the slack that `split_lines` needs.

        A damaged file raises InputError after the lines that could be read.
        """
        with contextlib.closing(self.source) as source:
            rest, size, first = bytearray(), FIRST_BLOCK, True
            while not source.ended and not self._damage:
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
                        read = self._wide_potfile if self._lenient else self._wide
                        block, start, after = read(data, start, horizon, end, before)
                    else:
                        block, start, after = self._narrow(data, array, start, horizon, end)
                    if len(block) > SLACK:
                        yield block
                    if after == before:
                        break
                    if (start, after) in tried:
                        self._damage = self._unclear()
                        break
                    tried.add((start, after))
                    self.encoding, self.uniform, self._ideographs = after, False, False
                rest = data[start:end]
                if len(rest) > LONGEST_LINE:
                    del rest[LONGEST_LINE // 2 : (len(rest) - 2 * SAMPLE) // 4 * 4]
        if (damage := self._damage or source.damage) and not self._lenient:
            raise damage

    def _buffer(self, size: int) -> bytearray:
        """One that no block refers to any more, if there is one: clearing a new one holds up all other threads."""
        while self._spare:
            if len(data := self._spare.pop()) >= size:
                return data
        return bytearray(size + size // 64)

    @property
    def _complete(self) -> bool:
        return self.source.ended and not self.source.damage

    def _begin(self, data: bytearray, end: int) -> None:
        sample = bytes(data[: min(end, SAMPLE)])
        self.marked, self.encoding = sample.startswith(codecs.BOM_UTF8), marked_encoding(sample)
        if self.encoding:
            return
        size, encoding = next_wide_part(data, 0, min(end, 2 * SAMPLE), mid_line=not self._lenient) or (SAMPLE, None)
        self.encoding = encoding if not size else None if self.marked else self._assumed
        if not self._lenient and not self.encoding and (kind := binary_kind(sample[:size])):
            raise InputError(f"{label(self.path)}: this is {kind}, not a text file")

    def _narrow(self, data: bytearray, array: Block, start: int, horizon: int, end: int) -> Step:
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
        """Do the same for UTF-16 and UTF-32."""
        text, stopped = decode_part(data[start:horizon], encoding)
        if not self._ideographs and (first := IDEOGRAPH.search(text)):
            before = whole_lines(text[: first.start()]) or "\ufeff" * text.startswith("\ufeff")
            if ASCII_LINES.match(data, start + len(before.encode(encoding)), end):
                text, stopped = before, True
            self._ideographs = stopped or bool(whole_lines(text[first.start() :]))
        lines = whole_lines(text if stopped or self.source.ended else text.rstrip("\r"))
        lines = lines or "\ufeff" * (stopped and text.startswith("\ufeff"))
        cut = start + len(lines.encode(encoding))
        if not stopped and not self._complete:
            return self._unmarked(lines.encode()), cut, encoding

        stop = cut + len(text[len(lines) :].encode(encoding))
        plain = PLAIN_LINE.match(data, cut, end)
        if not stopped and not data[stop:end].strip(PADDING) and not (plain and _ends_plain(data[cut:end], encoding)):
            return self._unmarked(text.rstrip(PADDING.decode()).encode()), end, encoding
        after = marked_encoding(data[cut : cut + 4]) or encoding_at(data, cut, end)
        if after not in (None, encoding) and not (plain and cut < plain.end() - 4):
            return self._unmarked(lines.encode()), cut, after
        mark = MARK.match(data, stop, end)
        if plain and (not mark or plain.end() <= stop):
            return self._unmarked(lines.encode()), cut, None
        if mark and (after := marked_encoding(data[stop : stop + 4])) != encoding:  # the last line had no line end
            return self._unmarked(text.encode()), stop, after
        self._damage = InputError(
            f"{label(self.path)}: the {encoding.upper()} text is damaged, or runs into another encoding. {ADVICE}"
        )
        return self._unmarked(lines.encode()), end, encoding

    def _wide_potfile(self, data: bytearray, start: int, horizon: int, end: int, encoding: str) -> Step:
        """Do the same for a potfile, where only a hash in plain bytes ends the wide part."""
        entry = PLAIN_ENTRY.search(data, start, end)
        cut = entry.start(1) if entry else end if self._complete else horizon
        text = data[start:cut].decode(encoding, "replace")
        if entry:
            text = text.removesuffix("\ufffd")  # half a character: the LF that was written before the entry
        elif not self._complete:  # the last line end waits, as an entry is known by it
            text = whole_lines(text).rstrip("\r\n")
            cut = start + len(text.encode(encoding))
        return self._unmarked(text.encode()), cut, None if entry else encoding

    def _unclear(self) -> InputError:
        return InputError(f"{label(self.path)}: some of it is in UTF-16 or UTF-32, but can't be told apart. {ADVICE}")

    def _unmarked(self, text: bytes) -> Block:
        if self._lenient:
            return padded(MARKS_BEFORE_A_LINE.sub(b"", text) if codecs.BOM_UTF8 in text else text)
        if text.find(codecs.BOM_UTF8, 1) >= 0:
            text, joints = MARKS_INSIDE_A_LINE.subn(b"\n", text)
            self.uniform &= not joints
        return padded(text.replace(codecs.BOM_UTF8, b""))

    def whole(self, limit: Limit = HASH_LIST) -> Block:
        """Return all the lines, with the same slack. A file past the limit is refused before it takes the memory."""
        content = bytearray()
        try:
            for block in self.blocks_within(limit):
                if content and content[-1] not in b"\r\n":  # the encoding changed in mid-line
                    content += b"\n"
                content += block[:-SLACK].data
            content += bytes(SLACK)
        except MemoryError:
            del content
            raise out_of_memory(label(self.path)) from None
        return np.frombuffer(content, np.uint8)

    def blocks_within(self, limit: Limit) -> Iterator[Block]:
        """Yield the blocks, or refuse the file. A large compressed one is first read to its end with nothing kept."""
        unmeasured = self.source.size is not None and self.path != STANDARD_INPUT
        for block in self._counted(limit):
            if unmeasured and self.source.compression and self.source.unpacked > UNMEASURED:
                deque(TextFile(self.path, self._assumed, lenient=self._lenient)._counted(limit), maxlen=0)
                unmeasured = False
            yield block

    def _counted(self, limit: Limit) -> Iterator[Block]:
        self.source.limit, lines = limit, 0
        for block in self.blocks():
            limit.check(label(self.path), lines=(lines := lines + count_lines(block)))
            yield block


def _ends_plain(tail: bytearray, encoding: str) -> bool:
    """Return whether the file's last bytes are plain lines, though they read as one wide line."""
    letter = tail.endswith((b"N\n", b"\r\n"))  # common in Chinese and Malayalam
    return encoding == "utf-16-be" and tail.endswith(b"\n") and not letter and not count_controls(bytes(tail))


def _after_last_line(data: bytearray, start: int, end: int, last: bool) -> int:
    """CRs at the very end wait, as an LF may follow them."""
    cut = max(data.rfind(b"\n", start, end) + 1, start)
    if data.find(b"\r", cut, end) < 0:
        return cut
    tail = data[cut:end]
    return cut + (tail if last else tail.rstrip(b"\r")).rfind(b"\r") + 1


def check_readable(path: str) -> None:
    Source(path).close()


def read_whole(path: str) -> Block:
    return TextFile(path).whole(HASH_LIST)


def read_lines(path: str, limit: Limit = SMALL_FILE) -> list[bytes]:
    """Return the lines of a small file, such as rules, masks or a charset."""
    try:
        return list(split_lines(TextFile(path).whole(limit)))
    except MemoryError:
        raise out_of_memory(label(path)) from None
