"""Formats that are made from a recipe, such as `sha1(salt . sha1(pass))`. docs/recipes.md describes the language.

`recipe_format` makes a scheme one row of a table. The hashes that a recipe can name are in `hash_functions`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ...native.packing import PasswordRules
from ..definition import Format
from ..spellings import Bare, Spelling
from ..strength import Strength, fast_hash

# By whether the kernel wants UTF-16, and whether it is slow. A long loop sees only digests, whatever the password.
_PASSWORD_RULES = {
    (utf16, slow): PasswordRules(utf16=utf16, by_length=not slow) for utf16 in (False, True) for slow in (False, True)
}
_BARE = {salted: (Bare(salted, by_default=False),) for salted in (False, True)}
_STRENGTHS = {salted: fast_hash(salted) for salted in (False, True)}
_REPEATED = Strength("weak", "A fast hash that is only repeated; use a scheme that is made for passwords.")


def recipe_format(
    recipe: str, *, name: str, title: str, spellings: Sequence[Spelling] | None = None, **fields: Any
) -> Format:
    """Return the format that computes a recipe. Raise `InputError` if the recipe is bad.

    A record's digest is the bytes that the recipe's hex digits stand for. Without `spellings`, a hash is `digest` or
    `digest:salt`, and is tried only on request. `fields` are any others of `Format`, such as `mode` and `example`;
    they replace what the recipe implies.
    """
    from . import kernel, reference  # late, since every job imports `custom`, and most need no recipe
    from .expression import LONGEST_SALT
    from .syntax import parse_recipe

    parsed = parse_recipe(recipe)
    salted, slow = parsed.salted, parsed.slow
    longest_salt = fields.get("longest_salt", LONGEST_SALT * salted)
    implied: dict[str, Any] = {
        "strength": _REPEATED if slow else _STRENGTHS[salted],
        "compute": lambda password, salt: kernel.compute(recipe, password, salt),
        "prepare_salt": lambda salt: kernel.prepare_salt(recipe, salt),
        "digest_size": parsed.digest.longest,
        "reference": lambda password, salt, _: reference.digest(recipe, password, salt),
        "password_rules": _PASSWORD_RULES[parsed.utf16, slow],
        "kernel_hints": parsed.kernel_hints,
        "longest_salt": longest_salt,
        "slow": slow,
        "cost": lambda _: parse_recipe(recipe).cost,
        "sample_salt": b"saltsalt"[:longest_salt],
        "limits": f"salt up to {longest_salt} bytes" * salted,
    }
    return Format(name=name, title=title, spellings=spellings or _BARE[salted], **implied | fields)
