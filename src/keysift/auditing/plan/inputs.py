"""The words, wordlists and rules that the user adds to the plan."""

from __future__ import annotations

import dataclasses
import os
import re
from collections.abc import Callable
from dataclasses import dataclass

from ...attacks.rules.attack import Rules
from ...errors import InputError
from ...inputs.accounts.hashlist import account_name
from ...inputs.candidates.rule_names import rule_files, tier_of
from ...inputs.candidates.rules import load_rules
from ...inputs.text import textfile
from ...inputs.text.encodings import rule_codec
from ...inputs.text.memory_file import MemoryFile
from ..request import Request
from .languages.catalogue import parse_languages
from .wordlists import Wordlist

MOST_WORDS = 100_000
LIKE_A_PATH = re.compile(r"[/\\]|\.(?:txt|lst|list|dict?|csv|words)$", re.IGNORECASE)


@dataclass(frozen=True)
class PlanInputs:
    """The user's additions to the plan, as read from their files."""

    phrases: list[str]  # the organisation's
    wordlists: list[Wordlist]
    rules: Rules | None
    files: list[str]  # all that these were read from
    encoding_from: str | None = None
    encoding_to: str | None = None
    languages: tuple[str, ...] = ()  # their codes

    @property
    def encoding(self) -> str:
        """The encoding that words are hashed in."""
        return rule_codec(self.encoding_to)


def with_resolved_paths(request: Request, folder: str) -> Request:
    """Return the request with each target once, and with paths that hold here if the audit began in another folder."""

    def find(path: str) -> str:
        return path if folder == os.getcwd() or isinstance(path, MemoryFile) else os.path.join(folder, path)

    def identity(target: str) -> object:
        return target.data if isinstance(target, MemoryFile) else os.path.realpath(target)

    targets: dict[object, str] = {}
    for target in map(find, request.targets):
        targets.setdefault(identity(target), target)
    return dataclasses.replace(
        request,
        targets=tuple(targets.values()),
        words=tuple(find(words) if os.path.isfile(find(words)) else words for words in request.words),
        wordlists=tuple(map(find, request.wordlists)),
        rules=tuple(name if tier_of(name, folder) else find(name) for name in request.rules),
        keyfile=request.keyfile and find(request.keyfile),
        potfile=request.potfile and find(request.potfile),
    )


def load_plan_inputs(request: Request, notify: Callable[[str], None]) -> PlanInputs:
    """Read the request's words and rules, and open its wordlists."""
    if request.encoding_from is not None and not request.wordlists:
        raise InputError("--encoding-from is the encoding of a --wordlist, and none is given")
    rule_codec(request.encoding_to)  # every audit has rules
    languages = parse_languages(request.languages)
    wordlists = [Wordlist(path, request.job, notify) for path in request.wordlists]
    files = [*filter(is_file, request.words), *rule_files(request.rules)]
    files += (path for each in wordlists for path in each.paths)
    phrases = [phrase for given in request.words for phrase in _phrases(given)]
    rules = load_rules(request.rules, notify, request.encoding_to) if request.rules else None
    return PlanInputs(phrases, wordlists, rules, files, request.encoding_from, request.encoding_to, languages)


def is_file(words: str) -> bool:
    """Tell whether a value of `--words` names a file. A mistyped path must not pass for a word."""
    named = isinstance(words, MemoryFile) or words == textfile.STANDARD_INPUT or bool(LIKE_A_PATH.search(words))
    return named or (os.path.exists(words) and not os.path.isdir(words))


def _phrases(given: str) -> list[str]:
    lines = textfile.read_lines(given) if is_file(given) else os.fsencode(given).split(b",")
    if len(lines) > MOST_WORDS:
        raise InputError(f"{given}: --words takes up to {MOST_WORDS:,} lines; give a longer list with --wordlist")
    if not (phrases := list(filter(None, (account_name(line).decode().strip() for line in lines)))):
        raise InputError(f"--words {given}: it holds no words")
    return phrases
