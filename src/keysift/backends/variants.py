"""The ways to build one kernel for a device: the usual one, those worth timing, and the plain ones to fall back on."""

from __future__ import annotations

from dataclasses import dataclass, replace

from .device import DeviceInfo

WARP = 32
WIDTHS = (1, 2, 3, 4, 8, 12, 16, 24, 32, 48, 64, 128)
LARGEST_GPU_WIDTH = 16


@dataclass(frozen=True)
class KernelHints:
    """What an algorithm wants of the hardware. It affects speed, never results."""

    bits: int = 32  # of the words in the hot loop
    chains: int = 1  # how many vector registers a word should span, to hide a long chain of dependent steps
    copies: int = 1  # lanes for a GPU's thread: they share the loop's own work, which counts if the hash is cheap
    scalar: bool = False  # table look-ups dominate, so a CPU should interleave scalars instead of using vectors
    multiply_pipe: bool = True  # sums limit a card, not look-ups, so it pays to move some: see `regroup_sums`
    shared_bytes: int = 0  # in `shared` arrays, for each lane
    # How many threads of the hot kernel a card's unit should hold, where CUDA's compiler is known to choose badly.
    # It then gives each of them its share of the registers: no more, and often no fewer.
    resident: int | None = None
    slow: bool = False  # the time goes into long loops
    bitsliced: bool = False  # each bit of a word belongs to another candidate
    # If a group is a team that shares one hash: the most lanes that can be of use in a CPU's vector, and on a GPU.
    team: tuple[int, int] | None = None
    banked: bool = False  # look-ups in one small table limit a card: see `compiler.banked`


@dataclass(frozen=True)
class Variant:
    """One way to build and launch a kernel."""

    width: int  # the lanes that one thread computes
    work_group: int
    target: str
    balance: int = 0  # see `regroup_sums`
    team: int = 1  # the threads that share one hash, if the layout has teams

    def __str__(self) -> str:
        extras = f", balance {self.balance}" * (self.balance > 0) + f", team {self.team}" * (self.team > 1)
        return f"width {self.width}, work-group {self.work_group}, {self.target}{extras}"


@dataclass(frozen=True)
class Overrides:
    """The user's choices, which tuning leaves alone."""

    width: int | None = None
    work_group: int | None = None
    cuda_arch: str | None = None


def _apply(variant: Variant, info: DeviceInfo, overrides: Overrides) -> Variant:
    """Return the variant with the user's overrides, within the device's limits."""
    width = overrides.width or variant.width
    if info.backend == "cpu":
        return replace(variant, width=width)
    target = variant.target
    if info.backend == "cuda" and overrides.cuda_arch:
        # Machine code runs only within its own generation; for an older one, the driver translates PTX.
        wanted = int(overrides.cuda_arch.removeprefix("sm_"))
        card = int(info.details["compute capability"].replace(".", ""))
        target = f"{'compute' if wanted // 10 < card // 10 else 'sm'}_{wanted}"
    work_group = min(overrides.work_group or variant.work_group, info.largest_work_group)
    return replace(variant, width=min(width, LARGEST_GPU_WIDTH), work_group=work_group, target=target)


def power_of_two_within(*limits: int) -> int:
    """Return the largest power of two that exceeds no limit, and at least 1."""
    return 1 << max(min(limits), 1).bit_length() - 1


def has_multiply_pipe(info: DeviceInfo) -> bool:
    """Return whether the card multiplies integers at full speed beside its other work, as NVIDIA's do since Volta."""
    return float(info.details.get("compute capability", 0)) >= 7


def _cooperative(info: DeviceInfo, bits: int, team: tuple[int, int], overrides: Overrides) -> Variant:
    """Return the variant for a format whose lanes share one hash as a team."""
    if info.backend == "cpu":
        width = overrides.width or min(info.vector_bits // bits, team[0])
        return Variant(power_of_two_within(width, team[1]), 1, info.targets[0])
    # OpenCL on a CPU pays dearly for barriers. A GPU holds few hashes, so small work-groups spread them best.
    threads, work_group = (team[1], WARP) if info.kind == "gpu" else (1, 1)
    variant = _apply(Variant(1, work_group, info.targets[0]), info, replace(overrides, width=1))
    threads = power_of_two_within(threads, info.largest_work_group)
    return replace(variant, work_group=max(variant.work_group // threads, 1) * threads, team=threads)


def default_variant(info: DeviceInfo, hints: KernelHints, overrides: Overrides) -> Variant:
    """Return the variant to use when none has been tuned."""
    if hints.team:
        return _cooperative(info, hints.bits, hints.team, overrides)
    if info.backend == "cpu":
        width = 4 if hints.scalar else max(info.vector_bits // hints.bits, 1) * hints.chains
        return _apply(Variant(width, 1, info.targets[0]), info, overrides)
    if info.kind != "gpu":
        return _apply(Variant(1, WARP, info.targets[0]), info, overrides)
    balance = 100 if has_multiply_pipe(info) and hints.multiply_pipe else 0
    # Long loops outgrow the instruction cache, those of 64 bits most. Warps that start together fetch code together.
    work_group = hints.resident or (128 if hints.bitsliced else 1024 if hints.bits == 64 or hints.slow else 256)
    return _apply(Variant(hints.copies, work_group, info.targets[0], balance), info, overrides)


def tuning_candidates(info: DeviceInfo, hints: KernelHints, overrides: Overrides) -> list[Variant]:
    """Return the variants that tuning times: the usual one, and others that differ from it in one way."""
    base = default_variant(info, hints, overrides)
    if hints.team or hints.bitsliced:  # wider ones only spill
        return [base]
    if info.backend == "cpu":
        register = max(info.vector_bits // hints.bits, 1)
        widths = (3, 4) if hints.scalar else [register * n for n in (1, 2, 3, 4)]
        others = [replace(base, width=width) for width in widths]
    else:
        others = [replace(base, work_group=size) for size in (128, 256, 1024) if not hints.shared_bytes]
        others += [replace(base, width=width) for width in (max(base.width // 2, 1), base.width * 2)]
        others += [replace(base, balance=share) for share in (0, 50) if base.balance]
    return list(dict.fromkeys([base, *(_apply(other, info, overrides) for other in others)]))


def fallback_variants(info: DeviceInfo, overrides: Overrides) -> list[Variant]:
    """Return the variants to fall back on: a scalar one for each of the device's targets."""
    variants = [Variant(1, min(WARP, info.largest_work_group), target) for target in info.targets]
    return list(dict.fromkeys(_apply(variant, info, replace(overrides, width=1)) for variant in variants))
