"""Chooses the table that a card keeps in shared memory, with a copy in each bank.

The lanes of a warp then never wait for each other's look-ups.
"""

from __future__ import annotations

from collections import Counter

from .ir import Memory, Node, Program, walk

BANKS = 32
LARGEST = 256  # words; its copies take 32 of a work-group's 48 KiB


def look_ups(body: list[Node]) -> Counter[Memory]:
    """Count the places at which the code reads each table, with those in the functions that it calls."""
    counts: Counter[Memory] = Counter()
    for node in walk(body):
        if node.op == "call":
            counts += look_ups(node.attr.body)
        elif node.op == "load" and node.attr.space == "table":
            counts[node.attr] += 1
    return counts


def banked_table(programs: list[Program], room: int) -> Memory | None:
    """Return the most read table of words whose copies fit in `room` bytes, if nothing else needs shared memory."""
    body = [node for program in programs for node in program.body]
    if any(node.op == "declare" and node.attr.space != "private" for node in walk(body)):
        return None
    largest = min(LARGEST, room // (4 * BANKS))
    counts = look_ups(body)
    fitting = [table for table in counts if table.bits == 32 and table.size <= largest]
    return max(fitting, key=counts.__getitem__, default=None)
