"""XCS: classifiers with actions, which learn from rewards (Wilson 1995)."""

from lcs_fast.michigan.watching import CoveringWarning
from lcs_fast.xcs.buffers import ALGORITHM_VERSION
from lcs_fast.xcs.model import XCS
from lcs_fast.xcs.params import XCSParams
from lcs_fast.xcs.problem import Episodes, Problem
from lcs_fast.xcs.snapshot import RewardCurve, RulePopulation

__all__ = [
    "ALGORITHM_VERSION",
    "XCS",
    "CoveringWarning",
    "Episodes",
    "Problem",
    "RewardCurve",
    "RulePopulation",
    "XCSParams",
]
