"""What each function of a rule does. A function that is out of range, or would grow the word too far, does nothing.

A function is one word of code: its number in the low byte, then its arguments. Only `@` makes the length depend on
the content, so without it words of one length stay in step, and a CPU runs them as vectors.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from ...compiler import Value, Var, Word, bswap, cast, loop, picked_bytes, select, when, word
from ...native.packing import LONGEST_PASSWORD
from ..password_buffer import PasswordBuffer, spliced

EACH, TOPS, LOWS = 0x01010101, 0x80808080, 0x7F7F7F7F
Matcher = Callable[[Word], Word]  # says whether a byte is one that is looked for
Code = TypeVar("Code", bound=Callable[..., None])


@dataclass(frozen=True)
class Function:
    """One function of the rule language, with the code that traces it."""

    letter: str
    arguments: str  # N for a position or a count, X for a byte, and C for a class of characters
    code: Callable[..., None]
    # From the first argument: a word of L bytes ends with at most `scale * L + extra`.
    growth: Callable[[int], tuple[int, int]] = lambda _: (1, 0)


FUNCTIONS: list[Function] = []  # roughly the most used first, since those are the quickest to reach


def _function(
    letter: str, arguments: str = "", growth: Callable[[int], tuple[int, int]] = lambda _: (1, 0)
) -> Callable[[Code], Code]:
    """Return a decorator that adds its function to FUNCTIONS."""

    def register(code: Code) -> Code:
        FUNCTIONS.append(Function(letter, arguments, code, growth))
        return code

    return register


def dispatch(number: Word, branches: Mapping[int, Callable[[], None]]) -> None:
    """Trace the branch that `number` chooses, through a search tree with the lower numbers nearer the root."""
    numbers = sorted(branches)
    if len(numbers) == 1:
        branches[numbers[0]]()
        return
    totals = list(itertools.accumulate(1 / (n + 3) for n in numbers))
    cut = min(range(1, len(numbers)), key=lambda count: abs(2 * totals[count - 1] - totals[-1]))
    below = number < numbers[cut]
    for condition, part in ((below, numbers[:cut]), (~below, numbers[cut:])):
        with when(condition):
            dispatch(number, {n: branches[n] for n in part})


def arguments_in(code: Word, count: int) -> list[Word]:
    """Return the first `count` arguments in a function's code."""
    return [code >> 8 * place & 0xFF for place in range(1, count + 1)]


def _letters(four: Word, first: str) -> Word:
    """Return the case bit of each byte that is one of the 26 from `first` on."""
    low = four & LOWS
    return ((low + (0x80 - ord(first)) * EACH) & ~(low + (0x80 - 26 - ord(first)) * EACH) & ~four & TOPS) >> 2


def lower(four: Word) -> Word:
    """Return four bytes with their ASCII letters in lower case."""
    return four ^ _letters(four, "A")


def upper(four: Word) -> Word:
    """Return four bytes with their ASCII letters in upper case."""
    return four ^ _letters(four, "a")


def _swap_case(four: Word) -> Word:
    return four ^ _letters(four | 0x20 * EACH, "a")


def _equal(four: Word, byte: Value) -> Word:
    """Return the top bit of each byte that equals `byte`."""
    difference = four ^ byte * EACH
    return ~((difference & LOWS) + LOWS | difference) & TOPS


def _change_all(password: PasswordBuffer, change: Callable[[Word], Word]) -> None:
    words = password.words()
    password.rewrite(password.length, lambda i: change(words(i)))


def change_one(password: PasswordBuffer, place: Value, change: Callable[[Word], Value]) -> None:
    """Change the byte at `place`. Past the length there is only junk, so a change there does no harm."""
    with when(word(place) < password.size):
        password[place] = change(password[place])


def fits(password: PasswordBuffer, length: Word) -> Word:
    """Return whether the password may have this length. A short buffer is given only the rules that fit it."""
    return length < LONGEST_PASSWORD if password.size == LONGEST_PASSWORD else word(1, 1)


@contextmanager
def growing(password: PasswordBuffer, extra: Value, possible: Word | None = None) -> Iterator[Word]:
    """Run the block only if the password can grow by `extra` bytes, and yield the old length."""
    length = password.length
    has_room = fits(password, length + extra)
    with when(has_room if possible is None else has_room & possible):
        yield length


