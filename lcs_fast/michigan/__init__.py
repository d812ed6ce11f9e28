"""What Michigan-style learners share: a population of single classifiers, its statistics, deletion and the GA."""

from lcs_fast.kernels.ternary import DONT_CARE
from lcs_fast.kernels.variation import SMALLEST_STRETCH
from lcs_fast.michigan.conditions.dispatch import KINDS as SHAPES
from lcs_fast.michigan.curve import CURVE_WINDOW
from lcs_fast.michigan.inputs import check_range
from lcs_fast.michigan.predictors.dispatch import KINDS as PREDICTORS
from lcs_fast.michigan.sampling import BLOCK, block_random, evaluate
from lcs_fast.michigan.stability import fragile_settings

__all__ = [
    "BLOCK",
    "CURVE_WINDOW",
    "DONT_CARE",
    "PREDICTORS",
    "SHAPES",
    "SMALLEST_STRETCH",
    "block_random",
    "check_range",
    "evaluate",
    "fragile_settings",
]
