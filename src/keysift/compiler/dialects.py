"""What differs between CUDA C and OpenCL C, and the helper functions that every kernel's source begins with."""

from __future__ import annotations

from dataclasses import dataclass, replace

COMMON = """typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
HELPER u64 join32(u32 high, u32 low) { return (u64)high << 32 | low; }
HELPER u32 high64(u64 a) { return (u32)(a >> 32); }
HELPER u64 funnel64(u64 high, u64 low, u64 by) { return high << (by & 63) | low >> 1 >> (~by & 63); }
HELPER u32 plain_dot32(u32 a, u32 weights, u32 c) {
  for (u32 at = 0; at < 32; at += 8) c += (a >> at & 255) * (((weights >> at & 255) ^ 128) - 128);
  return c;
}
"""
# `byte_mad32` is one byte of `a`, times a factor below 256, plus `c`.
PTX = """HELPER u32 funnel32(u32 high, u32 low, u32 by) {
  asm("shf.l.wrap.b32 %0, %1, %2, %3;" : "=r"(high) : "r"(low), "r"(high), "r"(by));
  return high;
}
HELPER u32 rotl32(u32 a, u32 by) { return funnel32(a, a, by); }
HELPER u64 rotl64(u64 a, u64 by) {
  u32 high, low;
  asm("mov.b64 {%0, %1}, %2;" : "=r"(low), "=r"(high) : "l"(a));
  const u32 first = by & 32 ? low : high, second = by & 32 ? high : low;
  asm("mov.b64 %0, {%1, %2};" : "=l"(a) : "r"(funnel32(second, first, by)), "r"(funnel32(first, second, by)));
  return a;
}
HELPER u32 bswap32(u32 a) {
  asm("prmt.b32 %0, %1, 0, 0x0123;" : "=r"(a) : "r"(a));
  return a;
}
HELPER u64 bswap64(u64 a) { return join32(bswap32((u32)a), bswap32(high64(a))); }
HELPER u32 pick32(u32 plain, u32 a, u32 places) {
  asm("prmt.b32 %0, %1, 0, %2;" : "=r"(a) : "r"(a), "r"(places));
  return a;
}
HELPER u32 mad32(u32 a, u32 b, u32 c) {
  asm("mad.lo.u32 %0, %1, %2, %3;" : "=r"(c) : "r"(a), "r"(b), "r"(c));
  return c;
}
HELPER u64 mul_wide32(u32 a, u32 b) {
  u64 product;
  asm("mul.wide.u32 %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));
  return product;
}
HELPER u32 dot32(u32 a, u32 weights, u32 c) {
#if HAS_DP4A
  asm("dp4a.u32.s32 %0, %1, %2, %3;" : "=r"(c) : "r"(a), "r"(weights), "r"(c));
  return c;
#else
  return plain_dot32(a, weights, c);
#endif
}
HELPER u32 byte_mad32(u32 a, u32 which, u32 factor, u32 c) {
#if HAS_DP4A
  asm("dp4a.u32.u32 %0, %1, %2, %3;" : "=r"(c) : "r"(a), "r"(factor << 8 * which), "r"(c));
  return c;
#else
  return (a >> 8 * which & 255) * factor + c;
#endif
}
"""
PORTABLE = """HELPER u32 funnel32(u32 high, u32 low, u32 by) { return high << (by & 31) | low >> 1 >> (~by & 31); }
HELPER u32 rotl32(u32 a, u32 by) { return rotate(a, by); }
HELPER u64 rotl64(u64 a, u64 by) { return rotate(a, by); }
HELPER u32 bswap32(u32 a) { return as_uint(as_uchar4(a).s3210); }
HELPER u64 bswap64(u64 a) { return join32(bswap32((u32)a), bswap32(high64(a))); }
#define dot32 plain_dot32
#define pick32(plain, a, places) plain
#define gate32(plain, a, b, c, table) plain
#define gate64(plain, a, b, c, table) plain
HELPER u32 mad32(u32 a, u32 b, u32 c) { return a * b + c; }
HELPER u64 mul_wide32(u32 a, u32 b) { return (u64)a * b; }
HELPER u32 byte_mad32(u32 a, u32 which, u32 factor, u32 c) { return (a >> 8 * which & 255) * factor + c; }
"""
WIDE_GATE = """#define gate64(plain, a, b, c, table) \\
  ((u64)gate32(0, (u32)((a) >> 32), (u32)((b) >> 32), (u32)((c) >> 32), table) << 32 \\
   | gate32(0, (u32)(a), (u32)(b), (u32)(c), table))
"""

# The place in a shared array of the byte that the lowest byte of `index` names. A lane's bytes all lie in its own bank.
BYTE_PLACE = """HELPER u32 byte_place(u32 index, u32 lanes, u32 lane) {
  const u32 in_row = gate32((index & 3) | 4 * lane, index, 3U, 4 * lane, 0xEA);
  return gate32((index * lanes & 252 * lanes) | in_row, index * lanes, 252 * lanes, in_row, 0xEA);
}
"""

