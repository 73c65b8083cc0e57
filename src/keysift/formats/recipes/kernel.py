"""Evaluates a recipe in the tracing language. Of its text, only numbers reach a kernel."""

from __future__ import annotations

import contextlib
from collections.abc import Callable

from ...compiler import Array, Bytes, hex_digits, hot, join, long_loop, loop, when, word
from ...primitives.hmac import Hmac
from ...primitives.merkle import Hash
from ..definition import Salt
from . import reference, transforms
from .expression import ASCII, LETTER_CHANGES, Node, Recipe, is_long_loop, is_whole_password
from .hash_functions import HASH_FUNCTIONS, TracedHash
from .syntax import parse_recipe

# Past these, code is shared instead of copied, so that the time to compile stays short.
MOST_INLINED_CALLS = 8
MOST_UNROLLED_BLOCKS = 4

Mac = Callable[[Bytes], Bytes]


def compute(recipe: str, password: Bytes, salt: Salt) -> Bytes:
    """Return the bytes that a recipe's hex digits stand for."""
    parsed = parse_recipe(recipe)
    with hot(inline=False) if len(parsed.calls) > MOST_INLINED_CALLS else contextlib.nullcontext():
        return _Evaluator(parsed, password, salt.data).value(parsed.digest)


class _Evaluator:
    """The values of a recipe's nodes. One that stands in it twice is computed once."""

    def __init__(self, recipe: Recipe, password: Bytes, salt: Bytes) -> None:
        self.recipe, self.password, self.salt = recipe, password, salt
        self.values: dict[Node, Bytes] = {}
        self.macs: dict[tuple[Node, str], Mac] = {}

    def value(self, node: Node) -> Bytes:
        if node not in self.values:
            self.values[node] = self._compute(node)
        return self.values[node]

    def mac(self, key: Node, name: str) -> Mac:
        if (key, name) not in self.macs:
            self.macs[key, name] = _mac(HASH_FUNCTIONS[name].traced, self.value(key))
        return self.macs[key, name]

    def _compute(self, node: Node) -> Bytes:
        match node.op, node.args:
            case "pass", _:
                return self.password
            case "salt", _:
                return self.salt
            case "string", _:
                return Bytes.of(node.settings[0])
            case "join", parts:
                return join(*map(self.value, parts))
            case "hash", [message]:
                traced = HASH_FUNCTIONS[node.settings[0]].traced
                return traced(_looped_if_long(traced, self.value(message)))
            case "hmac", [key, message]:
                traced = HASH_FUNCTIONS[node.settings[0]].traced
                return self.mac(key, node.settings[0])(_looped_if_long(traced, self.value(message)))
            case "repeat", [first]:
                return _repeat(node, self.value(first))
            case "utf16le", [text]:
                return self._utf16le(text)
            case "upper", [Node(op="hex", args=[data], fixed=True)]:
                return hex_digits(self.value(data), upper=True)
        return transforms.TRANSFORMS[node.op](self.value(node.args[0]), *node.settings)

    def _utf16le(self, text: Node) -> Bytes:
        if self.recipe.utf16 and is_whole_password(text):
            if text.op in LETTER_CHANGES:
                return transforms.TRANSFORMS[text.op](self._utf16le(text.args[0]), unit=2)
            return self.password
        if text.op == "string":
            return Bytes.of(reference.OPERATIONS["utf16le"](*text.settings))
        return (transforms.widened if text.content <= ASCII else transforms.utf16le)(self.value(text))


def _looped_if_long(traced: TracedHash, message: Bytes) -> Bytes:
    """Return the message, but with a run-time length if it has many blocks, so that a loop hashes them."""
    if not message.fixed or message.capacity <= MOST_UNROLLED_BLOCKS * traced.block_size:
        return message
    return Bytes(message.in_array().at, word(message.length), message.capacity)


def _repeat(node: Node, first: Bytes) -> Bytes:
    """Return the digest after the further rounds of a `^N`."""
    name, output, rounds = node.settings
    traced, words = HASH_FUNCTIONS[name].traced, Array.of(first.words())
    for _ in long_loop(rounds) if is_long_loop(node) else loop(rounds):
        digest = Bytes.of_words(words.all(), traced.size)
        words.write(traced(digest if output == "bin" else hex_digits(digest, upper=output == "uc")).words())
    return Bytes.of_words(words.all(), traced.size)


def _mac(traced: TracedHash, key: Bytes) -> Mac:
    """Return HMAC under a key. Only a Merkle-Damgard hash can start from the state after the key's block."""
    if isinstance(traced, Hash):
        return Hmac(traced, _looped_if_long(traced, key))
    size = traced.block_size // 4
    block = Array.of(key.words(size))
    if key.capacity > traced.block_size:
        with when(word(key.length) > traced.block_size):
            block.write(traced(key).words(size))
    inner, outer = (Bytes.of_words([item ^ pad for item in block.all()]) for pad in (0x36363636, 0x5C5C5C5C))
    return lambda message: traced(outer, traced(inner, message))
