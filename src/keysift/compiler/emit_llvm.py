"""Prints lowered programs as LLVM IR. What differs between lanes is a vector, and the rest is scalar.

Each program becomes `void name(u64 *arguments, u32 *next)`. The arguments are the first group, the number of
groups, how many to claim at a time, then the buffers' addresses and the scalars. Any number of threads may
call it at once: they share the groups out through `next`, which starts at zero.
"""

from __future__ import annotations

from .gates import Gate, find_gates
from .ir import Function, Node, Program, functions_of, interface
from .llvm_memory import MemoryText
from .llvm_text import Module

BINARY = frozenset({"add", "sub", "mul", "and", "or", "xor"})  # LLVM has the same names for these
COMPARE = {"eq": "eq", "ne": "ne", "lt": "ult", "le": "ule"}
FOOTER = """attributes #0 = { nounwind "prefer-vector-width"="512" "min-legal-vector-width"="512" }
!0 = !{!"branch_weights", i32 1, i32 100000}
"""
ENTRY = """define void @{name}(ptr %arguments, ptr %next) #0 {{
entry:
{loads}
  %first = trunc i64 %a0 to i32
  %count = trunc i64 %a1 to i32
  %share = trunc i64 %a2 to i32
  br label %claim
claim:
  %start = atomicrmw add ptr %next, i32 %share monotonic
  %limit = add i32 %start, %share
  br label %test
test:
  %index = phi i32 [%start, %claim], [%after, %run]
  %inside = icmp ult i32 %index, %count
  br i1 %inside, label %run, label %done
run:
  %group = add i32 %first, %index
  call void @{name}.group({arguments})
  %after = add i32 %index, 1
  %more = icmp ult i32 %after, %limit
  br i1 %more, label %test, label %claim
done:
  ret void
}}"""


def emit_llvm(programs: list[Program], *, avx512: bool = False, aes_bits: int = 0) -> str:
    """Return the programs as one LLVM module.

    `aes_bits` is the size of the widest register that the AES instructions take.
    """
    module = Module(programs[0].lanes, avx512, aes_bits)
    for function in dict.fromkeys(f for program in programs for f in functions_of(program.body)):
        _add_function(module, function)
    for program in programs:
        _add_program(module, program)
    return "\n".join([*module.globals.values(), *module.definitions, FOOTER])


def _add_function(module: Module, function: Function) -> None:
    arguments = ", ".join(f"{module.type(bits, True)} %argument{i}" for i, bits in enumerate(function.arguments))
    head = f"define internal fastcc {module.results(function)} @{function.name}({arguments}) noinline #0"
    module.definitions.append(f"{head} {{\n{_Body(module, function.body).text()}\n}}")


def _add_program(module: Module, program: Program) -> None:
    buffers, scalars = interface(program)
    formal = ["i32 %group", *(f"ptr noalias %buffer.{name}" for name in buffers)]
    formal += [f"i{bits} %param.{name}" for name, bits in scalars.items()]
    body = _Body(module, program.body).text()
    head = f"define internal void @{program.name}.group({', '.join(formal)}) noinline #0"
    types = ["i64"] * 3 + ["ptr"] * len(buffers) + [f"i{bits}" for bits in scalars.values()]
    loads = [
        f"  %p{i} = getelementptr i64, ptr %arguments, i64 {i}\n  %a{i} = load {type_}, ptr %p{i}"
        for i, type_ in enumerate(types)
    ]
    actual = ["i32 %group", *(f"{type_} %a{i}" for i, type_ in enumerate(types) if i >= 3)]
    entry = ENTRY.format(name=program.name, loads="\n".join(loads), arguments=", ".join(actual))
    module.definitions += [f"{head} {{\n{body}\n  ret void\n}}", entry]


