"""XCSF: online function approximation with overlapping local models (Stalph et al. 2012)."""

from lcs_fast.michigan import CoveringWarning, Population
from lcs_fast.xcsf.curve import ErrorCurve
from lcs_fast.xcsf.model import ALGORITHM_VERSION, XCSF
from lcs_fast.xcsf.params import XCSFParams

__all__ = ["ALGORITHM_VERSION", "XCSF", "CoveringWarning", "ErrorCurve", "Population", "XCSFParams"]
