"""The passes, in the order that they run."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass

from ..ir import Function, Node, Program, walk
from .align import WARP, align_warps
from .interleave import interleave
from .predicate import predicate
from .scalars import expand_scalar_parts, is_scalar_part
from .schedule import schedule
from .sums import regroup_sums


@dataclass(frozen=True)
class Lowering:
    """How a group's lanes are mapped to hardware: `threads` side by side, each doing `copies` of them in turn."""

    threads: int = 1
    copies: int = 1
    lockstep: bool = True  # the threads are the elements of a vector, and can't branch on their own
    balance: int = 0

    @property
    def lanes(self) -> int:
        return self.threads * self.copies


def lower(programs: list[Program], how: Lowering) -> list[Program]:
    """Run the passes, and return the programs as an emitter needs them. Their `lanes` then counts threads."""
    functions: dict[Function, Function] = {}

    def lower_body(body: list[Node], how: Lowering) -> list[Node]:
        body = regroup_sums(body, how.balance)
        if how.balance and how.threads == WARP:
            align_warps(body)
        if how.copies > 1 or (how.lockstep and how.threads > 1):
            body = predicate(body)
        if how.copies > 1:
            body = interleave(body, how.copies, how.threads)
        if any(map(is_scalar_part, walk(body))):
            body = expand_scalar_parts(body, how.threads)
        body = schedule(body)
        for call in (node for node in walk(body) if node.op == "call"):
            if call.attr not in functions:
                inner = lower_body(call.attr.body, dataclasses.replace(how, copies=1, balance=0))
                name = f"{call.attr.name}_{len(functions)}"
                functions[call.attr] = dataclasses.replace(call.attr, name=name, body=inner)
            call.attr = functions[call.attr]
        return body

    assert all(program.lanes == how.lanes for program in programs)
    return [Program(program.name, how.threads, lower_body(program.body, how)) for program in programs]
