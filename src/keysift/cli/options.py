"""Every option. One whose `dest` is a field of `Job`, `Settings` or `Output` sets that field."""

from __future__ import annotations

import argparse
import functools
from collections.abc import Callable
from typing import Any

from .. import __version__
from ..backends.variants import WIDTHS
from ..errors import InputError
from ..inputs.candidates.kinds import KINDS, MOST_CHARSETS
from ..inputs.candidates.rule_names import TIER_NAMES
from ..public.arguments import BACKENDS, MOST_SECONDS, MOST_THREADS
from . import values
from .commands import COMMANDS
from .hashcat_options import IDLE_EVERYWHERE, IDLE_SWITCHES, IDLE_VALUES, UNSUPPORTED
from .parser import OFF, Parser
from .values import listed, number

USAGE = "keysift [crack] [options] TARGET [WORDLIST|MASK]..."
BUILT_IN = ("extract FILE...", "doctor [--json]")
DESCRIPTION = """Recovers passwords from hashes and files that you are authorised to test.
TARGET is a hash list, a shadow, passwd, htpasswd or pwdump file, a locked file, - for standard input, or one hash."""
EXIT = "Exit status: 0 all found, 1 exhausted, 2 interrupted, 4 time limit, 255 error."
WORKLOAD_MS = {1: 2.0, 2: 12.0, 3: 100.0, 4: 480.0}
WHEN = ("auto", "always", "never")
SHELLS = ("bash", "zsh", "fish", "powershell")
WHOLE, DEGREES = number(int, 1), number(int, 0, 150)

MOST_NONCE_ERROR = 512


def crack_parser() -> Parser:
    """Return the main parser, which serves every mode but the commands that have their own."""
    usage = "\n       keysift ".join([USAGE, *(f"{name} {each.usage}" for name, each in COMMANDS.items()), *BUILT_IN])
    parser = Parser("keysift", usage, DESCRIPTION, EXIT)
    parser.add_argument("-V", "--version", action="version", version=f"keysift {__version__}")
    for section in (target_options, _reading, _candidates, _instead, _output, _stored, device_options, cluster_option):
        section(parser)
    add = parser.section("accepted for hashcat's scripts")
    add(IDLE_SWITCHES, "no_effect", argparse.SUPPRESS)
    add(IDLE_VALUES, "idle_values", argparse.SUPPRESS, "VALUE", action="append")
    for names, instead in UNSUPPORTED.items():
        parser.add_argument(*names.split(), action=_Refuse, nargs="?", const=instead, help=argparse.SUPPRESS)
    return parser


