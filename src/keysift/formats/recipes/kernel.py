"""Evaluates a recipe in the tracing language. Of its text, only numbers reach a kernel."""

from __future__ import annotations

import contextlib
import dataclasses

from ...compiler import Array, Bytes, hex_digits, hot, join, long_loop, loop, word
from ...primitives.hmac import Hmac
from ..definition import Salt
from . import reference, transforms
from .expression import ASCII, LETTER_CHANGES, PASSWORD, Node, is_long_loop, is_whole_password
from .hash_functions import HASH_FUNCTIONS
from .syntax import parse_recipe

# Past these, code is shared instead of copied, so that the time to compile stays short.
MOST_INLINED_CALLS = 8
MOST_UNROLLED_BLOCKS = 4


def prepare_salt(recipe: str, salt: Salt) -> Salt:
    """Return the salt, with all of the recipe that doesn't depend on the password already computed."""
    evaluator = _Evaluator(recipe, Bytes.of(b""), salt.data)
    evaluator.prepare(parse_recipe(recipe).digest)
    return dataclasses.replace(salt, prepared=evaluator)


def compute(recipe: str, password: Bytes, salt: Salt) -> Bytes:
    """Return the bytes that a recipe's hex digits stand for."""
    parsed, evaluator, prepared = parse_recipe(recipe), _Evaluator(recipe, password, salt.data), salt.prepared
    if isinstance(prepared, _Evaluator) and prepared.salt is salt.data:
        evaluator.values |= prepared.values
        evaluator.macs |= prepared.macs
    with hot(inline=False) if len(parsed.calls) > MOST_INLINED_CALLS else contextlib.nullcontext():
        return evaluator.value(parsed.digest)


class _Evaluator:
    """The values of a recipe's nodes. One that stands in it twice is computed once."""

    def __init__(self, recipe: str, password: Bytes, salt: Bytes) -> None:
        self.password, self.salt = password, salt
        self.password_is_utf16 = parse_recipe(recipe).utf16
        self.values: dict[Node, Bytes] = {}
        self.macs: dict[tuple[Node, str], Hmac] = {}

    def prepare(self, node: Node) -> None:
        """Compute the values and the HMAC keys under this node that don't depend on the password."""
        if not node.inputs & PASSWORD:
            self.value(node)
            return
        for arg in node.args:
            self.prepare(arg)
        if node.op == "hmac" and not node.args[0].inputs & PASSWORD:
            self.mac(node.args[0], *node.settings)

    def value(self, node: Node) -> Bytes:
        if node not in self.values:
            self.values[node] = self._compute(node)
        return self.values[node]

    def mac(self, key: Node, name: str) -> Hmac:
        if (key, name) not in self.macs:
            self.macs[key, name] = Hmac(HASH_FUNCTIONS[name], self._message(key, name))
        return self.macs[key, name]

    def _compute(self, node: Node) -> Bytes:
        match node.op, node.args:
            case "pass", _:
                return self.password
            case "salt", _:
                return self.salt
            case "string", _:
                return Bytes.of(*node.settings)
            case "join", parts:
                return join(*map(self.value, parts))
            case "hash", [message]:
                return HASH_FUNCTIONS[node.settings[0]](self._message(message, *node.settings))
            case "hmac", [key, message]:
                return self.mac(key, *node.settings)(self._message(message, *node.settings))
            case "repeat", [first]:
                return _repeat(node, self.value(first))
            case "utf16le", [text]:
                return self._utf16le(text)
            case "upper", [Node(op="hex", args=[data], fixed=True)]:
                return hex_digits(self.value(data), upper=True)
        return transforms.TRANSFORMS[node.op](self.value(node.args[0]), *node.settings)

    def _message(self, node: Node, name: str) -> Bytes:
        """Return a value for the hash function of this name. A long one gets a run-time length, and so a loop."""
        message = self.value(node)
        if not message.fixed or message.capacity <= MOST_UNROLLED_BLOCKS * HASH_FUNCTIONS[name].block_size:
            return message
        return Bytes(message.in_array().at, word(message.length), message.capacity)

    def _utf16le(self, text: Node) -> Bytes:
        if self.password_is_utf16 and is_whole_password(text):
            if text.op in LETTER_CHANGES:
                return transforms.TRANSFORMS[text.op](self._utf16le(text.args[0]), unit=2)
            return self.password
        if text.op == "string":
            return Bytes.of(reference.OPERATIONS["utf16le"](*text.settings))
        return (transforms.widened if text.content <= ASCII else transforms.utf16le)(self.value(text))


def _repeat(node: Node, first: Bytes) -> Bytes:
    """Return the digest after the further rounds of a `^N`."""
    name, output, rounds = node.settings
    hash_, words = HASH_FUNCTIONS[name], Array.of(first.words())
    for _ in long_loop(rounds) if is_long_loop(node) else loop(rounds):
        digest = Bytes.of_words(words.all(), hash_.size)
        words.write(hash_(digest if output == "bin" else hex_digits(digest, upper=output == "uc")).words())
    return Bytes.of_words(words.all(), hash_.size)
