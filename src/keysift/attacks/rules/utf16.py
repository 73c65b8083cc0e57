"""Turns a rule's result into UTF-16 inside a kernel. A result that isn't UTF-8 counts as Latin-1."""

from __future__ import annotations

import itertools
from abc import ABC, abstractmethod

from ...compiler import Array, Bytes, Var, Word, cast, funnel, minimum, select, when, word
from ...compiler.strings import InRegisters, words_in
from ..password_buffer import PasswordBuffer, ShortPassword, spliced
from .functions import TOPS, widened


def as_utf8(result: bytes) -> bytes:
    """Return the text that a kernel takes a result for."""
    try:
        result.decode()
    except UnicodeDecodeError:
        return result.decode("latin-1").encode()
    return result


def of_ascii(password: PasswordBuffer) -> Bytes:
    """Return the password with a zero after each byte, which is right for ASCII and Latin-1."""
    words, length = password.clean(), 2 * password.length
    if isinstance(password, ShortPassword):
        wide = [widened(words(i), half) for i in password.indices(0) for half in (0, 1)]
        return InRegisters(wide, length, 2 * password.size)
    return Bytes(lambda i: widened(words(i >> 1), i & 1), length, 2 * password.size)


def of_any_text(password: PasswordBuffer) -> Bytes:
    """Return the password in UTF-16, whatever its bytes are."""
    in_registers, wide = isinstance(password, ShortPassword), of_ascii(password)
    count = words_in(wide.capacity)
    units, length = Array.of([0] * count) if in_registers else Array(count), Var(0)
    high, words = Var(0), password.clean()
    for i in password.indices(password.length):
        high.value |= words(i) & TOPS
    with when(high.value != 0):
        decoder = _ShortDecoder(password) if in_registers else _LongDecoder(password)
        for i in wide.indices():
            with when(decoder.left.value != 0):
                units[i] = decoder.next_unit() | decoder.next_unit() << 16
        length.value = select(decoder.is_wrong.value == 0, 2 * decoder.count.value, 0)
    with when(length.value == 0):
        length.value = wide.length
        if in_registers:
            units.write(wide.words())
        else:
            for i in wide.indices():
                units[i] = wide.at(i)
    if in_registers:
        return InRegisters(units.all(), length.value, wide.capacity)
    return Bytes(units.__getitem__, length.value, wide.capacity)


class _Decoder(ABC):
    """A reader of UTF-8, as RFC 3629 defines it, that gives one unit of UTF-16 at a time.

    `native.packing.code_point` reads bytes by a run-time index, which would take a password out of registers.
    """

    def __init__(self, password: PasswordBuffer) -> None:
        self.left = Var(password.length)  # bytes; none after a wrong one
        self.count, self.is_wrong = Var(0), Var(0)
        self._low_surrogate = Var(0)  # that the next unit must be

    @abstractmethod
    def _peek(self) -> Word:
        """Return the next four bytes, with zeros past the end."""

    @abstractmethod
    def _skip(self, size: Word) -> None:
        """Go on by one, two or three bytes."""

    def next_unit(self) -> Word:
        """Return the next unit, or zero past the end. Each unit of a surrogate pair takes two bytes."""
        four, left = self._peek(), self.left.value
        is_one, is_two = four & 0x80 == 0, (four & 0xC0E0 == 0x80C0) & (four & 0x1E != 0)
        unit = Var(select(is_one, four & 0x7F, (four & 0x1F) << 6 | four >> 8 & 0x3F))
        size, is_right = Var(2 - cast(is_one, 32)), Var(cast(is_one | is_two, 32))
        owed = self._low_surrogate.value
        with when((four & 0xE0 == 0xE0) | (owed != 0)):
            point = (four & 0xF) << 12 | four >> 2 & 0xFC0 | four >> 16 & 0x3F
            is_three = (four & 0xC0C0F0 == 0x8080E0) & (point >= 0x800) & (point >> 11 != 0xD800 >> 11)
            beyond = ((four & 7) << 18 | (four & 0x3F00) << 4 | four >> 10 & 0xFC0 | four >> 24 & 0x3F) - 0x10000
            is_four = (four & 0xC0C0C0F8 == 0x808080F0) & (beyond < 0x100000)
            unit.value = select(owed != 0, owed, select(is_three, point, 0xD800 | beyond >> 10 & 0x3FF))
            size.value, is_right.value = 2 + cast(is_three, 32), cast((owed != 0) | is_three | is_four, 32)
            self._low_surrogate.value = select(is_four, 0xDC00 | beyond & 0x3FF, 0)
        self.count.value += minimum(left, 1)
        self.is_wrong.value |= is_right.value ^ 1
        self.left.value = (left - minimum(size.value, left)) * is_right.value
        self._skip(size.value)
        return unit.value


class _ShortDecoder(_Decoder):
    """The decoder that moves a copy of the words down as it reads, so that they stay in registers."""

    def __init__(self, password: PasswordBuffer) -> None:
        super().__init__(password)
        self._rest = Array.of(list(map(password.clean(), password.indices(0))))

    def _peek(self) -> Word:
        return self._rest[0]

    def _skip(self, size: Word) -> None:
        pairs = itertools.pairwise([*self._rest.all(), word(0)])
        self._rest.write([funnel(high, low, 32 - 8 * size) for low, high in pairs])


class _LongDecoder(_Decoder):
    """The decoder that reads the password where it lies in memory."""

    def __init__(self, password: PasswordBuffer) -> None:
        super().__init__(password)
        self._password = password

    def _peek(self) -> Word:
        left = self.left.value
        return spliced(0, left, self._password.words(self._password.length - left)(0), 0)

    def _skip(self, size: Word) -> None:
        """Do nothing: the bytes that are left say where the next one is."""
