"""Learns a model from passwords, in time that is linear in their number."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Iterator

from .families import WIDEST
from .keyboard import find_walk
from .model import MOST_SLOTS, UNSEEN, WHOLE, Model, Weights, commonest

LONGEST_PARSED = 64  # characters; a longer password is only kept whole
ONCE = 16  # the weight of one sighting, so that what was never seen can weigh less
USUAL_STRUCTURES = ("l", "lD", "C", "CD", "CDS", "lDS", "lS", "CS", "D")  # possible in any model
SHORTEST_HALF = 3  # letters in each word of a compound
LOOKALIKES = str.maketrans("@43105$", "aaeioss")

# These match a password's classes: l for a small letter, U for a capital, d for a digit, s for anything else.
RUN = re.compile(r"(?P<l>l+)|(?P<C>Ul+|U(?!U)|U(?=Ul))|(?P<U>U+(?!l))|(?P<D>d+)|(?P<S>s+)")
BROKEN_WORD = re.compile(r"[lU]+(?:[ds]{1,3}[lU]+)+")

Slot = tuple[str, str]  # its letter in a structure, and its text


class _Classes(dict[int, str]):
    """The class of each character, as a table for `str.translate`."""

    def __missing__(self, point: int) -> str:
        letter = chr(point)
        self[point] = "d" if "0" <= letter <= "9" else "s" if not letter.isalpha() else "U" if letter.isupper() else "l"
        return self[point]


CLASSES = _Classes()


def slots_of(password: str, known: Container[str] = ()) -> list[Slot]:
    """Split a password into slots. A word with look-alikes stays whole if its plain form is `known`."""
    classes = password.translate(CLASSES)
    if not password.isalpha() and not password.isdigit():
        if (span := find_walk(password)) is not None:
            return _around(password, span, "K", known)
        for match in BROKEN_WORD.finditer(classes):
            word = password[match.start() : match.end()]
            if word.lower().translate(LOOKALIKES) in known:
                slot = "U" if word.isupper() else "C" if word[0].isupper() else "l"
                return _around(password, match.span(), slot, known)
    return [(run.lastgroup or "", password[run.start() : run.end()]) for run in RUN.finditer(classes)]


def _around(password: str, span: tuple[int, int], slot: str, known: Container[str]) -> list[Slot]:
    start, end = span
    return [*slots_of(password[:start], known), (slot, password[start:end]), *slots_of(password[end:], known)]


def _halves(slot: str, word: str, known: Counter[str]) -> list[Slot]:
    """Split a word in two if both halves are commoner than it is."""
    small = word.lower()
    for cut in range(len(small) - SHORTEST_HALF, SHORTEST_HALF - 1, -1):
        if known.get(small[:cut], 0) > known[small] < known.get(small[cut:], 0):
            return [(slot, word[:cut]), ("U" if slot == "U" else "l", word[cut:])]
    return [(slot, word)]


def _parsed(passwords: Weights, vocabulary: Weights) -> Iterator[tuple[list[Slot], int]]:
    """Yield the slots of each password, with its count."""
    short = {password: count for password, count in passwords.items() if len(password) <= LONGEST_PARSED}
    known = Counter({word: count + 1 for word, count in vocabulary.items()})
    for password, count in short.items():
        for word in re.findall(r"[^\W\d_]+", password.lower()):
            known[word] += count
    for password, count in short.items():
        slots: list[Slot] = []
        for slot, text in slots_of(password, known):
            slots += _halves(slot, text, known) if slot in "lCU" and text.isalpha() else [(slot, text)]
        yield slots, count


def _weights(counts: Weights) -> dict[str, int]:
    return commonest({text: ONCE * count for text, count in counts.items()})


def _with_unseen(counts: Counter[str]) -> dict[str, int]:
    """Return counts as weights. By Good and Turing, what was seen once tells how much was never seen."""
    unseen = sum(count == 1 for count in counts.values()) // 2 + 1
    return _weights({UNSEEN: unseen, **counts})


def train(passwords: Weights, vocabulary: Weights | None = None) -> Model:
    """Return the model of these passwords, each given with how often it was seen.

    `vocabulary` has further words, by which compounds and look-alikes are recognised.
    """
    passwords = {password: count for password, count in passwords.items() if password}
    structures: Counter[str] = Counter()
    lengths: Counter[str] = Counter()
    words: Counter[str] = Counter()
    others: dict[str, Counter[str]] = {slot: Counter() for slot in "KDS"}
    whole = Counter(passwords)
    for slots, count in _parsed(passwords, vocabulary or {}):
        password = "".join(text for _, text in slots)
        lengths[str(len(password))] += count
        if len(slots) <= MOST_SLOTS:
            structures["".join(slot for slot, _ in slots)] += ONCE * count
        if len(slots) == 1 and _is_plain(password):  # its slot gives it just as early
            del whole[password]
        for slot, text in slots:
            if slot in others:
                others[slot][text] += count
            else:
                words[small := text.lower()] += count
                if not small.isalpha():
                    words[small.translate(LOOKALIKES)] += count
    if whole:
        structures[WHOLE] = ONCE // 2 * whole.total()
    structures.update(USUAL_STRUCTURES)
    return Model(
        structures=commonest(structures),
        words=_with_unseen(words),
        walks=_weights(others["K"]),
        digits=_with_unseen(others["D"]),
        symbols=_with_unseen(others["S"]),
        passwords=_weights(whole),
        lengths=_weights({UNSEEN: 8 + lengths.total() // 32, **lengths}),
    )


def _is_plain(password: str) -> bool:
    """Return whether a password of one slot surely comes back from it: short, and in a case that a slot has."""
    small = password.lower()
    return len(password.encode()) <= WIDEST // 2 and password in (small, small.capitalize(), small.upper())
