"""Seeded random programs, and a way to run a program on a device."""

import random

import numpy as np

from keysift.backends import build
from keysift.backends.variants import KernelHints, Variant
from keysift.compiler import (
    Array,
    Buffer,
    Table,
    Var,
    as_scalars,
    bswap,
    cast,
    from_halves,
    function,
    funnel,
    gate,
    group,
    halves,
    lane,
    loop,
    loop_while,
    maximum,
    param,
    picked_bytes,
    rotl,
    rotr,
    select,
    trace,
    trailing_zeros,
    when,
    wide_product,
    word,
)

SLOTS = 6
EDGES = (0, 1, 31, 32, -1)
TABLE = Table(range(7, 7 * 17, 7))
BYTES = Table(range(200, 216), 8)


@function
def _mix(a, b):
    total = Var(a)
    for i in loop(b & 3):
        total.value = rotl(total.value, 3) + i
    return total.value ^ b, a + TABLE[b & 15]


def random_program(seed, lanes):
    """Each lane reads SLOTS words of `input`, and writes as many to `output`."""

    def code():
        rng = random.Random(seed)
        source, sink, tally = Buffer("input"), Buffer("output"), Buffer("tally")
        start = (group() * lanes + lane()) * SLOTS
        cells = [Var(value) for value in source.read(SLOTS - 2, start)] + [Var(param("n")), Var(group())]
        array = Array(8, shared=seed % 2 == 0)
        array.write(range(8))
        box, small = Array(260, shared=seed % 2 == 0), Array(7, 8, shared=seed % 2 == 0)
        small.write(range(249, 256))
        state = Array(256, 8, shared=seed % 2 == 0)
        for place in loop(256):
            state[place] = place * 5 + lane()
        for place in loop(260):
            box[place] = place * 77 + lane()

        def value(pool, depth=3):
            if depth == 0 or rng.random() < 0.15:
                return rng.choice([*pool, rng.choice(cells).value, word(rng.choice([*EDGES, rng.getrandbits(32)]))])
            a, b = value(pool, depth - 1), value(pool, depth - 1)
            wide = from_halves(a, b)
            return rng.choice([
                lambda: a + b, lambda: a + b + value(pool, 0) + 9, lambda: a - b, lambda: a * b,
                lambda: a & b, lambda: a | b,
                lambda: a ^ ~b, lambda: a << b, lambda: a >> b, lambda: a // (b & 7), lambda: a % (b >> 20),
                lambda: rotl(a, b), lambda: rotr(a, 7), lambda: funnel(a, b, value(pool, 0)), lambda: bswap(a),
                lambda: trailing_zeros(a), lambda: select(test(pool), a, b), lambda: maximum(a, b),
                lambda: cast(test(pool), 32), lambda: TABLE[a & 15] + BYTES[b & 15], lambda: array[a & 7],
                lambda: box[(a >> rng.choice([0, 4, 8, 16]) & 255) + rng.choice([0, 4])] + box[b >> 24] + small[a % 7],
                lambda: source[a % SLOTS], lambda: source[cast(start + b % SLOTS, 64)],
                lambda: sum(_mix(a, b)), lambda: halves(rotl(wide, a) + bswap(wide))[0],
                lambda: halves(rotr(wide, 41) * (wide >> b) ^ cast(a, 64))[1], lambda: cast(trailing_zeros(wide), 32),
                lambda: gate(lambda x, y, z: x & ~y ^ z, a, b, value(pool, 0)), lambda: sum(halves(wide_product(a, b))),
                lambda: state[a & 255], lambda: picked_bytes(a, [*rng.choices([0, 1, 2, 3, None], k=3), 1]),
                lambda: sum(halves(wide + from_halves(b, a) + cast(b, 64) + rotl(wide, 9) + 0xFFFFFFFF_FFFFFF00)),
            ])()  # fmt: skip

        def test(pool):
            a, b = value(pool, 1), value(pool, 1)
            return rng.choice([a < b, a >= b, a & 1 == b & 1, a & 3 != 0, ~(a > b) & (a != 0)])

        def scalar_part(a, b, condition):
            wide = from_halves(a, b)

            def code():
                own, total = Array.of([a, b, lane(), param("n")]), Var(source[a % SLOTS])
                for i in loop(b & 3):
                    with when(condition | (own[i] > a)):
                        own[total.value & 3] = sum(_mix(total.value, TABLE[i]))
                    total.value += own[i + 1]
                return total.value, own[a & 3] > b, rotl(wide, total.value), word(7)

            narrow, flag, wider, fixed = as_scalars(code)
            return narrow + cast(flag, 32), halves(wider)[1] + fixed

        def block(pool, depth):
            for _ in range(rng.randint(2, 4)):
                kind = rng.randrange(-1, 8 if depth else 5)
                if kind < 0:
                    pool = [*pool, *scalar_part(value(pool, 1), rng.choice(pool), test(pool))]
                elif kind < 2:
                    rng.choice(cells[: rng.choice([4, 6])]).value = value(pool)
                elif kind == 2:
                    array[value(pool, 1) & 7] = value(pool)
                    small[value(pool, 1) % 7] = value(pool, 1)
                    state[value(pool, 1) & 255] = value(pool, 1)
                elif kind == 3:
                    pool = [*pool, value(pool)]
                elif kind == 4:
                    tally.atomic_add(value(pool, 1) & 1, value(pool, 1))
                    tally.atomic_max(2, value(pool, 1))
                    sink[start + SLOTS - 1] = value(pool, 1)
                elif kind == 5:
                    with when(test(pool), rare=rng.random() < 0.3):
                        block(pool, depth - 1)
                elif kind == 6:
                    for i in loop(value(pool, 1) & 3):
                        block([*pool, i], depth - 1)
                else:
                    left = Var(value(pool, 1) & 7)
                    with loop_while(lambda left=left: left.value != 0):
                        block([*pool, left.value], depth - 1)
                        left.value >>= 1

        for _ in range(3):
            block([lane(), param("n")], 2)
        sink.write([cell.value + array[i] for i, cell in enumerate(cells[:-1])], start)

    return trace(f"random{seed}", code, lanes)


