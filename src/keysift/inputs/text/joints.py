"""Finds where the parts of a joined file meet. A part is plain bytes, or wide: UTF-16 or UTF-32."""

from __future__ import annotations

import codecs
import re

from .sniffing import MARKS, SAMPLE, WIDE, count_controls, is_wide, marked_encoding

UNCLEAR = "unclear"  # stands for the encoding of bytes that can't be read exactly
PADDING = b"\0\x1a"  # at the end of a file
LONGEST_FIRST_LINE = 512  # bytes of a wide part that may come before its first zero
MOST_PROBES = 64  # lines with a zero in one block that are examined
MARK = re.compile(b"|".join(MARKS))
PLAIN_LINE = re.compile(rb"[^\0-\x08\n\r\x0e-\x19]*[\r\n]")
PLAIN_WORD = re.compile(rb"[^\0-\x08\n\r\x0e-\x19]{2,}[\r\n]")  # a shorter line may be one wide letter
ASCII_LINE = re.compile(rb"[\t -~]{3,}\r?\n")
WIDE_LINE = re.compile(rb"\0(?:\0\0)?(?:[ -~]\0(?:\0\0)?(?:[\r\n]\0|[ -~]\0(?:\0\0)?[\r\n])|(?<=\r\0)\n\0)")
POTFILE_ENTRY = re.compile(rb"(?:\n\0{0,3}|\xff\xfe)([!-~]{13})")  # no hash is shorter

# Two plain bytes nearly always read as a character of UTF-16, most often an ideograph. Their line ends give them away:
# an LF is the first byte of an Indian letter, or the second of one of these. The patterns are compiled when needed.
ENDS_IN_LF = "".join(chr(high << 8 | 10) for high in range(0x20, 0xD8))
TWO_ASCII = "".join(f"{chr(high << 8 | 0x20)}-{chr(high << 8 | 0x7E)}" for high in range(0x20, 0x7F))
RARE = "\0\ubbef\uefbb\ufe0a\ufeff\uff0a\ufffe"  # a zero, and the halves of marks
IMPOSSIBLE = rf"""(?x) [{RARE}\u0a00-\u0aff\u0d00-\u0d7f\U00040000-\U000dffff] (?:
        (?<=[\u2020-\u207f\u2100-\ufdff\uff00-\uffff][\u0a00-\u0d7f])  # an Indian letter after an ideograph
      | (?<=[\u0a00\u0a04\u0a0b-\u0a0e\u0afe\u0aff\ufe0a\ufffe\U00040000-\U000dffff])  # in no text
      | (?<=[\0\u0a00-\u0aff{ENDS_IN_LF}]\ufeff)  # a mark after the byte of a line end
      | (?<=\uff0a)\xfe | (?<![^\r\n].)(?<=[\ubbef\uefbb])  # a mark out of step, or that of UTF-8
      | (?<=[^\0]\0)[^\0]\0 | (?<=\ufeff\0)[^\0]  # UTF-32
    )"""
# Lines that read both ways: the encoding, the line, and what shows that the text does use such letters.
AMBIGUOUS = [
    ("utf-16", r"(?<![^\r\n\ufeff])[\u0900-\ufefe]*?[\u0a00-\u0aff]", r"[\u0a00-\u0aff][\r\n]"),
    ("utf-16-be", rf"(?<![^\r\n\ufeff])[\u0900-\ufefe]*?[{ENDS_IN_LF}]", r"[\u2e80-\ufefe][\r\n]"),
    ("utf-16", rf"(?<=[\r\n])[{TWO_ASCII}]{{3,}}\Z", r"[\u2e80-\ufefe][\r\n]"),
]


def whole_lines(text: str) -> str:
    """Return the text up to its last line end, or only its byte-order mark if it has none."""
    return text[: max(text.rfind("\n"), text.rfind("\r")) + 1 or text.startswith("\ufeff")]


def decode_part(data: bytes | bytearray, encoding: str, trusted: bool = False) -> tuple[str, bool, bool]:
    """Return the text that is surely in this encoding, whether something else follows, and whether that is ambiguous.

    With `trusted`, the user has named the encoding, so nothing is ambiguous.
    """
    try:
        text, stopped = codecs.getincrementaldecoder(encoding)().decode(data), False
    except UnicodeDecodeError as error:
        text, stopped = data[: error.start].decode(encoding), True
    skipped = 0 if _may_hide_a_joint(data, text, encoding) else max(len(text) - LONGEST_FIRST_LINE, 0)
    if impossible := re.compile(IMPOSSIBLE).search(text, skipped):
        text, stopped = text[: impossible.start()], True
    size = clean = len(whole_lines(text) if stopped else text)
    for name, line, usual in [] if trusted else AMBIGUOUS:
        found = encoding.startswith(name) and re.compile(line).search(text, skipped, clean)
        if found and not re.search(usual, text):
            clean = found.start()
    return (text[:clean], True, True) if clean < size else (text, stopped, False)


