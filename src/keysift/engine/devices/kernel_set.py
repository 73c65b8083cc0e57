"""Gives a device the kernel to use: built, loaded and self-tested, stepping down to plainer variants on failure."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from ... import background_threads
from ...backends import build, cache, variants
from ...backends.device import Device, DeviceInfo
from ...backends.host import usable_cores
from ...backends.variants import Overrides, Variant
from ...errors import BuildError, DeviceError, WrongResults
from ...job import Settings
from ...kernels.spec import KernelSpec
from .kernel import Kernel
from .launcher import Launcher
from .selftest import check_search
from .tuning import Tuner

WORTH_SPECIALISING, WORTH_TUNING = 1.5, 30  # seconds of work on a kernel, done and ahead
MOST_COMPILERS = 6


def compilers_at_once() -> int:
    """Return how many of a card's kernels may compile side by side."""
    return min(max(usable_cores() // 2, 1), MOST_COMPILERS)


@dataclass(eq=False)
class KernelBuilder:
    """Builds a device's kernels, and knows which variants it may use. It outlives the device's process."""

    info: DeviceInfo
    settings: Settings
    open_device: Callable[[], Device]
    notify: Callable[[str], None]
    banned: set[tuple[KernelSpec, Variant]] = field(default_factory=set)
    last_failure: str = ""
    self_test: Callable[[Launcher, Kernel], None] = check_search  # raises WrongResults

    @property
    def overrides(self) -> Overrides:
        return Overrides(self.settings.vector_width, self.settings.work_group, self.settings.cuda_arch)

    def tuning_key(self, spec: KernelSpec) -> str:
        return cache.key_of("tuning", spec.identity, self.info.name, self.info.driver, self.info.units, self.overrides)

    def allowed(self, spec: KernelSpec, choices: Sequence[Variant | None]) -> list[Variant]:
        """Return the distinct choices that aren't banned, in their order."""
        return [v for v in dict.fromkeys(choices) if v is not None and (spec, v) not in self.banned]

    def ban(self, spec: KernelSpec, variant: Variant, failure: str) -> None:
        """Never use this variant of a kernel on the device again, and say why."""
        self.banned.add((spec, variant))
        self.last_failure = failure
        self.notify(f"{failure}. Not using that {spec.format.name} kernel ({variant}).")

    def key(self, spec: KernelSpec, variant: Variant) -> str:
        return build.module_key(spec.identity, self.info, variant)

    def build(self, spec: KernelSpec, variant: Variant, device: Device) -> build.Module:
        return build.build(self.key(spec, variant), spec.recipe, spec.kernel_hints, device, self.info, variant)


class KernelSet:
    """The kernels in one device process. Its caller holds the device's lock."""

    def __init__(self, builder: KernelBuilder, launcher: Launcher) -> None:
        self.builder, self.launcher = builder, launcher
        self.current: Kernel | None = None  # the last one that was put to work, a self-test included
        self.failure: DeviceError | None = None  # after which nothing that it did or does is trusted
        self.ready: dict[KernelSpec, Kernel] = {}
        self._spent: dict[KernelSpec, float] = {}  # on general kernels, for batches that this one would have suited
        self._tuners: dict[KernelSpec, Tuner] = {}
        self._built: dict[tuple[KernelSpec, Variant], build.Module | None] = {}  # by the background thread
        self._compilers: dict[KernelSpec, threading.Thread] = {}  # in the background
        self._closed = False

    def close(self) -> None:
        """Close the device. A compile in the background runs to its end, for the cache, but no other begins."""
        self._closed = True
        self.launcher.device.close()
        background_threads.leave(*self._compilers.values())

    def settled(self, general: KernelSpec, special: KernelSpec) -> Kernel | None:
        """Return the kernel to go on with for now, if one is loaded. It needs no lock."""
        return self.ready.get(special) or self.ready.get(general)

    def choose(self, general: KernelSpec, special: KernelSpec, seconds_ahead: float) -> Kernel:
        """Return the kernel for a batch: the specialised one if it is ready, or else the general one."""
        kernel = self._special(special, general, seconds_ahead) if special != general else None
        kernel = kernel or self.general(general)
        awaited = special != kernel.spec and self.builder.settings.specialise != "never" and self._choices(special)
        return kernel if awaited else self._tuning(kernel, seconds_ahead)

    def prepare(self, specs: Iterable[KernelSpec], seconds_ahead: float) -> None:
        """Start to compile the specialised kernels that a long job will soon need, side by side."""
        if self.builder.settings.specialise == "never" or seconds_ahead <= WORTH_SPECIALISING:
            return
        for spec in dict.fromkeys(specs) if self.builder.info.kind != "cpu" else ():
            if spec not in self.ready and not self._at_hand(spec) and (choices := self._choices(spec)[:1]):
                self._build_later(spec, choices)

    def lacks(self, general: KernelSpec, special: KernelSpec, seconds_ahead: float) -> bool:
        """Return whether `choose` would wait for a kernel that compiles in the background. Start that if it pays."""
        if self.builder.settings.specialise == "auto" and (general in self.ready or self._at_hand(general)):
            return False
        self.prepare([special], seconds_ahead)
        return self.is_compiling(special)

    def is_compiling(self, spec: KernelSpec) -> bool:
        """Return whether a kernel is being compiled in the background. It needs no lock."""
        return (compiler := self._compilers.get(spec)) is not None and compiler.is_alive()

    def general(self, spec: KernelSpec) -> Kernel:
        """Return a kernel that passes its self-test, however plain. Raise `DeviceError` if none does."""
        if (kernel := self._first_good(spec, lambda: self._choices(spec, plain=True))) is None:
            raise DeviceError(
                f"no {spec.format.name} kernel works on it; the last failure: {self.builder.last_failure}"
            )
        return kernel

    def record(self, kernel: Kernel, special: KernelSpec, work: float, seconds: float) -> None:
        """Note what a batch took, which decides when to specialise and which variant is fastest."""
        self._spent[special] = self._spent.get(special, 0) + seconds
        if (tuner := self._tuners.get(kernel.spec)) is not None:
            tuner.record(kernel, work, seconds)

    def _choices(self, spec: KernelSpec, *, plain: bool = False) -> list[Variant]:
        builder = self.builder
        tuned = Tuner.saved(builder.tuning_key(spec)) if builder.settings.tune != "never" else None
        fallbacks = variants.fallback_variants(builder.info, builder.overrides) if plain else []
        return builder.allowed(
            spec, [tuned, variants.default_variant(builder.info, spec.kernel_hints, builder.overrides), *fallbacks]
        )

    def _first_good(self, spec: KernelSpec, choices: Callable[[], list[Variant]]) -> Kernel | None:
        for variant in () if spec in self.ready else choices():
            if (kernel := self._adopt(spec, variant)) is not None:
                kernel.tuned = variant == Tuner.saved(self.builder.tuning_key(spec))
                self.ready[spec] = kernel
                break
        return self.ready.get(spec)

    def _special(self, spec: KernelSpec, general: KernelSpec, seconds_ahead: float) -> Kernel | None:
        """Return a specialised kernel, unless it would have to be waited for while the general one could work."""
        when = self.builder.settings.specialise
        if spec in self.ready or when == "never":
            return self.ready.get(spec)
        choices = self._choices(spec)[:1]
        if choices and when == "auto" and not self._at_hand(spec):
            if seconds_ahead + self._spent.get(spec, 0) <= WORTH_SPECIALISING:
                return None
            # A card's general kernels take longer to compile than the others, and those compile side by side.
            if self.builder.info.kind == "cpu" or general in self.ready or self._at_hand(general):
                self._build_later(spec, choices)
                return None
        if compiler := self._compilers.get(spec):
            compiler.join()
        return self._first_good(spec, lambda: self.builder.allowed(spec, choices))

    def _tuning(self, kernel: Kernel, seconds_ahead: float) -> Kernel:
        """Return the variant whose turn it is. Rivals take turns on real tiles, so measuring wastes no work."""
        spec, builder = kernel.spec, self.builder
        if spec not in self._tuners:
            worth = builder.settings.tune == "always" or seconds_ahead + self._spent.get(spec, 0) > WORTH_TUNING
            if kernel.tuned or builder.settings.tune == "never" or not worth:
                return kernel
            rivals = builder.allowed(
                spec, variants.tuning_candidates(builder.info, spec.kernel_hints, builder.overrides)
            )
            if builder.settings.tune == "auto" and not all((spec, rival) in self._built for rival in rivals):
                self._build_later(spec, rivals)
                return kernel
            others = (self._adopt(spec, rival) for rival in rivals if rival != kernel.variant)
            self._tuners[spec] = Tuner(builder.tuning_key(spec), [kernel, *filter(None, others)])
        self.ready[spec] = self._tuners[spec].next()
        return self.ready[spec]

    def _at_hand(self, spec: KernelSpec) -> bool:
        """Return whether the first choice of a kernel needs no compiling."""
        firsts = self._choices(spec)[:1]
        return any((spec, each) in self._built or build.cached(self.builder.key(spec, each)) for each in firsts)

    def _build_later(self, spec: KernelSpec, choices: list[Variant]) -> None:
        """Compile these variants in a second process, while this one goes on launching."""

        def work() -> None:
            modules: dict[Variant, build.Module | None] = dict.fromkeys(choices)
            with contextlib.suppress(DeviceError), contextlib.closing(self.builder.open_device()) as device:
                for variant in (variant for variant in choices if not self._closed):
                    try:
                        modules[variant] = self.builder.build(spec, variant, device)
                    except BuildError as error:
                        self.builder.ban(spec, variant, str(error))
            self._built |= {(spec, variant): module for variant, module in modules.items()}

        self._compilers = {each: thread for each, thread in self._compilers.items() if thread.is_alive()}
        most = 1 if self.builder.info.kind == "cpu" else compilers_at_once()
        if not self._closed and spec not in self._compilers and len(self._compilers) < most:
            self._compilers[spec] = threading.Thread(target=work, daemon=True)
            self._compilers[spec].start()

    def _adopt(self, spec: KernelSpec, variant: Variant) -> Kernel | None:
        """Build, load and self-test a variant. If that fails, ban it and return None."""
        builder, device = self.builder, self.launcher.device
        try:
            module = self._built.get((spec, variant)) or builder.build(spec, variant, device)
            try:
                stages = device.load(module.binary, module.entries)
            except BuildError as error:
                cache.forget(builder.key(spec, variant))
                raise BuildError(
                    f"a kernel didn't load on {builder.info}, driver {builder.info.driver}: {error}"
                ) from None
            self.current = kernel = Kernel(spec, variant, module, stages)
            builder.self_test(self.launcher, kernel)
        except BuildError as error:
            builder.ban(spec, variant, str(error))
        except WrongResults as error:
            builder.ban(spec, variant, f"{builder.info} failed a self-test: {error}")
        else:
            return kernel
        return None