def looking_up(lanes):
    """Return a program that reads a table by each shape of index, in a function too, and a smaller table once."""
    table = Table(pow(3, n, 1 << 32) for n in range(256))

    @function
    def _look_up(a):
        return [table[a >> 16 & 0xFF] ^ table[a >> 24]]

    def code():
        at = group() * lanes + lane()
        a = Buffer("input")[at]
        indices = a & 0xFF, a >> 8 & 0xFF, a >> 5 & 0xFF, a % 251, (a >> 3 & 15) + 200
        Buffer("output").write([*(table[index] for index in indices), _look_up(a)[0] + TABLE[a & 15]], SLOTS * at)

    return trace("looking_up", code, lanes)


def run_on(device, info, variant, make_programs, make_arguments, groups, kernel_hints=None):
    """Compile the programs, and run each on fresh arguments. Gives (program, arguments before, buffers after)."""
    programs = []

    def recipe(lanes):
        programs.extend(make_programs(lanes))
        return programs, {}

    source, entries, _ = build.emit(recipe, kernel_hints or KernelHints(), info, variant)
    kernels = device.load(device.compile(source, variant.target), entries)
    for program, entry, kernel in zip(programs, entries, kernels, strict=True):
        given = make_arguments(program.lanes) | {"one": 1}
        handles = [device.allocate(given[name].nbytes) for name in entry.buffers]
        for name, handle in zip(entry.buffers, handles, strict=True):
            device.write(handle, given[name])
        device.launch(kernel.handle, groups, entry.threads, handles, [given[name] for name, _ in entry.scalars])
        results = {
            name: np.frombuffer(device.read(handle, given[name].nbytes), given[name].dtype)
            for name, handle in zip(entry.buffers, handles, strict=True)
        }
        yield program, given, results


def variant_of(info, width, balance=0):
    return Variant(width, 32, info.targets[0], balance)