# A table with a copy in each bank of shared memory: see `banked`. The index is one byte of `a`, plus `offset`.
DECLARE_BANKS = """static __shared__ u32 banks[{size}];
HELPER u32 banked_word(u32 a, u32 which, u32 offset) {{
  const u32 ours = (u32)__cvta_generic_to_shared(banks + threadIdx.x % 32);
  return *(const u32 *)__cvta_shared_to_generic(byte_mad32(a, which, 128, ours) + 128 * offset);
}}"""
FILL_BANKS = """  for (u32 place = threadIdx.x; place < sizeof banks / 4; place += blockDim.x) {{
    const u32 entry = place / 32;
    banks[place] = {entry};
  }}
  __syncthreads();"""

OPENCL_START = f"""typedef unsigned long u64;
#define HELPER static inline
{COMMON}HELPER u32 ctz32(u32 a) {{ return popcount(~a & (a - 1)); }}
HELPER u64 ctz64(u64 a) {{ return popcount(~a & (a - 1)); }}
"""


@dataclass(frozen=True)
class Dialect:
    """The keywords and `str.format` templates of one kind of C."""

    prelude: str
    kernel: str
    bounds: str  # after that, asks that a work-group of so many threads fits one of a card's units
    function: str
    buffer: str
    restrict: str
    table: str
    shared: str
    pool: str  # declares shared memory whose size is given at launch, if the language has that
    banks: str  # declares a table's copies in shared memory, if functions can see such memory
    fill_banks: str
    shared_cell: str  # a word of a shared array, by its address in bytes
    place: str  # that address, for a lane's first word
    thread: str
    atomic_add: str
    atomic_max: str
    shuffle: str
    barrier: str
    align: str
    prefetch: str
    warp_wide: str  # shows the compiler that a warp agrees on a value, so that it steers by it in uniform registers
    warp_size: int  # if 0, the language has no warps: only a whole work-group can shuffle or wait at a barrier


CUDA = Dialect(
    prelude="typedef unsigned long long u64;\n#define HELPER static __device__ __forceinline__\n"
    + "#define HAS_DP4A (__CUDA_ARCH__ >= 610)\n"
    + COMMON
    + PTX
    + WIDE_GATE
    + """template <u32 table> HELPER u32 lop3(u32 a, u32 b, u32 c) {
  asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(c) : "r"(a), "r"(b), "r"(c), "n"(table));
  return c;
}
#define gate32(plain, a, b, c, table) lop3<table>(a, b, c)
HELPER u32 ctz32(u32 a) { return __popc(~a & (a - 1)); }
HELPER u64 ctz64(u64 a) { return __popcll(~a & (a - 1)); }
"""
    + BYTE_PLACE,
    kernel='extern "C" __global__ void',
    bounds=" __launch_bounds__({}, 1)",
    function="static __device__ __noinline__",
    buffer="{const}{type} *",
    restrict="__restrict__",
    table="static __device__ const",
    shared="__shared__",
    pool="extern __shared__ u64 pool[];",
    banks=DECLARE_BANKS,
    fill_banks=FILL_BANKS,
    shared_cell="*({type} *)__cvta_shared_to_generic({bytes})",
    place="(u32)__cvta_generic_to_shared({array} + lane)",
    thread="blockIdx.x * (u64)blockDim.x + threadIdx.x",
    atomic_add="atomicAdd",
    atomic_max="atomicMax",
    shuffle="const {type} {name} = __shfl_sync(members, {value}, {source}, {threads});",
    barrier="__syncwarp(members);",
    align='asm volatile("barrier.sync 0;");',  # it doesn't wait for threads that have ended
    prefetch='asm volatile("prefetch.global.L2 [%0];" :: "l"(__cvta_generic_to_global(&{cell})));',
    warp_wide="__shfl_sync(~0U, {}, 0)",
    warp_size=32,
)
OPENCL = Dialect(
    prelude=OPENCL_START + PORTABLE + BYTE_PLACE,
    kernel="__kernel void",
    bounds="",
    function="static __attribute__((noinline))",
    buffer="__global {const}{type} *",
    restrict="restrict",
    table="__constant",
    shared="__local",
    pool="",
    banks="",
    fill_banks="",
    shared_cell="*(__local {type} *)((__local u8 *){array} + ({bytes}))",
    place="lane * 4",
    thread="get_global_id(0)",
    atomic_add="atomic_add",
    atomic_max="atomic_max",
    shuffle="barrier(CLK_LOCAL_MEM_FENCE); exchange[lane] = {value}; barrier(CLK_LOCAL_MEM_FENCE); "
    "const {type} {name} = ({type})exchange[{source}];",
    barrier="barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);",
    align="",  # OpenCL's barrier would need every group of a work-group to loop equally often
    prefetch="prefetch(&{cell}, 1);",
    warp_wide="{}",
    warp_size=0,
)
# NVIDIA's driver takes PTX in OpenCL C too.
OPENCL_PTX = replace(
    OPENCL,
    prelude=OPENCL_START
    + """#define HAS_DP4A 1
#define gate32(plain, a, b, c, table) \\
  ({ u32 out; asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(out) : "r"(a), "r"(b), "r"(c), "n"(table)); out; })
"""
    + WIDE_GATE
    + PTX
    + BYTE_PLACE,
    align=CUDA.align,
)
