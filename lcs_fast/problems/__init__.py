"""Test functions, data generators, and problems for XCS."""

from lcs_fast.problems.arm import RobotArm
from lcs_fast.problems.functions import crossed_ridge, linear, oblique_sine, radial_sine, sine_in_sine
from lcs_fast.problems.labelling import Checkerboard, Multiplexer, Parity
from lcs_fast.problems.mazes import Maze
from lcs_fast.problems.tables import led, multiplexer
from lcs_fast.xcs import Problem

__all__ = [
    "Checkerboard",
    "Maze",
    "Multiplexer",
    "Parity",
    "Problem",
    "RobotArm",
    "crossed_ridge",
    "led",
    "linear",
    "multiplexer",
    "oblique_sine",
    "radial_sine",
    "sine_in_sine",
]
