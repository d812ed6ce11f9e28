"""What Michigan-style learners share: a population of single classifiers, its statistics, deletion and the GA."""

from lcs_fast.kernels.ternary import DONT_CARE
from lcs_fast.kernels.variation import SMALLEST_STRETCH
from lcs_fast.michigan.curve import CURVE_WINDOW
from lcs_fast.michigan.deletion import vote
from lcs_fast.michigan.driver import CoveringWarning, check_callback
from lcs_fast.michigan.ga import select
from lcs_fast.michigan.inputs import check_range
from lcs_fast.michigan.matching import distance, holds
from lcs_fast.michigan.mixing import mix
from lcs_fast.michigan.predictors import PREDICTORS
from lcs_fast.michigan.predictors.dispatch import predict, update
from lcs_fast.michigan.predictors.linear_rls import MOST_RLS_INPUTS
from lcs_fast.michigan.problem import Problem
from lcs_fast.michigan.representations import SHAPES
from lcs_fast.michigan.representations.bits import position, set_position
from lcs_fast.michigan.sampling import BLOCK, RowByRow, block_random, drawing_pace, evaluate
from lcs_fast.michigan.snapshot import Population
from lcs_fast.michigan.stability import fragile_settings
from lcs_fast.michigan.statistics import accuracy
from lcs_fast.michigan.variation import cover, crossover, mutate

__all__ = [
    "BLOCK",
    "CURVE_WINDOW",
    "DONT_CARE",
    "MOST_RLS_INPUTS",
    "PREDICTORS",
    "SHAPES",
    "SMALLEST_STRETCH",
    "CoveringWarning",
    "Population",
    "Problem",
    "RowByRow",
    "accuracy",
    "block_random",
    "check_callback",
    "check_range",
    "cover",
    "crossover",
    "distance",
    "drawing_pace",
    "evaluate",
    "fragile_settings",
    "holds",
    "mix",
    "mutate",
    "position",
    "predict",
    "select",
    "set_position",
    "update",
    "vote",
]
