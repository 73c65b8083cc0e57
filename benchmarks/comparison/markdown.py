"""Results as Markdown. A figure is the median of its repeats, and a ratio has their range beside it."""

from __future__ import annotations

import statistics
from collections.abc import Sequence

from .results import SIDES, TITLES, Result


def figure(value: float) -> str:
    """Three significant digits."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.{0 if rounded >= 100 else 1 if rounded >= 10 else 2}f}"


def speed(rate: float) -> str:
    scale, prefix = next((s, p) for s, p in ((1e9, "G"), (1e6, "M"), (1e3, "k"), (1, "")) if rate >= s or s == 1)
    return f"{figure(rate / scale)} {prefix}H/s"


def _side(result: Result, side: int) -> str:
    samples = result.sides[side]
    if not samples:
        return "failed" if any(error.startswith(SIDES[result.part][side]) for error in result.errors) else ""
    rate, wall, cracking = (result.median(side, key) for key in ("rate", "wall", "cracking"))
    whole = f"{figure(wall)} s" + (f" ({figure(cracking)} cracking)" if cracking else "")
    if result.metric == "wall":
        return whole
    return speed(rate or 0) + f"; {whole}" * all(sample["finished"] for sample in samples)


def cells(result: Result, *, notes: bool = True) -> list[str]:
    ratios = result.ratios
    ratio = f"{figure(result.ratio)} ×" if ratios else ""
    ratio += f" ({figure(min(ratios))} to {figure(max(ratios))})" if len(ratios) > 1 else ""
    ratio += ", unproven" * any(error.startswith("proof") for error in result.errors)
    return [result.name, *[result.note] * notes, _side(result, 0), _side(result, 1), ratio]


def _table(part: str, results: Sequence[Result]) -> str:
    notes = any(result.note for result in results)
    rows = [["", *["Setting"] * notes, *SIDES[part], "Ratio"]]
    rows += [["---"] * len(rows[0]), *(cells(result, notes=notes) for result in results)]
    for group in dict.fromkeys(result.group for result in results if result.group):
        if len(ratios := [result.ratio for result in results if result.group == group and result.ratio]) > 1:
            title = f"**Geometric mean** of {len(ratios)}" + f" {group}" * (group != "all")
            rows.append([title, *[""] * (2 + notes), f"**{figure(statistics.geometric_mean(ratios))} ×**"])
    return f"### {TITLES[part]}\n\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows)


def tables(results: Sequence[Result]) -> str:
    return "\n".join(_table(part, rows) for part, rows in _by_part(results).items())


def _by_part(results: Sequence[Result]) -> dict[str, list[Result]]:
    parts = {part: [r for r in results if r.part == part and (any(r.sides) or r.errors)] for part in TITLES}
    return {part: rows for part, rows in parts.items() if rows}


def _device(each: dict) -> str:
    cores = f"; {each['units']} cores with {each['vectors']}" if each["vectors"] else ""
    return f"{each['name']} ({each['backend']}; {each['driver']}{cores})"


def _setting(part: str, documents: Sequence[dict]) -> str:
    """The dates, hardware, versions and commands of the runs that measured a part."""
    backend = "cpu" if SIDES[part][1] in ("John", "one thread") else "cuda"
    devices = (_device(each) for document in documents for each in document["devices"] if each["backend"] == backend)
    versions = (text for document in documents for text in document["labels"] or document["versions"])
    facts = dict.fromkeys([*(document["date"] for document in documents), *devices, *versions])
    return f"{'; '.join(facts)}.\n\n```text\n" + "".join(f"{each['command']}\n" for each in documents) + "```\n"


def sections(documents: Sequence[dict]) -> dict[str, str]:
    """Each part's table with its setting, by its title. Of runs that have the same row, the last counts."""
    measured = [(Result(**fields), document) for document in documents for fields in document["results"]]
    latest = {(each.part, each.name): (each, document) for each, document in measured if any(each.sides)}.values()
    texts = {}
    for part, rows in _by_part([each for each, _ in latest]).items():
        used = [document for document in documents if any(each.part == part and of is document for each, of in latest)]
        texts[TITLES[part]] = f"{_table(part, rows)}\n{_setting(part, used)}"
    return texts
