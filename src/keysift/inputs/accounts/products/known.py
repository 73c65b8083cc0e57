"""Recognises a program by its table's columns."""

from __future__ import annotations

from collections.abc import Sequence

from .applications import APPLICATIONS
from .product import Product
from .servers import SERVERS

PRODUCTS = [*SERVERS, *APPLICATIONS]
PASSWORD_NAMES = frozenset(name for product in PRODUCTS for name in product.password.encode().split())


def product_of(names: Sequence[bytes]) -> Product | None:
    """Return the first program whose table has these normalised names."""
    if PASSWORD_NAMES.isdisjoint(names):
        return None
    return next((product for product in PRODUCTS if product.password_column(names) is not None), None)
