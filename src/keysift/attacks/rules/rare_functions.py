"""The functions that few rule files use. Only one kernel has them, so that the others stay small."""

from __future__ import annotations

import functools

from ...compiler import Var, Word, cast, loop, select, when, word
from ..password_buffer import PasswordBuffer
from .functions import FUNCTIONS, Function, change_one, fits, growing, lower, upper

# The characters of each class, as runs from a first to a last.
CLASSES = {
    "l": ("az",),
    "u": ("AZ",),
    "d": ("09",),
    "h": ("09", "af"),
    "H": ("09", "AF"),
    "s": (" /", ":@", "[`", "{~"),
    "?": ("??",),
}
# What the keys of a US keyboard give without Shift and with it, apart from letters.
UNSHIFTED, SHIFTED = rb"`1234567890-=[]\;',./", rb'~!@#$%^&*()_+{}|:"<>?'


def in_class(name: Word, byte: Word) -> Word:
    """Return whether a byte is in the class that has this letter."""
    found = word(0, 1)
    for letter, runs in CLASSES.items():
        for first, last in (run.encode() for run in runs):
            found |= (name == ord(letter)) & (byte - first <= last - first)
    return found


def _shift(password: PasswordBuffer) -> None:
    for at in loop(password.length):
        byte = password[at]
        other = lower(byte) ^ upper(byte) ^ byte
        for plain, shifted in zip(UNSHIFTED, SHIFTED, strict=True):
            other = select(byte == plain, shifted, select(byte == shifted, plain, other))
        password[at] = other


def _add(password: PasswordBuffer, place: Word, amount: Word) -> None:
    change_one(password, place, lambda byte: byte + amount)


def _to_hex(password: PasswordBuffer, ten: str) -> None:
    def digit(value: Word) -> Word:
        return value + select(value < 10, ord("0"), ord(ten) - 10)

    with growing(password, password.length) as length:
        for done in loop(length):
            byte = password[at := length - 1 - done]
            password[2 * at], password[2 * at + 1] = digit(byte >> 4), digit(byte & 15)
        password.length = 2 * length


def _insert_every(password: PasswordBuffer, count: Word, byte: Word) -> None:
    inserted = Var(0)
    with when(count != 0):
        for _ in loop(count, password.length + 1, count):
            inserted.value += 1
    grown = inserted.value
    with growing(password, grown, grown != 0) as length:
        for done in loop(length):
            at = length - 1 - done
            with when(at + 1 == inserted.value * count):
                password[at + inserted.value] = byte
                inserted.value -= 1
            password[at + inserted.value] = password[at]
        password.length = length + grown


def _replace_class(password: PasswordBuffer, name: Word, new: Word) -> None:
    for at in loop(password.length):
        password[at] = select(in_class(name, password[at]), new, password[at])


def _purge_class(password: PasswordBuffer, name: Word) -> None:
    kept = Var(0)
    for at in loop(password.length):
        password[kept.value] = byte = password[at]
        kept.value += cast(~in_class(name, byte), 32)
    password.length = kept.value


def _title_by_class(password: PasswordBuffer, name: Word) -> None:
    starts = Var(1)
    with when(fits(password, password.length)):
        for at in loop(password.length):
            byte = password[at]
            password[at] = select(starts.value != 0, upper(byte), lower(byte))
            starts.value = cast(in_class(name, byte), 32)


# Their kernel has a buffer of the full size, so their growth doesn't matter.
RARE_FUNCTIONS = [
    Function("S", "", _shift),
    Function("B", "NX", _add),
    Function("h", "", functools.partial(_to_hex, ten="a")),
    Function("H", "", functools.partial(_to_hex, ten="A")),
    Function("v", "NX", _insert_every),
    Function("~s", "CX", _replace_class),
    Function("~@", "C", _purge_class),
    Function("~e", "C", _title_by_class),
]
ALL_FUNCTIONS = [*FUNCTIONS, *RARE_FUNCTIONS]
