"""Input that a caller holds in memory."""

from __future__ import annotations


class MemoryFile(str):
    """Bytes that stand for a file wherever a reader takes a path. Its text is the name that messages use."""

    data: bytes

    def __new__(cls, name: str, data: bytes = b"") -> MemoryFile:
        held = super().__new__(cls, name)
        held.data = data
        return held
