"""Slips of the fingers and of the keyboard. Each function yields the texts that one slip makes of a text."""

from __future__ import annotations

import string
from collections.abc import Callable, Iterable, Iterator

from ...attacks.keyboards import retyping
from .keyboards import NAMES, US, along_the_row, keyboard_with, keyboards_for, neighbours

PRINTABLE = string.ascii_lowercase + string.digits + string.ascii_uppercase + string.punctuation + " "


def replaced(text: str, others: Callable[[str], Iterable[str]]) -> Iterator[str]:
    """Yield the text with one character replaced by one of its `others`."""
    return (text[:at] + other + text[at + 1 :] for at, character in enumerate(text) for other in others(character))


def _by_key(text: str, change: Callable[[str], str]) -> str:
    """Change the case as a key does, which never gives two letters for one."""
    return "".join(changed if len(changed := change(character)) == 1 else character for character in text)


def caps_lock(text: str) -> Iterator[str]:
    """Yield the text as Caps Lock leaves it, or as it was meant if the hint has Caps Lock in it."""
    yield _by_key(text, str.swapcase)  # Windows and Linux, where Shift undoes it
    yield _by_key(text, str.upper)  # macOS, where it doesn't
    yield text.lower()
    yield text[:1].swapcase() + text[1:]
    yield text.capitalize()
    yield text.title()
    yield text.swapcase()
    yield text.upper()


def shift_lock(text: str) -> Iterator[str]:
    """Yield the text with Shift locked for every key, as Caps Lock does in Windows' French and German layouts."""
    for layout in keyboards_for(text)[:4]:
        yield "".join(layout.other_shift.get(character, character) for character in text)
        yield "".join(layout.other_shift[each] if each in layout.plain else each for each in text)


def caps_lock_midway(text: str) -> Iterator[str]:
    """Yield the text with Caps Lock hit on the way, or in place of the A beside it."""
    for at in range(1, len(text)):
        yield text[:at] + text[at:].swapcase()
        yield text[:at].swapcase() + text[at:]
        if text[at] in "aA":
            yield text[:at] + text[at + 1 :].swapcase()


def shift_slipped(text: str) -> Iterator[str]:
    """Yield the text with Shift missed or held for one key."""
    home = keyboards_for(text)[0]
    return replaced(text, lambda key: [keyboard_with(key, home).other_shift.get(key) or key.swapcase()])


def shift_slipped_elsewhere(text: str) -> Iterator[str]:
    """Yield the slips of Shift in the other layouts, and those that last for two keys or for a whole number."""
    layouts = keyboards_for(text)
    yield from replaced(text, lambda key: dict.fromkeys(each.other_shift.get(key, key) for each in layouts))
    other = "".join(layouts[0].other_shift.get(key, key) for key in text)
    yield from (text[:at] + other[at : at + 2] + text[at + 2 :] for at in range(len(text) - 1))
    yield "".join(shifted if key.isdigit() else key for key, shifted in zip(text, other, strict=True))


def key_missed(text: str) -> Iterator[str]:
    return replaced(text, lambda _: [""])


def key_doubled(text: str) -> Iterator[str]:
    return replaced(text, lambda key: [key + key])


def keys_swapped(text: str) -> Iterator[str]:
    return (text[:at] + text[at + 1] + text[at] + text[at + 2 :] for at in range(len(text) - 1))


def key_beside(text: str) -> Iterator[str]:
    """Yield the text with a key that touches the right one in its place."""
    home = keyboards_for(text)[0]
    return replaced(text, lambda key: neighbours(key, home))


def key_nearby(text: str) -> Iterator[str]:
    """Yield the text with a key that touches the right one in another layout, or that nearly touches it."""
    layouts = keyboards_for(text)
    yield from replaced(text, lambda key: dict.fromkeys("".join(neighbours(key, layout) for layout in layouts[:3])))
    yield from replaced(text, lambda key: neighbours(key, layouts[0], diagonal=True))


def two_keys_at_once(text: str) -> Iterator[str]:
    """Yield the text with a neighbour that was hit together with the right key."""
    home = keyboards_for(text)[0]
    return replaced(text, lambda key: (both for near in neighbours(key, home) for both in (key + near, near + key)))


def hands_misplaced(text: str) -> Iterator[str]:
    """Yield the text as typed one key to the side, and as typed on a number pad without Num Lock."""
    home = keyboards_for(text)[0]
    yield from ("".join(along_the_row(key, home, way) for key in text) for way in (1, -1))
    yield "".join(key for key in text if not key.isdigit())


def _confusions(text: str) -> list[tuple[str, str]]:
    """Return the usual pairs of a layout that was meant and one that was active. One of the two is American."""
    return [*((US, name) for name in NAMES), *((keyboard.name, US) for keyboard in keyboards_for(text))]


def other_layout(text: str) -> Iterator[str]:
    """Yield what the same keys give if the wrong layout is active."""
    return (text.translate(retyping(*pair)) for pair in _confusions(text))


def other_layout_for_letters(text: str) -> Iterator[str]:
    """Yield the same as `other_layout`, for someone who found the digits and symbols by looking."""
    for pair in _confusions(text):
        yield "".join(key.translate(retyping(*pair)) if key.isalpha() else key for key in text)


def between_other_layouts(text: str) -> Iterator[str]:
    """Yield what the same keys give in any layout, whichever one was meant."""
    return (text.translate(retyping(keyboard.name, name)) for keyboard in keyboards_for(text) for name in NAMES)


def any_key_wrong(text: str) -> Iterator[str]:
    """Yield the text with any one character replaced by any other, or with any one more."""
    keys = PRINTABLE + "".join(sorted(keyboards_for(text)[0].characters - set(PRINTABLE)))
    for key in keys:
        yield from (text[:at] + key + text[at + 1 :] for at in range(len(text)))
        yield from (text[:at] + key + text[at:] for at in range(len(text) + 1))
