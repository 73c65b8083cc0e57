"""One SVG chart of the ratios against the peers: bars from 1 ×, on a logarithmic scale."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from html import escape

from .markdown import figure
from .results import SIDES, TITLES, Result

COLUMNS = (("jobs", "everyday", "peak", "other-peaks", "modes"), ("thread", "thread-jobs", "other-threads"))
TICKS = (0.25, 0.5, 1, 2, 4, 8)
COLUMN, LABELS, PLOT, LINE, TOP = 460, 160, 240, 16, 44
FASTER, SLOWER, INK, GRID = "#2563a8", "#c2570c", "#222", "#ddd"


def _x(ratio: float) -> float:
    low, high = math.log(TICKS[0]), math.log(TICKS[-1])
    return LABELS + PLOT * min(max((math.log(ratio) - low) / (high - low), 0), 1)


def _text(x: float, y: float, words: str, anchor: str = "start", weight: str = "normal") -> str:
    return f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}" font-weight="{weight}">{escape(words)}</text>'


def _bar(result: Result, y: int) -> Iterator[str]:
    (left, right), colour = sorted((_x(1), _x(result.ratio))), FASTER if result.ratio >= 1 else SLOWER
    yield _text(LABELS - 8, y, result.name, "end")
    yield f'<rect x="{left:.1f}" y="{y - 10}" width="{max(right - left, 1):.1f}" height="11" fill="{colour}"/>'
    if len(result.ratios) > 1:
        yield f'<path d="M{_x(min(result.ratios)):.1f} {y - 4.5}H{_x(max(result.ratios)):.1f}" stroke="{INK}"/>'
    yield _text(max(right, _x(max(result.ratios))) + 5, y, f"{figure(result.ratio)} ×")


def _column(parts: Sequence[str], results: Sequence[Result]) -> tuple[list[str], int]:
    shapes, y = [], TOP
    for part in parts:
        if rows := [result for result in results if result.part == part and result.ratio]:
            shapes.append(_text(12, y := y + LINE, f"{TITLES[part]}, against {SIDES[part][1]}", weight="bold"))
            for tick in TICKS:
                line = f"M{_x(tick):.0f} {y + 5}v{LINE * len(rows) + 2}"
                shapes.append(f'<path d="{line}" stroke="{INK if tick == 1 else GRID}"/>')
            for result in rows:
                shapes += _bar(result, y := y + LINE)
            y += LINE + 2
            shapes += [_text(_x(tick), y, f"{tick:g}", "middle") for tick in TICKS]
            y += LINE // 2
    return shapes, y


def chart(results: Sequence[Result]) -> str:
    columns = [column for parts in COLUMNS if (column := _column(parts, results))[0]]
    width, height = COLUMN * max(len(columns), 1), max((y for _, y in columns), default=TOP) + 4
    title = "keysift's speed divided by the peer's"
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" role="img"'
        f' font-family="sans-serif" font-size="11" fill="{INK}"><title>{title}</title>',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        _text(12, 18, title, weight="bold"),
        _text(12, 34, "The scale is logarithmic, and bars stop at its ends."),
    ]
    for number, (shapes, _) in enumerate(columns):
        lines += [f'<g transform="translate({COLUMN * number})">', *shapes, "</g>"]
    return "\n".join([*lines, "</svg>\n"])
