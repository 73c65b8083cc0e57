"""PostgreSQL's older hash: `md5`, then the MD5 of the password and the role's name. `scram.py` has the newer one."""

from __future__ import annotations

from ...primitives.md5 import md5
from .. import references
from ..definition import Format
from ..spellings import Bare, Translated
from ..strength import Strength
from .raw import LONGEST_SALT

FORMATS = [
    Format(
        name="postgres-md5",
        mode=12,
        title="PostgreSQL md5",
        spellings=[
            Bare(salted=True, by_default=False, account_is_salt=True),
            Translated(rb"md5[0-9A-Fa-f]{32}(?![^:\s])", lambda text: text.removeprefix(b"md5"), needs_account=True),
        ],
        strength=Strength("weak", "Quick to guess at, and the hash itself is enough to log in. Use scram-sha-256."),
        compute=lambda password, salt: md5(password, salt.data),
        digest_size=md5.size,
        reference=lambda password, role, _: references.digest("md5", password + role),
        kernel_hints=md5.kernel_hints,
        longest_salt=LONGEST_SALT,
        cost=lambda _: md5.cost,
        sample_salt=b"postgres",
        example=b"a9028cf7ba79f5011413b70774a5d941:postgres",
        limits="the salt is the role's name",
    )
]
