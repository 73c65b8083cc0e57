"""A checkpoint names the order of its candidates. If that name changes, a restore starts again from nothing."""

import pytest
from running import write

from keysift.inputs.candidates.attack import load_attack
from keysift.job import Job


@pytest.mark.parametrize(
    ("job", "order", "keyspace"),
    [
        ({"operands": ("words",)}, "words", 2),
        ({"operands": ("words",), "rules": ("rules",)}, "words e8297e830fe478f8", 2),
        ({"operands": ("words",), "rules": ("rules", "rules")}, "words 152ff2b0e565a213", 2),
        ({"attack": 1, "operands": ("words", "words")}, "words fc331f98817a5dd9", 2),
        ({"attack": 3, "operands": ("?a?l?dé?a?a?a",), "increment": True}, "masks bf2eda7b82871438", 8740665),
        ({"attack": 6, "operands": ("words", "?d?s")}, "words 04813198914ce284", 2),
        ({"attack": 7, "operands": ("?d?s", "words")}, "words cfa79b6601e4f156", 2),
        ({"attack": 9, "operands": ("words",), "rules": ("rules",)}, "words e8297e830fe478f8", 2),
    ],
)
def test_each_attack_keeps_the_order_of_the_first_release(job, order, keyspace):
    write("words", ["oak", "elm"])
    write("rules", [":", "c", "$1 $!", "sa4 r", "x02"])
    attack, _ = load_attack(Job("", **job), "", print)
    assert (attack.order, attack.keyspace()) == (order, keyspace)
