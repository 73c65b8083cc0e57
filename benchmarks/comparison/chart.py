"""One SVG chart of the ratios against the peers: bars from 1 ×, on a logarithmic scale."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from html import escape

from .markdown import figure
from .results import SIDES, TITLES

COLUMNS = (
    ("jobs", "everyday", "long-words", "peak", "other-peaks", "modes", "files"),
    ("thread", "thread-jobs", "other-threads", "file-threads"),
)
TICKS = (0.25, 0.5, 1, 2, 4, 8)
COLUMN, LABELS, PLOT, LINE, TOP = 460, 160, 240, 16, 44
FASTER, SLOWER, INK, GRID = "#2563a8", "#c2570c", "#222", "#ddd"
ROW = re.compile(r"^\| ([\w-]+) \|.*\| ([\d.,]+) ×(?: \(([\d.,]+) to ([\d.,]+)\))?[^|]*\|$", re.MULTILINE)


def _x(ratio: float) -> float:
    low, high = math.log(TICKS[0]), math.log(TICKS[-1])
    return LABELS + PLOT * min(max((math.log(ratio) - low) / (high - low), 0), 1)


def _text(x: float, y: float, words: str, anchor: str = "start", weight: str = "normal") -> str:
    return f'<text x="{x:.0f}" y="{y}" text-anchor="{anchor}" font-weight="{weight}">{escape(words)}</text>'


def _bar(name: str, figures: Sequence[str], y: int) -> Iterator[str]:
    """The figures are the ratio, and its range if it has one."""
    ratio, *spread = (float(each.replace(",", "")) for each in figures if each)
    (left, right), colour = sorted((_x(1), _x(ratio))), FASTER if ratio >= 1 else SLOWER
    yield _text(LABELS - 8, y, name, "end")
    yield f'<rect x="{left:.1f}" y="{y - 10}" width="{max(right - left, 1):.1f}" height="11" fill="{colour}"/>'
    if spread:
        yield f'<path d="M{_x(spread[0]):.1f} {y - 4.5}H{_x(spread[1]):.1f}" stroke="{INK}"/>'
    yield _text(max(right, _x(max([ratio, *spread]))) + 5, y, f"{figure(ratio)} ×")


def _column(parts: Sequence[str], sections: Mapping[str, str]) -> tuple[list[str], int]:
    shapes, y = [], TOP
    for part in parts:
        if rows := ROW.findall(sections.get(TITLES[part], "")):
            shapes.append(_text(12, y := y + LINE, f"{TITLES[part]}, against {SIDES[part][1]}", weight="bold"))
            for tick in TICKS:
                line = f"M{_x(tick):.0f} {y + 5}v{LINE * len(rows) + 2}"
                shapes.append(f'<path d="{line}" stroke="{INK if tick == 1 else GRID}"/>')
            for name, *figures in rows:
                shapes += _bar(name, figures, y := y + LINE)
            y += LINE + 2
            shapes += [_text(_x(tick), y, f"{tick:g}", "middle") for tick in TICKS]
            y += LINE // 2
    return shapes, y


def chart(sections: Mapping[str, str]) -> str:
    """The sections are those of the performance page, by their titles."""
    columns = [column for parts in COLUMNS if (column := _column(parts, sections))[0]]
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
