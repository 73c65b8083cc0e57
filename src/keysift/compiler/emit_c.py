"""Prints lowered programs as CUDA C or OpenCL C 1.2: one printer, and a small dialect for each.

Each program becomes a kernel that takes the first group, the number of groups, the buffers and the scalars.
A group is `Program.lanes` consecutive threads.
"""

from __future__ import annotations

from .banked import BANKS, look_ups
from .dialects import Dialect
from .ir import COLLECTIVE, Function, Memory, Node, Program, constant, functions_of, interface, walk

TYPES = {1: "bool", 8: "u8", 16: "u16", 32: "u32", 64: "u64"}
INFIX = {"add": "+", "sub": "-", "mul": "*", "and": "&", "or": "|", "xor": "^"}
INFIX |= {"eq": "==", "ne": "!=", "lt": "<", "le": "<="}


def needs_whole_work_group(program: Program, dialect: Dialect) -> bool:
    """Return whether a work-group must be exactly one group of lanes."""
    return any(
        (node.op in COLLECTIVE and not dialect.warp_size) or (node.op == "declare" and node.attr.space != "private")
        for node in walk(program.body)
    )


def _shared_bytes(memory: Memory, threads: int) -> int:
    """Return what a shared array takes for one group. Each lane has whole words, and each array is aligned."""
    size = -(-memory.size * memory.bits // 32) * 4 * (threads if memory.per_lane else 1)
    return size + -size % 16


def pooled_bytes(program: Program, dialect: Dialect) -> int:
    """Return the shared memory that a launch must give each group, which then has a warp to itself.

    A card sets some shared memory aside for each work-group, so it holds more S-boxes if several groups share one.
    This is 0 for a kernel that has no such arrays, or declares them itself.
    """
    nodes = list(walk(program.body))
    arrays = [node.attr for node in nodes if node.op == "declare" and node.attr.space != "private"]
    if not dialect.pool or any(node.op in COLLECTIVE for node in nodes) or not all(each.per_lane for each in arrays):
        return 0
    return sum(_shared_bytes(memory, program.lanes) for memory in arrays)


def emit_c(
    programs: list[Program],
    dialect: Dialect,
    *,
    use_shared: bool = True,
    resident: int | None = None,
    banked: Memory | None = None,
) -> str:
    """Return the programs' source. Without `use_shared`, each lane's `shared` arrays are private memory.

    `resident` is that of `KernelHints`. It holds for a lone program, or else for the long loops.
    `banked` is the table to copy into shared memory, in a dialect that can.
    """
    printer = _Printer(dialect, programs[0].lanes, use_shared, banked)
    for function in dict.fromkeys(f for program in programs for f in functions_of(program.body)):
        printer.function(function)
    for number, program in enumerate(programs):
        printer.kernel(program, resident if number % 2 or len(programs) == 1 else None)
    return "\n".join([dialect.prelude, *printer.tables, *printer.lines, ""])


def _byte_index(index: Node) -> tuple[Node, int, int] | None:
    """Split an index that is one byte of a word plus a constant into the word, the byte's number and the constant.

    Return None for any other index.
    """
    offset = 0
    if index.op == "add" and index.args[1].op == "const" and index.args[1].attr < 1 << 16:
        index, offset = index.args[0], index.args[1].attr
    if masked := index.op == "and" and index.args[1] is constant(32, 0xFF):
        index = index.args[0]
    by = index.args[1].attr if index.op == "shr" and index.bits == 32 and index.args[1].op == "const" else 0
    if by == 24 or (masked and by in (8, 16)):
        return index.args[0], by // 8, offset
    return (index, 0, offset) if masked else None


class _Printer:
    """The C source of one module, as it is printed."""

    def __init__(self, dialect: Dialect, threads: int, use_shared: bool, banked: Memory | None) -> None:
        self.dialect, self.threads, self.use_shared, self.banked = dialect, threads, use_shared, banked
        self.names: dict[Node | Memory, str] = {}
        self.tables = [dialect.banks.format(size=banked.size * BANKS)] if banked else []
        self.lines: list[str] = []

    def name(self, item: Node | Memory) -> str:
        if isinstance(item, Node) and item.op == "const":
            return {1: "{}", 32: "{:#x}U", 64: "(u64){:#x}UL"}[item.bits].format(item.attr)
        return self.names.setdefault(item, f"v{len(self.names)}")

    def function(self, function: Function) -> None:
        fields = " ".join(f"{TYPES[bits]} r{i};" for i, bits in enumerate(function.results))
        arguments = ", ".join(f"const {TYPES[bits]} argument{i}" for i, bits in enumerate(function.arguments))
        self.lines.append(f"typedef struct {{ {fields} }} {function.name}_results;")
        self.lines.append(f"{self.dialect.function} {function.name}_results {function.name}({arguments}) {{")
        self.lines.append(f"  {function.name}_results results;")
        self.block(function.body, "  ")
        self.lines.append("}")

    def kernel(self, program: Program, resident: int | None) -> None:
        dialect, nodes = self.dialect, list(walk(program.body))
        buffers, scalars = interface(program)
        written = {node.attr.name for node in nodes if node.op.startswith(("store", "atomic"))}
        formal = ["const u32 first_group", "const u32 group_count"]
        ops = {node.op for node in nodes}
        for name, bits in buffers.items():
            pointer = dialect.buffer.format(const="const " * (name not in written), type=TYPES[bits])
            # A compiler may move the accesses of a restricted pointer across a barrier.
            may_restrict = name not in written or "barrier" not in ops
            formal.append(f"{pointer}{dialect.restrict * may_restrict} b_{name}")
        formal += [f"const {TYPES[bits]} p_{name}" for name, bits in scalars.items()]
        bounds = dialect.bounds.format(resident) if resident else ""
        self.lines.append(f"{dialect.kernel}{bounds} {program.name}({', '.join(formal)}) {{")
        shared = [node.attr for node in nodes if node.op == "declare" and self.is_shared(node.attr)]
        pooled = pooled_bytes(program, dialect) if shared else 0
        self.lines += self.in_pool(shared, pooled) if pooled else map(self.declaration, shared)
        if self.banked and self.banked in look_ups(program.body):  # before any thread leaves
            self.lines.append(dialect.fill_banks.format(entry=self.cell(self.banked, "entry")))
        if dialect.warp_size and ops & COLLECTIVE:  # the threads of this warp that are in this group
            first = "0" if needs_whole_work_group(program, dialect) else f"(threadIdx.x & {32 - self.threads})"
            self.lines.append(f"  const u32 members = {(1 << self.threads) - 1:#x}U << {first};")
        elif "shuffle" in ops:
            self.lines.append(f"  {dialect.shared} u64 exchange[{self.threads}];")
        span = dialect.warp_size if pooled else self.threads  # from one group's first thread to the next one's
        ours = f"(u32)(thread / {span})"
        self.lines += [
            f"  const u64 thread = {dialect.thread};",
            f"  const u32 ours = {dialect.warp_wide.format(ours) if span == dialect.warp_size else ours};",
            "  if (ours >= group_count) return;",
            *[f"  if ((u32)thread % {span} >= {self.threads}) return;"] * (span > self.threads),
            f"  const u32 group = first_group + ours, lane = (u32)thread % {self.threads};",
        ]
        self.block(program.body, "  ")
        self.lines.append("}")

    def declaration(self, memory: Memory) -> str:
        array = f"{self.name(memory)}[{_shared_bytes(memory, self.threads) * 8 // memory.bits}]"
        return f"  {self.dialect.shared} {TYPES[memory.bits]} {array} __attribute__((aligned(16)));"

    def in_pool(self, arrays: list[Memory], size: int) -> list[str]:
        """Return the lines that place the arrays in this warp's `size` bytes of the launch's shared memory."""
        warp = self.dialect.warp_wide.format(f"threadIdx.x / {self.dialect.warp_size}")
        lines, start = [f"  {self.dialect.pool}", f"  u8 *const share = (u8 *)pool + {warp} * {size};"], 0
        for memory in arrays:
            lines.append(
                f"  {TYPES[memory.bits]} *const {self.name(memory)} = ({TYPES[memory.bits]} *)(share + {start});"
            )
            start += _shared_bytes(memory, self.threads)
        return lines

    def is_shared(self, memory: Memory) -> bool:
        return memory.space == "group" or (self.use_shared and memory.space == "shared")

    def cell(self, memory: Memory, index: str) -> str:
        """Return the C expression for one element. A table is defined at its first use."""
        if memory.space == "buffer":
            return f"b_{memory.name}[{index}]"
        if memory.space == "table" and memory not in self.names:
            values = ", ".join(f"{value:#x}U{'L' * (memory.bits == 64)}" for value in memory.values)
            self.tables.append(f"{self.dialect.table} {TYPES[memory.bits]} {self.name(memory)}[] = {{{values}}};")
        if self.is_shared(memory) and memory.per_lane:  # each lane has its own bank, so its bytes go in words
            each = max(32 // memory.bits, 1)
            index = f"({index} / {each} * {self.threads} + lane) * {each} + {index} % {each}"
        return f"{self.name(memory)}[{index}]"

    def element(self, memory: Memory, index: Node) -> str:
        """Return the C expression for the element that a load or a store names.

        An S-box look-up waits for its address, which a card can work out from a word's byte in one step.
        """
        parts = _byte_index(index)
        if memory is self.banked:  # no index into it exceeds a byte
            value, which, offset = parts or (index, 0, 0)
            return f"banked_word((u32){self.name(value)}, {which}, {offset})"
        if parts is None or not (self.is_shared(memory) and memory.per_lane):
            return self.cell(memory, self.name(index))
        (value, which, offset), array, row = parts, self.name(memory), 4 * self.threads
        if memory.bits == 32:
            address = f"byte_mad32({self.name(value)}, {which}, {row}, {self.dialect.place.format(array=array)})"
            return self.dialect.shared_cell.format(type="u32", array=array, bytes=f"{address} + {offset * row}")
        if memory.bits == 8 and which == offset == 0:
            return f"{array}[byte_place({self.name(value)}, {self.threads}, lane)]"
        return self.cell(memory, self.name(index))

    def block(self, body: list[Node], indent: str) -> None:
        for node in body:
            if node.body is None:
                self.lines.append(indent + self.statement(node, [self.name(arg) for arg in node.args]))
            else:
                head = "for (;;)" if node.op == "loop" else f"if ({self.name(node.args[0])})"
                self.lines.append(f"{indent}{head} {{")
                self.block(node.body, indent + "  ")
                self.lines.append(indent + "}")

    def statement(self, node: Node, args: list[str]) -> str:
        guard = f"if ({args[2]}) " if len(args) == 3 else ""
        match node.op:
            case "exit_unless":
                return f"if (!{args[0]}) break;"
            case "return":
                return " ".join(f"results.r{i} = {arg};" for i, arg in enumerate(args)) + " return results;"
            case "declare" if self.is_shared(node.attr):  # it stands at the top of the kernel
                return ""
            case "declare":
                return f"{TYPES[node.attr.bits]} {self.name(node.attr)}[{node.attr.size}];"
            case "barrier":
                return self.dialect.barrier
            case "align":
                return self.dialect.align
            case "prefetch":
                return self.dialect.prefetch.format(cell=self.cell(node.attr, args[0]))
            case "store":
                return f"{guard}{self.element(node.attr, node.args[0])} = {args[1]};"
            case "atomic_max":
                return f"{guard}{self.dialect.atomic_max}(&{self.cell(node.attr, args[0])}, {args[1]});"
            case "atomic_add":
                add = f"{self.dialect.atomic_add}(&{self.cell(node.attr, args[0])}, {args[1]})"
                return f"u32 {self.name(node)} = 0; {guard}{self.name(node)} = {add};"
            case "call":
                return f"const {node.attr.name}_results {self.name(node)} = {node.attr.name}({', '.join(args)});"
            case "shuffle":
                fields = {"type": TYPES[node.bits], "name": self.name(node), "threads": self.threads}
                return self.dialect.shuffle.format(value=args[0], source=args[1], **fields)
        return f"const {TYPES[node.bits]} {self.name(node)} = {self.expression(node, args)};"

    def expression(self, node: Node, args: list[str]) -> str:
        if node.op in INFIX:
            text = f"{args[0]} {INFIX[node.op]} {args[1]}"
            return f"({text}) & 1" if node.bits == 1 and node.op in ("add", "sub") else text
        match node.op:
            case "group" | "lane":
                return node.op
            case "param":
                return f"p_{node.attr}"
            case "argument":
                return f"argument{node.attr}"
            case "result":
                return f"{args[0]}.r{node.attr}"
            case "uniform" | "any":
                return args[0]
            case "load":
                return self.element(node.attr, node.args[0])
            case "select":
                return f"{args[0]} ? {args[1]} : {args[2]}"
            case "cast":
                return f"{args[0]} & 1" if node.bits == 1 else f"({TYPES[node.bits]}){args[0]}"
            case "shl" | "shr":
                return f"{args[0]} {'<<' if node.op == 'shl' else '>>'} ({args[1]} & {node.bits - 1})"
            case "div" | "mod":
                return f"{args[0]} {'/' if node.op == 'div' else '%'} ({args[1]} ? {args[1]} : 1)"
        return f"{node.op}{node.args[0].bits}({', '.join(args)})"
