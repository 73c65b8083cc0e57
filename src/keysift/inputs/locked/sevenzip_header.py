"""The part of a 7z header that says where the streams lie and how they are coded, after 7zFormat.txt."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, field
from typing import NamedTuple

from .lock import BadFile

END, HEADER, ARCHIVE_PROPERTIES, ADDITIONAL_STREAMS, MAIN_STREAMS = range(5)
PACK_INFO, UNPACK_INFO, SUBSTREAMS, SIZE, CRC, FOLDER, UNPACK_SIZE, FILE_COUNTS = range(6, 14)
ENCODED_HEADER = 23
MOST_FOLDERS, MOST_FILES, MOST_CODERS = 1 << 19, 1 << 22, 64
CRC_SIZE = 4
DAMAGED = "its header is damaged"


def _product(a: int, b: int) -> int:
    """Multiply two polynomials modulo CRC-32's. The highest bit is the constant term."""
    product = 0
    for bit in reversed(range(32)):
        product, b = product ^ b * (a >> bit & 1), b >> 1 ^ 0xEDB88320 * (b & 1)
    return product


def _shifted(crc: int, count: int) -> int:
    """Return a CRC's share in that of the same data with `count` more bytes."""
    power = 1 << 23  # x ** 8
    while crc and count:
        crc, power, count = _product(crc, power) if count & 1 else crc, _product(power, power), count >> 1
    return crc


class Coder(NamedTuple):
    """A compression method, filter or cipher, with its settings."""

    method: bytes
    properties: bytes
    inputs: int


class Step(NamedTuple):
    """A coder on a stream's way from the archive to its files."""

    coder: Coder
    size: int  # of its output


@dataclass
class Folder:
    """Files that are packed together. Every coder has one output, so coders and outputs have the same numbers."""

    coders: list[Coder]
    feeds: dict[int, int]  # the input that a coder's output goes to
    packed_inputs: list[int]
    sizes: list[int] = field(default_factory=list)
    places: list[tuple[int, int]] = field(default_factory=list)  # each packed stream's offset and size
    # The sizes and CRCs of the first files that aren't empty: as many as it takes to fill a CRC.
    first_files: list[tuple[int, int | None]] = field(default_factory=list)

    @property
    def first_size(self) -> int:
        return sum(size for size, _ in self.first_files)

    @property
    def first_crc(self) -> int | None:
        """The CRC of the first files together, if each has one."""
        total = 0
        for size, crc in self.first_files:
            if crc is None:
                return None
            total = _shifted(total, size) ^ crc
        return total

    @property
    def size(self) -> int:
        return next(size for coder, size in enumerate(self.sizes) if coder not in self.feeds)

    def steps(self, packed: int) -> list[Step]:
        """Return the coders that this packed stream goes through, in the order of unpacking."""
        owners = [number for number, coder in enumerate(self.coders) for _ in range(coder.inputs)]
        path = [owners[self.packed_inputs[packed]]]
        while path[-1] in self.feeds:
            if len(path) == len(self.coders):
                raise BadFile(DAMAGED)
            path.append(owners[self.feeds[path[-1]]])
        return [Step(self.coders[number], self.sizes[number]) for number in path]


