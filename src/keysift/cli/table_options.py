"""The options of `keysift table`."""

from __future__ import annotations

from argparse import ArgumentTypeError
from collections.abc import Callable

from . import options, values
from .parser import Parser

LEAST_COVERAGE, MOST_COVERAGE = 0.01, 0.9999
USAGES = {
    "build": "keysift table build -m MODE -o FILE [options] MASK\n       keysift table build --restore [-o FILE]",
    "lookup": "keysift table lookup [options] FILE TARGET",
    "info": "keysift table info [--verify] FILE",
}
DESCRIPTIONS = {
    "build": "Computes rainbow tables for the passwords of one mask, hashed with md5, ntlm or sha1.",
    "lookup": "Looks up the hashes of TARGET: a hash list, a pwdump file, - for standard input, or one hash.",
    "info": "Describes a file of tables.",
}
EXITS = {
    "build": "Exit status: 0 built, 2 interrupted, 4 time limit, 255 error.",
    "lookup": "Exit status: 0 all found, 1 some not found, 2 interrupted, 4 time limit, 255 error.",
}


def parser_for(verb: str) -> Parser:
    parser = Parser(f"keysift table {verb}", USAGES[verb], DESCRIPTIONS[verb], EXITS.get(verb))
    SECTIONS[verb](parser)
    return parser


def overview() -> Parser:
    """Return the parser whose `--help` lists the three verbs."""
    description = "\n".join(f"{verb:8}{text}" for verb, text in DESCRIPTIONS.items())
    return Parser("keysift table", "\n       ".join(USAGES.values()), description, "Each has its own --help.")


def _coverage(text: str) -> float:
    try:
        share = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        share = 0
    if not LEAST_COVERAGE <= round(share, 9) <= MOST_COVERAGE:
        limits = f"from {LEAST_COVERAGE} to {MOST_COVERAGE}, such as 0.95 or 95%"
        raise ArgumentTypeError(f"{text!r} is not a share {limits}; only a mask attack covers everything")
    return round(share, 9)


def _build(parser: Parser) -> None:
    add = parser.section("the table")
    add("-m --hash-type", "mode", "md5, ntlm or sha1, or hashcat's number for it", "MODE")
    add("-o --outfile", "table", "the file to make", "FILE")
    add("--coverage", None, "the share of the mask's passwords to hold; default 0.95", "P", type=_coverage)
    length = "longer chains make a smaller table and slower lookups; default: the keyspace's cube root"
    add("--chain-length", None, length, "N", type=options.WHOLE)
    options.charset_options(add)
    add("--dry-run", None, "print the forecast, and build nothing")
    add = parser.section("stopping and going on")
    add("--restore", None, "go on with the build of -o or --session; by default, with the last")
    add("--session", None, "a name to restore this build by", "NAME")
    _common(parser, add)


def _lookup(parser: Parser) -> None:
    add = parser.section("hashes")
    add("-m --hash-type", "mode", "if given, it must be the table's format", "MODE")
    options.line_options(add)
    add = parser.section("results")
    options.result_options(add)
    options.potfile_options(add)
    _common(parser, add)


def _common(parser: Parser, add: Callable[..., None]) -> None:
    add(
        "--runtime",
        None,
        "stop after S seconds of walking chains",
        "S",
        type=values.number(float, 0.001, 1e9),
        last_wins=True,
    )
    options.message_options(parser.section("messages"))
    options.device_options(parser)


def _info(parser: Parser) -> None:
    add = parser.section("output")
    add("--verify", None, "read the whole file, and check every block")
    add("--json", None, "print one JSON object")


SECTIONS = {"build": _build, "lookup": _lookup, "info": _info}
