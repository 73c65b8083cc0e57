"""Finds where the parts of a joined file meet: plain bytes on one side, UTF-16 or UTF-32 on the other."""

from __future__ import annotations

import codecs
import re

from .sniffing import MARKS, SAMPLE, WIDE, count_controls, marked_encoding, wide_encoding

LONGEST_FIRST_LINE = 512  # bytes of a wide part that may come before its first zero
MOST_PROBES = 64  # lines with a zero in one block that are examined
MARK = re.compile(b"|".join(MARKS))
LINE_END = re.compile(rb"\r*\n|\r")
PLAIN_LINE = re.compile(rb"[^\0-\x08\n\r\x0e-\x19]*[\r\n]")
PLAIN_LINES = re.compile(rb"(?:[\t -~]*\r?\n)+.?")
ENDING_IN_LF = "".join(chr(high << 8 | 10) for high in range(0x20, 0xD8))  # in UTF-16-BE
WIDE_LINE = re.compile(rb"\0(?:\0\0)?(?:[ -~]\0(?:\0\0)?){3}[\r\n]\0")

# Two plain bytes nearly always read as a character of UTF-16, most often an ideograph. Their line ends give them away:
# those become Indian letters, right after the ideographs. The first line lists the characters worth a closer look.
MISREAD = re.compile(
    rf"""[\0\u0a00-\u0aff\u0d00-\u0d7f\ubbef\uefbb\ufe0a\ufeff\uff0a\ufffe\U00040000-\U000dffff] (?:
        (?<=[\u2020-\u207f\u2100-\ufdff\uff00-\uffff][\u0a00-\u0d7f])
      | (?<=[\u0a00\u0a04\u0a0b-\u0a0e\u0afe\u0aff\ufe0a\ufffe\U00040000-\U000dffff])  # in no text
      | (?<=[\0\u0a00-\u0aff{ENDING_IN_LF}]\ufeff)  # a mark after the byte of a line end
      | (?<=\uff0a)\xfe | (?<=[\r\n][\ubbef\uefbb])  # a mark out of step, or that of UTF-8
      | (?<=[^\0]\0)[^\0]\0 | (?<=\ufeff\0)[^\0]  # UTF-32
    )""",
    re.VERBOSE,
)


def decode_part(data: bytes | bytearray, encoding: str) -> tuple[str, bool]:
    """Return the text up to the first thing that can't be in this encoding, and whether there is such a thing."""
    try:
        text, stopped = codecs.getincrementaldecoder(encoding)().decode(data), False
    except UnicodeDecodeError as error:
        text, stopped = data[: error.start].decode(encoding), True
    if misread := MISREAD.search(text):
        return text[: misread.start()], True
    return text, stopped


def whole_lines(text: str) -> str:
    return text[: max(text.rfind("\n"), text.rfind("\r")) + 1]


def encoding_at(data: bytearray, start: int, end: int, zero: int = 0) -> str | None:
    """Return the encoding of the wide part that begins at `start`, if one does and it reaches `zero`."""
    sample = bytes(data[start : min(start + SAMPLE, end)])
    marked, parts = marked_encoding(sample), {}
    for name in [marked] if marked else WIDE:  # the next part would confuse the library, so it sees this one alone
        text, stopped = decode_part(sample, name)
        to_the_end = not stopped and len(sample) < SAMPLE
        lines = text.rstrip("\0\x1a") if to_the_end and text.lstrip("\ufeff").isascii() else whole_lines(text)
        part = lines.encode(name)
        # Stray zeros in plain lines must not pass for it: it has many, or several lines, or is all that is left.
        controls, alone = count_controls(part), to_the_end and (marked or not start)
        telling = (controls > 2 and 3 * controls > len(part)) or lines.count("\n") > (0 if marked else 2) or alone
        if telling and controls > (not marked) and start + len(part) > zero:
            parts[name] = part
    longest_first = sorted(parts, key=lambda name: -len(parts[name]))
    return next((name for name in longest_first if marked or wide_encoding(parts[name]) == name), None)


def next_wide_part(data: bytearray, start: int, end: int, *, mid_line: bool) -> tuple[int, str] | None:
    """Return where plain bytes turn wide, and the encoding. With `mid_line`, a mark need not begin a line."""
    at = start
    for _ in range(MOST_PROBES):
        if (zero := data.find(0, at, end)) < 0:
            break
        # A letter may hold the byte of a line end, so the part may have begun some lines back.
        near = max(at, zero - LONGEST_FIRST_LINE)
        lines = [near] * (near == at) + [each.end() for each in LINE_END.finditer(data, near, zero)]
        marks = [each.start() for each in MARK.finditer(data, near, min(zero + 4, end))]
        marks = [place for place in marks if place in lines or (mid_line and b"\n" not in data[place : zero - 1])]
        not_plain = [place for place in lines[-8:] if not PLAIN_LINE.match(data, place, zero) and place < zero]
        first = [0] * (near == 0 and not PLAIN_LINES.fullmatch(data, 0, zero))
        for place in dict.fromkeys([*marks, *first, *not_plain, *lines[:-5:-1]]):
            if (mid_line or place in marks or zero - place < 2) and (name := encoding_at(data, place, end, zero)):
                return place, name
        if not (at := data.find(b"\n", zero, end) + 1):
            break
    return None
