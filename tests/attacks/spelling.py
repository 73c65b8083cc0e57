"""An attack's candidates, without a device."""

import numpy as np

from keysift.attacks.output import lines
from keysift.inputs.candidates.attack import load_attack
from keysift.job import Job


def attack_of(*operands, warnings=None, **options):
    return load_attack(Job("", operands, **options), "", ([] if warnings is None else warnings).append)[0]


def printed(*operands, skip=0, stop=None, **options):
    return b"".join(lines(attack_of(*operands, **options), skip, stop)).split(b"\n")[:-1]


def spelled(attack):
    """Those that are dropped are None."""
    return [
        candidate if length <= 256 else None
        for window in attack.windows(0)
        for strings in window.candidates(range(window.start, window.stop), range(window.steps))
        for candidate, length in zip(strings, strings.lengths, strict=True)
    ]


def batched(attack, password_rules, room=1 << 16, **options):
    """What the batches of an attack with one pass hold, by the candidates' numbers; and how many they reject."""
    held, rejected = [], 0
    for window in attack.windows(0):
        for batch in window.batches(
            range(window.start, window.stop), range(window.steps), password_rules, room, **options
        ):
            rejected += batch.rejected
            if batch.items:
                places = [index.reshape(-1) for index in np.indices((batch.items, batch.steps))]
                held += zip((origin.number for origin in batch.explain(*places)), batch.recall(*places), strict=True)
    return sorted(held), rejected
