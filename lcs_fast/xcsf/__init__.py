"""XCSF: online function approximation with overlapping local models (Stalph et al. 2012)."""

from lcs_fast.michigan.snapshot import Population
from lcs_fast.michigan.watching import CoveringWarning
from lcs_fast.xcsf.model import XCSF
from lcs_fast.xcsf.params import XCSFParams
from lcs_fast.xcsf.snapshot import LearningCurve

__all__ = ["XCSF", "CoveringWarning", "LearningCurve", "Population", "XCSFParams"]