def find(password: PasswordBuffer, matches: Matcher, skipped: Value) -> Word:
    """Return the place of the byte that matches after `skipped` others that do, or the length if there is none."""
    length = password.length
    place, seen = Var(length), Var(0)
    for at in loop(length):
        here = matches(password[at])
        place.value = select(here & (seen.value == skipped), at, place.value)
        seen.value += cast(here, 32)
    return place.value


@_function("$", "X", lambda _: (1, 1))
def _append(password: PasswordBuffer, byte: Word) -> None:
    with growing(password, 1) as length:
        password[length], password.length = byte, length + 1


@_function("^", "X", lambda _: (1, 1))
def _prepend(password: PasswordBuffer, byte: Word) -> None:
    _insert(password, 0, byte)


@_function("]")
def _delete_last(password: PasswordBuffer) -> None:
    password.length = password.length - cast(password.length != 0, 32)


@_function("o", "NX")
def _overwrite(password: PasswordBuffer, place: Word, byte: Word) -> None:
    change_one(password, place, lambda _: byte)


@_function("i", "NX", lambda _: (1, 1))
def _insert(password: PasswordBuffer, place: Value, byte: Word) -> None:
    with growing(password, 1, password.length >= place) as length:
        password.move(place, -1, length + 1)
        password[place] = byte


@_function("s", "XX")
def _replace(password: PasswordBuffer, old: Word, new: Word) -> None:
    _change_all(password, lambda four: four ^ (_equal(four, old) >> 7) * (old ^ new))


@_function("T", "N")
def _toggle(password: PasswordBuffer, place: Value) -> None:
    change_one(password, place, _swap_case)


@_function("D", "N")
def _delete(password: PasswordBuffer, place: Value) -> None:
    with when(password.length > place):
        password.move(place, 1, password.length - 1)


@_function("[")
def _delete_first(password: PasswordBuffer) -> None:
    _delete(password, 0)


@_function("c")
def _capitalise(password: PasswordBuffer) -> None:
    _lower_all(password)
    _toggle(password, 0)


@_function("l")
def _lower_all(password: PasswordBuffer) -> None:
    _change_all(password, lower)


@_function("u")
def _upper_all(password: PasswordBuffer) -> None:
    _change_all(password, upper)


@_function("'", "N")
def _truncate(password: PasswordBuffer, length: Word) -> None:
    password.length = select(length < password.length, length, password.length)


@_function("O", "NN")
def _omit(password: PasswordBuffer, place: Word, count: Word) -> None:
    with when(place + count <= password.length):
        password.move(place, count, password.length - count)


@_function("x", "NN")
def _extract(password: PasswordBuffer, place: Word, count: Word) -> None:
    with when((place < password.length) & (place + count <= password.length)):
        password.move(0, place, count)


@_function("*", "NN")
def _swap(password: PasswordBuffer, one: Value, other: Value) -> None:
    with when((password.length > one) & (password.length > other)):
        password[one], password[other] = password[other], password[one]


@_function("+", "N")
def _increment(password: PasswordBuffer, place: Word) -> None:
    change_one(password, place, lambda byte: byte + 1)


@_function("-", "N")
def _decrement(password: PasswordBuffer, place: Word) -> None:
    change_one(password, place, lambda byte: byte - 1)


@_function("r")
def _reverse(password: PasswordBuffer) -> None:
    words = password.words(password.length)
    password.rewrite(password.length, lambda i: bswap(words(-1 - i)))


@_function("d", "", lambda _: (2, 0))
def _duplicate(password: PasswordBuffer) -> None:
    _repeat(password, password.length, 1, end=True)


def _repeat(password: PasswordBuffer, count: Value, times: Value, *, end: bool) -> None:
    """Repeat the first or the last `count` bytes so many more times."""
    with growing(password, count * times, password.length >= count):
        for _ in range(times) if isinstance(times, int) else loop(times):
            password.move(password.length if end else count, 0 - count, password.length + count)


@_function("{")
def _rotate_left(password: PasswordBuffer) -> None:
    first, length = password[0], password.length
    password.move(0, 1, length)
    password[length - 1] = first


@_function("}")
def _rotate_right(password: PasswordBuffer) -> None:
    last = password[password.length - 1]
    password.move(0, -1, password.length)
    password[0] = last


@_function("z", "N", lambda count: (1, count))
def _repeat_first(password: PasswordBuffer, times: Word) -> None:
    _repeat(password, 1, times, end=False)


@_function("Z", "N", lambda count: (1, count))
def _repeat_last(password: PasswordBuffer, times: Word) -> None:
    _repeat(password, 1, times, end=True)


