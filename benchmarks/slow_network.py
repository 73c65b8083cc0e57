"""A network of namespaces on one bridge, with delay, loss and partitions.

    machine's eth0 ── veth ── near   (relay)   far ── veth ── port, on the bridge

The relay copies Ethernet frames between `near` and `far`. It does the job of `tc netem`, which some kernels lack.
"""

from __future__ import annotations

import os
import random
import selectors
import signal
import socket
import subprocess
import sys
import threading
import time
from collections import deque

ETH_P_ALL, SOL_PACKET, PACKET_VNET_HDR = 3, 263, 15  # Linux's numbers
INSIDE = "KEYSIFT_IN_OWN_NAMESPACES"
SCRATCH = "/run"  # where `ip netns` keeps its names. In the namespaces it is empty, and ends with them


def ip(words: str) -> None:
    subprocess.run(["ip", *words.split()], check=True)


def frames_of(interface: str) -> socket.socket:
    """Return a socket for an interface's frames. Each has a header that says which checksum is yet to be filled in."""
    frames = socket.socket(socket.AF_PACKET, socket.SOCK_RAW, 0)
    frames.setsockopt(SOL_PACKET, PACKET_VNET_HDR, 1)
    frames.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 22)
    frames.bind((interface, ETH_P_ALL))
    return frames


class Network:
    """Machines whose every outgoing frame is delayed, or else lost. Those in `cut_off` send and receive nothing."""

    @staticmethod
    def enter_namespaces() -> None:
        """Start this program again in new namespaces. It is their first process, so its end ends all in them."""
        if os.environ.pop(INSIDE, None) is None or os.getpid() != 1:
            user = ["--map-root-user"] if os.geteuid() else []
            unshare = ["unshare", *user, "--net", "--pid", "--mount-proc", "--kill-child"]
            signal.signal(signal.SIGTERM, lambda *_: sys.exit(2))  # `call` then kills unshare, which ignores SIGTERM
            sys.exit(subprocess.call([*unshare, sys.executable, *sys.argv], env=os.environ | {INSIDE: "1"}))
        subprocess.run(["mount", "--no-mtab", "-t", "tmpfs", "tmpfs", SCRATCH], check=True)

    def __init__(self, machines: list[str], delay: float, loss: float) -> None:
        if os.getpid() != 1:
            raise RuntimeError("call enter_namespaces first, or the host's network would change")
        self.cut_off = frozenset[str]()
        self._machines, self._delay, self._loss = machines, delay, loss
        self._selector = selectors.DefaultSelector()
        ip("link add name bridge0 up type bridge")
        for number, machine in enumerate(machines):
            self._connect(number, machine)
        threading.Thread(target=self._relay, daemon=True).start()

    def address(self, machine: str) -> str:
        return f"192.0.2.{self._machines.index(machine) + 1}"

    def on(self, machine: str, *command: str) -> list[str]:
        """Return the command line that runs a command on a machine."""
        return ["ip", "netns", "exec", machine, *command]

    def _connect(self, number: int, machine: str) -> None:
        ip(f"netns add {machine}")
        ip(f"link add name near{number} up type veth peer name eth0 netns {machine}")
        ip(f"link add name far{number} up type veth peer name port{number}")
        ip(f"link set dev port{number} master bridge0 up")
        ip(f"-n {machine} address add {self.address(machine)}/24 dev eth0")
        ip(f"-n {machine} link set dev eth0 gso_max_segs 1 up")  # so that packets are lost one by one
        ip(f"-n {machine} link set dev lo up")
        near, far = frames_of(f"near{number}"), frames_of(f"far{number}")
        self._selector.register(near, selectors.EVENT_READ, (machine, far, True))
        self._selector.register(far, selectors.EVENT_READ, (machine, near, False))

    def _relay(self) -> None:
        chance, under_way = random.Random(1), deque[tuple[float, socket.socket, bytes]]()
        while True:
            for key, _ in self._selector.select(under_way[0][0] - time.monotonic() if under_way else None):
                (machine, onward, outgoing), frame = key.data, key.fileobj.recv(1 << 17)
                if machine in self.cut_off:
                    continue
                if not outgoing:
                    onward.send(frame)
                elif chance.random() >= self._loss:
                    under_way.append((time.monotonic() + self._delay, onward, frame))
            while under_way and under_way[0][0] <= time.monotonic():
                _, onward, frame = under_way.popleft()
                onward.send(frame)
