"""Rectangles whose axes turn, by one angle for each pair of inputs."""

import dataclasses

from lcs_fast.kernels.geometry import ROTATING_RECTANGLE
from lcs_fast.michigan.conditions import rectangle

KIND = dataclasses.replace(rectangle.KIND, name="rotating_rectangle", shape=ROTATING_RECTANGLE)
