"""`keysift cluster`: makes a cluster's credentials, and runs its scheduler and its workers."""

from __future__ import annotations

import argparse
import contextlib
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from . import arguments, terminal
from .options import device_options
from .parser import Parser
from .signals import controlled_by_signals
from .values import number

DAYS = 825
DESCRIPTION = """Sets up and runs several machines as one. Then give crack or audit the option --cluster DIR.

  init    make a certificate authority and credentials in DIR
  renew   issue new credentials under the same authority
  serve   run the scheduler
  join    run a worker, with this machine's devices"""


def _issuing_options(parser: Parser) -> None:
    add = parser.section("credentials")
    add("--address", None, "where the others reach the scheduler; default 127.0.0.1:8786", "HOST[:PORT]")
    add("--days", None, f"how long the credentials last; default {DAYS}", "N", type=number(int, 1, 3650))


def _listening_options(parser: Parser) -> None:
    where = "listen here; default: serve, at the address in DIR; join, on the interface that leads there"
    parser.section("network")("--listen", None, where, "HOST[:PORT]")


def _init(path: Path, options: argparse.Namespace) -> None:
    from ..cluster import folder
    from ..cluster.addresses import Address

    address = Address() if options.address is None else folder.fixed_address(options.address)
    folder.create(path, address, options.days or DAYS)
    terminal.say(f"Made a cluster in {path}, with its scheduler at {address}.")
    terminal.say(f"Each machine needs {folder.DESCRIPTION}, {folder.AUTHORITY} and the .pem file of its role.")
    terminal.say(
        f"Whoever has one of those can run code on all of them. No other machine needs {folder.AUTHORITY_KEY}."
    )


def _renew(path: Path, options: argparse.Namespace) -> None:
    from ..cluster import folder

    address = None if options.address is None else folder.fixed_address(options.address)
    folder.renew(path, address, options.days or DAYS)
    terminal.say(f"Issued new credentials in {path}. Copy them, and start the scheduler and the workers again.")


def _serve(path: Path, options: argparse.Namespace) -> None:
    from ..cluster import folder, server
    from ..cluster.addresses import Address

    address, credentials = folder.address_in(path), folder.credentials_in(path, "scheduler")
    place = address if options.listen is None else Address.parse(options.listen, address.port)
    with tempfile.TemporaryDirectory(prefix="keysift-") as scratch:
        stop, say = controlled_by_signals().cancelled, terminal.say
        server.serve(place, credentials, scratch, stop, lambda at: say(f"The scheduler listens at {at}."), say)


def _join(path: Path, options: argparse.Namespace) -> None:
    from ..backends.machine import Machine
    from ..cluster import folder, server
    from ..cluster.addresses import Address
    from ..cluster.worker_options import WorkerOptions
    from ..engine.devices.selection import Selector

    scheduler, credentials = folder.address_in(path), folder.credentials_in(path, "worker")
    place = None if options.listen is None else Address.parse(options.listen, 0)
    settings = arguments.settings_of(options)
    with contextlib.closing(Machine()) as machine:
        devices = ", ".join(map(str, Selector(machine, settings, terminal.say).first(None)))
    server.check_scheduler(scheduler, credentials)

    def announce(at: Address) -> None:
        terminal.say(f"Joined the scheduler at {scheduler} as the worker {at}, with {devices}.")

    with tempfile.TemporaryDirectory(prefix="keysift-") as scratch:
        place, stop = place or Address(scheduler.route(), 0), controlled_by_signals().cancelled
        server.work(scheduler, place, credentials, WorkerOptions(settings), scratch, stop, announce, terminal.say)


class Verb(NamedTuple):
    run: Callable[[Path, argparse.Namespace], None]
    sections: tuple[Callable[[Parser], None], ...]


VERBS = {
    "init": Verb(_init, (_issuing_options,)),
    "renew": Verb(_renew, (_issuing_options,)),
    "serve": Verb(_serve, (_listening_options,)),
    "join": Verb(_join, (_listening_options, device_options)),
}


def parser(verbs: Sequence[str] = tuple(VERBS)) -> Parser:
    name = " ".join(["keysift cluster", *verbs]) if len(verbs) == 1 else "keysift cluster"
    result = Parser(name, f"keysift cluster {'|'.join(verbs)} DIR [options]", DESCRIPTION)
    for section in dict.fromkeys(section for verb in verbs for section in VERBS[verb].sections):
        section(result)
    return result


def main(words: Sequence[str]) -> int:
    verb = words[0] if words and words[0] in VERBS else next(iter(parser().read(words).words), None)
    if verb not in VERBS:
        raise InputError(f"keysift cluster needs one of {', '.join(VERBS)} (keysift cluster --help explains them)")
    options = parser([verb]).read(words)
    if len(options.words) != 2:
        raise InputError(f"keysift cluster {verb} needs one folder, the cluster's")
    VERBS[verb].run(Path(options.words[1]), options)
    return 0
