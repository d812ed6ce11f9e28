"""Rectangles along the axes: max|u_i| < 1."""

import math

from lcs_fast.kernels.geometry import RECTANGLE
from lcs_fast.michigan.conditions.kind import ConditionKind

KIND = ConditionKind(
    name="rectangle",
    shape=RECTANGLE,
    gauge=lambda local: abs(local).max(axis=-1),
    log_unit_volume=lambda n: n * math.log(2),
    uniform_point=lambda random, in_cube: 2 * in_cube - 1,
)
