"""XCSF: online function approximation with overlapping local models (Stalph et al. 2012)."""

from lcs_fast.michigan.snapshot import Population
from lcs_fast.michigan.watching import CoveringWarning
from lcs_fast.xcsf.buffers import ALGORITHM_VERSION
from lcs_fast.xcsf.model import XCSF
from lcs_fast.xcsf.params import XCSFParams
from lcs_fast.xcsf.sampling import BLOCK, block_random, evaluate
from lcs_fast.xcsf.snapshot import LearningCurve

__all__ = [
    "ALGORITHM_VERSION",
    "BLOCK",
    "XCSF",
    "CoveringWarning",
    "LearningCurve",
    "Population",
    "XCSFParams",
    "block_random",
    "evaluate",
]
