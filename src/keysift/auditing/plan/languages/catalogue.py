"""The languages that an audit knows, with where their words come from and how they are typed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ....errors import InputError

ENGLISH = "en"  # is always tried; named alone, it keeps the others out
STEP_PREFIX = "language-"  # then the code, in the key of each step that tries a language's words


@dataclass(frozen=True)
class Language:
    """One language. Its code is also that of wordfreq and of CLDR."""

    code: str
    name: str
    locales: tuple[str, ...]  # Faker's, for people's names
    layouts: tuple[str, ...]  # of its keyboards
    domains: str  # the top-level domains of its countries
    letters: str = ""  # that suggest it
    in_ascii: Mapping[str, str] = field(default_factory=dict)  # the ways to type a letter, where there are several
    capitals: Mapping[str, str] = field(default_factory=dict)  # beginnings whose capitals differ from English


UMLAUTS = {"ä": "ae|a", "ö": "oe|o", "ü": "ue|u"}
CYRILLIC = "абвгдеёжзийклмнопрстуфхцчшщъыьэюя"
TRANSLITERATIONS = {
    "ий": "iy|y|ij|ii|i",
    "ия": "iya|ia|ija|ya",
    "ья": "ya|ia|ja",
    "кс": "ks|x",
    "й": "y|i|j",
    "х": "kh|h|x",
    "ц": "ts|c",
    "ы": "y|i",
    "ю": "yu|u|ju|iu",
    "я": "ya|ya|ja|ia",
    "ё": "e|yo|o",
    "ж": "zh|j",
    "щ": "shch|sch",
    "ь": "",
    "ъ": "",
}
LANGUAGES = {
    language.code: language
    for language in (
        Language("de", "German", ("de_DE", "de_AT", "de_CH"), ("de",), "de at ch", "äöüß", UMLAUTS),
        Language("es", "Spanish", ("es_ES", "es_MX"), ("es",), "es mx ar cl pe", "ñáíó", {"ñ": "n|ni|ny"}),
        Language("fr", "French", ("fr_FR", "fr_CA", "fr_CH"), ("fr",), "fr", "éèêëîçœ"),
        Language("it", "Italian", ("it_IT",), ("it",), "it", "àìòù"),
        Language("nl", "Dutch", ("nl_NL", "nl_BE"), ("us", "fr"), "nl", capitals={"ij": "IJ"}),
        Language("pl", "Polish", ("pl_PL",), ("us",), "pl", "ąćęłńśźż"),
        Language("pt", "Portuguese", ("pt_BR", "pt_PT"), ("br", "pt"), "pt br", "ãõçáâêô"),
        Language("ru", "Russian", ("ru_RU",), ("ru",), "ru рф", CYRILLIC, TRANSLITERATIONS),
        Language("tr", "Turkish", ("tr_TR",), ("tr", "tr-f"), "tr", "ğışçöü", capitals={"i": "İ", "ı": "I"}),
        Language("zh", "pinyin", ("zh_CN",), ("us",), "cn"),
    )
}
CODES = (ENGLISH, *LANGUAGES)
BY_NAME = {"english": ENGLISH, "chinese": "zh"} | {each.name.lower(): code for code, each in LANGUAGES.items()}


def parse_languages(given: Iterable[str]) -> tuple[str, ...]:
    """Return the codes that texts such as `de`, `pt-BR`, `French` or `de,fr` stand for, each once."""
    codes = []
    for text in (text.strip() for each in given for text in each.split(",")):
        code = BY_NAME.get(text.lower()) or re.split("[-_]", text.lower())[0]
        if code not in CODES:
            raise InputError(f"keysift has no words in the language {text!r}; it has {', '.join(CODES)}")
        codes.append(code)
    return tuple(dict.fromkeys(codes))


def languages_of(steps: Iterable[str]) -> tuple[str, ...]:
    """Return the codes of the languages whose words the steps with these keys try."""
    return tuple(sorted({key.split("-")[1] for key in steps if key.startswith(STEP_PREFIX)}))