class _Body(MemoryText):
    """The LLVM IR of one function's or one program's body."""

    def __init__(self, module: Module, body: list[Node]) -> None:
        super().__init__(module, body)
        self.gates = find_gates(body) if module.avx512 and self.width >= 8 else {}
        self.block(body, "")

    def block(self, body: list[Node], exit_label: str) -> None:
        for node in body:
            if node.op == "if":
                self.branch(self.value(node.args[0], False), end := self.label(), node.attr)
                outer, self.rare = self.rare, self.rare or bool(node.attr)
                self.block(node.body or [], exit_label)
                self.rare = outer
                self.jump(end, end)
            elif node.op == "loop":
                self.jump(top := self.label(), top)
                self.loops += 1
                self.block(node.body or [], end := self.label())
                self.loops -= 1
                self.jump(top, end)
            elif node.op == "exit_unless":
                self.branch(self.value(node.args[0], False), exit_label)
            elif node.op == "return":
                type_ = "{" + ", ".join(self.module.type(arg.bits, True) for arg in node.args) + "}"
                results = "poison"
                for i, arg in enumerate(node.args):
                    results = self.put(f"insertvalue {type_} {results}, {self.typed(arg, True)}, {i}")
                self.lines.append(f"  ret {type_} {results}")
            elif node.op == "declare":
                cell = self.module.type(node.attr.bits, node.attr in self.varying)
                self.names[node.attr] = self.stack(f"[{node.attr.size} x {cell}]")
            elif node.op in ("load", "store"):
                self.names[node] = self.access(node, node.attr)
            elif node.op.startswith("atomic"):
                self.names[node] = self.atomic(node)
            elif node.op == "prefetch":  # for reading, into the nearest cache
                place = self.pointer(node.attr, f"i{node.attr.bits}", node.args[0])
                self.intrinsic("prefetch.p0", "void", ("ptr", place), ("i32", "0"), ("i32", "3"), ("i32", "1"))
            elif node.op != "barrier":
                self.names[node] = self.expression(node)
                self.note_if_consecutive(node)

    def note_if_consecutive(self, node: Node) -> None:
        """Record a node whose lanes hold consecutive numbers: as an index, it needs no gather."""
        sources = [arg for arg in node.args if arg in self.varying]
        if node.op == "lane":
            self.consecutive[node] = "0"
        elif len(sources) == 1 and sources[0] in self.consecutive:
            if node.op == "add":
                self.consecutive[node] = self.put(f"add i{node.bits} {', '.join(map(self.element, node.args))}")
            elif (node.op, sources[0].bits, node.bits) == ("cast", 32, 64):
                self.consecutive[node] = self.put(f"zext i32 {self.element(sources[0])} to i64")

    def expression(self, node: Node) -> str:
        op, args, vector = node.op, node.args, node in self.varying
        type_ = self.module.type(node.bits, vector)
        match op:
            case "param":
                return f"%param.{node.attr}"
            case "argument":
                return f"%argument{node.attr}"
            case "group":
                return "%group"
            case "lane":
                return self.lane_numbers if vector else "0"
            case "uniform":
                return self.element(args[0])
            case "any" if args[0] in self.varying:
                mask = self.put(f"bitcast {self.typed(args[0], True)} to i{self.width}")
                return self.put(f"icmp ne i{self.width} {mask}, 0")
            case "any" | "shuffle" if args[0] not in self.varying:
                return self.value(args[0], vector)
            case "shuffle":
                result = "poison"
                for lane in range(self.width):
                    item = self.element(args[0], self.element(args[1], str(lane)))
                    result = self.put(f"insertelement {type_} {result}, i{node.bits} {item}, i32 {lane}")
                return result
            case "transpose":
                return self.transpose([self.value(arg, True) for arg in args[:4]], args[4].attr)
            case "aes_round":
                return self.aes_round(self.value(args[0], True), self.value(args[1], True), args[2].attr)
            case "call":
                actual = ", ".join(self.typed(arg, True) for arg in args)
                return self.put(f"call fastcc {self.module.results(node.attr)} @{node.attr.name}({actual})")
            case "result":
                return self.put(f"extractvalue {self.module.results(args[0].attr)} {self.names[args[0]]}, {node.attr}")
            case "select":
                condition = self.typed(args[0], args[0] in self.varying)
                return self.put(f"select {condition}, {self.typed(args[1], vector)}, {self.typed(args[2], vector)}")
        return self.arithmetic(node, vector, type_)

    def transpose(self, words: list[str], which: int) -> str:
        """Emit one result of a transposition, in two steps of one instruction each: interleave words, then pairs."""
        size, lanes = self.width, range(self.width)
        singly = [i - i % 4 + which // 2 * 2 + i // 2 % 2 + i % 2 * size for i in lanes]
        in_pairs = [i - i % 4 + which % 2 * 2 + i % 2 + i // 2 % 2 * size for i in lanes]
        a, b = (self.shuffle_vector(words[i], words[i + 1], size, singly) for i in (0, 2))
        return self.shuffle_vector(a, b, size, in_pairs)

    def aes_round(self, blocks: str, keys: str, kind: int) -> str:
        size = min(self.module.aes_bits, 32 * self.width)
        name = "x86.aesni.aes" + ("enc", "enclast", "dec", "declast")[kind] + f".{size}" * (size > 128)
        return self.in_registers(name, 32, f"<{size // 64} x i64>", (blocks, keys))

    def gate(self, gate: Gate, bits: int) -> str:
        name, inputs = f"x86.avx512.pternlog.{'d' if bits == 32 else 'q'}.512", gate.inputs
        values, table = [self.value(node, True) for node in inputs], ("i32", str(gate.table))
        register = f"<{512 // bits} x i{bits}>"
        if self.width * bits == 512:
            return self.intrinsic(name, register, *((register, value) for value in values), table)
        return self.in_registers(name, bits, register, values, table)

    def arithmetic(self, node: Node, vector: bool, type_: str) -> str:
        op, bits = node.op, node.args[0].bits
        if vector and self.module.avx512 and self.width * bits >= 512:
            gate = Gate(node.args[1:4], node.args[4].attr) if op == "gate" else self.gates.get(node)
            if gate is not None:
                return self.gate(gate, bits)
        source, suffix = self.module.type(bits, vector), self.suffix(bits, vector)
        a, *rest = (self.value(arg, vector) for arg in node.args)
        if op in BINARY:
            return self.put(f"{op} {type_} {a}, {rest[0]}")
        if op in COMPARE:
            return self.put(f"icmp {COMPARE[op]} {source} {a}, {rest[0]}")
        match op:
            case "gate" | "pick":
                return a
            case "mad":
                return self.put(f"add {type_} {self.put(f'mul {type_} {a}, {rest[0]}')}, {rest[1]}")
            case "mul_wide":
                a, b = (self.put(f"zext {source} {factor} to {type_}") for factor in (a, rest[0]))
                return self.put(f"mul {type_} {a}, {b}")
            case "shl" | "shr":
                by = self.put(f"and {type_} {rest[0]}, {self.number(bits - 1, bits, vector)}")
                return self.put(f"{'shl' if op == 'shl' else 'lshr'} {type_} {a}, {by}")
            case "div" | "mod":
                by = self.intrinsic(f"umax.{suffix}", type_, (type_, rest[0]), (type_, self.number(1, bits, vector)))
                return self.put(f"{'udiv' if op == 'div' else 'urem'} {type_} {a}, {by}")
            case "rotl" | "funnel":
                values = (a, a, *rest) if op == "rotl" else (a, *rest)
                return self.intrinsic(f"fshl.{suffix}", type_, *((type_, value) for value in values))
            case "bswap":
                return self.intrinsic(f"bswap.{suffix}", type_, (type_, a))
            case "ctz":
                return self.intrinsic(f"cttz.{suffix}", type_, (type_, a), ("i1", "false"))
            case "cast":
                return self.put(f"{'zext' if node.bits > bits else 'trunc'} {source} {a} to {type_}")
            case "high":
                shifted = self.put(f"lshr {source} {a}, {self.number(32, 64, vector)}")
                return self.put(f"trunc {source} {shifted} to {type_}")
            case "join":
                high, low = (self.put(f"zext {source} {half} to {type_}") for half in (a, rest[0]))
                shifted = self.put(f"shl {type_} {high}, {self.number(32, 64, vector)}")
                return self.put(f"or {type_} {shifted}, {low}")
        raise ValueError(f"no LLVM for {node}")
