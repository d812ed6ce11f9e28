"""Test functions and data generators."""

from lcs_fast.problems.arm import RobotArm
from lcs_fast.problems.functions import crossed_ridge, linear, oblique_sine, radial_sine, sine_in_sine
from lcs_fast.problems.tables import led, multiplexer

__all__ = ["RobotArm", "crossed_ridge", "led", "linear", "multiplexer", "oblique_sine", "radial_sine", "sine_in_sine"]
