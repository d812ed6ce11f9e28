"""Ellipsoids whose axes turn, by one angle for each pair of inputs."""

import dataclasses

from lcs_fast.kernels.geometry import ROTATING_ELLIPSOID
from lcs_fast.michigan.conditions import ellipsoid

KIND = dataclasses.replace(ellipsoid.KIND, name="rotating_ellipsoid", shape=ROTATING_ELLIPSOID)
