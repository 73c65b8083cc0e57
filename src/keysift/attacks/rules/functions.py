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

from ...compiler import Value, Var, Word, bswap, cast, loop, select, when, word
from ...native.packing import LONGEST_PASSWORD
from ..draft import Draft, spliced

EACH, TOPS, LOWS = 0x01010101, 0x80808080, 0x7F7F7F7F
Code = TypeVar("Code", bound=Callable[..., None])


@dataclass(frozen=True)
class Function:
    letter: str
    arguments: str  # N for a position or a count, and X for a byte
    code: Callable[..., None]
    # From the first argument: a word of L bytes ends with at most `scale * L + extra`.
    growth: Callable[[int], tuple[int, int]]


FUNCTIONS: list[Function] = []  # roughly the most used first, since those are the quickest to reach


def _function(
    letter: str, arguments: str = "", growth: Callable[[int], tuple[int, int]] = lambda _: (1, 0)
) -> Callable[[Code], Code]:
    def register(code: Code) -> Code:
        FUNCTIONS.append(Function(letter, arguments, code, growth))
        return code

    return register


def dispatch(number: Word, branches: Mapping[int, Callable[[], None]]) -> None:
    """A search tree in which the lower numbers lie nearer the root."""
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
    return [code >> 8 * place & 0xFF for place in range(1, count + 1)]


def _letters(four: Word, first: str) -> Word:
    """The case bit of each byte that is one of the 26 from `first` on."""
    low = four & LOWS
    return ((low + (0x80 - ord(first)) * EACH) & ~(low + (0x80 - 26 - ord(first)) * EACH) & ~four & TOPS) >> 2


def _lower(four: Word) -> Word:
    return four ^ _letters(four, "A")


def _upper(four: Word) -> Word:
    return four ^ _letters(four, "a")


def _swap_case(four: Word) -> Word:
    return four ^ _letters(four | 0x20 * EACH, "a")


def _equal(four: Word, byte: Value) -> Word:
    """The top bit of each byte that equals `byte`."""
    difference = four ^ byte * EACH
    return ~((difference & LOWS) + LOWS | difference) & TOPS


def _change_all(draft: Draft, change: Callable[[Word], Word]) -> None:
    words = draft.words()
    draft.rewrite(draft.length, lambda i: change(words(i)))


def _change_one(draft: Draft, place: Value, change: Callable[[Word], Value]) -> None:
    """Past the length there is only junk to change."""
    with when(word(place) < draft.size):
        draft[place] = change(draft[place])


def _fits(draft: Draft, length: Word) -> Word:
    """A short draft is given only the rules that fit it."""
    return length < LONGEST_PASSWORD if draft.size == LONGEST_PASSWORD else word(1, 1)


@contextmanager
def _growing(draft: Draft, extra: Value, possible: Word | None = None) -> Iterator[Word]:
    """Gives the old length."""
    length = draft.length
    fits = _fits(draft, length + extra)
    with when(fits if possible is None else fits & possible):
        yield length


def find(draft: Draft, byte: Word, skipped: Value) -> Word:
    """The place of `byte` after so many others of it, or the length."""
    length = draft.length
    place, seen = Var(length), Var(0)
    for at in loop(length):
        here = draft[at] == byte
        place.value = select(here & (seen.value == skipped), at, place.value)
        seen.value += cast(here, 32)
    return place.value


@_function("$", "X", lambda _: (1, 1))
def _append(draft: Draft, byte: Word) -> None:
    with _growing(draft, 1) as length:
        draft[length], draft.length = byte, length + 1


@_function("^", "X", lambda _: (1, 1))
def _prepend(draft: Draft, byte: Word) -> None:
    _insert(draft, 0, byte)


@_function("]")
def _delete_last(draft: Draft) -> None:
    draft.length = draft.length - cast(draft.length != 0, 32)


@_function("o", "NX")
def _overwrite(draft: Draft, place: Word, byte: Word) -> None:
    _change_one(draft, place, lambda _: byte)


