"""The words that a name suggests: an account's, a locked file's, or the organisation's."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from ...inputs.accounts.states import HISTORY_SUFFIX
from .vocabulary import with_capitals

DISTINGUISHED = re.compile(r"(?i:uid|cn)=([^,]+),")
CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
BETWEEN_WORDS = re.compile(r"[\s\d!-/:-@\[-`{-~]+")
SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss", "ø": "oe", "å": "aa", "æ": "ae", "ł": "l"})
LONGEST_NAME, MOST_PARTS, MOST_DOMAINS = 128, 4, 5
SHORTEST_WORD, LONGEST_DESCRIPTION = 4, 1024
LABEL, AROUND_WORDS = re.compile(r"^\w+[:=]"), "\"'()[]<>.,;:"
PHRASES = (re.compile(r'"([^"]+)"'), re.compile(r"[:=](.+)"))  # where a password with spaces may stand
NAME_STEPS = "name"  # how the keys of the steps that guess from accounts' names begin


def split(account: str) -> tuple[str, str]:
    """Return the name and the domain in `DOMAIN\\name`, `name@domain` or LDAP's `uid=name,...`."""
    if first := DISTINGUISHED.match(account):
        return first[1], ""
    domain, _, name = HISTORY_SUFFIX.sub("", account).replace("/", "\\").rpartition("\\")
    user, _, host = name.partition("@")
    return (user, host or domain) if user else (name, domain)


def own(account: str) -> list[str]:
    """Return the name itself as guesses.

    Windows gives an old-style machine account its name as password: in lower case, cut to 14 characters.
    """
    name = split(account)[0]
    machine = [name[:-1].lower()[:14]] if name.endswith("$") else []
    return [word for word in dict.fromkeys([name, name.lower(), *machine, account]) if word]


def variants(account: str) -> list[str]:
    """Return forms of the name: the parts of first.last, alone and joined, and such as jsmith without its initial."""
    name = split(account)[0].removesuffix("$")[:LONGEST_NAME]
    if name.isascii() and name.isalpha() and name.islower():  # most are
        return [name, name[1:]] if len(name) > 4 else [name]
    parts = _parts(name)
    if len(parts) > 1:
        first, last = parts[0], parts[-1]
        return _spellings(name, parts, [first[0] + last, first + last[0], f"{first.title()}.{last.title()}"])
    return _spellings(name, parts, [part[1:] for part in parts if len(part) > 4])


def of_organisation(phrases: Iterable[str]) -> list[str]:
    """Return each phrase as it is written, without its spaces, word by word, and as initials."""
    words = []
    for phrase in phrases:
        parts = _parts(phrase)
        words += _spellings(phrase, parts, [phrase.replace(" ", ""), "".join(part[0] for part in parts)])
    return list(dict.fromkeys(words))


def of_person(full_name: str) -> list[str]:
    """Return the forms of a full name, whichever of its names comes first."""
    parts = _parts(name := full_name[:LONGEST_NAME])
    if len(parts) < 2:
        return _spellings(name, parts, [])
    first, last = parts[0], parts[-1]
    joined = [first + last, last + first, first[0] + last, last[0] + first, first + last[0], f"{first}.{last}"]
    return _spellings(name, parts, joined)


def in_description(description: str) -> list[str]:
    """Return the words of a description as they are written, since one may be the password, and in small letters."""
    text, words = description[:LONGEST_DESCRIPTION], []
    for token in text.split():
        for word in (token, LABEL.sub("", token)):
            words += [word, word.strip(AROUND_WORDS), word.rstrip(".,;").strip("\"'()")]
    phrases = [*text.splitlines(), *(match.strip() for pattern in PHRASES for match in pattern.findall(text))]
    words += BETWEEN_WORDS.split(text.lower())
    return [word for word in dict.fromkeys([*words, *phrases]) if SHORTEST_WORD <= len(word) <= LONGEST_NAME]


def domain_words(accounts: Iterable[str]) -> list[str]:
    """Return the words in the commonest domains, such as `acme` in `ann@mail.acme.com`."""
    domains = Counter(split(account)[1].lower() for account in accounts).most_common(MOST_DOMAINS)
    labels = (label for domain, _ in domains for label in domain.split(".")[:-1] or [domain])
    return [label for label in dict.fromkeys(labels) if len(label) > 2]


def _parts(name: str) -> list[str]:
    return list(filter(None, BETWEEN_WORDS.split(CAMEL.sub(" ", name).lower())))[:MOST_PARTS]


def _spellings(name: str, parts: list[str], more: list[str]) -> list[str]:
    """Return the name, its parts and `more`, each once, and also without accents."""
    joined = ["".join(parts), "".join(map(str.title, parts))] if len(parts) > 1 else []
    words = [name.lower(), name, *(word for word in (*parts, *joined, *more) if len(word) > 2)]
    if name.isascii():
        return list(filter(None, dict.fromkeys(words)))
    words += [_plain(word) for word in (*words, *(word.translate(SPELLED_OUT) for word in words))]
    return with_capitals(words)


def _plain(word: str) -> str:
    """Return the word without accents, if that leaves ASCII."""
    plain = "".join(letter for letter in unicodedata.normalize("NFKD", word) if not unicodedata.combining(letter))
    return plain if plain.isascii() else word