@_function("y", "N", lambda count: (1, count))
def _repeat_head(password: PasswordBuffer, count: Word) -> None:
    _repeat(password, count, 1, end=False)


@_function("Y", "N", lambda count: (1, count))
def _repeat_tail(password: PasswordBuffer, count: Word) -> None:
    _repeat(password, count, 1, end=True)


@_function(",", "N")
def _copy_previous(password: PasswordBuffer, place: Word) -> None:
    with when((place != 0) & (place < password.length)):
        password[place] = password[place - 1]


@_function(".", "N")
def _copy_next(password: PasswordBuffer, place: Word) -> None:
    with when(place + 1 < password.length):
        password[place] = password[place + 1]


@_function("k")
def _swap_first(password: PasswordBuffer) -> None:
    _swap(password, 0, 1)


@_function("K")
def _swap_last(password: PasswordBuffer) -> None:
    _swap(password, password.length - 1, password.length - 2)


@_function("L", "N")
def _shift_left(password: PasswordBuffer, place: Word) -> None:
    change_one(password, place, lambda byte: byte << 1)


@_function("R", "N")
def _shift_right(password: PasswordBuffer, place: Word) -> None:
    change_one(password, place, lambda byte: byte >> 1)


@_function("t")
def _toggle_all(password: PasswordBuffer) -> None:
    _change_all(password, _swap_case)


@_function("C")
def _capitalise_inversely(password: PasswordBuffer) -> None:
    _upper_all(password)
    _toggle(password, 0)


@_function("p", "N", lambda times: (1 + times, 0))
def _multiply(password: PasswordBuffer, times: Word) -> None:
    _repeat(password, password.length, times, end=True)


@_function("f", "", lambda _: (2, 0))
def _reflect(password: PasswordBuffer) -> None:
    with growing(password, password.length) as length:
        old, mirror = password.words(), password.words(2 * length)
        password.rewrite(2 * length, lambda i: spliced(i, length, old(i), bswap(mirror(-1 - i))))


@_function("q", "", lambda _: (2, 0))
def _double_each(password: PasswordBuffer) -> None:
    with growing(password, password.length) as length:
        words = password.words()
        password.rewrite(2 * length, lambda i: widened(words(i >> 1), i & 1) * 0x101)


def widened(four: Word, half: Value) -> Word:
    """Return the low or the high two bytes, each followed by a zero."""
    if isinstance(half, int):
        return picked_bytes(four, (2 * half, None, 2 * half + 1, None))
    return widened(four >> half * 16, 0)


@_function("@", "X")
def _purge(password: PasswordBuffer, unwanted: Word) -> None:
    kept = Var(0)
    for at in loop(password.length):
        password[kept.value] = byte = password[at]
        kept.value += cast(byte != unwanted, 32)
    password.length = kept.value


@_function("e", "X")
def _title(password: PasswordBuffer, separator: Word) -> None:
    with when(fits(password, password.length)):
        words, before = password.words(), password.words(-1)

        def title(i: Value) -> Word:
            four, starts = lower(words(i)), _equal(before(i), separator) | select(word(i) == 0, 0x80, 0)
            return four ^ _letters(four, "a") & starts >> 2

        password.rewrite(password.length, title)


@_function("3", "NX")
def _toggle_after(password: PasswordBuffer, skipped: Word, separator: Word) -> None:
    with when(fits(password, password.length)):
        _toggle(password, find(password, lambda byte: byte == separator, skipped) + 1)


def _add_character(password: PasswordBuffer, point: Word, *, end: bool) -> None:
    """Add a multibyte character whole, or not at all. It is one function, with the code point as its arguments."""
    size = 2 + cast(point >= 0x800, 32) + cast(point >= 0x10000, 32)
    with growing(password, size) as length:
        password.move(length if end else 0, 0 - size, length + size)
        for i in loop(size):
            bits = point >> 6 * (size - 1 - i)
            password[i + length if end else i] = select(i == 0, 0xF00 >> size | bits, 0x80 | bits & 0x3F)


@_function("$ character", "XXX", lambda _: (1, 4))
def _append_character(password: PasswordBuffer, low: Word, middle: Word, high: Word) -> None:
    _add_character(password, low | middle << 8 | high << 16, end=True)


@_function("^ character", "XXX", lambda _: (1, 4))
def _prepend_character(password: PasswordBuffer, low: Word, middle: Word, high: Word) -> None:
    _add_character(password, low | middle << 8 | high << 16, end=False)


NUMBERS = {function.letter: number for number, function in enumerate(FUNCTIONS)}
