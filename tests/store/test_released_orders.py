"""Candidates and targets keep the order that they had in commit 53223e7.

A checkpoint names the order by a label. If the label changes, a restore starts again from nothing. If the order changes
under the same label, a restore skips candidates. `released/make.py` recorded the values by running that release.
"""

import json

import pytest
from released import orders
from running import write

from keysift.auditing.plan.steps import Plan
from keysift.formats.registry import built_in
from keysift.inputs.candidates.attack import load_attack
from keysift.job import Job
from keysift.jobs.targets import Targets


def recorded(name):
    return json.loads((orders.FILES / name).read_bytes())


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


@pytest.mark.parametrize(
    ("job", "released_order"),
    [
        ({"operands": ("words",), "rules": ("rules",)}, "words ea3ab09e66a77151"),
        ({"operands": ("words",), "rule_left": "$я"}, "words"),
        ({"attack": 1, "operands": ("words", "words"), "rule_right": "$я"}, "words b3dc59d6ac51c20b"),
        ({"attack": 3, "operands": ("я?d",)}, "masks cff3504743aa757a"),
        ({"attack": 6, "operands": ("words", "я")}, "words c911e1baba820f4a"),
    ],
)
def test_what_the_first_release_left_unconverted_has_another_label(job, released_order):
    """It applied --encoding-to to words only, so its checkpoint counts as done what was never tried."""
    write("words", ["дом"])
    write("rules", ["$я", ":"])
    attack, _ = load_attack(Job("", encoding_to="cp1251", **job), "", print)
    assert attack.order != released_order


@pytest.mark.parametrize("name", orders.ATTACKS)
def test_each_attack_gives_the_candidates_of_the_first_release(name, tmp_path):
    orders.unpack("inputs", tmp_path)
    assert orders.of_attack(orders.ATTACKS[name]) == recorded("attacks.json")[name]


@pytest.mark.parametrize("name", orders.HASH_LISTS)
def test_targets_lie_in_the_rows_of_the_first_release(name):
    targets = Targets(Job(str(orders.FILES / name), use_potfile=False), print)
    rows, released = orders.of_rows(targets.sets), recorded("rows.json")[name]
    assert {format_: rows.get(format_) for format_ in released} == released


@pytest.mark.parametrize(("name", "ratios"), recorded("costs.json").items())
def test_costs_keep_their_released_ratios(name, ratios):
    """An audit groups a format's hashes by those ratios, and its state names the groups. These are of c1e4e73."""
    assert orders.of_costs(built_in().get(name)) == pytest.approx(ratios)


def test_each_step_of_an_audit_has_the_candidates_of_the_first_release(tmp_path):
    """The year is that of the stored audit. A later release may add steps."""
    orders.unpack("audit", tmp_path)
    plan = orders.of_plan(Plan)
    for group, steps in recorded("plan.json").items():
        assert {key: plan[group].get(key) for key in steps} == steps, group
