"""Tiles, and how one is cut from the work that a format has left."""

from __future__ import annotations

import bisect
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ...attacks.space import Window
from ...backends.variants import WARP
from ...formats.definition import Format
from ...kernels.grid import MOST_PAIRS
from .ledger import Box, Ledger, size_of
from .remaining import RemainingTargets, Rows

MOST_STEPS = 1 << 30
FEW_ITEMS = 4096  # a tile takes at least this many, if there are, before it takes more steps or salts


@dataclass(eq=False)
class Part:
    """One format's share of a job."""

    remaining: RemainingTargets
    ledger: Ledger
    seconds: float = 0  # that devices and their threads have spent on it
    rejected: int = 0
    too_large: int | None = None  # hashes that need this much memory or more were left out of what the ledger has done

    @property
    def format(self) -> Format:
        return self.remaining.targets.format


@dataclass(frozen=True)
class TileSize:
    """How large a tile a device asks for."""

    work: float  # in MD5 blocks
    fill: int  # the pairs that keep the device busy; a tile has a multiple of them
    table_room: int  # bytes


@dataclass(frozen=True, eq=False)
class Tile:
    """A box that has been handed out, with the candidates and the targets that it refers to."""

    part: Part
    box: Box
    window: Window
    rows: Rows


def cut_tile(part: Part, windows: Sequence[Window], tile_size: TileSize) -> Tile | None:
    """Issue a tile from the part's earliest ready box, which lies in one of `windows`.

    Drop the box and return None if it has nothing left to try. The caller holds the lock that guards the ledger.
    """
    box = part.ledger.earliest()
    items, steps = size_of(box.items), size_of(box.steps)
    wave = tile_size.fill * part.remaining.work(box.rows[:1]) or 1
    few = items * steps if items * steps < 2 * FEW_ITEMS else FEW_ITEMS  # so that no scrap is left over
    row_count, rows = part.remaining.take(box.rows, max(tile_size.work // wave, 1) * wave / few, tile_size.table_room)
    window = windows[bisect.bisect_right(windows, box.items.start, key=lambda window: window.stop)]
    if rows is None or window.all_rejected(part.format.password_rules):
        part.ledger.ready.remove(box)
        part.rejected += box.candidates if rows is not None and box.rows.start == 0 else 0
        return None
    pairs = max(int(tile_size.work / rows.cost) // tile_size.fill, 1) * tile_size.fill
    candidates = max(pairs // rows.salts, 1)
    items, steps = _shape(items, min(steps, MOST_STEPS), candidates, rows.salts)
    items = min(items, MOST_PAIRS // rows.salts)
    if part.format.slow:  # every step has groups of its own
        items = min(items, max(MOST_PAIRS // rows.salts // steps, 1))
    return Tile(part, part.ledger.issue(box, items, steps, row_count), window, rows)


def _shape(items: int, steps: int, candidates: int, salts: int) -> tuple[int, int]:
    """Return how many of a box's items and steps make a tile of at most so many candidates.

    Each step pads out its last group. That counts too, or it would spill into another wave.
    """
    if items < 2 * FEW_ITEMS and items <= candidates:  # take them all, so that no scrap is left over
        padded = items * salts + (-items * salts % WARP if items >= FEW_ITEMS else 0)
        return items, min(steps, max(candidates * salts // padded, 1))
    steps = min(steps, max(candidates // FEW_ITEMS, 1))
    some = candidates // steps
    return (some - some % WARP if FEW_ITEMS < some < items else some), steps


def settle_tile(tile: Tile, *, done: bool, rejected: int) -> None:
    """Strike a tile from its ledger, or make it ready again. The caller holds the lock that guards the ledger."""
    tile.part.ledger.issued.remove(tile.box)
    if not done:
        tile.part.ledger.ready.append(tile.box)
    elif tile.box.rows.start == 0:  # so that each candidate counts once
        tile.part.rejected += rejected


def rejected_candidates(parts: Iterable[tuple[Format, int]]) -> int:
    """Return the count of the format that takes the most lengths: a word too long for LM was still tried as NT."""
    return max((each.password_rules.longest - each.password_rules.shortest, count) for each, count in parts)[1]