class _Refuse(argparse.Action):
    """The action of an unsupported option, which says what to do instead."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: str | None = None) -> None:
        raise InputError(f"{option_string} is not supported: {self.const}")


def target_options(parser: Parser) -> None:
    add = parser.section("hashes")
    add("-m --hash-type", "mode", "a format's name or hashcat number; default: identify each line", "MODE")
    add("--hash-recipe", "recipe", "the scheme as a formula, such as 'sha1(salt . sha1(pass))'; it is -m 4000", "TEXT")
    line_options(add)
    add("--keyfile", None, "the key file of a KeePass database", "FILE")
    add("--hex-salt", None, "salts are in hexadecimal")
    add("--table", "table_name", "the table to read of a dump, an SQLite database or JSON", "NAME")
    add("--account-column", None, "a table's column of names, by its name or its number", "COLUMN")
    add("--password-column", None, "its column of hashes", "COLUMN")
    add("--salt-column", None, "its column of salts", "COLUMN")


def _reading(parser: Parser) -> None:
    add, nonce = parser.section("reading hashes"), "by how much a WPA handshake's nonce may be off; default 8"
    add("--dynamic-x", None, "ignore John's $dynamic_N$ before a hash")
    add("--nonce-error-corrections", "nonce_error", nonce, "N", type=number(int, 0, MOST_NONCE_ERROR))


def _candidates(parser: Parser) -> None:
    add = parser.section("candidates")
    attacks = ", ".join(f"{kind.number} {kind.help}" for kind in KINDS)
    add("-a --attack-mode", "attack", attacks, "N", type=number(int, 0))
    rules = f"a file of rules, or built-in ones: {', '.join(TIER_NAMES)}; repeat it to stack them"
    add("-r --rules-file", "rules", rules, "FILE", action="append")
    add("-j --rule-left", None, "one rule for the left, or only, wordlist", "RULE")
    add("-k --rule-right", None, "one rule for the right wordlist", "RULE")
    add("--loopback", None, "put the passwords that are found or known through the rules too")
    charset_options(add)
    add("-i --increment", None, "try the mask's shorter starts first", action="count")
    add("--increment-inverse", None, "or -ii: try the mask's shorter ends first")
    add("--increment-min", None, "the shortest of them", "N", type=WHOLE)
    add("--increment-max", None, "the longest of them", "N", type=WHOLE)
    add("--markov-disable", "markov", "keep charsets in their plain order", **OFF)
    add("--hex-wordlist", None, "each word is in hexadecimal")
    add("--wordlist-autohex-disable", "wordlist_autohex", "don't decode $HEX[..] words", **OFF)
    add("--encoding-from", None, "the wordlists' encoding", "NAME", type=values.encoding)
    add("--encoding-to", None, "the encoding to hash words in; default UTF-8", "NAME", type=values.encoding)
    add("-s --skip", None, "leave out the first N units of the keyspace", "N", type=number(int, 0))
    add("-l --limit", None, "stop after N units of the keyspace", "N", type=WHOLE)
    add(
        "--runtime",
        None,
        "stop after S seconds of cracking",
        "S",
        type=number(float, 0.001, MOST_SECONDS),
        last_wins=True,
    )


def _instead(parser: Parser) -> None:
    """Add the modes that take the place of cracking."""
    add = parser.section("instead of cracking", exclusive=True)
    add("--show", None, "print the passwords that the potfile has for TARGET")
    add("--left", None, "print the hashes that it has none for")
    add("--identify", None, "print the formats that TARGET fits")
    add("--stdout", None, "print the candidates; takes no TARGET")
    add("--keyspace", None, "print the attack's size, in the units of --skip; takes no TARGET")
    add("--total-candidates", None, "print how many candidates the attack has; takes no TARGET")
    add("--speed-only", None, "run the job's start, and print its speed")
    add("--progress-only", None, "run the job's start, and print how much of the keyspace takes how long")
    add("-H --hash-info --example-hashes", None, "describe every format, or that of -m")
    add("-I --backend-info", None, "list the devices")
    add("-b --benchmark", None, "measure every format, or that of -m")
    add("--restore", None, "go on from a checkpoint")
    add("--completion", None, f"print the code that completes options in {', '.join(SHELLS)}", "SHELL", choices=SHELLS)


def _output(parser: Parser) -> None:
    add = parser.section("output")
    debug = "for each rule's hit: 1 rule, 2 word, 3 both, 4 and the password, 5 and the wordlist"
    message_options(add)
    result_options(add)
    add("--hash-copy", None, "results have each hash as it stood in TARGET")
    add("--benchmark-min", None, "with -b, the first hashcat mode", "N", type=number(int, 0))
    add("--benchmark-max", None, "with -b, the last hashcat mode", "N", type=number(int, 0))
    add("--debug-mode", None, debug, "N", type=number(int, 1, 5))
    add("--debug-file", None, "append those lines to FILE; default: standard error", "FILE")
    add("--status-json", None, "the status as hashcat's JSON, on standard output")
    add("--machine-readable", None, "the status, -b, -I, --hash-info and --identify in hashcat's layouts")


def _stored(parser: Parser) -> None:
    add = parser.section("stored files")
    potfile_options(add)
    add("--remove", None, "take the cracked lines out of TARGET")
    add("--remove-timer", "remove_seconds", "do so every S seconds, and not only at the end", "S", type=WHOLE)
    add("--outfile-check-dir", "check_folder", "stop searching for the hashes that files in DIR list", "DIR")
    add("--outfile-check-timer", "check_seconds", "look there every S seconds; default 5", "S", type=number(int, 0))
    add("--session", None, "the checkpoint's name", "NAME")
    add("--restore-file-path", None, "the checkpoint's file", "FILE")
    add("--restore-disable", None, "write no checkpoint")


def charsets_of(options: argparse.Namespace) -> tuple[str | None, ...]:
    """Return the values of `charset_options`, with None for each that is left out."""
    return tuple(getattr(options, f"custom_charset{n}") for n in range(1, MOST_CHARSETS + 1))


def line_options(add: Callable[..., None]) -> None:
    add("--username", None, "every line begins with an account's name")
    add("-p --separator", None, "for hash lists, results and the potfile; default ':'", "C", type=values.separator)


def charset_options(add: Callable[..., None]) -> None:
    for n in range(1, MOST_CHARSETS + 1):
        add(f"-{n} --custom-charset{n}", None, f"the characters of ?{n}, or a .hcchr file", "CS")
    add("--hex-charset", None, "charsets and mask literals are in hexadecimal")


def message_options(add: Callable[..., None]) -> None:
    add("--json", None, "print events, one JSON object a line")
    add("--quiet", None, "print only results and warnings")
    add("--status", None, "print a status at intervals, and at the end")
    add("--status-timer", None, "the interval; default 10", "S", type=number(float, 0.1, 1e9), last_wins=True)


def result_options(add: Callable[..., None]) -> None:
    fields = "1 hash, 2 password, 3 password in hex, 4 candidate's number, 5 Unix time, 6 seconds gone; default 1,2"
    add("-o --outfile", None, "append results to FILE instead of printing them", "FILE")
    add("--outfile-format", "fields", fields, "N,..", type=listed(number(int, 1, 6)))
    add("--outfile-json", None, "results as JSON, in hexadecimal")
    add("--outfile-autohex-disable", "autohex", "results hold raw bytes, never $HEX[..]", **OFF)


def potfile_options(add: Callable[..., None]) -> None:
    add("--potfile-path", "potfile", "the potfile to use", "FILE")
    add("--potfile-disable", "use_potfile", "neither read nor write one", **OFF)


def cluster_option(parser: Parser) -> None:
    where = "run on the cluster whose credentials are in DIR, or on N local workers"
    parser.section("several machines")("--cluster", None, where, "DIR|local:N")


def device_options(parser: Parser) -> None:
    """Add the options that choose and tune devices. `arguments.settings_of` reads them."""
    add = parser.section("devices")
    tune = functools.partial(add, last_wins=True)  # these change only the speed, and wrappers let users override them
    add("--backend", None, "only cpu, cuda or opencl: fail rather than fall back", "NAME", choices=BACKENDS)
    for name in ("cuda", "opencl"):
        add(f"--backend-ignore-{name}", "ignored_backends", f"leave {name} out", action="append_const", const=name)
    add("-d --backend-devices", "devices", "devices, as -I numbers them", "N,..", type=listed(WHOLE))
    add("-D --opencl-device-types", "device_kinds", "1 CPU, 2 GPU, 3 other", "N,..", type=listed(values.device_kind))
    tune("--threads", None, "CPU threads; default: every usable core", "N", type=number(int, 1, MOST_THREADS))
    add("--device-memory", None, "hold at most this much on each device, such as 384M", "SIZE", type=values.size)
    tune("--launch-ms", None, "time target for a launch; default 100", "N", type=number(float, 0.1, 5000))
    tune("-w --workload-profile", None, "1 to 4: a target of 2, 12, 100 or 480 ms", "N", type=int, choices=WORKLOAD_MS)
    tune("--backend-vector-width", "vector_width", "lanes for each thread", "N", type=int, choices=WIDTHS)
    tune("--force-scalar", "vector_width", "a vector width of 1", action="store_const", const=1)
    tune("-T --kernel-threads", "work_group", "work-group size", "N", type=number(int, 1, 1024))
    add("--cuda-arch", None, "the architecture to compile for", "sm_XX", type=values.architecture)
    tune("--specialise", None, "kernels for exact lengths: auto (long jobs), always or never", "WHEN", choices=WHEN)
    tune("--tune", None, "measure widths and work-groups: auto (long jobs), always or never", "WHEN", choices=WHEN)
    add("--hwmon-disable", "watch_temperature", "read no temperatures", **OFF)
    add("--hwmon-temp-retain", "pause_temperature", "pause a device this hot", "C", type=DEGREES)
    add("--hwmon-temp-abort", "stop_temperature", "checkpoint and stop; default 90 for a card", "C", type=DEGREES)
    add(IDLE_EVERYWHERE, "no_effect", "accepted; keysift needs none of them")
