"""Says what each option of the main parser does in each of its modes, so that none is ignored unseen.

An option works, or is ignored, or gets a note, or is refused. It is refused only where the user would otherwise not
get what they asked for, since scripts pass the same options to every mode.
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from ..errors import InputError
from ..inputs.candidates.kinds import MOST_CHARSETS
from .parser import Parser

COMMANDS = ("crack", "doctor", "extract")
FLAGGED = (
    "show",
    "left",
    "identify",
    "stdout",
    "keyspace",
    "total_candidates",
    "speed_only",
    "progress_only",
    "hash_info",
    "backend_info",
    "benchmark",
    "restore",
    "completion",
)
MODES = (*COMMANDS, *FLAGGED)

EVERY = frozenset(MODES)
SEARCHING = frozenset({"crack", "restore"})
LISTING = frozenset({"show", "left"})
COUNTING = frozenset({"keyspace", "total_candidates"})
TRYING = frozenset({"speed_only", "progress_only"})
READING = LISTING | TRYING | {"crack", "identify"}
GUESSING = COUNTING | TRYING | {"crack", "stdout"}
COMPUTING = SEARCHING | TRYING | {"benchmark", "doctor"}
APPENDED = LISTING | {"identify"}  # to a whole attack's command line
SIZING = APPENDED | COUNTING | TRYING  # these too are given a whole attack's command line
FIXED = {"restore": "it takes the job from its checkpoint; only devices and the display can change"}


class Effect(Enum):
    """What an option does in a mode."""

    WORKS = auto()
    IGNORED = auto()  # it has no effect, and nobody would expect one
    NOTED = auto()  # it has no effect, and a line on standard error says so
    REFUSED = auto()


class Use(NamedTuple):
    """Some options, by `dest`, and the modes in which they have each effect. In all others they get a note."""

    options: str
    works: frozenset[str] | set[str]
    ignored: frozenset[str] | set[str]
    refused: dict[str, str]  # with the reason

    def effect(self, mode: str) -> Effect:
        if mode in self.works:
            return Effect.WORKS
        return Effect.REFUSED if mode in self.refused else Effect.IGNORED if mode in self.ignored else Effect.NOTED


def _elsewhere(reason: str) -> dict[str, str]:
    return dict.fromkeys(MODES, reason)


CHARSETS = " ".join(f"custom_charset{n}" for n in range(1, MOST_CHARSETS + 1))
CANDIDATES = f"""attack rules rule_left rule_right {CHARSETS} hex_charset increment increment_min increment_max markov
    increment_inverse hex_wordlist wordlist_autohex encoding_from encoding_to"""
TUNING = """threads device_memory launch_ms workload_profile vector_width work_group cuda_arch specialise tune
    watch_temperature pause_temperature stop_temperature"""
RESULTS = LISTING | {"crack"}
SCRIPTED = SEARCHING | TRYING | {"identify", "hash_info", "backend_info", "benchmark"}
NOT_TO_A_FILE = dict.fromkeys(EVERY - TRYING, "redirect standard output instead")
ONLY_CRACKING = dict.fromkeys([*LISTING, "stdout"], "it goes only with cracking")
USES = (
    Use("mode recipe", READING | {"hash_info", "benchmark", "doctor"}, GUESSING, FIXED),
    Use("username separator hex_salt dynamic_x nonce_error", READING, GUESSING, FIXED),
    Use("table_name account_column password_column salt_column", READING, GUESSING, FIXED),
    Use("keyfile", READING | {"extract"}, GUESSING, FIXED),
    Use(CANDIDATES, GUESSING, APPENDED, FIXED),
    Use("skip limit", {"crack", "stdout"}, APPENDED, FIXED),
    Use("loopback", {"crack"}, SIZING, FIXED),
    Use("runtime", SEARCHING | TRYING | {"benchmark", "stdout"}, SIZING, {}),
    Use("outfile", RESULTS | {"stdout", "extract"}, TRYING, NOT_TO_A_FILE | FIXED),
    Use("outfile_json", RESULTS, set(), _elsewhere("it prints no results of hashes") | FIXED),
    Use("fields", RESULTS, COUNTING | TRYING | {"identify"}, FIXED),
    Use("hash_copy", RESULTS, SIZING, FIXED),
    Use("check_folder check_seconds", {"crack"}, SIZING, FIXED),
    Use("benchmark_min benchmark_max", {"benchmark"}, set(), {}),
    Use("autohex", {"crack", "show"}, EVERY, FIXED),
    Use("debug_mode debug_file", {"crack"}, SIZING, {"stdout": "only a hit has a line"} | FIXED),
    Use("remove remove_seconds", {"crack"}, set(), ONLY_CRACKING | FIXED),
    Use("json", EVERY - {"stdout", "completion"}, set(), _elsewhere("it prints raw text")),
    Use("machine_readable", SCRIPTED, EVERY - {"completion"}, {"doctor": "use --json"}),
    Use("status status_timer status_json", SEARCHING, SIZING, {}),
    Use("potfile use_potfile", RESULTS, EVERY, FIXED),
    Use("session restore_file_path restore_disable", SEARCHING, EVERY, {}),
    Use("backend ignored_backends devices device_kinds", COMPUTING | {"backend_info"}, EVERY, {}),
    Use(TUNING, COMPUTING, EVERY, {}),
    Use("cluster", SEARCHING, set(), _elsewhere("--cluster goes only with cracking and auditing")),
    Use("quiet", SEARCHING, EVERY, {}),
    Use("no_effect idle_values", set(), EVERY, {}),
)
USE_OF = {option: use for use in USES for option in use.options.split()}


def mode_of(parser: Parser, options: argparse.Namespace) -> str:
    """Return the one mode that a command line asks for."""
    command = options.words[0] if options.words and options.words[0] in COMMANDS else "crack"
    flagged = next((mode for mode in FLAGGED if getattr(options, mode)), None)  # the parser lets only one through
    if command == "crack":
        return flagged or command
    if flagged and (command, flagged) != ("doctor", "backend_info"):  # the doctor lists the devices too
        raise InputError(f"{parser.flags[flagged]} doesn't go with {command}; run one, and then the other")
    return command


def check(parser: Parser, options: argparse.Namespace, mode: str) -> Iterator[str]:
    """Refuse the options that `mode` can't honour, and yield one line about those that it has no use for."""
    name, idle = parser.flags.get(mode, mode), []
    for option, flag in parser.flags.items():
        if option in FLAGGED or getattr(options, option) is None:
            continue
        effect = USE_OF[option].effect(mode)
        if effect is Effect.REFUSED:
            raise InputError(f"{flag} doesn't go with {name}: {USE_OF[option].refused[mode]}")
        if effect is Effect.NOTED:
            idle.append(flag)
    if idle:
        yield f"{', '.join(idle)} {'has' if len(idle) == 1 else 'have'} no effect with {name}"
