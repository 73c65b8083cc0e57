"""Converters for options' values. Each says what a wrong one should have been."""

from __future__ import annotations

import math
import re
from argparse import ArgumentTypeError
from collections.abc import Callable
from typing import Any

from ..public.arguments import LEAST_MEMORY, is_separator

KINDS = {"1": "cpu", "2": "gpu", "3": "other"}


def number(kind: Callable[[str], Any], least: float, most: float = math.inf) -> Callable[[str], Any]:
    """Return a converter for numbers of this kind and range."""

    def convert(text: str) -> Any:
        try:
            if least <= (value := kind(text)) <= most:
                return value
        except ValueError:
            pass
        limits = f"of {least:g} or more" if most == math.inf else f"from {least:g} to {most:g}"
        raise ArgumentTypeError(f"{text!r} is not a {'whole ' * (kind is int)}number {limits}")

    return convert


def size(text: str) -> int:
    """Return the bytes of a size such as 384M."""
    if not (match := re.fullmatch(r"(\d{1,20}(?:\.\d+)?) ?([KMGT]?)(?:I?B)?", text.upper())):
        raise ArgumentTypeError(f"{text!r} is not a size such as 384M or 2G")
    if (total := int(float(match[1]) * 1024 ** " KMGT".index(match[2] or " "))) < LEAST_MEMORY:
        raise ArgumentTypeError(f"{text!r} is too little; the least is {LEAST_MEMORY >> 10}K")
    return total


def listed(convert: Callable[[str], Any]) -> Callable[[str], tuple[Any, ...]]:
    """Return a converter for values with commas between them."""
    return lambda text: tuple(map(convert, text.split(",")))


def device_kind(text: str) -> str:
    if (kind := KINDS.get(text, text)) not in KINDS.values():
        raise ArgumentTypeError(f"{text!r} is not 1 (CPU), 2 (GPU) or 3 (other)")
    return kind


def architecture(text: str) -> str:
    if not re.fullmatch(r"sm_[0-9]{2,3}", text):
        raise ArgumentTypeError(f"{text!r} is not a target such as sm_86")
    return text


def separator(text: str) -> str:
    if not is_separator(text):
        raise ArgumentTypeError(f"{text!r} is not one ASCII character")
    return text


def encoding(text: str) -> str:
    try:
        "a".encode(text).decode(text)
    except (LookupError, ValueError):
        raise ArgumentTypeError(f"{text!r} is not a known text encoding, such as iso-8859-1 or utf-16le") from None
    return text
