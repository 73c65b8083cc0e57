"""Tables and an SVG chart of finds against guesses and against time."""

from __future__ import annotations

import bisect
import math
from collections.abc import Iterator, Sequence
from html import escape

from .runs import Curve

COLOURS = ("#2563a8", "#c2570c", "#555")
PANEL, LEFT, TOP, WIDTH, HEIGHT, POINTS = 420, 44, 50, 350, 220, 175
MOMENTS = (2, 5, 10, 20, 30, 60)


def _share(curve: Curve, axis: str, limit: float) -> float | None:
    """Return the share of the hashes that fell within so many guesses or seconds, if the run got about as far."""
    reach = curve.all_guesses if axis == "guesses" else 1.1 * curve.all_seconds
    return bisect.bisect_right(getattr(curve, axis), limit) / curve.hashes if limit <= reach else None


def tables(curves: Sequence[Curve]) -> str:
    """Return a table of shares by guesses, and one by seconds."""
    powers = range(4, len(str(max(curve.all_guesses for curve in curves))))
    moments = [moment for moment in MOMENTS if moment <= 1.1 * max(curve.all_seconds for curve in curves)]
    lines = []
    for axis, limits in (("guesses", {f"10^{n}": 10**n for n in powers}), ("seconds", {str(n): n for n in moments})):
        lines += [f"| {axis.title()} | {' | '.join(limits)} |", "|---" * (len(limits) + 1) + "|"]
        for curve in curves:
            shares = (_share(curve, axis, limit) for limit in limits.values())
            lines.append(f"| {curve.name} | {' | '.join('' if each is None else f'{each:.1%}' for each in shares)} |")
        lines.append("")
    return "\n".join(lines)


def _text(x: float, y: float, words: str, anchor: str = "middle", colour: str = "#222") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{escape(words)}</text>'


def _panel(curves: Sequence[Curve], axis: str, low: int, high: float) -> Iterator[str]:
    """Yield the shapes of one plot, whose horizontal scale runs from 10 ** low to 10 ** high."""
    for percent in range(0, 101, 20):
        y = TOP + HEIGHT * (1 - percent / 100)
        yield f'<path d="M{LEFT} {y:.0f}h{WIDTH}" stroke="#ddd"/>{_text(LEFT - 6, y + 4, f"{percent}%", "end")}'
    ticks = {n: f"10^{n}" for n in range(low, int(high) + 1)} if axis == "guesses" else {}
    for power, label in (ticks or {math.log10(moment): str(moment) for moment in (1, *MOMENTS)}).items():
        yield _text(LEFT + WIDTH * (power - low) / (high - low), TOP + HEIGHT + 16, label)
    yield _text(LEFT + WIDTH / 2, TOP + HEIGHT + 34, axis.title())
    for curve, colour in zip(curves, COLOURS, strict=False):
        shares = (_share(curve, axis, 10 ** (low + (high - low) * step / POINTS)) for step in range(POINTS + 1))
        points = (
            f"{LEFT + WIDTH * step / POINTS:.0f},{TOP + HEIGHT * (1 - share):.1f}"
            for step, share in enumerate(shares)
            if share is not None
        )
        yield f'<polyline points="{" ".join(points)}" fill="none" stroke="{colour}" stroke-width="2"/>'


def chart(curves: Sequence[Curve]) -> str:
    """Return the two plots, side by side."""
    title, width, height = "The share of the passwords that is found", 2 * PANEL, TOP + HEIGHT + 44
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" role="img"'
        f' font-family="sans-serif" font-size="11"><title>{title}</title>',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        _text(12, 18, f"{title}. The horizontal scales are logarithmic.", "start"),
    ]
    for place, (curve, colour) in enumerate(zip(curves, COLOURS, strict=False)):
        lines.append(_text(LEFT + 150 * place, 36, f"— {curve.name}", "start", colour))
    most = math.log10(max(curve.all_guesses for curve in curves))
    for place, plot in enumerate((_panel(curves, "guesses", 4, most), _panel(curves, "seconds", 0, math.log10(60)))):
        lines += [f'<g transform="translate({PANEL * place})">', *plot, "</g>"]
    return "\n".join([*lines, "</svg>\n"])
