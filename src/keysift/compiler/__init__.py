"""The tracing compiler. These names are the language that hashes and kernels are written in."""

from .control import function, hot, loop, loop_while, trace, when
from .stages import long_loop
from .storage import Array, Buffer, Storage, Table, Var
from .strings import Bytes, Part, hex_digits, join
from .words import (
    Value, Word, bswap, cast, from_halves, funnel, group, halves, lane, maximum, minimum, param, rotl, rotr,
    select, shuffle, trailing_zeros, uniform, word,
)

__all__ = [
    "Array", "Buffer", "Bytes", "Part", "Storage", "Table", "Value", "Var", "Word", "bswap", "cast", "from_halves",
    "function", "funnel", "group", "halves", "hex_digits", "hot", "join", "lane", "long_loop", "loop", "loop_while",
    "maximum", "minimum", "param", "rotl", "rotr", "select", "shuffle", "trace", "trailing_zeros", "uniform", "when",
    "word",
]