@_function("i", "NX", lambda _: (1, 1))
def _insert(draft: Draft, place: Value, byte: Word) -> None:
    with _growing(draft, 1, draft.length >= place) as length:
        draft.move(place, -1, length + 1)
        draft[place] = byte


@_function("s", "XX")
def _replace(draft: Draft, old: Word, new: Word) -> None:
    _change_all(draft, lambda four: four ^ (_equal(four, old) >> 7) * (old ^ new))


@_function("T", "N")
def _toggle(draft: Draft, place: Value) -> None:
    _change_one(draft, place, _swap_case)


@_function("D", "N")
def _delete(draft: Draft, place: Value) -> None:
    with when(draft.length > place):
        draft.move(place, 1, draft.length - 1)


@_function("[")
def _delete_first(draft: Draft) -> None:
    _delete(draft, 0)


@_function("c")
def _capitalise(draft: Draft) -> None:
    _lower_all(draft)
    _toggle(draft, 0)


@_function("l")
def _lower_all(draft: Draft) -> None:
    _change_all(draft, _lower)


@_function("u")
def _upper_all(draft: Draft) -> None:
    _change_all(draft, _upper)


@_function("'", "N")
def _truncate(draft: Draft, length: Word) -> None:
    draft.length = select(length < draft.length, length, draft.length)


@_function("O", "NN")
def _omit(draft: Draft, place: Word, count: Word) -> None:
    with when(place + count <= draft.length):
        draft.move(place, count, draft.length - count)


@_function("x", "NN")
def _extract(draft: Draft, place: Word, count: Word) -> None:
    with when((place < draft.length) & (place + count <= draft.length)):
        draft.move(0, place, count)


@_function("*", "NN")
def _swap(draft: Draft, one: Value, other: Value) -> None:
    with when((draft.length > one) & (draft.length > other)):
        draft[one], draft[other] = draft[other], draft[one]


@_function("+", "N")
def _increment(draft: Draft, place: Word) -> None:
    _change_one(draft, place, lambda byte: byte + 1)


@_function("-", "N")
def _decrement(draft: Draft, place: Word) -> None:
    _change_one(draft, place, lambda byte: byte - 1)


@_function("r")
def _reverse(draft: Draft) -> None:
    words = draft.words(draft.length)
    draft.rewrite(draft.length, lambda i: bswap(words(-1 - i)))


@_function("d", "", lambda _: (2, 0))
def _duplicate(draft: Draft) -> None:
    _repeat(draft, draft.length, 1, end=True)


def _repeat(draft: Draft, count: Value, times: Value, *, end: bool) -> None:
    """The first or the last `count` bytes, so many more times."""
    with _growing(draft, count * times, draft.length >= count):
        for _ in range(times) if isinstance(times, int) else loop(times):
            draft.move(draft.length if end else count, 0 - count, draft.length + count)


@_function("{")
def _rotate_left(draft: Draft) -> None:
    first, length = draft[0], draft.length
    draft.move(0, 1, length)
    draft[length - 1] = first


@_function("}")
def _rotate_right(draft: Draft) -> None:
    last = draft[draft.length - 1]
    draft.move(0, -1, draft.length)
    draft[0] = last


@_function("z", "N", lambda count: (1, count))
def _repeat_first(draft: Draft, times: Word) -> None:
    _repeat(draft, 1, times, end=False)


@_function("Z", "N", lambda count: (1, count))
def _repeat_last(draft: Draft, times: Word) -> None:
    _repeat(draft, 1, times, end=True)


@_function("y", "N", lambda count: (1, count))
def _repeat_head(draft: Draft, count: Word) -> None:
    _repeat(draft, count, 1, end=False)


@_function("Y", "N", lambda count: (1, count))
def _repeat_tail(draft: Draft, count: Word) -> None:
    _repeat(draft, count, 1, end=True)


@_function(",", "N")
def _copy_previous(draft: Draft, place: Word) -> None:
    with when((place != 0) & (place < draft.length)):
        draft[place] = draft[place - 1]


