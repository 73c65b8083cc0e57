"""Reads rule files, and the rules of `-j` and `-k`."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence

from ..attacks.rules.attack import RuleFile, Rules
from ..attacks.rules.host import Rewritten
from ..attacks.rules.syntax import BadRule, parse_rule, parse_rules
from ..attacks.words import WordSource
from ..errors import InputError
from .statements import Statements


def load_rules(paths: Sequence[str], warn: Callable[[str], None]) -> Rules:
    return Rules([_rule_file(path, warn) for path in paths])


def _rule_file(path: str, warn: Callable[[str], None]) -> RuleFile:
    file = Statements(path, "rule")
    codes, bad = parse_rules(file.lines)
    file.report(bad, lambda place: _fault(file.lines[place]), warn)
    skipped = set(bad)
    return RuleFile(codes, [line for place, line in enumerate(file.lines) if place not in skipped])


def _fault(text: bytes) -> str:
    try:
        parse_rule(text)
    except BadRule as error:
        return str(error)
    raise AssertionError("the two ways to parse a rule disagree")


def rewritten(source: WordSource, rule: str | None, option: str) -> WordSource:
    try:
        code = parse_rule(os.fsencode(rule or ""), host=True)
    except BadRule as error:
        raise InputError(f"{option} {rule!r}: {error}") from None
    return Rewritten(source, code) if code else source
