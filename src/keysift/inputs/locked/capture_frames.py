"""The 802.11 frames in a pcap or pcapng file, one at a time, without the headers that radios put before them."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from .byte_ranges import size_of
from .lock import BadFile, CutShort

LONGEST_PACKET, MOST_INTERFACES = 1 << 20, 4096
MOST_EMPTY = 1000  # packets in a row: more are the zeros that a crash leaves
MAGIC_SIZE = 12  # the bytes that tell a capture
# For each magic number of pcap: the ticks in a second, and the size of a packet's header.
PCAP = {0xA1B2C3D4: (10**6, 16), 0xA1B23C4D: (10**9, 16), 0xA1B2CD34: (10**6, 24)}
SECTION, BYTE_ORDERS = b"\n\r\r\n", {b"\x4d\x3c\x2b\x1a": "<", b"\x1a\x2b\x3c\x4d": ">"}
INTERFACE, OLD_PACKET, SIMPLE_PACKET, PACKET, RESOLUTION = 1, 2, 3, 6, 9  # pcapng's blocks, and an option
PLAIN, PRISM, RADIOTAP, AVS, PPI = 105, 119, 127, 163, 192  # link types
AVS_MAGIC, PPI_COMMON = b"\x80\x21\x10", 2

Packet = tuple[int, float, bytes]  # link type, seconds, data


class Frame(NamedTuple):
    """An 802.11 frame, and what the radio said of it."""

    data: bytes
    time: float
    has_checksum: bool
    failed: bool  # in the radio's view

    @property
    def damaged(self) -> bool:
        return self.failed or (self.has_checksum and zlib.crc32(self.data[:-4]).to_bytes(4, "little") != self.data[-4:])


def _pcap_order(head: bytes) -> str | None:
    """Return a pcap file's byte order as `struct` spells it, or None if it is no pcap file."""
    return next((order for order in "<>" if len(head) >= 4 and struct.unpack_from(order + "I", head)[0] in PCAP), None)


def is_capture(head: bytes) -> bool:
    return _pcap_order(head) is not None or (head.startswith(SECTION) and head[8:12] in BYTE_ORDERS)


def _read(file: BinaryIO, size: int) -> bytes:
    if not 0 <= size <= LONGEST_PACKET:
        raise BadFile(f"it is damaged near byte {file.tell():,}")
    if len(data := file.read(size)) < size:
        raise CutShort
    return data


def _pcap(file: BinaryIO, order: str, end: int) -> Iterator[Packet]:
    magic, link = struct.unpack(order + "I16xI", _read(file, 24))
    (ticks, size), fields, place, empty = PCAP[magic], struct.Struct(order + "III"), 24, 0
    while place < end:
        seconds, fraction, length = fields.unpack_from(_read(file, size))
        if (empty := 0 if length else empty + 1) > MOST_EMPTY:
            raise BadFile(f"it is damaged near byte {place - size * MOST_EMPTY:,}")
        yield link & 0xFFFF, seconds + fraction / ticks, _read(file, length)
        place += size + length


def _interface(body: bytes, order: str) -> tuple[int, int]:
    """Return an interface's link type, and the ticks in its second."""
    place, ticks = 8, 10**6
    while place + 4 < len(body):
        code, size = struct.unpack_from(order + "HH", body, place)
        if code == RESOLUTION:
            ticks = (2 if body[place + 4] & 0x80 else 10) ** (body[place + 4] & 0x7F)
        place += 4 + (size + 3 & ~3)
    return struct.unpack_from(order + "H", body)[0], ticks


def _pcapng(file: BinaryIO, end: int) -> Iterator[Packet]:
    order, time, place = "<", 0.0, 0
    interfaces: list[tuple[int, int]] = []
    while place < end:
        lead = _read(file, 12)
        if lead.startswith(SECTION):
            order, interfaces = BYTE_ORDERS.get(lead[8:], order), []
        kind, size = struct.unpack_from(order + "II", lead)
        least = {INTERFACE: 20, OLD_PACKET: 32, SIMPLE_PACKET: 16, PACKET: 32}.get(kind)
        if size < (least or 12) or size % 4 or len(interfaces) > MOST_INTERFACES:
            raise BadFile(f"it is damaged near byte {place:,}")
        if (place := place + size) > end:
            raise CutShort
        if least is None:
            file.seek(place)
            continue
        body = (lead[8:] + _read(file, size - 12))[:-4]
        if kind == INTERFACE:
            interfaces.append(_interface(body, order))
        elif kind == SIMPLE_PACKET and interfaces:
            yield interfaces[0][0], time, body[4 : 4 + struct.unpack_from(order + "I", body)[0]]
        elif kind != SIMPLE_PACKET:
            number, high, low, length = struct.unpack_from(order + ("IIII" if kind == PACKET else "HxxIII"), body)
            if number < len(interfaces):
                time = (high << 32 | low) / interfaces[number][1]
                yield interfaces[number][0], time, body[20 : 20 + length]


def packets_of(file: BinaryIO, head: bytes, size: int) -> Iterator[Packet]:
    """Yield the packets of a pcap or pcapng file that begins with `head`. It reads and seeks only forwards."""
    return _pcap(file, order, size) if (order := _pcap_order(head)) else _pcapng(file, size)


def packets(file: BinaryIO) -> Iterator[Packet]:
    """Yield the packets of a pcap or pcapng file."""
    head, size = file.read(MAGIC_SIZE), size_of(file)
    file.seek(0)
    return packets_of(file, head, size)


def _radiotap_flags(header: bytes) -> int:
    """Return a radiotap header's flags, or 0.

    They follow the words that say which fields are present, and an aligned time stamp if there is one.
    """
    place = 8
    while place < len(header) and header[place - 1] & 0x80:
        place += 4
    if header[4] & 1:
        place = (place + 7 & ~7) + 8
    return header[place] if header[4] & 2 and place < len(header) else 0


def _ppi_flags(header: bytes) -> int:
    place = 8
    while place + 14 <= len(header):
        kind, size, flags = struct.unpack_from("<HH8xH", header, place)
        if kind == PPI_COMMON:
            return int(flags)
        place += 4 + (size + 3 & ~3 if header[1] & 1 else size)
    return 0


def frame_of(link: int, time: float, data: bytes) -> Frame | None:
    """Return the frame in a packet, or None if the link isn't Wi-Fi."""
    size, has_checksum, failed = 0, 0, 0
    if link in (RADIOTAP, PPI):
        size = int.from_bytes(data[2:4], "little")
        header = data[:size].ljust(8, b"\0")
        if link == RADIOTAP:
            has_checksum, failed = (flags := _radiotap_flags(header)) & 0x10, flags & 0x40
        elif int.from_bytes(header[4:8], "little") == PLAIN:
            has_checksum, failed = (flags := _ppi_flags(header)) & 1, flags & 4
        else:
            return None
    elif link == AVS or (link == PRISM and data.startswith(AVS_MAGIC)):
        size = int.from_bytes(data[4:8])
    elif link == PRISM:  # in the byte order of the machine that made it
        size = min(int.from_bytes(data[4:8]), int.from_bytes(data[4:8], "little"))
    elif link != PLAIN:
        return None
    return Frame(data[size:], time, bool(has_checksum), bool(failed))
