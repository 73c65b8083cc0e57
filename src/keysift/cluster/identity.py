"""What a worker must share with its client. Every release keeps the name `IDENTITY`, which the others look up."""

from __future__ import annotations

import hashlib
from pathlib import Path

from .. import __version__

NAME = f"{__name__}:IDENTITY"


def _source_digest() -> str:
    """Return a digest of the package's source. Two builds of one version could number the candidates differently."""
    package, digest = Path(__file__).parent.parent, hashlib.sha256()
    for path in sorted(package.rglob("*.py"), key=Path.as_posix):
        digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:8]


IDENTITY = f"keysift {__version__} (build {_source_digest()})"
