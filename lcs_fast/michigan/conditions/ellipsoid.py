"""Ellipsoids along the axes: Σu_i² < 1."""

import math

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.kernels.geometry import ELLIPSOID
from lcs_fast.michigan.conditions.kind import ConditionKind


def _uniform_in_ball(random: np.random.Generator, in_cube: Array) -> Array:
    local = random.normal(size=len(in_cube))
    return local * (random.random() ** (1 / len(local)) / np.linalg.norm(local))


KIND = ConditionKind(
    name="ellipsoid",
    shape=ELLIPSOID,
    gauge=lambda local: np.sqrt((local**2).sum(axis=-1)),
    log_unit_volume=lambda n: n / 2 * math.log(math.pi) - math.lgamma(n / 2 + 1),
    uniform_point=_uniform_in_ball,
    degree=2,
)
