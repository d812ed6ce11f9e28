"""XCS: classifiers with actions, which learn from rewards (Wilson 1995)."""

from lcs_fast.michigan import CoveringWarning, Problem
from lcs_fast.xcs.model import ALGORITHM_VERSION, XCS
from lcs_fast.xcs.params import XCSParams, replaces_the_ga
from lcs_fast.xcs.problem import Episodes, check_problem
from lcs_fast.xcs.snapshot import RewardCurve, RulePopulation
from lcs_fast.xcs.transitions import Transitions

__all__ = [
    "ALGORITHM_VERSION",
    "XCS",
    "CoveringWarning",
    "Episodes",
    "Problem",
    "RewardCurve",
    "RulePopulation",
    "Transitions",
    "XCSParams",
    "check_problem",
    "replaces_the_ga",
]
