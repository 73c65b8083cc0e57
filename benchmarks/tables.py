#!/usr/bin/env python3
"""Turns the JSON of `compare.py` into Markdown tables and a chart.

    benchmarks/tables.py card.json processor.json --chart docs/performance.svg --into docs/performance.md

Where files hold the same row, the last one that measured it counts. A page keeps the tables that no file has.
"""

from __future__ import annotations

import argparse
import json
import re
from pathlib import Path

from comparison import chart, markdown
from comparison.results import TITLES, VERSION

BEGIN, END = "<!-- From here on, written by benchmarks/tables.py. -->\n", "<!-- Up to here. -->\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--chart", type=Path, help="the SVG file to write")
    parser.add_argument("--into", type=Path, help=f"a page in which to replace what is between {BEGIN} and {END}")
    options = parser.parse_args()
    documents = [json.loads(path.read_text()) for path in options.files]
    if any(document["version"] > VERSION for document in documents):
        parser.error("a file is from a newer compare.py")
    before, sections, after = "", {}, ""
    if options.into:
        before, _, rest = options.into.read_text(encoding="utf-8").partition(BEGIN)
        old, found, after = rest.partition(END)
        if not found:
            parser.error(f"{options.into} lacks the lines {BEGIN} and {END}")
        sections = {match[1]: match[0] for match in re.finditer(r"(?ms)^### (.*?)$.*?(?=^\n### |^\n\Z)", old)}
    sections |= markdown.sections(documents)
    text = "\n".join(sections[title] for title in TITLES.values() if title in sections)
    if options.chart:
        options.chart.write_text(chart.chart(sections), encoding="utf-8")
    if options.into:
        options.into.write_text(f"{before}{BEGIN}\n{text}\n{END}{after}", encoding="utf-8")
    else:
        print(text)


if __name__ == "__main__":
    main()
