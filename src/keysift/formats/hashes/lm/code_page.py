"""Goes between a password as it was typed and as LM saw it: in upper case, in the system's OEM code page."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ....compiler import Word, loop, loop_while, when
from ....native.jit import Column, counter, native
from ....native.packing import LONGEST_PASSWORD, REFUSED, CodePage
from ....native.strings import Strings

CODE_PAGES = ("cp850", "cp437")
LONGEST = 14  # bytes


def capitals(text: str) -> str:
    """Return the text in upper case, as far as the western code pages have capitals."""
    return "".join(letter if letter in "µßÿ" else letter.upper() for letter in text)


def hashed_as(password: bytes) -> list[bytes]:
    """Return what LM may have hashed for this password, which is UTF-8 or already in a code page."""
    spellings = [password.upper()]
    if not password.isascii():
        upper = capitals(password.decode(errors="replace"))
        spellings += [upper.encode(page, "replace") for page in CODE_PAGES]
    return [spelling for spelling in dict.fromkeys(spellings) if len(spelling) <= LONGEST]


def typed_as(hashed: bytes) -> Iterator[bytes]:
    """Yield every casing of what LM hashed, in UTF-8."""
    for text in dict.fromkeys(hashed.decode(page) for page in CODE_PAGES):
        choices = ({letter.encode(), letter.lower().encode()} for letter in text)
        yield from map(b"".join, itertools.product(*choices))


def doubt(password: bytes) -> str:
    """Return how the real password may differ from this one, which no NT hash has confirmed."""
    if not password.isascii():
        return "this is in upper case and in the system's OEM code page, and no NT hash shows the real password"
    return "LM ignores case, and no NT hash shows the real one" if password.isupper() else ""


def to_oem(strings: Strings) -> Strings:
    """Turn Latin-1's signs, where they stand in UTF-8, into capitals of code page 850. Other bytes stay."""
    lengths = np.where(strings.lengths > LONGEST_PASSWORD, np.int32(0), strings.lengths)
    result = Strings.empty(len(strings), int(lengths.sum(dtype=np.int64)))
    _to_oem(strings.text, strings.starts, lengths, len(strings), _oem_capitals(), *result.columns)
    result.lengths[strings.lengths > LONGEST_PASSWORD] = REFUSED
    return result


@functools.cache
def _oem_capitals() -> NDArray[np.uint8]:
    """Return the new byte for each code point, or 0 for one that stays."""
    signs = "".join(map(chr, range(0xA0, 0x100)))
    return np.frombuffer(bytes(0xA0) + capitals(signs).encode("cp850"), np.uint8)


@native(text=8, starts=64, lengths=32, capitals=8, target=8, target_starts=64, target_lengths=32)
def _to_oem(
    text: Column, starts: Column, lengths: Column, count: Word, capitals: Column,
    target: Column, target_starts: Column, target_lengths: Column,
) -> None:  # fmt: skip
    place = counter()
    for row in loop(count):
        at, end, first = counter(starts[row]), starts[row] + lengths[row], place.value
        with loop_while(lambda: at.value < end):  # noqa: B023
            lead, trail = text[at.value], text[at.value + 1]
            target[place.value] = lead
            with when((lead & 0xFE == 0xC2) & (trail >> 6 == 2) & (at.value + 1 < end), rare=True):
                with when((capital := capitals[(lead & 3) << 6 | trail & 0x3F]) != 0):
                    target[place.value] = capital
                    at.value += 1
            at.value += 1
            place.value += 1
        target_starts[row], target_lengths[row] = first, place.value - first


def _fewest_bytes(piece: bytes) -> float:
    return sum(1 if byte < 0x80 else 0.5 for byte in piece)  # two bytes beyond ASCII may become one


OEM = CodePage(to_oem, _fewest_bytes)
