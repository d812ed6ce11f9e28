"""What a kind of condition declares."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._compiler.jit import kernel
from lcs_fast.kernels.generality import more_general
from lcs_fast.kernels.geometry import ROTATING_RECTANGLE, distance


@kernel
def shapes_distance(pop: Any, slot: int, x: Array) -> float:
    return distance(pop.params.shape, pop.centres, pop.stretches, pop.rotations, slot, x)


@kernel
def shapes_holds(pop: Any, general: int, specific: int) -> bool:
    return more_general(pop.params.shape, pop.centres, pop.stretches, pop.rotations, general, specific)


@dataclass(frozen=True)
class ConditionKind:
    """A region around a centre. Its local coordinates are u = S⁻¹Rᵀ(x − c), and it matches where `gauge(u)` < 1."""

    name: str
    shape: int  # one of the kernels' four. The index holds its box, and it says whether the condition rotates
    gauge: Callable[[Array], Array]  # in NumPy, over the last axis, with gauge(t·u) = t·gauge(u)
    log_unit_volume: Callable[[int], float]  # for n stretches of 1
    uniform_point: Callable[[np.random.Generator, Array], Array]  # a uniform u, given a uniform point of [0, 1]ⁿ
    # A kind that is none of the kernels' shapes gives these two kernels, which are like the operators of their names.
    distance: Any = shapes_distance
    holds: Any = shapes_holds
    degree: int = 1  # `distance` is the gauge to this power

    @property
    def rotates(self) -> bool:
        return self.shape >= ROTATING_RECTANGLE
