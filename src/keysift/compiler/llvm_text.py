"""The lines of LLVM IR: names, types, labels and vectors. `llvm_memory` and `emit_llvm` build on it."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from .ir import Function, Memory, Node
from .passes.uniformity import Uniformity


class Module:
    """The globals and function definitions of an LLVM module, and the processor's features that it may use."""

    def __init__(self, width: int, avx512: bool, aes_bits: int) -> None:
        self.width, self.avx512, self.aes_bits = width, avx512, aes_bits
        self.globals: dict[str, str] = {}
        self.definitions: list[str] = []
        self.tables: dict[Memory, str] = {}

    def type(self, bits: int, vector: bool) -> str:
        return f"<{self.width} x i{bits}>" if vector and self.width > 1 else f"i{bits}"

    def results(self, function: Function) -> str:
        return "{" + ", ".join(self.type(bits, True) for bits in function.results) + "}"

    def table(self, memory: Memory) -> str:
        name = self.tables.setdefault(memory, f"@table{len(self.tables)}")
        if name not in self.globals:
            values = ", ".join(f"i{memory.bits} {value}" for value in memory.values)
            self.globals[name] = f"{name} = private constant [{memory.size} x i{memory.bits}] [{values}], align 64"
        return name


class Text:
    """The lines of one LLVM function. A method that emits a value returns its name."""

    def __init__(self, module: Module, body: list[Node]) -> None:
        self.module, self.width = module, module.width
        self.varying = Uniformity(body).varying if self.width > 1 else set()
        self.consecutive: dict[Node, str] = {}  # lane i holds this scalar plus i
        self.names: dict[Node | Memory, str] = {}
        self.loops, self.rare = 0, False  # the loops around this place; whether few lanes get here
        self.numbers = itertools.count()
        self.allocas: list[str] = []
        self.lines: list[str] = []
        self.lane_numbers = "<" + ", ".join(f"i32 {i}" for i in range(self.width)) + ">"

    def text(self) -> str:
        return "\n".join([*self.allocas, *self.lines])

    def put(self, instruction: str) -> str:
        """Append an instruction, and return the name of its result."""
        name = f"%v{next(self.numbers)}"
        self.lines.append(f"  {name} = {instruction}")
        return name

    def label(self) -> str:
        return f"b{next(self.numbers)}"

    def splat(self, name: str, bits: int) -> str:
        """Emit a vector that holds one scalar in every lane."""
        type_ = self.module.type(bits, True)
        first = self.put(f"insertelement {type_} poison, i{bits} {name}, i32 0")
        return self.put(f"shufflevector {type_} {first}, {type_} poison, <{self.width} x i32> zeroinitializer")

    def number(self, value: int, bits: int, vector: bool) -> str:
        return f"splat (i{bits} {value})" if vector and self.width > 1 else str(value)

    def value(self, node: Node, vector: bool) -> str:
        """Return a node's value as an operand. A scalar is broadcast if a `vector` is wanted."""
        if node.op == "const":
            return self.number(node.attr, node.bits, vector)
        if vector and self.width > 1 and node not in self.varying:
            return self.splat(self.names[node], node.bits)
        return self.names[node]

    def typed(self, node: Node, vector: bool) -> str:
        return f"{self.module.type(node.bits, vector)} {self.value(node, vector)}"

    def element(self, node: Node, lane: str = "0") -> str:
        """Return a node's value in one lane, as a scalar."""
        if node not in self.varying:
            return self.value(node, False)
        if lane == "0" and node in self.consecutive:
            return self.consecutive[node]
        return self.put(f"extractelement {self.typed(node, True)}, i32 {lane}")

    def intrinsic(self, name: str, result: str, *arguments: tuple[str, str]) -> str:
        self.module.globals[name] = f"declare {result} @llvm.{name}({', '.join(t for t, _ in arguments)})"
        call = f"call {result} @llvm.{name}({', '.join(f'{t} {v}' for t, v in arguments)})"
        if result != "void":
            return self.put(call)
        self.lines.append(f"  {call}")
        return ""

    def suffix(self, bits: int, vector: bool) -> str:
        return f"v{self.width}i{bits}" if vector else f"i{bits}"

    def branch(self, condition: str, otherwise: str, rare: bool = False) -> None:
        """Emit a branch that goes on if `condition` holds, and else jumps to `otherwise`."""
        here = self.label()
        self.lines.append(f"  br i1 {condition}, label %{here}, label %{otherwise}{', !prof !0' * rare}\n{here}:")

    def jump(self, target: str, then: str) -> None:
        """Emit a jump to `target`, and begin the block `then`."""
        self.lines.append(f"  br label %{target}\n{then}:")

    def stack(self, type_: str) -> str:
        """Reserve room on the stack, and return its address."""
        self.allocas.append(f"  {(name := f'%m{next(self.numbers)}')} = alloca {type_}, align 64")
        return name

    def shuffle_vector(self, a: str, b: str, size: int, places: Sequence[int]) -> str:
        """Emit a vector of the elements at `places` in two vectors, each of `size` words."""
        mask = f"<{len(places)} x i32> <{', '.join(f'i32 {place}' for place in places)}>"
        return self.put(f"shufflevector <{size} x i32> {a}, <{size} x i32> {b}, {mask}")

    def in_registers(self, name: str, bits: int, register: str, values: Sequence[str], *more: tuple[str, str]) -> str:
        """Emit an instruction of one kind of `register`, such as `<2 x i64>`, on vectors that may span several."""
        count, element = map(int, register.strip("<>").split(" x i"))
        size, total = count * element // 32, self.width * bits // 32
        whole, flat, piece = self.module.type(bits, True), f"<{total} x i32>", f"<{size} x i32>"
        values, parts = [self.put(f"bitcast {whole} {value} to {flat}") for value in values], []
        for at in range(0, total, size):
            pieces = (self.shuffle_vector(value, "poison", total, range(at, at + size)) for value in values)
            inputs = [(register, self.put(f"bitcast {piece} {each} to {register}")) for each in pieces]
            parts.append(self.put(f"bitcast {register} {self.intrinsic(name, register, *inputs, *more)} to {piece}"))
        while len(parts) > 1:
            pairs = zip(parts[::2], parts[1::2], strict=True)
            parts = [self.shuffle_vector(a, b, size, range(2 * size)) for a, b in pairs]
            size *= 2
        return self.put(f"bitcast {flat} {parts[0]} to {whole}")
