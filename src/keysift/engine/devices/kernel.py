"""A kernel that is loaded on a device, and the sizes of its launches."""

from __future__ import annotations

from dataclasses import dataclass

from ...backends.build import Module
from ...backends.device import Loaded
from ...backends.variants import Variant
from ...formats.record import Numbers
from ...kernels.spec import KernelSpec

EVEN_WORK_GROUP = 128


@dataclass(eq=False)
class Kernel:
    """One variant of a kernel, loaded on a device."""

    spec: KernelSpec
    variant: Variant
    module: Module
    stages: list[Loaded]
    tuned: bool = False

    @property
    def lanes(self) -> int:
        return self.module.facts["lanes"]

    @property
    def key(self) -> int:
        return self.module.facts["key"]

    @property
    def fill(self) -> int:
        """Return how many groups keep the device busy, in the stage that takes the time."""
        return self.fill_of(min(1, len(self.stages) - 1))

    def shares(self, numbers: Numbers) -> list[float]:
        """Return the share of a hash's work in each long loop, and then that after them if the format states it."""
        stated = self.spec.format.loop_costs
        costs = stated(numbers) if stated else [1] * (len(self.stages) // 2)
        return [cost / sum(costs) for cost in costs]

    def fill_of(self, stage: int) -> int:
        return self.stages[stage].fills.get(self.work_group(stage), self.stages[stage].fill)

    def work_group(self, stage: int) -> int:
        entry = self.module.entries[stage]
        if entry.whole_work_group:
            return entry.threads
        return max(min(self.variant.work_group, self.stages[stage].largest_work_group), 1)

    def work_group_for(self, stage: int, groups: int, units: int, is_test: bool = False) -> int:
        """Return a launch's work-group size.

        Large ones give way where they would load the units unevenly, or leave some idle. A small test keeps the size
        that most of the work has.
        """
        usual, entry = self.work_group(stage), self.module.entries[stage]
        threads = groups * entry.threads
        if entry.whole_work_group or usual <= EVEN_WORK_GROUP or (is_test and threads <= usual):
            return usual
        sizes = [*range(usual, EVEN_WORK_GROUP, -EVEN_WORK_GROUP), EVEN_WORK_GROUP]
        busiest = {size: -(-threads // (size * units)) * size for size in sizes}
        return next(size for size in sizes if busiest[size] <= busiest[EVEN_WORK_GROUP] * 1.04)
