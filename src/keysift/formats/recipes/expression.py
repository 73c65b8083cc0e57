"""The tree that a recipe is parsed into, with what is known of each value before there is a password."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from ...backends.variants import KernelHints
from ...native.packing import LONGEST_PASSWORD
from .hash_functions import HASH_FUNCTIONS

LONGEST_SALT = 256
# What a value consists of. Each kind includes those before it, so a concatenation has the greatest of its parts'.
HEX, ASCII, TEXT, BINARY = range(4)
# The bits of `Node.inputs`. UTF8_PASSWORD is set unless the value needs the password in UTF-16 alone.
SALT, PASSWORD, UTF8_PASSWORD = 1, 2, 4
LETTER_CHANGES = ("upper", "lower", "rot13")
LONG_REPEAT = 100  # from this many rounds on, `^N` is a long loop


class Node(NamedTuple):
    """A string that a recipe computes.

    Besides the transforms, `op` can be: `pass`; `salt`; `string`, with the bytes as its setting; `join`; `unhex`;
    `hash` and `hmac`, with the function's name; and `repeat`, with the name, the suffix and the further rounds.
    The last three give raw digests.
    """

    op: str
    args: tuple[Node, ...]
    settings: tuple[Any, ...]
    longest: int  # in bytes
    fixed: bool  # whether it always has that length
    content: int
    inputs: int

    def walk(self) -> Iterator[Node]:
        """Yield this node and all below it."""
        yield self
        for arg in self.args:
            yield from arg.walk()


class Recipe(NamedTuple):
    """A parsed recipe."""

    digest: Node  # the bytes that the recipe's hex digits stand for
    calls: list[Node]  # its `hash`, `hmac` and `repeat` nodes

    @property
    def salted(self) -> bool:
        return bool(self.digest.inputs & SALT)

    @property
    def utf16(self) -> bool:
        """Whether the kernel is given the password in UTF-16."""
        return not self.digest.inputs & UTF8_PASSWORD

    @property
    def slow(self) -> bool:
        return any(map(is_long_loop, self.calls))

    @property
    def kernel_hints(self) -> KernelHints:
        """The hints of the call that costs most."""
        return HASH_FUNCTIONS[max(self.calls, key=_cost).settings[0]].kernel_hints

    @property
    def cost(self) -> float:
        """Roughly what a guess costs, in MD5 blocks."""
        return max(sum(map(_cost, self.calls)), 1)


def is_long_loop(node: Node) -> bool:
    return node.op == "repeat" and node.settings[2] >= LONG_REPEAT


def _cost(call: Node) -> float:
    """Return what a call costs for each guess, if the password and the salt are short."""
    hash_, message = HASH_FUNCTIONS[call.settings[0]], call.args[-1]
    if call.op == "repeat":
        return float(hash_.cost * call.settings[2])
    if not call.inputs & PASSWORD:
        return 0
    blocks = 1 + message.fixed * message.longest // hash_.block_size
    if call.op == "hmac":
        blocks += 3 if call.args[0].inputs & PASSWORD else 1
    return hash_.cost * blocks


INPUTS = {
    "pass": Node("pass", (), (), LONGEST_PASSWORD, False, TEXT, PASSWORD | UTF8_PASSWORD),
    "salt": Node("salt", (), (), LONGEST_SALT, False, TEXT, SALT),
}


def string(text: bytes) -> Node:
    content = HEX if not text.strip(b"0123456789abcdefABCDEF") else ASCII if text.isascii() else TEXT
    return Node("string", (), (text,), len(text), True, content, 0)


def joined(parts: list[Node]) -> Node:
    """Return the concatenation of the parts. None of its own parts is a concatenation."""
    flat: list[Node] = []
    longest, fixed, content, inputs = 0, True, HEX, 0
    for part in parts:
        flat += part.args if part.op == "join" else (part,)
        longest, fixed = longest + part.longest, fixed and part.fixed
        content, inputs = max(content, part.content), inputs | part.inputs
    return Node("join", tuple(flat), (), longest, fixed, content, inputs)


def call(op: str, args: tuple[Node, ...], settings: tuple[Any, ...]) -> Node:
    """Return a `hash`, `hmac` or `repeat` node."""
    size = HASH_FUNCTIONS[settings[0]].size
    return Node(op, args, settings, size, True, BINARY, args[0].inputs | args[-1].inputs)


def transformed(op: str, arg: Node, numbers: tuple[int, ...] = ()) -> Node:
    """Return the node of a transform. Those that act on each character are applied to each part of a concatenation."""
    if arg.op == "join" and op in (*LETTER_CHANGES, "hex", "utf16le"):
        return joined([transformed(op, part) for part in arg.args])
    longest, fixed, content, inputs = arg[3:]
    match op:
        case "hex":
            longest, content = 2 * longest, HEX
        case "base64":
            longest, content = (longest + 2) // 3 * 4, ASCII
        case "utf16le":
            longest, fixed, content = 2 * longest, fixed and content <= ASCII, max(content, ASCII)
            if is_whole_password(arg):
                inputs = PASSWORD
        case "cut":
            longest = len(cut_range(longest, *numbers)) if fixed or numbers[0] >= 0 else min(-numbers[0], longest)
            longest = min((longest, *numbers[1:]))
        case "pad":
            longest, fixed, content = numbers[0], True, max(content, ASCII)
        case "wperm":
            is_inside = fixed and 4 * max(numbers) + 4 <= longest
            longest, fixed, content = 4 * len(numbers), True, content if is_inside else max(content, ASCII)
        case "rot13":
            content = max(content, ASCII)
    return Node(op, (arg,), numbers, longest, fixed, content, inputs)


def is_whole_password(node: Node) -> bool:
    """Return whether this is the password, with at most its ASCII letters changed."""
    return node.op == "pass" or (node.op in LETTER_CHANGES and is_whole_password(node.args[0]))


def cut_range(size: int, start: int, length: int | None = None) -> range:
    """Return the positions that `cut` takes from a string of `size` bytes."""
    return range(size)[start:][:length]


def unhexed(digits: Node) -> Node:
    """Return the bytes that a fixed, even number of hex digits stand for, without making the digits if possible."""
    if digits.op == "hex":
        return digits.args[0]
    if digits.op in ("upper", "lower"):
        return unhexed(digits.args[0])
    if digits.op == "cut":
        whole = digits.args[0]
        taken = cut_range(whole.longest, *digits.settings)
        if taken.start % 2 == whole.longest % 2 == 0:
            return transformed("cut", unhexed(whole), (taken.start // 2, len(taken) // 2))
    return Node("unhex", (digits,), (), digits.longest // 2, True, BINARY, digits.inputs)


def bytes_read(node: Node) -> int | None:
    """Return how many of the password's first bytes a value depends on, or None if it may be all."""
    if node.op == "pass":
        return None
    if node.args and is_whole_password(node.args[0]):
        match node.op, node.settings:
            case "pad", [length]:
                return int(length)
            case "cut", [start, length] if start >= 0:
                return int(start + length)
            case "wperm", order:
                return int(4 * max(order) + 4)
    counts = [bytes_read(arg) for arg in node.args]
    return None if None in counts else max(filter(None, counts), default=0)
