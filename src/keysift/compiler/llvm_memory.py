"""Loads, stores and atomic operations in LLVM IR."""

from __future__ import annotations

from .ir import Memory, Node, constant
from .llvm_text import Text


def _index_mask(index: Node) -> Node | None:
    """Return the mask of an index that is `select(mask, index, 0)`, or None for any other index."""
    return index.args[0] if index.op == "select" and index.args[2] is constant(index.bits, 0) else None


class MemoryText(Text):
    """A function body that can read and write memory."""

    def base(self, memory: Memory) -> str:
        if memory.space == "table":
            return self.module.table(memory)
        return f"%buffer.{memory.name}" if memory.space == "buffer" else self.names[memory]

    def pointer(self, memory: Memory, cell: str, index: Node, lane: str = "0") -> str:
        """Emit the address of the element that one lane indexes."""
        offset = self.element(index, lane)
        if index.bits == 32 and index.op != "const":  # LLVM keeps an array in registers only if its indices are plain
            offset = self.put(f"zext i32 {offset} to i64")
        return self.put(f"getelementptr {cell}, ptr {self.base(memory)}, i64 {offset}")

    def pointers(self, memory: Memory, index: Node) -> str:
        """Emit a vector of addresses, one for each lane."""
        type_, offsets = self.module.type(index.bits, True), self.value(index, True)
        if memory in self.varying:  # an array of vectors, in which each lane has its own column
            rows = self.put(f"mul {type_} {offsets}, {self.number(self.width, 32, True)}")
            offsets = self.put(f"add {type_} {rows}, {self.lane_numbers}")
        elif index.bits == 32 and memory.space == "buffer":
            type_, offsets = (wide := self.module.type(64, True)), self.put(f"zext {type_} {offsets} to {wide}")
        return self.put(f"getelementptr i{memory.bits}, ptr {self.base(memory)}, {type_} {offsets}")

    def access(self, node: Node, memory: Memory) -> str:
        """Emit a load or a store in the cheapest form that its index and mask allow."""
        index, storing, masked = node.args[0], node.op == "store", len(node.args) == 3
        vector = node in self.varying or memory in self.varying
        cell, full = self.module.type(memory.bits, vector), self.module.type(memory.value_bits, vector)
        value = self.value(node.args[1], vector) if storing else ""
        if storing and cell != full:
            value = self.put(f"trunc {full} {value} to {cell}")
        in_a_row = index in self.consecutive and not memory.per_lane
        contiguous = in_a_row or (memory.per_lane and index not in self.varying)
        align = max(memory.bits // 8, 1)
        scattered = vector and not (storing or in_a_row) and memory.space == "buffer"
        if scattered and self.rare and (lanes := _index_mask(index)) in self.varying:
            value = self.sparse_load(memory, index.args[1], lanes)
        elif scattered and self.loops and not self.rare:
            value = self.load_each(memory, index)
        elif vector and (masked or not contiguous):
            places = (f"<{self.width} x ptr>", f"align {align} {self.pointers(memory, index)}")
            mask = (self.module.type(1, True), self.value(node.args[2], True) if masked else "splat (i1 true)")
            suffix = f"{self.suffix(memory.bits, True)}.v{self.width}p0"
            if storing:
                return self.intrinsic(f"masked.scatter.{suffix}", "void", (cell, value), places, mask)
            value = self.intrinsic(f"masked.gather.{suffix}", cell, places, mask, (cell, "poison"))
        else:
            place = self.pointer(memory, cell if memory.per_lane else f"i{memory.bits}", index)
            if storing:
                if masked:
                    self.branch(self.value(node.args[2], False), end := self.label())
                self.lines.append(f"  store {cell} {value}, ptr {place}, align {align}")
                if masked:
                    self.jump(end, end)
                return ""
            value = self.put(f"load {cell}, ptr {place}, align {align}")
        return value if cell == full else self.put(f"zext {cell} {value} to {full}")

    def load_each(self, memory: Memory, index: Node) -> str:
        """Emit a load lane by lane. A buffer's indices need 64 bits, and gathers of those are slower than this."""
        cell, kind, type_ = f"i{memory.bits}", f"i{index.bits}", self.module.type(memory.bits, True)
        indices, values = self.stack(self.module.type(index.bits, True)), "poison"
        self.lines.append(f"  store volatile {self.typed(index, True)}, ptr {indices}")  # cheaper than extracting each
        for lane in range(self.width):
            slot = self.put(f"getelementptr {kind}, ptr {indices}, i32 {lane}")
            offset = self.put(f"load volatile {kind}, ptr {slot}")
            offset = self.put(f"zext i32 {offset} to i64") if index.bits == 32 else offset
            place = self.put(f"getelementptr {cell}, ptr {self.base(memory)}, i64 {offset}")
            item = self.put(f"load {cell}, ptr {place}")
            values = self.put(f"insertelement {type_} {values}, {cell} {item}, i32 {lane}")
        return values

    def sparse_load(self, memory: Memory, index: Node, mask: Node) -> str:
        """Emit a loop over the lanes that are on, which beats a gather when they are few. The others get element 0."""
        cell, type_, bits = f"i{memory.bits}", self.module.type(memory.bits, True), f"i{self.width}"
        left_at, values_at, top, end = self.stack(bits), self.stack(type_), self.label(), self.label()
        first = self.splat(self.put(f"load {cell}, ptr {self.base(memory)}"), memory.bits)
        self.lines.append(f"  store {type_} {first}, ptr {values_at}")
        self.lines.append(f"  store {bits} {self.put(f'bitcast {self.typed(mask, True)} to {bits}')}, ptr {left_at}")
        self.jump(top, top)
        left = self.put(f"load {bits}, ptr {left_at}")
        self.branch(self.put(f"icmp ne {bits} {left}, 0"), end)
        lane = self.intrinsic(f"cttz.{bits}", bits, (bits, left), ("i1", "true"))
        if self.width != 32:
            lane = self.put(f"{'zext' if self.width < 32 else 'trunc'} {bits} {lane} to i32")
        item = self.splat(self.put(f"load {cell}, ptr {self.pointer(memory, cell, index, lane)}"), memory.bits)
        here = self.put(f"icmp eq {self.module.type(32, True)} {self.lane_numbers}, {self.splat(lane, 32)}")
        old = self.put(f"load {type_}, ptr {values_at}")
        new = self.put(f"select {self.module.type(1, True)} {here}, {type_} {item}, {type_} {old}")
        self.lines.append(f"  store {type_} {new}, ptr {values_at}")
        rest = self.put(f"and {bits} {left}, {self.put(f'sub {bits} {left}, 1')}")
        self.lines.append(f"  store {bits} {rest}, ptr {left_at}")
        self.jump(top, end)
        return self.put(f"load {type_}, ptr {values_at}")

    def atomic(self, node: Node) -> str:
        """Emit an atomic operation as a loop over the lanes."""
        lane_at, olds = self.stack("i32"), self.stack(f"[{self.width} x i32]")
        self.lines.append(f"  store i32 0, ptr {lane_at}")
        top, skip, end = self.label(), self.label(), self.label()
        self.jump(top, top)
        lane = self.put(f"load i32, ptr {lane_at}")
        self.branch(self.put(f"icmp ult i32 {lane}, {self.width}"), end)
        self.branch(self.element(node.args[2], lane) if len(node.args) == 3 else "true", skip)
        place, value = self.pointer(node.attr, "i32", node.args[0], lane), self.element(node.args[1], lane)
        old = self.put(f"atomicrmw {'add' if node.op == 'atomic_add' else 'umax'} ptr {place}, i32 {value} monotonic")
        self.lines.append(f"  store i32 {old}, ptr {self.put(f'getelementptr i32, ptr {olds}, i32 {lane}')}")
        self.jump(skip, skip)
        self.lines.append(f"  store i32 {self.put(f'add i32 {lane}, 1')}, ptr {lane_at}")
        self.jump(top, end)
        type_ = self.module.type(32, True)
        loaded = self.put(f"load {type_}, ptr {olds}, align 4")
        return self.put(f"freeze {type_} {loaded}")
