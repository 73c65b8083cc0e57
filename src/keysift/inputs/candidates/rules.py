"""Reads rule files, and the rules of `-j` and `-k`."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence

from ...attacks.rules.attack import RuleFile, Rules
from ...attacks.rules.host import Rewritten
from ...attacks.rules.syntax import BadRule, convert_rule, parse_rule, parse_rules
from ...attacks.rules.tiers import RuleTiers
from ...attacks.words import WordSource
from ...errors import InputError
from ..text.encodings import rule_codec
from .rule_names import TIER_NAMES, tier_of
from .statements import Statements

NO_RULE = b"\xff"  # stands in for a rule that can't be converted, so that it is reported in its turn


def load_rules(paths: Sequence[str], warn: Callable[[str], None], encoding_to: str | None = None) -> Rules:
    """Read rule files, or make built-in tiers, that are to be stacked. A bad rule is skipped with a warning."""
    return Rules([_rule_file(path, warn, rule_codec(encoding_to)) for path in paths])


def _rule_file(path: str, warn: Callable[[str], None], encoding: str) -> RuleFile:
    if tier := tier_of(path):
        name, year = tier
        return RuleTiers(year).up_to(name)
    if path.partition("@")[0].isalnum() and not os.path.lexists(path):
        raise InputError(f"{path}: No such file or directory. The built-in rules are {', '.join(TIER_NAMES)}")
    file = Statements(path, "rule")
    codes, bad = parse_rules(file.lines if encoding == "utf-8" else [_converted(line, encoding) for line in file.lines])
    file.report(bad, lambda place: _fault(file.lines[place], encoding), warn)
    skipped = set(bad)
    return RuleFile(codes, [line for place, line in enumerate(file.lines) if place not in skipped])


def _converted(text: bytes, encoding: str) -> bytes:
    try:
        return convert_rule(text, encoding)
    except BadRule:
        return NO_RULE


def _fault(text: bytes, encoding: str) -> str:
    """Return why a bad rule can't be parsed."""
    try:
        parse_rule(convert_rule(text, encoding))
    except BadRule as error:
        return str(error)
    raise AssertionError("the two ways to parse a rule disagree")


def rewritten(source: WordSource, rule: str | None, option: str, encoding_to: str | None = None) -> WordSource:
    """Return the source's words after the rule that `option` gave."""
    try:
        text = os.fsencode(rule or "")
        code = parse_rule(text if text in b":" else convert_rule(text, rule_codec(encoding_to)), host=True)
    except BadRule as error:
        raise InputError(f"{option} {rule!r}: {error}") from None
    return Rewritten(source, code) if code else source