def _may_hide_a_joint(data: bytes | bytearray, text: str, encoding: str) -> bool:
    """Return whether the slow patterns could match before the last line."""
    high_bytes = data[encoding.endswith("le") :: 2]
    in_low_bytes = encoding == "utf-16-be" and data.count(b"\n") != text.count("\n")
    return in_low_bytes or b"\n" in high_bytes or b"\r" in high_bytes or any(each in text for each in RARE)


def wide_part(data: bytearray, encoding: str, *, complete: bool, trusted: bool) -> tuple[str, int, str | None]:
    """Return the wide lines that begin the data, their size in bytes, and the encoding that follows (None if plain).

    `complete` says that the file ends with this data.
    """
    text, stopped, ambiguous = decode_part(data, encoding, trusted)
    lines = whole_lines(text if stopped or complete else text.rstrip("\r"))
    stop = len(text.encode(encoding))
    cut = stop - len(text[len(lines) :].encode(encoding))
    unended = (complete and data.endswith(b"\n")) or len(data) - cut > SAMPLE
    if ASCII_LINE.match(data, cut) and (ambiguous or unended):
        return lines, cut, None
    if not stopped and not complete:
        return lines, cut, encoding
    if not stopped and not data[stop:].strip(PADDING):
        return text.rstrip(PADDING.decode()), len(data), encoding
    if ambiguous or (lines.endswith("\r") and data[cut] == ord("\n")):  # the latter is a CRLF of the other byte order
        return lines, cut, UNCLEAR
    plain, after = PLAIN_LINE.match(data, cut), encoding_at(data, cut, len(data))
    if after not in (None, encoding) and not (plain and cut < plain.end() - 4):
        return lines, cut, after
    after = marked_encoding(data[stop : stop + 4])
    if plain and (not after or plain.end() <= stop):
        return lines, cut, None
    return (text, stop, after) if after not in (None, encoding) else (lines, cut, UNCLEAR)


def wide_potfile_part(data: bytearray, encoding: str, *, complete: bool) -> tuple[str, int, str | None]:
    """Do as `wide_part` for a potfile, where damage is passed over and only a hash in plain bytes ends the part."""
    if entry := POTFILE_ENTRY.search(data):  # half a character before it is the LF that was written with it
        return data[: entry.start(1)].decode(encoding, "replace").removesuffix("\ufffd"), entry.start(1), None
    if complete:
        return data.decode(encoding, "replace"), len(data), encoding
    text = whole_lines(data.decode(encoding, "replace")).rstrip("\r\n")  # the last line end waits: an entry follows it
    return text, len(text.encode(encoding)), encoding


def encoding_at(data: bytearray, start: int, end: int, zero: int = 0) -> str | None:
    """Return the encoding of the wide part that begins at `start`, if one does and it reaches `zero`."""
    sample = bytes(data[start : min(start + SAMPLE, end)])
    marked, parts = marked_encoding(sample), {}
    for name in [marked] if marked else WIDE:
        text, stopped, _ = decode_part(sample, name)
        alone = not stopped and len(sample) < SAMPLE  # it is all that is left of the file
        lines = text.rstrip("\0\x1a") if alone and text.lstrip("\ufeff").isascii() else whole_lines(text)
        part = lines.encode(name)
        controls = count_controls(part)
        if start + len(part) <= zero or controls <= (not marked):
            continue
        certain = "\r\n" in lines or (marked and (alone or "\n" in lines))
        # Stray zeros in plain lines must not pass for it. The library sees no more than this part.
        dense = controls > 3 and 3 * controls > len(part) and "\0" not in lines
        hides_line_ends = stopped and part.count(b"\n") > lines.count("\n")
        likely = dense or lines.count("\n") > (7 if hides_line_ends else 2) or (alone and not start)
        if certain or (likely and (marked or is_wide(part))):
            parts[name] = len(part)
    return max(parts, key=parts.__getitem__, default=None)


def next_wide_part(data: bytearray, start: int, end: int, *, mid_line: bool) -> tuple[int, str] | None:
    """Return where plain bytes turn wide, and the encoding. With `mid_line`, a mark need not begin a line."""
    at = start
    for _ in range(MOST_PROBES):
        if (zero := data.find(0, at, end)) < 0:
            break
        # A letter may hold the byte of a line end, so the part may have begun some lines back.
        near = max(at, zero - LONGEST_FIRST_LINE)
        lines = [near] * (near == at) + [near + each.end() for each in re.finditer(rb"\r*\n|\r(?!\Z)", data[near:zero])]
        marks = [each.start() for each in MARK.finditer(data, near, min(zero + 4, end))]
        marks = [place for place in marks if place in lines or (mid_line and b"\n" not in data[place : zero - 1])]
        not_plain = [place for place in lines[-32:] if place < zero and not PLAIN_WORD.match(data, place, zero)]
        first = [0] * (near == 0 and not re.fullmatch(rb"(?:[\t -~]*\r?\n)+.?", data[:zero]))
        for place in dict.fromkeys([*marks, *first, *not_plain, *lines[:-5:-1]]):
            if (mid_line or place in marks or zero - place < 2) and (name := encoding_at(data, place, end, zero)):
                return place, name
        if not (at := data.find(b"\n", zero, end) + 1):
            break
    return None
