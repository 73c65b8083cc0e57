"""The places of keys: which lie beside which, and in which layouts a text can be typed."""

from __future__ import annotations

import functools

from ...attacks.keyboards import LAYOUTS

ROW_STARTS = (1, 1.5, 1.75, 2.25)  # in widths of a key
LEFT_OF_ONE = (0, 12)  # the row and the place that a layout lists it in
US = "us"
# Those that are likeliest to be active by mistake come first.
NAMES = tuple(dict.fromkeys([US, "de", "ru", "fr", *LAYOUTS]))


class Keyboard:
    """A layout, with the place of each key."""

    def __init__(self, name: str) -> None:
        layout = LAYOUTS[name]
        self.name, self.plain, self.characters = name, layout.plain, frozenset(layout.plain + layout.shifted)
        # What each character's key types if Shift is the other way.
        self.other_shift = dict(zip(layout.shifted + layout.plain, layout.plain + layout.shifted, strict=True))

    def keys_around(self, character: str) -> list[tuple[int, float, str]]:
        """Return all keys as rows down, widths to the right and character, seen from this character's key."""
        rows = LAYOUTS[self.name].rows(shifted=character not in self.plain)
        keys = [
            (y, 0 if (y, x) == LEFT_OF_ONE else ROW_STARTS[y] + x, key)
            for y, row in enumerate(rows)
            for x, key in enumerate(row)
        ]
        return [(y - y0, x - x0, key) for y0, x0, own in keys if own == character for y, x, key in keys]


KEYBOARDS = tuple(map(Keyboard, NAMES))


def keyboards_for(text: str) -> tuple[Keyboard, ...]:
    """Return the keyboards that have the most of the text's characters, the commonest first."""
    return _keyboards_with(frozenset(text))


@functools.lru_cache(maxsize=1024)
def _keyboards_with(characters: frozenset[str]) -> tuple[Keyboard, ...]:
    counts = [len(characters & keyboard.characters) for keyboard in KEYBOARDS]
    most = max(counts)
    return tuple(keyboard for keyboard, count in zip(KEYBOARDS, counts, strict=True) if count == most)


@functools.cache
def keyboard_with(character: str, preferred: Keyboard) -> Keyboard:
    """Return the keyboard that a character was typed on: the preferred one, unless only another has it."""
    return next((keyboard for keyboard in (preferred, *KEYBOARDS) if character in keyboard.characters), preferred)


@functools.cache
def neighbours(character: str, preferred: Keyboard, *, diagonal: bool = False) -> str:
    """Return the keys that touch this one, those of its own row first. `diagonal` adds those that nearly do."""
    around, reach = keyboard_with(character, preferred).keys_around(character), 2 if diagonal else 1
    in_the_row = [key for down, right, key in around if down == 0 and abs(right) == 1]
    return "".join([*in_the_row, *(key for down, right, key in around if abs(down) == 1 and abs(right) < reach)])


@functools.cache
def along_the_row(character: str, preferred: Keyboard, way: int) -> str:
    """Return the key to the right of this one, or with -1 to the left. At the row's end, it is the key itself."""
    around = keyboard_with(character, preferred).keys_around(character)
    return next((key for down, right, key in around if (down, right) == (0, way)), character)
