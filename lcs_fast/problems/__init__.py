"""Test functions, data generators, and problems with rewards.

`__all__` lists what users call. The other names serve sweeps, plots and the papers' experiments.
"""

from lcs_fast.michigan import Problem
from lcs_fast.problems.arm import RobotArm
from lcs_fast.problems.arm import robot_arm as robot_arm
from lcs_fast.problems.datasets import GENERATED_TABLES as GENERATED_TABLES
from lcs_fast.problems.datasets import Dataset as Dataset
from lcs_fast.problems.datasets import generated_dataset as generated_dataset
from lcs_fast.problems.functions import FUNCTIONS as FUNCTIONS
from lcs_fast.problems.functions import crossed_ridge, linear, oblique_sine, radial_sine, sine_in_sine
from lcs_fast.problems.labelling import Checkerboard, Multiplexer, Parity
from lcs_fast.problems.labelling import Labelling as Labelling
from lcs_fast.problems.mazes import FOOD as FOOD
from lcs_fast.problems.mazes import MOVES as MOVES
from lcs_fast.problems.mazes import NAMED_MAZES as NAMED_MAZES
from lcs_fast.problems.mazes import Maze
from lcs_fast.problems.named import named_problem as named_problem
from lcs_fast.problems.random_play import random_rewards as random_rewards
from lcs_fast.problems.tables import address_bits_of as address_bits_of
from lcs_fast.problems.tables import led, multiplexer
from lcs_fast.problems.tables import multiplexer_rules as multiplexer_rules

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
