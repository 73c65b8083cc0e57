"""Hosts and ports. Dask always gets them in full: left to itself, it listens everywhere and looks up public routes."""

from __future__ import annotations

import ipaddress
import re
import socket
from dataclasses import dataclass

from ..errors import InputError

LOOPBACK, PORT = "127.0.0.1", 8786
SYNTAX = re.compile(
    r"(?:tls://)?(?:\[(?P<six>[0-9A-Fa-f:.]+)\]|(?P<host>[\w.-]{1,253}))(?::(?P<port>\d{1,5}))?", re.ASCII
)


@dataclass(frozen=True)
class Address:
    """A host and a port."""

    host: str = LOOPBACK
    port: int = PORT

    @staticmethod
    def parse(text: str, port: int = PORT) -> Address:
        """Read HOST, HOST:PORT or [IPv6]:PORT. An address that means every interface is refused."""
        match = SYNTAX.fullmatch(text.strip())
        if match is None or int(match["port"] or 0) > 65535:
            raise InputError(f"{text!r} is no address; write HOST, HOST:PORT or [IPv6]:PORT")
        host = match["six"] or match["host"]
        if re.fullmatch(r"[0.:]+", host):
            raise InputError(f"{text} means every interface; give the address at which the others reach this machine")
        return Address(host, int(match["port"] or port))

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def url(self) -> str:
        return f"tls://{self}"

    def route(self) -> str:
        """Return this machine's own address on the way to this one. Nothing is sent."""
        family, kind, _, _, place = socket.getaddrinfo(self.host, self.port, type=socket.SOCK_DGRAM)[0]
        with socket.socket(family, kind) as probe:
            probe.connect(place)
            return str(probe.getsockname()[0])


def is_private(url: str) -> bool:
    """Return whether what is sent to this address of Dask's is encrypted, or else stays on the machine."""
    scheme, _, place = url.rpartition("://")
    host = place.rpartition(":")[0].strip("[]")
    try:
        return scheme in ("tls", "wss", "inproc") or host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
