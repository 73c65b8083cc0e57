"""The report as one HTML file, which can load nothing and run nothing but its own script."""

from __future__ import annotations

import base64
import hashlib
import os
from importlib import resources
from typing import Any, NamedTuple

from ... import __version__
from . import advice, charts, findings, wording
from .anonymous import FEWEST, AnonymousReport
from .document import recovered
from .model import Report, Search, Step
from .table import CHANGES, RESULTS, STATES, Table

PLAIN_ROWS = 1000  # that show without the script
FORMATS_IN_A_GRID = 4
FIRST_ACTIONS = 3  # on the first screen
SCRIPTS = ("rows.js", "export.js", "view.js")  # each builds on those before it


class Grid(NamedTuple):
    """A table of what was tried, with steps down and formats across."""

    searches: list[Search]
    rows: list[tuple[str, list[Step | None]]]


def to_html(report: Report) -> bytes:
    """Return the page, in UTF-8."""
    script = "\n".join(map(_source, SCRIPTS))
    return _render("page.html", f'"use strict";\n{{\n{script}}}\n', _content(report))


def anonymous_html(report: AnonymousReport) -> bytes:
    """Return the page without names, which has no script."""
    return _render("anonymous.html", "", {"report": report, "started": report.started, "FEWEST": FEWEST})


def _render(template: str, script: str, content: dict[str, Any]) -> bytes:
    import jinja2
    from markupsafe import Markup

    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_source),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: wording.visible(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.filters |= {"n": "{:,}".format, "span": wording.span, "roughly": wording.roughly, "day": wording.day}
    environment.filters["visible"] = wording.visible
    environment.globals |= {"percent": wording.percent, "number_of": wording.number_of, "series": wording.series}
    environment.globals |= {
        "charts": charts,
        "cracked_share": wording.cracked_share,
        "version": __version__,
        "CHANGES": CHANGES,
        "FIRST_ACTIONS": FIRST_ACTIONS,
    }
    style = _source("style.css")
    scripts = _policy_hash(script) if script else "'none'"
    policy = f"default-src 'none'; style-src {_policy_hash(style)}; script-src {scripts}; img-src data:"
    page = environment.get_template(template).render(
        policy=f"{policy}; base-uri 'none'; form-action 'none'", style=Markup(style), script=Markup(script), **content
    )
    return page.encode()


def _source(name: str) -> str:
    return resources.files(__package__).joinpath("templates", name).read_text("utf-8")


def _policy_hash(source: str) -> str:
    """Return the hash by which the content security policy allows this script or style."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _content(report: Report) -> dict[str, Any]:
    return {
        "report": report,
        "audit": report.audit,
        "summary": report.summary,
        "judged": report.summary.judged,
        "file_names": [os.path.basename(file) for file in report.audit.files],
        "advice": advice,
        "started": report.audit.started,
        "findings": findings,
        "table": Table(report),
        "grids": _grids([search for search in report.tried if search.left]),
        "recovered": recovered,
        "STATES": STATES,
        "RESULTS": RESULTS,
        "PLAIN_ROWS": PLAIN_ROWS,
    }


def _grids(searches: list[Search]) -> list[Grid]:
    grids = []
    for first in range(0, len(searches), FORMATS_IN_A_GRID):
        shown = searches[first : first + FORMATS_IN_A_GRID]
        columns = [{step.step: step for step in search.steps} for search in shown]
        fullest_first = sorted(shown, key=lambda search: -len(search.steps))
        titles = {step.step: step.title for search in fullest_first for step in search.steps}
        grids.append(Grid(shown, [(title, [each.get(step) for each in columns]) for step, title in titles.items()]))
    return grids