@_function(".", "N")
def _copy_next(draft: Draft, place: Word) -> None:
    with when(place + 1 < draft.length):
        draft[place] = draft[place + 1]


@_function("k")
def _swap_first(draft: Draft) -> None:
    _swap(draft, 0, 1)


@_function("K")
def _swap_last(draft: Draft) -> None:
    _swap(draft, draft.length - 1, draft.length - 2)


@_function("L", "N")
def _shift_left(draft: Draft, place: Word) -> None:
    _change_one(draft, place, lambda byte: byte << 1)


@_function("R", "N")
def _shift_right(draft: Draft, place: Word) -> None:
    _change_one(draft, place, lambda byte: byte >> 1)


@_function("t")
def _toggle_all(draft: Draft) -> None:
    _change_all(draft, _swap_case)


@_function("C")
def _capitalise_inversely(draft: Draft) -> None:
    _upper_all(draft)
    _toggle(draft, 0)


@_function("p", "N", lambda times: (1 + times, 0))
def _multiply(draft: Draft, times: Word) -> None:
    _repeat(draft, draft.length, times, end=True)


@_function("f", "", lambda _: (2, 0))
def _reflect(draft: Draft) -> None:
    with _growing(draft, draft.length) as length:
        old, mirror = draft.words(), draft.words(2 * length)
        draft.rewrite(2 * length, lambda i: spliced(i, length, old(i), bswap(mirror(-1 - i))))


@_function("q", "", lambda _: (2, 0))
def _double_each(draft: Draft) -> None:
    with _growing(draft, draft.length) as length:
        words = draft.words()
        draft.rewrite(2 * length, lambda i: widened(words(i >> 1), i & 1) * 0x101)


def widened(four: Word, half: Value) -> Word:
    """The low or the high two bytes, each followed by a zero."""
    two = four >> half * 16
    return two & 0xFF | (two & 0xFF00) << 8


@_function("@", "X")
def _purge(draft: Draft, unwanted: Word) -> None:
    kept = Var(0)
    for at in loop(draft.length):
        draft[kept.value] = byte = draft[at]
        kept.value += cast(byte != unwanted, 32)
    draft.length = kept.value


@_function("e", "X")
def _title(draft: Draft, separator: Word) -> None:
    with when(_fits(draft, draft.length)):
        words, before = draft.words(), draft.words(-1)

        def title(i: Value) -> Word:
            four, starts = _lower(words(i)), _equal(before(i), separator) | select(word(i) == 0, 0x80, 0)
            return four ^ _letters(four, "a") & starts >> 2

        draft.rewrite(draft.length, title)


@_function("3", "NX")
def _toggle_after(draft: Draft, skipped: Word, separator: Word) -> None:
    with when(_fits(draft, draft.length)):
        _toggle(draft, find(draft, separator, skipped) + 1)


def _add_character(draft: Draft, point: Word, *, end: bool) -> None:
    """A multibyte character is one function, with its code point as the arguments. It is added whole or not at all."""
    size = 2 + cast(point >= 0x800, 32) + cast(point >= 0x10000, 32)
    with _growing(draft, size) as length:
        draft.move(length if end else 0, 0 - size, length + size)
        for i in loop(size):
            bits = point >> 6 * (size - 1 - i)
            draft[i + length if end else i] = select(i == 0, 0xF00 >> size | bits, 0x80 | bits & 0x3F)


@_function("$ character", "XXX", lambda _: (1, 4))
def _append_character(draft: Draft, low: Word, middle: Word, high: Word) -> None:
    _add_character(draft, low | middle << 8 | high << 16, end=True)


@_function("^ character", "XXX", lambda _: (1, 4))
def _prepend_character(draft: Draft, low: Word, middle: Word, high: Word) -> None:
    _add_character(draft, low | middle << 8 | high << 16, end=False)


NUMBERS = {function.letter: number for number, function in enumerate(FUNCTIONS)}
