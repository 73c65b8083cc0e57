"""Reads Apache's htdigest file: `user:realm:digest`, where the digest is the MD5 of `user:realm:password`."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Generator

import numpy as np

from .. import bulk
from ..account import Account, Hash, Item
from ..collector import AccountColumns
from ..reader import Source
from .lists import ListReader

LINE = re.compile(rb"([^:#][^:]*+):(?!\d*+:|[0-9A-Fa-f]{32}:)([^:]++):([0-9a-f]{32})\s*+$")
FORMAT = "md5-salt-pass"


class HtdigestReader(ListReader):
    """Reads a list in which most lines have this shape, and share their realm with others."""

    precedence = 850
    renames = True

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._is_sure = "digest" in os.path.basename(source.name).lower()

    def fits(self) -> bool:
        lines = [line for line in self.source.sample if line.strip() and not line.startswith(b"#")]
        if not lines or not LINE.match(lines[0]) or not self.recogniser.wants(FORMAT) or self.source.job.hex_salt:
            return False
        matches = [match for match in map(LINE.match, lines) if match and not match[1].isdigit()]
        realms = Counter(match[2] for match in matches)
        has_realms = 2 * len(realms) <= len(matches) or (len(matches) < 4 and not any(b"@" in each for each in realms))
        return 2 * len(matches) > len(lines) and (self._is_sure or has_realms)

    def read_usual_lines(self) -> Generator[AccountColumns, None, bulk.Rows]:
        yield from ()
        return np.arange(len(self.lines))

    def parse_content(self, line: bytes) -> Item:
        """Read the line. Unless the file's name settles it, the realm may be any other field before a plain digest."""
        if (match := LINE.match(line)) is None:
            return super().parse_content(line)
        text = b"%b:%b:%b:" % match.group(3, 1, 2)
        found = self.recogniser.read(text, name=FORMAT if self._is_sure else None)
        if isinstance(found, Hash):
            formats = tuple(each for each in found.kind.formats if each.name == FORMAT or not each.salted)
            found = found._replace(kind=found.kind._replace(formats=formats))
        return Account(match[1], [found])


READER = HtdigestReader
