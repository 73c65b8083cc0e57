"""Decodes the passwords that network devices only disguise: Cisco's type 7 and Junos's `$9$`. Neither has a key."""

from __future__ import annotations

import itertools

from .account import Cleartext

REVERSIBLE = "a password that is stored reversibly, not a hash"
# The letters of `$9$`. The first letter's group says how many letters of filling follow it: 3, 2, 1 or none.
JUNOS_GROUPS = (b"QzF3n6/9CAtpu0O", b"B1IREhcSyrleKvMW8LXx", b"7N-dVbwsY2g4oaJZGUDj", b"iHkq.mPf5T")
JUNOS_LETTERS = b"".join(JUNOS_GROUPS)
# Each byte is a weighted sum of the distances between some letters. The weights repeat after seven bytes.
JUNOS_WEIGHTS = ((1, 4, 32), (1, 16, 32), (1, 8, 32), (1, 64), (1, 32), (1, 4, 16, 128), (1, 32, 64))


def cisco_type7(text: bytes) -> Cleartext | str:
    """Return the password, or why it can't be read."""
    from passlib.handlers.cisco import cisco_type7 as scheme

    try:
        return Cleartext(scheme.decode(text, encoding=None), REVERSIBLE)
    except (ValueError, TypeError):
        return "a password of Cisco's type 7 that is damaged"


def junos_type9(text: bytes) -> Cleartext | str:
    """Return the password behind `$9$`, or why it can't be read."""
    damaged, letters = "a Junos $9$ secret that is damaged", text.removeprefix(b"$9$")
    if not letters or letters.translate(None, JUNOS_LETTERS):
        return damaged
    filling = next(3 - number for number, group in enumerate(JUNOS_GROUPS) if letters[0] in group)
    places = map(JUNOS_LETTERS.index, letters[:1] + letters[1 + filling :])
    distances = [(after - before) % len(JUNOS_LETTERS) - 1 for before, after in itertools.pairwise(places)]
    password, start = bytearray(), 0
    for weights in itertools.cycle(JUNOS_WEIGHTS):
        if start >= len(distances):
            break
        password.append(sum(map(int.__mul__, weights, distances[start : start + len(weights)])) % 256)
        start += len(weights)
    return Cleartext(bytes(password), REVERSIBLE) if password and start == len(distances) else damaged
