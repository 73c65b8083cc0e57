"""How well a format withstands guessing. docs/report.md lists the thresholds and their sources."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

Costs = Mapping[str, int]  # a record's numbers, by the format's `cost_names`


class Strength(NamedTuple):
    """What a report says about a way of storing passwords."""

    rating: Literal["weak", "no_choice", "adequate"]
    remark: str
    cost: str = ""  # in words, such as "5,000 rounds"


ADEQUATE = Strength("adequate", "Salted, and slow to guess at.")
MD5_BASED = Strength("weak", "Built on MD5, and too quick for today's hardware.")
OUTDATED_LOCK = Strength("weak", "An outdated kind of file encryption, which is quick to guess at.")


def fast_hash(salted: bool) -> Strength:
    """Return the strength of a hash that does nothing to slow guessing down."""
    return Strength("weak", "Quick to guess at" + ("." if salted else ", and unsalted: one guess tests every account."))


def of_cost(cost: str, least: str, *, enough: bool) -> Strength:
    """Return the strength of a slow hash, given its cost and the least advisable one in words."""
    if enough:
        return ADEQUATE._replace(cost=cost)
    return Strength("weak", f"The cost is too low; use at least {least}.", cost)


def of_rounds(rounds: int, least: int) -> Strength:
    """Return the strength of a hash that should have at least `least` rounds."""
    return of_cost(f"{rounds:,} rounds", f"{least:,} rounds", enough=rounds >= least)


def least_rounds(least: int) -> Callable[[Costs], Strength]:
    """Return the `strength` of a format whose cost "rounds" should be at least this."""
    return lambda costs: of_rounds(costs["rounds"], least)


def of_memory(mib: float, passes: int, least_mib: int, least_passed: int) -> Strength:
    """Return the strength of a memory-hard hash. `least_passed` is the least memory times passes, in MiB.

    The memory has a threshold of its own, because many passes over little memory still suit a GPU.
    """
    cost = f"{mib:.4g} MiB" + f", {passes} passes" * (passes > 1)
    return of_cost(cost, f"{least_passed} MiB", enough=mib >= least_mib and mib * passes >= least_passed)
