"""The search kernel for memory-hard formats: a group of lanes is a team, and computes one hash."""

from __future__ import annotations

from dataclasses import replace

from ..compiler import Buffer, Scratch, Team, cast, group, param, trace, word
from ..compiler.ir import Program
from ..compiler.stages import split
from .compare import Comparison
from .search_shape import SearchShape


def recipe(spec: SearchShape, lanes: int) -> tuple[list[Program], dict[str, int]]:
    facts = {"lanes": 1}
    stages = split(trace("search", lambda: facts.update(key=_search(spec, Team(lanes))), lanes))
    return stages.programs, facts | {"state_bytes": stages.state_bytes}


def _search(spec: SearchShape, team: Team) -> int:
    place, bits = spec.locate(1, word(0)), spec.format.kernel_hints.bits
    start = cast(group() - param("state_first"), 64) * (param("scratch_bytes", 64) // (bits // 8))
    salt = replace(spec.salt_at(place), scratch=Scratch(team, Buffer("scratch", bits), start))
    comparison = Comparison(spec.format, replace(place, real=place.real & (team.lane == 0)), spec.lone)
    comparison.apply(spec.format.compute(spec.generator.start(place.item)(place.first_step), salt), place.first_step)
    return comparison.key or 0