class _Parser:
    """A reader of a header's fields, one after another."""

    def __init__(self, data: bytes) -> None:
        self.data, self.place = data, 0

    def take(self, count: int) -> bytes:
        if count > len(self.data) - self.place:
            raise BadFile(DAMAGED)
        self.place += count
        return self.data[self.place - count : self.place]

    def number(self) -> int:
        """Read a number.

        The first byte's leading ones count the bytes that follow, and its other bits are the highest.
        """
        if (head := self.take(1)[0]) < 0x80:
            return head
        more = 8 - (head ^ 0xFF).bit_length()
        return int.from_bytes(self.take(more), "little") | (head & 0xFF >> more) << 8 * more

    def below(self, bound: int) -> int:
        """Read a number that must be below `bound`."""
        if (value := self.number()) >= bound:
            raise BadFile(DAMAGED)
        return value

    def accept(self, mark: int) -> bool:
        """Skip the next byte if it is `mark`, and return whether it was."""
        found = self.data[self.place : self.place + 1] == bytes([mark])
        self.place += found
        return found

    def expect(self, mark: int) -> None:
        if not self.accept(mark):
            raise BadFile(DAMAGED)

    def crcs(self, count: int) -> list[int | None]:
        if not self.accept(CRC):
            return [None] * count
        defined = b"\xff" * (count // 8 + 1) if self.take(1)[0] else self.take((count + 7) // 8)
        has_crc = (defined[i >> 3] << i % 8 & 128 for i in range(count))
        return [int.from_bytes(self.take(4), "little") if has else None for has in has_crc]

    def coder(self) -> Coder:
        flags = self.take(1)[0]
        method = self.take(flags & 15)
        inputs, outputs = (self.below(MOST_CODERS), self.number()) if flags & 0x10 else (1, 1)
        if flags & 0xC0 or outputs != 1 or not inputs:
            raise BadFile(DAMAGED)
        return Coder(method, self.take(self.number()) if flags & 0x20 else b"", inputs)

    def folder(self) -> Folder:
        coders = [self.coder() for _ in range(self.below(MOST_CODERS))]
        inputs = sum(coder.inputs for coder in coders)
        pairs = [(self.below(inputs), self.below(len(coders))) for _ in coders[1:]]
        feeds = {output: input_ for input_, output in pairs}
        free = sorted(set(range(inputs)) - set(feeds.values()))
        if len(free) != inputs - len(coders) + 1:
            raise BadFile(DAMAGED)
        return Folder(coders, feeds, free if len(free) == 1 else [self.below(inputs) for _ in free])

    def packed_streams(self) -> list[tuple[int, int]]:
        start, count = self.number(), _limited(self.number(), "packed streams", 4 * MOST_FOLDERS)
        self.expect(SIZE)
        sizes = [self.number() for _ in range(count)]
        self.crcs(count)
        self.expect(END)
        return list(zip(itertools.accumulate(sizes, initial=start), sizes, strict=False))

    def folders(self, places: list[tuple[int, int]]) -> list[Folder]:
        self.expect(FOLDER)
        count = _limited(self.number(), "blocks", MOST_FOLDERS)
        self.expect(0)  # they are here, not in another stream
        folders, unused = [self.folder() for _ in range(count)], iter(places)
        if sum(len(folder.packed_inputs) for folder in folders) > len(places):
            raise BadFile(DAMAGED)
        self.expect(UNPACK_SIZE)
        for folder in folders:
            folder.sizes = [self.number() for _ in folder.coders]
            folder.places = [next(unused) for _ in folder.packed_inputs]
        for folder, crc in zip(folders, self.crcs(count), strict=True):
            folder.first_files = [(folder.size, crc)]
        self.expect(END)
        return folders

    def first_files(self, folders: list[Folder]) -> None:
        """Read the sizes and the CRCs of each folder's first files."""
        counts = [self.number() for _ in folders] if self.accept(FILE_COUNTS) else [1] * len(folders)
        _limited(sum(counts), "files", MOST_FILES)
        has_sizes, unknown, total = self.accept(SIZE), [], 0
        for folder, count in zip(folders, counts, strict=True):
            sizes = [self.number() for _ in range(count - 1)] if has_sizes else []
            if count == 1 and folder.first_files[0][1] is not None:
                continue
            folder.first_files, filled = [], 0
            for place, size in enumerate([*sizes, folder.size - sum(sizes)] if count else (), total):
                if size > 0 and filled < CRC_SIZE:
                    unknown.append((folder, size, place))
                    filled += size
            total += count
        crcs = self.crcs(total)
        for folder, size, place in unknown:
            folder.first_files.append((size, crcs[place]))
        self.expect(END)

    def streams(self) -> list[Folder]:
        places = self.packed_streams() if self.accept(PACK_INFO) else []
        folders = self.folders(places) if self.accept(UNPACK_INFO) else []
        if self.accept(SUBSTREAMS):
            self.first_files(folders)
        self.expect(END)
        return folders


def _limited(count: int, what: str, most: int) -> int:
    if count > most:
        raise BadFile(f"it has {count:,} {what}; the limit is {most:,}")
    return count


def read_header(data: bytes) -> tuple[list[Folder], bool]:
    """Return the folders, and whether the only one holds the real header."""
    parser = _Parser(data)
    if parser.accept(ENCODED_HEADER):
        if len(folders := parser.streams()) != 1:
            raise BadFile(DAMAGED)
        return folders, True
    parser.expect(HEADER)
    if parser.accept(ARCHIVE_PROPERTIES):
        while not parser.accept(END):
            parser.number(), parser.take(parser.number())
    if parser.accept(ADDITIONAL_STREAMS):
        parser.streams()
    return parser.streams() if parser.accept(MAIN_STREAMS) else [], False
